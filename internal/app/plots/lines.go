package plots

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A Line is some numbers, to be plotted over their positions.
type Line struct {
	Numbers []float64
	Color   color.RGBA
}

// Lines draws numbers whose positions count from first. They may be any bits
// of a program's memory: one that no axis can hold leaves a gap.
func Lines(first int, lines []Line) Drawing {
	return func(canvas draw.Canvas, theme *ink.Theme) error {
		p := New(theme)
		p.X.Min, p.X.Max = float64(first), float64(first+1)
		for _, line := range lines {
			p.X.Max = max(p.X.Max, float64(first+len(line.Numbers)-1))
			for _, points := range finiteRuns(first, line.Numbers) {
				p.Add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: line.Color, Width: 1}})
				const maxDots = 50
				if len(points) == 1 || len(line.Numbers) <= maxDots {
					p.Add(&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: line.Color, Radius: 2, Shape: draw.BoxGlyph{}}})
				}
			}
		}
		p.Y.Min, p.Y.Max = widened(p.Y.Min, p.Y.Max)
		p.X.Tick.Marker = roundTicks(min(8, int(p.X.Max-p.X.Min)))
		p.Y.Tick.Marker = roundTicks(6)
		p.Draw(canvas)
		return nil
	}
}

func finiteRuns(first int, numbers []float64) (runs []plotter.XYs) {
	const largest = 1e300
	isOpen := false
	for i, y := range numbers {
		isFinite := math.Abs(y) < largest
		if isFinite && !isOpen {
			runs = append(runs, nil)
		}
		if isFinite {
			runs[len(runs)-1] = append(runs[len(runs)-1], plotter.XY{X: float64(first + i), Y: y})
		}
		isOpen = isFinite
	}
	return runs
}

// widened returns a range that has room for ticks.
func widened(low, high float64) (float64, float64) {
	const finest, smallest = 1e-9, 1e-290
	size := max(math.Abs(low), math.Abs(high))
	switch {
	case low > high || size < smallest:
		return -1, 1
	case high-low < finest*size:
		return low - size/2, high + size/2
	}
	return low, high
}

func roundTicks(limit int) plot.TickerFunc {
	return func(low, high float64) (ticks []plot.Tick) {
		for _, value := range ink.RoundValues(low, high, false, limit) {
			ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value+0, 'g', 12, 64)})
		}
		return ticks
	}
}
