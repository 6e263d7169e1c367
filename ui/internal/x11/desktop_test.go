//go:build linux

package x11

import (
	"fmt"
	"image"
	"maps"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"weak"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// Key codes of a PC keyboard, named as in the United States.
const (
	key2         = 11
	key0         = 19
	keyEqual     = 21
	keyQ         = 24
	keyW         = 25
	keyE         = 26
	keyBracket   = 34
	keyA         = 38
	keyS         = 39
	keySemicolon = 47
	keyQuote     = 48
	keyGrave     = 49
	keyShift     = 50
	keyAlt       = 64
	keySpace     = 65
	keyCapsLock  = 66
	keyAltGr     = 108
)

// TestLayouts presses keys by their place, and changes the layout under the running program.
func TestLayouts(t *testing.T) {
	s := startServer(t, 24)
	var entry *widget.Entry
	_, w, _ := s.run(t, func() fyne.CanvasObject {
		entry = widget.NewEntry()
		return entry
	})
	fyne.DoAndWait(func() { w.canvas.Focus(entry) })
	must(t, xtest.Init(s.X))
	xtest.FakeInput(s.X, xproto.MotionNotify, 0, 0, 0, 20, 20, 0)
	chord := func(codes ...byte) {
		for _, code := range codes {
			xtest.FakeInput(s.X, xproto.KeyPress, code, 0, 0, 0, 0, 0)
			defer xtest.FakeInput(s.X, xproto.KeyRelease, code, 0, 0, 0, 0, 0)
		}
	}
	chord(keyShift) // This makes ours the keyboard that setxkbmap will change.

	for _, c := range []struct {
		layout string
		chords [][]byte
		want   string
	}{
		{"de", [][]byte{{keyAltGr, keyQ}, {keyAltGr, keyE}, {keySemicolon}, {keyEqual}, {keyShift, keyE}, {keyGrave}, {keySpace}}, "@€öÉ^"},
		{"fr", [][]byte{{keyQ}, {key2}, {keyShift, key2}, {keyAltGr, key0}, {keyBracket}, {keyE}}, "aé2@ê"},
		{"es", [][]byte{{keySemicolon}, {keyQuote}, {keyA}, {keyShift, keyQuote}, {keyE}, {keyAltGr, key2}}, "ñáë@"},
		{"pl", [][]byte{{keyAltGr, keyA}, {keyAltGr, keyShift, keyS}}, "ąŚ"},
		{"gr", [][]byte{{keyS}, {keyW}, {keyShift, keyS}, {keySemicolon}, {keyA}}, "σςΣά"},
		{"rs", [][]byte{{keyQ}, {keyShift, keyW}, {keyA}}, "љЊа"},
		{"us,ru -option grp:caps_toggle", [][]byte{{keyA}, {keyCapsLock}, {keyA}, {keyShift, keyQ}, {keyCapsLock}, {keyA}}, "aфЙa"},
		{"de,ru -option grp:caps_toggle", [][]byte{{keyAltGr, keyQ}, {keyCapsLock}, {keyQ}, {keyCapsLock}, {keyQ}}, "@йq"},
		{"de,ru -option -option grp:alt_shift_toggle", [][]byte{{keyAlt, keyShift}, {keyQ}, {keyAlt, keyShift}, {keyAltGr, keyQ}}, "й@"},
	} {
		s.X.Sync()
		s.Run(t, "setxkbmap", strings.Fields("-layout "+c.layout)...)
		for _, codes := range append(c.chords, []byte{keySpace}) {
			chord(codes...)
		}
		eventually(t, "the closing space", func() bool { return strings.HasSuffix(entry.Text, " ") })
		fyne.DoAndWait(func() {
			if entry.Text != c.want+" " {
				t.Errorf("layout %s: typed %q; want %q", c.layout, entry.Text, c.want+" ")
			}
			entry.SetText("")
		})
	}
}

func TestClipboardWithXclip(t *testing.T) {
	x11test.Need(t, "xclip")
	s := startServer(t, 24)
	app, w, _ := s.run(t, func() fyne.CanvasObject { return widget.NewLabel("content") })
	long := strings.Repeat("412 µs\n", 300000) // xclip sends so long a text in pieces.
	fyne.DoAndWait(func() {
		app.Clipboard().SetContent(long)
		w.SetContent(widget.NewLabel("copied"))
	})
	settle(t, w) // The server has seen this frame, and so the copy before it.
	for _, selection := range []string{"clipboard", "primary"} {
		if got := s.Run(t, "xclip", "-o", "-selection", selection); got != long {
			t.Errorf("xclip pasted %d bytes of %d from %s", len(got), len(long), selection)
		}
	}

	owner := exec.Command("xclip", "-quiet", "-selection", "clipboard")
	owner.Stdin = strings.NewReader(long + "end")
	must(t, owner.Start())
	t.Cleanup(func() {
		_ = owner.Process.Kill()
		_ = owner.Wait()
	})
	eventually(t, "xclip's text", func() bool { return app.Clipboard().Content() == long+"end" })
}

// shaped is a widget that asks for a cursor.
type shaped struct {
	widget.Label
	shape desktop.Cursor
}

func (s *shaped) Cursor() desktop.Cursor { return s.shape }

func TestCursors(t *testing.T) {
	s := startServer(t, 24)
	content := &shaped{shape: desktop.DefaultCursor}
	_, w, _ := s.run(t, func() fyne.CanvasObject {
		content.ExtendBaseWidget(content)
		return content
	})
	must(t, xfixes.Init(s.X))
	_, err := xfixes.QueryVersion(s.X, 2, 0).Reply()
	must(t, err)
	seen := map[string]bool{}
	for shape := desktop.DefaultCursor; shape <= desktop.HiddenCursor; shape++ {
		fyne.DoAndWait(func() { content.shape = shape })
		xproto.WarpPointer(s.X, 0, xproto.Window(w.native.ID()), 0, 0, 0, 0, 20+int16(shape), 20)
		x11test.Await(t, fmt.Sprint("a new look for cursor ", shape), func() bool {
			reply, err := xfixes.GetCursorImage(s.X).Reply()
			must(t, err)
			look := fmt.Sprint(reply.CursorImage)
			isNew := !seen[look]
			seen[look] = true
			return isNew
		})
	}
}

func TestClosedWindowsLeaveNothing(t *testing.T) {
	s := startServer(t, 24)
	app, first, _ := s.run(t, func() fyne.CanvasObject { return widget.NewLabel("content") })
	must(t, res.Init(s.X))
	resources := func() map[xproto.Atom]uint32 {
		reply, err := res.QueryClientResources(s.X, uint32(first.native.ID())).Reply()
		must(t, err)
		counts := map[xproto.Atom]uint32{}
		for _, kind := range reply.Types {
			counts[kind.ResourceType] = kind.Count
		}
		return counts
	}
	before := resources()

	var gone []weak.Pointer[shapes.Rectangle]
	for i := range 10 {
		var w *window
		fyne.DoAndWait(func() {
			box := shapes.NewRectangle(red)
			gone = append(gone, weak.Make(box))
			w = show(app, container.NewStack(box)).(*window)
		})
		settle(t, w)
		fyne.DoAndWait(func() {
			w.Resize(fyne.NewSize(200+float32(i), 100))
			w.native.SetCursor(picturedCursor{})
		})
		settle(t, w)
		fyne.DoAndWait(w.Close)
	}
	x11test.Await(t, "the server to hold what it had before", func() bool { return maps.Equal(resources(), before) })
	for i, box := range gone {
		x11test.Await(t, fmt.Sprint("the content of window ", i, " to be collected"), func() bool {
			runtime.GC()
			return box.Value() == nil
		})
	}
}

type picturedCursor struct{}

func (picturedCursor) Image() (image.Image, int, int) {
	return image.NewGray(image.Rect(0, 0, 8, 8)), 4, 4
}
