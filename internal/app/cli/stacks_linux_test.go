package cli

import (
	"context"
	"encoding/json"
	"fmt"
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

	"golang.org/x/sys/unix"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/internal/dev/slurmtest"
	"github.com/prvlens/prvlens/internal/dev/sshtest"
)

// stacksJSON has the keys as a script knows them.
type stacksJSON struct {
	Verdict   string `json:"verdict"`
	Processes []struct {
		Host string `json:"host"`
		PID  int    `json:"pid"`
	} `json:"processes"`
	Groups   []groupJSON `json:"groups"`
	Threads  []groupJSON `json:"threads"`
	Notes    []string    `json:"notes"`
	Recorded *struct {
		Waiting  []struct{ Text string } `json:"waiting"`
		Messages []struct{ Text string } `json:"messages"`
		Deadlock *struct {
			Cycle []int `json:"cycle"`
			Sure  bool  `json:"sure"`
		} `json:"deadlock"`
	} `json:"recorded"`
}

type groupJSON struct {
	Ranks  []int `json:"ranks"`
	Frames []struct {
		Function string `json:"function"`
		File     string `json:"file"`
		Line     int    `json:"line"`
	} `json:"frames"`
}

// String returns a group as "[3] MPI_Recv exchange@a.c:12".
func (g groupJSON) String() string {
	text := fmt.Sprint(g.Ranks)
	for _, f := range g.Frames {
		text += " " + f.Function
		if f.File != "" {
			text += fmt.Sprintf("@%s:%d", filepath.Base(f.File), f.Line)
		}
	}
	return text
}

// String has all that the tests look for.
func (s stacksJSON) String() string {
	text := fmt.Sprintln(s.Verdict, s.Groups, s.Threads, s.Notes)
	if r := s.Recorded; r != nil {
		text += fmt.Sprintln("waiting", r.Waiting, "messages", r.Messages, "deadlock", r.Deadlock)
	}
	return text
}

// eventually repeats a check until it has no complaint, since a rank says "ready" a little before it is stuck.
func eventually(t *testing.T, check func() (complaint string)) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for complaint := check(); complaint != ""; complaint = check() {
		if time.Now().After(deadline) {
			t.Fatal(complaint)
		}
		time.Sleep(time.Millisecond)
	}
}

// awaitStacks returns the first report that has some texts.
func awaitStacks(t *testing.T, look func() stacksJSON, texts ...string) (s stacksJSON) {
	t.Helper()
	eventually(t, func() string {
		s = look()
		for _, text := range texts {
			if !strings.Contains(s.String(), text) {
				return fmt.Sprintf("%q is not in:\n%s", text, s)
			}
		}
		return ""
	})
	return s
}

func lookAt(t *testing.T, target any, flags ...string) func() stacksJSON {
	return func() stacksJSON {
		return jsonOutput[stacksJSON](t, append([]string{"stacks", fmt.Sprint(target), "--interval", "30ms"}, flags...)...)
	}
}

// deadlockStacks returns the groups of deadlock.c or deadlock.f90.
func deadlockStacks(t *testing.T, source string, ranks int) string {
	module, main := "", "main"
	if source == "deadlock.f90" {
		module, main = "solver::", "deadlock"
	}
	frames := func(function, comment string) string {
		return fmt.Sprintf("%s%s@%s:%d %s@%[3]s:%[6]d", module, function, source, mpitest.Line(t, source, comment),
			main, mpitest.Line(t, source, "call of "+function))
	}
	var others []int
	for rank := range ranks - 1 {
		others = append(others, rank)
	}
	return fmt.Sprintf("[[%d] MPI_Recv %s %v MPI_Allreduce %s]", ranks-1, frames("exchange", "receive"), others, frames("reduce", "reduce"))
}

