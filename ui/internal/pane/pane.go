// Package pane has the panels that show a trace: timelines, tables, the overview,
// What/Where and the tabs of the diagnosis.
//
// A pane holds no state of its own but the engine's answers. It puts its
// questions as it is painted, so a pane that is out of sight costs nothing, and
// paints the last answers until the next have come.
package pane

import (
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// A Pane shows one view.
type Pane interface {
	Object() fyne.CanvasObject
	// Sync follows a change of the model.
	Sync()
	// Busy reports whether an answer is still to come.
	Busy() bool
	// Stop abandons the questions of a pane that is no longer wanted.
	Stop()
}

// A Tool is what the next drag over a timeline does.
type Tool int

// The tools. All but Zoom serve one drag.
const (
	Zoom Tool = iota
	Measure
	ZoomIntoNew
)

// A Spot is what a right click has hit.
type Spot struct {
	Row   int      // -1 for none
	Value *float64 // of an entry of the legend
}

// An Env is what the panes share, and their way to the window around them.
type Env struct {
	Model *model.Model
	Tool  Tool

	// Hint shows what is under the pointer.
	Hint func(string)
	// Menu opens the menu of the selected view.
	Menu func(on *kit.Surface, at image.Point, spot Spot)
	// CursorMoved is told when the time under the pointer changes.
	CursorMoved func()
	// Legend lists the whole legend of the selected view.
	Legend func(on *kit.Surface)

	timelines []*Timeline
	cursor    cursor
	dragged   interface{ abandon() }
}

// A cursor is the moment under the pointer, which all timelines of its trace mark.
type cursor struct {
	trace *model.Trace
	time  int64
}

// New returns the pane of a view.
func (e *Env) New(t *model.Trace, v *model.View) Pane {
	if v.IsTable() {
		return newTable(e, t, v.ID)
	}
	p := newTimeline(e, t, v.ID)
	e.timelines = append(e.timelines, p)
	return p
}

// Arm chooses the tool.
func (e *Env) Arm(tool Tool) {
	e.Tool = tool
	e.Model.Say([...]string{
		Measure:     "Drag over a timeline to measure an interval. Esc cancels.",
		ZoomIntoNew: "Drag over a timeline to open that time in a new view. Esc cancels.",
	}[tool])
}

// Abandon gives up the drag or else the tool, and reports whether there was one.
func (e *Env) Abandon() bool {
	switch {
	case e.dragged != nil:
		e.dragged.abandon()
		e.dragged = nil
	case e.Tool != Zoom:
		e.Arm(Zoom)
	default:
		return false
	}
	return true
}

func (e *Env) moveCursor(c cursor) {
	e.cursor = c
	e.markAll()
	e.CursorMoved()
}

func (e *Env) markAll() {
	for _, p := range e.timelines {
		p.mark()
	}
}

func (e *Env) hint(parts ...string) {
	e.Hint(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ·  "))
}

// gutter returns the width of the row labels, which is the same for all the
// timelines of the main window so that their times line up.
func gutter(pen ink.Pen, t *model.Trace, views ...*model.View) (width int) {
	for _, v := range views {
		width = max(width, (&timeline.Picture{Info: t.Info(), View: &v.View.View}).LabelWidth(pen.Font))
	}
	return min(max(width, pen.Px(70)), pen.Area.Dx()/4)
}

// rightMargin leaves room for the last label of a ruler.
const rightMargin = 10

// A question is a view at a size.
type question struct {
	Snapshot *engine.Snapshot
	Size     image.Point
	View     timeline.View
}

// ask leaves out what only the painting needs, so that a change of it computes nothing.
func ask(s *engine.Snapshot, v timeline.View, size image.Point) question {
	v.Name, v.Names, v.RowNames, v.Style.Custom = "", nil, nil, nil
	return question{s, size, v}
}

// nextSnapshot returns the snapshot to ask. While a trace loads, each
// computation is let finish, or none would.
func nextSnapshot(held, latest *engine.Snapshot, busy bool) *engine.Snapshot {
	if busy && held != nil && !latest.Complete {
		return held
	}
	return latest
}

// An axis converts between times and the pixels of a plot.
type axis struct {
	model.Span
	plot image.Rectangle
}

func (a axis) part(x int) float64 {
	return max(0, min(1, float64(x-a.plot.Min.X)/float64(max(1, a.plot.Dx()))))
}

func (a axis) time(x int) int64 { return a.At(a.part(x)) }

// between returns the time from one pixel to another, which is never none.
func (a axis) between(x0, x1 int) model.Span {
	from := min(a.time(min(x0, x1)), a.To-1)
	return model.Span{From: from, To: max(from+1, a.time(max(x0, x1)))}
}

func (a axis) x(t int64) int {
	part := float64(t-a.From) / float64(max(1, a.Length()))
	return a.plot.Min.X + int(max(-1, min(part, 2))*float64(a.plot.Dx()))
}

// area returns the part of the plot that a span covers, at least one pixel wide.
func (a axis) area(s model.Span) image.Rectangle {
	left := a.x(s.From)
	return image.Rect(left, a.plot.Min.Y, max(left+1, a.x(s.To)), a.plot.Max.Y).Intersect(a.plot)
}

// frame returns the boxes that outline an area.
func frame(area image.Rectangle, thickness int, box kit.Box) (boxes []kit.Box) {
	if area.Empty() {
		return nil
	}
	outer := area.Inset(-thickness)
	for _, box.Area = range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, area.Min.Y)}, {image.Pt(outer.Min.X, area.Max.Y), outer.Max},
		{outer.Min, image.Pt(area.Min.X, outer.Max.Y)}, {image.Pt(area.Max.X, outer.Min.Y), outer.Max},
	} {
		boxes = append(boxes, box)
	}
	return boxes
}

// band returns the boxes that mark a chosen area.
func band(area image.Rectangle, thickness int) []kit.Box {
	accent := kit.Colors().Accent
	return append(frame(area, thickness, kit.Box{Fill: kit.Veil(accent, 1)}), kit.Box{Area: area, Fill: kit.Veil(accent, 0.22)})
}

// isClick reports whether a drag was only a click with a shaky hand.
func isClick(s *kit.Surface, d kit.Drag) bool {
	return image.Rectangle{d.From, d.To}.Canon().Size().In(image.Rect(0, 0, s.Px(4), s.Px(4)))
}

func holds(mods, key fyne.KeyModifier) bool { return mods&key != 0 }

// control is Ctrl, or on a Mac also Command.
const control = fyne.KeyModifierControl | fyne.KeyModifierShortcutDefault
