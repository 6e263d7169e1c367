//go:build linux

package cli

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// inFolderWithExample builds the README's example in a new working directory.
func inFolderWithExample(t *testing.T) {
	t.Helper()
	mpitest.Need(t, "mpirun.mpich", "mpicc.mpich", "gcc")
	mpitest.QuickRecorder(t)
	inFolder(t)
	if text, err := exec.Command("mpicc.mpich", "-g", "-O2", tracetest.Path("examples/heat.c"), "-o", "heat", "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
}

func TestRecordGoesFromTheExampleToItsLine(t *testing.T) {
	inFolderWithExample(t)
	args := strings.Fields("record -o heat.prv -- mpirun.mpich -n 2 ./heat")
	r := call(args...)
	if r.status != success || !strings.HasPrefix(r.stdout, "total heat") || strings.Count(r.stdout, "\n") != 1 {
		t.Fatalf("status %d and output %q, want only the program's\n%s", r.status, r.stdout, r.stderr)
	}
	mentions(t, r.stderr, "wrote heat.prv", "Late sender: rank 1 waits", "MPI_Sendrecv (heat.c:", "react")
	mentions(t, output(t, "info", "heat.prv"), "MPICH", "mpirun.mpich -n 2 ./heat", "2 ranks on core")

	// The job's description goes with the trace.
	output(t, "convert", "heat.prv", "-o", "copy.prv.zst")
	if ranks := jsonOutput[engine.Facts](t, "info", "copy.prv.zst", "--json").Hardware; len(ranks) != 2 || ranks[1].CPU == nil {
		t.Errorf("the copy has the hardware %+v", ranks)
	}

	before := read(t, "heat.prv")
	if again := call(args...); again.status != failure || again.stdout != "" || read(t, "heat.prv") != before {
		t.Errorf("a second run gave status %d and %q", again.status, again.stdout)
	}
}

func TestRecordFillsAFolderForScaling(t *testing.T) {
	inFolderWithExample(t)
	r := call(strings.Fields("record -o runs --ranks 1,2 --summary -- mpirun.mpich ./heat")...)
	if r.status != success || strings.Count(r.stdout, "total heat") != 2 {
		t.Fatalf("status %d and output %q\n%s", r.status, r.stdout, r.stderr)
	}
	mentions(t, call("scaling", "runs").stdout, "p1-r1.prv", "p2-r1.prv", "2 ranks on")
}

func TestRecordEachRank(t *testing.T) {
	inFolderWithExample(t)
	launch := func() ([]byte, error) {
		return exec.Command("mpirun.mpich", "-n", "2", os.Args[0], "record", "--each-rank", "-o", "heat.prv", "--", "./heat").CombinedOutput()
	}
	if text, err := launch(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	if facts := jsonOutput[engine.Facts](t, "info", "heat.recording", "--json"); facts.Tasks != 2 || facts.Messages != 400 {
		t.Errorf("%d tasks and %d messages, want 2 and 400", facts.Tasks, facts.Messages)
	}
	if text, err := launch(); err == nil || !strings.Contains(string(text), "never replaces") {
		t.Errorf("a second job gave %v: %s", err, text)
	}
}

func TestRecordPassesASignalOnAndStillWritesTheTrace(t *testing.T) {
	mpitest.Need(t, "cc")
	mpitest.QuickRecorder(t)
	inFolder(t)
	cmd := exec.Command(os.Args[0], "record", "-o", "sh.prv", "--", "sh", "-c", `trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done`)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = bufio.NewReader(stdout).ReadString('\n')
	}
	if err == nil {
		err = cmd.Process.Signal(syscall.SIGTERM)
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // Its status is checked.
	if _, err := os.Stat("sh.prv"); err != nil || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("status %d, want the program's 7; %v", cmd.ProcessState.ExitCode(), err)
	}
}
