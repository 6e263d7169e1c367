package timeline

import (
	"context"
	"image"
	"math"
	"runtime"
	"slices"
	"sync"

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
	s.Counts = s.newCounts()
	var mu sync.Mutex
	jobs := min(s.Rows, 4*runtime.GOMAXPROCS(0))
	err := semantic.EachRow(ctx, jobs, func(ctx context.Context, job int) error {
		counts := s.newCounts()
		for position := job; position < s.Rows; position += jobs {
			for batch, err := range src.Bursts(ctx, v.Row(position), s.From, s.To) {
				if err != nil {
					return err
				}
				for _, b := range batch {
					if b.Value != 0 && !math.IsNaN(b.Value) {
						distribute(counts[layerOf(b.Value)], s.column(b.Begin), s.column(b.End), 1)
					}
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for layer := range counts {
			for column, count := range counts[layer] {
				s.Counts[layer][column] += count
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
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
