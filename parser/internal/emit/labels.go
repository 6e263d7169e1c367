package emit

import (
	"fmt"
	"image/color"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// FixedLabels returns the labels that are the same for every run.
func FixedLabels() trace.Labels {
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

// A Numbering gives each label one value.
type Numbering struct {
	Labels map[int64]string
	values map[string]int64
	next   int64
}

// NewNumbering returns one whose values start at first.
func NewNumbering(first int64) *Numbering {
	return &Numbering{Labels: map[int64]string{0: "End"}, values: map[string]int64{}, next: first}
}

// Of returns the value of a label, which is the next free one if the label is new.
func (n *Numbering) Of(label string) int64 {
	if _, known := n.values[label]; !known {
		n.values[label] = n.next
		n.Labels[n.next] = label
		n.next++
	}
	return n.values[label]
}

var functionTypes = map[uint32]string{
	extrae.UserFunction:   "User function",
	extrae.RegionFunction: "Executed OpenMP parallel function",
	extrae.TaskFunction:   "Executed OpenMP task function",
}

// LabelCode labels the types whose values are functions and lines, for stacks of some levels.
func LabelCode(labels *trace.Labels, levels int, functions, lines map[int64]string) {
	types := labels.Types
	for eventType, label := range functionTypes {
		types[eventType] = trace.EventType{Label: label, Values: functions}
		types[eventType+extrae.ToLine] = trace.EventType{Label: label + " line", Values: lines}
	}
	for level := range uint32(levels) {
		types[extrae.Sample+level] = trace.EventType{Label: fmt.Sprintf("Sampled functions (depth %d)", level), Values: functions}
		types[extrae.SampleLine+level] = trace.EventType{Label: fmt.Sprintf("Sampled line functions (depth %d)", level), Values: lines}
		types[extrae.Caller+level] = trace.EventType{Label: fmt.Sprint("Caller at level ", level+1), Values: functions}
		types[extrae.CallerLine+level] = trace.EventType{Label: fmt.Sprint("Caller line at level ", level+1), Values: lines}
	}
}
