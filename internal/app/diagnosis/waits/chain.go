package waits

import (
	"iter"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// Chain yields, from the last to the first, the legs of a rank's work that bring one of its threads to the
// end of a span. It is like the critical path, but follows only hand-overs, such as those to a GPU and back.
func (a *Analysis) Chain(thread int, s trace.Span) iter.Seq[Leg] {
	return a.chain(thread, s, run.Pattern.HandsOver)
}

func (a *Analysis) chain(thread int, s trace.Span, follows func(run.Pattern) bool) iter.Seq[Leg] {
	return func(yield func(Leg) bool) {
		leg := Leg{Span: s, Thread: thread}
		for stalled := 0; leg.To > s.From; stalled++ {
			w := a.lastHandOver(leg.Thread, trace.Span{From: s.From, To: leg.To}, follows)
			leg.From = s.From
			if w != nil {
				leg.From = min(w.To, leg.To)
			}
			if w != nil && stalled > longestChain { // Two threads seem to wait for each other.
				leg.From = max(s.From, w.From)
			}
			if leg.Duration() > 0 {
				stalled = 0
				if !yield(leg) {
					return
				}
			}
			if w == nil {
				return
			}
			leg = Leg{Span: trace.Span{To: leg.From}, Thread: int(w.Cause)}
		}
	}
}

// lastHandOver returns a thread's last one that reaches into a span, or nil.
func (a *Analysis) lastHandOver(thread int, s trace.Span, follows func(run.Pattern) bool) *Wait {
	if len(a.Followers) == 0 {
		return nil
	}
	waits := a.Waits[thread]
	for i := waits.Search(s.To) - 1; i >= 0 && waits.At(i).To > s.From; i-- {
		if w := waits.At(i); follows(w.Pattern) {
			return w
		}
	}
	return nil
}

func isAmongHosts(p run.Pattern) bool { return p == run.HelperWait || p == run.IdleHelper }

// Effective yields the steps of a thread during a span, like [run.Thread.During]. In
// place of each wait for a helper, it yields what that helper does.
func (a *Analysis) Effective(thread int, s trace.Span) iter.Seq2[*run.Step, trace.Span] {
	t := &a.Threads[thread]
	if !a.IsCapture {
		return t.During(s)
	}
	return func(yield func(*run.Step, trace.Span) bool) {
		for step, part := range t.During(s) {
			if step.Wait != run.HelperWait {
				if !yield(step, part) {
					return
				}
				continue
			}
			for _, leg := range slices.Backward(slices.Collect(a.chain(thread, part, isAmongHosts))) {
				for step, part := range a.Threads[leg.Thread].During(leg.Span) {
					if !yield(step, part) {
						return
					}
				}
			}
		}
	}
}

// compareChains is like compare, for ranks whose work goes from thread to thread. It
// returns by how much the cause's own waits on its chain exceed those of the waiter.
func (g *weigher) compareChains(cause int, lead trace.Span, waiter int, before trace.Span) float64 {
	g.excess.Reset()
	g.elsewhere.Reset()
	causeWaited, reached := g.walkChain(cause, lead, func(place run.Place, time int64) { *g.excess.At(place.Key()) += float64(time) })
	// The waiter is compared over the same time.
	before.From = min(max(before.From, reached), before.To)
	waiterWaited, _ := g.walkChain(waiter, before, g.takeOff)
	g.offsetOtherCode()
	return float64(max(0, causeWaited-waiterWaited))
}

// notTraced is the place of a rank before its trace begins.
var notTraced = run.Place{Share: run.Unknown}

// walkChain reports the time at each place of a chain, but for the waits of its last thread, whose sum it returns.
// It also returns how far back it has come within its limit of steps.
func (g *weigher) walkChain(thread int, s trace.Span, spend func(run.Place, int64)) (waited, reached int64) {
	const maxSteps = 50 * lookBack // A training step has many more than an iteration of an MPI program.
	steps := 0
	reached = s.To
	for leg := range g.Chain(thread, s) {
		t := &g.Threads[leg.Thread]
		first := g.stepAt(leg.Thread, leg.From-1)
		if last := t.Steps.SearchNear(leg.To, first); steps+last-first > maxSteps {
			first = last - (maxSteps - steps) - 1
			leg.From = t.Steps.At(min(first+1, last-1)).Time
			steps = maxSteps
		}
		if absent := min(leg.To, t.Life().From) - leg.From; absent > 0 && g.IsCapture {
			spend(notTraced, absent)
		}
		for step, part := range t.Near(first, leg.Span) {
			steps++
			switch {
			case step.Wait != run.NoWait && leg.Thread == thread:
				waited += part.Duration()
			case step.Activity == run.Queued && step.Unexplained:
				spend(notTraced, part.Duration())
			case step.Activity != run.Absent:
				spend(g.placeOf(step), part.Duration())
			}
		}
		reached = leg.From
		if steps >= maxSteps {
			break
		}
	}
	return waited, reached
}
