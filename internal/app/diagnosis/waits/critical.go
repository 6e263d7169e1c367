package waits

import (
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// A Leg is a part of the critical path that stays on one thread.
type Leg struct {
	Thread int
	run.Span
}

// criticalPath walks back from the end. At the end of a wait it goes over to
// the cause, whose lateness is what counted.
func (a *Analysis) criticalPath() (legs []Leg) {
	if len(a.Threads) == 0 {
		return nil
	}
	thread := a.lastToFinish()
	time, stalled := a.Threads[thread].Life().To, 0
	for {
		w := a.lastCaused(thread, time)
		leg := Leg{thread, run.Span{From: a.Threads[thread].Life().From, To: time}}
		if w != nil {
			leg.From = min(w.To, time)
		}
		if stalled++; leg.Length() > 0 {
			legs, stalled = append(legs, leg), 0
		}
		switch {
		case w == nil:
			slices.Reverse(legs)
			return legs
		case stalled > longestChain: // clocks out of step make threads seem to wait in a circle
			time, stalled = w.From, 0
		default:
			thread, time = int(w.Cause), leg.From
		}
	}
}

// longestChain is how many threads the path may pass through in no time.
const longestChain = 64

// lastCaused returns the last wait for another thread that begins before a time, or nil.
func (a *Analysis) lastCaused(thread int, time int64) *Wait {
	_, end := a.During(thread, run.Span{To: time})
	for i := end - 1; i >= 0; i-- {
		if w := &a.Waits[thread][i]; w.Cause != Nobody && w.Pattern != run.EarlyScan {
			return w
		}
	}
	return nil
}

// lastToFinish returns the thread that enters MPI_Finalize last, or without that ends last.
func (a *Analysis) lastToFinish() (last int) {
	var best [2]int64
	for thread := range a.Threads {
		t := &a.Threads[thread]
		key := [2]int64{0, t.Life().To}
		if n := len(t.Calls); n > 0 && t.Calls[n-1].Op == run.Finalize {
			key = [2]int64{1, t.Calls[n-1].Enter}
		}
		if slices.Compare(key[:], best[:]) > 0 {
			last, best = thread, key
		}
	}
	return last
}

// Legs returns those of the critical path that reach into a span.
func (a *Analysis) Legs(s run.Span) []Leg {
	legs := a.Critical[sort.Search(len(a.Critical), func(i int) bool { return a.Critical[i].To > s.From }):]
	return legs[:sort.Search(len(legs), func(i int) bool { return legs[i].From >= s.To })]
}

// OnCriticalPath tells where the path spends its time during a span.
func (a *Analysis) OnCriticalPath(s run.Span, spend func(thread int, path run.Path, time int64)) {
	for _, leg := range a.Legs(s) {
		for step, part := range a.Threads[leg.Thread].During(leg.Clip(s)) {
			if step.Wait == run.NoWait && part.Length() > 0 {
				spend(leg.Thread, a.PathOf(step.Site), part.Length())
			}
		}
	}
}
