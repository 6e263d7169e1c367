package translate

import (
	"image/color"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// fixedLabels returns the labels that do not depend on the archive.
func fixedLabels() trace.Labels {
	return trace.Labels{Colors: map[uint32]color.RGBA{}, States: stateLabels(), Types: typeLabels()}
}

func stateLabels() map[uint32]string {
	return map[uint32]string{
		extrae.StateIdle:               "Idle",
		extrae.StateRunning:            "Running",
		extrae.StateNotCreated:         "Not created",
		extrae.StateReceiving:          "Waiting a message",
		extrae.StateSending:            "Blocking Send",
		extrae.StateSynchronization:    "Synchronization",
		extrae.StateProbing:            "Test/Probe",
		extrae.StateForkJoin:           "Scheduling and Fork/Join",
		extrae.StateWaiting:            "Wait/WaitAll",
		extrae.StateImmediateSend:      "Immediate Send",
		extrae.StateImmediateReceive:   "Immediate Receive",
		extrae.StateIO:                 "I/O",
		extrae.StateGroupCommunication: "Group Communication",
		extrae.StateTracingDisabled:    "Tracing Disabled",
		extrae.StateOthers:             "Others",
		extrae.StateSendReceive:        "Send Receive",
		extrae.StateMemoryTransfer:     "Memory transfer",
		extrae.StateRemoteAccess:       "Remote memory access",
	}
}

func typeLabels() map[uint32]trace.EventType {
	type values = map[int64]string
	beginEnd := values{0: "End", extrae.Begin: "Begin"}
	lock := values{0: "Unlocked status", extrae.LockAsked: "Lock", extrae.LockReleased: "Unlock", extrae.LockHeld: "Locked status"}
	ordered := values{0: "Outside ordered", extrae.OrderedWaiting: "Waiting to enter", extrae.OrderedInside: "Inside ordered"}
	device := values{0: "End", extrae.DeviceWait: "Wait", extrae.DeviceTransfer: "Transfer", extrae.DeviceOther: "Other"}
	return map[uint32]trace.EventType{
		extrae.Application: {Label: "Application", Values: beginEnd},
		extrae.Flush:       {Label: "Flushing Traces", Values: beginEnd},
		extrae.Tracing:     {Label: "Tracing", Values: values{extrae.TracingDisabled: "Disabled", extrae.TracingEnabled: "Enabled"}},

		extrae.PointToPoint:  {Label: "MPI Point-to-point", Values: values{0: "Outside MPI"}},
		extrae.Collective:    {Label: "MPI Collective Comm", Values: values{0: "Outside MPI"}},
		extrae.OtherCall:     {Label: "MPI Other", Values: values{0: "Outside MPI"}},
		extrae.OneSided:      {Label: "MPI One-sided", Values: values{0: "Outside MPI"}},
		extrae.FileCall:      {Label: "MPI I/O", Values: values{0: "Outside MPI"}},
		extrae.BytesSent:     {Label: "Send Size in MPI Global OP"},
		extrae.BytesReceived: {Label: "Recv Size in MPI Global OP"},
		extrae.IsRoot:        {Label: "Root in MPI Global OP"},
		extrae.Communicator:  {Label: "Communicator in MPI Global OP"},

		extrae.Region:      {Label: "Parallel (OMP)", Values: values{0: "close", extrae.ParallelRegion: "REGION (open)"}},
		extrae.Barrier:     {Label: "OpenMP barrier", Values: beginEnd},
		extrae.NamedLock:   {Label: "OpenMP named-Lock", Values: lock},
		extrae.UnnamedLock: {Label: "OpenMP unnamed-Lock", Values: lock},
		extrae.Join:        {Label: "OpenMP Worksharing join", Values: values{0: "End", extrae.JoinWithWait: "Join (w wait)"}},
		extrae.TaskWait:    {Label: "OMP taskwait", Values: beginEnd},
		extrae.TaskGroup:   {Label: "Taskgroup calls", Values: values{0: "Outside", extrae.TaskGroupEnd: "End"}},
		extrae.Ordered:     {Label: "OpenMP ordered section", Values: ordered},

		extrae.DeviceCall: {Label: "Device call", Values: device},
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

// of returns the value of a label, which is the next free one if the label is new.
func (n *numbering) of(label string) int64 {
	if _, known := n.values[label]; !known {
		n.values[label] = n.next
		n.labels[n.next] = label
		n.next++
	}
	return n.values[label]
}
