package x11

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/ui/internal/x11/scene"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// These distances are in Fyne's units. dragThreshold and wheelStep match Fyne's desktop driver.
const (
	dragThreshold  = 2
	wheelStep      = 25
	doubleTapReach = 8
)

// A pointer turns the mouse events of a window into calls on its widgets.
type pointer struct {
	window  *window
	pos     fyne.Position
	inside  bool
	held    desktop.MouseButton
	hovered desktop.Hoverable
	cursor  desktop.Cursor
	gesture *gesture
	tap     *tap // the tap that may yet become half of a double tap
}

// A gesture lasts from a press to its release. Its objects get that release
// wherever it happens.
type gesture struct {
	button    desktop.MouseButton
	pressed   scene.Node
	draggable scene.Node
	last      fyne.Position // the position of the press, and then of the last call of Dragged
	dragging  bool
}

// A tap is a click on an object.
type tap struct {
	object fyne.CanvasObject
	event  fyne.PointEvent
}

// is reports whether an object is a T.
func is[T any](o fyne.CanvasObject) bool {
	_, ok := o.(T)
	return ok
}

func clickable(o fyne.CanvasObject) bool {
	switch o.(type) {
	case fyne.Tappable, fyne.SecondaryTappable, fyne.DoubleTappable, fyne.Focusable, desktop.Mouseable:
		return true
	}
	return false
}

// find returns the topmost match under the pointer. An overlay hides all below it.
func (p *pointer) find(match func(fyne.CanvasObject) bool) (found scene.Node) {
	c := p.window.canvas
	root := c.Overlays().Top()
	onMenuBar := c.bar.isOpen() && c.bar.covers(p.pos)
	if root == nil || onMenuBar {
		root = c.root
	}
	for n := range scene.Visible(root) {
		if match(n.Object) && n.Contains(p.pos) {
			found = n
		}
	}
	return found
}

func (p *pointer) point(n scene.Node) fyne.PointEvent {
	return fyne.PointEvent{AbsolutePosition: p.pos, Position: p.pos.Subtract(n.Pos)}
}

func (p *pointer) mouse(n scene.Node, button desktop.MouseButton) *desktop.MouseEvent {
	return &desktop.MouseEvent{PointEvent: p.point(n), Button: button, Modifier: p.window.driver.mods}
}

// follow returns n at its present position, since what is dragged often moves.
func (p *pointer) follow(n scene.Node) scene.Node {
	if pos, ok := p.window.canvas.locate(n.Object); ok {
		n.Pos = pos
	}
	return n
}

func (p *pointer) track(e wire.Pointer) {
	p.pos = p.window.canvas.position(e.At)
	p.inside = true
	p.window.driver.mods = e.Mods
}

func (p *pointer) move(e wire.Pointer) {
	p.track(e)
	g := p.gesture
	if g == nil || g.draggable.Object == nil {
		p.hover(true)
		return
	}
	delta := fyne.NewDelta(p.pos.Subtract(g.last).Components())
	if delta.IsZero() || (!g.dragging && near(p.pos, g.last, dragThreshold)) {
		return
	}
	g.dragging = true
	g.last = p.pos
	event := &fyne.DragEvent{PointEvent: p.point(p.follow(g.draggable)), Dragged: delta}
	g.draggable.Object.(fyne.Draggable).Dragged(event)
}

func near(a, b fyne.Position, limit float32) bool {
	d := a.Subtract(b)
	return max(d.X, -d.X, d.Y, -d.Y) <= limit
}

func (p *pointer) hover(moved bool) {
	n := p.find(is[desktop.Hoverable])
	over, _ := n.Object.(desktop.Hoverable)
	switch {
	case over != p.hovered:
		p.unhover()
		p.hovered = over
		if over != nil {
			over.MouseIn(p.mouse(n, p.held))
		}
	case over != nil && moved:
		over.MouseMoved(p.mouse(n, p.held))
	}
	p.updateCursor()
}

// rehover updates the hover after widgets may have moved under a still pointer. A menu
// that opens there is left alone, as the keyboard may be driving it.
func (p *pointer) rehover() {
	if !p.inside || p.gesture != nil {
		return
	}
	switch {
	case p.window.canvas.Overlays().Top() == nil:
		p.hover(false)
	case p.hovered != nil && p.find(is[desktop.Hoverable]).Object != p.hovered.(fyne.CanvasObject):
		p.unhover()
		p.updateCursor()
	}
}

func (p *pointer) unhover() {
	if was := p.hovered; was != nil {
		p.hovered = nil
		was.MouseOut()
	}
}

func (p *pointer) updateCursor() {
	var cursor desktop.Cursor = desktop.DefaultCursor
	if o, ok := p.find(is[desktop.Cursorable]).Object.(desktop.Cursorable); ok && o.Cursor() != nil {
		cursor = o.Cursor()
	}
	if cursor != p.cursor {
		p.cursor = cursor
		if p.window.native != nil {
			p.window.native.SetCursor(cursor)
		}
	}
}

func (p *pointer) leave() {
	p.inside = false
	if p.gesture == nil {
		p.unhover()
	}
}

