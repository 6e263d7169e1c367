package record_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/record"
	"github.com/prvlens/prvlens/internal/dev/mpitest"
	"github.com/prvlens/prvlens/trace"
)

func eachOpenMP(t *testing.T, test func(t *testing.T, program string)) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			skipWithoutOpenMP(t, compiler)
			test(t, compile(t, compiler, "teams.c", "-fopenmp"))
		})
	}
}

func TestOpenMPKeepsItsResults(t *testing.T) {
	eachOpenMP(t, func(t *testing.T, program string) {
		r := recorded(t, []string{program})
		r.wantEnd(plainOutput(t, program))
		for _, label := range []string{"Executed OpenMP task function", "OMP taskwait", "OpenMP named-Lock", "OpenMP ordered section"} {
			if !r.hasEvents(label) {
				t.Errorf("no events of %s", label)
			}
		}
		const nestedThreads = 4
		if threads := r.Info.Count(trace.Thread); threads > nestedThreads {
			t.Errorf("%d rows, for %d threads at once", threads, nestedThreads)
		}
	})
}

func TestALockThatIsTakenAgainHoldsNoSamplesBack(t *testing.T) {
	eachOpenMP(t, func(t *testing.T, program string) {
		r := recorded(t, []string{program, "nested"})
		const halfOfPlanted = 0.06
		if seconds := r.total("computation", "main/in_nested_lock/compute"); seconds < halfOfPlanted {
			t.Errorf("the samples have %g s", seconds)
		}
	})
}

func TestWaitsOfOpenMPAreFoundToTheRegion(t *testing.T) {
	eachOpenMP(t, func(t *testing.T, program string) {
		for way, pattern := range map[string]string{"barrier": "omp-barrier", "join": "omp-join", "lock": "omp-lock"} {
			t.Run(way, func(t *testing.T) {
				r := recorded(t, []string{program, way})
				r.wantEnd("")
				const halfOfPlanted = 0.09
				r.wantFinding(pattern, lineOf(t, "teams.c", way), halfOfPlanted)
				if threads := r.Info.Job.Ranks[0].Threads; threads != 2 {
					t.Errorf("the rank is said to have %d threads", threads)
				}
			})
		}
	})
}

func skipWithoutOpenMP(t *testing.T, compiler string) {
	mpitest.Need(t, compiler)
	cmd := exec.Command(compiler, "-fopenmp", "-x", "c", "-", "-o", filepath.Join(t.TempDir(), "probe"))
	cmd.Stdin = strings.NewReader("#include <omp.h>\nint main(void) { return omp_get_thread_num(); }")
	if cmd.Run() != nil {
		t.Skipf("%s has no OpenMP", compiler)
	}
}

func TestAwkwardProgramsRunUnharmed(t *testing.T) {
	r := recorded(t, []string{compile(t, "g++", "awkward.cpp", "-pthread", "-ldl")}, func(s *record.Settings) {
		s.Rate = 1000
		s.Counters = "software"
	})
	r.wantEnd("0 faults\n")
	if tasks, threads := r.Info.Count(trace.Task), r.Info.Count(trace.Thread); tasks != 1 || threads < 2 || threads > 4 {
		t.Errorf("%d tasks and %d threads, want neither the children nor the brief threads", tasks, threads)
	}
}

func TestALibraryMayUseOpenMPAsItLoads(t *testing.T) {
	skipWithoutOpenMP(t, "gcc")
	plugin := compile(t, "gcc", "plugin.c", "-DPLUGIN", "-fopenmp", "-shared", "-fPIC")
	for name, flags := range map[string][]string{"its own runtime": {"-ldl"}, "the program's": {"-ldl", "-Wl,--no-as-needed", "-lgomp"}} {
		t.Run(name, func(t *testing.T) {
			r := recorded(t, []string{"timeout", "60", compile(t, "gcc", "plugin.c", flags...), plugin})
			r.wantEnd("2 threads\n")
			if threads := r.Info.Count(trace.Thread); threads != 2 {
				t.Errorf("%d threads", threads)
			}
		})
	}
}

func TestTheShellAroundAProgramIsNoTask(t *testing.T) {
	mpitest.QuickRecorder(t) // A script gets a recorder of its own.
	eachOpenMP(t, func(t *testing.T, program string) {
		r := recorded(t, []string{"sh", "-c", program + " barrier; true"})
		r.wantEnd("")
		if tasks := r.Info.Count(trace.Task); tasks != 1 {
			t.Errorf("%d tasks", tasks)
		}
	})
}
