package remote

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Launcher is shell code, such as "srun -c 32", that runs the command after it.
type Launcher struct {
	Code string
	// Tasks is how many tasks srun asks for, unless its flags say otherwise. All but the first
	// exit at once, and leave their cores to the workers.
	Tasks int
}

// environment returns that of this program with some defaults of srun, which its flags override.
func (l Launcher) environment() []string {
	isLabelling := func(variable string) bool { return strings.HasPrefix(variable, "SLURM_LABELIO=") }
	return append(slices.DeleteFunc(os.Environ(), isLabelling), // Labels would spoil the answers.
		"SLURM_UNBUFFEREDIO=1",                       // Else srun holds an answer back until a line ends.
		fmt.Sprint("SLURM_NTASKS=", max(1, l.Tasks)), // Else srun may fill a whole node, or an allocation, with tasks.
		"SLURM_WAIT=0",                               // Else a site's WaitTime ends the engine soon after the spare tasks have exited.
	)
}

// Relay runs this program with some arguments under a launcher. It is there to stop
// the launcher when the input ends: a queued srun reads none, and ssh without a terminal sends no signal.
func Relay(ctx context.Context, in io.Reader, out, errOut io.Writer, b Build, launcher Launcher, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := launchCommand(ctx, launcher, append([]string{self}, args...))
	cmd.Stdout = out
	stdin, stdinErr := cmd.StdinPipe()
	stderr, stderrErr := cmd.StderrPipe()
	if err := cmp.Or(stdinErr, stderrErr, greet(out, saysRelay, b)); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		copied, _ := io.Copy(stdin, in)
		_ = stdin.Close()
		if copied > 0 { // the engine runs, and will end by itself, so that its job counts as completed
			time.Sleep(stopTimeout)
		}
		cancel()
	}()
	// The launcher's messages are read to their end, since a write to a closed pipe would kill it as it frees its job.
	stopReading := context.AfterFunc(ctx, func() {
		time.AfterFunc(stopTimeout, func() {
			_ = signalGroup(cmd, syscall.SIGKILL)
			_ = stderr.Close()
		})
	})
	defer stopReading()
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		_, _ = fmt.Fprintf(errOut, "%s%s %s\n", mark, saysProgress, lines.Text())
	}
	if err := cmd.Wait(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s: %w", launcher.Code, err)
	}
	return nil
}

// launchCommand returns the shell that runs a launcher with a program after it.
// The launcher may be several commands, so all are stopped as a process group.
func launchCommand(ctx context.Context, launcher Launcher, program []string) *exec.Cmd {
	shell := []string{"/bin/sh"}
	if bash, err := exec.LookPath("bash"); err == nil { // only bash inherits functions such as module
		shell = []string{bash, "--norc"}
	}
	// With a trap, the shell waits for the command that it is running before it exits.
	script := "trap exit TERM; " + launcher.Code + ` "$@"`
	args := append(shell[1:], "-c", script, "launch")
	cmd := exec.CommandContext(ctx, shell[0], append(args, program...)...)
	cmd.Env = launcher.environment()
	cmd.WaitDelay = stopTimeout
	cmd.Cancel = func() error { return signalGroup(cmd, syscall.SIGTERM) }
	startOwnGroup(cmd)
	return cmd
}
