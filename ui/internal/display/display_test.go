//go:build linux

package display

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestNoDisplay(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	if app, err := NewApp("test"); app != nil || !errors.Is(err, ErrNoDisplay) {
		t.Errorf("NewApp = %v, %v; want ErrNoDisplay", app, err)
	}
}

func TestStartIsQuietInTheCLocale(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run=^TestNoDisplay$")
	cmd.Env = []string{"LANG=C.UTF-8"}
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "Fyne error") {
		t.Errorf("%v:\n%s", err, out)
	}
}
