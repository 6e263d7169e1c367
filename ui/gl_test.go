//go:build linux && gl

package ui_test

import (
	"bytes"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// These tests, with those that both drivers share, are all that can be tried of a Mac's driver on Linux.

func init() { driverTag = "gl" }

func awaitViews(t *testing.T, p program, s *x11test.Server) {
	t.Helper()
	x11test.Await(t, "the views", func() bool { return bytes.Contains(p.session(), []byte("MPI profile")) })
	awaitTimeline(t, s)
}

func TestWheelAtDoubleScale(t *testing.T) {
	p := newProgram(t)
	p.env = append(p.env, "FYNE_SCALE=2")
	s := x11test.Start(t, "2560x1440x24")
	start(t, p.command(s.Display, "--demo"))
	awaitViews(t, p, s)

	// Three notches leave 0.8³ of the time, so from its middle they cut off about the first quarter.
	s.Run(t, "xdotool", strings.Fields("mousemove 1644 400 click --repeat 3 4")...)
	checkZoomed(t, p, s)
}

func TestSignalKeepsTheSession(t *testing.T) {
	p := newProgram(t)
	s := x11test.Start(t, screen)
	r := start(t, p.command(s.Display, "--demo"))
	awaitViews(t, p, s)
	zoom(t, s)
	checkZoomed(t, p, s)
	if err := r.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if _, messages := r.end(); strings.Contains(messages, "Fyne") || strings.Contains(messages, "panic") {
		t.Errorf("it said %q", messages)
	}

	x11test.Await(t, "the window to go", func() bool { return !s.ShowsTimeline(t) })
	start(t, p.command(s.Display))
	awaitTimeline(t, s)
	checkZoomed(t, p, s)
}

func TestDroppedFileOpens(t *testing.T) {
	p := newProgram(t)
	s := x11test.Start(t, screen)
	start(t, p.command(s.Display, "--demo"))
	awaitViews(t, p, s)
	trace, err := filepath.Abs("../testdata/traces/late-sender.prv")
	if err != nil {
		t.Fatal(err)
	}
	s.Drop(t, "prvlens$", &url.URL{Scheme: "file", Path: trace})
	x11test.Await(t, "the dropped trace", func() bool { return bytes.Contains(p.session(), []byte("late-sender.prv")) })
}
