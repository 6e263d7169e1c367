package timeline

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Stack tells how many of a view's rows hold each value over time.
type Stack struct {
	Grid
	// Values has the value that stands for each layer, from the bottom. NaN
	// stands for all the rare ones.
	Values []float64
	Counts [][]float64 // by layer, then column: the mean over the column's time

	Spread *Spread // replaces Values and Counts, if the view asks for it
}

// A stack has at most so many layers, besides that of the rare values.
const (
	codeLayers     = 48
	gradientLayers = 16
)

// StackUp counts the rows of src by value, in some columns.
func StackUp(ctx context.Context, src semantic.Source, info *trace.Info, v *View, legend *Legend, columns int) (*Stack, error) {
	s := &Stack{Grid: newGrid(info, v, image.Pt(columns, 1))}
	if v.Spread {
		spread, err := spreadOf(ctx, src, v, &s.Grid)
		if err != nil {
			return nil, err
		}
		s.Spread = spread
		return s, nil
	}
	layerOf := s.chooseLayers(&v.Style, legend)
	shares, err := workers.Split(ctx, "stack", s.numGroups(), func(ctx context.Context, groups workers.Share) ([][]float64, error) {
		return s.count(ctx, src, v, layerOf, groups)
	})
	if err != nil {
		return nil, err
	}
	s.Counts = shares[0]
	for _, share := range shares[1:] {
		addCounts(s.Counts, share)
	}
	return s, nil
}

// numGroups returns the number of groups in which rows are added up. It does not depend on the
// cores, so neither does the rounding. A group has the positions that leave the same remainder.
func (g *Grid) numGroups() int { return min(g.Rows, 64) }

// rowsInGroup returns the most rows that a group has.
func (g *Grid) rowsInGroup() int { return (g.Rows-1)/g.numGroups() + 1 }

// count returns the counts of some groups of rows.
func (s *Stack) count(ctx context.Context, src semantic.Source, v *View, layerOf func(float64) int, groups workers.Share) ([][]float64, error) {
	var mu sync.Mutex
	all := s.newCounts()
	spare := sync.Pool{New: func() any { return new(s.newCounts()) }}
	err := groups.Each(ctx, func(ctx context.Context, group int) error {
		counts := spare.Get().(*[][]float64)
		defer spare.Put(counts)
		for _, layer := range *counts {
			clear(layer)
		}
		for position := group; position < s.Rows; position += s.numGroups() {
			bursts := src.Bursts(ctx, v.Row(position), s.From, s.To)
			for batch, err := range withProgress(bursts, s.span(ctx, s.rowsInGroup())) {
				if err != nil {
					return err
				}
				for _, b := range batch {
					if b.Value != 0 && !math.IsNaN(b.Value) {
						distribute((*counts)[layerOf(b.Value)], s.column(b.Begin), s.column(b.End), 1)
					}
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		addCounts(all, *counts)
		return nil
	})
	return all, err
}

// addCounts rounds each count so far that the sums are exact, and thus the same in any order.
func addCounts(sums, counts [][]float64) {
	const steps = 1 << 32
	for layer := range counts {
		for column, count := range counts[layer] {
			sums[layer][column] += math.RoundToEven(count*steps) / steps
		}
	}
}

func (s *Stack) newCounts() [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, len(s.Values)*s.Columns), s.Columns))
}

// chooseLayers gives each common code a layer, or each step of a gradient.
func (s *Stack) chooseLayers(style *Style, legend *Legend) (layerOf func(float64) int) {
	if style.Colors == Code {
		common := legend.Values[:min(len(legend.Values), codeLayers)]
		s.Values = append(slices.Clone(common), math.NaN())
		return func(v float64) int {
			if i := slices.Index(common, v); i >= 0 {
				return i
			}
			return len(common)
		}
	}
	low, high := legend.scale(style)
	step := (high - low) / gradientLayers
	for layer := range gradientLayers {
		s.Values = append(s.Values, low+step*(float64(layer)+0.5))
	}
	return func(v float64) int {
		if step <= 0 {
			return 0
		}
		return int(max(0, min((v-low)/step, gradientLayers-1)))
	}
}

// distribute adds to each column a weight times the part of it that lies between begin and end.
func distribute(columns []float64, begin, end, weight float64) {
	begin, end = max(begin, 0), min(end, float64(len(columns)))
	for begin < end {
		next := min(end, math.Floor(begin)+1)
		columns[int(begin)] += weight * (next - begin)
		begin = next
	}
}
