package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/internal/app/remote/remotetest"
	"github.com/prvlens/prvlens/internal/app/rewrite"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/outfile"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

const there = remotetest.Host + ":"

func otherHost(t *testing.T) (home string) {
	home = remotetest.Start(t)
	t.Cleanup(Disconnect)
	return home
}

// TestOnAnotherHost repeats the tests that do not look inside a snapshot.
func TestOnAnotherHost(t *testing.T) {
	otherHost(t)
	where = there
	defer func() { where = "" }()
	for name, test := range map[string]func(*testing.T){
		"loading": TestSnapshotsGrowWhileATraceLoads, "cancelled loading": TestCancelWhileLoading, "failure": TestAFailureToOpenIsReported,
		"cancelled questions": TestQuestionsCanBeCancelledAndAskedAgain, "closing": TestCloseAmidQuestions, "facts": TestFactsOfTheDemo,
		"folders": TestList, "bad window": TestABadWindowIsAnError, "one value": TestLogarithmicBinsOfOneValue,
		"statistics": TestStatisticsAsATable, "names": TestExportsHaveTheUsersNames, "panic": TestAPanicCostsOneQuestion,
		"progress": TestSlowQuestionShowsAndCanBeCancelled,
	} {
		t.Run(name, test)
	}
}

// The bug is in a worker, where it would end the program.
var askTrouble = aboutTrace("trouble", "Testing", func(_ *localTrace, ctx context.Context, rows []int) (bool, error) {
	return true, semantic.EachRow(ctx, len(rows)+1, func(_ context.Context, i int) error {
		rows[i]++
		return nil
	})
})

func TestAPanicCostsOneQuestion(t *testing.T) {
	s := loaded(t, tiny)
	if _, err := askTrouble(s, t.Context(), []int{1}); err == nil || !strings.Contains(err.Error(), "a bug in prvlens, at engine/remote_test.go") {
		t.Errorf("in a worker: %v", err)
	}
	if _, err := s.Table(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "nil pointer") {
		t.Errorf("in the question itself: %v", err)
	}
	if _, err := new(shared.Value[int]).Get(t.Context(), func(context.Context) (int, error) { panic("shared") }); err == nil {
		t.Error("a shared computation hides its panic")
	}
	if _, err := s.Table(t.Context(), named(t, s, "state-profile")); err != nil {
		t.Error(err)
	}
}

func TestEveryQuestionIsPlain(t *testing.T) {
	if _, err := protocol(); err != nil {
		t.Error(err)
	}
}

// answers asks everything, of every view that suits a trace.
func answers(t *testing.T, s *Snapshot) map[string]any {
	ctx := t.Context()
	span := trace.Span{From: s.Info.End / 5, To: s.Info.End}
	// Call paths are numbered as the threads happen to meet them, so they are compared by name.
	p := must(s.Profile(ctx, span))
	costs := map[string]float64{}
	for _, c := range p.Cells {
		costs[fmt.Sprint(c.At[profile.Metrics], p.Trees[profile.Calls].Path(int(c.At[profile.Calls])), c.At[profile.System])] += c.Value
	}
	all := map[string]any{
		"diagnosis": must(s.Diagnose(ctx, span)), "profile": []any{p.About, len(p.Lines), costs}, "moment": must(s.Moment(ctx, span.From)),
		"types": s.Facts().EventTypes, "objects": s.Info.Objects, "labels": s.Info.Labels,
	}
	for _, o := range view.Offers(s.Info) {
		v, _, err := o.View(s.Info)
		if err != nil {
			t.Fatal(err)
		}
		v.SetRange(span.From, span.To)
		var files strings.Builder
		if err := errors.Join(s.WriteNumbers(ctx, &files, &v, export.CSV), s.WritePicture(ctx, &files, &v, ink.Page{Format: "svg", Size: small.Mul(8), Theme: ink.Light})); err != nil {
			t.Fatal(o.Name, err)
		}
		all[o.Name+" files"] = files.String()
		if v.Kind != view.Timeline {
			all[o.Name] = must(s.Table(ctx, &v))
			continue
		}
		exact := must(s.Exact(ctx, &v.View, small))
		if len(exact.Legend.Values) > 1000 { // then it has only some, which vary too
			exact.Legend.Values = nil
		}
		all[o.Name] = []any{
			must(s.Draft(ctx, &v.View, small)), exact, must(s.Marks(ctx, &v.View, small)),
			must(s.Inspect(ctx, &v.View, timeline.Probe{From: span.From, To: span.From + 1, WholeBurst: true})),
			must(s.Find(ctx, &v.View, timeline.Target{Burst: 1}, timeline.Place{}, false)),
		}
	}
	return all
}

