// Package waits finds where the threads of a run wait and for whom, the critical
// path, and the delays that caused the waiting. The definitions are Scalasca's
// where it has one; docs/diagnosis.md has them all.
package waits

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Wait is a time in which a thread could not go on.
type Wait struct {
	trace.Span
	Site    run.Site // not of idle threads; see [Analysis.Placed]
	Cause   int32    // the thread that it waits for, or Nobody
	Call    int32    // of the waiting thread
	Pattern run.Pattern
}

// Nobody is the cause of a wait of which the trace does not say for whom it is.
const Nobody = run.None

// An Analysis is a run with its waits.
type Analysis struct {
	*run.Run
	// Waits has those of each thread, in time order and without overlap.
	Waits [][]Wait
	// Critical is the critical path, in time order.
	Critical []Leg

	meetings [][]int32  // by thread: the collectives in which it has certainly met all members
	codes    []run.Site // by site: the first one of the same path and region
}

// Analyze finds the waits of a run, and marks them in its steps.
func Analyze(ctx context.Context, r *run.Run) (*Analysis, error) {
	a := &Analysis{Run: r, Waits: make([][]Wait, len(r.Threads)), meetings: make([][]int32, len(r.Threads)), codes: codesOf(&r.Tree)}
	for i := range r.Collectives {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		a.addCollective(i)
	}
	err := semantic.EachRow(ctx, len(r.Threads), func(_ context.Context, thread int) error {
		a.addNeeds(thread)
		waits := disjoint(a.Waits[thread])
		a.Waits[thread] = waits
		r.Threads[thread].Paint(len(waits), func(i int) trace.Span { return waits[i].Span }, func(i int, step *run.Step) {
			step.Wait = waits[i].Pattern
		})
		slices.SortStableFunc(a.meetings[thread], func(c, d int32) int { return cmp.Compare(a.meetingTime(c), a.meetingTime(d)) })
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.Critical = a.criticalPath()
	return a, nil
}

// add notes that a call waits until some time, or until it ends. It reports whether that takes any time.
func (a *Analysis) add(waiter run.Ref, until int64, cause int32, p run.Pattern) bool {
	c := a.Call(waiter)
	w := Wait{Span: trace.Span{From: c.Enter, To: min(until, c.Exit)}, Site: c.Site, Cause: cause, Call: waiter.Call, Pattern: p}
	if w.Duration() <= 0 {
		return false
	}
	a.Waits[waiter.Thread] = append(a.Waits[waiter.Thread], w)
	return true
}

func (a *Analysis) addCollective(position int) {
	c := &a.Collectives[position]
	for hold := range a.Holds(c) {
		a.add(hold.Waiter, a.Call(hold.Awaited).Enter, hold.Awaited.Thread, hold.Pattern)
	}
	if a.Meets(c) {
		for _, ref := range c.Calls {
			a.meetings[ref.Thread] = append(a.meetings[ref.Thread], int32(position))
		}
	}
}

// meetingTime returns the time at which the last member enters a collective.
func (a *Analysis) meetingTime(collective int32) int64 {
	calls := a.Collectives[collective].Calls
	return a.Call(calls[len(calls)-1]).Enter
}

// disjoint sorts waits. Of those that overlap, as do those of one call, the first keeps the time.
func disjoint(waits []Wait) []Wait {
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Compare(a.From, b.From) })
	kept := waits[:0]
	var end int64
	for _, w := range waits {
		w.From = max(w.From, end)
		if w.From < w.To {
			kept = append(kept, w)
			end = w.To
		}
	}
	return slices.Clone(kept)
}

// During returns the positions of a thread's waits that reach into a span.
func (a *Analysis) During(thread int, s trace.Span) (first, end int) {
	waits := a.Waits[thread]
	first = sort.Search(len(waits), func(i int) bool { return waits[i].To > s.From })
	return first, first + sort.Search(len(waits)-first, func(i int) bool { return waits[first+i].From >= s.To })
}

// Within returns the waits of a thread that reach into a span.
func (a *Analysis) Within(thread int, s trace.Span) []Wait {
	first, end := a.During(thread, s)
	return a.Waits[thread][first:end]
}

// Placed yields the parts of a thread's waits that lie in a span. An idle
// thread has one for each place that its master is at.
func (a *Analysis) Placed(thread int, s trace.Span) iter.Seq[Wait] {
	return func(yield func(Wait) bool) {
		for _, w := range a.Within(thread, s) {
			w.Span = w.Clip(s)
			if w.Pattern != run.IdleThreads {
				if !yield(w) {
					return
				}
				continue
			}
			for step, part := range a.Threads[w.Cause].During(w.Span) {
				if part.Duration() > 0 && !yield(Wait{Span: part, Site: step.Site, Cause: w.Cause, Call: w.Call, Pattern: w.Pattern}) {
					return
				}
			}
		}
	}
}
