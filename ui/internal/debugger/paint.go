package debugger

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/debug"
	"github.com/prvlens/prvlens/internal/app/live/stack"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/numberset"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// barHeight is that of a heading, and of the status line.
const barHeight = 26

// A heading is the bar above a panel.
type heading struct {
	*kit.Surface
	title, note string
	reserved    float32 // the width of a button that lies on its right end
}

func newHeading() *heading {
	h := new(heading)
	h.Surface = kit.NewSurface(h.paint)
	h.Least = fyne.NewSize(0, barHeight)
	return h
}

func (h *heading) set(title, note string) {
	if title != h.title || note != h.note {
		h.title = title
		h.note = note
		h.Refresh()
	}
}

func (h *heading) paint(pen ink.Pen) {
	area := pen.Area
	pen.Fill(area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.04))
	pen.Fill(image.Rect(0, area.Max.Y-pen.Px(1), area.Max.X, area.Max.Y), pen.Theme.Rule)
	right := area.Max.X - pen.Px(8+int(h.reserved))
	x := pen.Text(pen.Px(8), pen.Middle(), pen.Theme.Text, pen.Fit(h.title, right-pen.Px(8))) + pen.Px(10)
	pen.Text(x, pen.Middle(), pen.Theme.Faint, pen.Fit(h.note, right-x))
}

// over returns a panel of the heading and a list, with something below them or nil.
func (h *heading) over(list *kit.List, below fyne.CanvasObject) fyne.CanvasObject {
	return container.NewBorder(h.Surface, below, nil, nil, list.Surface)
}

func statusColor(theme *ink.Theme, status debug.Status) color.RGBA {
	switch status {
	case debug.Running:
		return theme.Flag
	case debug.Stopped:
		return theme.Accent
	case debug.Crashed:
		return theme.PhysicalLine
	}
	return theme.Faint
}

// paintBadge writes some ranks on a colour, from x and in at most some width. It returns where the badge ends.
func paintBadge(pen ink.Pen, x, width int, ranks []int, c color.RGBA) int {
	margin := pen.Px(5)
	text := pen.FitStart(numberset.Format(ranks), width-2*margin)
	box := image.Rect(x, pen.Area.Min.Y+pen.Px(2), x+pen.Width(text)+2*margin, pen.Area.Max.Y-pen.Px(2))
	pen.Fill(box, c)
	pen.Text(x+margin, pen.Middle(), ink.TextOn(c), text)
	return box.Max.X
}

// paintDot paints a breakpoint's mark around x. One that does not always stop is a ring.
func paintDot(pen ink.Pen, x int, b debug.Breakpoint) {
	disc := func(radius int, c color.RGBA) {
		for y := -radius; y < radius; y++ {
			half := int(math.Round(math.Sqrt(float64(radius*radius) - math.Pow(float64(y)+0.5, 2))))
			pen.Fill(image.Rect(x-half, pen.Middle()+y, x+half, pen.Middle()+y+1), c)
		}
	}
	disc(pen.Px(5), pen.Theme.PhysicalLine)
	if b.Condition != "" || b.Ranks != nil {
		disc(pen.Px(3), pen.Theme.Page)
	}
}

// paintHandle paints a minus around x, or for what is closed a plus.
func paintHandle(pen ink.Pen, x int, isOpen bool) {
	y, arm, stroke := pen.Middle(), pen.Px(3), pen.Px(1)
	pen.Fill(image.Rect(x-arm, y, x+arm+stroke, y+stroke), pen.Theme.Text)
	if !isOpen {
		pen.Fill(image.Rect(x, y-arm, x+stroke, y+arm+stroke), pen.Theme.Text)
	}
}

// paintFrame writes a frame from x, with its place at the right edge. One without lines is faint.
func paintFrame(pen ink.Pen, x int, f stack.Frame) {
	c := pen.Theme.Text
	if f.Line == 0 {
		c = pen.Theme.Faint
	}
	place := pen.Fit(f.Place(), pen.Area.Dx()/2)
	end := pen.TextBefore(pen.Area.Max.X-pen.Px(10), pen.Middle(), pen.Theme.Faint, place) - pen.Px(8)
	pen.Text(x, pen.Middle(), c, pen.Fit(f.Function, end-x))
}

// describeFrame returns a frame with the whole path of its file, or with its library.
func describeFrame(f stack.Frame) string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("%s  ·  %s:%d", f.Function, f.File, f.Line)
	case f.Library != "":
		return f.Function + "  ·  " + f.Library
	}
	return f.Function
}

// scrollSideways has the wheel move the first column of a list, when it is turned sideways or with Shift.
func scrollSideways(list *kit.List, column *int) {
	const columnsPerNotch = 8
	scrollDown := list.OnWheel
	var columns kit.Steps
	list.OnWheel = func(at image.Point, right, up float64) {
		if kit.Mods()&fyne.KeyModifierShift != 0 {
			right, up = right-up, 0
		}
		*column = max(0, *column+columns.Add(columnsPerNotch*right))
		scrollDown(at, 0, up)
	}
}

func fromColumn(text string, column int) string {
	runes := []rune(text)
	return string(runes[min(column, len(runes)):])
}
