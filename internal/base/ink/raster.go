package ink

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/math/fixed"
)

// OnImage returns a pen for all of an image.
func OnImage(img *image.RGBA, theme *Theme, font *Font) Pen {
	return Pen{Area: img.Rect, Theme: theme, Font: font, surface: raster{img}}
}

// A raster is a surface of pixels.
type raster struct{ *image.RGBA }

func (s raster) row(r image.Rectangle, y int) []byte {
	return s.Pix[s.PixOffset(r.Min.X, y):s.PixOffset(r.Max.X, y)]
}

// repeat copies the top row of a rectangle over the rest.
func (s raster) repeat(r image.Rectangle) {
	top := s.row(r, r.Min.Y)
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(s.row(r, y), top)
	}
}

func (s raster) fill(r image.Rectangle, c color.RGBA) {
	for row := s.row(r, r.Min.Y); len(row) >= 4; row = row[4:] {
		*(*[4]byte)(row) = [4]byte{c.R, c.G, c.B, c.A}
	}
	s.repeat(r)
}

func (s raster) stripes(r image.Rectangle, colors []color.RGBA) {
	row := s.row(r, r.Min.Y)
	for x, c := range colors[:r.Dx()] {
		if c != Blank {
			*(*[4]byte)(row[4*x:]) = [4]byte{c.R, c.G, c.B, c.A}
		}
	}
	s.repeat(r)
}

func (s raster) line(area image.Rectangle, l Segment, thickness float64, c color.RGBA, opacity float64) {
	// A steep line is drawn with x and y exchanged, so that each step is along its longer side.
	steep := math.Abs(l.Y1-l.Y0) > math.Abs(l.X1-l.X0)
	if steep {
		l = Segment{X0: l.Y0, Y0: l.X0, X1: l.Y1, Y1: l.X1}
	}
	l = l.rightwards()
	slope := l.slope()
	for x := math.Floor(l.X0); x < l.X1; x++ {
		top := l.Y0 + slope*(x+0.5-l.X0) - thickness/2
		for y := math.Floor(top); y < top+thickness; y++ {
			at := image.Pt(int(x), int(y))
			if steep {
				at = image.Pt(at.Y, at.X)
			}
			if at.In(area) {
				covered := min(y+1, top+thickness) - max(y, top)
				s.blend(at, c, int(256*opacity*covered))
			}
		}
	}
}

// blend moves a pixel some 256ths of the way to a colour.
func (s raster) blend(at image.Point, c color.RGBA, part int) {
	pixel := (*[3]byte)(s.Pix[s.PixOffset(at.X, at.Y):])
	for i, to := range [...]uint8{c.R, c.G, c.B} {
		pixel[i] += uint8((int(to) - int(pixel[i])) * part >> 8)
	}
}

func (s raster) text(area image.Rectangle, x, baseline int, c color.RGBA, f *Font, text string) {
	paint := image.NewUniform(c)
	dot := fixed.I(x)
	for _, r := range text {
		mask := f.glyph(r, dot)
		origin := image.Pt(dot.Floor(), baseline)
		to := mask.Rect.Add(origin).Intersect(area)
		draw.DrawMask(s.RGBA, to, paint, image.Point{}, mask, to.Min.Sub(origin), draw.Over)
		dot += f.advance(r)
	}
}
