//go:build linux

package x11

import (
	"fmt"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// A server is an Xvfb behind a TCP tunnel like that of ssh.
type server struct {
	*x11test.Server
	link *x11test.Link
	via  string // the value of DISPLAY that run uses
}

func startServer(t *testing.T, depth int) *server {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("FYNE_SCALE", "")
	s := &server{Server: x11test.Start(t, fmt.Sprint("800x600x", depth))}
	s.link = s.Link(t, x11test.Shape{})
	s.via = s.link.Display
	return s
}

// run shows content through the tunnel. The channel closes when Run returns.
func (s *server) run(t *testing.T, content func() fyne.CanvasObject) (*App, *window, <-chan struct{}) {
	app, err := NewApp("test", s.via)
	must(t, err)
	w := show(app, content()).(*window)
	done := make(chan struct{})
	go func() {
		defer close(done)
		app.Run()
	}()
	t.Cleanup(func() {
		app.Quit()
		<-done
	})
	settle(t, w)
	// A blank frame is never sent, so settling does not show that the server has the window.
	x11test.Await(t, "the window", func() bool {
		reply, err := xproto.GetWindowAttributes(s.X, xproto.Window(w.native.ID())).Reply()
		return err == nil && reply.MapState == xproto.MapStateViewable
	})
	return app, w, done
}

// settle waits until the server has drawn all there is to draw.
func settle(t *testing.T, w *window) {
	t.Helper()
	eventually(t, "the last frame", func() bool { return w.inFlight == 0 && !w.canvas.dirty.Load() })
}

// eventually polls a condition on the UI goroutine.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	x11test.Await(t, what, func() (ok bool) {
		fyne.DoAndWait(func() { ok = done() })
		return ok
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
