package translate

import (
	"image/color"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// Paraver's states.
const (
	idle uint32 = iota
	running
	notCreated
	receiving
	sending
	synchronizing
	probing
	forkJoin
	waiting
	_
	immediateSend
	immediateReceive
	inputOutput
	groupCommunication
	tracingDisabled
	others
	sendReceive
	memoryTransfer
	remoteAccess uint32 = 20
)

// Extrae's event types that only an archive needs.
const (
	applicationType = 40000001
	flushType       = 40000003
)

func fixedLabels() trace.Labels {
	labelled := func(label string, values map[int64]string) trace.EventType {
		return trace.EventType{Label: label, Values: values}
	}
	beginEnd := map[int64]string{0: "End", 1: "Begin"}
	lock := map[int64]string{0: "Unlocked status", extrae.LockAsked: "Lock", extrae.LockReleased: "Unlock", extrae.LockHeld: "Locked status"}
	outside := func() map[int64]string { return map[int64]string{0: "Outside MPI"} }
	return trace.Labels{
		Colors: map[uint32]color.RGBA{},
		States: map[uint32]string{
			idle: "Idle", running: "Running", notCreated: "Not created", receiving: "Waiting a message", sending: "Blocking Send",
			synchronizing: "Synchronization", probing: "Test/Probe", forkJoin: "Scheduling and Fork/Join", waiting: "Wait/WaitAll",
			immediateSend: "Immediate Send", immediateReceive: "Immediate Receive", inputOutput: "I/O",
			groupCommunication: "Group Communication", tracingDisabled: "Tracing Disabled", others: "Others",
			sendReceive: "Send Receive", memoryTransfer: "Memory transfer", remoteAccess: "Remote memory access",
		},
		Types: map[uint32]trace.EventType{
			applicationType:      labelled("Application", beginEnd),
			flushType:            labelled("Flushing Traces", beginEnd),
			extrae.PointToPoint:  labelled("MPI Point-to-point", outside()),
			extrae.Collective:    labelled("MPI Collective Comm", outside()),
			extrae.OtherCall:     labelled("MPI Other", outside()),
			extrae.OneSided:      labelled("MPI One-sided", outside()),
			extrae.FileCall:      labelled("MPI I/O", outside()),
			extrae.BytesSent:     {Label: "Send Size in MPI Global OP"},
			extrae.BytesReceived: {Label: "Recv Size in MPI Global OP"},
			extrae.IsRoot:        {Label: "Root in MPI Global OP"},
			extrae.Communicator:  {Label: "Communicator in MPI Global OP"},
			extrae.Region:        labelled("Parallel (OMP)", map[int64]string{0: "close", extrae.ParallelRegion: "REGION (open)"}),
			extrae.Barrier:       labelled("OpenMP barrier", beginEnd),
			extrae.NamedLock:     labelled("OpenMP named-Lock", lock),
			extrae.UnnamedLock:   labelled("OpenMP unnamed-Lock", lock),
			extrae.Join:          labelled("OpenMP Worksharing join", map[int64]string{0: "End", 1: "Join (w wait)"}),
		},
	}
}

// A numbering gives each label one value.
type numbering struct {
	labels map[int64]string
	values map[string]int64
	next   int64
}

func newNumbering(first int64) *numbering {
	return &numbering{labels: map[int64]string{0: "End"}, values: map[string]int64{}, next: first}
}

func (n *numbering) of(label string) int64 {
	if n.values[label] == 0 {
		n.values[label], n.labels[n.next] = n.next, label
		n.next++
	}
	return n.values[label]
}
