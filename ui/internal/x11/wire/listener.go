package wire

import (
	"image"
	"time"

	"fyne.io/fyne/v2/driver/desktop"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/ui/internal/x11/keymap"
)

// repeatWait is how long a key release waits to see if it is half of a repeat.
const repeatWait = 5 * time.Millisecond

// A listener turns the server's events into ours.
type listener struct {
	*Conn
	keys    *keymap.Map
	exposed image.Rectangle // the union of a series of Expose events so far
}

// listen emits events until the connection ends.
func (c *Conn) listen(keys *keymap.Map) {
	l := &listener{Conn: c, keys: keys}
	err := guarded(l.run)
	close(c.ended)
	c.emit(Lost{Err: err})
}

func (l *listener) run() {
	events := make(chan xgb.Event)
	go l.read(events)
	for event := range events {
		for event != nil {
			event = l.handle(event, events)
		}
	}
}

// handle translates an event. After a key release it looks ahead, and returns the
// event that it took from later, if any: a key repeats as a release and a press
// with the same time, and such a release is dropped.
func (l *listener) handle(event xgb.Event, later <-chan xgb.Event) (next xgb.Event) {
	release, isRelease := event.(xproto.KeyReleaseEvent)
	if !isRelease {
		l.translate(event)
		return nil
	}
	select {
	case next = <-later:
	case <-time.After(repeatWait):
	}
	press, isPress := next.(xproto.KeyPressEvent)
	repeats := isPress && press.Detail == release.Detail && press.Time == release.Time
	if !repeats {
		l.key(xproto.KeyPressEvent(release), false)
	}
	return next
}

func (l *listener) read(events chan<- xgb.Event) {
	defer close(events)
	for {
		event, err := l.x.WaitForEvent()
		if event == nil && err == nil {
			return // The connection has closed.
		}
		// Errors are ignored. They come of harmless races, such as answering a window that has closed.
		if event != nil {
			events <- event
		}
	}
}

func (l *listener) translate(event xgb.Event) {
	switch e := event.(type) {
	case xproto.MotionNotifyEvent:
		l.emit(Moved{l.pointer(e.Event, e.EventX, e.EventY, e.State)})
	case xproto.EnterNotifyEvent:
		l.emit(Moved{l.pointer(e.Event, e.EventX, e.EventY, e.State)})
	case xproto.LeaveNotifyEvent:
		if e.Mode != xproto.NotifyModeGrab { // Some window managers grab the pointer at each click.
			l.emit(Left{source(e.Event)})
		}
	case xproto.ButtonPressEvent:
		l.button(e, true)
	case xproto.ButtonReleaseEvent:
		l.button(xproto.ButtonPressEvent(e), false)
	case xproto.KeyPressEvent:
		l.key(e, true)
	case xproto.MappingNotifyEvent:
		if keys, err := readKeymap(l.x); err == nil {
			l.keys = keys
		}
	case xproto.FocusInEvent:
		l.focus(e, true)
	case xproto.FocusOutEvent:
		l.focus(xproto.FocusInEvent(e), false)
	case xproto.ConfigureNotifyEvent:
		l.emit(Resized{source(e.Window), image.Pt(int(e.Width), int(e.Height))})
	case xproto.ExposeEvent:
		area := image.Rect(0, 0, int(e.Width), int(e.Height)).Add(image.Pt(int(e.X), int(e.Y)))
		l.exposed = l.exposed.Union(area)
		if e.Count == 0 {
			l.emit(Exposed{source(e.Window), l.exposed})
			l.exposed = image.Rectangle{}
		}
	case xproto.ClientMessageEvent:
		if e.Type == l.atoms["WM_PROTOCOLS"] && xproto.Atom(e.Data.Data32[0]) == l.atoms["WM_DELETE_WINDOW"] {
			l.emit(CloseRequested{source(e.Window)})
		}
	case xproto.SelectionClearEvent, xproto.SelectionRequestEvent, xproto.SelectionNotifyEvent, xproto.PropertyNotifyEvent:
		l.clipboard.handle(e)
	}
}

// X reports the wheel as buttons 4 to 7.
var (
	buttons = map[xproto.Button]desktop.MouseButton{
		1: desktop.MouseButtonPrimary, 2: desktop.MouseButtonTertiary, 3: desktop.MouseButtonSecondary,
	}
	notches = map[xproto.Button]image.Point{4: {Y: 1}, 5: {Y: -1}, 6: {X: 1}, 7: {X: -1}}
)

func (l *listener) button(e xproto.ButtonPressEvent, down bool) {
	p := l.pointer(e.Event, e.EventX, e.EventY, e.State)
	if b, ok := buttons[e.Detail]; ok {
		l.emit(Button{Pointer: p, Button: b, Down: down})
	} else if n, ok := notches[e.Detail]; ok && down {
		l.emit(Wheel{p, n})
	}
}

func (l *listener) key(e xproto.KeyPressEvent, down bool) {
	code := byte(e.Detail)
	k := Key{Source: source(e.Event), Name: l.keys.Name(code, e.State), Code: int(code), Mods: l.keys.Modifiers(e.State), Down: down}
	if down {
		k.Text = l.keys.Type(code, e.State)
	} else {
		l.keys.Release(code)
	}
	l.emit(k)
}

func (l *listener) focus(e xproto.FocusInEvent, in bool) {
	byGrab := e.Mode == xproto.NotifyModeGrab || e.Mode == xproto.NotifyModeUngrab
	if !byGrab && e.Detail != xproto.NotifyDetailPointer {
		l.emit(Focused{source(e.Event), in})
	}
}

func (l *listener) pointer(w xproto.Window, x, y int16, state uint16) Pointer {
	return Pointer{Source: source(w), At: image.Pt(int(x), int(y)), Mods: l.keys.Modifiers(state)}
}

func source(w xproto.Window) Source { return Source{WindowID(w)} }

func readKeymap(x *xgb.Conn) (*keymap.Map, error) {
	setup := xproto.Setup(x)
	symbolsCookie := xproto.GetKeyboardMapping(x, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1))
	bound, err := xproto.GetModifierMapping(x).Reply()
	if err != nil {
		return nil, err
	}
	symbols, err := symbolsCookie.Reply()
	if err != nil {
		return nil, err
	}
	rows := map[byte][]uint32{}
	for i, sym := range symbols.Keysyms {
		code := byte(int(setup.MinKeycode) + i/int(symbols.KeysymsPerKeycode))
		rows[code] = append(rows[code], uint32(sym))
	}
	var modifiers [8][]byte
	for i, code := range bound.Keycodes {
		bit := i / int(bound.KeycodesPerModifier)
		modifiers[bit] = append(modifiers[bit], byte(code))
	}
	return keymap.New(rows, modifiers), nil
}
