package x11

import (
	"image"
	"math"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/prvlens/prvlens/ui/internal/x11/queue"
	"github.com/prvlens/prvlens/ui/internal/x11/scene"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// Headless is the App with no X server, for tests. The test's goroutine is the
// UI goroutine: it calls Drain or Await in place of Run. Preferences and the
// clipboard are in memory. Fyne has one current app, so such tests are serial.
type Headless struct {
	*App
	timers []func()
}

// NewHeadless makes a Headless Fyne's current app.
func NewHeadless(scale float32) *Headless {
	h := &Headless{App: newApp("headless", scale, queue.New[any]())}
	h.driver.after = func(_ time.Duration, f func()) { h.timers = append(h.timers, f) }
	return h
}

// Drain runs what fyne.Do has queued and paints, until there is nothing left to do.
func (h *Headless) Drain() {
	for h.driver.handleWaiting() || h.driver.wantsFrame() {
		h.driver.paint()
	}
}

// Await drains, as workers call fyne.Do, until done returns true. It returns
// false if that has not happened in half a minute.
func (h *Headless) Await(done func() bool) bool {
	const (
		timeout = 30 * time.Second
		poll    = 20 * time.Millisecond
	)
	deadline := time.Now().Add(timeout)
	for time.Now().Before(deadline) {
		h.Drain()
		if done() {
			return true
		}
		select {
		case <-h.driver.inbox.Ready():
		case <-time.After(poll): // done may depend on more than the queue
		}
	}
	return false
}

// Stopped reports whether Run would have returned.
func (h *Headless) Stopped() bool { return h.driver.stopping() }

// User returns a simulated user of one of this app's windows.
func (h *Headless) User(w fyne.Window) *User { return &User{app: h, window: w.(*window)} }

// A User works the mouse and keyboard of one window, and drains after each
// act. Positions are on the canvas, in Fyne units.
type User struct {
	// Mods are held during every event.
	Mods   fyne.KeyModifier
	app    *Headless
	window *window
	at     image.Point
}

func (u *User) send(e wire.Event) {
	u.app.Drain()
	u.handle(e)
	u.app.Drain()
}

func (u *User) handle(e wire.Event) {
	if !u.window.closed {
		u.window.handle(e)
	}
}

func (u *User) pointer() wire.Pointer { return wire.Pointer{At: u.at, Mods: u.Mods} }

// Move moves the pointer to the pixel nearest to pos.
func (u *User) Move(pos fyne.Position) {
	scale := float64(u.window.canvas.Scale())
	x := math.Round(float64(pos.X) * scale)
	y := math.Round(float64(pos.Y) * scale)
	u.at = image.Pt(int(x), int(y))
	u.send(wire.Moved{Pointer: u.pointer()})
}

// Leave takes the pointer out of the window.
func (u *User) Leave() { u.send(wire.Left{}) }

// Press presses a button where the pointer is.
func (u *User) Press(b desktop.MouseButton) {
	u.send(wire.Button{Pointer: u.pointer(), Button: b, Down: true})
}

// Release releases a button where the pointer is.
func (u *User) Release(b desktop.MouseButton) { u.send(wire.Button{Pointer: u.pointer(), Button: b}) }

// Click clicks at pos, and lets the time for a second click pass.
func (u *User) Click(pos fyne.Position) { u.click(pos, desktop.MouseButtonPrimary, 1) }

// DoubleClick clicks twice at pos.
func (u *User) DoubleClick(pos fyne.Position) { u.click(pos, desktop.MouseButtonPrimary, 2) }

// RightClick clicks the secondary button at pos.
func (u *User) RightClick(pos fyne.Position) { u.click(pos, desktop.MouseButtonSecondary, 1) }

func (u *User) click(pos fyne.Position, b desktop.MouseButton, times int) {
	u.Move(pos)
	for range times {
		u.Press(b)
		u.Release(b)
	}
	for _, expire := range u.app.timers {
		expire()
	}
	u.app.timers = nil
	u.app.Drain()
}

// Drag drags with the primary button, in two steps.
func (u *User) Drag(from, to fyne.Position) {
	u.Move(from)
	u.Press(desktop.MouseButtonPrimary)
	u.Move(fyne.NewPos((from.X+to.X)/2, (from.Y+to.Y)/2))
	u.Move(to)
	u.Release(desktop.MouseButtonPrimary)
}

// Wheel turns the wheel at pos, by notches that are positive up and left.
func (u *User) Wheel(pos fyne.Position, dx, dy int) {
	u.Move(pos)
	u.send(wire.Wheel{Pointer: u.pointer(), Notches: image.Pt(dx, dy)})
}

// Key presses and releases a key that types no text, with mods held.
func (u *User) Key(name fyne.KeyName, mods fyne.KeyModifier) {
	if mods&fyne.KeyModifierShift != 0 {
		// An Entry watches the Shift key itself, not the modifiers.
		u.send(wire.Key{Name: desktop.KeyShiftLeft, Mods: u.Mods, Down: true})
		defer u.send(wire.Key{Name: desktop.KeyShiftLeft, Mods: u.Mods})
	}
	u.app.Drain()
	u.stroke(wire.Key{Name: name, Mods: u.Mods | mods})
	u.app.Drain()
	u.window.driver.mods = u.Mods
}

// Type types text, a key for each character. As with a fast typist, only the result is painted.
func (u *User) Type(text string) {
	u.app.Drain()
	for _, r := range text {
		key := wire.Key{Text: string(r), Mods: u.Mods}
		if r == ' ' {
			key.Name = fyne.KeySpace
		} else if ' ' < r && r <= '~' {
			key.Name = fyne.KeyName(strings.ToUpper(key.Text))
		}
		u.stroke(key)
	}
	u.app.Drain()
}

// stroke presses and releases a key, and paints nothing.
func (u *User) stroke(key wire.Key) {
	key.Down = true
	u.handle(key)
	key.Down = false
	u.handle(key)
}

// Close presses the window manager's close button.
func (u *User) Close() { u.send(wire.CloseRequested{}) }

// Capture returns the window's pixels.
func (u *User) Capture() *image.RGBA {
	u.app.Drain()
	return u.window.canvas.Capture().(*image.RGBA)
}

// Cursor returns the pointer's shape.
func (u *User) Cursor() desktop.Cursor { return u.window.pointer.cursor }

// Centre returns the middle of a visible object.
func (u *User) Centre(o fyne.CanvasObject) fyne.Position {
	u.app.Drain()
	pos, _ := u.window.canvas.locate(o)
	return pos.AddXY(o.Size().Width/2, o.Size().Height/2)
}

// Find returns a point on the topmost visible text that equals text.
func (u *User) Find(text string) (pos fyne.Position, found bool) {
	u.app.Drain()
	for n := range scene.Visible(u.window.canvas.roots()...) {
		if t, ok := n.Object.(*shapes.Text); ok && t.Text == text {
			size := t.Size().Max(t.MinSize()) // A text need not have been given a size.
			if middle := n.Pos.AddXY(size.Width/2, size.Height/2); n.Clip.Contains(middle) {
				pos = middle
				found = true
			}
		}
	}
	return pos, found
}
