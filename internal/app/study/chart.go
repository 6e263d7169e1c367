package study

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prvlens/prvlens/internal/app/plots"
	"github.com/prvlens/prvlens/internal/base/ink"
)

// Charts returns those of time, speed-up and efficiency.
func (s *Scaling) Charts() plots.Drawing { return s.draw }

// A chart plots one figure against the number of threads.
type chart struct {
	title     string
	hasLegend bool
	// value returns the figure of a run of a point's size that takes some seconds.
	value func(p *Point, seconds float64) float64
}

func (s *Scaling) charts() []chart {
	time := func(_ *Point, seconds float64) float64 { return seconds }
	speedup := func(p *Point, seconds float64) float64 { return s.growth(p) * s.Points[0].Seconds / seconds }
	efficiency := func(p *Point, seconds float64) float64 { return 100 * speedup(p, seconds) / s.threadRatio(p) }
	return []chart{
		{title: "Time (s)", value: time},
		{title: "Speed-up", value: speedup, hasLegend: true},
		{title: "Efficiency (%)", value: efficiency},
	}
}

// series has the points that a chart shows.
type series struct{ ideal, medians, runs plotter.XYs }

func (s *Scaling) seriesOf(c chart) series {
	var data series
	for i := range s.Points {
		p := &s.Points[i]
		at := func(seconds float64) plotter.XY { return plotter.XY{X: float64(p.Threads), Y: c.value(p, seconds)} }
		idealSeconds := s.Points[0].Seconds * s.growth(p) / s.threadRatio(p)
		data.ideal = append(data.ideal, at(idealSeconds))
		data.medians = append(data.medians, at(p.Seconds))
		for _, r := range p.Runs {
			data.runs = append(data.runs, at(r.Seconds))
		}
	}
	return data
}

func (s *Scaling) draw(canvas draw.Canvas, theme *ink.Theme) error {
	charts := s.charts()
	tiles := draw.Tiles{Rows: 1, Cols: len(charts), PadX: 24, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 16}
	for i, c := range charts {
		p, err := newPlot(c, s.seriesOf(c), theme)
		if err != nil {
			return err
		}
		p.Draw(tiles.At(canvas, i, 0))
	}
	return nil
}

func newPlot(c chart, data series, theme *ink.Theme) (*plot.Plot, error) {
	p := plots.New(theme)
	p.Title.Text = c.title
	p.X.Label.Text = "threads"
	p.X.Scale = plot.LogScale{}
	p.X.Tick.Marker = ticksAt(data.medians)

	dots, err := plotter.NewScatter(data.runs)
	if err != nil {
		return nil, err
	}
	dots.GlyphStyle = draw.GlyphStyle{Color: theme.Warning, Radius: 2.5, Shape: draw.CircleGlyph{}}
	ideal := &plotter.Line{XYs: data.ideal, LineStyle: draw.LineStyle{Color: theme.Faint, Width: 1, Dashes: []vg.Length{4, 3}}}
	measured := &plotter.Line{XYs: data.medians, LineStyle: draw.LineStyle{Color: theme.Accent, Width: 2}}
	grid := &plotter.Grid{Horizontal: draw.LineStyle{Color: theme.Rule, Width: 1}}
	p.Add(grid, ideal, measured, dots)

	// The margins keep the outermost dots whole.
	p.X.Min /= 1.1
	p.X.Max *= 1.1
	p.Y.Min = 0
	p.Y.Max *= 1.05
	if c.hasLegend {
		p.Legend.Top = true
		p.Legend.Left = true
		p.Legend.XOffs, p.Legend.YOffs = 8, -28
		p.Legend.Padding = 4
		p.Legend.Add("ideal", ideal)
		p.Legend.Add("median", measured)
		p.Legend.Add("each run", dots)
	}
	return p, nil
}

// ticksAt returns a tick for each number of threads.
func ticksAt(points plotter.XYs) plot.ConstantTicks {
	var ticks plot.ConstantTicks
	for _, xy := range points {
		ticks = append(ticks, plot.Tick{Value: xy.X, Label: digits(&xy.X)})
	}
	return slices.Compact(ticks)
}
