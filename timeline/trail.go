package timeline

import (
	"context"
	"image"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// trail returns for each column the position of the row that holds the view's
// trail for most of it, or -1 if that row is not shown or there is none.
func trail(ctx context.Context, tr *trace.Trace, v *View, g *Grid) ([]int32, error) {
	w := semantic.Window{}
	w.Filter.Type = filter.Test{Op: filter.Equal, Values: []float64{float64(v.Trail)}}
	w.Functions[trace.Thread].Name = "Last Evt Val"
	rows, err := semantic.Bind(&w, tr)
	if err != nil || v.Window.Level.IsResource() {
		return nil, err
	}
	shares, err := workers.Split(ctx, "trail", tr.Count(trace.Thread), func(ctx context.Context, threads workers.Share) ([]holder, error) {
		return holdersAmong(ctx, rows, g, threads)
	})
	if err != nil {
		return nil, err
	}
	holders := shares[0]
	for _, share := range shares[1:] {
		for column, other := range share {
			holders[column].compete(other)
		}
	}
	positionOf := map[int]int32{}
	for position := range g.Rows {
		positionOf[v.Row(position)] = int32(position)
	}
	positions := slices.Repeat([]int32{-1}, g.Columns)
	for column, h := range holders {
		if h.thread < 0 {
			continue
		}
		row := tr.Containing(trace.Thread, h.thread, v.Window.Level)
		if position, isShown := positionOf[row]; isShown {
			positions[column] = position
		}
	}
	return positions, nil
}

// A holder is a thread, or -1, with the part of a column for which it holds the trail.
type holder struct {
	thread int
	part   float64
}

// compete gives way to a thread that holds the trail for longer, or as long and lies above.
func (h *holder) compete(other holder) {
	if other.part > h.part || other.part == h.part && other.thread < h.thread {
		*h = other
	}
}

// holdersAmong returns the holder of each column among some threads.
func holdersAmong(ctx context.Context, rows semantic.Source, g *Grid, threads workers.Share) ([]holder, error) {
	var mu sync.Mutex
	holders := slices.Repeat([]holder{{thread: -1}}, g.Columns)
	err := threads.Each(ctx, func(ctx context.Context, thread int) error {
		var held []float64
		bursts := rows.Bursts(ctx, thread, g.From, g.To)
		for batch, err := range withProgress(bursts, g.span(ctx, 1)) {
			if err != nil {
				return err
			}
			for _, b := range batch {
				if b.Value == 0 {
					continue
				}
				if held == nil {
					held = make([]float64, g.Columns)
				}
				distribute(held, g.column(b.Begin), g.column(b.End), 1)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for column, part := range held {
			holders[column].compete(holder{thread: thread, part: part})
		}
		return nil
	})
	return holders, err
}

// trail paints a line along the rows that hold it, edged so that it shows on any colour.
func (pl *plot) trail(m *Marks) {
	edges := pl.edges(&m.Grid)
	y := func(position int32) int { return pl.Area.Min.Y + (2*int(position)+1)*pl.Area.Dy()/(2*m.Rows) }
	var legs []image.Rectangle
	for first, end := 0, 1; end <= len(m.Trail); end++ {
		if end < len(m.Trail) && m.Trail[end] == m.Trail[first] {
			continue
		}
		if at := m.Trail[first]; at >= 0 {
			legs = append(legs, image.Rect(edges[first], y(at)-pl.Px(1), edges[end], y(at)+pl.Px(2)))
			if end < len(m.Trail) && m.Trail[end] >= 0 {
				x := float64(edges[end])
				pl.Line(ink.Segment{X0: x, Y0: float64(y(at)), X1: x, Y1: float64(y(m.Trail[end]))}, pl.Theme.Text, 0.8)
			}
		}
		first = end
	}
	for _, leg := range legs {
		pl.Fill(leg.Inset(-pl.Px(1)), pl.Theme.Page)
	}
	for _, leg := range legs {
		pl.Fill(leg, pl.Theme.Text)
	}
}
