package kit

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// Pointer holds a [Surface]'s handlers for the mouse. Any of them may be nil.
type Pointer struct {
	// OnPress comes before a click, a menu or a drag.
	OnPress, OnClick, OnMenu func(image.Point)
	// OnHover gets [Outside] when the pointer leaves.
	OnHover func(image.Point)
	OnDrag  func(Drag)
	// OnWheel gets the distance turned, in notches, in one direction at a time.
	// A trackpad sends small parts of a notch, which [Steps] can add up.
	OnWheel func(at image.Point, right, up float64)

	// Shape, unless nil, is that of the pointer.
	Shape desktop.Cursor

	// KeepsFocus keeps a press from taking the focus from another widget.
	KeepsFocus bool

	drag      Drag
	abandoned bool
}

// Outside is where the pointer is after it has left.
var Outside = image.Pt(-1, -1)

// A Drag is a movement with the primary button held.
type Drag struct {
	From, To image.Point
	Mods     fyne.KeyModifier // at the press
	Ended    bool
}

// Mods returns the modifier keys that are held.
func Mods() fyne.KeyModifier {
	if d, ok := fyne.CurrentApp().Driver().(desktop.Driver); ok {
		return d.CurrentKeyModifiers()
	}
	return 0
}

func call(f func(image.Point), p image.Point) {
	if f != nil {
		f(p)
	}
}

// Cursor implements [desktop.Cursorable].
func (s *Surface) Cursor() desktop.Cursor {
	if s.Shape == nil {
		return desktop.DefaultCursor
	}
	return s.Shape
}

// MouseDown implements [desktop.Mouseable].
func (s *Surface) MouseDown(e *desktop.MouseEvent) {
	if c := s.Canvas(); c != nil && s.KeepsFocus {
		restoreFocus(c)
	} else if c != nil {
		c.Unfocus()
	}
	at := s.pixel(e.Position)
	s.drag = Drag{From: at, To: at, Mods: e.Modifier}
	s.abandoned = false
	call(s.OnPress, at)
}

// MouseUp implements [desktop.Mouseable].
func (s *Surface) MouseUp(*desktop.MouseEvent) {
	if c := s.Canvas(); c != nil && s.KeepsFocus {
		restoreFocus(c)
	}
}

// restoreFocus gives the focus back after the present event, since Fyne's driver
// takes it away at every press and release. What the event has focused or opened stays.
func restoreFocus(c fyne.Canvas) {
	focused := c.Focused()
	overlay := c.Overlays().Top()
	fyne.Do(func() {
		if focused != nil && c.Focused() == nil && c.Overlays().Top() == overlay {
			c.Focus(focused)
		}
	})
}

// Tapped implements [fyne.Tappable].
func (s *Surface) Tapped(e *fyne.PointEvent) { call(s.OnClick, s.pixel(e.Position)) }

// TappedSecondary implements [fyne.SecondaryTappable].
func (s *Surface) TappedSecondary(e *fyne.PointEvent) { call(s.OnMenu, s.pixel(e.Position)) }

// MouseIn implements [desktop.Hoverable].
func (s *Surface) MouseIn(e *desktop.MouseEvent) { s.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (s *Surface) MouseMoved(e *desktop.MouseEvent) { call(s.OnHover, s.pixel(e.Position)) }

// MouseOut implements [desktop.Hoverable].
func (s *Surface) MouseOut() { call(s.OnHover, Outside) }

// Dragged implements [fyne.Draggable].
func (s *Surface) Dragged(e *fyne.DragEvent) {
	s.drag.To = s.pixel(e.Position)
	s.reportDrag()
}

// DragEnd implements [fyne.Draggable].
func (s *Surface) DragEnd() {
	s.drag.Ended = true
	s.reportDrag()
}

func (s *Surface) reportDrag() {
	if s.OnDrag != nil && !s.abandoned {
		s.OnDrag(s.drag)
	}
}

// Abandon ignores the rest of the drag.
func (s *Surface) Abandon() { s.abandoned = true }
