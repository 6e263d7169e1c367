//go:build linux

package x11

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/prvlens/prvlens/ui/internal/x11/delta"
	"github.com/prvlens/prvlens/ui/internal/x11/wire"
)

// shows reports whether the server's window has the pixels of our frame.
func (s *server) shows(w *window) bool {
	want := w.canvas.Capture().(*image.RGBA)
	width, height := want.Rect.Dx(), want.Rect.Dy()
	const allPlanes = ^uint32(0)
	got, err := xproto.GetImage(s.X, xproto.ImageFormatZPixmap, xproto.Drawable(w.native.ID()),
		0, 0, uint16(width), uint16(height), allPlanes).Reply()
	if err != nil {
		return false
	}
	tolerance := 0
	if s.via == s.link.Display {
		tolerance = delta.Tolerance
	}
	if got.Depth == 16 {
		tolerance += 5
	}
	for y := range height {
		row := got.Data[y*len(got.Data)/height:]
		for x := range width {
			if distance(pixelOf(row, x, got.Depth), want.RGBAAt(x, y)) > tolerance {
				return false
			}
		}
	}
	return true
}

// pixelOf decodes a pixel in a row of the server's image.
func pixelOf(row []byte, x int, depth byte) color.RGBA {
	if depth != 16 {
		return color.RGBA{R: row[4*x+2], G: row[4*x+1], B: row[4*x]}
	}
	v := int(xgb.Get16(row[2*x:]))
	channel := func(shift, highest int) uint8 { return uint8((v >> shift & highest) * 255 / highest) }
	return color.RGBA{R: channel(11, 31), G: channel(5, 63), B: channel(0, 31)}
}

// distance returns the largest difference in red, green or blue.
func distance(a, b color.RGBA) int {
	difference := func(p, q uint8) int { return int(max(p, q) - min(p, q)) }
	return max(difference(a.R, b.R), difference(a.G, b.G), difference(a.B, b.B))
}

func (s *server) atom(t *testing.T, name string) xproto.Atom {
	reply, err := xproto.InternAtom(s.X, false, uint16(len(name)), name).Reply()
	must(t, err)
	return reply.Atom
}

func TestServerShowsWhatWasPainted(t *testing.T) {
	for name, depth := range map[string]int{"16 bits": 16, "24 bits": 24, "local": 24} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t, depth)
			if name == "local" {
				s.via = s.Display
			}
			var scroll *container.Scroll
			_, w, _ := s.run(t, func() fyne.CanvasObject {
				noise := shapes.NewRasterWithPixels(func(_, _, _, _ int) color.Color {
					return color.RGBA{uint8(rand.Uint32()), uint8(rand.Uint32()), uint8(rand.Uint32()), 255}
				})
				noise.SetMinSize(fyne.NewSize(33, 0))
				var text strings.Builder
				for i := range 100 {
					fmt.Fprintln(&text, i*7919, "rank", i*i*i, "waits", i*104729, "ns")
				}
				scroll = container.NewVScroll(widget.NewLabel(text.String()))
				return container.NewBorder(nil, nil, nil, noise, scroll)
			})
			shown := func() bool { return s.shows(w) }
			eventually(t, "the first frame", shown)

			fyne.DoAndWait(func() { scroll.ScrollToOffset(fyne.NewPos(0, 25)) })
			eventually(t, "the scrolled frame", shown)

			id := xproto.Window(w.native.ID())
			xproto.ConfigureWindow(s.X, id, xproto.ConfigWindowWidth|xproto.ConfigWindowHeight, []uint32{501, 277})
			eventually(t, "the resized frame", func() bool { return w.canvas.Size() == fyne.NewSize(501, 277) && shown() })

			xproto.ClearArea(s.X, true, id, 0, 0, 0, 0)
			eventually(t, "the exposed frame", shown)

			fyne.DoAndWait(func() {
				w.Hide()
				w.Show()
			})
			eventually(t, "the frame after hiding", shown)
		})
	}
}

func TestTraffic(t *testing.T) {
	s := startServer(t, 24)
	var label *widget.Label
	_, w, _ := s.run(t, func() fyne.CanvasObject {
		label = widget.NewLabel("0")
		return container.NewVBox(label, widget.NewEntry())
	})
	cost := func(change func()) int {
		before := s.link.Count().Sent
		fyne.DoAndWait(change)
		settle(t, w)
		return s.link.Count().Sent - before
	}
	cost(w.canvas.FocusNext) // This frame's acknowledgement follows all the traffic of the start.
	if n := cost(w.Content().Refresh); n != 0 {
		t.Errorf("a refresh that changes nothing sent %d bytes", n)
	}
	if n := cost(func() { label.SetText("1") }); n == 0 || n > 1000 {
		t.Errorf("a new digit sent %d bytes", n)
	}

	s.link.Stall.Lock()
	for i := 2; i < 10; i++ {
		fyne.DoAndWait(func() { label.SetText(fmt.Sprint(i)) })
		eventually(t, "a frame or a full link", func() bool { return !w.wantsFrame() })
	}
	fyne.DoAndWait(func() {
		if w.inFlight != 2 {
			t.Errorf("%d frames on a stalled link; want 2", w.inFlight)
		}
	})
	s.link.Stall.Unlock()
	eventually(t, "the newest frame", func() bool { return s.shows(w) })
}

