package waits

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// maxSuspects is how many waits back a later message can show one to be in the wrong order.
const maxSuspects = 100

// A suspect is a late sender that may turn out to be in the wrong order.
type suspect struct {
	wait int // its number among the thread's
	sent int64
}

// A needWaits holds the last waits that a thread's needs have caused, since their patterns may still change.
type needWaits struct {
	recent   [maxSuspects]Wait // a ring
	count    int
	suspects []suspect
	settled  *paged.Sorter[Wait]
}

// callNeeds has the latest of each kind of need of one call. One that is missing has no pattern.
type callNeeds struct {
	sender, other, uncaused run.Need
	firstSent               int64 // of its messages
}

// addNeeds has each call of a thread wait for its last sender, then for whatever
// else it needs, and then for what the trace does not name.
func addNeeds(t *run.Thread, waits *paged.Sorter[Wait]) {
	found := needWaits{settled: waits}
	needs := t.Needs.From(0)
	for needs.Peek() != nil {
		call := t.Calls.At(int(needs.Peek().Call))
		latest := takeCall(&needs)
		found.convict(latest.firstSent)
		found.add(call, &latest.sender)
		found.add(call, &latest.other)
		found.add(call, &latest.uncaused)
	}
	for i := max(0, found.count-maxSuspects); i < found.count; i++ {
		waits.Add(found.recent[i%maxSuspects])
	}
}

// takeCall sorts the needs of the next call, and moves past them.
func takeCall(needs *paged.Cursor[run.Need]) callNeeds {
	latest := callNeeds{firstSent: math.MaxInt64}
	call := needs.Peek().Call
	for need := needs.Peek(); need != nil && need.Call == call; need = needs.Peek() {
		needs.Drop()
		if need.IsMessage {
			latest.firstSent = min(latest.firstSent, need.Time)
		}
		slot := &latest.other
		switch {
		case need.Pattern == run.NoWait:
			continue
		case need.Pattern == run.LateSender:
			slot = &latest.sender
		case need.From == Nobody:
			slot = &latest.uncaused
		}
		if slot.Pattern == run.NoWait || need.Time > slot.Time {
			*slot = *need
		}
	}
	return latest
}

// add notes that a call waits for a need, if that takes any time.
func (n *needWaits) add(call *run.Call, need *run.Need) {
	if need.Pattern == run.NoWait || min(need.Time, call.Exit) <= call.Enter {
		return
	}
	slot := &n.recent[n.count%maxSuspects]
	if n.count >= maxSuspects {
		n.settled.Add(*slot)
	}
	*slot = waitIn(call, need.Time, need.From, need.Pattern)
	if len(n.suspects) == 2*maxSuspects {
		n.suspects = slices.Delete(n.suspects, 0, maxSuspects)
	}
	if need.IsMessage {
		n.suspects = append(n.suspects, suspect{wait: n.count, sent: need.Time})
	}
	n.count++
}

// convict marks the waits for messages that were sent after one that is received only now.
// The suspects' send times rise, since each ended its wait.
func (n *needWaits) convict(sent int64) {
	for len(n.suspects) > 0 && n.suspects[len(n.suspects)-1].sent > sent {
		if w := n.suspects[len(n.suspects)-1].wait; n.count-w <= maxSuspects {
			n.recent[w%maxSuspects].Pattern = run.WrongOrder
		}
		n.suspects = n.suspects[:len(n.suspects)-1]
	}
}
