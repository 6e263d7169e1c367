package translate

import (
	"image/color"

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

// Extrae's event types.
const (
	applicationType = 40000001
	flushType       = 40000003

	pointToPointType = 50000001
	collectiveType   = 50000002
	otherCallType    = 50000003
	oneSidedType     = 50000004
	fileCallType     = 50000005

	bytesSentType     = 50100001
	bytesReceivedType = 50100002
	isRootType        = 50100003
	communicatorType  = 50100004

	parallelType    = 60000001
	barrierType     = 60000005
	namedLockType   = 60000006
	unnamedLockType = 60000007
	joinType        = 60000016

	// Each of these has the function's first line in the type that is toLine further.
	parallelFunctionType = 60000018
	userFunctionType     = 60000019
	taskFunctionType     = 60000023
	toLine               = 100

	// Each of these is followed by a type for each level of the stack.
	sampleType     = 30000000
	sampleLineType = 30000100
	callerType     = 70000001
	callerLineType = 80000001
)

// Values of the OpenMP types.
const (
	parallelRegion = 3
	lockAsked      = 3
	lockReleased   = 5
	lockHeld       = 6
)

func fixedLabels() trace.Labels {
	labelled := func(label string, values map[int64]string) trace.EventType {
		return trace.EventType{Label: label, Values: values}
	}
	beginEnd := map[int64]string{0: "End", 1: "Begin"}
	lock := map[int64]string{0: "Unlocked status", lockAsked: "Lock", lockReleased: "Unlock", lockHeld: "Locked status"}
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
			applicationType:   labelled("Application", beginEnd),
			flushType:         labelled("Flushing Traces", beginEnd),
			pointToPointType:  labelled("MPI Point-to-point", outside()),
			collectiveType:    labelled("MPI Collective Comm", outside()),
			otherCallType:     labelled("MPI Other", outside()),
			oneSidedType:      labelled("MPI One-sided", outside()),
			fileCallType:      labelled("MPI I/O", outside()),
			bytesSentType:     {Label: "Send Size in MPI Global OP"},
			bytesReceivedType: {Label: "Recv Size in MPI Global OP"},
			isRootType:        {Label: "Root in MPI Global OP"},
			communicatorType:  {Label: "Communicator in MPI Global OP"},
			parallelType:      labelled("Parallel (OMP)", map[int64]string{0: "close", parallelRegion: "REGION (open)"}),
			barrierType:       labelled("OpenMP barrier", beginEnd),
			namedLockType:     labelled("OpenMP named-Lock", lock),
			unnamedLockType:   labelled("OpenMP unnamed-Lock", lock),
			joinType:          labelled("OpenMP Worksharing join", map[int64]string{0: "End", 1: "Join (w wait)"}),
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
