package x11

import (
	"image"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/ui/internal/x11/paint"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// maxSide keeps coordinates well within the protocol's 16 bits.
const maxSide = 16384

// A window is a [fyne.Window]. It has an X window only while it is shown.
type window struct {
	driver   *driver
	canvas   *canvas
	pointer  pointer
	keyboard keyboard

	native   *wire.Window // nil while hidden, or if headless
	traits   wire.Traits
	inFlight int               // how many frames the server has yet to confirm
	damage   []image.Rectangle // the areas that are painted, but not yet sent

	icon, drawnIcon              fyne.Resource
	shown, closed, master, fixed bool
	onClosed, closeIntercept     func()
}

func newWindow(d *driver, title string) *window {
	w := &window{driver: d, traits: wire.Traits{Title: title, Class: d.app.id}}
	w.canvas = newCanvas(w)
	w.pointer.window = w
	w.keyboard.window = w
	return w
}

func (w *window) Canvas() fyne.Canvas            { return w.canvas }
func (w *window) Clipboard() fyne.Clipboard      { return w.driver.app.clipboard }
func (w *window) Content() fyne.CanvasObject     { return w.canvas.Content() }
func (w *window) SetContent(o fyne.CanvasObject) { w.canvas.SetContent(o) }
func (w *window) Padded() bool                   { return w.canvas.padded }
func (w *window) MainMenu() *fyne.MainMenu       { return w.canvas.bar.menu }
func (w *window) SetMaster()                     { w.master = true }
func (w *window) SetOnClosed(f func())           { w.onClosed = f }
func (w *window) SetCloseIntercept(f func())     { w.closeIntercept = f }

func (w *window) SetPadded(padded bool) {
	w.canvas.padded = padded
	w.canvas.layOutRoot()
}

func (w *window) SetMainMenu(m *fyne.MainMenu) {
	w.canvas.bar.setMenu(m)
	w.canvas.layOutRoot()
}

func (w *window) Title() string    { return w.traits.Title }
func (w *window) FullScreen() bool { return w.traits.FullScreen }
func (w *window) FixedSize() bool  { return w.fixed }

// The setters below ask for a frame, since a window's traits reach the server with the next one.

func (w *window) SetTitle(title string) {
	w.traits.Title = title
	w.canvas.SetDirty()
}

func (w *window) SetFullScreen(full bool) {
	w.traits.FullScreen = full
	w.canvas.SetDirty()
}

func (w *window) SetFixedSize(fixed bool) {
	w.fixed = fixed
	w.canvas.SetDirty()
}

func (w *window) SetIcon(icon fyne.Resource) {
	w.icon = icon
	w.canvas.SetDirty()
}

func (w *window) Icon() fyne.Resource {
	if w.icon == nil {
		return w.driver.app.icon
	}
	return w.icon
}

// SetOnDropped does nothing: over ssh, a dropped file is on another machine.
func (w *window) SetOnDropped(func(fyne.Position, []fyne.URI)) {}

func (w *window) Resize(size fyne.Size) {
	w.resize(w.pixels(size.Max(w.canvas.root.MinSize())))
}

// pixels converts the size of a window, keeping it within the screen.
func (w *window) pixels(size fyne.Size) image.Point {
	limit := image.Pt(maxSide, maxSide)
	if w.driver.conn != nil {
		limit = w.driver.conn.ScreenSize()
	}
	x, y := w.canvas.PixelCoordinateForPosition(fyne.NewPos(size.Components()))
	return image.Pt(max(1, min(x, limit.X)), max(1, min(y, limit.Y)))
}

func (w *window) resize(size image.Point) {
	if size == w.canvas.pixels {
		return
	}
	w.canvas.resize(size)
	if w.native != nil {
		if w.fixed {
			// The window manager refuses a size that is outside the limits.
			w.traits.Min, w.traits.Max = size, size
			w.native.SetTraits(w.traits)
		}
		w.native.Resize(size)
	}
}

func (w *window) CenterOnScreen() {
	w.traits.Centred = true
	if w.native != nil {
		w.native.Centre(w.canvas.pixels)
	}
}

func (w *window) RequestFocus() {
	if w.native != nil {
		w.native.Raise()
	}
}

func (w *window) Show() {
	if w.shown || w.closed {
		return
	}
	w.shown = true
	w.updateTraits()
	if conn := w.driver.conn; conn != nil {
		w.native = conn.NewWindow(w.canvas.pixels, background(), w.traits)
	}
	w.canvas.SetDirty()
}

func (w *window) ShowAndRun() {
	w.Show()
	w.driver.Run()
}

func (w *window) Hide() {
	if w.native != nil {
		w.native.Destroy()
	}
	w.native = nil
	w.shown = false
	w.inFlight = 0
	w.damage = nil
	w.pointer.reset()
	w.keyboard.releaseAll()
}

func (w *window) Close() {
	if w.closed {
		return
	}
	w.closed = true
	w.Hide()
	w.driver.remove(w)
	call(w.onClosed)
	w.canvas.release()
	if w.master || len(w.driver.windows) == 0 {
		w.driver.Quit()
	}
}

func (w *window) handle(event wire.Event) {
	switch e := event.(type) {
	case wire.Moved:
		w.pointer.move(e.Pointer)
	case wire.Left:
		w.pointer.leave()
	case wire.Button:
		w.driver.activate(w)
		w.pointer.button(e)
	case wire.Wheel:
		w.pointer.wheel(e)
	case wire.Key:
		w.driver.activate(w)
		w.keyboard.key(e)
	case wire.Focused:
		w.keyboard.focus(e.In)
	case wire.Resized:
		w.canvas.resize(image.Pt(min(e.Size.X, maxSide), min(e.Size.Y, maxSide)))
	case wire.Exposed:
		w.native.Repair(e.Area)
	case wire.Presented:
		w.inFlight--
	case wire.CloseRequested:
		if w.closeIntercept != nil {
			w.closeIntercept()
		} else {
			w.Close()
		}
	}
}

func (w *window) wantsFrame() bool {
	return w.shown && w.inFlight < maxInFlight && w.canvas.dirty.Load()
}

// present paints a frame, and sends what has changed.
func (w *window) present() {
	w.updateTraits()
	frame := w.render()
	if w.native != nil {
		w.native.SetTraits(w.traits)
		if w.native.Present(frame, w.damage, background()) {
			w.inFlight++
		}
	}
	w.damage = nil
	w.pointer.rehover()
}

// render brings the frame up to date.
func (w *window) render() *image.RGBA {
	frame, damage := w.canvas.paint()
	if w.damage != nil {
		// A capture came between two frames, and its damage has not been sent.
		damage = []image.Rectangle{frame.Rect}
	}
	w.damage = damage
	return frame
}

// updateTraits follows the icon, and grows the window when its content has grown.
func (w *window) updateTraits() {
	if icon := w.Icon(); icon != w.drawnIcon && w.driver.conn != nil {
		w.drawnIcon = icon
		w.traits.Icon = paint.Icon(icon)
	}
	minSize := w.pixels(w.canvas.root.MinSize())
	size := w.canvas.pixels
	if minSize != w.traits.Min {
		w.resize(image.Pt(max(size.X, minSize.X), max(size.Y, minSize.Y)))
	}
	w.traits.Min, w.traits.Max = minSize, image.Point{}
	if w.fixed {
		w.traits.Min, w.traits.Max = w.canvas.pixels, w.canvas.pixels
	}
}
