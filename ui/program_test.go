//go:build linux

package ui_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/prvlens/prvlens/ui/internal/x11/x11test"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	binDir, err = os.MkdirTemp("", "prvlens")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// driverTag is the build tag that chooses the program's driver, or "" for our own.
var driverTag string

var build = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-tags="+driverTag, "-ldflags=-s", "-o", binDir, "..").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// A program is the real binary, with a folder of its own for all that it keeps.
type program struct {
	path, dir string
	env       []string
}

func newProgram(t testing.TB) program {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	return program{
		path: filepath.Join(binDir, "prvlens"),
		dir:  dir,
		env:  []string{"XDG_CONFIG_HOME=" + dir, "PRVLENS_CACHE=" + dir, "FYNE_SCALE=1"},
	}
}

func (p program) command(display string, args ...string) *exec.Cmd {
	cmd := exec.Command(p.path, args...)
	cmd.Env = append(append(os.Environ(), p.env...), "DISPLAY="+display)
	return cmd
}

// sessionPath returns the autosave of the window that was started last, or "" if there is none.
func (p program) sessionPath() string {
	paths, _ := filepath.Glob(filepath.Join(p.dir, "prvlens", "autosave", "*.prvlens"))
	if len(paths) == 0 {
		return ""
	}
	return paths[len(paths)-1]
}

// session returns the one that was saved last.
func (p program) session() []byte {
	text, _ := os.ReadFile(p.sessionPath())
	return text
}

// A run is a command that has been started, and is killed when its test ends.
type run struct {
	*exec.Cmd
	messages bytes.Buffer
}

func start(t testing.TB, cmd *exec.Cmd) *run {
	t.Helper()
	r := &run{Cmd: cmd}
	cmd.Stderr = &r.messages
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%s said %q", cmd, &r.messages)
		}
	})
	return r
}

// end waits for the exit status and what went to standard error.
func (r *run) end() (status int, messages string) {
	defer time.AfterFunc(x11test.Patience, func() { _ = r.Process.Kill() }).Stop()
	if exit, ok := errors.AsType[*exec.ExitError](r.Wait()); ok {
		status = exit.ExitCode()
	}
	return status, r.messages.String()
}

func awaitTimeline(t testing.TB, s *x11test.Server) {
	t.Helper()
	x11test.Await(t, "a timeline on the screen", func() bool {
		time.Sleep(50 * time.Millisecond) // a screenshot takes much CPU time
		return s.ShowsTimeline(t)
	})
}

func runIn(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", cmd, err, out)
	}
	return string(out)
}
