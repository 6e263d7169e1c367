// Package waits finds where the threads of a run wait and for whom, the critical
// path, and the delays that caused the waiting. The definitions are Scalasca's
// where it has one; docs/waits.md has them all.
package waits

import (
	"context"
	"iter"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Wait is a time in which a thread could not go on.
type Wait struct {
	trace.Span
	Site       run.Site // not of idle threads; see [Analysis.Placed]
	Cause      int32    // the thread that it waits for, or Nobody
	Collective int32    // that the waiting call takes part in, or None
	Pattern    run.Pattern
}

// Nobody is the cause of a wait of which the trace does not say for whom it is.
const Nobody = run.None

// An Analysis is a run with its waits.
type Analysis struct {
	*run.Run
	// Waits has those of each thread, in time order and without overlap.
	Waits []paged.List[Wait]
	// Critical is the critical path, in time order.
	Critical paged.List[Leg]

	meetings []paged.List[meeting] // by thread
	codes    []run.Site            // by site: the one that stands for all of the same path and region
}

// A meeting is a collective in which a thread has certainly met all members.
type meeting struct {
	time  int64 // at which the last member enters
	group int32 // None for the thread's team
}

// Analyze finds the waits of a run, and marks them in its steps.
func Analyze(ctx context.Context, r *run.Run, stores run.Stores) (*Analysis, error) {
	ctx = progress.Doing(ctx, "Finding the waits")
	threads := len(r.Threads)
	a := &Analysis{Run: r, Waits: make([]paged.List[Wait], threads), meetings: make([]paged.List[meeting], threads), codes: codesOf(&r.Tree)}
	inCollectives, meetings := a.findInCollectives(ctx, stores.Scratch)
	sorters := sync.Pool{New: func() any { return paged.NewSorter[Wait](nil, nil) }}
	err := semantic.EachRow(ctx, threads, func(_ context.Context, thread int) error {
		draft := stores.Scratch.Scratch()
		defer draft.Close()
		waits := sorters.Get().(*paged.Sorter[Wait])
		waits.Use(draft)
		waits.AddAll(inCollectives[thread].List())
		addNeeds(&a.Threads[thread], waits)
		a.mark(thread, waits.Sorted(), stores.Kept)
		sorters.Put(waits)

		inOrder := paged.NewSorter[meeting](draft, nil)
		inOrder.AddAll(meetings[thread].List())
		a.meetings[thread] = inOrder.List(stores.Kept)
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.Critical = paged.Reversed(stores.Kept, a.criticalPath(stores.Scratch))
	return a, nil
}

// waitIn returns the wait of a call until some time, or until it ends. It may take no time.
func waitIn(c *run.Call, until int64, cause int32, p run.Pattern) Wait {
	return Wait{Span: trace.Span{From: c.Enter, To: min(until, c.Exit)}, Site: c.Site, Cause: cause, Collective: c.Collective, Pattern: p}
}

// findInCollectives returns the waits in collectives and the meetings of each thread, in any order.
func (a *Analysis) findInCollectives(ctx context.Context, scratch *paged.Store) ([]paged.Builder[Wait], []paged.Builder[meeting]) {
	task := progress.Start(ctx)
	defer task.End()
	waits := paged.NewBuilders[Wait](scratch, len(a.Threads))
	meetings := paged.NewBuilders[meeting](scratch, len(a.Threads))
	for position, c := range a.Collectives.All() {
		for hold := range a.Holds(c) {
			if w := waitIn(&hold.Waiter.Call, hold.Awaited.Enter, hold.Awaited.Thread, hold.Pattern); w.Duration() > 0 {
				w.Collective = int32(position)
				waits[hold.Waiter.Thread].Add(w)
			}
		}
		if a.Meets(c) {
			for i := range c.Calls {
				meetings[c.Calls[i].Thread].Add(meeting{time: c.Last().Enter, group: c.Group})
			}
		}
		task.Add(1 / float64(a.Collectives.Len()))
	}
	return waits, meetings
}

// mark gives a thread its waits, which come in the order of their begins.
// Of those that overlap, as do those of one call, the first keeps the time.
func (a *Analysis) mark(thread int, waits iter.Seq[*Wait], kept *paged.Store) {
	disjoint := paged.NewBuilder[Wait](kept)
	painter := a.Threads[thread].NewWaitPainter(kept)
	var end int64
	for found := range waits {
		w := *found
		w.From = max(w.From, end)
		if w.From < w.To {
			disjoint.Add(w)
			painter.Mark(w.Span, w.Pattern)
			end = w.To
		}
	}
	painter.Finish()
	a.Waits[thread] = disjoint.List()
}

// After returns the position of a thread's first wait that ends after a time.
func (a *Analysis) After(thread int, time int64) int {
	next := a.Waits[thread].Search(time + 1)
	if next > 0 && a.Waits[thread].At(next-1).To > time {
		return next - 1
	}
	return next
}

// During returns the positions of a thread's waits that reach into a span.
func (a *Analysis) During(thread int, s trace.Span) (first, end int) {
	first = a.After(thread, s.From)
	return first, max(first, a.Waits[thread].Search(s.To))
}

// Within yields the waits of a thread that reach into a span, with their positions. Each is valid until the next.
func (a *Analysis) Within(thread int, s trace.Span) iter.Seq2[int, *Wait] {
	return a.Waits[thread].Between(a.During(thread, s))
}

// Placed yields the parts of a thread's waits that lie in a span. An idle
// thread has one for each place that its master is at.
func (a *Analysis) Placed(thread int, s trace.Span) iter.Seq[Wait] {
	return func(yield func(Wait) bool) {
		for _, whole := range a.Within(thread, s) {
			w := *whole
			w.Span = w.Clip(s)
			if w.Pattern != run.IdleThreads {
				if !yield(w) {
					return
				}
				continue
			}
			for step, part := range a.Threads[w.Cause].During(w.Span) {
				w.Span = part
				w.Site = step.Site
				if part.Duration() > 0 && !yield(w) {
					return
				}
			}
		}
	}
}
