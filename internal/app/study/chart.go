package study

import (
	"image"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// At this resolution a point is a pixel.
const dotsPerInch = 72

// WriteChart writes the charts of time, speed-up and efficiency.
func (s *Scaling) WriteChart(out io.Writer, page ink.Page) error {
	width, height := vg.Length(page.Size.X), vg.Length(page.Size.Y)
	var canvas vg.CanvasWriterTo
	switch page.Format {
	case "svg":
		canvas = vgsvg.New(width, height)
	case "pdf":
		canvas = vgpdf.New(width, height)
	default:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
	}
	if err := s.draw(draw.New(canvas), &page.Theme); err != nil {
		return err
	}
	_, err := canvas.WriteTo(out)
	return err
}

// Chart returns them as pixels, with text and lines enlarged by a scale.
func (s *Scaling) Chart(size image.Point, scale float64, theme *ink.Theme) (image.Image, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(float64(size.X)/scale), vg.Length(float64(size.Y)/scale)), vgimg.UseDPI(int(dotsPerInch*scale)))
	return canvas.Image(), s.draw(draw.New(canvas), theme)
}

func (s *Scaling) draw(c draw.Canvas, theme *ink.Theme) error {
	c.SetColor(theme.Page)
	c.Fill(c.Path())
	first := &s.Points[0]
	times := func(p *Point) float64 { return float64(p.Threads) / float64(first.Threads) }
	speedup := func(p *Point, seconds float64) float64 { return s.growth(p) * first.Seconds / seconds }
	tiles := draw.Tiles{Rows: 1, Cols: 3, PadX: 24, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 16}
	for i, chart := range []struct {
		title string
		value func(p *Point, seconds float64) float64
	}{
		{"Time (s)", func(_ *Point, seconds float64) float64 { return seconds }},
		{"Speed-up", speedup},
		{"Efficiency (%)", func(p *Point, seconds float64) float64 { return 100 * speedup(p, seconds) / times(p) }},
	} {
		var ideal, medians, runs plotter.XYs
		for j := range s.Points {
			p := &s.Points[j]
			at := func(seconds float64) plotter.XY { return plotter.XY{X: float64(p.Threads), Y: chart.value(p, seconds)} }
			ideal, medians = append(ideal, at(first.Seconds*s.growth(p)/times(p))), append(medians, at(p.Seconds))
			for _, r := range p.Runs {
				runs = append(runs, at(r.Seconds))
			}
		}
		p, err := newChart(chart.title, theme, ideal, medians, runs, i == 1)
		if err != nil {
			return err
		}
		p.Draw(tiles.At(c, i, 0))
	}
	return nil
}

func newChart(title string, theme *ink.Theme, ideal, medians, runs plotter.XYs, hasLegend bool) (*plot.Plot, error) {
	p := plot.New()
	style := func(text *draw.TextStyle, c color.RGBA) {
		text.Color, text.Font.Variant, text.Font.Size = c, "Sans", ink.TextSize
	}
	p.Title.Text, p.BackgroundColor, p.X.Label.Text, p.X.Scale = title, theme.Page, "threads", plot.LogScale{}
	style(&p.Title.TextStyle, theme.Text)
	style(&p.Legend.TextStyle, theme.Text)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color = theme.Faint, theme.Faint
		style(&axis.Label.TextStyle, theme.Faint)
		style(&axis.Tick.Label, theme.Text)
	}
	var ticks plot.ConstantTicks
	for _, xy := range slices.CompactFunc(slices.Clone(medians), func(a, b plotter.XY) bool { return a.X == b.X }) {
		ticks = append(ticks, plot.Tick{Value: xy.X, Label: digits(&xy.X)})
	}
	p.X.Tick.Marker = ticks

	dots, err := plotter.NewScatter(runs)
	if err != nil {
		return nil, err
	}
	dots.GlyphStyle = draw.GlyphStyle{Color: theme.Warning, Radius: 2.5, Shape: draw.CircleGlyph{}}
	best := &plotter.Line{XYs: ideal, LineStyle: draw.LineStyle{Color: theme.Faint, Width: 1, Dashes: []vg.Length{4, 3}}}
	measured := &plotter.Line{XYs: medians, LineStyle: draw.LineStyle{Color: theme.Accent, Width: 2}}
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: theme.Rule, Width: 1}}, best, measured, dots)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min/1.1, p.X.Max*1.1, 0, p.Y.Max*1.05
	if hasLegend {
		p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs, p.Legend.Padding = true, true, 8, -28, 4
		p.Legend.Add("ideal", best)
		p.Legend.Add("median", measured)
		p.Legend.Add("each run", dots)
	}
	return p, nil
}
