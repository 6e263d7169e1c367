// Package mpitest builds small MPI programs with planted faults, and runs them as real jobs for a test.
// Each rank of a program prints "ready" just before it gets stuck.
package mpitest

import (
	"bufio"
	"cmp"
	"embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

//go:embed programs
var programs embed.FS

// An MPI is the suffix that Debian gives the programs of one.
type MPI string

// These are the MPIs that tests use.
const (
	OpenMPI MPI = "openmpi"
	MPICH   MPI = "mpich"
)

// Environment has the variables that the jobs of tests run with.
var Environment = []string{
	// Open MPI otherwise refuses root, and more ranks than cores.
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
	// A job starts sooner without the search for networks and devices, and its launcher need not wait before it kills.
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader,tcp", "HWLOC_PLUGINS_PATH=" + os.DevNull, "OMPI_MCA_odls_base_sigkill_timeout=0",
}

// Need skips a test unless it runs on Linux, and some programs are there.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("jobs are run only on Linux")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
	}
}

// These are the values of Yama's ptrace_scope that tests can need.
const (
	AnyProcess  = 0
	Descendants = 1
)

// NeedPtrace skips a test where Yama does not let it look into [AnyProcess] of its user, or into its [Descendants].
func NeedPtrace(t testing.TB, needed int) {
	t.Helper()
	const notEvenRoot = 3
	text, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // Without Yama there is no such file, and no limit.
	scope, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if scope > needed && os.Geteuid() != 0 || scope == notEvenRoot {
		t.Skip("kernel.yama.ptrace_scope is", scope)
	}
}

// QuickRecorder has the recorder built without optimisation, in a fifth of the time, unless its flags have been set, as CI does.
// It is kept in the cache of the test's binary, and not in the user's.
func QuickRecorder(t testing.TB) {
	t.Helper()
	const flags = "PRVLENS_RECORDER_CFLAGS"
	t.Setenv(flags, cmp.Or(os.Getenv(flags), "-O0"))
	t.Setenv("XDG_CACHE_HOME", cmp.Or(os.Getenv("PRVLENS_CACHE"), t.TempDir()))
}

// Tool returns the name of a program of the MPI, such as mpirun, or skips the test where that is absent.
func (m MPI) Tool(t testing.TB, name string) string {
	t.Helper()
	name += "." + string(m)
	Need(t, name)
	return name
}

// languages has, by a source's suffix, MPI's wrapper and the compiler that it runs.
var languages = map[string]struct{ wrapper, compiler string }{
	".c": {"mpicc", "gcc"}, ".cpp": {"mpicxx", "g++"}, ".f90": {"mpifort", "gfortran"},
}

// Build compiles one of the programs with -g and then the flags. It returns the executable, beside which its source lies.
func (m MPI) Build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	language := languages[filepath.Ext(source)]
	Need(t, language.compiler)
	name := strings.TrimSuffix(source, filepath.Ext(source))
	cmd := exec.Command(m.Tool(t, language.wrapper), slices.Concat([]string{"-g"}, flags, []string{source, "-o", name})...)
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, source), text(t, source), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return filepath.Join(cmd.Dir, name)
}

func text(t testing.TB, source string) []byte {
	t.Helper()
	text, err := programs.ReadFile("programs/" + source)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Line returns the number of the line of a program that ends in a comment.
func Line(t testing.TB, source, comment string) int {
	t.Helper()
	i := slices.IndexFunc(strings.Split(string(text(t, source)), "\n"), func(line string) bool {
		return strings.HasSuffix(line, "// "+comment) || strings.HasSuffix(line, "! "+comment)
	})
	if i < 0 {
		t.Fatalf("%s has no comment %q", source, comment)
	}
	return i + 1
}

// WithoutSlurm hides any Slurm that this machine belongs to from the rest of the test, by an squeue that lists nothing.
func WithoutSlurm(t testing.TB) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "squeue"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Command returns the words that launch a program. Waiting ranks spin, so they get the lowest priority.
func (m MPI) Command(t testing.TB, ranks int, program ...string) []string {
	t.Helper()
	return append([]string{m.Tool(t, "mpirun"), "-n", strconv.Itoa(ranks), "nice", "-n", "19"}, program...)
}

// Start launches a program, and returns the launcher's PID once all ranks are ready. The job ends with the test.
func (m MPI) Start(t testing.TB, ranks int, program ...string) (pid int) {
	t.Helper()
	command := m.Command(t, ranks, program...)
	return Start(t, ranks, exec.Command(command[0], command[1:]...))
}

// Start is like [MPI.Start], for any command that starts a job.
func Start(t testing.TB, ranks int, cmd *exec.Cmd) (pid int) {
	t.Helper()
	NeedPtrace(t, Descendants)
	const startTimeout, endTimeout = 2 * time.Minute, 10 * time.Second
	cmd.Env = append(cmd.Environ(), Environment...)
	cmd.Dir = t.TempDir()
	output, outputEnd := io.Pipe()
	cmd.Stdout = outputEnd
	cmd.Stderr = outputEnd
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // A job that hangs ends only by a signal.
		_ = outputEnd.Close()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // The launcher then ends its ranks.
		defer time.AfterFunc(endTimeout, func() { _ = cmd.Process.Kill() }).Stop()
		<-ended
	})
	defer time.AfterFunc(startTimeout, func() { _ = outputEnd.Close() }).Stop()
	defer func() { go func() { _, _ = io.Copy(io.Discard, output) }() }()
	var printed string
	for lines := bufio.NewScanner(output); strings.Count(printed, "ready") < ranks; printed += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("%s did not get ready:\n%s", cmd, printed)
		}
	}
	return cmd.Process.Pid
}
