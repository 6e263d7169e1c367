package x11

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/ui/internal/x11/scene"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// In Fyne units, and as in its own desktop driver.
const (
	dragThreshold = 2
	wheelStep     = 25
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
	tap     *tap // waiting to see if it is half of a double tap
}

// A gesture lasts from a press to its release. Its objects hear of that release
// wherever it happens.
type gesture struct {
	button    desktop.MouseButton
	pressed   scene.Node
	draggable scene.Node
	last      fyne.Position // where the press was, then the last Dragged
	dragging  bool
}

type tap struct {
	object fyne.CanvasObject
	event  fyne.PointEvent
}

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
	if root == nil || c.bar.isOpen() && c.bar.covers(p.pos) {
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

// follow returns n where it is now: what is dragged often moves.
func (p *pointer) follow(n scene.Node) scene.Node {
	if pos, ok := p.window.canvas.locate(n.Object); ok {
		n.Pos = pos
	}
	return n
}

func (p *pointer) track(e wire.Pointer) {
	p.pos, p.inside = p.window.canvas.position(e.At), true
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
	if delta.IsZero() || !g.dragging && near(p.pos, g.last, dragThreshold) {
		return
	}
	g.dragging, g.last = true, p.pos
	g.draggable.Object.(fyne.Draggable).Dragged(&fyne.DragEvent{PointEvent: p.point(p.follow(g.draggable)), Dragged: delta})
}

func near(a, b fyne.Position, limit float32) bool {
	d := a.Subtract(b)
	return max(d.X, -d.X, d.Y, -d.Y) <= limit
}

func (p *pointer) hover(moved bool) {
	n := p.find(is[desktop.Hoverable])
	switch over, _ := n.Object.(desktop.Hoverable); {
	case over != p.hovered:
		p.unhover()
		if p.hovered = over; over != nil {
			over.MouseIn(p.mouse(n, p.held))
		}
	case over != nil && moved:
		over.MouseMoved(p.mouse(n, p.held))
	}
	p.updateCursor()
}

// rehover is for when widgets may have moved under a still pointer. A menu that
// opens there is left alone, as the keyboard may be driving it.
func (p *pointer) rehover() {
	switch {
	case !p.inside || p.gesture != nil:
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
		p.release() // the real release went to someone who grabbed the pointer
	}
	switch g := p.gesture; {
	case g == nil && e.Down:
		p.press(e.Button)
	case g == nil:
	case g.button == e.Button:
		p.release()
	default: // a second button
		if o, ok := g.pressed.Object.(desktop.Mouseable); ok && e.Down {
			o.MouseDown(p.mouse(p.follow(g.pressed), e.Button))
		} else if ok {
			o.MouseUp(p.mouse(p.follow(g.pressed), e.Button))
		}
	}
}

func (p *pointer) press(button desktop.MouseButton) {
	const doubleTapReach = 8
	if t := p.tap; t != nil && (button != desktop.MouseButtonPrimary ||
		!near(p.pos, t.event.AbsolutePosition, doubleTapReach) || p.find(clickable).Object != t.object) {
		p.deliver(t)
	}
	g := &gesture{button: button, pressed: p.find(clickable), last: p.pos}
	if button != desktop.MouseButtonSecondary {
		g.draggable = p.find(is[fyne.Draggable])
	}
	p.gesture = g

	// Widgets take the focus themselves. A press elsewhere takes it away, but
	// the menu bar acts on what has it.
	c := p.window.canvas
	if focused, ok := c.Focused().(fyne.CanvasObject); ok && !is[*menuTitle](g.pressed.Object) &&
		p.find(func(o fyne.CanvasObject) bool { return o == focused }).Object == nil {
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
		p.click(&tap{n.Object, p.point(n)}, g.button)
	}
	p.rehover()
}

func (p *pointer) click(t *tap, button desktop.MouseButton) {
	double, waits := t.object.(fyne.DoubleTappable)
	switch {
	case button == desktop.MouseButtonSecondary:
		if o, ok := t.object.(fyne.SecondaryTappable); ok {
			o.TappedSecondary(&t.event)
		} else if c := p.window.canvas; t.object == c.Overlays().Top() {
			t.send() // either button dismisses a menu
		}
	case button != desktop.MouseButtonPrimary:
	case !waits:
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
