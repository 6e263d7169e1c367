package timeline

import (
	"context"
	"iter"

	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/semantic"
)

// span returns the follower of one of some passes over the grid's time, which make up the job of ctx.
func (g *Grid) span(ctx context.Context, passes int) progress.Span {
	return progress.PartOf(ctx).Span(passes, g.From, g.To)
}

// withProgress advances a span as bursts go by. One row of a large trace takes
// seconds, during which the progress bar would otherwise stand still.
func withProgress(bursts iter.Seq2[[]semantic.Burst, error], span progress.Span) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		for batch, err := range bursts {
			if len(batch) > 0 {
				span.Reach(batch[len(batch)-1].End)
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}
