//go:build linux

package x11

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/jezek/xgb"

	"github.com/prvlens/prvlens/ui/internal/x11/dial"
)

// A server is an Xvfb that wants a cookie, behind a TCP tunnel like that of ssh.
type server struct {
	direct, tunnel string    // values of DISPLAY
	x              *xgb.Conn // another client, which plays the user
	sent           atomic.Int64
	stall          sync.Mutex // holds up what the tunnel carries back
	cut            chan struct{}
}

func startServer(t *testing.T, depth int) *server {
	if _, err := exec.LookPath("Xvfb"); err != nil {
		t.Skip("Xvfb is not installed")
	}
	dir := t.TempDir()
	authority := binary.BigEndian.AppendUint16(nil, 0xffff)
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", "0123456789abcdef"} {
		authority = append(binary.BigEndian.AppendUint16(authority, uint16(len(field))), field...)
	}
	path := filepath.Join(dir, "Xauthority")
	must(t, os.WriteFile(path, authority, 0o600))
	t.Setenv("XAUTHORITY", path)
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("FYNE_SCALE", "")

	s := &server{cut: make(chan struct{})}
	for n := 70; s.direct == ""; n++ {
		if n == 80 {
			t.Fatal("Xvfb would not start on any display from :70 to :79")
		}
		cmd := exec.Command("Xvfb", fmt.Sprint(":", n), "-displayfd", "1", "-auth", path, "-noreset", "-nolisten", "tcp",
			"-screen", "0", fmt.Sprint("800x600x", depth))
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
		})
		if bufio.NewScanner(out).Scan() { // it prints its number when ready, and exits if that is taken
			s.direct = fmt.Sprint(":", n)
		}
	}
	var err error
	s.x, err = dial.Open(s.direct)
	must(t, err)
	t.Cleanup(s.x.Close)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	s.tunnel = fmt.Sprintf("127.0.0.1:%d.0", listener.Addr().(*net.TCPAddr).Port-6000)
	go s.forward(t, listener)
	return s
}

func (s *server) forward(t *testing.T, listener net.Listener) {
	near, err := listener.Accept()
	if err != nil {
		return
	}
	defer func() { _ = near.Close() }()
	far, err := net.Dial("unix", "/tmp/.X11-unix/X"+s.direct[1:])
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	relay := func(dst io.Writer, src io.Reader, each func(n int)) {
		_, _ = io.Copy(io.MultiWriter(observer(each), dst), src)
	}
	go relay(far, near, func(n int) { s.sent.Add(int64(n)) })
	go relay(near, far, func(int) {
		s.stall.Lock()
		defer s.stall.Unlock()
	})
	select {
	case <-s.cut:
	case <-t.Context().Done():
	}
}

type observer func(n int)

func (o observer) Write(p []byte) (int, error) {
	o(len(p))
	return len(p), nil
}

// run shows content through the tunnel. The channel closes when Run returns.
func (s *server) run(t *testing.T, content func() fyne.CanvasObject) (*App, *window, <-chan struct{}) {
	app, err := NewApp("test", s.tunnel)
	must(t, err)
	w, done := show(app, content()).(*window), make(chan struct{})
	go func() {
		defer close(done)
		app.Run()
	}()
	t.Cleanup(func() {
		app.Quit()
		<-done
	})
	settle(t, w)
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
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		var ok bool
		if fyne.DoAndWait(func() { ok = done() }); ok {
			return
		}
	}
	t.Fatalf("gave up waiting for %s", what)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
