package timeline

import (
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Spread tells how a view's rows differ over time. A row's value in a column is its mean there.
type Spread struct {
	Min, Mean, Max []float64 // by column
}

func (v *View) isSpread() bool { return v.Stacked && v.Spread }

// Quantity writes a mean of the view's values, which has no name even if they do.
func (v *View) Quantity(info *trace.Info, value float64) string {
	if v.Style.Colors == Code {
		return FormatNumber(value)
	}
	return v.Describer(info)(value)
}

func newSpread(columns int) *Spread {
	return &Spread{
		Min:  slices.Repeat([]float64{math.Inf(1)}, columns),
		Mean: make([]float64, columns),
		Max:  slices.Repeat([]float64{math.Inf(-1)}, columns),
	}
}

// add takes in some rows. Mean holds their sum until spreadOf divides it.
func (s *Spread) add(low, sum, high []float64) {
	for i := range s.Mean {
		s.Min[i] = min(s.Min[i], low[i])
		s.Mean[i] += sum[i]
		s.Max[i] = max(s.Max[i], high[i])
	}
}

// limits returns the ends of the vertical axis, which includes 0.
func (s *Spread) limits() (low, high float64) {
	return min(0, slices.Min(s.Min)), max(0, slices.Max(s.Max))
}

func spreadOf(ctx context.Context, src semantic.Source, v *View, g *Grid) (*Spread, error) {
	groups, err := workers.Map(ctx, "spread", g.numGroups(), func(ctx context.Context, group int) (*Spread, error) {
		some := newSpread(g.Columns)
		row := make([]float64, g.Columns)
		for position := group; position < g.Rows; position += g.numGroups() {
			clear(row)
			bursts := src.Bursts(ctx, v.Row(position), g.From, g.To)
			for batch, err := range withProgress(bursts, g.span(ctx, g.rowsInGroup())) {
				if err != nil {
					return nil, err
				}
				for _, b := range batch {
					if b.Value != 0 && isFinite(b.Value) {
						distribute(row, g.column(b.Begin), g.column(b.End), b.Value)
					}
				}
			}
			some.add(row, row, row)
		}
		return some, nil
	})
	if err != nil {
		return nil, err
	}
	all := newSpread(g.Columns)
	for _, some := range groups {
		all.add(some.Min, some.Mean, some.Max)
	}
	for i := range all.Mean {
		all.Mean[i] /= float64(g.Rows)
	}
	return all, nil
}

// spread paints a band from the minimum to the maximum, and the mean as a line.
func (pl *plot) spread(s *Spread, g *Grid) {
	low, high := s.limits()
	edges := pl.edges(g)
	thickness := pl.Px(2)
	y := func(v float64) int {
		height := (v - low) / max(high-low, math.SmallestNonzeroFloat64)
		return pl.Area.Max.Y - thickness - int(height*float64(pl.Area.Dy()-thickness))
	}
	paint := func(c color.RGBA, extent func(column int) (top, bottom int)) {
		pl.fillColumns(c, g.Columns, func(column int) image.Rectangle {
			top, bottom := extent(column)
			return image.Rect(edges[column], top, edges[column+1], bottom+thickness)
		})
	}
	paint(ink.Mix(pl.Theme.Plot, pl.Theme.Accent, 0.35), func(column int) (int, int) { return y(s.Max[column]), y(s.Min[column]) })
	paint(pl.Theme.Accent, func(column int) (int, int) {
		here, before := y(s.Mean[column]), y(s.Mean[max(0, column-1)])
		return min(here, before), max(here, before)
	})
}
