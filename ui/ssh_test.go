//go:build linux && !gl

package ui_test

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/sshtest"
	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

// script returns the command as a login's shell takes it, with DISPLAY left to sshd.
func (p program) script(args ...string) string {
	words := append(append(append([]string{"env"}, p.env...), p.path), args...)
	for i, word := range words {
		words[i] = sshtest.Quote(word)
	}
	return strings.Join(words, " ")
}

func TestThroughSSH(t *testing.T) {
	x11test.Need(t, "xdotool", "xauth")
	for name, flags := range map[string][]string{
		"untrusted": {"-X", "-o", "ForwardX11Trusted=no"}, // Debian's -X is trusted
		"trusted":   {"-Y", "-C"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t)
			s := x11test.Start(t, screen)
			host := sshtest.Start(t)
			zoomExportAndQuit(t, p, s, start(t, host.Command(t.Context(), append(flags, sshtest.Host, p.script("--demo"))...)))
		})
	}
}

func TestDroppedSSHKeepsTheSession(t *testing.T) {
	x11test.Need(t, "xdotool", "xauth")
	p := newProgram(t)
	s := x11test.Start(t, screen)
	host := sshtest.Start(t)
	messages := filepath.Join(p.dir, "messages")
	ssh := start(t, host.Command(t.Context(), "-Y", sshtest.Host, "sh -c "+sshtest.Quote(
		"exec >"+sshtest.Quote(messages)+" 2>&1; "+p.script("--demo")+"; echo status $?")))
	awaitTimeline(t, s)
	zoom(t, s)
	checkZoomed(t, p, s)
	if err := ssh.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	var said []byte
	x11test.Await(t, "the program's end", func() bool {
		said, _ = os.ReadFile(messages)
		return bytes.Contains(said, []byte("status"))
	})
	if !bytes.Contains(said, []byte("lost the connection")) || !bytes.HasSuffix(said, []byte("\nstatus 1\n")) {
		t.Errorf("got %q, want a message and status 1", said)
	}

	// Started again with no files, it is where it was.
	x11test.Await(t, "the window to go", func() bool { return !s.ShowsTimeline(t) })
	start(t, p.command(s.Display))
	awaitTimeline(t, s)
	checkZoomed(t, p, s)
}

func TestTheSessionComesBackAfterASignal(t *testing.T) {
	x11test.Need(t, "xdotool")
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(sig.String(), func(t *testing.T) {
			p := newProgram(t)
			s := x11test.Start(t, screen)
			r := start(t, p.command(s.Display, "--demo"))
			awaitTimeline(t, s)
			zoom(t, s)
			checkZoomed(t, p, s)
			if sig == syscall.SIGKILL {
				x11test.Await(t, "the autosave of the zoom", func() bool {
					saved := p.session()
					return len(saved) > 0 && !bytes.Contains(saved, []byte("untouched"))
				})
			}
			if err := r.Process.Signal(sig); err != nil {
				t.Fatal(err)
			}
			r.end()
			x11test.Await(t, "the window to go", func() bool { return !s.ShowsTimeline(t) })

			start(t, p.command(s.Display))
			awaitTimeline(t, s)
			checkZoomed(t, p, s)
		})
	}
}

// TestSuddenEnd removes the session that is saved every second, to see the one that is saved at the end.
func TestSuddenEnd(t *testing.T) {
	for name, end := range map[string]func(*exec.Cmd, *x11test.Link){
		"cut link": func(_ *exec.Cmd, link *x11test.Link) { link.Cut() },
		"hang-up":  func(cmd *exec.Cmd, _ *x11test.Link) { _ = cmd.Process.Signal(syscall.SIGHUP) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "hang-up" && signal.Ignored(syscall.SIGHUP) {
				t.Skip("the tests run under nohup")
			}
			p := newProgram(t)
			s := x11test.Start(t, screen)
			link := s.Link(t, x11test.Shape{})
			r := start(t, p.command(link.Display, "--demo"))
			x11test.Await(t, "the views", func() bool { return bytes.Contains(p.session(), []byte("MPI profile")) })
			if err := os.Remove(p.sessionPath()); err != nil {
				t.Fatal(err)
			}
			end(r.Cmd, link)
			if status, messages := r.end(); status != 1 || !strings.Contains(messages, "lost the connection") {
				t.Errorf("got status %d and %q, want 1 and a message", status, messages)
			}
			if !bytes.Contains(p.session(), []byte("MPI profile")) {
				t.Errorf("saved %q", p.session())
			}
		})
	}
}
