package run

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A completion is the last pass over one thread's needs and calls.
type completion struct {
	*Thread
	explained bitSet
	needs     *paged.Sorter[Need]
	// lacksRanks says that any call to MPI may have waited for a rank that the capture lacks.
	lacksRanks bool
}

// complete gives each call its collective, and moves each need to the calls that wait
// for it. That compares the times of different threads, so the clocks must have been corrected.
func (l *linker) complete(ctx context.Context) error {
	memberships := l.attachCollectives()
	l.linkBurstGaps()
	sorters := sync.Pool{New: func() any { return paged.NewSorter[Need](nil, nil) }}
	lacksRanks := l.LacksRanks()
	var loneReceives atomic.Bool
	err := semantic.EachRow(ctx, len(l.Threads), func(_ context.Context, thread int) error {
		draft := l.Scratch.Scratch()
		defer draft.Close()
		c := completion{Thread: &l.Threads[thread], explained: l.explained[thread], needs: sorters.Get().(*paged.Sorter[Need])}
		c.lacksRanks = lacksRanks
		c.needs.Use(draft)
		c.moveToCompletions(c.Needs)
		c.moveToCompletions(l.newNeeds[thread].List())
		if c.makes(Probe, Test, Poll) {
			c.extendToProbes(c.needs.List(draft))
		}
		c.Needs = c.needs.List(l.Kept)
		sorters.Put(c.needs)

		inOrder := paged.NewSorter[membership](draft, nil)
		inOrder.AddAll(memberships[thread].List())
		if c.completeCalls(l.Stores, inOrder.List(draft)) {
			loneReceives.Store(true)
		}
		return nil
	})
	l.Gaps.LoneReceives = loneReceives.Load()
	return err
}

// moveToCompletions moves the need of a non-blocking send to the call that
// completes it, and drops those that a send has returned without.
func (c *completion) moveToCompletions(needs paged.List[Need]) {
	for _, listed := range needs.All() {
		need := *listed
		call := int(need.Call)
		if need.IsMessage {
			c.longestFlight = max(c.longestFlight, c.Calls.At(call).Exit-need.Time)
		}
		if need.Pattern == LateReceiver {
			if op := c.Calls.At(call).Op; op == StartSend || op == StartSyncSend {
				call = c.completionOf(call, need.Time)
			}
			if call == None {
				continue
			}
			if waiter := c.Calls.At(call); waiter.Op != SyncSend && need.Time > waiter.deadline() {
				continue
			}
			c.explained.add(call)
			need.Call = int64(call)
		}
		c.needs.Add(need)
	}
}

// completionOf returns the call that completes a request, or None. Where the trace does
// not say which that is, it is the first wait that lasts until the request can be complete.
func (t *Thread) completionOf(request int, ready int64) int {
	const maxCallsBetween = 256
	if t.ties.Len() > 0 {
		return t.tiedCompletion(request, ready)
	}
	first := max(request+1, t.callAfter(ready, t.Calls.SearchNear(ready+1, request))-1)
	for i := first; i < min(t.Calls.Len(), first+maxCallsBetween); i++ {
		if c := t.Calls.At(i); c.Op == Complete && c.deadline() >= ready {
			return i
		}
	}
	return None
}

// extendToProbes gives the need for a message also to the probes and failed tests that come
// just before its receive. The need of a test that completes any other request goes to them likewise.
func (c *completion) extendToProbes(own paged.List[Need]) {
	const maxLocalCalls = 4
	c.needs.AddAll(own)
	hasNeed := newBitSet(c.Calls.Len())
	for _, need := range own.All() {
		hasNeed.add(int(need.Call))
		if !need.IsMessage && c.Calls.At(int(need.Call)).Op != Test {
			continue
		}
		localCalls := 0
		for i := int(need.Call) - 1; i >= 0 && localCalls <= maxLocalCalls && !c.explained.has(i); i-- {
			op := c.Calls.At(i).Op
			if op == Local {
				localCalls++
				continue
			}
			if !slices.Contains([]Op{Probe, Test, Poll}, op) {
				break
			}
			c.explained.add(i)
			c.needs.Add(Need{Call: int64(i), Time: need.Time, From: need.From, Pattern: patternOfProbe(op)})
		}
	}
	// What remains of a poll after the send, or without one, is polling too.
	for i, call := range c.Calls.All() {
		if call.Op == Poll || call.Op == Test && !hasNeed.has(i) {
			c.needs.Add(Need{Call: int64(i), Time: call.Exit, From: None, Pattern: PollingWait})
		}
	}
}

func patternOfProbe(op Op) Pattern {
	if op == Probe {
		return LateSender
	}
	return PollingWait
}

// completeCalls gives the calls their collectives, and notes those that may have waited
// for something that the trace lacks. It reports whether a receive is among those.
func (c *completion) completeCalls(stores Stores, memberships paged.List[membership]) (hasLoneReceive bool) {
	unexplained := paged.NewBuilder[trace.Span](stores.Scratch)
	collectives := memberships.From(0)
	requests := 0 // that have been started, and whose completion waits for nothing that is unknown
	c.Calls = paged.Copy(stores.Kept, c.Calls, func(i int, call *Call) {
		for m := collectives.Peek(); m != nil && m.call == int64(i); m = collectives.Peek() {
			call.Collective = m.collective
			collectives.Drop()
		}
		isExplained := c.explained.has(i)
		hasLoneReceive = hasLoneReceive || !isExplained && call.Op.Pattern() == LateSender
		switch {
		case call.Op == Unhandled, c.lacksRanks && ops[call.Op].blocks && call.Op.IsMPI():
			unexplained.Add(call.Span())
		case isExplained && (call.Op == StartSend || call.Op == StartSyncSend || call.Part&NonBlocking != 0):
			requests++
		case isExplained || !ops[call.Op].blocks || call.Part&NonBlocking != 0:
		case call.Op == Complete && requests > 0:
			requests--
		default:
			unexplained.Add(call.Span())
		}
	})
	c.unexplained = unexplained.List()
	return hasLoneReceive
}
