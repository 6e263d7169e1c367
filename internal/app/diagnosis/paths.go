package diagnosis

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A pathOrder numbers the call paths from 1, depth first and by name. So every read of
// a trace gives the same numbers, and those of the paths inside another follow its own.
type pathOrder struct {
	numbers []int // by path
	ends    []int // by path: the number after those of all paths inside it
	calls   map[float64]timeline.Call
}

func orderPaths(tree *run.Tree) *pathOrder {
	o := &pathOrder{numbers: make([]int, len(tree.Paths)), ends: make([]int, len(tree.Paths)), calls: map[float64]timeline.Call{}}
	order := tree.PathsByName()
	for i, path := range order {
		node := tree.Paths[path]
		call := timeline.Call{Name: run.ShortName(node.Function)}
		if path != 0 {
			call.Caller = float64(o.numbers[node.Parent])
			call.Depth = o.calls[call.Caller].Depth + 1
		}
		o.numbers[path] = i + 1
		o.calls[float64(i+1)] = call
	}
	for _, path := range slices.Backward(order) {
		parent := tree.Paths[path].Parent
		o.ends[path] = max(o.ends[path], o.numbers[path]+1)
		o.ends[parent] = max(o.ends[parent], o.ends[path])
	}
	return o
}

// Calls says what each value of [PathType] stands for.
func (a *Analysis) Calls() map[float64]timeline.Call { return a.paths().calls }

// pathNumber returns the value of [PathType] during a step.
func (a *Analysis) pathNumber(step *run.Step) int {
	if !runsCode(step) {
		return 0
	}
	return a.paths().numbers[a.PathOf(step.Site)]
}

// runsCode reports whether a thread has a call path during a step.
func runsCode(step *run.Step) bool {
	return step.Activity != run.Absent && step.Activity != run.Parked && step.Activity != run.Queued && step.Wait != run.IdleHelper
}

// A Slice is one visit of a function.
type Slice struct {
	trace.Span // as the timelines show it
	Function   string
	Line       run.Line
	// Own is the part of its time that is in no other function.
	Own int64
	// Callers lists the nearest ones with their lines, from the innermost.
	Callers []string
	// Arguments has the events that were recorded as it began.
	Arguments []trace.Event
}

// SliceAt returns the visit of a path that is nearest to the middle of a span on a thread, or nil if the span has none.
func (a *Analysis) SliceAt(ctx context.Context, thread int, near trace.Span, number int) (*Slice, error) {
	order := a.paths()
	path := run.Path(slices.Index(order.numbers, number))
	if path < 0 || thread < 0 || thread >= len(a.Threads) {
		return nil, nil
	}
	t := &a.Threads[thread]
	isInside := func(i int) bool {
		n := a.pathNumber(t.Steps.At(i))
		return number <= n && n < order.ends[path]
	}
	begins := func(i int) bool { return t.Steps.At(i).Enters && a.pathNumber(t.Steps.At(i)) == number }
	first, last := max(0, t.StepAt(t.Clock.Corrected(near.From))), t.StepAt(t.Clock.Corrected(near.To))
	at := nearest(first, last, t.StepAt(t.Clock.Corrected(near.From+near.Duration()/2)), isInside)
	if at < 0 {
		return nil, nil
	}
	for first = at; first > 0 && !begins(first) && isInside(first-1); {
		first--
	}
	s := &Slice{Span: trace.Span{From: t.Steps.At(first).Time}}
	for last = first; isInside(last) && (last == first || !begins(last)); last++ {
		s.To = t.Steps.At(last + 1).Time
		if a.pathNumber(t.Steps.At(last)) == number {
			s.Own += s.To - t.Steps.At(last).Time
		}
	}
	s.Span = t.Clock.RecordedSpan(s.Span)
	a.nameSlice(s, t.Steps.At(first).Site, path)
	var err error
	s.Arguments, err = a.eventsAt(ctx, thread, s.From)
	return s, err
}

// nearest returns the position between two others, both included, that is nearest to a third and passes a test, or -1.
func nearest(first, last, middle int, passes func(int) bool) int {
	for distance := 0; middle-distance >= first || middle+distance <= last; distance++ {
		for _, i := range []int{middle - distance, middle + distance} {
			if first <= i && i <= last && passes(i) {
				return i
			}
		}
	}
	return -1
}

// nameSlice names a path, and its callers along a site inside it.
func (a *Analysis) nameSlice(s *Slice, site run.Site, path run.Path) {
	const maxCallers = 30
	for a.PathOf(site) != path {
		site = a.Sites[site].Parent
	}
	s.Function = a.Function(site)
	s.Line = a.Sites[site].Line
	for path != 0 && len(s.Callers) < maxCallers {
		for a.PathOf(site) == path {
			site = a.Sites[site].Parent
		}
		path = a.PathOf(site)
		caller := run.ShortName(a.Function(site))
		if line := a.Sites[site].Line; line.Number != 0 {
			caller += " (" + line.String() + ")"
		}
		s.Callers = append(s.Callers, caller)
	}
}

func (a *Analysis) eventsAt(ctx context.Context, thread int, time int64) (events []trace.Event, _ error) {
	isArgument := func(eventType uint32) bool {
		return a.Role(eventType) == trace.RoleArgument || a.Role(eventType) == trace.RoleNone
	}
	cursor := a.trace.Events(ctx, thread, time, a.trace.Select(isArgument))
	for batch := cursor.Next(); batch != nil && batch[0].Time <= time; batch = cursor.Next() {
		for _, e := range batch {
			if e.Time == time {
				events = append(events, e)
			}
		}
	}
	return events, cursor.Err()
}
