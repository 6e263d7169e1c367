package engine

import (
	"context"
	"errors"

	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A lease holds the summaries that one question uses.
type lease struct {
	local   *localTrace
	entries []*entry
}

func (lease *lease) release() {
	for _, e := range lease.entries {
		lease.local.summaries.release(e)
	}
	lease.entries = nil
}

// withLease calls use, and once more with new summaries if a kept one proves damaged.
func withLease[A any](l *localTrace, use func(*lease) (A, error)) (A, error) {
	lease := &lease{local: l}
	defer lease.release()
	answer, err := use(lease)
	if !errors.Is(err, pile.ErrDamaged) {
		return answer, err
	}
	l.summaries.forget(lease.entries)
	return use(lease)
}

// growing returns the summary of a window, which may still be filling in.
func (lease *lease) growing(ctx context.Context, w *semantic.Window, mode timeline.DrawMode) (*summary.Summary, error) {
	l := lease.local
	e, err := l.summaries.acquire(ctx, l, summaryKey{Snapshot: l.number, Mode: mode, Window: *w})
	if err != nil {
		return nil, err
	}
	lease.entries = append(lease.entries, e)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-e.started:
		return e.summary, e.err
	}
}

// minShare is the part of a trace from which a question first evaluates all of
// its windows, so that the next question is quick.
const minShare = 0.25

// rowsOf returns the rows of a window for a question about a share of the trace.
// They come from a summary if the trace is large and has one, or one is worth making.
func (lease *lease) rowsOf(ctx context.Context, tr *trace.Trace, w *semantic.Window, mode timeline.DrawMode, share float64) (semantic.Source, error) {
	isWorthwhile := pile.ShelfOf(tr) != nil && share >= minShare
	if !isWorthwhile && !summary.SlotFor(tr, w, mode).IsFilled() {
		return semantic.Bind(w, tr)
	}
	rows, err := lease.growing(ctx, w, mode)
	if err != nil {
		return nil, err
	}
	return rows, rows.Wait(ctx)
}

// withGrowingSummary calls use with the summary of a view, which may still be filling in.
func withGrowingSummary[A any](ctx context.Context, l *localTrace, v *timeline.View, use func(*summary.Summary) (A, error)) (A, error) {
	return withLease(l, func(lease *lease) (none A, _ error) {
		rows, err := lease.growing(ctx, v.Drawn(l.info), v.Style.TimeMode)
		if err != nil {
			return none, err
		}
		return use(rows)
	})
}

// withSummary calls use with the complete summary of a view.
func withSummary[A any](ctx context.Context, l *localTrace, v *timeline.View, use func(*summary.Summary) (A, error)) (A, error) {
	return withGrowingSummary(ctx, l, v, func(rows *summary.Summary) (none A, _ error) {
		if err := rows.Wait(ctx); err != nil {
			return none, err
		}
		return use(rows)
	})
}