func testBinary(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// startRecorded returns the PID of a prvlens record whose ranks are ready.
func startRecorded(t *testing.T, mpi mpitest.MPI, ranks int, program ...string) int {
	t.Helper()
	mpitest.QuickRecorder(t)
	args := append([]string{"record", "-o", "run.prv", "--"}, mpi.Command(t, ranks, program...)...)
	return mpitest.Start(t, ranks, exec.Command(testBinary(t), args...))
}

func TestStacksOfADeadlock(t *testing.T) {
	for _, mpi := range []mpitest.MPI{mpitest.OpenMPI, mpitest.MPICH} {
		for _, source := range []string{"deadlock.c", "deadlock.f90"} {
			t.Run(string(mpi)+" "+source, func(t *testing.T) {
				pid := mpi.Start(t, 3, mpi.Build(t, source))
				s := awaitStacks(t, lookAt(t, pid), deadlockStacks(t, source, 3), "Every rank was at one call of MPI at all 3 looks")
				if s.Recorded != nil {
					t.Error("the job is not recorded, and yet:", s)
				}
				place := fmt.Sprintf("%s:%d\n", source, mpitest.Line(t, source, "receive"))
				mentions(t, output(t, "stacks", strconv.Itoa(pid), "--looks", "1"), "One look cannot tell", "rank 2: PID", "ranks 0-1\n", place)
			})
		}
	}
}

func TestStacksOfThreads(t *testing.T) {
	const mpi, source = mpitest.MPICH, "hybrid.cpp"
	pid := mpi.Start(t, 2, mpi.Build(t, source, "-O2", "-fopenmp"))
	s := awaitStacks(t, lookAt(t, pid), "rank 1 asleep at one place outside MPI", "[0] MPI_Barrier main@", "mesh::Grid::refine@")
	if len(s.Threads) != 1 {
		t.Fatal("one other thread is in the program, but:", s)
	}
	mentions(t, s.Threads[0].String(), "[1] ", "mutex_lock", fmt.Sprintf("@%s:%d", source, mpitest.Line(t, source, "lock")))
}

func TestStacksKeepToOneJob(t *testing.T) {
	const mpi = mpitest.MPICH
	mpitest.WithoutSlurm(t)
	stripped := mpi.Start(t, 2, mpi.Build(t, "deadlock.c", "-O2", "-s"))
	repeating := mpi.Start(t, 3, mpi.Build(t, "waits.c", "-pthread"), "repeat")
	s := awaitStacks(t, lookAt(t, stripped), "[[0] MPI_Allreduce deadlock+0x", " [1] MPI_Recv deadlock+0x", "Build it with -g")
	if len(s.Processes) != 2 {
		t.Error("the job has 2 ranks, but:", s.Processes)
	}
	awaitStacks(t, lookAt(t, repeating, "--looks", "6"), "Every rank moved", "[[0 1 2] MPI_Allreduce main@")

	mentions(t, call("stacks", strconv.Itoa(os.Getpid())).stderr, "has started 2 MPI jobs")
	mentions(t, call("stacks", strconv.Itoa(s.Processes[1].PID)).stderr, "is only rank 1", strconv.Itoa(stripped))
	mentions(t, output(t, "stacks", "--list"), fmt.Sprint("process ", stripped), fmt.Sprint("process ", repeating), "3 ranks of")
}

func TestStacksRefuseAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can start a process of another user")
	}
	const nobody = 65534
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if err := cmd.Start(); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	mentions(t, call("stacks", strconv.Itoa(cmd.Process.Pid)).stderr, "only into your own jobs")
}

func TestStacksRefuseBadCalls(t *testing.T) {
	mpitest.WithoutSlurm(t)
	for args, want := range map[string]string{
		"":                        "PID or --job is missing",
		"mpirun":                  "is no PID",
		"7 --job 7":               "either PID or --job",
		"--job 7;ls":              "is no Slurm job",
		"--job 7":                 "there is no job 7",
		"7 --looks 0":             "at least 1",
		"7 --interval -1s":        "cannot be negative",
		"--list 7":                "takes only a host",
		"2000000000":              "there is no process",
		strconv.Itoa(os.Getpid()): "has no MPI ranks",
	} {
		r := call(append([]string{"stacks"}, strings.Fields(args)...)...)
		if r.status == success || !strings.Contains(r.stderr, want) {
			t.Errorf("%q gives %+v, want %q", args, r, want)
		}
	}
}

