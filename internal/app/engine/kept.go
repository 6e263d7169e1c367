package engine

import (
	"context"
	"time"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/summary"
)

// keepAbove is how long an answer must take for it to be kept. Tests lower it.
var keepAbove = 100 * time.Millisecond

// kept returns the answer that is kept beside the trace's index, or else computes
// it and, if that was slow, keeps it. The question must hold all that the answer depends on.
func kept[Q, A any](l *localTrace, name string, question Q, compute func() (A, error)) (A, error) {
	slot := pile.SlotFor[A](pile.ShelfOf(l.trace), name, question)
	if answer, ok := slot.Load(); ok {
		return answer, nil
	}
	start := time.Now()
	answer, err := compute()
	if err == nil && time.Since(start) >= keepAbove {
		slot.Save(answer)
	}
	return answer, err
}

// Prepare computes what a view needs, so that it is kept for later.
func (s *Snapshot) Prepare(ctx context.Context, v *view.View) error {
	_, err := askPrepare(s, ctx, v)
	return err
}

var askPrepare = aboutTrace("prepare", "Preparing a view", func(l *localTrace, ctx context.Context, v *view.View) (none struct{}, err error) {
	if v.Kind != view.Timeline {
		_, err = l.table(ctx, v)
		return none, err
	}
	return withSummary(ctx, l, &v.View, func(*summary.Summary) (struct{}, error) { return none, nil })
})
