package run

import (
	"iter"

	"github.com/prvlens/prvlens/internal/base/producer"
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
	Open         bool                    // the trace ends in it
	kind         producer.CollectiveKind // of a collective that is not MPI's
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

// A Need says that a call cannot end before another thread has reached some moment.
type Need struct {
	Call int64 // of the thread that has the need
	Time int64 // of that moment
	Size int64 // of a message
	// From is the other thread, or None, and FromSite the site of the call that sends a message.
	From     int32
	FromSite Site

	// Pattern is that of the wait until then, or NoWait for a call that never blocks.
	Pattern Pattern
	// IsMessage is set if the call receives a message that the other sends.
	IsMessage bool
	// Inherent is set if the call would have the need on an ideal network too.
	Inherent bool
}

// CallAfter returns the position of the first call that ends after a time.
func (t *Thread) CallAfter(time int64) int { return t.callAfter(time, t.Calls.Search(time+1)) }

// callAfter is given the position of the first call that begins after the time.
func (t *Thread) callAfter(time int64, next int) int {
	if next > 0 && t.Calls.At(next-1).Exit > time {
		return next - 1
	}
	return next
}

// NeedsOf yields those of the call at a position.
func (t *Thread) NeedsOf(call int) iter.Seq[*Need] {
	return func(yield func(*Need) bool) {
		for _, need := range t.Needs.Between(t.Needs.Search(int64(call)), t.Needs.Search(int64(call)+1)) {
			if !yield(need) {
				return
			}
		}
	}
}

// Receives yields the needs for the messages that may be under way during a span.
func (t *Thread) Receives(s trace.Span) iter.Seq[*Need] {
	return func(yield func(*Need) bool) {
		first := t.Needs.Search(int64(t.CallAfter(s.From)))
		end := t.Needs.Search(int64(t.CallAfter(s.To+t.longestFlight) + 1))
		for _, need := range t.Needs.Between(first, end) {
			if need.IsMessage && !yield(need) {
				return
			}
		}
	}
}

// recordedCallAt returns the position of the recorded MPI call that holds a time, or
// None. Where one call ends as the next begins, it takes the later if entering is set.
// The search starts at *near, and leaves there where it ended.
func (t *Thread) recordedCallAt(time int64, entering bool, near *int32) int {
	found := None
	*near = int32(t.Calls.SearchNear(time, int(*near)))
	for i := t.callAfter(time-1, int(*near)); i < t.Calls.Len(); i++ {
		c := t.Calls.At(i)
		if c.Enter > time {
			break
		}
		if !ops[c.Op].recorded {
			continue
		}
		found = i
		if !entering || c.Enter == time {
			break
		}
	}
	return found
}
