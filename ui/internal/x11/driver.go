package x11

import (
	"slices"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/lang"

	"github.com/prvlens/prvlens/ui/internal/x11/paint"
	"github.com/prvlens/prvlens/ui/internal/x11/queue"
	"github.com/prvlens/prvlens/ui/internal/x11/scene"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

var _ desktop.Driver = (*driver)(nil)

// A driver owns the windows and the event loop.
type driver struct {
	fyne.Driver // measures complex text, and skips animations to their end
	app         *App
	conn        *wire.Conn // nil if headless
	fonts       paint.Fonts
	mods        fyne.KeyModifier // the modifier keys that are held

	inbox      *queue.Queue[any]           // holds values of func() and of wire.Event
	after      func(time.Duration, func()) // runs a function on the UI goroutine after a delay
	quit       func()
	done       chan struct{}
	err        error
	lastExpiry time.Time

	// Widgets may be built, and so refreshed, on any goroutine. Only the UI
	// goroutine writes windows and active, so it reads them without the lock.
	mu      sync.Mutex
	windows []*window // replaced, never modified
	active  *window   // the last one made or used
	owners  map[fyne.CanvasObject]*canvas
}

func newDriver(app *App, base fyne.Driver, inbox *queue.Queue[any]) *driver {
	d := &driver{Driver: base, app: app, inbox: inbox, done: make(chan struct{}), owners: map[fyne.CanvasObject]*canvas{}}
	d.quit = sync.OnceFunc(func() { close(d.done) })
	d.after = func(delay time.Duration, f func()) { time.AfterFunc(delay, func() { d.post(f) }) }
	return d
}

func (d *driver) CreateWindow(title string) fyne.Window {
	w := newWindow(d, title)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.windows = append(slices.Clip(d.windows), w)
	d.active = w
	return w
}

func (d *driver) CreateSplashWindow() fyne.Window {
	w := d.CreateWindow("").(*window)
	w.traits.Splash = true
	w.traits.Centred = true
	w.SetPadded(false)
	return w
}

func (d *driver) AllWindows() (all []fyne.Window) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, w := range d.windows {
		all = append(all, w)
	}
	return all
}

func (d *driver) activate(w *window) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active = w
}

func (d *driver) remove(w *window) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.windows = slices.DeleteFunc(slices.Clone(d.windows), func(other *window) bool { return other == w })
	for o := range w.canvas.nodes {
		d.disown(o, w.canvas)
	}
	if d.active == w {
		d.active = nil
		if len(d.windows) > 0 {
			d.active = d.windows[0]
		}
	}
}

// disown forgets that c shows o, unless o has moved to another canvas. The caller holds d.mu.
func (d *driver) disown(o fyne.CanvasObject, c *canvas) {
	if d.owners[o] == c {
		delete(d.owners, o)
	}
}

// CanvasForObject knows the objects of the last frame. Any other object may be about
// to appear anywhere, so every window gets a new frame, and the active one is the guess.
func (d *driver) CanvasForObject(o fyne.CanvasObject) fyne.Canvas {
	d.mu.Lock()
	owner := d.owners[o]
	active := d.active
	d.mu.Unlock()
	switch {
	case owner != nil:
		return owner
	case active == nil:
		return nil
	}
	d.invalidateAll()
	return active.canvas
}

func (d *driver) invalidateAll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, w := range d.windows {
		w.canvas.SetDirty()
	}
}

func (d *driver) AbsolutePositionForObject(o fyne.CanvasObject) fyne.Position {
	for _, w := range d.windows {
		if pos, ok := w.canvas.locate(o); ok {
			return pos
		}
	}
	return fyne.Position{}
}

func (d *driver) RenderedTextSize(text string, size float32, style fyne.TextStyle, source fyne.Resource) (fyne.Size, float32) {
	if box, baseline, ok := d.fonts.Measure(text, size, style, source); ok {
		return box, baseline
	}
	return d.Driver.RenderedTextSize(text, size, style, source)
}

func (d *driver) CurrentKeyModifiers() fyne.KeyModifier { return d.mods }

func (d *driver) Device() fyne.Device { return device{d.Driver.Device()} }

type device struct{ fyne.Device }

func (device) HasKeyboard() bool                   { return true }
func (device) Locale() fyne.Locale                 { return lang.SystemLocale() }
func (device) Orientation() fyne.DeviceOrientation { return fyne.OrientationHorizontalLeft }

// expireRenderers has Fyne drop the renderers that have not been used for a minute,
// as any capture of a software canvas does. Painting may capture too, so this comes
// before it, to mark the renderers on screen in every window as used.
func (d *driver) expireRenderers() {
	if time.Since(d.lastExpiry) < time.Second {
		return
	}
	d.lastExpiry = time.Now()
	for _, w := range d.windows {
		for range scene.Visible(w.canvas.roots()...) {
			// The walk itself uses each renderer.
		}
	}
	blank := software.NewTransparentCanvas()
	blank.Resize(fyne.Size{})
	blank.Capture()
}
