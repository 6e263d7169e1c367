// Package focus finds the part of a run that is worth judging. Analysts first
// cut away start-up and keep the iterations of the main loop, since a short
// test run has far more of the former than a real one.
package focus

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Focus is that part.
type Focus struct {
	trace.Span
	// Boundaries has the begin of each iteration and the end of the last, or is nil.
	Boundaries []int64
	// Reason says what was chosen, as a phrase like "the 10 iterations that the trace marks".
	Reason string
}

// Iterations returns their number.
func (f *Focus) Iterations() int { return max(0, len(f.Boundaries)-1) }

// IterationsIn returns how many iterations lie wholly in a span.
func (f *Focus) IterationsIn(s trace.Span) int {
	first, _ := slices.BinarySearch(f.Boundaries, s.From)
	end, _ := slices.BinarySearch(f.Boundaries, s.To+1)
	return max(0, end-first-1)
}

// Nearest returns the boundary that is nearest to a time. It returns the time
// itself if that is more than half an iteration outside the loop.
func (f *Focus) Nearest(time int64) int64 {
	if f.Iterations() == 0 {
		return time
	}
	next, _ := slices.BinarySearch(f.Boundaries, time)
	iteration := f.Iteration(max(1, min(next, f.Iterations())) - 1)
	half := iteration.Duration() / 2
	switch {
	case time < iteration.From-half || time > iteration.To+half:
		return time
	case time < iteration.From+half:
		return iteration.From
	}
	return iteration.To
}

// These are the parts of the working time that a loop must fill to stand for the run.
// A few repeats may be chance, so they must fill more.
const (
	leastLoop      = 0.2
	leastShortLoop = 0.5
)

// Find returns the focus of a run.
func Find(ctx context.Context, r *run.Run) (Focus, error) {
	if producer.HasOnlySlices(&r.Objects) {
		return Focus{Span: r.Whole(), Reason: "the whole trace"}, nil
	}
	working := workingPart(r)
	if marked := markedLoop(r, working.Span); marked.Iterations() > 0 {
		return marked, nil
	}
	if active := devices.DefaultSpan(r); active != r.Whole() {
		working = Focus{Span: active, Reason: "the time from the GPUs' first work to their last"}
	}
	if detailed := detailedPart(r, working.Span); detailed != working.Span {
		// Only there can waits be told, so a loop in it stands for the run.
		loop, err := longestLoop(ctx, r, Focus{Span: detailed})
		if loop.Iterations() == 0 {
			return working, err
		}
		loop.Reason += ", before the size limit"
		return loop, err
	}
	return longestLoop(ctx, r, working)
}

// detailedPart returns the part of a span before any thread has only totals.
func detailedPart(r *run.Run, s trace.Span) trace.Span {
	for _, thread := range r.Judged {
		if summed := r.Threads[thread].Summed; summed.Duration() > 0 {
			s.To = max(s.From, min(s.To, summed.From))
		}
	}
	return s
}

// longestLoop returns the main loop within the working part, or else that part.
func longestLoop(ctx context.Context, r *run.Run, working Focus) (Focus, error) {
	threads := representatives(r)
	loops := make([]Focus, len(threads))
	err := semantic.EachRow(progress.Doing(ctx, "Finding the focus"), len(threads), func(ctx context.Context, i int) (err error) {
		loops[i], err = findLoop(ctx, r, &r.Threads[threads[i]], working.Span)
		return err
	})
	if err != nil {
		return Focus{}, err
	}
	best := working
	var longest int64
	for _, loop := range loops {
		least := leastLoop
		if loop.Iterations() < ampleIterations {
			least = leastShortLoop
		}
		// Another rank must do clearly better, so that noise does not decide.
		if length := loop.Duration(); float64(length) >= least*float64(working.Duration()) && length > longest+longest/5 {
			best = loop
			longest = length
		}
	}
	return best, nil
}

// representatives returns a few masters, since the first may only coordinate the others.
func representatives(r *run.Run) []int {
	masters := slices.DeleteFunc(slices.Clone(r.Judged), func(thread int) bool { return r.InRank(thread) != 0 })
	if len(masters) == 0 || r.TaskRuntime {
		return nil
	}
	return slices.Compact([]int{masters[0], masters[len(masters)/2], masters[len(masters)-1]})
}

// workingPart returns the time from when all threads are set up until the last
// has done its work, or the longest part of that in which all are traced.
func workingPart(r *run.Run) Focus {
	working := trace.Span{}
	startsMPI := false
	for _, thread := range r.Judged {
		t := &r.Threads[thread]
		from, hasInit := endOfSetup(t)
		working.From = max(working.From, from)
		working.To = max(working.To, endOfWork(t, r.InRank(thread) == 0))
		startsMPI = startsMPI || hasInit
	}
	f := Focus{Span: working, Reason: "the run without the tracer's start and end"}
	switch {
	case working.Duration() <= 0 || working == r.Whole() || r.TaskRuntime:
		f = Focus{Span: r.Whole(), Reason: "the whole trace"}
	case startsMPI:
		f.Reason = "the part between MPI_Init and MPI_Finalize"
	}
	if traced := longestTraced(r, f.Span); traced != f.Span && traced.Duration() > 0 {
		return Focus{Span: traced, Reason: "the longest part in which tracing was on"}
	}
	return f
}

