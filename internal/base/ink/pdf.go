package ink

import (
	"image"
	"image/color"
	"io"
	"strings"

	"codeberg.org/go-pdf/fpdf"
)

// A pdf is one page on which a pixel is a point.
type pdf struct{ *fpdf.Fpdf }

func writePDF(out io.Writer, p Pen, paint func(Pen) error) error {
	size := fpdf.SizeType{Wd: float64(p.Area.Dx()), Ht: float64(p.Area.Dy())}
	s := pdf{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size})}
	s.AddUTF8FontFromBytes("text", "", p.ttf)
	s.SetFont("text", "", TextSize*p.scale)
	s.AddPage()
	p.surface = s
	if err := paint(p); err != nil {
		return err
	}
	return s.Output(out)
}

func (s pdf) fill(r image.Rectangle, c color.RGBA) {
	s.SetFillColor(int(c.R), int(c.G), int(c.B))
	s.Rect(float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy()), "F")
}

func (s pdf) stripes(r image.Rectangle, colors []color.RGBA) { eachRun(r, colors, s.fill) }

func (s pdf) line(_ image.Rectangle, l Segment, thickness float64, c color.RGBA, opacity float64) {
	s.SetDrawColor(int(c.R), int(c.G), int(c.B))
	s.SetLineWidth(thickness)
	s.SetAlpha(opacity, "Normal")
	s.Line(l.X0, l.Y0, l.X1, l.Y1)
	s.SetAlpha(1, "Normal")
}

func (s pdf) text(_ image.Rectangle, x, baseline int, c color.RGBA, _ *Font, text string) {
	s.SetTextColor(int(c.R), int(c.G), int(c.B))
	s.Text(float64(x), float64(baseline), strings.Map(printable, text))
}

// printable replaces a rune that lies beyond fpdf's table of widths.
func printable(r rune) rune {
	if r > 0xffff {
		return '?'
	}
	return r
}
