// Package wire speaks core X11: windows, frames, input, cursors and the clipboard.
//
// The server may be far away, so the caller never waits for it. Requests
// are closures that one goroutine sends in order; another goroutine turns what
// comes back into Events. A frame is drawn to a pixmap on the server and copied
// to the window, so it appears whole and Expose costs no pixels. It ends with a
// request that has a reply. That reply tells the caller when the link has room
// for another frame, so that stale frames never pile up in ssh's buffers.
package wire

import (
	"fmt"
	"image"
	"strconv"
	"strings"
	"sync"
	"time"

	"fyne.io/fyne/v2/driver/desktop"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/ui/internal/x11/dial"
	"github.com/prvlens/prvlens/ui/internal/x11/queue"
)

// A Conn is a connection to an X server. It and its Windows belong to one goroutine.
type Conn struct {
	// DPI is the user's Xft.dpi, or 0.
	DPI float32

	x          *xgb.Conn
	remote     bool
	screen     *xproto.ScreenInfo
	format     pixelFormat
	maxRequest int // in bytes
	atoms      map[string]xproto.Atom
	gc         xproto.Gcontext
	cursors    map[desktop.Cursor]xproto.Cursor
	clipboard  clipboard

	outbox *queue.Queue[func()]
	emit   func(Event)
	ended  chan struct{} // closed when the connection has ended
	once   sync.Once
}

var atomNames = []string{
	"CLIPBOARD", "INCR", "TARGETS", "TEXT", "UTF8_STRING", "WM_DELETE_WINDOW", "WM_PROTOCOLS",
	"_NET_ACTIVE_WINDOW", "_NET_WM_ICON", "_NET_WM_NAME", "_NET_WM_STATE", "_NET_WM_STATE_FULLSCREEN",
	"_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_SPLASH",
}

// Open connects to display, in two round trips after the socket's own.
// emit is called from other goroutines, and must not block.
func Open(display string, emit func(Event)) (*Conn, error) {
	x, err := dial.Open(display)
	if err != nil {
		return nil, err
	}
	c := &Conn{
		x:       x,
		remote:  dial.Remote(display),
		atoms:   map[string]xproto.Atom{},
		cursors: map[desktop.Cursor]xproto.Cursor{},
		outbox:  queue.New[func()](),
		emit:    emit,
		ended:   make(chan struct{}),
	}
	if err := c.start(); err != nil {
		x.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) start() (err error) {
	setup := xproto.Setup(c.x)
	if c.x.DefaultScreen >= len(setup.Roots) {
		return fmt.Errorf("it has no screen %d", c.x.DefaultScreen)
	}
	c.screen = &setup.Roots[c.x.DefaultScreen]
	c.maxRequest = 4 * int(setup.MaximumRequestLength)
	c.format, err = formatOf(setup, c.screen)
	if err != nil {
		return err
	}

	// All requests are sent before any reply is read, so that they share a round trip.
	var atoms []xproto.InternAtomCookie
	for _, name := range atomNames {
		atoms = append(atoms, xproto.InternAtom(c.x, false, uint16(len(name)), name))
	}
	resources := xproto.GetProperty(c.x, false, setup.Roots[0].Root, xproto.AtomResourceManager, xproto.AtomString, 0, 1<<14)
	keys, err := readKeymap(c.x)
	if err != nil {
		return fmt.Errorf("reading the keyboard: %w", err)
	}
	for i, cookie := range atoms {
		reply, err := cookie.Reply()
		if err != nil {
			return fmt.Errorf("naming %s: %w", atomNames[i], err)
		}
		c.atoms[atomNames[i]] = reply.Atom
	}
	// The server may refuse its resources to an untrusted client.
	if reply, err := resources.Reply(); err == nil {
		c.DPI = parseDPI(string(reply.Value))
	}

	c.gc = xproto.Gcontext(c.newID())
	xproto.CreateGC(c.x, c.gc, xproto.Drawable(c.screen.Root), xproto.GcGraphicsExposures, []uint32{0})
	c.clipboard.start(c)
	go c.sendAll()
	go c.listen(keys)
	return nil
}

// guarded runs work and returns its panic as an error. A bug in one of the connection's
// goroutines so ends the program as a dropped link does, with the session saved.
func guarded(work func()) (err error) {
	defer panics.Catch(&err)
	work()
	return nil
}

func parseDPI(resources string) float32 {
	for line := range strings.Lines(resources) {
		if value, ok := strings.CutPrefix(line, "Xft.dpi:"); ok {
			dpi, _ := strconv.ParseFloat(strings.TrimSpace(value), 32)
			return float32(dpi)
		}
	}
	return 0
}

// ScreenSize returns the size of the screen in pixels.
func (c *Conn) ScreenSize() image.Point {
	return image.Pt(int(c.screen.WidthInPixels), int(c.screen.HeightInPixels))
}

// Close ends the connection. It does not wait long for a link that has died.
func (c *Conn) Close() {
	c.once.Do(func() {
		c.send(c.x.Close)
		select {
		case <-c.ended:
		case <-time.After(time.Second):
		}
	})
}

// send queues a function that makes requests.
func (c *Conn) send(requests func()) { c.outbox.Push(requests) }

func (c *Conn) sendAll() {
	for {
		select {
		case <-c.ended:
			return
		case <-c.outbox.Ready():
			for _, requests := range c.outbox.Take() {
				if err := guarded(requests); err != nil {
					c.emit(Lost{Err: err})
				}
			}
		}
	}
}

// newID returns an unused resource id. That fails only on a dead connection, where any number will do.
func (c *Conn) newID() uint32 {
	id, _ := c.x.NewId()
	return id
}

// maxRequestHeader is the size of the longest header among the requests that we split.
const maxRequestHeader = 24

// setBytes sets a property, in as many requests as its length needs.
func (c *Conn) setBytes(w xproto.Window, property, kind xproto.Atom, data []byte) {
	mode := byte(xproto.PropModeReplace)
	for {
		n := min(len(data), c.maxRequest-maxRequestHeader)
		xproto.ChangeProperty(c.x, mode, w, property, kind, 8, uint32(n), data[:n])
		data = data[n:]
		if len(data) == 0 {
			return
		}
		mode = xproto.PropModeAppend
	}
}

// setWords sets a property to a short list of 32-bit values.
func (c *Conn) setWords(w xproto.Window, property, kind xproto.Atom, words ...uint32) {
	data := make([]byte, 4*len(words))
	for i, v := range words {
		xgb.Put32(data[4*i:], v)
	}
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, w, property, kind, 32, uint32(len(words)), data)
}
