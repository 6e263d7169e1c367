package engine

import (
	"context"
	"errors"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/timeline"
)

var small = image.Pt(100, 20)

// large is long enough to be shown in parts while it loads, and in time order
// within each of its two threads.
var large = sync.OnceValue(func() string { return tracetest.Ring(2, 24_000).String() })

func TestSnapshotsGrowWhileATraceLoads(t *testing.T) {
	var statuses []Status
	var pictures []Exact
	whole := &timeline.View{Rows: []int{0}, Style: timeline.Style{TimeMode: timeline.Dominant}}
	h := open(t, writeTrace(t, large()), Options{Partial: true, Notify: func(s Status) {
		if len(statuses) > 0 && !statuses[len(statuses)-1].Loading() {
			return // This one tells how far a slow picture is.
		}
		if s.Snapshot != nil && (len(statuses) == 0 || s.Snapshot != statuses[len(statuses)-1].Snapshot) {
			pictures = append(pictures, must(s.Snapshot.Exact(t.Context(), whole, small)))
		}
		statuses = append(statuses, s)
	}})
	final := must(h.Wait())

	last := statuses[len(statuses)-1]
	if last.Loading() || last.Snapshot != final || !final.Complete || final.Reach != final.Info.End || last.Done != int64(len(large())) {
		t.Errorf("the last status is %+v with %+v", last, final)
	}
	for i, s := range statuses[:len(statuses)-1] {
		next := statuses[i+1]
		if !s.Loading() || next.Done < s.Done || s.Done > 0 && s.Total != last.Done {
			t.Fatalf("status %+v comes before %+v", s, next)
		}
		if a, b := s.Snapshot, next.Snapshot; a != nil && a != b && (b.Number <= a.Number || b.Reach < a.Reach || b.Info.Counts.States <= a.Info.Counts.States) {
			t.Errorf("snapshot %+v comes before %+v", a, b)
		}
	}
	if len(pictures) < 3 || pictures[0].Reach >= final.Reach {
		t.Fatalf("%d pictures, the first up to %d of %d", len(pictures), pictures[0].Reach, final.Reach)
	}
	for _, x := range pictures {
		for column := range int(x.Reach * int64(small.X) / final.Reach) {
			got, _ := x.Frame.At(0, column)
			if want, _ := pictures[len(pictures)-1].Frame.At(0, column); got != want {
				t.Fatalf("loaded up to %d, column %d is %v, and in the end %v", x.Reach, column, got, want)
			}
		}
		if x.Legend.HasZero {
			t.Errorf("loaded up to %d, the legend has the time that is still missing", x.Reach)
		}
	}
}

func TestCancelWhileLoading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var last Status
	h := Open(ctx, where+writeTrace(t, large()), Options{Partial: true, Notify: func(s Status) {
		last = s
		if s.Snapshot != nil {
			cancel()
		}
	}})
	if s, err := h.Wait(); s != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("Wait gives %v, %v", s, err)
	}
	if last.Loading() || last.Snapshot != nil || last.Done == last.Total {
		t.Errorf("the last status is %+v", last)
	}
	if err := h.Close(); err != nil {
		t.Error(err)
	}
}

func TestAFailureToOpenIsReported(t *testing.T) {
	var last Status
	_, err := open(t, filepath.Join(t.TempDir(), "absent.prv"), Options{Notify: func(s Status) { last = s }}).Wait()
	if !errors.Is(err, fs.ErrNotExist) || !errors.Is(last.Err, err) || last.Loading() {
		t.Errorf("Wait gives %v, and the last status is %+v", err, last)
	}
}

// askEverything returns the error of each question.
func askEverything(ctx context.Context, s *Snapshot, calls, profile *view.View) map[string]error {
	errs := map[string]error{}
	v := &calls.View
	page := ink.Page{Format: "svg", Size: small}
	statistics := calls.As(view.Statistics)
	_, errs["Draft"] = s.Draft(ctx, v, small)
	_, errs["Exact"] = s.Exact(ctx, v, small)
	_, errs["Marks"] = s.Marks(ctx, v, small)
	_, errs["Inspect"] = s.Inspect(ctx, v, timeline.Probe{})
	_, errs["Find"] = s.Find(ctx, v, timeline.Target{Burst: 3}, timeline.Place{}, false)
	_, errs["Table"] = s.Table(ctx, profile)
	_, errs["Table of statistics"] = s.Table(ctx, &statistics)
	errs["WriteNumbers"] = s.WriteNumbers(ctx, io.Discard, calls, export.CSV)
	errs["WritePicture"] = s.WritePicture(ctx, io.Discard, calls, page)
	return errs
}

func TestQuestionsCanBeCancelledAndAskedAgain(t *testing.T) {
	s := loaded(t, DemoPath)
	calls := named(t, s, "mpi-calls")
	profile := named(t, s, "mpi-profile")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 2 { // before and after the window has been evaluated
		for name, err := range askEverything(ctx, s, calls, profile) {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("cancelled, %s gives %v", name, err)
			}
		}
		for name, err := range askEverything(t.Context(), s, calls, profile) {
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestCloseAmidQuestions(t *testing.T) {
	h := open(t, writeTrace(t, large()), Options{})
	s := must(h.Wait())
	calls := named(t, s, "mpi-calls")
	profile := named(t, s, "mpi-profile")
	var askers sync.WaitGroup
	for range 3 {
		askers.Go(func() { askEverything(t.Context(), s, calls, profile) })
	}
	must(s.Draft(t.Context(), &calls.View, small))
	if err := h.Close(); err != nil {
		t.Error(err)
	}
	askers.Wait()
	for name, err := range askEverything(t.Context(), s, calls, profile) {
		if err == nil {
			t.Errorf("%s works on a closed trace", name)
		}
	}
	if l, isLocal := s.backend.(*localTrace); isLocal && len(l.summaries.entries) > 0 {
		t.Errorf("%d summaries outlive the trace", len(l.summaries.entries))
	}
}

func TestFactsOfTheDemo(t *testing.T) {
	f := loaded(t, DemoPath).Facts()
	if f.Tasks != 16 || f.Messages == 0 || len(f.Warnings) > 0 || !slices.Contains(f.EventTypes, EventType{50000001, "MPI Point-to-point"}) {
		t.Errorf("the facts are %+v", f)
	}
}

func TestList(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	err := errors.Join(os.Mkdir("z", 0o700), os.WriteFile("B.prv", []byte("abc"), 0o600), os.WriteFile("a.cfg", nil, 0o600), os.WriteFile(".hidden", nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	files := must(List(t.Context(), where+folder))
	files[0].Size = 0 // that of a folder depends on the file system
	if !reflect.DeepEqual(files, []File{{Name: "z", IsFolder: true}, {Name: "a.cfg"}, {Name: "B.prv", Size: 3}}) {
		t.Errorf("the folder has %v", files)
	}
	if _, err := List(t.Context(), where+"absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent folder gives %v", err)
	}
	for name, want := range map[string]bool{"a.prv": true, "A.PRV.GZ": true, "a.prv.zst": true, "a.pcf": false, "a.gz": false} {
		if IsTrace(name) != want {
			t.Errorf("IsTrace(%q) is %v", name, !want)
		}
	}
}
