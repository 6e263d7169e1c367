package run

import (
	"sort"

	"github.com/prvlens/prvlens/trace"
)

// A Call is a stay in which a thread may depend on others: a call to MPI, or a
// stretch of polling or of some construct of OpenMP. A thread's calls do not overlap.
type Call struct {
	Enter, Exit int64
	Site        Site
	// Collective is the position in the run's list of the one that the call takes part in, or None.
	Collective int32

	communicator int32
	Op           Op
	Part         Part
	Open         bool // the trace ends in it
	// explained is set once the trace has shown what the call depends on, even if that is nothing.
	explained bool
}

// None stands for no call, collective, group or thread.
const None = -1

// Span returns the time from the call's entry to its exit.
func (c *Call) Span() trace.Span { return trace.Span{From: c.Enter, To: c.Exit} }

// deadline returns the latest time at which something can have ended the call.
// It allows for clocks that differ by a hundredth of the call's length.
func (c *Call) deadline() int64 { return c.Exit + (c.Exit-c.Enter)/100 }

// A Part is what a member does in a collective.
type Part uint8

// The bits of a part. Where the trace has no sizes, every member sends and receives.
const (
	Sends Part = 1 << iota
	Receives
	MarkedAsRoot
	NonBlocking
)

// A Ref is a call of some thread.
type Ref struct{ Thread, Call int32 }

// Call returns the call that a ref stands for.
func (r *Run) Call(ref Ref) *Call { return &r.Threads[ref.Thread].Calls[ref.Call] }

// A Need says that a call cannot end before another thread has reached some moment.
type Need struct {
	Time int64 // of that moment
	Size int64 // of a message
	// From is the call that the other thread enters at that moment. Its Call is None if there is none.
	From Ref
	Call int32 // of the thread that has the need

	// Pattern is that of the wait until then, or NoWait for a call that never blocks.
	Pattern Pattern
	// IsMessage is set if the call receives a message that the other sends.
	IsMessage bool
	// Inherent is set if the call would have the need on an ideal network too.
	Inherent bool
}

// CallAfter returns the position of the first call that ends after a time.
func (t *Thread) CallAfter(time int64) int {
	return sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Exit > time })
}

// NeedsFrom returns the needs of a call and of all later ones.
func (t *Thread) NeedsFrom(call int) []Need {
	first := sort.Search(len(t.Needs), func(i int) bool { return int(t.Needs[i].Call) >= call })
	return t.Needs[first:]
}

// recordedCallAt returns the position of the recorded MPI call that holds a time, or
// None. Where one call ends as the next begins, it takes the later if entering is set.
func (t *Thread) recordedCallAt(time int64, entering bool) int32 {
	found := int32(None)
	for i := t.CallAfter(time - 1); i < len(t.Calls) && t.Calls[i].Enter <= time; i++ {
		if !ops[t.Calls[i].Op].recorded {
			continue
		}
		found = int32(i)
		if !entering || t.Calls[i].Enter == time {
			break
		}
	}
	return found
}
