package timeline

import (
	"context"
	"iter"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Tints holds the dots of a view that takes their colours from another.
type Tints struct {
	Legend *Legend // of the other view
	Dots   [][]Dot // by row position
}

// A Dot is a burst, with the value that the other view has over it.
type Dot struct {
	Column      int32
	Value, Tint float64
}

// IsTinted reports whether the view shows dots in the colours of another. That
// takes the same rows in both.
func (v *View) IsTinted() bool {
	return v.Style.Colors == Punctual && !v.Stacked && v.DotColors != nil && v.DotColors.Window.Level == v.Window.Level
}

// tint walks both windows burst by burst. A frame of the other would not do:
// the dots that share a column are just those that colour should tell apart.
func tint(ctx context.Context, tr *trace.Trace, v *View, g Grid) (*Tints, error) {
	values, err := semantic.Bind(&v.Window, tr)
	if err != nil {
		return nil, err
	}
	colors, err := semantic.Bind(&v.DotColors.Window, tr)
	if err != nil {
		return nil, err
	}
	t := new(Tints)
	t.Legend, err = Survey(ctx, colors, &tr.Info, v)
	if err != nil {
		return nil, err
	}
	t.Dots, err = workers.Map(ctx, "dots", g.Rows, func(ctx context.Context, position int) ([]Dot, error) {
		next, stop := iter.Pull2(colors.Bursts(ctx, v.Row(position), g.From, tr.End))
		defer stop()
		other := follower{next: next, reducer: drawmode.NewReducer(v.DotColors.Style.TimeMode)}
		bursts := values.Bursts(ctx, v.Row(position), g.From, min(g.To, tr.End))
		return tintRow(withProgress(bursts, g.span(ctx, 1)), &other, &g)
	})
	return t, err
}

// tintRow returns the dots of one row, each with the value that other has over it.
func tintRow(bursts iter.Seq2[[]semantic.Burst, error], other *follower, g *Grid) (dots []Dot, _ error) {
	seen := map[Dot]bool{} // the dots of the latest column
	for batch, err := range bursts {
		if err != nil {
			return nil, err
		}
		for _, b := range batch {
			if b.Begin < g.From || b.Begin >= g.To {
				continue
			}
			dot := Dot{Column: int32(min(int(g.column(b.Begin)), g.Columns-1)), Value: b.Value}
			dot.Tint, err = other.over(b)
			if err != nil {
				return nil, err
			}
			if len(dots) > 0 && dots[len(dots)-1].Column != dot.Column {
				clear(seen)
			}
			if len(seen) < maxDots && !seen[dot] {
				dots = append(dots, dot)
				seen[dot] = true
			}
		}
	}
	return dots, nil
}

// A follower reads one row alongside another.
type follower struct {
	next    func() ([]semantic.Burst, error, bool)
	batch   []semantic.Burst
	reducer drawmode.Reducer
}

// over reduces the row's values during a burst. Bursts must come in order.
func (f *follower) over(b semantic.Burst) (float64, error) {
	for end := max(b.End, b.Begin+1); ; f.batch = f.batch[1:] {
		for len(f.batch) == 0 {
			batch, err, more := f.next()
			if err != nil || !more {
				return f.reducer.Take(), err
			}
			f.batch = batch
		}
		own := f.batch[0]
		if overlap := min(own.End, end) - max(own.Begin, b.Begin); overlap > 0 {
			f.reducer.Add(own.Value, float64(overlap))
		}
		if own.End >= end {
			return f.reducer.Take(), nil
		}
	}
}