func TestFrameOfManyColoursTakesOneRoundTrip(t *testing.T) {
	s := startServer(t, 24)
	var raster *shapes.Raster
	bars := false
	_, w, _ := s.run(t, func() fyne.CanvasObject {
		raster = shapes.NewRasterWithPixels(func(x, y, _, _ int) color.Color {
			if !bars {
				return color.Black
			}
			return color.RGBA{uint8(x / 6), uint8(y / 6), 1, 255}
		})
		return raster
	})
	before := s.link.Count().RoundTrips
	fyne.DoAndWait(func() {
		bars = true
		raster.Refresh()
	})
	settle(t, w)
	if trips := s.link.Count().RoundTrips - before; trips != 1 {
		t.Errorf("%d round trips; want 1", trips)
	}
	eventually(t, "the bars", func() bool { return s.shows(w) })
}

func TestRealInputAndClipboard(t *testing.T) {
	s := startServer(t, 24)
	var entry *widget.Entry
	app, w, _ := s.run(t, func() fyne.CanvasObject {
		entry = widget.NewEntry()
		return entry
	})
	must(t, xtest.Init(s.X))
	keys, err := xproto.GetKeyboardMapping(s.X, 8, 248).Reply()
	must(t, err)
	fake := func(kind, detail byte) { xtest.FakeInput(s.X, kind, detail, 0, 0, 20, 20, 0) }
	chord := func(symbols ...xproto.Keysym) {
		for _, sym := range symbols {
			code := byte(8 + slices.Index(keys.Keysyms, sym)/int(keys.KeysymsPerKeycode))
			fake(xproto.KeyPress, code)
			defer fake(xproto.KeyRelease, code)
		}
	}
	const shift, control = 0xffe1, 0xffe3
	fake(xproto.MotionNotify, 0)
	fake(xproto.ButtonPress, 1)
	fake(xproto.ButtonRelease, 1)
	chord(shift, 'h')
	chord('i')
	chord(shift, '1')
	eventually(t, "typed text", func() bool { return entry.Text == "Hi!" })

	other, err := wire.Open(s.Display, func(wire.Event) {})
	must(t, err)
	defer other.Close()
	chord(control, 'a')
	chord(control, 'c')
	eventually(t, "the copy", func() bool { return app.Clipboard().Content() == "Hi!" })
	fyne.DoAndWait(func() { entry.SetText("") })
	settle(t, w) // The server has seen this frame, and so the copy before it.
	if got := other.Clipboard().Content(); got != "Hi!" {
		t.Errorf("another client pasted %q", got)
	}

	long := strings.Repeat("412 µs\n", 100000) // more than a request holds
	other.Clipboard().SetContent(long)
	eventually(t, "another client's text", func() bool { return app.Clipboard().Content() == long })
}

func TestWindowManager(t *testing.T) {
	s := startServer(t, 24)
	dpi := "Xft.antialias:\t1\nXft.dpi:\t144\n"
	must(t, xproto.ChangePropertyChecked(s.X, xproto.PropModeReplace, xproto.Setup(s.X).DefaultScreen(s.X).Root,
		xproto.AtomResourceManager, xproto.AtomString, 8, uint32(len(dpi)), []byte(dpi)).Check())
	app, w, done := s.run(t, func() fyne.CanvasObject { return widget.NewLabel("content") })
	if scale := app.Settings().Scale(); scale != 1.5 {
		t.Errorf("scale = %v at 144 dpi", scale)
	}

	id := xproto.Window(w.native.ID())
	name := s.atom(t, "_NET_WM_NAME")
	fyne.Do(func() { w.SetTitle("Δt") })
	eventually(t, "the title", func() bool {
		reply, err := xproto.GetProperty(s.X, false, id, name, xproto.AtomAny, 0, 100).Reply()
		return err == nil && string(reply.Value) == "Δt"
	})

	closeButton := xproto.ClientMessageEvent{Format: 32, Window: id, Type: s.atom(t, "WM_PROTOCOLS"),
		Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(s.atom(t, "WM_DELETE_WINDOW")), 0, 0, 0, 0})}
	xproto.SendEvent(s.X, false, id, 0, string(closeButton.Bytes()))
	<-done
	if app.Err() != nil {
		t.Errorf("Err = %v after a plain close", app.Err())
	}
}

func TestLostConnection(t *testing.T) {
	s := startServer(t, 24)
	app, _, done := s.run(t, func() fyne.CanvasObject { return widget.NewLabel("content") })
	s.link.Cut()
	<-done
	if !errors.Is(app.Err(), ErrConnectionLost) {
		t.Errorf("Err = %v", app.Err())
	}
	fyne.DoAndWait(func() { t.Error("ran after the end") }) // A worker must not hang here.
}

func TestPanicWhileSendingBecomesAnError(t *testing.T) {
	s := startServer(t, 24)
	app, w, done := s.run(t, func() fyne.CanvasObject { return widget.NewLabel("content") })
	brokenIcon := &image.NRGBA{Pix: []byte{1}} // It has less than a whole pixel.
	fyne.Do(func() { w.native.SetTraits(wire.Traits{Icon: brokenIcon}) })
	<-done
	if err := app.Err(); !errors.Is(err, ErrConnectionLost) || !strings.Contains(err.Error(), "index out of range") {
		t.Errorf("Err = %v; want the loss and its cause", err)
	}
}

func TestMissingCookieIsExplained(t *testing.T) {
	s := startServer(t, 24)
	t.Setenv("XAUTHORITY", filepath.Join(t.TempDir(), "absent"))
	if _, err := NewApp("test", s.Display); err == nil || !strings.Contains(err.Error(), "refused") || strings.Contains(err.Error(), "\n") {
		t.Errorf("NewApp: %q; want the refusal in one line", err)
	}
}
