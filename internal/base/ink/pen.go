// Package ink draws the few shapes that timelines and tables are made of, into
// pixels, SVG or PDF. The window and the exports share all their painting code
// through it, so a saved picture is the one on screen.
package ink

import (
	"image"
	"image/color"
	"strings"
)

// A Pen draws within an area of a surface. Its font has caches, so it serves one goroutine.
type Pen struct {
	Area  image.Rectangle
	Theme *Theme
	*Font

	surface surface
}

// A surface takes shapes that the pen has already cut to its area.
type surface interface {
	fill(r image.Rectangle, c color.RGBA)
	// stripes fills each column of r with its colour, unless that is [Blank].
	stripes(r image.Rectangle, colors []color.RGBA)
	line(area image.Rectangle, s Segment, thickness float64, c color.RGBA, opacity float64)
	text(area image.Rectangle, x, baseline int, c color.RGBA, f *Font, text string)
}

// In returns a pen for a part of the area.
func (p Pen) In(r image.Rectangle) Pen {
	p.Area = r.Intersect(p.Area)
	return p
}

// Clear paints the whole area as empty page.
func (p Pen) Clear() { p.Fill(p.Area, p.Theme.Page) }

// Fill paints a rectangle.
func (p Pen) Fill(r image.Rectangle, c color.RGBA) {
	r = r.Intersect(p.Area)
	if !r.Empty() && c != Blank {
		p.surface.fill(r, c)
	}
}

// Outline paints the inner edge of a rectangle.
func (p Pen) Outline(r image.Rectangle, c color.RGBA) {
	w := p.Px(1)
	p.Fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+w), c)
	p.Fill(image.Rect(r.Min.X, r.Max.Y-w, r.Max.X, r.Max.Y), c)
	p.Fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+w, r.Max.Y), c)
	p.Fill(image.Rect(r.Max.X-w, r.Min.Y, r.Max.X, r.Max.Y), c)
}

// Stripes paints from top to bottom a colour for each column of the area.
func (p Pen) Stripes(top, bottom int, colors []color.RGBA) {
	if r := image.Rect(p.Area.Min.X, top, p.Area.Max.X, bottom).Intersect(p.Area); !r.Empty() {
		p.surface.stripes(r, colors)
	}
}

// A Segment is a straight line.
type Segment struct{ X0, Y0, X1, Y1 float64 }

// rightwards returns the segment with its left end first.
func (s Segment) rightwards() Segment {
	if s.X0 > s.X1 {
		return Segment{X0: s.X1, Y0: s.Y1, X1: s.X0, Y1: s.Y0}
	}
	return s
}

// slope returns the rise of a rightwards segment. It is finite for an upright one too.
func (s Segment) slope() float64 { return (s.Y1 - s.Y0) / max(s.X1-s.X0, 1e-9) }

// Line draws a smooth line, whose ends may lie any distance to the left or right.
func (p Pen) Line(s Segment, c color.RGBA, opacity float64) {
	s = s.rightwards()
	left, right := float64(p.Area.Min.X), float64(p.Area.Max.X)
	if s.X1 < left || s.X0 > right {
		return
	}
	slope := s.slope()
	if s.X0 < left {
		s.X0, s.Y0 = left, s.Y0+slope*(left-s.X0)
	}
	if s.X1 > right {
		s.X1, s.Y1 = right, s.Y1-slope*(s.X1-right)
	}
	p.surface.line(p.Area, s, float64(p.Px(1)), c, opacity)
}

// Text writes from x on, centred on y, and returns where it ended.
func (p Pen) Text(x, y int, c color.RGBA, text string) int {
	text = strings.Map(visible, text)
	if text != "" && !p.Area.Empty() {
		baseline := y + p.Px(TextSize)*3/8
		p.surface.text(p.Area, x, baseline, c, p.Font, text)
	}
	return x + p.Width(text)
}

// TextBefore writes up to x, centred on y, and returns where it began.
func (p Pen) TextBefore(x, y int, c color.RGBA, text string) int {
	x -= p.Width(text)
	p.Text(x, y, c, text)
	return x
}

// Middle returns the height that centres a line of text in the area.
func (p Pen) Middle() int { return (p.Area.Min.Y + p.Area.Max.Y) / 2 }

// Remark writes a line in the middle of the area, in place of what is missing there.
func (p Pen) Remark(c color.RGBA, text string) {
	text = p.Fit(text, p.Area.Dx()-p.Px(16))
	p.Text((p.Area.Min.X+p.Area.Max.X-p.Width(text))/2, p.Middle(), c, text)
}

// eachRun calls visit for each stretch of r in which the stripes have one colour.
func eachRun(r image.Rectangle, colors []color.RGBA, visit func(image.Rectangle, color.RGBA)) {
	start := 0
	for x := 1; x <= r.Dx(); x++ {
		if x == r.Dx() || colors[x] != colors[start] {
			if colors[start] != Blank {
				visit(image.Rect(r.Min.X+start, r.Min.Y, r.Min.X+x, r.Max.Y), colors[start])
			}
			start = x
		}
	}
}
