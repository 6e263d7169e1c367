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

// debounce is how long a view must stay unchanged before a slow computation starts.
const debounce = 120 * time.Millisecond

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
	f.exact.Rest = debounce
	f.marks.Rest = debounce
	f.draft.Done = func() {
		f.takeDraft()
		changed()
	}
	f.exact.Done = func() {
		f.takeExact()
		changed()
	}
	f.marks.Done = func() {
		f.takeMarks()
		changed()
	}
	return f
}

func (f *frames) takeDraft() {
	q := f.draft.Question
	if f.draft.Err != nil || !sameValues(q, f.asked) || f.isExact() {
		return
	}
	f.Frame = f.draft.Answer
	f.reach = q.Snapshot.Reach
}

func (f *frames) takeExact() {
	if f.exact.Err != nil || !sameValues(f.exact.Question, f.asked) {
		return
	}
	answer := f.exact.Answer
	f.Legend = answer.Legend
	f.Stack = answer.Stack
	// A draft of the present range is better than the exact frame of an earlier one.
	if f.isExact() || f.Frame == nil {
		f.Frame = answer.Frame
		f.reach = answer.Reach
	}
}

func (f *frames) takeMarks() {
	q := f.marks.Question
	if f.marks.Err == nil && slices.Equal(q.View.Rows, f.asked.View.Rows) && sameValues(q, f.asked) {
		f.Marks = f.marks.Answer
	}
}

// sameValues reports whether the answer to one question can stand in for the other's.
func sameValues(a, b question) bool {
	hasDots := func(q question) bool { return q.View.Style.Colors == timeline.Punctual }
	sameSummary := a.View.Stacked == b.View.Stacked && a.View.Spread == b.View.Spread
	return sameSummary && hasDots(a) == hasDots(b) && reflect.DeepEqual(&a.View.Window, &b.View.Window)
}

// isExact reports whether the exact frame answers the latest question.
func (f *frames) isExact() bool { return f.exact.Ready && reflect.DeepEqual(f.exact.Question, f.asked) }

// show asks for a view at a size, and brings the picture up to date.
func (f *frames) show(latest *engine.Snapshot, v *timeline.View, size image.Point) {
	snapshot := nextSnapshot(f.asked.Snapshot, latest, f.busy())
	q := newQuestion(snapshot, *v, size)
	if !sameValues(q, f.asked) {
		f.Picture = timeline.Picture{}
	} else if !slices.Equal(q.View.Rows, f.asked.View.Rows) {
		f.Marks = nil
	}
	f.asked = q
	f.Info = latest.Info
	f.View = v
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
	if !f.isExact() || f.Frame == nil || f.Legend == nil || len(f.Legend.Values) == 0 {
		return false
	}
	switch f.View.Style.Colors {
	case timeline.FunctionLine, timeline.FusedLines, timeline.Punctual:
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
	// The window tells of a lost link once, above the last pictures.
	if _, ofLink := errors.AsType[*remote.Error](err); ofLink && f.ready() {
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
