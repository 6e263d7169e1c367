package wire

import (
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"
)

const (
	// pasteTimeout is how long a silent owner may keep the user waiting.
	pasteTimeout = 2 * time.Second
	maxPaste     = 64 << 20
)

// clipboard is the CLIPBOARD selection. X stores no text: its owner is asked
// for it, and writes it to a property of the asker's window. A copy also takes
// PRIMARY, the only selection that xterm pastes.
type clipboard struct {
	*Conn
	window  xproto.Window
	owned   atomic.Pointer[string] // our text in CLIPBOARD, or nil
	primary atomic.Pointer[string] // our text in PRIMARY, or nil
	answers chan xgb.Event         // the events that Content waits for
}

// Clipboard returns the clipboard. Its Content waits for the owner.
func (c *Conn) Clipboard() fyne.Clipboard { return &c.clipboard }

func (b *clipboard) start(c *Conn) {
	b.Conn = c
	b.window = xproto.Window(c.newID())
	b.answers = make(chan xgb.Event, 16)
	xproto.CreateWindow(c.x, 0, b.window, c.screen.Root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
}

func (b *clipboard) SetContent(text string) {
	b.owned.Store(&text)
	b.primary.Store(&text)
	b.send(func() {
		xproto.SetSelectionOwner(b.x, b.window, b.atoms["CLIPBOARD"], xproto.TimeCurrentTime)
		xproto.SetSelectionOwner(b.x, b.window, xproto.AtomPrimary, xproto.TimeCurrentTime)
	})
}

// text returns the variable that holds our text in a selection.
func (b *clipboard) text(selection xproto.Atom) *atomic.Pointer[string] {
	if selection == xproto.AtomPrimary {
		return &b.primary
	}
	return &b.owned
}

func (b *clipboard) Content() string {
	if text := b.owned.Load(); text != nil {
		return *text
	}
	// Answers to an earlier request may have come after it timed out.
	for len(b.answers) > 0 {
		<-b.answers
	}
	selection := b.atoms["CLIPBOARD"]
	for _, target := range []xproto.Atom{b.atoms["UTF8_STRING"], xproto.AtomString} {
		xproto.ConvertSelection(b.x, b.window, selection, target, selection, xproto.TimeCurrentTime)
		answer, ok := await[xproto.SelectionNotifyEvent](b)
		if !ok {
			break
		}
		if answer.Property == xproto.AtomNone {
			continue
		}
		data := b.receive(answer.Property)
		if target == xproto.AtomString {
			data, _ = charmap.ISO8859_1.NewDecoder().Bytes(data) // Every byte is valid in Latin-1.
		}
		return strings.ToValidUTF8(string(data), "\uFFFD")
	}
	return ""
}

// receive reads a property. A long text comes in pieces (INCR): deleting one
// asks for the next, and an empty one is the last.
func (b *clipboard) receive(property xproto.Atom) (data []byte) {
	inPieces := false
	for len(data) < maxPaste {
		reply, err := xproto.GetProperty(b.x, true, b.window, property, xproto.AtomAny, 0, maxPaste/4).Reply()
		switch {
		case err != nil:
			return nil
		case reply.Type == b.atoms["INCR"]:
			inPieces = true
		case !inPieces:
			return reply.Value
		case reply.Type != xproto.AtomNone && len(reply.Value) == 0:
			return data
		default:
			data = append(data, reply.Value...)
		}
		if _, ok := await[xproto.PropertyNotifyEvent](b); !ok {
			return nil
		}
	}
	return data
}

// await returns the next answer of type E, or false if none comes in time.
func await[E xgb.Event](b *clipboard) (E, bool) {
	var none E
	timeout := time.After(pasteTimeout)
	for {
		select {
		case answer := <-b.answers:
			if event, ok := answer.(E); ok {
				return event, true
			}
		case <-timeout:
			return none, false
		case <-b.ended:
			return none, false
		}
	}
}

// handle runs on the listener's goroutine, since Content blocks the caller's.
func (b *clipboard) handle(event xgb.Event) {
	switch e := event.(type) {
	case xproto.SelectionClearEvent:
		b.text(e.Selection).Store(nil)
		return
	case xproto.SelectionRequestEvent:
		b.send(func() { b.serve(e) })
		return
	case xproto.PropertyNotifyEvent:
		if e.State != xproto.PropertyNewValue {
			return
		}
	}
	select {
	case b.answers <- event:
	default:
	}
}

// serve answers another program's request for our text.
func (b *clipboard) serve(e xproto.SelectionRequestEvent) {
	property := e.Property
	if property == xproto.AtomNone {
		property = e.Target // An old client names no property.
	}
	utf8 := b.atoms["UTF8_STRING"]
	text := b.text(e.Selection).Load()
	switch {
	case text == nil:
		property = xproto.AtomNone
	case e.Target == b.atoms["TARGETS"]:
		b.setWords(e.Requestor, property, xproto.AtomAtom, uint32(e.Target), uint32(utf8), uint32(b.atoms["TEXT"]), xproto.AtomString)
	case e.Target == utf8, e.Target == b.atoms["TEXT"]:
		b.setBytes(e.Requestor, property, utf8, []byte(*text))
	case e.Target == xproto.AtomString:
		b.setBytes(e.Requestor, property, e.Target, toLatin1(*text))
	default:
		property = xproto.AtomNone
	}
	answer := xproto.SelectionNotifyEvent{Time: e.Time, Requestor: e.Requestor, Selection: e.Selection, Target: e.Target, Property: property}
	xproto.SendEvent(b.x, false, e.Requestor, 0, string(answer.Bytes()))
}

func toLatin1(text string) (latin1 []byte) {
	for _, r := range text {
		if r > 0xff {
			r = '?'
		}
		latin1 = append(latin1, byte(r))
	}
	return latin1
}
