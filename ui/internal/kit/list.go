package kit

import (
	"image"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// A List shows any number of painted lines, of which only those in sight cost time.
type List struct {
	*Surface
	Length int
	Marked int    // the line that stands out, or -1
	Empty  string // the remark that a list without lines shows

	PaintLine func(pen ink.Pen, line int)
	// OnLine and OnLineMenu get clicks, and may be nil.
	OnLine, OnLineMenu func(line int, at image.Point)

	first         int // the line at the top
	hovered       int // the line under the pointer, or -1
	revealed      int // the marked line that was last scrolled into sight
	wheelLines    Steps
	centrePending bool // the next painting puts the marked line in the middle
	area          image.Rectangle
}

// LineHeight is the height of a list's lines at scale 1.
const LineHeight = 20

const (
	linesPerNotch = 3
	// scrollZone is the width, at the right edge, in which a drag scrolls.
	scrollZone = 14
)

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
	l.OnWheel = l.onWheel
	l.OnDrag = l.onDrag
	return l
}

func (l *List) onWheel(_ image.Point, _, up float64) {
	l.ScrollTo(l.first + l.wheelLines.Add(-linesPerNotch*up))
}

func (l *List) onDrag(d Drag) {
	switch {
	case d.From.X >= l.area.Max.X-l.Px(scrollZone) && !l.area.Empty():
		middle := d.To.Y * l.Length / l.area.Dy()
		l.ScrollTo(middle - l.Page()/2)
	case d.Ended && l.LineAt(d.From) == l.LineAt(d.To):
		// A drag within one line is a click during which the pointer moved.
		l.OnClick(d.To)
	}
}

// Page returns how many lines fit.
func (l *List) Page() int { return max(1, l.area.Dy()/l.Px(LineHeight)) }

// ScrollTo puts a line at the top.
func (l *List) ScrollTo(first int) {
	l.first = first
	l.hovered = -1
	l.markHovered()
	l.Refresh()
}

// Centre marks a line, and has it painted in the middle.
func (l *List) Centre(line int) {
	l.Marked = line
	l.centrePending = true
}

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
	l.settleScroll()
	if l.Length == 0 {
		pen.Remark(pen.Theme.Faint, l.Empty)
	}
	for line := l.first; line < min(l.Length, l.first+l.Page()); line++ {
		if line == l.Marked {
			pen.Fill(l.Line(line), ink.Mix(pen.Theme.Page, pen.Theme.Accent, 0.22))
		}
		l.PaintLine(pen.In(l.Line(line)), line)
	}
	l.paintScrollBar(pen)
}

// settleScroll brings a newly marked line into sight, and keeps the page within the list.
func (l *List) settleScroll() {
	if l.centrePending {
		l.first = l.Marked - l.Page()/2
		l.centrePending = false
	}
	if l.Marked != l.revealed && l.Marked >= 0 {
		l.first = max(min(l.first, l.Marked), l.Marked-l.Page()+1)
	}
	l.revealed = l.Marked
	l.first = max(0, min(l.first, l.Length-l.Page()))
}

func (l *List) paintScrollBar(pen ink.Pen) {
	hidden := l.Length - l.Page()
	if hidden <= 0 {
		return
	}
	size := max(pen.Px(16), l.area.Dy()*l.Page()/l.Length)
	top := (l.area.Dy() - size) * l.first / hidden
	thumb := image.Rect(l.area.Max.X-pen.Px(4), top, l.area.Max.X, top+size)
	pen.Fill(thumb, ink.Mix(pen.Theme.Page, pen.Theme.Faint, 0.6))
}

// CheckBox paints a box that begins at x, and returns where its label may begin.
func CheckBox(pen ink.Pen, x int, checked bool) int {
	box := image.Rect(x, pen.Middle()-pen.Px(5), x+pen.Px(11), pen.Middle()+pen.Px(6))
	pen.Outline(box, pen.Theme.Faint)
	if checked {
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
