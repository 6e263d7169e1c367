// Package x11test gives tests an X server of their own, a user at its keyboard,
// and a slow link to it that counts what crosses.
package x11test

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"

	"github.com/prvlens/prvlens/ui/internal/x11/dial"
)

// A Server is an Xvfb that wants a cookie. It runs until its test ends.
type Server struct {
	Display string
	X       *xgb.Conn // a client of the test's own
}

// Start starts a server with a screen such as "800x600x24", or skips the test.
// It sets DISPLAY and XAUTHORITY.
func Start(t testing.TB, screen string, args ...string) *Server {
	t.Helper()
	Need(t, "Xvfb")
	authority := writeAuthority(t)
	t.Setenv("XAUTHORITY", authority)
	args = append([]string{"-auth", authority, "-noreset", "-nolisten", "tcp", "-screen", "0", screen}, args...)
	s := &Server{Display: startOnFreeDisplay(t, args)}
	t.Setenv("DISPLAY", s.Display)
	var err error
	s.X, err = dial.Open(s.Display)
	must(t, err)
	t.Cleanup(s.X.Close)
	return s
}

// writeAuthority writes a file with a new cookie for any host and display, and returns its path.
func writeAuthority(t testing.TB) string {
	t.Helper()
	const anyHost = 0xffff
	authority := binary.BigEndian.AppendUint16(nil, anyHost)
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", rand.Text()[:16]} {
		authority = binary.BigEndian.AppendUint16(authority, uint16(len(field)))
		authority = append(authority, field...)
	}
	path := filepath.Join(t.TempDir(), "Xauthority")
	must(t, os.WriteFile(path, authority, 0o600))
	return path
}

// startOnFreeDisplay starts Xvfb, and returns its display. Left to choose, Xvfb would
// take :0, and with it the socket of a desktop that starts later.
func startOnFreeDisplay(t testing.TB, args []string) string {
	t.Helper()
	const first, last = 70, 89
	for n := first; n <= last; n++ {
		display := fmt.Sprint(":", n)
		cmd := exec.Command("Xvfb", append([]string{display, "-displayfd", "1"}, args...)...)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
		})
		// Xvfb prints its number when it is ready, and exits if the number is taken.
		if bufio.NewScanner(out).Scan() {
			return display
		}
	}
	t.Fatalf("Xvfb would not start on any display from :%d to :%d", first, last)
	return ""
}

// Run runs a client, such as xdotool, and returns its output. It skips the test if that is absent.
func (s *Server) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	Need(t, program)
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "DISPLAY="+s.Display, "LC_ALL=C.UTF-8")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", cmd, err, out)
	}
	return string(out)
}

// Need skips the test unless all these programs are installed.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
	}
}

// Patience is how long a test waits for what should happen at once.
const Patience = time.Minute

// Await polls until done returns true, and fails the test after [Patience].
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for !done() {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
