package record_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/live/pending"
	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/trace"
)

func TestEveryCallKeepsItsResultAndEveryMessageIsMatched(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		command := m.command("3", compile(t, m.tool("mpicc"), "calls.c"))
		want := plainOutput(t, command...)
		r := recorded(t, command)
		r.wantEnd(want)
		if count := fmt.Sprintf("messages %d\n", r.Info.Counts.Messages); !strings.HasSuffix(want, count) {
			t.Errorf("the trace has %s but the program says %s", count, want)
		}
		for _, note := range r.diagnosis().Notes {
			if strings.Contains(note, "missing") || strings.Contains(note, "clocks") || strings.Contains(note, "No call holds") {
				t.Error(note)
			}
		}
		if reversed := []int{2, 1}; !slices.ContainsFunc(r.Info.Communicators, func(c trace.Communicator) bool { return slices.Equal(c.Tasks, reversed) }) {
			t.Errorf("no communicator has the tasks %v: %v", reversed, r.Info.Communicators)
		}
	})
}

// noLooks stands for stacks that could not be read.
type noLooks struct{}

func (noLooks) Confirms(int, string) bool { return true }
func (noLooks) Threads(int) (int, bool)   { return 0, false }

func TestAWildcardWithoutAStatusIsNotGuessed(t *testing.T) {
	const m = mpi("mpich")
	mpitest.Need(t, m.tool("mpicc"), m.tool("mpirun"), "gcc")
	mpitest.QuickRecorder(t)
	r := recorded(t, m.command("3", compile(t, m.tool("mpicc"), "wildcard.c")), func(s *record.Settings) { s.KeepRaw = true })
	r.wantWarning("lacks the message of 3 calls")
	r.wantWarning("3 messages whose send is in doubt")
	if r.Info.Counts.Messages != 3 {
		t.Errorf("%d messages, want only the 3 with the other tag", r.Info.Counts.Messages)
	}

	folder := record.RawFolder(r.path)
	recording, err := raw.Open(t.Context(), os.DirFS(folder), "run.prvrec")
	check(t, err)
	pids := map[int]int{}
	for _, p := range recording.Processes {
		pids[p.Rank], err = strconv.Atoi(p.PID)
		check(t, err)
	}
	job, err := pending.Open(t.Context(), folder, pids)
	check(t, err)
	left, err := job.Judge(t.Context(), noLooks{})
	check(t, err)
	if left.Pending > 0 {
		t.Errorf("all was received, and yet these are said to be pending: %v", left.Messages)
	}
}

func TestWaitsAreFoundToTheLine(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		program := compile(t, m.tool("mpicc"), "late.c")
		for way, pattern := range map[string]string{"receive": "late-sender", "poll": "polling", "request": "late-receiver"} {
			t.Run(way, func(t *testing.T) {
				r := recorded(t, m.command("2", program, way))
				r.wantEnd("")
				const halfOfPlanted = 0.12
				f := r.wantFinding(pattern, lineOf(t, "late.c", way), halfOfPlanted)
				if f.CauseRank == nil || *f.CauseRank != 1 || !strings.HasPrefix(f.Path, "main/") {
					t.Errorf("%s %s in %s; want rank 1 at fault, and a whole call path", f.Text, f.Why, f.Path)
				}
			})
		}
	})
}

func TestFortranBindings(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		mpitest.Need(t, "gfortran")
		for _, binding := range []string{"77", "90", "8"} {
			t.Run(binding, func(t *testing.T) {
				r := recorded(t, m.command("2", compile(t, m.tool("mpif90"), "bindings.F90", "-O0", "-DBINDING="+binding)))
				r.wantEnd("42\n")
				visits := r.total("visits", "main/exchange/halo::swap/MPI_Send")
				line := lineOf(t, "bindings.F90", "send")
				hasLine := slices.ContainsFunc(r.profile().Lines, func(l profile.LineTime) bool { return l.Number == line })
				if r.Info.Counts.Messages != 2 || visits != 2 || !hasLine {
					t.Errorf("%d messages and %g sends, want 2 of each, in line %d of %v", r.Info.Counts.Messages, visits, line, r.profile().Lines)
				}
			})
		}
	})
}

func TestPython(t *testing.T) {
	const python = "/usr/bin/python3" // It is the one that has the distribution's modules.
	mpitest.Need(t, python, "mpirun", "mpicc", "gcc")
	if exec.Command(python, "-c", "import mpi4py").Run() != nil {
		t.Skip("mpi4py is not installed")
	}
	const script = `from mpi4py import MPI
c = MPI.COMM_WORLD
if c.rank: c.send({"a": 1}, 0)
else: print(c.recv())
c.allreduce(1)`
	r := recorded(t, []string{"mpirun", "-n", "2", python, "-c", script})
	if r.stdout != "{'a': 1}\n" || r.Info.Counts.Messages == 0 || strings.Contains(fmt.Sprint(r.Info.Warnings), "message") {
		t.Errorf("output %q, %d messages and warnings %q", r.stdout, r.Info.Counts.Messages, r.Info.Warnings)
	}
}

