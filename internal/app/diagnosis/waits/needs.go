package waits

import (
	"math"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// maxSuspects is how many late senders a later message can show to be in the wrong order.
const maxSuspects = 100

// A suspect is a late sender that may turn out to be in the wrong order.
type suspect struct {
	wait int // its position among the thread's
	sent int64
}

// callNeeds has the latest of each kind of need of one call. Each may be nil.
type callNeeds struct {
	sender, other, uncaused *run.Need
	firstSent               int64 // of its messages
}

// addNeeds has each call of a thread wait for its last sender, then for whatever
// else it needs, and then for what the trace does not name.
func (a *Analysis) addNeeds(thread int) {
	var suspects []suspect
	for needs := a.Threads[thread].Needs; len(needs) > 0; {
		waiter := run.Ref{Thread: int32(thread), Call: needs[0].Call}
		var latest callNeeds
		latest, needs = takeCall(needs)
		suspects = a.convict(thread, suspects, latest.firstSent)
		for _, need := range []*run.Need{latest.sender, latest.other, latest.uncaused} {
			if need == nil || !a.add(waiter, need.Time, need.From.Thread, need.Pattern) {
				continue
			}
			if need.IsMessage {
				suspects = append(suspects, suspect{wait: len(a.Waits[thread]) - 1, sent: need.Time})
			}
		}
	}
}

// takeCall sorts the needs of the first call, and returns those of the later ones.
func takeCall(needs []run.Need) (callNeeds, []run.Need) {
	latest := callNeeds{firstSent: math.MaxInt64}
	call := needs[0].Call
	for ; len(needs) > 0 && needs[0].Call == call; needs = needs[1:] {
		need := &needs[0]
		if need.IsMessage {
			latest.firstSent = min(latest.firstSent, need.Time)
		}
		slot := &latest.other
		switch {
		case need.Pattern == run.NoWait:
			continue
		case need.Pattern == run.LateSender:
			slot = &latest.sender
		case need.From.Thread == Nobody:
			slot = &latest.uncaused
		}
		if *slot == nil || need.Time > (*slot).Time {
			*slot = need
		}
	}
	return latest, needs
}

// convict marks the waits for messages that were sent after one that is received only now.
// The suspects' send times rise, since each ended its wait.
func (a *Analysis) convict(thread int, suspects []suspect, sent int64) []suspect {
	waits := a.Waits[thread]
	for len(suspects) > 0 && suspects[len(suspects)-1].sent > sent {
		if w := suspects[len(suspects)-1].wait; len(waits)-w <= maxSuspects {
			waits[w].Pattern = run.WrongOrder
		}
		suspects = suspects[:len(suspects)-1]
	}
	return suspects
}