func TestAnotherHostGivesTheSameAnswers(t *testing.T) {
	otherHost(t)
	for _, name := range []string{"late-sender.prv", "hybrid.prv.gz"} {
		path := tracetest.Path("testdata/traces/" + name)
		got := answers(t, loaded(t, there+path))
		for question, want := range answers(t, loaded(t, path)) {
			if !reflect.DeepEqual(got[question], want) {
				t.Errorf("%s: %s differs", name, question)
			}
		}
	}
}

func TestACaptureOnAnotherHost(t *testing.T) {
	home := otherHost(t)
	const kernel = `[{"ph": "X", "cat": "kernel", "name": "void a::fill<4>(int*)", "pid": 0, "tid": 7, "ts": 5, "dur": 3,
		"args": {"device": 0, "stream": 7, "correlation": 1, "occupancy": 75}}]`
	if err := os.WriteFile(filepath.Join(home, "rank.json"), []byte(`{"schemaVersion": 1, "traceEvents": `+kernel+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
	far := loaded(t, there+"~/rank.json")
	fetched := filepath.Join(t.TempDir(), "fetched.prv")
	if err := far.Rewrite(t.Context(), fetched, &rewrite.CutOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, s := range []*Snapshot{far, loaded(t, fetched)} {
		profile := named(t, s, "kernel-profile")
		rows := must(s.Table(t.Context(), profile)).Rows
		if len(rows) != 1 || s.Info.Labels.Short(rows[0].Label) != "fill" || must(s.CountedFacts(t.Context())).KernelTime != 3000 {
			t.Errorf("%s has the kernels %v", s.Info.Path, rows)
		}
		visit := must(s.Visit(t.Context(), VisitQuestion{Thread: profile.Row(0), Span: trace.Span{To: 3000}}))
		if visit == nil || !strings.Contains(fmt.Sprint(visit.Texts), "occupancy") {
			t.Errorf("in %s the kernel is %+v", s.Info.Path, visit)
		}
	}
}

func TestFilesOnAnotherHost(t *testing.T) {
	home := otherHost(t)
	const odd = `-it's $(a) "b";`
	remotetest.Script(t, filepath.Join(home, odd, "deep", "main.c"), "int main")
	if source := must(ReadSource(t.Context(), there+odd, "", producer.Line{Folder: "/build/", File: "main.c"})); source.Lines[1] != "int main" {
		t.Errorf("the source is %v", source)
	}
	recorded := producer.Line{Folder: filepath.Join(home, odd, "deep") + "/", File: "main.c"}
	if source := must(ReadSource(t.Context(), "", remote.Host(there), recorded)); source.Lines[1] != "int main" {
		t.Errorf("the source at its recorded path is %v", source)
	}
	remotetest.Script(t, filepath.Join(home, odd, "secret"), "no source")
	if source, err := ReadSource(t.Context(), "", remote.Host(there), producer.Line{Folder: filepath.Join(home, odd) + "/", File: "secret"}); err == nil {
		t.Errorf("a trace led to %v", source)
	}
	if found := must(Stat(t.Context(), there+"~/"+odd)); !found.IsFolder || found.Name != filepath.Join(home, odd) {
		t.Errorf("the folder is %+v", found)
	}
	if files := must(List(t.Context(), there)); len(files) != 2 || files[0].Name != odd {
		t.Errorf("the home has %v", files)
	}
	if _, err := List(t.Context(), there+"third:/"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a path that names a third host gives %v", err)
	}
}

func TestRewritingOnAnotherHost(t *testing.T) {
	home := otherHost(t)
	here := t.TempDir()
	path := tracetest.Path("testdata/traces/late-sender.prv")
	near, far := loaded(t, path), loaded(t, there+path)
	cut := &rewrite.CutOptions{From: near.Info.End / 4, To: near.Info.End / 2}
	profile := func(path string) string {
		var out strings.Builder
		s := loaded(t, path)
		if err := s.WriteNumbers(t.Context(), &out, named(t, s, "mpi-profile"), export.CSV); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	want, fetched := filepath.Join(here, "want.prv"), filepath.Join(here, "fetched.prv.gz")
	if err := errors.Join(near.Rewrite(t.Context(), want, cut), far.Rewrite(t.Context(), fetched, cut), far.Rewrite(t.Context(), there+"~/kept.prv", cut)); err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{fetched, filepath.Join(home, "kept.prv")} {
		if profile(got) != profile(want) {
			t.Errorf("%s differs from a local cut", got)
		}
	}

	empty := t.TempDir()
	for says, err := range map[string]error{
		"not on that host": near.Rewrite(t.Context(), there+"x.prv", nil),
		"is empty":         far.Rewrite(t.Context(), filepath.Join(empty, "x.prv"), &rewrite.CutOptions{From: 5, To: 2}),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %s", err, says)
		}
	}
	if left := must(os.ReadDir(empty)); len(left) > 0 {
		t.Errorf("a failure left %v", left)
	}
}

func TestAnOpenTraceIsProtectedOnEveryHost(t *testing.T) {
	otherHost(t)
	far := loaded(t, there+tiny)
	for _, host := range []string{"", there} {
		path := writeTrace(t, string(must(os.ReadFile(tiny))))
		h := open(t, host+filepath.Dir(path), Options{})
		must(h.Wait())
		for _, err := range []error{
			outfile.Check(path), far.Rewrite(t.Context(), path, nil), far.Rewrite(t.Context(), there+path, nil),
		} {
			if err == nil || !strings.Contains(err.Error(), "would overwrite the input") {
				t.Errorf("open as %s: %v", host+path, err)
			}
		}
		if err := errors.Join(h.Close(), outfile.Check(path)); err != nil {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestLabelsAreCheckedBeforeTheTraceLoads(t *testing.T) {
	otherHost(t)
	source := writeTrace(t, large())
	folder := filepath.Dir(source)
	for name, text := range map[string]string{"run.pcf": "STATES\n1 Ours\n", "b.prv": "", "b.pcf": "STATES\n1 Theirs\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, hosts := range []struct{ trace, output string }{{"", ""}, {there, ""}, {there, there}} {
		check := func(name string) error {
			return CheckRewrite(t.Context(), hosts.trace+source, hosts.output+filepath.Join(folder, name))
		}
		if err := check("b.prv.gz"); err == nil || !strings.Contains(err.Error(), "would change the names in the trace") {
			t.Errorf("%+v: beside another trace: %v", hosts, err)
		}
		if err := errors.Join(check("run.prv.gz"), check("b.prv"), check("c.prv")); err != nil {
			t.Errorf("%+v: %v", hosts, err)
		}
	}
}

func TestALostLinkIsReportedAndTheNextOpenLogsInAgain(t *testing.T) {
	home := otherHost(t)
	lost := make(chan error, 1)
	s := must(open(t, there+tiny, Options{Notify: func(s Status) {
		if s.Err != nil {
			lost <- s.Err
		}
	}}).Wait())
	remotetest.Crash(t, home)
	told := <-lost
	for _, err := range []error{told, s.WriteNumbers(t.Context(), io.Discard, named(t, s, "states"), export.CSV)} {
		if e, ok := errors.AsType[*remote.Error](err); !ok || !e.Lost {
			t.Errorf("the error is %v", err)
		}
	}
	if again := loaded(t, there+tiny); again.Info.Path != there+tiny || again.Number <= s.Number {
		t.Errorf("opened again, it is %+v", again)
	}
}

// FuzzQuestions puts damaged questions to a server. An answer must be one that a client can read.
func FuzzQuestions(f *testing.F) {
	s := must(open(f, tiny, Options{}).Wait())
	id := snapshotID{Trace: 1, Number: s.Number}
	v := named(f, s, "states")
	srv := &server{traces: map[int64][]*Snapshot{id.Trace: {s}}}
	// These read no files, and their work is bounded by the trace, not by a size in the question.
	asked := map[string]func([]byte) error{"inspect": decodes[*timeline.Details], "find": decodes[*timeline.Place], "diagnose": nil, "moment": nil, "profile": nil}
	names := slices.Sorted(maps.Keys(asked))
	for i, seed := range [][]byte{
		must(wire.Encode(about[snapshotID, trace.Span]{id, trace.Span{To: math.MaxInt32}})),
		must(wire.Encode(about[snapshotID, search]{id, search{View: &v.View}})),
		must(wire.Encode(about[snapshotID, inspection]{id, inspection{View: &v.View}})),
		must(wire.Encode(about[snapshotID, int64]{id, 50})),
	} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, which uint8, question []byte) {
		name := names[int(which)%len(names)]
		answer, err := caught(func() ([]byte, error) { return srv.handle(t.Context(), name, question, noParts) })
		if check := asked[name]; err == nil && check != nil && check(answer) != nil {
			t.Errorf("the answer to %s is damaged", name)
		}
		if _, err := s.Exact(t.Context(), &v.View, small); err != nil {
			t.Errorf("after %s: %v", name, err)
		}
	})
}

func decodes[T any](data []byte) error {
	_, err := wire.Decode[T](data)
	return err
}

// caught stands for remote.Serve, which turns a panic into an error.
func caught(do func() ([]byte, error)) (_ []byte, err error) {
	defer panics.Catch(&err)
	return do()
}