func TestAJobThatHangsOpensWhileItRunsAndAfterItsEnd(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		command := m.command("2", compile(t, m.tool("mpicc"), "late.c"), "hang")
		recorder, output := newRecorder(t, command)
		printed, stdout, err := os.Pipe()
		check(t, err)
		defer printed.Close()
		signals := make(chan os.Signal, 1)
		ended := make(chan error, 1)
		go func() {
			defer stdout.Close()
			job, err := recorder.Run(t.Context(), command, output, record.Terminal{Stdout: stdout, Signals: signals})
			if err == nil {
				err = job.Finish(t.Context())
			}
			ended <- err
		}()
		_, err = bufio.NewReader(printed).ReadString('\n')
		check(t, err)

		want := fmt.Sprintf("MPI_Recv (late.c:%d)", lineOf(t, "late.c", "hang"))
		showsHang := func(r result) bool {
			moment, err := r.Moment(t.Context(), r.Info.End)
			check(t, err)
			return strings.Contains(fmt.Sprint(moment.Waiting), want+" for rank 1") && strings.Contains(fmt.Sprint(moment.Stacks), "MPI_Barrier")
		}
		for attempt := 0; !showsHang(opened(t, record.RawFolder(output))); attempt++ {
			if attempt == 600 {
				t.Fatalf("the running job never shows a rank in %s", want)
			}
			time.Sleep(50 * time.Millisecond)
		}
		signals <- syscall.SIGTERM
		check(t, <-ended)

		r := opened(t, record.RawFolder(output)) // The trace has taken the folder's place.
		r.wantWarning("killed")
		if !showsHang(r) || r.Info.Path != output {
			t.Errorf("%s shows no rank in %s", r.Info.Path, want)
		}
	})
}

func TestTotalsKeepTheTimeOfEachCallPath(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		r := recorded(t, m.command("2", compile(t, m.tool("mpicc"), "late.c"), "receive"), func(s *record.Settings) { s.Limit = 0 })
		r.wantWarning("only totals")
		if seconds := r.total("time", "main/in_receive/MPI_Recv"); seconds < 0.12 || r.Info.Counts.Messages > 0 {
			t.Errorf("%g s in MPI_Recv and %d messages, want about 0.24 s and none", seconds, r.Info.Counts.Messages)
		}
		// The order of the totals is made up, so no wait may be claimed from it.
		for _, f := range r.diagnosis().Findings {
			if f.Pattern == "late-sender" || f.Pattern == "wait-at-barrier" {
				t.Error(f.Text)
			}
		}
		if share := r.diagnosis().Time[run.Unknown]; share == 0 {
			t.Error("all time is said to be understood")
		}
	})
}

func TestPastTheLimitTheFilesHardlyGrow(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		const limit = 200_000
		command := m.command("1", compile(t, m.tool("mpicc"), "overhead.c", "-lm"), "400000")
		r := recorded(t, command, func(s *record.Settings) {
			s.Limit = limit
			s.KeepRaw = true
		})
		r.wantWarning("only totals")
		if size := sizeOfStreams(t, r.path); size < limit || size > limit*3/2 || r.Info.Counts.Messages < 1000 {
			t.Errorf("%d bytes and %d messages, want a little over %d bytes", size, r.Info.Counts.Messages, limit)
		}
		if focus := r.diagnosis().Focus.Reason; !strings.Contains(focus, "before the size limit") {
			t.Errorf("the focus is %s", focus)
		}
	})
}

func sizeOfStreams(t testing.TB, output string) (size int64) {
	paths, err := filepath.Glob(filepath.Join(record.RawFolder(output), "*.[0-9]"))
	check(t, err)
	for _, path := range paths {
		stat, err := os.Stat(path)
		check(t, err)
		size += stat.Size()
	}
	return size
}

func TestAFileThatCannotGrowStopsOnlyTheRecording(t *testing.T) {
	eachMPI(t, func(t *testing.T, m mpi) {
		program := compile(t, m.tool("mpicc"), "overhead.c", "-lm")
		r := recorded(t, m.command("1", program, "200000", "1100000"))
		r.wantWarning("could write no more: file too large")
		if r.status != 0 || !strings.HasPrefix(r.stdout, "ns ") || strings.Contains(fmt.Sprint(r.Info.Warnings), "copied") {
			t.Errorf("status %d, output %q and warnings %q", r.status, r.stdout, r.Info.Warnings)
		}
	})
}

func TestTheWrongMPIIsRefusedBeforeTheLaunch(t *testing.T) {
	mpitest.Need(t, "mpicc.openmpi", "mpicc.mpich", "mpirun.mpich", "gcc")
	settings := record.Defaults()
	settings.Command = mpi("mpich").command("2", compile(t, "mpicc.mpich", "late.c"))
	settings.MPICC = "mpicc.openmpi"
	_, err := record.New(t.Context(), settings, func(string) {})
	if err == nil || !strings.Contains(err.Error(), "libmpich") || !strings.Contains(err.Error(), "is for libmpi.so") {
		t.Errorf("got %v, want both libraries named", err)
	}
}
