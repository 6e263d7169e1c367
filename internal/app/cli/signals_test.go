//go:build unix

package cli

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
)

// awaitTemporary waits until the working folder has a temporary file, or has none.
func awaitTemporary(t *testing.T, want bool) {
	t.Helper()
	for range 6000 {
		found, _ := filepath.Glob(".prvlens-*")
		if (len(found) > 0) == want {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("whether there is a temporary file never became %v", want)
}

// startStuckConvert starts this program on a conversion that stops halfway, with
// one table in a temporary file and the next in a pipe that nobody opens.
func startStuckConvert(t *testing.T, host string) *exec.Cmd {
	t.Helper()
	if err := syscall.Mkfifo("out.events.parquet", 0o600); err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, "convert", host+tiny, "-o", host+"out.parquet")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	awaitTemporary(t, true)
	return cmd
}

func TestSignalsLeaveNoTemporaryFile(t *testing.T) {
	for _, first := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT} {
		t.Run(first.String(), func(t *testing.T) {
			if first == syscall.SIGHUP && signal.Ignored(first) {
				t.Skip("the test runs under nohup")
			}
			inFolder(t)
			cmd := startStuckConvert(t, "")
			second := syscall.SIGINT // two of a kind may arrive as one
			if first == second {
				second = syscall.SIGTERM
			}
			_ = cmd.Process.Signal(first)
			time.Sleep(50 * time.Millisecond) // if the second overtook a hang-up, the program would take its time
			_ = cmd.Process.Signal(second)
			_ = cmd.Wait()
			if entries, _ := os.ReadDir("."); len(entries) != 1 || cmd.ProcessState.ExitCode() != failure {
				t.Errorf("it ended with %v, and left %v", cmd.ProcessState, entries)
			}
		})
	}
}

func TestALostLinkLeavesNoTemporaryFileOnTheHost(t *testing.T) {
	t.Chdir(remotetest.Start(t))
	cmd := startStuckConvert(t, remotetest.Host+":")
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	awaitTemporary(t, false)
}
