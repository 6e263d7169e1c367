package engine

import (
	"context"
	"image"

	"github.com/prvlens/prvlens/timeline"
)

// A plot is a view at a size.
type plot struct {
	View *timeline.View
	Size image.Point
}

// Draft returns a frame at once, if the view's window has been evaluated before.
func (s *Snapshot) Draft(ctx context.Context, v *timeline.View, size image.Point) (*timeline.Frame, error) {
	return askDraft(s, ctx, plot{v, size})
}

var askDraft = aboutTrace("draft", func(s *Snapshot, ctx context.Context, q plot) (*timeline.Frame, error) {
	v, size := q.View, q.Size
	return withSummary(ctx, s, v, func(rows *timeline.Summary) (*timeline.Frame, error) { return rows.Draft(ctx, v, size) })
})

// An Exact is the result of visiting every burst in view. It has a frame or,
// for a stacked view, a stack.
type Exact struct {
	Legend *timeline.Legend
	Frame  *timeline.Frame
	Stack  *timeline.Stack
	// Reach is that of the snapshot.
	Reach int64
}

// Exact returns what a view shows at rest, in a plot of the given size.
func (s *Snapshot) Exact(ctx context.Context, v *timeline.View, size image.Point) (Exact, error) {
	return askExact(s, ctx, plot{v, size})
}

var askExact = aboutTrace("exact", func(s *Snapshot, ctx context.Context, q plot) (Exact, error) {
	v, size := q.View, q.Size
	return withSummary(ctx, s, v, func(rows *timeline.Summary) (x Exact, err error) {
		// The bursts that are open where the records end would spoil the scale.
		loaded := *v
		if from, to := v.Range(s.Info); from < s.Reach && s.Reach < to {
			loaded.From, loaded.To = from, s.Reach
		}
		x.Reach = s.Reach
		switch x.Legend, err = timeline.Survey(ctx, rows, s.Info, &loaded); {
		case err != nil:
		case v.Stacked:
			x.Stack, err = timeline.StackUp(ctx, rows, s.Info, v, x.Legend, size.X)
		default:
			x.Frame, err = timeline.Sample(ctx, rows, s.Info, v, size)
		}
		return x, err
	})
})

// Marks returns the message lines and event flags of a view.
func (s *Snapshot) Marks(ctx context.Context, v *timeline.View, size image.Point) (*timeline.Marks, error) {
	return askMarks(s, ctx, plot{v, size})
}

var askMarks = aboutTrace("marks", func(s *Snapshot, ctx context.Context, q plot) (*timeline.Marks, error) {
	v, size := q.View, q.Size
	tr, err := s.records(ctx, drawnTypes(v)...)
	if err != nil {
		return nil, err
	}
	return timeline.Mark(ctx, tr, v, size)
})

// drawnTypes returns the event types that a view's picture asks for by number.
func drawnTypes(v *timeline.View) []uint32 {
	types := append(listedTypes(&v.Window), v.Trail)
	if v.IsTinted() {
		types = append(types, listedTypes(&v.DotColors.Window)...)
	}
	return types
}

// Inspect tells what is at one place of a view.
func (s *Snapshot) Inspect(ctx context.Context, v *timeline.View, p timeline.Probe) (*timeline.Details, error) {
	return askInspect(s, ctx, inspection{v, p})
}

type inspection struct {
	View  *timeline.View
	Probe timeline.Probe
}

var askInspect = aboutTrace("inspect", func(s *Snapshot, ctx context.Context, q inspection) (*timeline.Details, error) {
	return withSummary(ctx, s, q.View, func(rows *timeline.Summary) (*timeline.Details, error) {
		return timeline.Inspect(ctx, s.trace, rows, q.View, q.Probe)
	})
})

// Find returns the next or the previous place with a target, or nil.
func (s *Snapshot) Find(ctx context.Context, v *timeline.View, target timeline.Target, start timeline.Place, backward bool) (*timeline.Place, error) {
	return askFind(s, ctx, search{v, target, start, backward})
}

type search struct {
	View     *timeline.View
	Target   timeline.Target
	Start    timeline.Place
	Backward bool
}

var askFind = aboutTrace("find", func(s *Snapshot, ctx context.Context, q search) (*timeline.Place, error) {
	return withSummary(ctx, s, q.View, func(rows *timeline.Summary) (*timeline.Place, error) {
		tr, err := s.records(ctx, q.Target.Type)
		if err != nil {
			return nil, err
		}
		return timeline.Find(ctx, tr, rows, q.View, q.Target, q.Start, q.Backward)
	})
})
