// Package plots draws the pictures that have two numeric axes, with gonum/plot
// and in the colours of a theme.
package plots

import (
	"image"
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// At this resolution a point is a pixel.
const dotsPerInch = 72

// A Drawing puts one or more plots on a canvas.
type Drawing func(draw.Canvas, *ink.Theme) error

// Write writes the drawing as a page.
func (d Drawing) Write(out io.Writer, page ink.Page) error {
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
	if err := d.fill(draw.New(canvas), &page.Theme); err != nil {
		return err
	}
	_, err := canvas.WriteTo(out)
	return err
}

// Image returns the drawing as pixels, with text and lines enlarged by a scale.
func (d Drawing) Image(size image.Point, scale float64, theme *ink.Theme) (image.Image, error) {
	width, height := vg.Length(float64(size.X)/scale), vg.Length(float64(size.Y)/scale)
	canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(int(dotsPerInch*scale)))
	return canvas.Image(), d.fill(draw.New(canvas), theme)
}

func (d Drawing) fill(canvas draw.Canvas, theme *ink.Theme) error {
	canvas.SetColor(theme.Page)
	canvas.Fill(canvas.Path())
	return d(canvas, theme)
}

// New returns an empty plot in a theme.
func New(theme *ink.Theme) *plot.Plot {
	style := func(text *draw.TextStyle, c color.RGBA) {
		text.Color = c
		text.Font.Variant = "Sans"
		text.Font.Size = ink.TextSize
	}
	p := plot.New()
	p.BackgroundColor = theme.Page
	style(&p.Title.TextStyle, theme.Text)
	style(&p.Legend.TextStyle, theme.Text)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color = theme.Faint
		axis.Tick.Color = theme.Faint
		style(&axis.Label.TextStyle, theme.Faint)
		style(&axis.Tick.Label, theme.Text)
	}
	return p
}
