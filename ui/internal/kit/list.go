package kit

import (
	"image"
	"math"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A List shows any number of painted lines, of which only those in sight cost time.
type List struct {
	*Surface
	Length int
	Marked int    // the line that stands out, or -1
	Empty  string // shown in place of no lines

	PaintLine func(pen ink.Pen, line int)
	// OnLine and OnLineMenu get clicks, and may be nil.
	OnLine, OnLineMenu func(line int, at image.Point)

	first, hovered, revealed int
	turned                   float64 // what the wheel has added to first, below a line
	centres                  bool
	area                     image.Rectangle
}

// LineHeight is that of a list's lines at scale 1.
const LineHeight = 20

// NewList returns an empty list.
func NewList(paintLine func(pen ink.Pen, line int)) *List {
	l := &List{PaintLine: paintLine, Marked: -1, hovered: -1, revealed: -1}
	l.Surface = NewSurface(l.paint)
	l.OnClick = func(at image.Point) { l.click(l.OnLine, at) }
	l.OnMenu = func(at image.Point) { l.click(l.OnLineMenu, at) }
	l.OnHover = func(at image.Point) {
		l.hovered = l.LineAt(at)
		l.markHovered()
	}
	l.OnWheel = func(_ image.Point, _, up float64) {
		lines, rest := math.Modf(l.turned - 3*up)
		l.turned = rest
		l.ScrollTo(l.first + int(lines))
	}
	l.OnDrag = func(d Drag) {
		if d.From.X >= l.area.Max.X-l.Px(14) && !l.area.Empty() {
			l.ScrollTo(d.To.Y*l.Length/l.area.Dy() - l.Page()/2)
		} else if d.Ended && l.LineAt(d.From) == l.LineAt(d.To) { // a shaky click
			l.OnClick(d.To)
		}
	}
	return l
}

// Page returns how many lines fit.
func (l *List) Page() int { return max(1, l.area.Dy()/l.Px(LineHeight)) }

// ScrollTo puts a line at the top.
func (l *List) ScrollTo(first int) {
	l.first, l.hovered = first, -1
	l.markHovered()
	l.Refresh()
}

// Centre marks a line, and has it painted in the middle.
func (l *List) Centre(line int) { l.Marked, l.centres = line, true }

// Line returns the pixels of a line.
func (l *List) Line(line int) image.Rectangle {
	top := (line - l.first) * l.Px(LineHeight)
	return image.Rect(0, top, l.area.Max.X, top+l.Px(LineHeight))
}

// LineAt returns the line that holds a pixel, or -1.
func (l *List) LineAt(p image.Point) int {
	if line := l.first + p.Y/l.Px(LineHeight); p.In(l.area) && line < l.Length {
		return line
	}
	return -1
}

func (l *List) click(handle func(int, image.Point), at image.Point) {
	if line := l.LineAt(at); line >= 0 && handle != nil {
		handle(line, at)
	}
}

func (l *List) markHovered() {
	box := Box{Fill: Veil(Colors().Text, 0.07)}
	if l.hovered >= 0 && l.OnLine != nil {
		box.Area = l.Line(l.hovered).Intersect(l.area)
	}
	l.SetBoxes([]Box{box})
}

func (l *List) paint(pen ink.Pen) {
	l.area = pen.Area
	if l.centres {
		l.first, l.centres = l.Marked-l.Page()/2, false
	}
	if l.Marked != l.revealed && l.Marked >= 0 {
		l.first = max(min(l.first, l.Marked), l.Marked-l.Page()+1)
	}
	l.first, l.revealed = max(0, min(l.first, l.Length-l.Page())), l.Marked
	if l.Length == 0 {
		pen.Remark(pen.Theme.Faint, l.Empty)
	}
	for line := l.first; line < min(l.Length, l.first+l.Page()); line++ {
		if line == l.Marked {
			pen.Fill(l.Line(line), ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.22))
		}
		l.PaintLine(pen.In(l.Line(line)), line)
	}
	if hidden := l.Length - l.Page(); hidden > 0 {
		size := max(pen.Px(16), l.area.Dy()*l.Page()/l.Length)
		top := (l.area.Dy() - size) * l.first / hidden
		pen.Fill(image.Rect(l.area.Max.X-pen.Px(4), top, l.area.Max.X, top+size), ink.Mix(pen.Theme.Page, pen.Theme.Faint, 0.6))
	}
}

// CheckBox paints a box that begins at x, and returns where its label may begin.
func CheckBox(pen ink.Pen, x int, checked bool) int {
	box := image.Rect(x, pen.Middle()-pen.Px(5), x+pen.Px(11), pen.Middle()+pen.Px(6))
	if pen.Outline(box, pen.Theme.Faint); checked {
		pen.Fill(box, pen.Theme.Accent)
		at := func(x, y float64) (float64, float64) {
			return float64(box.Min.X) + x*float64(box.Dx()), float64(box.Min.Y) + y*float64(box.Dy())
		}
		x0, y0 := at(0.2, 0.5)
		x1, y1 := at(0.42, 0.75)
		x2, y2 := at(0.82, 0.25)
		pen.Line(ink.Segment{X0: x0, Y0: y0, X1: x1, Y1: y1}, pen.Theme.Page, 1)
		pen.Line(ink.Segment{X0: x1, Y0: y1, X1: x2, Y1: y2}, pen.Theme.Page, 1)
	}
	return box.Max.X + pen.Px(7)
}
