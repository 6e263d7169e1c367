//go:build linux

package ui_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

const screen = "1280x720x24"

func TestNoDisplay(t *testing.T) {
	status, messages := start(t, newProgram(t).command("", "--demo")).end()
	if status != 1 || strings.Count(messages, "\n") != 1 || !strings.Contains(messages, "table") {
		t.Errorf("got status %d and %q, want 1 and one line that names the batch commands", status, messages)
	}
}

func TestLocalDisplay(t *testing.T) {
	x11test.Need(t, "xdotool")
	p := newProgram(t)
	s := x11test.Start(t, screen)
	r := start(t, p.command(s.Display, "--demo"))
	x11test.Await(t, "a window with an icon", func() bool { return hasIcon(t, s) })
	zoomExportAndQuit(t, p, s, r)
}

func hasIcon(t *testing.T, s *x11test.Server) bool {
	const name = "_NET_WM_ICON"
	icon, errName := xproto.InternAtom(s.X, false, uint16(len(name)), name).Reply()
	tree, errTree := xproto.QueryTree(s.X, xproto.Setup(s.X).DefaultScreen(s.X).Root).Reply()
	if err := errors.Join(errName, errTree); err != nil {
		t.Fatal(err)
	}
	return slices.ContainsFunc(tree.Children, func(w xproto.Window) bool {
		p, err := xproto.GetProperty(s.X, false, w, icon.Atom, xproto.AtomCardinal, 0, 1<<16).Reply()
		return err == nil && bytes.Contains(p.Value, []byte{255, 255, 255, 255}) // the white of the lens
	})
}

// zoomExportAndQuit works the demo as a user would.
func zoomExportAndQuit(t *testing.T, p program, s *x11test.Server, r *run) {
	t.Helper()
	x11test.Await(t, "the views", func() bool { return bytes.Contains(p.session(), []byte("MPI profile")) })
	awaitTimeline(t, s)
	zoom(t, s)
	checkZoomed(t, p, s)
	s.Run(t, "xdotool", "key", "ctrl+q")
	if status, messages := r.end(); status != 0 || messages != "" {
		t.Errorf("quitting gave status %d and %q", status, messages)
	}
}

// The first timeline lies from x = 374 to 1270, so this is about its second quarter.
func zoom(t *testing.T, s *x11test.Server) {
	t.Helper()
	s.Run(t, "xdotool", strings.Fields("mousemove 600 180 mousedown 1 mousemove 700 180 mousemove 820 180 mouseup 1")...)
}

// checkZoomed exports the selected timeline, to see that it is where zoom left it.
func checkZoomed(t *testing.T, p program, s *x11test.Server) {
	t.Helper()
	exported := filepath.Join(p.dir, "zoomed.csv")
	defer os.Remove(exported)
	s.Run(t, "xdotool", "key", "ctrl+shift+e")
	s.Run(t, "xdotool", "type", "--delay", "2", exported)
	s.Run(t, "xdotool", "key", "Return")
	var text []byte
	x11test.Await(t, "the export", func() bool {
		text, _ = os.ReadFile(exported)
		return len(text) > 0
	})
	const demoLength = 1.7838e9
	checkBegin(t, text, demoLength)
}

// checkBegin checks that exported intervals begin about a quarter into a trace of some length.
func checkBegin(t *testing.T, text []byte, length float64) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if begin, _ := strconv.ParseFloat(records[1][1], 64); begin < 0.2*length || begin > 0.3*length {
		t.Errorf("the intervals begin at %v ns, want about a quarter of the trace", begin)
	}
}
