// Package run reads a trace as the run of a program: what each thread was doing
// and in which code, and what each of its calls needed from other threads.
//
// A thread has three lists in time order. Its steps say what it does. Its calls
// are the stays in which it may depend on others: MPI calls, and stretches of
// polling, of OpenMP barriers and the like. Its needs tie calls to the moments
// of other threads that they depend on, as collectives do for whole groups. So
// the analyses need to know nothing of MPI, OpenMP or any tracer.
//
// Unlike a window, a run is held in memory, since its analyses follow
// dependencies from thread to thread and backwards in time. The lists are flat,
// free of pointers and found by binary search, so a range costs by the range.
package run

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Run is all that the analyses know of a trace.
type Run struct {
	*trace.Info
	Tree
	Threads []Thread
	// Judged lists the threads that belong to the program and run on a host.
	Judged      []int
	Teams       []Team
	Groups      []Group
	Collectives []Collective
	Gaps        Gaps

	// TaskRuntime is set if the threads are workers, which are idle outside tasks.
	TaskRuntime bool

	trace *trace.Trace
}

// A Thread has its lists in time order.
type Thread struct {
	Task  int
	Steps []Step
	Calls []Call
	Needs []Need // in the order of their calls

	// Iterations has the times at which the program marked the begin of an
	// iteration, and LoopEnd the one at which it marked the end of the last, or 0.
	Iterations []int64
	LoopEnd    int64

	// Clock is the correction that all these times have had.
	Clock Clock
}

// A Step lasts until the next. A thread's last one is [Absent].
type Step struct {
	Time     int64
	Site     Site
	Activity Activity
	Wait     Pattern // left for package waits to fill in
	Enters   bool    // it begins a visit of its function or call
	// Unexplained marks a call that may have waited, though the trace does not say for what.
	Unexplained bool
}

// Share returns the share of time that the step counts for.
func (s *Step) Share() Share {
	switch {
	case s.Wait != NoWait:
		return s.Wait.Share()
	case s.Unexplained:
		return Unknown
	}
	return s.Activity.Share()
}

// Read reads a whole trace.
func Read(ctx context.Context, tr *trace.Trace) (*Run, error) {
	r := &Run{Info: &tr.Info, Threads: make([]Thread, tr.Count(trace.Thread)), trace: tr}
	if err := r.readTasks(ctx); err != nil {
		return nil, err
	}
	r.chooseJudged()
	if err := r.linkMessages(ctx); err != nil {
		return nil, err
	}
	// Matching by order needs no common clock, and gives the clocks their constraints.
	leftOver, err := r.matchByOrder(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.correctClocks(ctx); err != nil {
		return nil, err
	}
	r.matchByOverlap(append(leftOver, r.dropImpossibleCollectives()...))
	r.attachCollectives()
	r.linkBurstGaps()
	err = semantic.EachRow(ctx, len(r.Threads), func(_ context.Context, thread int) error {
		r.completeNeeds(&r.Threads[thread])
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.countViolations()
	return r, nil
}

// chooseJudged leaves out threads that never do anything, and applications
// that only read counters beside an MPI program.
func (r *Run) chooseJudged() {
	takesPart := make([]bool, r.Count(trace.Application))
	for thread := range r.Threads {
		const stepsOfOneState = 2
		if t := &r.Threads[thread]; len(t.Calls) > 0 || len(t.Steps) > stepsOfOneState {
			takesPart[r.Containing(trace.Thread, thread, trace.Application)] = true
		}
	}
	hasProgram := r.HasMPI() && slices.Contains(takesPart, true)
	for thread := range r.Threads {
		switch {
		case r.Kind(thread) != trace.HostThread:
		case r.TaskRuntime:
			r.Judged = append(r.Judged, thread)
		case r.Threads[thread].Life().Duration() == 0:
		case hasProgram && !takesPart[r.Containing(trace.Thread, thread, trace.Application)]:
			r.Gaps.Bystanders++
		default:
			r.Judged = append(r.Judged, thread)
		}
	}
}

// Whole returns the span of the run.
func (r *Run) Whole() trace.Span { return trace.Span{From: 0, To: r.End} }

// Seconds converts a length of time.
func (r *Run) Seconds(ticks float64) float64 {
	return ticks * float64(r.Unit) / float64(trace.Seconds)
}

// ticks converts nanoseconds to the trace's unit.
func (r *Run) ticks(nanoseconds int64) int64 { return nanoseconds / int64(r.Unit) }

// Life returns the time from the thread's first activity to the end of its last.
func (t *Thread) Life() trace.Span {
	if len(t.Steps) == 0 {
		return trace.Span{}
	}
	return trace.Span{From: t.Steps[0].Time, To: t.Steps[len(t.Steps)-1].Time}
}

// StepAt returns the position of the step that holds a time, or -1 before the first.
func (t *Thread) StepAt(time int64) int {
	return sort.Search(len(t.Steps), func(i int) bool { return t.Steps[i].Time > time }) - 1
}

// During yields the steps that begin in a span or reach into it, each with its part of it.
func (t *Thread) During(s trace.Span) iter.Seq2[*Step, trace.Span] {
	return func(yield func(*Step, trace.Span) bool) {
		for i := max(0, t.StepAt(s.From-1)); i+1 < len(t.Steps) && t.Steps[i].Time < s.To; i++ {
			step := &t.Steps[i]
			part := trace.Span{From: step.Time, To: t.Steps[i+1].Time}.Clip(s)
			if part.Duration() == 0 && step.Time < s.From {
				continue
			}
			if !yield(step, part) {
				return
			}
		}
	}
}

// Time returns how long the thread does some activities during a span.
func (t *Thread) Time(s trace.Span, counts func(Activity) bool) int64 {
	var time int64
	for step, part := range t.During(s) {
		if counts(step.Activity) {
			time += part.Duration()
		}
	}
	return time
}

// Stretches returns the spans in which a thread does some activities, joined where they touch.
func (t *Thread) Stretches(s trace.Span, counts func(*Step) bool) []trace.Span {
	var stretches []trace.Span
	for step, part := range t.During(s) {
		if !counts(step) || part.Duration() == 0 {
			continue
		}
		if last := len(stretches) - 1; last >= 0 && stretches[last].To == part.From {
			stretches[last].To = part.To
		} else {
			stretches = append(stretches, part)
		}
	}
	return stretches
}
