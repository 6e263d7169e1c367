//go:build linux

package ui_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

func TestRecordFromTheWindow(t *testing.T) {
	x11test.Need(t, "xdotool")
	x11test.Need(t, "cc")
	p := newProgram(t)
	s := x11test.Start(t, screen)
	cmd := p.command(s.Display, "--demo")
	home := t.TempDir()
	cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+p.dir, "HOME="+home)
	start(t, cmd)
	x11test.Await(t, "the views", func() bool { return bytes.Contains(p.session(), []byte("MPI profile")) })
	awaitTimeline(t, s)

	s.Run(t, "xdotool", "mousemove", "600", "180", "key", "ctrl+shift+n")
	s.Run(t, "xdotool", "type", "touch 'it ran'")
	s.Run(t, "xdotool", "key", "Tab", "ctrl+a")
	s.Run(t, "xdotool", "type", "~")
	s.Run(t, "xdotool", "key", "Return")
	x11test.Await(t, "the recorded trace", func() bool { return bytes.Contains(p.session(), []byte("run.prv")) })
	if _, err := os.Stat(filepath.Join(home, "it ran")); err != nil {
		t.Error(err)
	}
}