func TestJobRunsOnWhenStacksIsKilled(t *testing.T) {
	const mpi = mpitest.MPICH
	mpitest.NeedPtrace(t, mpitest.AnyProcess)
	pid := mpi.Start(t, 3, mpi.Build(t, "waits.c", "-pthread"), "repeat")
	processes := lookAt(t, pid, "--looks", "1")().Processes
	anyStatusHas := func(text string) bool {
		for _, p := range processes {
			if strings.Contains(read(t, fmt.Sprintf("/proc/%d/status", p.PID)), text) {
				return true
			}
		}
		return false
	}
	looker := exec.CommandContext(t.Context(), testBinary(t), "stacks", strconv.Itoa(pid), "--looks", "1000000", "--interval", "0")
	if err := looker.Start(); err != nil {
		t.Fatal(err)
	}
	// It is frozen first, so that it surely dies while it holds a rank.
	eventually(t, func() string {
		_ = looker.Process.Signal(syscall.SIGSTOP)
		_, _ = unix.Wait4(looker.Process.Pid, nil, unix.WUNTRACED, nil)
		if anyStatusHas("(tracing stop)") {
			return ""
		}
		_ = looker.Process.Signal(syscall.SIGCONT)
		return "it never held a rank"
	})
	_ = looker.Process.Kill()
	_ = looker.Wait()
	if anyStatusHas("(tracing stop)") || anyStatusHas("(stopped)") {
		t.Error("a rank has stayed stopped")
	}
	awaitStacks(t, lookAt(t, pid, "--looks", "6"), "Every rank moved")
}

func TestStacksOfARecordedJob(t *testing.T) {
	const mpi = mpitest.MPICH
	program := mpi.Build(t, "waits.c", "-pthread")
	for way, want := range map[string][]string{
		"ring":        {"for rank 1 to receive tag 5", "rank 2 to rank 0: tag 5, 4 bytes", "deadlock &{[0 1 2] true}"},
		"collectives": {"Deadlock: rank 0 waits in MPI_Barrier for rank 2, which waits in MPI_Allreduce for rank 0.", "messages []"},
		"finalize":    {"for rank 2 to send tag 3", "ranks 1-2 wait in MPI_Finalize", "deadlock &{[0 2] true}"},
		"requests":    {"Likely a deadlock", "need rank 1 to send tag 3", "messages [] deadlock &{[0 1 2] false}"},
		"probes":      {"rank 0 waits in MPI_Probe", "for rank 2 to send tag 7", "for rank 0 to send any tag", "deadlock &{[0 1 2] true}"},
		"unseen":      {"others are not recorded", "for rank 0 to send tag 8", "for rank 2 to send tag 8", "deadlock <nil>"},
		"slow":        {"rank 2 asleep", "for any rank to send tag 4", "for rank 0 to send tag 4", "deadlock <nil>"},
		"poll":        {"rank 0 polls in MPI_Test", "for rank 1 to send tag 6", "deadlock <nil>"},
		"healthy":     {"Every rank moved", "waiting [] messages [] deadlock <nil>"},
	} {
		t.Run(way, func(t *testing.T) {
			look := lookAt(t, startRecorded(t, mpi, 3, program, way))
			isFree := strings.HasSuffix(want[len(want)-1], "deadlock <nil>")
			awaitStacks(t, func() stacksJSON {
				s := look()
				if isFree && s.Recorded != nil && s.Recorded.Deadlock != nil {
					t.Fatal("there is no deadlock, and yet:", s)
				}
				return s
			}, want...)
		})
	}
}

// seize attaches to some processes until the test ends, as a debugger would, but lets them run.
func seize(t *testing.T, pids ...int) {
	t.Helper()
	failures := make(chan error)
	go func() {
		runtime.LockOSThread() // Only the thread that has attached may detach.
		defer runtime.UnlockOSThread()
		for _, pid := range pids {
			failures <- unix.PtraceSeize(pid)
		}
		<-t.Context().Done()
		for _, pid := range pids {
			if unix.PtraceInterrupt(pid) == nil {
				_, _ = unix.Wait4(pid, nil, unix.WALL, nil)
				_ = unix.PtraceDetach(pid)
			}
		}
		close(failures)
	}()
	t.Cleanup(func() { <-failures }) // A rank that is still held would not end.
	for range pids {
		if err := <-failures; err != nil {
			t.Error(err)
		}
	}
}