// reset ends whatever the pointer was doing in a window that is going away.
func (p *pointer) reset() {
	g := p.gesture
	p.unhover()
	*p = pointer{window: p.window}
	if g != nil && g.dragging {
		g.draggable.Object.(fyne.Draggable).DragEnd()
	}
}

func (p *pointer) button(e wire.Button) {
	p.track(e.Pointer)
	if e.Down {
		p.held |= e.Button
	} else {
		p.held &^= e.Button
	}
	if g := p.gesture; e.Down && g != nil && g.button == e.Button {
		p.release() // The real release went to a program that grabbed the pointer.
	}
	switch {
	case p.gesture == nil:
		if e.Down {
			p.press(e.Button)
		}
	case p.gesture.button == e.Button:
		p.release()
	default:
		p.secondButton(e)
	}
}

// secondButton tells the pressed object of another button, during a gesture.
func (p *pointer) secondButton(e wire.Button) {
	o, ok := p.gesture.pressed.Object.(desktop.Mouseable)
	if !ok {
		return
	}
	event := p.mouse(p.follow(p.gesture.pressed), e.Button)
	if e.Down {
		o.MouseDown(event)
	} else {
		o.MouseUp(event)
	}
}

// repeats reports whether a press of a button here could make a double tap of t.
func (p *pointer) repeats(t *tap, button desktop.MouseButton) bool {
	return button == desktop.MouseButtonPrimary &&
		near(p.pos, t.event.AbsolutePosition, doubleTapReach) &&
		p.find(clickable).Object == t.object
}

// isOver reports whether the pointer is on an object.
func (p *pointer) isOver(target fyne.CanvasObject) bool {
	return p.find(func(o fyne.CanvasObject) bool { return o == target }).Object != nil
}

func (p *pointer) press(button desktop.MouseButton) {
	if p.tap != nil && !p.repeats(p.tap, button) {
		p.deliver(p.tap)
	}
	g := &gesture{button: button, pressed: p.find(clickable), last: p.pos}
	if button != desktop.MouseButtonSecondary {
		g.draggable = p.find(is[fyne.Draggable])
	}
	p.gesture = g

	// Widgets take the focus themselves. A press elsewhere takes it away, except
	// on the menu bar, whose items act on the focused widget.
	c := p.window.canvas
	focused, ok := c.Focused().(fyne.CanvasObject)
	if ok && !is[*menuTitle](g.pressed.Object) && !p.isOver(focused) {
		c.Unfocus()
	}
	if o, ok := g.pressed.Object.(desktop.Mouseable); ok {
		o.MouseDown(p.mouse(g.pressed, button))
	}
}

func (p *pointer) release() {
	g := p.gesture
	p.gesture = nil
	n := p.follow(g.pressed)
	if o, ok := n.Object.(desktop.Mouseable); ok {
		o.MouseUp(p.mouse(n, g.button))
	}
	switch {
	case g.dragging:
		g.draggable.Object.(fyne.Draggable).DragEnd()
	case n.Object != nil && p.find(clickable).Object == n.Object:
		p.click(&tap{object: n.Object, event: p.point(n)}, g.button)
	}
	p.rehover()
}

func (p *pointer) click(t *tap, button desktop.MouseButton) {
	switch button {
	case desktop.MouseButtonPrimary:
		p.primaryClick(t)
	case desktop.MouseButtonSecondary:
		if o, ok := t.object.(fyne.SecondaryTappable); ok {
			o.TappedSecondary(&t.event)
		} else if t.object == p.window.canvas.Overlays().Top() {
			t.send() // Either button dismisses a menu.
		}
	}
}

// primaryClick sends a tap at once, unless its object takes double taps: then it waits for a second.
func (p *pointer) primaryClick(t *tap) {
	double, takesDouble := t.object.(fyne.DoubleTappable)
	switch {
	case !takesDouble:
		t.send()
	case p.tap != nil:
		p.tap = nil
		double.DoubleTapped(&t.event)
	default:
		p.tap = t
		d := p.window.driver
		d.after(d.DoubleTapDelay(), func() { p.deliver(t) })
	}
}

// deliver sends a waiting tap as a single one, unless it has been dealt with.
func (p *pointer) deliver(t *tap) {
	if p.tap == t {
		p.tap = nil
		t.send()
	}
}

func (t *tap) send() {
	if o, ok := t.object.(fyne.Tappable); ok {
		o.Tapped(&t.event)
	}
}

func (p *pointer) wheel(e wire.Wheel) {
	p.track(e.Pointer)
	delta := fyne.NewDelta(float32(e.Notches.X*wheelStep), float32(e.Notches.Y*wheelStep))
	if e.Mods&fyne.KeyModifierShift != 0 && delta.DX == 0 {
		delta.DX, delta.DY = delta.DY, 0
	}
	if n := p.find(is[fyne.Scrollable]); n.Object != nil {
		n.Object.(fyne.Scrollable).Scrolled(&fyne.ScrollEvent{PointEvent: p.point(n), Scrolled: delta})
	}
}
