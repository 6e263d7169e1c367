package waits

import (
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A Leg is a part of the critical path that stays on one thread.
type Leg struct {
	trace.Span
	Thread int
}

// longestChain is how many threads the path may pass through in no time.
const longestChain = 64

// criticalPath walks back from the end, and returns the legs in that order. At the end of a wait it goes over to
// the cause, whose lateness is what counted. There is none if the trace cannot
// show how its threads depend on one another.
func (a *Analysis) criticalPath(scratch *paged.Store) paged.List[Leg] {
	legs := paged.NewBuilder[Leg](scratch)
	showsDependencies := run.CanWait(a.Info) && !a.TaskRuntime || a.Gaps.BurstMode
	if len(a.Waiters()) == 0 || len(a.Judged) > 1 && !showsDependencies {
		return legs.List()
	}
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
			legs.Add(leg)
			stalled = 0
		}
		switch {
		case w == nil:
			return legs.List()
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
	for i := a.Waits[thread].Search(time) - 1; i >= 0; i-- {
		if w := a.Waits[thread].At(i); w.Cause != Nobody && w.Pattern != run.EarlyScan {
			return w
		}
	}
	return nil
}

// lastToFinish returns the thread that enters MPI_Finalize last, or without that ends last.
func (a *Analysis) lastToFinish() int {
	if a.LastToFinalize != run.None {
		return a.LastToFinalize
	}
	threads := a.Waiters()
	last := threads[0]
	for _, thread := range threads {
		if a.Threads[thread].Life().To > a.Threads[last].Life().To {
			last = thread
		}
	}
	return last
}

// OnCriticalPath tells where the path spends its time during a span.
func (a *Analysis) OnCriticalPath(s trace.Span, spend func(thread int, step *run.Step, time int64)) {
	for _, leg := range a.Critical.Between(max(0, a.Critical.Search(s.From)-1), a.Critical.Search(s.To)) {
		for step, part := range a.Threads[leg.Thread].During(leg.Clip(s)) {
			if step.Wait == run.NoWait && part.Duration() > 0 {
				spend(leg.Thread, step, part.Duration())
			}
		}
	}
}
