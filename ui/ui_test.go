//go:build linux && !gl

package ui_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestProgram works the real binary on an X server of its own, as a user would.
func TestProgram(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(t.TempDir(), "prvlens")
	if out, err := exec.Command("go", "build", "-o", program, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "PRVLENS_CACHE"} {
		t.Setenv(name, dir)
	}
	t.Setenv("FYNE_SCALE", "1")

	t.Run("no display", func(t *testing.T) {
		t.Setenv("DISPLAY", "")
		out, err := exec.Command(program, "--demo").CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
			t.Errorf("got %v, want exit status 1", err)
		}
		if bytes.Count(out, []byte("\n")) != 1 || !bytes.Contains(out, []byte("table")) {
			t.Errorf("got %q, want one line that names the batch commands", out)
		}
	})

	t.Run("zoom and export", func(t *testing.T) {
		startXvfb(t)
		var messages bytes.Buffer
		cmd := exec.Command(program, "--demo")
		cmd.Stderr = &messages
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		await(t, "the views", func() bool {
			session, _ := os.ReadFile(filepath.Join(dir, "prvlens", "last.prvlens"))
			return bytes.Contains(session, []byte("MPI profile"))
		})

		// The first timeline lies from x = 374 to 1270, so this is about its second quarter.
		xdotool(t, strings.Fields("mousemove 600 180 mousedown 1 mousemove 700 180 mousemove 820 180 mouseup 1 key ctrl+shift+e")...)
		exported := filepath.Join(dir, "zoomed.csv")
		xdotool(t, "type", exported)
		xdotool(t, "key", "Return")
		var text []byte
		await(t, "the export", func() bool {
			text, _ = os.ReadFile(exported)
			return len(text) > 0
		})
		records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		const demoLength = 1.7838e9
		if begin, _ := strconv.ParseFloat(records[1][1], 64); begin < 0.2*demoLength || begin > 0.3*demoLength {
			t.Errorf("the intervals begin at %v ns, want about a quarter of the trace", begin)
		}

		xdotool(t, "key", "ctrl+q")
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		if err := cmd.Wait(); err != nil || messages.Len() > 0 {
			t.Errorf("quitting gave %v and %q", err, &messages)
		}
	})
}

const patience = time.Minute

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func startXvfb(t *testing.T) {
	for _, tool := range []string{"Xvfb", "xdotool"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(tool, "is not installed")
		}
	}
	cmd := exec.Command("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x720x24")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	number := bufio.NewScanner(out)
	if !number.Scan() {
		t.Fatal("Xvfb did not start")
	}
	t.Setenv("DISPLAY", ":"+number.Text())
}

func xdotool(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("xdotool", args...).CombinedOutput(); err != nil {
		t.Fatalf("xdotool: %v: %s", err, out)
	}
}
