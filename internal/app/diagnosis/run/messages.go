package run

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

const (
	// smallestRendezvous is the size from which some MPI libraries hold a send until its receive is posted.
	smallestRendezvous = 4 << 10
	// idealRendezvous is that size on the ideal network, as POP's tools assume it.
	idealRendezvous = 32 << 10
)

// linkMessages gives each call the needs that follow from its messages.
func (r *Run) linkMessages(ctx context.Context) error {
	if !r.HasMPI() {
		return nil
	}
	var linked, loose atomic.Int64
	err := semantic.EachRow(ctx, len(r.Threads), func(ctx context.Context, thread int) error {
		t := &r.Threads[thread]
		for messages, err := range r.trace.MessagesNear(ctx, thread, 0, r.End) {
			if err != nil {
				return err
			}
			var linkedHere, looseHere int64
			for i := range messages {
				m := &messages[i]
				switch {
				case producer.LinkKind(r.Info, m) != trace.LinkMessage:
				case m.Outgoing:
					r.linkSend(t, m)
				case r.linkReceive(t, m):
					linkedHere++
				default:
					looseHere++
				}
			}
			linked.Add(linkedHere)
			loose.Add(looseHere)
		}
		return nil
	})
	r.Gaps.Messages = linked.Load()
	r.Gaps.LooseMessages = loose.Load()
	return err
}

// linkReceive reports whether both ends of a message lie in calls.
func (r *Run) linkReceive(receiver *Thread, m *trace.Message) bool {
	send := Ref{Thread: m.From, Call: r.Threads[m.From].recordedCallAt(m.LogicalSend, true)}
	done := receiver.recordedCallAt(m.PhysicalRecv, false)
	if send.Call == None || done == None {
		return false
	}
	receiver.Calls[done].explained = true
	need := Need{Time: r.Call(send).Enter, Size: max(0, m.Size), From: send, Call: done, IsMessage: true, Inherent: true}
	if receiver.Calls[done].Op.Pattern() == LateSender {
		need.Pattern = LateSender
	}
	receiver.Needs = append(receiver.Needs, need)
	return true
}

// linkSend notes that a send needs its receive to be posted, if it may.
func (r *Run) linkSend(sender *Thread, m *trace.Message) {
	position := sender.recordedCallAt(m.LogicalSend, true)
	if position == None {
		return
	}
	send := &sender.Calls[position]
	send.explained = true
	synchronous := send.Op == SyncSend || send.Op == StartSyncSend
	switch {
	case send.Op == Send || synchronous:
	case (send.Op == StartSend || send.Op == SendReceive) && m.Size >= smallestRendezvous:
	default:
		return
	}
	post := Ref{Thread: m.To, Call: r.Threads[m.To].postOf(m)}
	if post.Call == None {
		return
	}
	inherent := synchronous || m.Size >= idealRendezvous
	sender.Needs = append(sender.Needs, Need{Time: r.Call(post).Enter, From: post, Call: position, Pattern: LateReceiver, Inherent: inherent})
}

// postOf returns the call that made the thread ready for a message, or None.
func (t *Thread) postOf(m *trace.Message) int32 {
	done := t.recordedCallAt(m.PhysicalRecv, false)
	if done == None || m.LogicalRecv >= t.Calls[done].Enter {
		return done
	}
	// A non-blocking receive is recorded as it returns.
	if post := t.recordedCallAt(m.LogicalRecv, false); post != None {
		return post
	}
	return done
}

// completeNeeds moves each need to the calls that wait for it. That compares
// the times of different threads, so the clocks must have been corrected.
func (r *Run) completeNeeds(t *Thread) {
	t.moveToCompletions()
	t.sortNeeds()
	if t.extendToProbes() {
		t.sortNeeds()
	}
	t.Needs = slices.Clone(t.Needs)
	t.markUnexplained()
}

func (t *Thread) sortNeeds() {
	byCall := func(a, b Need) int { return cmp.Compare(a.Call, b.Call) }
	if !slices.IsSortedFunc(t.Needs, byCall) {
		slices.SortStableFunc(t.Needs, byCall)
	}
}

// moveToCompletions moves the need of a non-blocking send to the call that
// completes it, and drops those that a send has returned without.
func (t *Thread) moveToCompletions() {
	kept := t.Needs[:0]
	for _, need := range t.Needs {
		if need.Pattern == LateReceiver {
			if op := t.Calls[need.Call].Op; op == StartSend || op == StartSyncSend {
				need.Call = t.completionOf(need.Call, need.Time)
			}
			if need.Call == None {
				continue
			}
			if call := &t.Calls[need.Call]; call.Op != SyncSend && need.Time > call.deadline() {
				continue
			}
			t.Calls[need.Call].explained = true
		}
		kept = append(kept, need)
	}
	t.Needs = kept
}

// completionOf returns the call that completes a request, or None. Traces do
// not say which that is, so it is the first wait that lasts until the request can be complete.
func (t *Thread) completionOf(request int32, ready int64) int32 {
	const maxCallsBetween = 256
	first := max(int(request)+1, t.CallAfter(ready)-1)
	for i := first; i < min(len(t.Calls), first+maxCallsBetween); i++ {
		if c := &t.Calls[i]; c.Op == Complete && c.deadline() >= ready {
			return int32(i)
		}
	}
	return None
}

// extendToProbes gives the need for a message also to the probes and failed
// tests that come just before its receive. It reports whether there are any.
func (t *Thread) extendToProbes() bool {
	const maxLocalCalls = 4
	own := len(t.Needs)
	for _, need := range t.Needs[:own] {
		if !need.IsMessage {
			continue
		}
		localCalls := 0
		for i := need.Call - 1; i >= 0 && localCalls <= maxLocalCalls && !t.Calls[i].explained; i-- {
			c := &t.Calls[i]
			if c.Op == Local {
				localCalls++
				continue
			}
			if c.Op != Probe && c.Op != Test && c.Op != Poll {
				break
			}
			c.explained = true
			t.Needs = append(t.Needs, Need{Time: need.Time, From: need.From, Call: i, Pattern: patternOfProbe(c.Op)})
		}
	}
	// What remains of a poll after the send, or without one, is polling too.
	for i := range t.Calls {
		c := &t.Calls[i]
		if c.Op == Poll || c.Op == Test && !t.receivesIn(i, own) {
			t.Needs = append(t.Needs, Need{Time: c.Exit, From: Ref{Thread: None, Call: None}, Call: int32(i), Pattern: PollingWait})
		}
	}
	return len(t.Needs) > own
}

func patternOfProbe(op Op) Pattern {
	if op == Probe {
		return LateSender
	}
	return PollingWait
}

// receivesIn reports whether a call has one of the first needs, which are sorted.
func (t *Thread) receivesIn(call, sorted int) bool {
	_, found := slices.BinarySearchFunc(t.Needs[:sorted], int32(call), func(n Need, call int32) int { return cmp.Compare(n.Call, call) })
	return found
}

// markUnexplained marks the steps of the calls that may have waited for something that the trace lacks.
func (t *Thread) markUnexplained() {
	requests := 0 // that have been started, and whose completion waits for nothing that is unknown
	for i := range t.Calls {
		c := &t.Calls[i]
		switch {
		case c.explained && (c.Op == StartSend || c.Op == StartSyncSend || c.Part&NonBlocking != 0):
			requests++
		case c.explained || !ops[c.Op].blocks || c.Part&NonBlocking != 0:
		case c.Op == Complete && requests > 0:
			requests--
		default:
			for step := range t.During(c.Span()) {
				step.Unexplained = step.Activity.IsMPI()
			}
		}
	}
}
