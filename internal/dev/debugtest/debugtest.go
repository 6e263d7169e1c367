// Package debugtest lets a test's own binary be the helpers of a debugging session,
// and checks that a session leaves no process behind.
package debugtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/debug/node"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
)

// ActAsHelper, called first in TestMain, runs a helper and exits if the binary was started as one.
func ActAsHelper() {
	if len(os.Args) < 2 || os.Args[1] != node.Command {
		return
	}
	status, err := node.Main(context.Background(), os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

// Timeout is how long a test waits for what must happen.
const Timeout = 60 * time.Second

// Prepare skips a test that cannot debug. Every process that the test then starts inherits
// a variable, which is returned as NAME=VALUE. None that has it may outlast the test.
func Prepare(t testing.TB) (mark string) {
	t.Helper()
	mpitest.Need(t, "gdb")
	mpitest.NeedPtrace(t, mpitest.Descendants)
	mark = "PRVLENS_TEST_MARK=" + rand.Text()
	for _, variable := range append([]string{mark}, mpitest.Environment...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		AwaitNone(t, mark, "")
		if os.Remove("core") == nil {
			t.Error("a process has left a core file in the test's folder")
		}
	})
	return mark
}

// EndLoop makes the file that ends the loop of faults.c, and checks that all its ranks then come to their end.
func EndLoop(t testing.TB, mark, program, file string, ranks int) {
	t.Helper()
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	AwaitNone(t, mark, program)
	if ends, _ := os.ReadFile(file); len(ends) != ranks {
		t.Errorf("%d of %d ranks have come to their end", len(ends), ranks)
	}
}

// AwaitNone waits until no process with a mark has some text in its command line. It kills those that stay.
func AwaitNone(t testing.TB, mark, text string) {
	t.Helper()
	deadline := time.Now().Add(Timeout / 2)
	for len(Marked(mark, text)) > 0 && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
	for pid, command := range Marked(mark, text) {
		t.Errorf("process %d is left: %s", pid, command)
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
		}
	}
}

// Marked returns by PID the command lines that have some text, of the processes with a mark.
func Marked(mark, text string) map[int]string {
	found := map[int]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		environment, _ := os.ReadFile(folder + "/environ")
		if !bytes.Contains(environment, []byte(mark)) {
			continue
		}
		words, _ := os.ReadFile(folder + "/cmdline")
		if command := strings.ReplaceAll(string(words), "\x00", " "); strings.Contains(command, text) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			found[pid] = command
		}
	}
	return found
}
