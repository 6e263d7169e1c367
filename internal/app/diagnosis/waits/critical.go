package waits

import (
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// A Leg is a part of the critical path that stays on one thread.
type Leg struct {
	Thread int
	trace.Span
}

// longestChain is how many threads the path may pass through in no time.
const longestChain = 64

// criticalPath walks back from the end. At the end of a wait it goes over to
// the cause, whose lateness is what counted. There is none if the trace cannot
// show how its threads depend on one another.
func (a *Analysis) criticalPath() []Leg {
	showsDependencies := run.CanWait(a.Info) && !a.TaskRuntime || a.Gaps.BurstMode
	if len(a.Judged) == 0 || len(a.Judged) > 1 && !showsDependencies {
		return nil
	}
	var legs []Leg
	thread := a.lastToFinish()
	time := a.Threads[thread].Life().To
	stalled := 0
	for {
		w := a.lastCaused(thread, time)
		leg := Leg{Thread: thread, Span: trace.Span{From: a.Threads[thread].Life().From, To: time}}
		if w != nil {
			leg.From = min(w.To, time)
		}
		stalled++
		if leg.Duration() > 0 {
			legs = append(legs, leg)
			stalled = 0
		}
		switch {
		case w == nil:
			slices.Reverse(legs)
			return legs
		case stalled > longestChain: // Clocks out of step make threads seem to wait in a circle.
			time = w.From
			stalled = 0
		default:
			thread = int(w.Cause)
			time = leg.From
		}
	}
}

// lastCaused returns the last wait for another thread that begins before a time, or nil.
func (a *Analysis) lastCaused(thread int, time int64) *Wait {
	_, end := a.During(thread, trace.Span{To: time})
	for i := end - 1; i >= 0; i-- {
		if w := &a.Waits[thread][i]; w.Cause != Nobody && w.Pattern != run.EarlyScan {
			return w
		}
	}
	return nil
}

// lastToFinish returns the thread that enters MPI_Finalize last, or without that ends last.
func (a *Analysis) lastToFinish() int {
	for _, c := range slices.Backward(a.Collectives) {
		if c.Op == run.Finalize {
			return int(c.Calls[len(c.Calls)-1].Thread)
		}
	}
	last := a.Judged[0]
	for _, thread := range a.Judged {
		if a.Threads[thread].Life().To > a.Threads[last].Life().To {
			last = thread
		}
	}
	return last
}

// Legs returns those of the critical path that reach into a span.
func (a *Analysis) Legs(s trace.Span) []Leg {
	first := sort.Search(len(a.Critical), func(i int) bool { return a.Critical[i].To > s.From })
	end := sort.Search(len(a.Critical), func(i int) bool { return a.Critical[i].From >= s.To })
	return a.Critical[first:max(first, end)]
}

// OnCriticalPath tells where the path spends its time during a span.
func (a *Analysis) OnCriticalPath(s trace.Span, spend func(thread int, step *run.Step, time int64)) {
	for _, leg := range a.Legs(s) {
		for step, part := range a.Threads[leg.Thread].During(leg.Clip(s)) {
			if step.Wait == run.NoWait && part.Duration() > 0 {
				spend(leg.Thread, step, part.Duration())
			}
		}
	}
}
