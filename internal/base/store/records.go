package store

import "cmp"

// LatestTime leaves room to add and subtract times without overflow.
const LatestTime = 1 << 61

// A State is an interval that a thread spends in one state.
type State struct {
	Begin int64
	End   int64 // negative if the state lasts until the next one
	Value uint32
	CPU   uint32
	Order uint32 // position in the file among the thread's lines
}

func (s State) empty() bool { return s.End == s.Begin }

// CompareStates orders states by their begin. Empty states come first, so that
// their end does not cut short a longer state that begins with them.
func CompareStates(a, b State) int {
	if a.Begin != b.Begin {
		return cmp.Compare(a.Begin, b.Begin)
	}
	switch {
	case a.empty() && !b.empty():
		return -1
	case b.empty() && !a.empty():
		return 1
	}
	return cmp.Compare(a.Order, b.Order)
}

// An Event is one type:value pair of an event line.
type Event struct {
	Time  int64
	Value int64
	Type  uint32
	CPU   uint32
	Order uint32 // position in the file among the thread's lines
	Pair  uint32 // position in the line
}

// A LinkKind says what a [Message] stands for.
type LinkKind uint8

// The kinds of links. The index keeps these numbers.
const (
	LinkMessage    LinkKind = iota // data that one thread sends to another
	LinkLaunch                     // from a host's call to the kernel or copy that it starts
	LinkDependency                 // from a task to one that waits for it
)

// A Message is a link from a place on one thread to a place on another, as one
// of the two threads holds it.
type Message struct {
	LogicalSend, PhysicalSend int64
	LogicalRecv, PhysicalRecv int64
	Size, Tag                 int64
	From, To                  int32 // threads
	FromCPU, ToCPU            uint32
	Order                     uint32 // position in the file among the thread's lines
	Outgoing                  bool   // whether this is the sender's copy
	Kind                      LinkKind
}

// CPU returns the CPU of the side that holds this copy.
func (m *Message) CPU() uint32 {
	if m.Outgoing {
		return m.FromCPU
	}
	return m.ToCPU
}

// Arrival returns the time at which the receiver has the message.
func (m *Message) Arrival() int64 { return max(m.LogicalRecv, m.PhysicalRecv) }