// endOfSetup returns when a thread leaves MPI_Init or the tracer's own start, or 0.
func endOfSetup(t *run.Thread) (end int64, hasInit bool) {
	const earlyCalls = 16
	for _, c := range t.Calls.Between(0, earlyCalls) {
		if c.Op == run.Init {
			return c.Exit, true
		}
	}
	for i, step := range t.Steps.Between(0, min(t.Steps.Len()-1, earlyCalls)) {
		if step.Activity == run.TracerStarting {
			return t.Steps.At(i + 1).Time, false
		}
	}
	return 0, false
}

// endOfWork returns when a thread enters MPI_Finalize, or else when the tracer begins to wind up.
func endOfWork(t *run.Thread, isMaster bool) int64 {
	const lateSteps = 16
	for i := t.Calls.Len() - 1; i >= max(0, t.Calls.Len()-lateSteps); i-- {
		if c := t.Calls.At(i); c.Op == run.Finalize {
			return c.Enter
		}
	}
	if !isMaster {
		return 0
	}
	end := t.Life().To
	// The last flush is the tracer's end, unless the program goes on for long after it.
	for i := t.Steps.Len() - 2; i >= max(0, t.Steps.Len()-lateSteps); i-- {
		if step := t.Steps.At(i); step.Activity == run.Flushing && t.Life().To-t.Steps.At(i+1).Time <= t.Life().Duration()/20 {
			end = step.Time
		}
	}
	return end
}

// longestTraced returns the longest part of a span in which no master has tracing switched off.
// Ranks that are never traced, as when only some were chosen, do not count.
func longestTraced(r *run.Run, s trace.Span) trace.Span {
	var off []trace.Span
	for _, thread := range r.Judged {
		if r.InRank(thread) != 0 {
			continue
		}
		stretches := slices.Collect(r.Threads[thread].Untraced(s))
		if len(stretches) != 1 || stretches[0].Duration() < s.Duration()-s.Duration()/100 {
			off = append(off, stretches...)
		}
	}
	slices.SortFunc(off, func(a, b trace.Span) int { return int(a.From - b.From) })
	var longest trace.Span
	on := s.From
	for _, gap := range append(off, trace.Span{From: s.To, To: s.To}) {
		if gap.From-on > longest.Duration() {
			longest = trace.Span{From: on, To: gap.From}
		}
		on = max(on, gap.To)
	}
	return longest
}

// markedLoop returns the iterations that the program has marked within a span.
// An iteration ends when the last rank begins the next.
func markedLoop(r *run.Run, within trace.Span) Focus {
	leastMarks := 3
	if r.IsCapture {
		leastMarks = 2 // A profiler often records a single step.
	}
	var boundaries []int64
	for _, thread := range r.Judged {
		switch marks := marksOf(&r.Threads[thread], within); {
		case len(marks) < leastMarks || len(marks) < len(boundaries):
		case len(marks) > len(boundaries):
			boundaries = marks
		default:
			boundaries[0] = min(boundaries[0], marks[0])
			for i := 1; i < len(marks); i++ {
				boundaries[i] = max(boundaries[i], marks[i])
			}
		}
	}
	if boundaries == nil {
		return Focus{}
	}
	loop := newLoop(boundaries, "that the trace marks")
	if r.IsCapture {
		loop.Reason = "the " + english.Plural(loop.Iterations(), "step", "") + " that the profiler recorded"
	}
	return loop
}

// marksOf returns the boundaries of a thread's iterations. Without a mark for the end of the loop, its last iteration is left out.
func marksOf(t *run.Thread, within trace.Span) []int64 {
	if t.Iterations.Len() > maxVisits {
		return nil
	}
	var marks []int64
	for _, time := range t.Iterations.All() {
		marks = append(marks, *time)
	}
	if t.LoopEnd != 0 {
		marks = append(marks, t.LoopEnd)
	}
	// Ranks leave MPI_Init at slightly different times.
	margin := within.Duration() / 20
	marks = slices.DeleteFunc(marks, func(time int64) bool { return time < within.From-margin || time > within.To+margin })
	return slices.Compact(marks)
}

func newLoop(boundaries []int64, which string) Focus {
	return Focus{
		Span:       trace.Span{From: boundaries[0], To: boundaries[len(boundaries)-1]},
		Boundaries: boundaries,
		Reason:     fmt.Sprintf("the %d iterations %s", len(boundaries)-1, which),
	}
}
