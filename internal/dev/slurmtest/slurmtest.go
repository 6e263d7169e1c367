// Package slurmtest starts a real Slurm of three nodes for a test. It lives in namespaces that
// cluster.sh makes, so it neither reaches nor changes anything else. The nodes share this machine's
// files, but each has its own name, address and processes.
package slurmtest

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

//go:embed cluster.sh
var script []byte

// cannotRun is the script's status where namespaces are not allowed.
const cannotRun = 77

// A Cluster has the login node ctl, and the nodes n1 to n3 with 4 CPUs each. It ends with its test, and so do its jobs.
type Cluster struct {
	// Logs is the folder with those of the daemons.
	Logs string

	pid int // of a process in its namespaces
}

// Start starts a cluster, or skips the test where that cannot be done.
func Start(t testing.TB) *Cluster {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("the test's Slurm needs root on Linux")
	}
	for _, program := range []string{"slurmctld", "slurmd", "srun", "munged", "ip", "unshare", "nsenter"} {
		_, err := exec.LookPath(program)
		if _, sbinErr := exec.LookPath("/usr/sbin/" + program); err != nil && sbinErr != nil {
			t.Skip(program, "is not installed")
		}
	}
	c := &Cluster{Logs: t.TempDir()}
	path := filepath.Join(c.Logs, "cluster.sh")
	must(t, os.WriteFile(path, script, 0o600))
	// The cluster runs until cat's input ends, which it also does if the test is killed.
	cmd := exec.Command("bash", path, c.Logs, "sh", "-c", "echo ready && cat")
	cmd.Env = environment()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stop := func() {
		_ = input.Close()
		_ = cmd.Wait()
	}
	if !bufio.NewScanner(output).Scan() {
		stop()
		if cmd.ProcessState.ExitCode() == cannotRun {
			t.Skip("this machine allows no namespaces for the test's Slurm:", stderr.String())
		}
		t.Fatal("Slurm did not start:", stderr.String())
	}
	t.Cleanup(stop)
	c.pid = cmd.Process.Pid
	return c
}

// environment leaves out whatever could lead Slurm's commands to another cluster.
func environment() (variables []string) {
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "SLURM_") {
			variables = append(variables, variable)
		}
	}
	return append(variables, "SLURM_CONF="+settings)
}

const settings = "/run/slurm/conf/slurm.conf"

// Command returns a command that runs on the login node, in the test's current folder. PIDs mean
// there what they do in the cluster. The end of ctx does not end the command, but that of the test does.
func (c *Cluster) Command(ctx context.Context, command ...string) *exec.Cmd {
	processes := fmt.Sprintf("--pid=/proc/%d/ns/pid_for_children", c.pid)
	options := []string{fmt.Sprint("--target=", c.pid), "--net", "--mount", "--uts", "--ipc", processes, "--wd=.", "--"}
	cmd := exec.CommandContext(ctx, "nsenter", append(options, command...)...)
	cmd.Env = environment()
	return cmd
}

// Output runs a command on the login node, which must succeed, and returns what it prints.
func (c *Cluster) Output(t testing.TB, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := c.Command(t.Context(), command...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", command, err, output, &stderr)
	}
	return strings.TrimSpace(string(output))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
