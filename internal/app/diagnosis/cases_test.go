package diagnosis

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

// openCase analyses a small trace that is written as Extrae writes one kind of fault.
func openCase(t *testing.T, name string) *Analysis {
	t.Helper()
	return open(t, tracetest.Path("testdata/verdicts/"+name+".prv"))
}

func TestEveryWayToWait(t *testing.T) {
	for _, c := range []struct {
		name, pattern string
		waiter, cause int
	}{
		{"late-probe", "late-sender", 0, 1},
		{"late-isend", "late-receiver", 0, 1},
		{"late-iallreduce", "wait-at-nxn", 0, 1},
		{"late-alltoallv", "wait-at-nxn", 0, 1},
		{"late-neighbor", "late-neighbour", 0, 1},
		{"late-split", "wait-at-create", 0, 1},
		{"late-fence", "wait-at-fence", 0, 1},
		{"late-mpiio", "wait-at-file", 0, 1},
		{"late-poll", "polling", 0, 1},
		{"size-unit-kb", "wait-at-nxn", 0, 1},
		{"gather-root", "early-reduce", 2, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := openCase(t, c.name)
			r := whole(t, a)
			near(t, "the waiting", r.WaitingByRank[c.waiter], 0.9, 0.021)
			if f := r.Findings[0]; r.Healthy || f.Pattern != c.pattern || *f.CauseRank != c.cause {
				t.Errorf("got %s %+v", r.Verdict, f)
			}
			// The late rank is on the critical path, and the network is not at fault.
			path := criticalPath(a)
			if i := slices.IndexFunc(path, func(leg waits.Leg) bool { return leg.Duration() > a.End/2 }); i < 0 || path[i].Thread != c.cause {
				t.Errorf("the critical path is %v", path)
			}
			near(t, "transfer", *r.Efficiency.Transfer, 1, 0.01)
		})
	}
}

func TestSharesAndVerdicts(t *testing.T) {
	for _, c := range []struct {
		name    string
		share   run.Share
		want    float64
		verdict string
	}{
		{"late-poll", run.Polling, 0.44, "goes to polling"},
		{"flush", run.Tracing, 0.2, "tracer"},
		{"posix-io-all", run.InputOutput, 0.6, "goes to file I/O"},
		{"slow-init", run.Setup, 0.97, "goes to MPI_Init"},
		{"burst-mode", run.Useful, 0.9, "burst mode does not record"},
		{"burst-together", run.Unknown, 0.47, "burst mode does not record"},
		{"events-only", run.Useful, 0.9, "Tasks fill 90%"},
		{"turns-isend", run.Waiting, 0.5, "take turns"},
		{"turns-neighbor", run.Waiting, 0.5, "whichever is slowest"},
		{"omp-new", run.Waiting, 0.555, "for thread 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := whole(t, openCase(t, c.name))
			near(t, c.share.Key(), r.Time[c.share], c.want, 0.03)
			if r.Healthy || !strings.Contains(r.Verdict, c.verdict) {
				t.Errorf("healthy is %v, and the verdict: %s", r.Healthy, r.Verdict)
			}
		})
	}
}

func TestFactorsThatMeanNothingAreNull(t *testing.T) {
	if e := whole(t, openCase(t, "burst-together")).Efficiency; e.Serialisation != nil || e.Transfer != nil {
		t.Errorf("burst mode gives %+v", e.Factors)
	}
	if e := whole(t, openCase(t, "events-only")).Efficiency; e.LoadBalance != nil || e.Workers.Count != 2 {
		t.Errorf("a task runtime gives %+v", e)
	}
}

func TestTurnsAreNotTheNetworksFault(t *testing.T) {
	for _, name := range []string{"turns-isend", "turns-neighbor"} {
		e := whole(t, openCase(t, name)).Efficiency
		near(t, name+": transfer", *e.Transfer, 1, 0.02)
		near(t, name+": serialisation", *e.Serialisation, 0.5, 0.02)
	}
}

func TestCommunicatorWithTheMembersOfALaterOne(t *testing.T) {
	r := whole(t, openCase(t, "comm-reuse"))
	near(t, "the waiting of rank 0", r.WaitingByRank[0], 0.4, 0.001)
	if f := r.Findings[0]; *f.CauseRank != 1 {
		t.Errorf("got %q", f.Text)
	}
}

func TestNamesAndLinesOfCurrentExtrae(t *testing.T) {
	if f := whole(t, openCase(t, "labels-4.3")).Findings[0]; f.Source != (run.Line{File: "late-sender.c", Number: 24, Folder: "/home/me/src/"}) {
		t.Errorf("the finding is at %#v", f.Source)
	}
	paths := exclusive(profileOf(t, openCase(t, "cxx-names")), "late-sender")
	if _, found := paths["main/.../Solver::step(int, double*)/MPI_Recv"]; !found {
		t.Errorf("the waiting is in %v", paths)
	}
}

func TestStacksOfAnyDepth(t *testing.T) {
	r := whole(t, openCase(t, "deep"))
	if r.Critical[0].Name != "recurse" || len(r.Notes) > 0 {
		t.Errorf("the critical path is %+v, and the notes are %q", r.Critical, r.Notes)
	}
}

func TestCreatorDoesNotVisitItsThreadsFunction(t *testing.T) {
	visits := exclusive(profileOf(t, openCase(t, "pthreads")), "visits")
	if !slices.Equal(slices.Collect(maps.Values(visits)), []int{2}) {
		t.Errorf("got %v, want two visits of one function", visits)
	}
}

func TestMissingEntryIsNoted(t *testing.T) {
	if notes := strings.Join(whole(t, openCase(t, "unbalanced")).Notes, "\n"); !strings.Contains(notes, "The entry is missing from 1 visit") {
		t.Error(notes)
	}
}
