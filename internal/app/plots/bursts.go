package plots

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/base/ink"
)

// RegionColors holds the colour of each region, by its ID.
type RegionColors map[int]color.RGBA

// ColorRegions gives distinct colours to the regions with the most time, and grey to the rest.
func ColorRegions(regions []diagnosis.Region) RegionColors {
	byTime := slices.SortedStableFunc(slices.Values(regions), func(a, b diagnosis.Region) int { return cmp.Compare(b.Seconds, a.Seconds) })
	colors := RegionColors{}
	for rank, region := range byTime {
		colors[region.ID] = ink.Distinct(rank)
	}
	return colors
}

// Of returns the colour of a region.
func (c RegionColors) Of(id int) color.RGBA { return cmp.Or(c[id], ink.Other) }

// Bursts is a scatter plot of instructions against IPC.
type Bursts struct {
	Scatter *diagnosis.Scatter
	Colors  RegionColors
	// Chosen, unless 0, is the ID of the region that stands out.
	Chosen int

	// Dots says where each burst was last drawn, in points from the lower left.
	Dots []vg.Point
}

// Draw is a [Drawing].
func (b *Bursts) Draw(canvas draw.Canvas, theme *ink.Theme) error {
	points := make(plotter.XYs, len(b.Scatter.Bursts))
	for i, burst := range b.Scatter.Bursts {
		// gonum's own logarithmic scale would leave a gap as high as half the axis's label.
		points[i] = plotter.XY{X: burst.IPC, Y: math.Log10(max(1, burst.Instructions))}
	}
	dots, err := plotter.NewScatter(points)
	if err != nil {
		return err
	}
	dots.GlyphStyleFunc = b.glyph

	p := New(theme)
	p.X.Label.Text = "IPC"
	p.Y.Label.Text = "instructions in a burst"
	p.Y.Tick.Marker = plot.TickerFunc(countTicks)
	rule := draw.LineStyle{Color: theme.Rule, Width: 1}
	p.Add(&plotter.Grid{Horizontal: rule, Vertical: rule}, dots)
	p.X.Min = 0
	p.X.Max *= 1.05
	p.Y.Min -= 0.2
	p.Y.Max += 0.2

	const margin = 8
	canvas = draw.Crop(canvas, margin, -margin, margin, -margin)
	p.Draw(canvas)
	data := p.DataCanvas(canvas)
	x, y := p.Transforms(&data)
	b.Dots = make([]vg.Point, len(points))
	for i, point := range points {
		b.Dots[i] = vg.Point{X: x(point.X), Y: y(point.Y)}
	}
	return nil
}

func (b *Bursts) glyph(i int) draw.GlyphStyle {
	id := b.Scatter.Regions[b.Scatter.Bursts[i].Region].ID
	c := b.Colors.Of(id)
	seen := color.NRGBA{R: c.R, G: c.G, B: c.B, A: 170}
	if b.Chosen != 0 && id != b.Chosen {
		seen.A = 20
	}
	return draw.GlyphStyle{Color: seen, Radius: 2.5, Shape: draw.CircleGlyph{}}
}

// countTicks labels an axis of logarithms with short counts, such as "20 M".
func countTicks(low, high float64) []plot.Tick {
	multiples := []float64{1}
	if high-low < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for exponent := int(low); exponent <= int(high); exponent++ {
		for _, multiple := range multiples {
			count := multiple * math.Pow10(exponent)
			if at := math.Log10(count); low <= at && at <= high {
				ticks = append(ticks, plot.Tick{Value: at, Label: humanize.SIWithDigits(count, 0, "")})
			}
		}
	}
	return ticks
}
