// Package pane has the panels that show a trace: timelines, tables, the overview,
// What/Where and the tabs of the diagnosis.
//
// A pane holds no state of its own but the engine's answers. It puts its
// questions as it is painted, so a pane that is out of sight costs nothing, and
// paints the last answers until the next have come.
package pane

import (
	"errors"
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/figure"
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
	// Exports lists what of it can be saved or copied, the main thing first.
	Exports() []figure.Export
}

// A Tool is what the next drag over a timeline does.
type Tool int

// The tools. All but Zoom serve one drag.
const (
	Zoom Tool = iota
	Measure
	ZoomIntoNew
)

// toolHints tells the user what to do with each tool that has been chosen.
var toolHints = map[Tool]string{
	Measure:     "Drag over a timeline to measure an interval. Esc cancels.",
	ZoomIntoNew: "Drag over a timeline to open that time in a new view. Esc cancels.",
}

// A Spot is what a right click has hit.
type Spot struct {
	Row   int      // the object whose label was hit, or NoRow
	Value *float64 // the value whose entry in the legend was hit, or nil
}

// NoRow is the row of a spot that is on no label.
const NoRow = -1

// An Env is what the panes share, and their way to the window around them.
type Env struct {
	Model *model.Model
	Tool  Tool

	// Hint shows what is under the pointer.
	Hint func(string)
	// Menu opens the menu of the selected view. It may be nil if there are only timelines.
	Menu func(on *kit.Surface, at image.Point, spot Spot)

	// The remaining exported fields are optional.

	// CursorMoved is called when the time under the pointer changes.
	CursorMoved func()
	// Legend lists the whole legend of the selected view.
	Legend func(on *kit.Surface)
	// Resize gets the height to which the lower edge of a docked timeline is dragged.
	Resize func(t *model.Trace, id int, height float32)
	// Drop gets how far below its top the header of a docked timeline was dragged.
	Drop func(t *model.Trace, id int, distance float32)
	// LabelWidth fixes the width of the timelines' row labels, at scale 1.
	LabelWidth int
	// Restyle may change the colours that a timeline is painted in. That computes nothing anew.
	Restyle func(*Timeline, *timeline.Style)
	// PictureChanged is called when a timeline has a new answer.
	PictureChanged func()

	timelines []*Timeline
	profiles  map[*model.Trace]*profileFuture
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
	return e.NewTimeline(t, v.ID)
}

// Arm chooses the tool.
func (e *Env) Arm(tool Tool) {
	e.Tool = tool
	e.Model.Say(toolHints[tool])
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
	if e.CursorMoved != nil {
		e.CursorMoved()
	}
}

func (e *Env) markAll() {
	for _, p := range e.timelines {
		p.mark()
	}
}

func (e *Env) hint(parts ...string) {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	e.Hint(strings.Join(parts, "  ·  "))
}

// gutter returns the width of the row labels, which is the same for all the
// timelines of the main window so that their times line up.
func (e *Env) gutter(pen ink.Pen, t *model.Trace, views ...*model.View) (width int) {
	if e.LabelWidth > 0 {
		return pen.Px(e.LabelWidth)
	}
	for _, v := range views {
		picture := timeline.Picture{Info: t.Info(), View: &v.View.View}
		width = max(width, picture.LabelWidth(pen.Font))
	}
	const minWidth = 70
	return min(max(width, pen.Px(minWidth)), pen.Area.Dx()/4)
}

// rightMargin leaves room for the last label of a ruler.
const rightMargin = 10

// A question is a view at a size.
type question struct {
	Snapshot *engine.Snapshot
	Size     image.Point
	View     timeline.View
}

// newQuestion leaves out of the view what only the painting needs, so that a
// new name or colour computes nothing.
func newQuestion(s *engine.Snapshot, v timeline.View, size image.Point) question {
	v.Name = ""
	v.Names = nil
	v.RowNames = nil
	v.Style.Custom = nil
	return question{Snapshot: s, Size: size, View: v}
}

// nextSnapshot returns the snapshot to ask. While a trace loads, a computation
// keeps its snapshot, or each new snapshot would cancel it.
func nextSnapshot(held, latest *engine.Snapshot, busy bool) *engine.Snapshot {
	if busy && held != nil && !latest.Complete {
		return held
	}
	return latest
}

// explain returns the text that stands in place of an answer that failed.
func explain(err error) string {
	if errors.Is(err, engine.ErrCancelled) {
		return "Cancelled. Resume, in the status bar, computes it."
	}
	return err.Error()
}

// isClick reports whether a drag was so short that the user meant a click.
func isClick(s *kit.Surface, d kit.Drag) bool {
	const maxSlip = 4
	moved := image.Rectangle{Min: d.From, Max: d.To}.Canon()
	return moved.Dx() < s.Px(maxSlip) && moved.Dy() < s.Px(maxSlip)
}

func holds(mods, key fyne.KeyModifier) bool { return mods&key != 0 }

// control is Ctrl, or on a Mac also Command.
const control = fyne.KeyModifierControl | fyne.KeyModifierShortcutDefault

const (
	// wheelZoom scales a span for each step of the wheel.
	wheelZoom = 0.8
	// wheelPan is the part of a span that a sideways step of the wheel moves it by.
	wheelPan = 0.1
)
