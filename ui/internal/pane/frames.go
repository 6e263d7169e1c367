package pane

import (
	"cmp"
	"context"
	"errors"
	"image"
	"reflect"
	"slices"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// rest is how long the hand must be still before a slow computation starts.
const rest = 120 * time.Millisecond

// frames keeps the best picture of a timeline that has been computed: a draft
// at once, and the exact frame and the marks when there is time.
type frames struct {
	timeline.Picture
	// reach is the time up to which the frame has records.
	reach int64

	asked question
	draft kit.Future[question, *timeline.Frame]
	exact kit.Future[question, engine.Exact]
	marks kit.Future[question, *timeline.Marks]
}

func newFrames(changed func()) *frames {
	f := new(frames)
	f.draft.Compute = func(ctx context.Context, q question) (*timeline.Frame, error) {
		return q.Snapshot.Draft(ctx, &q.View, q.Size)
	}
	f.exact.Compute = func(ctx context.Context, q question) (engine.Exact, error) {
		return q.Snapshot.Exact(ctx, &q.View, q.Size)
	}
	f.marks.Compute = func(ctx context.Context, q question) (*timeline.Marks, error) {
		return q.Snapshot.Marks(ctx, &q.View, q.Size)
	}
	f.draft.Keep = func(running, next question) bool {
		return running.Snapshot == next.Snapshot && sameValues(running, next)
	}
	f.exact.Rest, f.marks.Rest = rest, rest
	f.draft.Done = func() {
		if q := f.draft.Question; f.draft.Err == nil && sameValues(q, f.asked) && !f.isExact() {
			f.Frame, f.reach = f.draft.Answer, q.Snapshot.Reach
		}
		changed()
	}
	f.exact.Done = func() {
		if x := f.exact.Answer; f.exact.Err == nil && sameValues(f.exact.Question, f.asked) {
			if f.Legend, f.Stack = x.Legend, x.Stack; f.isExact() || f.Frame == nil {
				f.Frame, f.reach = x.Frame, x.Reach
			}
		}
		changed()
	}
	f.marks.Done = func() {
		if f.marks.Err == nil && slices.Equal(f.marks.Question.View.Rows, f.asked.View.Rows) && sameValues(f.marks.Question, f.asked) {
			f.Marks = f.marks.Answer
		}
		changed()
	}
	return f
}

// sameValues reports whether the answer to one question can stand in for the other's.
func sameValues(a, b question) bool {
	return reflect.DeepEqual(&a.View.Window, &b.View.Window) && a.View.Stacked == b.View.Stacked && a.View.Spread == b.View.Spread &&
		(a.View.Style.Colors == timeline.Punctual) == (b.View.Style.Colors == timeline.Punctual)
}

func (f *frames) isExact() bool { return f.exact.Ready && reflect.DeepEqual(f.exact.Question, f.asked) }

// show asks for a view at a size, and brings the picture up to date.
func (f *frames) show(latest *engine.Snapshot, v *timeline.View, size image.Point) {
	q := ask(nextSnapshot(f.asked.Snapshot, latest, f.busy()), *v, size)
	if !sameValues(q, f.asked) {
		f.Picture = timeline.Picture{}
	} else if !slices.Equal(q.View.Rows, f.asked.View.Rows) {
		f.Marks = nil
	}
	f.asked, f.Info, f.View = q, latest.Info, v
	f.exact.Ask(q)
	if v.Stacked {
		return
	}
	f.draft.Ask(q)
	if v.Style.Messages || v.Style.Flags || v.IsTinted() || v.Trail != 0 {
		f.marks.Ask(q)
	}
}

// ready reports whether there is a picture. A fitted scale has no colours before its legend.
func (f *frames) ready() bool {
	return f.Stack != nil || f.Frame != nil && (f.Legend != nil || f.View.Style.Colors == timeline.Code)
}

// hidesAll reports whether the view has values, of which its draw mode shows none.
func (f *frames) hidesAll() bool {
	if !f.isExact() || f.Frame == nil || f.Legend == nil || len(f.Legend.Values) == 0 || f.View.Style.Colors >= timeline.FunctionLine {
		return false
	}
	return !slices.ContainsFunc(f.Frame.Runs, func(runs []timeline.Run) bool {
		return slices.ContainsFunc(runs, func(r timeline.Run) bool { return r.Value != 0 })
	})
}

func (f *frames) err() error {
	if f.exact.Busy() {
		return nil
	}
	err := cmp.Or(f.exact.Err, f.marks.Err)
	if _, ofLink := errors.AsType[*remote.Error](err); ofLink && f.ready() { // the window says so once, above the last pictures
		return nil
	}
	return err
}

func (f *frames) busy() bool { return f.draft.Busy() || f.exact.Busy() || f.marks.Busy() }

func (f *frames) stop() {
	f.draft.Stop()
	f.exact.Stop()
	f.marks.Stop()
}
