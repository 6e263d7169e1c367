package wire

import (
	"image"
	"image/color"

	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/ui/internal/x11/delta"
)

// A Window is a top-level window. Destroy it to hide it.
type Window struct {
	*Conn
	id         xproto.Window
	traits     Traits
	pixmap     xproto.Drawable
	encoder    *delta.Encoder
	background color.RGBA
}

// A WindowID says which Window an Event is for. It is never 0.
type WindowID uint32

// Traits are what a window asks of the window manager.
type Traits struct {
	Title      string
	Icon       *image.NRGBA // should be small, since it is sent as plain pixels
	Min, Max   image.Point  // a zero Max sets no limit
	FullScreen bool

	// These count only when the window is made.
	Class           string
	Centred, Splash bool
}

const eventMask = xproto.EventMaskKeyPress | xproto.EventMaskKeyRelease |
	xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskPointerMotion |
	xproto.EventMaskEnterWindow | xproto.EventMaskLeaveWindow | xproto.EventMaskFocusChange |
	xproto.EventMaskExposure | xproto.EventMaskStructureNotify

// NewWindow makes a window and shows it.
func (c *Conn) NewWindow(size image.Point, background color.RGBA, t Traits) *Window {
	w := &Window{Conn: c, id: xproto.Window(c.newID()), traits: t, encoder: delta.NewEncoder(c.format.bytes)}
	w.encoder.Thrifty = c.remote
	var at image.Point
	if t.Centred {
		at = c.centred(size)
	}
	c.send(func() {
		xproto.CreateWindow(c.x, c.screen.RootDepth, w.id, c.screen.Root, int16(at.X), int16(at.Y), uint16(size.X), uint16(size.Y),
			0, xproto.WindowClassInputOutput, c.screen.RootVisual,
			xproto.CwBackPixel|xproto.CwBitGravity|xproto.CwEventMask,
			[]uint32{c.format.pixel(background), xproto.GravityNorthWest, eventMask})
		w.setAtom("WM_PROTOCOLS", "WM_DELETE_WINDOW")
		c.setBytes(w.id, xproto.AtomWmClass, xproto.AtomString, []byte(t.Class+"\x00"+t.Class+"\x00"))
		const inputHint = 1 // Without this hint, some window managers never give the keyboard.
		c.setWords(w.id, xproto.AtomWmHints, xproto.AtomWmHints, inputHint, 1, 0, 0, 0, 0, 0, 0, 0)
		if t.Splash {
			w.setAtom("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_SPLASH")
		}
		if t.FullScreen {
			w.setAtom("_NET_WM_STATE", "_NET_WM_STATE_FULLSCREEN")
		}
		w.publish(Traits{FullScreen: t.FullScreen}, t)
		xproto.MapWindow(c.x, w.id)
	})
	return w
}

// ID returns the window's number on the server.
func (w *Window) ID() WindowID { return WindowID(w.id) }

// SetTraits sends the traits that have changed.
func (w *Window) SetTraits(t Traits) {
	if old := w.traits; old != t {
		w.traits = t
		w.send(func() { w.publish(old, t) })
	}
}

// publish sets the properties of the traits that differ from the old ones.
func (w *Window) publish(old, t Traits) {
	if t.Title != old.Title {
		w.setBytes(w.id, xproto.AtomWmName, xproto.AtomString, toLatin1(t.Title))
		w.setBytes(w.id, w.atoms["_NET_WM_NAME"], w.atoms["UTF8_STRING"], []byte(t.Title))
	}
	if t.Icon != old.Icon {
		w.setWords(w.id, w.atoms["_NET_WM_ICON"], xproto.AtomCardinal, iconWords(t.Icon)...)
	}
	if t.Min != old.Min || t.Max != old.Max {
		w.setWords(w.id, xproto.AtomWmNormalHints, xproto.AtomWmSizeHints, sizeHints(t)...)
	}
	if t.FullScreen != old.FullScreen {
		var add uint32
		if t.FullScreen {
			add = 1
		}
		w.askManager("_NET_WM_STATE", [5]uint32{add, uint32(w.atoms["_NET_WM_STATE_FULLSCREEN"])})
	}
}

// sizeHints returns the value of WM_NORMAL_HINTS, as the ICCCM lays it out.
func sizeHints(t Traits) []uint32 {
	const (
		hasPosition = 1 << 2
		hasMinSize  = 1 << 4
		hasMaxSize  = 1 << 5
	)
	flags := uint32(hasMinSize)
	if t.Max != (image.Point{}) {
		flags |= hasMaxSize
	}
	if t.Centred {
		flags |= hasPosition
	}
	const (
		length   = 18
		limitsAt = 5 // after the flags and four obsolete words
	)
	hints := make([]uint32, length)
	hints[0] = flags
	copy(hints[limitsAt:], []uint32{uint32(t.Min.X), uint32(t.Min.Y), uint32(t.Max.X), uint32(t.Max.Y)})
	return hints
}

// iconWords returns the value of _NET_WM_ICON: the size, and then each pixel as ARGB.
func iconWords(icon *image.NRGBA) []uint32 {
	if icon == nil {
		return nil
	}
	words := []uint32{uint32(icon.Rect.Dx()), uint32(icon.Rect.Dy())}
	for p := icon.Pix; len(p) > 0; p = p[4:] {
		words = append(words, uint32(p[3])<<24|uint32(p[0])<<16|uint32(p[1])<<8|uint32(p[2]))
	}
	return words
}

// Resize asks for a size. A Resized event tells what was granted.
func (w *Window) Resize(size image.Point) {
	w.configure(xproto.ConfigWindowWidth|xproto.ConfigWindowHeight, size)
}

// Centre moves a window of the given size to the middle of the screen.
func (w *Window) Centre(size image.Point) {
	w.configure(xproto.ConfigWindowX|xproto.ConfigWindowY, w.centred(size))
}

// Raise brings the window to the front and asks for the keyboard.
func (w *Window) Raise() {
	w.send(func() {
		xproto.ConfigureWindow(w.x, w.id, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		const fromApplication = 1
		w.askManager("_NET_ACTIVE_WINDOW", [5]uint32{fromApplication})
	})
}

// Destroy removes the window and its picture from the server.
func (w *Window) Destroy() {
	pixmap := xproto.Pixmap(w.pixmap)
	w.send(func() {
		xproto.DestroyWindow(w.x, w.id)
		if pixmap != 0 {
			xproto.FreePixmap(w.x, pixmap)
		}
	})
}

func (c *Conn) centred(size image.Point) image.Point {
	at := c.ScreenSize().Sub(size).Div(2)
	return image.Pt(max(0, at.X), max(0, at.Y))
}

func (w *Window) configure(mask uint16, p image.Point) {
	w.send(func() { xproto.ConfigureWindow(w.x, w.id, mask, []uint32{uint32(p.X), uint32(p.Y)}) })
}

func (w *Window) setAtom(property, value string) {
	w.setWords(w.id, w.atoms[property], xproto.AtomAtom, uint32(w.atoms[value]))
}

// askManager sends the window manager a request about the window.
func (w *Window) askManager(what string, args [5]uint32) {
	const mask = xproto.EventMaskSubstructureNotify | xproto.EventMaskSubstructureRedirect
	data := xproto.ClientMessageDataUnionData32New(args[:])
	e := xproto.ClientMessageEvent{Format: 32, Window: w.id, Type: w.atoms[what], Data: data}
	xproto.SendEvent(w.x, false, w.screen.Root, mask, string(e.Bytes()))
}
