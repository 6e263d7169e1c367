package run

import (
	"iter"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A Thread has its lists in time order.
type Thread struct {
	Task int
	// Principal is the judged thread that a stream or a helper works for. Any other thread is its own.
	Principal int

	Steps paged.List[Step]
	Calls paged.List[Call]
	Needs paged.List[Need] // in the order of their calls

	// Iterations has the times at which the program marked the begin of an
	// iteration, and LoopEnd the one at which it marked the end of the last, or 0.
	Iterations paged.List[int64]
	LoopEnd    int64

	// Summed is the time for which the trace has only totals, in an order that is made up.
	Summed trace.Span

	// Awaited has the tasks that its last call may wait for, if that has not returned and the trace tells.
	Awaited []int

	// Clock is the correction that all these times have had.
	Clock Clock

	life          trace.Span
	activities    uint64 // a bit for each that a step has
	ops           uint64 // a bit for each that a call has
	longestFlight int64  // of the messages that it receives, up to the end of their calls

	// unexplained has the calls whose steps are still to be marked.
	unexplained paged.List[trace.Span] `wire:"-"`
	// ties is needed only until the needs are complete.
	ties paged.List[tie] `wire:"-"`
}

// A Step lasts until the next. A thread's last one is [Absent].
type Step struct {
	Time     int64
	Site     Site
	Activity Activity
	Wait     Pattern // left for package waits to fill in
	Enters   bool    // it begins a visit of its function or call
	// Unexplained marks a call that may have waited, though the trace does not say for what,
	// and a stream's time before a work whose launch is not in the trace.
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

func (t *Thread) setSteps(b *stepBuilder) {
	t.life = trace.Span{}
	if last := b.list.Last(); last != nil {
		t.life = trace.Span{From: b.begin, To: last.Time}
	}
	t.Steps = b.list.List()
}

// Life returns the time from the thread's first activity to the end of its last.
func (t *Thread) Life() trace.Span { return t.life }

func (t *Thread) isSummedAt(time int64) bool { return t.Summed.From <= time && time < t.Summed.To }

// Does reports whether any step has an activity.
func (t *Thread) Does(a Activity) bool { return t.activities&(1<<a) != 0 }

// makes reports whether any call has one of some ops.
func (t *Thread) makes(some ...Op) bool {
	return slices.ContainsFunc(some, func(op Op) bool { return t.ops&(1<<op) != 0 })
}

// CallsMPI reports whether any call is one to MPI.
func (t *Thread) CallsMPI() bool {
	for op := range numOps {
		if op.IsMPI() && t.makes(op) {
			return true
		}
	}
	return false
}

// StepAt returns the position of the step that holds a time, or -1 before the first.
func (t *Thread) StepAt(time int64) int { return t.Steps.Search(time+1) - 1 }

// During yields the steps that begin in a span or reach into it, each with its
// part of it. A step is valid until the next.
func (t *Thread) During(s trace.Span) iter.Seq2[*Step, trace.Span] {
	return func(yield func(*Step, trace.Span) bool) {
		steps := t.Steps.From(max(0, t.StepAt(s.From-1)))
		var step Step
		for next := steps.Peek(); next != nil && next.Time < s.To; {
			step = *next
			steps.Drop()
			next = steps.Peek()
			if next == nil {
				return
			}
			part := trace.Span{From: step.Time, To: next.Time}.Clip(s)
			if part.Duration() == 0 && step.Time < s.From {
				continue
			}
			if !yield(&step, part) {
				return
			}
		}
	}
}

// Near is like During for a short span, given the position of the step that holds the time before it.
func (t *Thread) Near(position int, s trace.Span) iter.Seq2[*Step, trace.Span] {
	return func(yield func(*Step, trace.Span) bool) {
		position := max(0, position)
		if position >= t.Steps.Len() {
			return
		}
		step := t.Steps.At(position)
		for position++; position < t.Steps.Len() && step.Time < s.To; position++ {
			next := t.Steps.At(position)
			part := trace.Span{From: step.Time, To: next.Time}.Clip(s)
			if (part.Duration() > 0 || step.Time >= s.From) && !yield(step, part) {
				return
			}
			step = next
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

// Stretches yields the spans in which a thread does some activities, joined where they touch.
func (t *Thread) Stretches(s trace.Span, counts func(*Step) bool) iter.Seq[trace.Span] {
	return func(yield func(trace.Span) bool) {
		var stretch trace.Span
		for step, part := range t.During(s) {
			switch {
			case part.Duration() == 0 || !counts(step):
			case stretch.Duration() > 0 && stretch.To == part.From:
				stretch.To = part.To
			case stretch.Duration() > 0 && !yield(stretch):
				return
			default:
				stretch = part
			}
		}
		if stretch.Duration() > 0 {
			yield(stretch)
		}
	}
}

// Untraced yields the stretches of a span in which tracing is switched off.
func (t *Thread) Untraced(s trace.Span) iter.Seq[trace.Span] {
	if !t.Does(Untraced) {
		return func(func(trace.Span) bool) {}
	}
	return t.Stretches(s, func(step *Step) bool { return step.Activity == Untraced })
}
