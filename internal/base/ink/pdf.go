package ink

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"io"
	"strings"

	"codeberg.org/go-pdf/fpdf"
)

// A Book is a PDF file, whose pages are painted in pixels.
type Book struct {
	pdf
	pen Pen
}

// NewBook starts a book with pages of a size, in which a pixel measures some points.
func NewBook(title string, size image.Point, points float64, theme *Theme, font *Font) *Book {
	page := fpdf.SizeType{Wd: float64(size.X) * points, Ht: float64(size.Y) * points}
	b := &Book{
		pdf: pdf{Fpdf: fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: page}), points: points, hasFont: map[Style]bool{}},
		pen: Pen{Area: image.Rectangle{Max: size}, Theme: theme, Font: font},
	}
	b.SetTitle(title, true)
	return b
}

// Page adds a page, and has paint draw it.
func (b *Book) Page(paint func(Pen) error) error {
	b.AddPage()
	return paintOn(b.pdf, b.pen, paint)
}

func writePDF(out io.Writer, p Pen, paint func(Pen) error) error {
	b := NewBook("", p.Area.Size(), 1, p.Theme, p.Font)
	if err := b.Page(paint); err != nil {
		return err
	}
	return b.Output(out)
}

type pdf struct {
	*fpdf.Fpdf
	points  float64
	hasFont map[Style]bool
}

func (s pdf) pt(pixels int) float64 { return float64(pixels) * s.points }

func (s pdf) fill(r image.Rectangle, c color.RGBA) {
	s.SetFillColor(int(c.R), int(c.G), int(c.B))
	s.Rect(s.pt(r.Min.X), s.pt(r.Min.Y), s.pt(r.Dx()), s.pt(r.Dy()), "F")
}

func (s pdf) stripes(r image.Rectangle, colors []color.RGBA) { eachRun(r, colors, s.fill) }

func (s pdf) bitmap(r image.Rectangle, asPNG []byte) {
	name := fmt.Sprint(len(asPNG), "-", crc32.ChecksumIEEE(asPNG))
	options := fpdf.ImageOptions{ImageType: "PNG"}
	s.RegisterImageOptionsReader(name, options, bytes.NewReader(asPNG))
	s.ImageOptions(name, s.pt(r.Min.X), s.pt(r.Min.Y), s.pt(r.Dx()), s.pt(r.Dy()), false, options, 0, "")
}

func (s pdf) line(_ image.Rectangle, l Segment, thickness float64, c color.RGBA, opacity float64) {
	s.SetDrawColor(int(c.R), int(c.G), int(c.B))
	s.SetLineWidth(thickness * s.points)
	s.SetAlpha(opacity, "Normal")
	s.Line(l.X0*s.points, l.Y0*s.points, l.X1*s.points, l.Y1*s.points)
	s.SetAlpha(1, "Normal")
}

func (s pdf) text(_ image.Rectangle, x, baseline int, c color.RGBA, f *Font, text string) {
	family := fmt.Sprint("text", f.style)
	if !s.hasFont[f.style] {
		s.AddUTF8FontFromBytes(family, "", f.ttf)
		s.hasFont[f.style] = true
	}
	s.SetFont(family, "", TextSize*f.scale*s.points)
	s.SetTextColor(int(c.R), int(c.G), int(c.B))
	s.Text(s.pt(x), s.pt(baseline), strings.Map(printable, text))
}

// printable replaces a rune that lies beyond fpdf's table of widths.
func printable(r rune) rune {
	if r > 0xffff {
		return '?'
	}
	return r
}