func TestStacksThatTheKernelRefuses(t *testing.T) {
	const mpi = mpitest.MPICH
	pid := mpi.Start(t, 2, mpi.Build(t, "deadlock.c"))
	processes := lookAt(t, pid, "--looks", "1")().Processes
	seize(t, processes[0].PID)
	mentions(t, output(t, "stacks", strconv.Itoa(pid), "--looks", "1"), "No stack of rank 0", "detach that first", "rank 1: PID")
	seize(t, processes[1].PID)
	r := call("stacks", strconv.Itoa(pid), "--looks", "1")
	if r.status != failure {
		t.Errorf("with no stack, the result is %+v", r)
	}
	mentions(t, r.stderr, "cannot look into ranks 0-1", "detach that first")
}

func TestRecordingNeedsNoStacks(t *testing.T) {
	const mpi = mpitest.MPICH
	pid := startRecorded(t, mpi, 2, mpi.Build(t, "deadlock.c"))
	processes := lookAt(t, pid, "--looks", "1")().Processes
	seize(t, processes[0].PID, processes[1].PID)
	receive := fmt.Sprint("MPI_Recv at deadlock.c:", mpitest.Line(t, "deadlock.c", "receive"))
	if s := awaitStacks(t, lookAt(t, pid), receive, "deadlock &{[0 1] true}"); len(s.Groups) > 0 {
		t.Error("no stack can be read, and yet:", s)
	}
}

func TestStacksOnAnotherHost(t *testing.T) {
	const mpi, source = mpitest.MPICH, "deadlock.f90"
	mpitest.NeedPtrace(t, mpitest.AnyProcess)
	sshtest.Start(t).OnPath(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Cleanup(engine.HostNamed(sshtest.Host).Disconnect)
	target := fmt.Sprint(sshtest.Host, ":", startRecorded(t, mpi, 3, mpi.Build(t, source)))
	awaitStacks(t, lookAt(t, target, "--remote-program", testBinary(t)), deadlockStacks(t, source, 3), "deadlock &{[0 2] true}")
}

func TestStacksOfASlurmJob(t *testing.T) {
	const ranks = 6
	self := testBinary(t)
	mpitest.QuickRecorder(t)
	cluster := slurmtest.Start(t)
	look := func(job string) func() stacksJSON {
		return func() (s stacksJSON) {
			text := cluster.Output(t, self, "stacks", "--job", job, "--interval", "30ms", "--json")
			if err := json.Unmarshal([]byte(text), &s); err != nil {
				t.Fatal(err)
			}
			return s
		}
	}
	start := func(job string, command ...string) {
		mpitest.Start(t, ranks, cluster.Command(t.Context(), command...))
		t.Cleanup(func() { _ = cluster.Command(context.Background(), "scancel", "--signal=KILL", job).Run() })
	}
	// The two jobs share the nodes.
	start("1", "srun", "-N3", "-n6", "--ntasks-per-node=2", "--mpi=pmix", "nice", "-n", "19", mpitest.OpenMPI.Build(t, "deadlock.f90"))
	launch := mpitest.MPICH.Command(t, ranks, mpitest.MPICH.Build(t, "deadlock.c"))
	output := filepath.Join(t.TempDir(), "run.prv")
	start("2", append([]string{"salloc", "-N3", "-n6", "--ntasks-per-node=2", self, "record", "-o", output, "--"}, launch...)...)

	s := awaitStacks(t, look("1.0"), deadlockStacks(t, "deadlock.f90", ranks))
	var hosts []string
	for _, p := range s.Processes {
		hosts = append(hosts, p.Host)
	}
	if want := []string{"n1", "n1", "n2", "n2", "n3", "n3"}; !slices.Equal(hosts, want) {
		t.Errorf("the ranks are on %q, want %q", hosts, want)
	}
	awaitStacks(t, look("2"), deadlockStacks(t, "deadlock.c", ranks), "deadlock &{[0 5] true}",
		"for rank 0 to send tag 7", "rank 0 to rank 5: tag 8, 4 bytes")
	mentions(t, cluster.Output(t, self, "stacks", "--list"), "job 1 ", "job 2 ", "n[1-3]")
	mentions(t, cluster.Output(t, "squeue", "--noheader", "--format=%A %T"), "1 RUNNING", "2 RUNNING")
}
