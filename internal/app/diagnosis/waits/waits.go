// Package waits finds where the threads of a run wait and for whom, the critical
// path, and the delays that caused the waiting. The definitions are Scalasca's;
// docs/diagnosis.md has them.
package waits

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/semantic"
)

// A Wait is a time in which a thread could not go on.
type Wait struct {
	run.Span
	Site    run.Site // not of idle threads; see [Analysis.Placed]
	Cause   int32    // the thread that it waits for, or Nobody
	Pattern run.Pattern
}

// Nobody is the cause of a wait for a lock that no other thread is seen to hold.
const Nobody = -1

// An Analysis is a run with its waits.
type Analysis struct {
	*run.Run
	// Waits has those of each thread, in time order and without overlap.
	Waits [][]Wait
	// Critical is the critical path, in time order.
	Critical []Leg
}

// Analyze finds the waits of a run, and marks them in its steps.
func Analyze(ctx context.Context, r *run.Run) (*Analysis, error) {
	a := &Analysis{Run: r, Waits: make([][]Wait, len(r.Threads))}
	for i := range r.Collectives {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		a.inCollective(&r.Collectives[i])
	}
	err := semantic.EachRow(ctx, len(r.Teams), func(_ context.Context, team int) error {
		a.inTeam(&r.Teams[team])
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = semantic.EachRow(ctx, len(r.Threads), func(_ context.Context, thread int) error {
		a.lateSenders(thread)
		a.lateReceivers(thread)
		a.Waits[thread] = disjoint(a.Waits[thread])
		r.Threads[thread].Steps = marked(r.Threads[thread].Steps, a.Waits[thread])
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.Critical = a.criticalPath()
	return a, nil
}

// add notes a wait, unless it takes no time.
func (a *Analysis) add(thread int, w Wait) {
	if w.From < w.To {
		a.Waits[thread] = append(a.Waits[thread], w)
	}
}

// inCall notes that a call waits until another is entered, or until it ends.
func (a *Analysis) inCall(p run.Pattern, waiting, awaited run.Ref) {
	c := a.Call(waiting)
	a.add(int(waiting.Thread), Wait{run.Span{From: c.Enter, To: min(a.Call(awaited).Enter, c.Exit)}, c.Site, awaited.Thread, p})
}

// disjoint sorts waits. Should a damaged trace make two overlap, the earlier keeps the time.
func disjoint(waits []Wait) []Wait {
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Compare(a.From, b.From) })
	kept, end := waits[:0], int64(0)
	for _, w := range waits {
		if w.From = max(w.From, end); w.From < w.To {
			kept, end = append(kept, w), w.To
		}
	}
	return slices.Clone(kept)
}

// marked splits steps where waits begin and end, and gives them their patterns.
// A worker has no activity between its regions, so it gets the site of its wait.
func marked(steps []run.Step, waits []Wait) []run.Step {
	if len(waits) == 0 {
		return steps
	}
	out := make([]run.Step, 0, len(steps)+len(waits))
	var doing run.Step // without its wait
	add := func(time int64, enters bool, w *Wait) {
		s := doing
		if s.Time, s.Enters = time, enters; w != nil {
			if s.Wait = w.Pattern; s.Activity == run.Absent {
				s.Site = w.Site
			}
		}
		if n := len(out) - 1; n >= 0 && out[n].Time == time && (!out[n].Enters || !enters && out[n].Site == s.Site) {
			s.Enters, out = s.Enters || out[n].Enters, out[:n]
		}
		out = append(out, s)
	}
	upTo := func(time int64, w *Wait) {
		for ; len(steps) > 0 && steps[0].Time <= time; steps = steps[1:] {
			doing = steps[0]
			add(doing.Time, doing.Enters, w)
		}
	}
	for i := range waits {
		w := &waits[i]
		upTo(w.From, nil)
		add(w.From, false, w)
		upTo(w.To-1, w)
		add(w.To, false, nil)
	}
	if len(steps) > 0 {
		upTo(steps[len(steps)-1].Time, nil)
	}
	return out
}

// During returns the positions of a thread's waits that reach into a span.
func (a *Analysis) During(thread int, s run.Span) (first, end int) {
	waits := a.Waits[thread]
	first = sort.Search(len(waits), func(i int) bool { return waits[i].To > s.From })
	return first, first + sort.Search(len(waits)-first, func(i int) bool { return waits[first+i].From >= s.To })
}

// Placed yields the parts of a thread's waits that lie in a span. An idle
// thread has one for each place that its master is at.
func (a *Analysis) Placed(thread int, s run.Span) iter.Seq[Wait] {
	return func(yield func(Wait) bool) {
		for _, w := range a.Within(thread, s) {
			if w.Span = w.Clip(s); w.Pattern != run.IdleThreads {
				if !yield(w) {
					return
				}
				continue
			}
			for step, part := range a.Threads[w.Cause].During(w.Span) {
				if part.Length() > 0 && !yield(Wait{part, step.Site, w.Cause, w.Pattern}) {
					return
				}
			}
		}
	}
}

// Within returns the waits of a thread that reach into a span.
func (a *Analysis) Within(thread int, s run.Span) []Wait {
	first, end := a.During(thread, s)
	return a.Waits[thread][first:end]
}
