package pane

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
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
	// isPartial says that the frame was taken while the window was being evaluated.
	isPartial bool
	// hasRoughLegend says that the legend was taken from a draft.
	hasRoughLegend bool

	asked question
	round int // counts the partial drafts, each of which is followed by another
	draft kit.Future[draftQuestion, engine.Draft]
	exact kit.Future[question, engine.Exact]
	marks kit.Future[question, *timeline.Marks]
}

type draftQuestion struct {
	question
	Round int
}

func newFrames(changed func()) *frames {
	f := new(frames)
	f.draft.Compute = func(ctx context.Context, q draftQuestion) (engine.Draft, error) {
		return q.Snapshot.Draft(ctx, &q.View, q.Size)
	}
	f.exact.Compute = func(ctx context.Context, q question) (engine.Exact, error) {
		return q.Snapshot.Exact(ctx, &q.View, q.Size)
	}
	f.marks.Compute = func(ctx context.Context, q question) (*timeline.Marks, error) {
		return q.Snapshot.Marks(ctx, &q.View, q.Size)
	}
	f.draft.Keep = func(running, next draftQuestion) bool {
		return running.Snapshot == next.Snapshot && sameValues(running.question, next.question)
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
	q := f.draft.Question.question
	answer := f.draft.Answer
	if f.draft.Err != nil || !sameValues(q, f.asked) || f.isExact() || f.isCancelled() {
		return
	}
	if answer.IsPartial {
		f.round++
		f.draft.Ask(draftQuestion{f.asked, f.round})
	}
	// All of an earlier snapshot is better than a part of this one.
	if answer.IsPartial && f.Frame != nil && !f.isPartial {
		return
	}
	f.Frame = answer.Frame
	f.Ranking = answer.Ranking
	f.Calls = answer.Calls
	f.reach = q.Snapshot.Reach
	f.isPartial = answer.IsPartial
	if f.hasRoughLegend || f.Legend == nil && answer.IsSlow {
		f.Legend = roughLegend(f.Frame)
		f.hasRoughLegend = true
	}
}

// roughLegend returns the values of a frame, which give it colours until the exact legend comes.
func roughLegend(frame *timeline.Frame) *timeline.Legend {
	legend := &timeline.Legend{Min: math.Inf(1), Max: math.Inf(-1)}
	const maxValues = 64
	for _, runs := range frame.Runs {
		for _, r := range runs {
			if r.Value == 0 || math.IsNaN(r.Value) || math.IsInf(r.Value, 0) {
				continue
			}
			legend.Min, legend.Max = min(legend.Min, r.Value), max(legend.Max, r.Value)
			if len(legend.Values) < maxValues && !slices.Contains(legend.Values, r.Value) {
				legend.Values = append(legend.Values, r.Value)
			}
		}
	}
	if len(legend.Values) == 0 {
		return nil
	}
	return legend
}

func (f *frames) takeExact() {
	if f.exact.Err != nil || !sameValues(f.exact.Question, f.asked) {
		return
	}
	answer := f.exact.Answer
	f.Legend = answer.Legend
	f.hasRoughLegend = false
	f.Stack = answer.Stack
	f.Ranking = answer.Ranking
	// A draft of the present range is better than the exact frame of an earlier one.
	if f.isExact() || f.Frame == nil {
		f.Frame = answer.Frame
		f.Calls = answer.Calls
		f.isPartial = false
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
	sameSummary := a.View.Stacked == b.View.Stacked && a.View.Spread == b.View.Spread && a.View.Unfolded == b.View.Unfolded
	return sameSummary && hasDots(a) == hasDots(b) && reflect.DeepEqual(&a.View.Window, &b.View.Window)
}

// isExact reports whether the exact frame answers the latest question.
func (f *frames) isExact() bool {
	return f.exact.Ready && f.exact.Err == nil && reflect.DeepEqual(f.exact.Question, f.asked)
}

// isCancelled reports whether the user has stopped the exact frame of the latest question.
func (f *frames) isCancelled() bool {
	return !f.exact.Busy() && errors.Is(f.exact.Err, engine.ErrCancelled)
}

// show asks for a view at a size, and brings the picture up to date.
func (f *frames) show(latest *engine.Snapshot, v *timeline.View, size image.Point) {
	snapshot := nextSnapshot(f.asked.Snapshot, latest, f.busy())
	q := newQuestion(snapshot, *v, size)
	if !sameValues(q, f.asked) {
		f.Picture = timeline.Picture{}
		f.hasRoughLegend = false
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
	f.draft.Ask(draftQuestion{q, f.round})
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
	if !f.isExact() || f.Frame == nil || f.Frame.Pale != nil || f.Legend == nil || len(f.Legend.Values) == 0 {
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
	_, ofLink := errors.AsType[*remote.Error](err)
	if (ofLink || errors.Is(err, engine.ErrCancelled)) && f.ready() {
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
