package rewrite

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// A profiler's trace says which types nest and which events are the arguments of a
// slice. So its cut begins with exactly the slices that are open, each with its own arguments.

// openSlices returns the entries of the slices that a thread has open after the events of a time, from the
// outermost. The iteration that it is in comes first, and each entry is followed by its arguments.
func openSlices(ctx context.Context, tr *trace.Trace, thread int, time int64, nestings map[uint32]trace.Nesting) ([]trace.Event, error) {
	var iteration []trace.Event
	var stack [][]trace.Event
	all := tr.Select(everyType)
	for edge, err := range tr.Slices(ctx, thread, all, func(t uint32) trace.Nesting { return nestings[t] }) {
		if err != nil {
			return nil, err
		}
		if edge.Time > time {
			break
		}
		switch edge.Kind {
		case trace.Enter:
			stack = append(stack, lineOf(edge, nestings))
		case trace.Leave, trace.Abandon:
			stack = stack[:len(stack)-1]
		case trace.Mark:
			if tr.Role(edge.Type) == trace.RoleIteration {
				iteration = lineOf(edge, nestings)
			}
		}
	}
	return slices.Concat(iteration, slices.Concat(stack...)), nil
}

// lineOf returns the event that makes an edge, with the arguments on its line.
func lineOf(edge *trace.Edge, nestings map[uint32]trace.Nesting) []trace.Event {
	own := slices.IndexFunc(edge.Arguments, func(e trace.Event) bool { return e.Type == edge.Type && e.Value == edge.Value })
	line := []trace.Event{edge.Arguments[own]}
	for _, e := range edge.Arguments {
		if e.Order == line[0].Order && nestings[e.Type] == trace.Attached {
			line = append(line, e)
		}
	}
	return line
}

// startWithSlices makes a thread of a cut begin with the slices that it has open.
func (e *edges) startWithSlices(ctx context.Context, tr *trace.Trace, thread int, time int64, nestings map[uint32]trace.Nesting) error {
	open, err := openSlices(ctx, tr, thread, time, nestings)
	e.replacesStart = true
	isOneLine := len(open) > 0 && open[0].Order == open[len(open)-1].Order
	if isOneLine {
		e.carried = open
	} else {
		e.stacked = open
	}
	return err
}
