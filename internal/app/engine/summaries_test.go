package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prvlens/prvlens/internal/app/engine/internal/shared"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

func summaryOf(t *testing.T, s *Snapshot, v *timeline.View) *summary.Summary {
	return must(withSummary(t.Context(), local(s), v, func(rows *summary.Summary) (*summary.Summary, error) { return rows, nil }))
}

func times(n int) *timeline.View {
	return &timeline.View{Window: semantic.Window{Top: []semantic.Call{{Name: "Prod", Params: [][]float64{{float64(n)}}}}}}
}

func TestAWindowIsEvaluatedOnce(t *testing.T) {
	s := loaded(t, DemoPath)
	got := make([]*summary.Summary, 8)
	var askers sync.WaitGroup
	for i := range got {
		v := times(2)
		v.Rows = []int{i}
		v.To = int64(i)
		v.Name = fmt.Sprint(i)
		askers.Go(func() { got[i] = summaryOf(t, s, v) })
	}
	askers.Wait()
	for i := range got {
		if got[i] != got[0] {
			t.Errorf("view %d has a summary of its own", i)
		}
	}
	otherMode := times(2)
	otherMode.Style.TimeMode = timeline.Last
	if summaryOf(t, s, times(3)) == got[0] || summaryOf(t, s, otherMode) == got[0] {
		t.Error("another window or draw mode has the same summary")
	}
}

func TestTheLeastRecentlyUsedSummariesGo(t *testing.T) {
	s := loaded(t, tiny)
	kept, dropped := summaryOf(t, s, times(-1)), summaryOf(t, s, times(-2))
	for i := range 2 * keptSummaries {
		summaryOf(t, s, times(i))
		if summaryOf(t, s, times(-1)) != kept {
			t.Fatalf("a summary in steady use went after %d others", i+1)
		}
	}
	if n := len(local(s).summaries.entries); n != keptSummaries || summaryOf(t, s, times(-2)) == dropped {
		t.Errorf("%d summaries are kept, or the oldest is among them", n)
	}
}

func TestAnEvaluationOutlivesItsQuestionOnlyBriefly(t *testing.T) {
	s := loaded(t, tiny)
	v := times(1)
	synctest.Test(t, func(t *testing.T) {
		evaluation, stop := context.WithCancel(t.Context())
		endless := &entry{key: summaryKey{s.Number, v.Style.TimeMode, v.Window}, cancel: stop, started: make(chan struct{})}
		context.AfterFunc(evaluation, func() { close(endless.started) })
		local(s).summaries.entries = []*entry{endless}

		for range 5 { // a zoom: each question gives way to the next
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err := s.Draft(ctx, v, small)
			cancel()
			time.Sleep(shared.Grace / 2)
			if !errors.Is(err, context.DeadlineExceeded) || evaluation.Err() != nil {
				t.Fatalf("the question gives %v, and the evaluation %v", err, evaluation.Err())
			}
		}
		time.Sleep(shared.Grace)
		if evaluation.Err() == nil {
			t.Error("the evaluation goes on with nobody waiting")
		}
	})
	if _, err := s.Draft(t.Context(), v, small); err != nil {
		t.Errorf("asked again: %v", err)
	}
}

func TestABadWindowIsAnError(t *testing.T) {
	v := &timeline.View{Window: semantic.Window{Top: []semantic.Call{{Name: "Luck"}}}}
	if _, err := loaded(t, tiny).Exact(t.Context(), v, small); err == nil {
		t.Error("an unknown function is evaluated")
	}
}

func TestExactIsWhatTheWindowGivesDirectly(t *testing.T) {
	s := loaded(t, DemoPath)
	for _, name := range []string{"mpi-calls", "useful-duration", "parallelism"} {
		v := &named(t, s, name).View
		v.From, v.To = s.Info.End/3, s.Info.End/2
		rows := tracetest.Bind(t, &v.Window, local(s).trace)
		want := Exact{
			Legend: must(timeline.Survey(t.Context(), rows, s.Info, v)),
			Frame:  must(timeline.Sample(t.Context(), rows, s.Info, v, small)), Reach: s.Info.End,
		}
		want.Ranking = must(s.Ranking(t.Context(), v))
		if got := must(s.Exact(t.Context(), v, small)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s differs", name)
		}
		v.Stacked = true
		if got := must(s.Exact(t.Context(), v, small)); got.Frame != nil || got.Stack == nil || got.Stack.Columns != small.X {
			t.Errorf("stacked, %s gives %+v", name, got)
		}
	}
}
