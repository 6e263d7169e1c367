//go:build unix

package engine

import (
	"context"
	"errors"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/engine/internal/crew"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// hire starts workers without Slurm: the test's binary serves, whatever the launcher is.
func hire(t *testing.T, count int) *crew.Crew {
	dial := func(ctx context.Context, _ int) (*remote.Link, error) {
		return remote.Dialer{Host: "worker", Build: Build()}.DialHere(ctx, append(os.Environ(), shelvesAll+"=1"))
	}
	c := crew.Start(count, crew.Recruiter{Dial: dial, Greet: greet})
	replaceCrew(c)
	t.Cleanup(func() { replaceCrew(nil) })
	return c
}

// checkWorked fails unless every worker has done jobs, and has left none to the engine.
func checkWorked(t *testing.T, c *crew.Crew) {
	t.Helper()
	for i, w := range c.States() {
		if w.Jobs == 0 || w.Problem != "" {
			t.Errorf("%s has done %d jobs, and %s", w.Name(i), w.Jobs, w.Trouble())
		}
	}
}

// padded copies a small trace, with so many comments at its end that it gets an index.
func padded(t *testing.T, original string) string {
	path := filepath.Join(t.TempDir(), "run.prv")
	if err := loaded(t, original).Rewrite(t.Context(), path, nil); err != nil {
		t.Fatal(err)
	}
	comments := strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", 9<<10)
	if err := os.WriteFile(path, append(must(os.ReadFile(path)), comments...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// answersOf asks about some views of a trace, and about its diagnosis.
func answersOf(t *testing.T, s *Snapshot) map[string]any {
	ctx := t.Context()
	answers := map[string]any{}
	for _, name := range []string{"states", "mpi-calls", "useful-duration", "parallelism", "waits", "mpi-profile", "useful-histogram", "connectivity"} {
		request, err := view.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		v, _, err := request(s.Info)
		if err != nil {
			continue // The trace lacks the view's events.
		}
		v.Style.Messages = true
		v.Style.Flags = true
		for _, format := range []export.Format{export.CSV, export.JSON, export.Text} {
			var text strings.Builder
			if err := s.WriteNumbers(ctx, &text, &v, format); err != nil {
				t.Fatal(name, err)
			}
			answers[name+" as "+string(format)] = text.String()
		}
		var picture strings.Builder
		if err := s.WritePicture(ctx, &picture, &v, ink.Page{Format: "svg", Size: image.Pt(500, 300), Theme: ink.Light}); err != nil {
			t.Fatal(name, err)
		}
		answers[name+" as a picture"] = picture.String()
		if v.Kind == view.Timeline {
			answers[name+" found"] = must(s.Find(ctx, &v.View, timeline.Target{Burst: 1}, timeline.Place{Time: s.Info.End / 2}, true))
			v.Stacked = true
			answers[name+" stacked"] = must(s.Exact(ctx, &v.View, image.Pt(100, 40))).Stack.Counts
			v.Spread = true
			answers[name+" spread"] = must(s.Exact(ctx, &v.View, image.Pt(100, 40))).Stack.Spread
		}
	}
	whole := trace.Span{To: s.Info.End}
	answers["diagnosis"] = must(s.Diagnose(ctx, whole)).Records()
	answers["scatter"] = must(s.Scatter(ctx, whole))
	answers["profile"] = must(s.Profile(ctx, whole))
	return answers
}

func TestWorkersGiveTheSameAnswers(t *testing.T) {
	for _, name := range []string{"assets/demo/stencil.prv.zst", "testdata/traces/hybrid.prv.gz", "testdata/traces/kineto-gloo-4"} {
		t.Run(filepath.Base(name), func(t *testing.T) { checkSameAnswers(t, tracetest.Path(name)) })
	}
}

func checkSameAnswers(t *testing.T, original string) {
	keepEverything(t)
	path := padded(t, original)
	want := answersOf(t, withoutShelf(t, path))
	c := hire(t, 2)
	for question, got := range answersOf(t, loaded(t, path)) {
		if !reflect.DeepEqual(got, want[question]) {
			t.Errorf("%s differs", question)
		}
	}
	checkWorked(t, c)
}

func TestWorkersGiveTheSameTables(t *testing.T) {
	path, _ := largeTrace(t)
	direct := withoutShelf(t, path)
	c := hire(t, 3)
	s := loaded(t, path)
	r := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		v := randomTable(t, r, s)
		if got, want := must(s.Table(t.Context(), v)), must(direct.Table(t.Context(), v)); !sameBits(got, want) {
			t.Fatalf("%s of %s in %v:\n got %v\nwant %v", v.Table.Statistic, v.Name, v.Span(s.Info), got, want)
		}
	}
	checkWorked(t, c)
}

// An interruptedTeam does only the first job, and then cancels the question.
type interruptedTeam struct {
	subject any
	cancel  context.CancelFunc
}

func (interruptedTeam) Size() int { return 2 }

func (team interruptedTeam) Run(ctx context.Context, jobs []*workers.Job) [][]byte {
	defer team.cancel()
	return [][]byte{must(jobs[0].Do(ctx, team.subject)), nil}
}

func TestAnInterruptedExportLeavesNoShares(t *testing.T) {
	path, cache := largeTrace(t)
	s := loaded(t, path)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = workers.With(ctx, interruptedTeam{subject: local(s), cancel: cancel})
	err := s.WriteNumbers(ctx, io.Discard, named(t, s, "mpi-calls"), export.CSV)
	if left := must(filepath.Glob(filepath.Join(cache, "*.kept"))); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("the export ends with %v, and leaves %q", err, left)
	}
}

func TestAnInterruptedDiagnosisLeavesNoShares(t *testing.T) {
	path, cache := largeTrace(t)
	tr := local(loaded(t, path)).trace
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := diagnosis.Analyze(workers.With(ctx, interruptedTeam{subject: tr, cancel: cancel}), tr)
	if left := must(filepath.Glob(filepath.Join(cache, "*.kept"))); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("the diagnosis ends with %v, and leaves %q", err, left)
	}
}

func TestAWorkerRemovesTheSharesThatNobodyHasTaken(t *testing.T) {
	path, cache := largeTrace(t)
	s := loaded(t, path)
	hire(t, 2)
	must(keepIntervals(local(s), withWorkers(t.Context(), local(s).id), numbers{named(t, s, "mpi-calls"), export.CSV}))
	shares := func() []string { return must(filepath.Glob(filepath.Join(cache, "*.kept"))) }
	if len(shares()) != 2 {
		t.Fatalf("the workers hand over %q", shares())
	}
	replaceCrew(nil)
	if len(shares()) > 0 {
		t.Errorf("the workers leave %q", shares())
	}
}

// A mishap is a signal that the worker with the first share sends itself, once.
type mishap struct {
	Signal syscall.Signal
	Mark   string // a file that says that it has happened
}

// whoWorked returns the process that has done each of three items.
var whoWorked = workers.Declare("who worked", func(_ process, ctx context.Context, m mishap) ([]int, error) {
	return workers.Map(ctx, "items", 3, func(_ context.Context, i int) (int, error) {
		if i == 0 && os.Mkdir(m.Mark, 0o700) == nil {
			_ = syscall.Kill(os.Getpid(), m.Signal)
			time.Sleep(time.Second) // The signal may take a moment.
		}
		return os.Getpid(), nil
	})
})

func TestShareOfAFailedWorkerGoesToAnother(t *testing.T) {
	defer func(patience time.Duration) { crew.MinPatience = patience }(crew.MinPatience)
	for signal, want := range map[syscall.Signal]crew.Condition{syscall.SIGKILL: crew.Lost, syscall.SIGSTOP: crew.Stalled} {
		crew.MinPatience = time.Hour
		c := hire(t, 3)
		ctx := withWorkers(t.Context(), traceID{})
		before := must(whoWorked(process{}, ctx, mishap{Mark: "."}))
		crew.MinPatience = 100 * time.Millisecond
		after := must(whoWorked(process{}, ctx, mishap{Signal: signal, Mark: filepath.Join(t.TempDir(), "mark")}))
		if !slices.Contains(before[1:], after[0]) || c.States()[0].Condition != want {
			t.Errorf("after %v, workers %v have become %v, and are %v", signal, before, after, c.States())
		}
		if signal == syscall.SIGSTOP {
			_ = syscall.Kill(before[0], syscall.SIGCONT)
			for c.Size() < 3 {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}
}

func TestEngineAnswersWithoutItsWorkers(t *testing.T) {
	path, _ := largeTrace(t)
	direct := withoutShelf(t, path)
	v := named(t, direct, "mpi-profile")
	c := hire(t, 2)
	for _, pid := range must(whoWorked(process{}, withWorkers(t.Context(), traceID{}), mishap{Mark: "."})) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	if got := must(loaded(t, path).Table(t.Context(), v)); !sameBits(got, must(direct.Table(t.Context(), v))) || c.Size() > 0 {
		t.Errorf("with workers %v, the table is %v", c.States(), got)
	}
}
