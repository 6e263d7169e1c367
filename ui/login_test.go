//go:build linux && !gl

package ui_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/sshtest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

func TestTheWindowAsksForAPassphrase(t *testing.T) {
	x11test.Need(t, "xdotool")
	p := newProgram(t)
	s := x11test.Start(t, screen)
	host := sshtest.Start(t)
	host.Interactive(t)
	host.LockKey(t, "open sesame")
	host.OnPath(t)
	t.Setenv("SSH_ASKPASS", "")
	start(t, p.command(s.Display, sshtest.Host+":"+tracetest.Path("assets/demo/stencil.prv.zst"), "--remote-program", p.path))

	var window []byte
	x11test.Await(t, "the question", func() bool {
		search := exec.Command("xdotool", "search", "--onlyvisible", "--name", "Log in to "+sshtest.Host)
		search.Env = append(os.Environ(), "DISPLAY="+s.Display)
		window, _ = search.Output() // It fails until there is one.
		return len(window) > 0
	})
	s.Run(t, "xdotool", "windowfocus", "--sync", strings.TrimSpace(string(window)), "type", "open sesame")
	s.Run(t, "xdotool", "key", "Return")
	awaitTimeline(t, s)
}
