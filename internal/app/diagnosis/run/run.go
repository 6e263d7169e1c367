// Package run reads a trace as the run of a program: what each thread was doing
// and in which function, its MPI calls, and how messages and collectives tie
// those together. It knows how Extrae encodes such things, so that the analyses
// need not.
//
// Unlike a window, a run is held in memory, since its analyses follow
// dependencies from thread to thread and backwards in time. It keeps 16 bytes for
// each change of activity and 32 for each call or message.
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
	Threads     []Thread
	Teams       []Team
	Groups      []Group
	Collectives []Collective
	Gaps        Gaps
}

// A Thread has its lists in time order.
type Thread struct {
	Task     int
	Steps    []Step
	Calls    []Call
	Received []Message
	// Posts has the calls that posted the receives of this thread's blocking sends.
	Posts []Post

	// Shares has its parts in parallel regions, Barriers its stays in OpenMP
	// barriers, and Locks its waits for OpenMP locks, which it gave up at Unlocks.
	Shares, Barriers, Locks []Span
	Unlocks                 []int64
}

// A Span is a stretch of time.
type Span struct{ From, To int64 }

// Length returns the time that a span covers.
func (s Span) Length() int64 { return max(0, s.To-s.From) }

// Clip returns the part of a span that lies in another.
func (s Span) Clip(to Span) Span { return Span{max(s.From, to.From), min(s.To, to.To)} }

// A Step lasts until the next. A thread's last one is [Absent].
type Step struct {
	Time     int64
	Site     Site
	Activity Activity
	Wait     Pattern // left for package waits to fill in
	Enters   bool    // it begins a visit of its function
}

// An Activity is a sort of thing that a thread does.
type Activity uint8

// The activities.
const (
	Absent Activity = iota // not created, or idle
	Computing
	Scheduling
	Synchronizing
	InputOutput
	Untraced
	Other

	MPIManagement
	MPIBarrier
	MPIPointToPoint
	MPICollective
	MPIOneSided
	MPIFile
)

// IsMPI reports whether it is inside an MPI call.
func (a Activity) IsMPI() bool { return a >= MPIManagement }

// A Team is the threads of a task that run its OpenMP regions.
type Team struct {
	Master  int
	Workers []int
	Regions []Region // the outermost ones
}

// A Region is one execution of a parallel region.
type Region struct {
	Span
	Site Site // of the master as it forks
}

// Read reads a whole trace.
func Read(ctx context.Context, tr *trace.Trace) (*Run, error) {
	r := &Run{Info: &tr.Info, Threads: make([]Thread, tr.Count(trace.Thread))}
	s, err := newSource(r, tr)
	if err != nil {
		return nil, err
	}
	teams := make([]Team, tr.Count(trace.Task))
	// Workers take their call paths from their master, so a task is read in one go.
	err = semantic.EachRow(ctx, len(teams), func(ctx context.Context, task int) error { return s.readTask(ctx, task, &teams[task]) })
	if err == nil {
		err = r.linkMessages(ctx, tr)
	}
	if err == nil {
		err = r.matchCollectives(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.Teams = slices.DeleteFunc(teams, func(t Team) bool { return len(t.Regions) == 0 })
	return r, nil
}

// Whole returns the span of the run.
func (r *Run) Whole() Span { return Span{0, r.End} }

// Seconds converts a length of time.
func (r *Run) Seconds(ticks float64) float64 {
	return ticks * float64(r.Unit) / float64(trace.Seconds)
}

// Life returns the time from the thread's first activity to the end of its last.
func (t *Thread) Life() Span {
	if len(t.Steps) == 0 {
		return Span{}
	}
	return Span{t.Steps[0].Time, t.Steps[len(t.Steps)-1].Time}
}

// StepAt returns the position of the step that holds a time, or -1 before the first.
func (t *Thread) StepAt(time int64) int {
	return sort.Search(len(t.Steps), func(i int) bool { return t.Steps[i].Time > time }) - 1
}

// During yields the steps that begin in a span or reach into it, each with its part of it.
func (t *Thread) During(s Span) iter.Seq2[*Step, Span] {
	return func(yield func(*Step, Span) bool) {
		for i := max(0, t.StepAt(s.From-1)); i+1 < len(t.Steps) && t.Steps[i].Time < s.To; i++ {
			step := &t.Steps[i]
			if part := (Span{step.Time, t.Steps[i+1].Time}).Clip(s); (part.From < part.To || step.Time >= s.From) && !yield(step, part) {
				return
			}
		}
	}
}

// Time returns how long the thread does some activities during a span.
func (t *Thread) Time(s Span, counts func(Activity) bool) (time int64) {
	for step, part := range t.During(s) {
		if counts(step.Activity) {
			time += part.Length()
		}
	}
	return time
}
