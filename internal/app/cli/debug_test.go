//go:build linux

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/dev/debugtest"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/internal/dev/slurmtest"
	"github.com/prvlens/prvlens/internal/dev/sshtest"
)

// A dialogue is prvlens debug --console in a process of its own.
type dialogue struct {
	t     *testing.T
	cmd   *exec.Cmd
	in    io.WriteCloser
	lines *bufio.Scanner
	heard string
}

func consoleWords(args ...string) []string {
	self, _ := os.Executable()
	return append([]string{self, "debug", "--console"}, args...)
}

func startConsole(t *testing.T, args ...string) *dialogue {
	words := consoleWords(args...)
	return startDialogue(t, exec.Command(words[0], words[1:]...))
}

func startDialogue(t *testing.T, cmd *exec.Cmd) *dialogue {
	t.Helper()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	giveUp := time.AfterFunc(debugtest.Timeout, func() { _ = out.Close() })
	t.Cleanup(func() {
		giveUp.Stop()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return &dialogue{t: t, cmd: cmd, in: in, lines: bufio.NewScanner(out)}
}

func (d *dialogue) say(commands ...string) {
	_, _ = io.WriteString(d.in, strings.Join(commands, "\n")+"\n") // If prvlens has ended, what it wrote says why.
}

// expect reads until a line has some text, however it is spaced.
func (d *dialogue) expect(text string) {
	d.t.Helper()
	for d.lines.Scan() {
		d.heard += d.lines.Text() + "\n"
		if strings.Contains(strings.Join(strings.Fields(d.lines.Text()), " "), text) {
			return
		}
	}
	d.t.Fatalf("%q did not come:\n%s", text, d.heard)
}

// end closes the input, and checks the exit status.
func (d *dialogue) end(status int) {
	d.t.Helper()
	_ = d.in.Close()
	for d.lines.Scan() {
		d.heard += d.lines.Text() + "\n"
	}
	if d.lines.Err() == nil {
		_ = d.cmd.Wait()
	}
	if got := d.cmd.ProcessState.ExitCode(); got != status {
		d.t.Errorf("the status is %d, want %d:\n%s", got, status, d.heard)
	}
}

func faultsLine(t *testing.T, comment string) string {
	return fmt.Sprint("faults.c:", mpitest.Line(t, "faults.c", comment))
}

// findWrongValue works on at least 3 ranks of faults.c with the fault "value".
func (d *dialogue) findWrongValue(others string) {
	d.t.Helper()
	d.say("break "+faultsLine(d.t, "filled"), "continue", "wait", "print last", "array grid.field[0]@3", "list")
	d.expect("last ! rank 2 -99.5")
	d.expect("ranks " + others + " 99.5")
	d.expect("2 -1 1")
	d.expect("if (rank == 1) { // filled")
	mentions(d.t, d.heard, "[2] rank 2 of")
}

func TestDebugConsole(t *testing.T) {
	debugtest.Prepare(t)
	m := mpitest.MPICH
	d := startConsole(t, m.Command(t, 3, m.Build(t, "faults.c", "-O0"), "value")...)
	d.expect("ranks 0-2 stopped: at the start, in main")
	d.findWrongValue("0-1")
	d.say("# a comment", "watch rank", "on 1 next", "wait", "where")
	d.expect("rank rank 0 0")
	d.expect("rank 1 stopped, in main")
	d.expect("rank 1 1") // The watch shows again after the stop.
	d.expect("ranks 0, 2 stopped: breakpoint 1")
	d.say("unwatch rank", "ranks 1", "step", "wait", "frame 1", "locals", "thread", "break", "delete 1")
	d.expect("* 1 main")
	d.expect("counts rank 1 {1, 2, 3, 3}")
	d.expect("Breakpoint 1 at")
	for _, wrong := range [][2]string{
		{"jump", "no command"}, {"next 3", "takes no argument"}, {"print", "needs EXPRESSION"}, {"print absent", "No symbol"},
		{"frame 99", "no frame 99"}, {"rank 7", "not debugged"}, {"ranks 9-1", "names no ranks"}, {"delete 1", "no breakpoint 1"},
		{"break fill if rank = 2", "would change"}, {"watch rank++", "would change"},
		{"thread 99", "99"}, {"wait soon", "such as 30s"}, {"array rank", "no array"},
	} {
		d.say(wrong[0])
		d.expect(wrong[1])
	}
	d.say("ranks all", "continue", "wait")
	d.expect("The job has ended with status 0")
	d.end(failure)
}

func TestDebugRefusesWrongCalls(t *testing.T) {
	for args, want := range map[string]string{
		"debug":                             "give one of",
		"debug --attach 1 -- true":          "give one of",
		"debug 812":                         "--attach 812",
		"debug --ranks x -- true":           "--ranks",
		"debug --input a --job 1":           "--input",
		"debug --launch srun -- true h:arg": "HOST:PATH",
	} {
		r := call(strings.Fields(args)...)
		mentions(t, r.stderr, want)
		if r.status != wrongCall {
			t.Errorf("%s: the status is %d", args, r.status)
		}
	}
}

func TestKilledDebuggerEndsItsOwnJob(t *testing.T) {
	mark := debugtest.Prepare(t)
	m := mpitest.OpenMPI
	d := startConsole(t, m.Command(t, 2, m.Build(t, "faults.c", "-O0"), "deadlock")...)
	d.say("break exchange", "continue", "wait", "on 1 continue")
	d.expect("rank 1 running")
	_ = d.cmd.Process.Kill()
	debugtest.AwaitNone(t, mark, "")
}

func TestKilledDebuggerLetsAnotherJobRunOn(t *testing.T) {
	mark := debugtest.Prepare(t)
	mpitest.NeedPtrace(t, mpitest.AnyProcess)
	m := mpitest.MPICH
	program := m.Build(t, "faults.c", "-O0")
	end := filepath.Join(t.TempDir(), "end")
	d := startConsole(t, "--attach", strconv.Itoa(m.Start(t, 2, program, "loop", end)))
	// One rank is stopped, and the other runs with a breakpoint in its code.
	d.say("break "+faultsLine(t, "loop")+" if rank == 0", "continue", "on 0 wait", "where")
	d.expect("rank 0 stopped: breakpoint 1")
	_ = d.cmd.Process.Kill()
	debugtest.AwaitNone(t, mark, "--interpreter")
	debugtest.EndLoop(t, mark, program, end, 2)
}

func TestDebugThroughOpenSSH(t *testing.T) {
	mark := debugtest.Prepare(t)
	m := mpitest.MPICH
	program := m.Build(t, "faults.c", "-O0")
	home := startServer(t)
	remote := func(args ...string) *dialogue {
		there := []string{"--in", sshtest.Host + ":" + filepath.Dir(program), "--remote-program", filepath.Join(home, "bin", "prvlens")}
		return startConsole(t, slices.Concat(there, []string{"--remote-setup", "export " + mark}, args)...)
	}
	d := remote(m.Command(t, 3, "./faults", "value")...)
	d.findWrongValue("0-1")
	d.end(success)
	debugtest.AwaitNone(t, mark, "")

	d = remote(append([]string{"--launch", "nice -n 1"}, m.Command(t, 2, "./faults", "crash")...)...)
	d.say("continue", "wait")
	d.expect("rank 1 crashed: SIGSEGV, segmentation fault, in fail (" + faultsLine(t, "crash"))
	for pid := range debugtest.Marked(mark, " -T -x ") { // This is our ssh.
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	d.expect("the connection was lost")
	d.end(failure)
}

func TestDebugReachesANodeThroughOpenSSH(t *testing.T) {
	debugtest.Prepare(t)
	if exec.Command("unshare", "--uts", "hostname", sshtest.Host).Run() != nil {
		t.Skip("a process cannot have a host name of its own here")
	}
	m := mpitest.MPICH
	program := m.Build(t, "faults.c", "-O0")
	startServer(t)
	// The ranks take the server's name, so they seem to be on a node that only ssh reaches.
	script := "hostname " + sshtest.Host + " && exec $PRVLENS_HOLD " + sshtest.Quote(program) + " value"
	d := startConsole(t, m.Command(t, 3, "unshare", "--uts", "sh", "-c", script)...)
	d.findWrongValue("0-1")
	d.end(success)
}

func TestDebugOnThreeNodes(t *testing.T) {
	mark := debugtest.Prepare(t)
	m := mpitest.MPICH
	program := m.Build(t, "faults.c", "-O0")
	cluster := slurmtest.Start(t)
	srun := []string{"srun", "--mpi=pmi2", "-N3", "-n4", "nice", "-n", "19", program}
	onLoginNode := func(args ...string) *dialogue {
		return startDialogue(t, cluster.Command(t.Context(), consoleWords(args...)...))
	}
	d := onLoginNode(append(srun, "value")...)
	d.findWrongValue("0-1, 3")
	d.end(success)
	debugtest.AwaitNone(t, mark, program)

	// The window's host reaches the login node through ssh, and the engine makes the allocation.
	login := []string{"ForceCommand", "SLURM_CONF=" + cluster.Output(t, "printenv", "SLURM_CONF")}
	for _, word := range cluster.Command(t.Context(), "sh", "-c").Args {
		login = append(login, sshtest.Quote(word))
	}
	home := startServer(t, strings.Join(login, " ")+` "$SSH_ORIGINAL_COMMAND"`)
	d = startConsole(t, "--in", sshtest.Host+":"+filepath.Dir(program), "--remote-program", filepath.Join(home, "bin", "prvlens"),
		"--launch", "salloc -N3 -n4", "--", "srun", "--mpi=pmi2", "nice", "-n", "19", "./faults", "crash")
	d.expect("ranks 0-3 stopped: at the start")
	d.say("continue", "wait")
	d.expect("rank 1 crashed: SIGSEGV")
	d.end(success)

	end := filepath.Join(t.TempDir(), "end")
	mpitest.Start(t, 4, cluster.Command(t.Context(), append(srun, "loop", end)...))
	job := cluster.Output(t, "squeue", "--noheader", "--format=%A", "--states=RUNNING", "--name=nice")
	d = onLoginNode("--job", job, "--ranks", "0,3")
	d.say("break "+faultsLine(t, "loop"), "continue", "wait", "print rank")
	d.expect("rank 3 3")
	d.end(success)
	debugtest.EndLoop(t, mark, program, end, 4)
}
