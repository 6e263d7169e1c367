package engine

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A plot is a view at a size.
type plot struct {
	View *timeline.View
	Size image.Point
}

// A Draft is a frame that costs by the pixel.
type Draft struct {
	Frame *timeline.Frame
	Meaning
	// IsPartial says that the window is still being evaluated, so asking again shows more.
	IsPartial bool
	// IsSlow says that the exact frame may take longer than a user should look at nothing.
	IsSlow bool
}

// draftPatience is how long a draft waits for its window before it shows what there is.
const draftPatience = 250 * time.Millisecond

// Draft returns a frame at once if the view's window has been evaluated before, and else soon.
func (s *Snapshot) Draft(ctx context.Context, v *timeline.View, size image.Point) (Draft, error) {
	return askDraft(s, ctx, plot{v, size})
}

var askDraft = aboutTrace("draft", "Drawing", func(l *localTrace, ctx context.Context, q plot) (Draft, error) {
	return withGrowingSummary(ctx, l, q.View, func(rows *summary.Summary) (Draft, error) {
		patience, cancel := context.WithTimeout(ctx, draftPatience)
		defer cancel()
		err := rows.Wait(patience)
		isPartial := errors.Is(err, context.DeadlineExceeded)
		if err != nil && !isPartial {
			return Draft{}, err
		}
		drafts, err := timeline.Summarize(ctx, rows, l.info, q.View.Style.TimeMode)
		if err != nil {
			return Draft{}, err
		}
		frame, err := drafts.Draft(ctx, q.View, q.Size)
		if err != nil {
			return Draft{}, err
		}
		draft := Draft{Frame: frame, IsPartial: isPartial, IsSlow: isPartial || pile.ShelfOf(l.trace) != nil}
		draft.Meaning, err = l.meaning(ctx, rows, q.View, frame, !isPartial)
		return draft, err
	})
})

// An Exact is the result of visiting every burst in view. It has a frame or,
// for a stacked view, a stack.
type Exact struct {
	Legend *timeline.Legend
	Frame  *timeline.Frame
	Stack  *timeline.Stack
	Meaning
	// Reach is that of the snapshot.
	Reach int64
}

// Exact returns what a view shows once it has stopped moving, in a plot of the given size.
func (s *Snapshot) Exact(ctx context.Context, v *timeline.View, size image.Point) (Exact, error) {
	return askExact(s, ctx, plot{v, size})
}

var askExact = aboutTrace("exact", "Drawing every burst", func(l *localTrace, ctx context.Context, q plot) (Exact, error) {
	if !isWhole(q.View, l.info) {
		return l.exact(ctx, q)
	}
	return kept(l, "exact", q, func() (Exact, error) { return l.exact(ctx, q) })
})

// isWhole reports whether a view shows all of the time. Only such pictures are
// kept, since a zoom is seldom repeated.
func isWhole(v *timeline.View, info *trace.Info) bool {
	from, to := v.Range(info)
	return from <= 0 && to >= info.End
}

func (l *localTrace) exact(ctx context.Context, q plot) (Exact, error) {
	exact, err := sampleExactly(l, ctx, q)
	if err != nil {
		return Exact{}, err
	}
	exact.Meaning, err = withSummary(ctx, l, q.View, func(rows *summary.Summary) (Meaning, error) {
		return l.meaning(ctx, rows, q.View, exact.Frame, true)
	})
	return exact, err
}

// sampleExactly returns all of an Exact but its meaning.
var sampleExactly = workers.Declare("exact", func(l *localTrace, ctx context.Context, q plot) (Exact, error) {
	v := q.View
	return withSummary(ctx, l, v, func(rows *summary.Summary) (Exact, error) {
		// The bursts that are open where the records end would spoil the scale.
		loaded := *v
		if from, to := v.Range(l.info); from < l.reach && l.reach < to {
			loaded.From, loaded.To = from, l.reach
		}
		legend, err := timeline.Survey(ctx, rows, l.info, &loaded)
		if err != nil {
			return Exact{}, err
		}
		exact := Exact{Legend: legend, Reach: l.reach}
		if v.Stacked {
			exact.Stack, err = timeline.StackUp(ctx, rows, l.info, v, legend, q.Size.X)
		} else {
			exact.Frame, err = timeline.Sample(ctx, rows, l.info, v, q.Size)
		}
		return exact, err
	})
})

// Marks returns the message lines and event flags of a view.
func (s *Snapshot) Marks(ctx context.Context, v *timeline.View, size image.Point) (*timeline.Marks, error) {
	return askMarks(s, ctx, plot{v, size})
}

var askMarks = aboutTrace("marks", "Drawing lines and flags", func(l *localTrace, ctx context.Context, q plot) (*timeline.Marks, error) {
	if !isWhole(q.View, l.info) {
		return mark(l, ctx, q)
	}
	return kept(l, "marks", q, func() (*timeline.Marks, error) { return mark(l, ctx, q) })
})

var mark = workers.Declare("marks", func(l *localTrace, ctx context.Context, q plot) (*timeline.Marks, error) {
	tr, err := l.records(ctx, drawnTypes(q.View)...)
	if err != nil {
		return nil, err
	}
	return timeline.Mark(ctx, tr, q.View, q.Size)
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

var askInspect = aboutTrace("inspect", "Looking at a burst", func(l *localTrace, ctx context.Context, q inspection) (*timeline.Details, error) {
	return withSummary(ctx, l, q.View, func(rows *summary.Summary) (*timeline.Details, error) {
		return timeline.Inspect(ctx, l.trace, rows, q.View, q.Probe)
	})
})

// Find returns the next or the previous place with a target, or nil.
func (s *Snapshot) Find(ctx context.Context, v *timeline.View, target timeline.Target, start timeline.Place, backward bool) (*timeline.Place, error) {
	return askFind(s, ctx, search{View: v, Target: target, Start: start, Backward: backward})
}

type search struct {
	View     *timeline.View
	Target   timeline.Target
	Start    timeline.Place
	Backward bool
}

var askFind = aboutTrace("find", "Searching", find)

var find = workers.Declare("find", func(l *localTrace, ctx context.Context, q search) (*timeline.Place, error) {
	return withSummary(ctx, l, q.View, func(rows *summary.Summary) (*timeline.Place, error) {
		tr, err := l.records(ctx, q.Target.Type)
		if err != nil {
			return nil, err
		}
		return timeline.Find(ctx, tr, rows, q.View, q.Target, q.Start, q.Backward)
	})
})
