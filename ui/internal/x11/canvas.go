package x11

import (
	"image"
	"slices"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/ui/internal/x11/paint"
	"github.com/prvlens/prvlens/ui/internal/x11/scene"
)

var _ desktop.Canvas = (*canvas)(nil)

// A canvas holds the objects of one window, and paints them.
type canvas struct {
	fyne.Canvas                       // provides focus, shortcuts and key handlers
	base        test.WindowlessCanvas // the same canvas, with its setters
	window      *window
	driver      *driver

	root    *fyne.Container // the menu bar and the content
	bar     *menuBar
	content fyne.CanvasObject
	padded  bool
	pixels  image.Point

	painter *paint.Painter
	nodes   map[fyne.CanvasObject]*node
	pass    uint                       // counts the passes of layout
	dirty   atomic.Bool                // a new frame is wanted
	stale   map[fyne.CanvasObject]bool // the objects refreshed since the last frame; guarded by driver.mu

	onKeyDown, onKeyUp func(*fyne.KeyEvent)
}

func newCanvas(w *window) *canvas {
	scale := w.driver.app.settings.scale
	base := software.NewCanvas()
	base.SetPadded(false)
	base.SetScale(scale)
	c := &canvas{
		Canvas:  base,
		base:    base,
		window:  w,
		driver:  w.driver,
		padded:  true,
		painter: paint.New(scale, &w.driver.fonts),
		nodes:   map[fyne.CanvasObject]*node{},
		stale:   map[fyne.CanvasObject]bool{},
	}
	c.bar = newMenuBar(c)
	c.root = &fyne.Container{Layout: rootLayout{c}, Objects: []fyne.CanvasObject{c.bar}}
	base.SetContent(c.root)
	c.resize(image.Pt(1, 1))
	return c
}

func (c *canvas) Content() fyne.CanvasObject { return c.content }

func (c *canvas) SetContent(content fyne.CanvasObject) {
	c.Unfocus()
	c.content = content
	c.root.Objects = []fyne.CanvasObject{c.bar}
	if content != nil {
		c.root.Objects = append(c.root.Objects, content)
	}
	c.window.Resize(c.Size())
	c.layOutRoot()
	c.layout() // This records the owners, so that CanvasForObject is right at once.
}

func (c *canvas) OnKeyDown() func(*fyne.KeyEvent)     { return c.onKeyDown }
func (c *canvas) SetOnKeyDown(f func(*fyne.KeyEvent)) { c.onKeyDown = f }
func (c *canvas) OnKeyUp() func(*fyne.KeyEvent)       { return c.onKeyUp }
func (c *canvas) SetOnKeyUp(f func(*fyne.KeyEvent))   { c.onKeyUp = f }

func (c *canvas) TypedShortcut(s fyne.Shortcut) { c.base.(fyne.Shortcutable).TypedShortcut(s) }

func (c *canvas) InteractiveArea() (fyne.Position, fyne.Size) { return fyne.Position{}, c.Size() }

func (c *canvas) PixelCoordinateForPosition(pos fyne.Position) (x, y int) {
	return paint.Pixels(pos.X, c.Scale()), paint.Pixels(pos.Y, c.Scale())
}

// position converts a pixel to Fyne's units.
func (c *canvas) position(p image.Point) fyne.Position {
	return fyne.NewPos(float32(p.X)/c.Scale(), float32(p.Y)/c.Scale())
}

func (c *canvas) Refresh(o fyne.CanvasObject) {
	c.driver.mu.Lock()
	if c.driver.owners[o] == c {
		c.stale[o] = true
	}
	c.driver.mu.Unlock()
	c.SetDirty()
}

// SetDirty asks for a frame. Fyne looks for a method of this name, and calls it when an object moves.
func (c *canvas) SetDirty() {
	if !c.dirty.Swap(true) {
		c.driver.inbox.Wake()
	}
}

func (c *canvas) Capture() image.Image {
	frame := *c.window.render()
	frame.Pix = slices.Clone(frame.Pix)
	if c.window.damage != nil {
		c.SetDirty() // The server has yet to get what was just painted.
	}
	return &frame
}

// paint brings the frame up to date, and returns it with the areas that changed.
func (c *canvas) paint() (*image.RGBA, []image.Rectangle) {
	c.driver.expireRenderers()
	c.layout()

	c.dirty.Store(false)
	c.driver.mu.Lock()
	for o := range c.stale {
		c.painter.Invalidate(o)
	}
	clear(c.stale)
	c.driver.mu.Unlock()
	return c.painter.Paint(c.pixels, background(), c.roots()...)
}

// release drops the pixels and content of a closed window. Fyne's cache of
// renderers would keep them, through the menu bar, until they expire.
func (c *canvas) release() {
	c.driver.mu.Lock()
	defer c.driver.mu.Unlock()
	c.content = nil
	c.root.Objects = nil
	c.painter = paint.New(c.Scale(), &c.driver.fonts)
	clear(c.nodes)
	clear(c.stale)
}

func (c *canvas) resize(pixels image.Point) {
	if pixels != c.pixels {
		c.pixels = pixels
		c.base.Resize(fyne.NewSize(c.position(pixels).Components()))
		c.SetDirty()
	}
}

// roots returns the trees to paint, from back to front.
func (c *canvas) roots() []fyne.CanvasObject {
	return append([]fyne.CanvasObject{c.root}, c.base.Overlays().List()...)
}

// locate returns the position of a visible object.
func (c *canvas) locate(o fyne.CanvasObject) (fyne.Position, bool) {
	for n := range scene.Visible(c.roots()...) {
		if n.Object == o {
			return n.Pos, true
		}
	}
	return fyne.Position{}, false
}

func (c *canvas) Overlays() fyne.OverlayStack { return overlays{c.base.Overlays(), c} }

// overlays is Fyne's stack of menus and dialogs, made to ask for a frame when it changes.
type overlays struct {
	fyne.OverlayStack
	canvas *canvas
}

func (s overlays) Add(o fyne.CanvasObject) {
	s.OverlayStack.Add(o)
	// The software canvas fits a menu's overlay to the margins of a phone, so it is widened again.
	if o != nil && !is[*widget.PopUp](o) {
		if pos, size := s.canvas.base.InteractiveArea(); o.Position() == pos && o.Size() == size {
			o.Move(fyne.Position{})
			o.Resize(s.canvas.Size())
		}
	}
	s.canvas.SetDirty()
}

func (s overlays) Remove(o fyne.CanvasObject) {
	s.OverlayStack.Remove(o)
	s.canvas.SetDirty()
}
