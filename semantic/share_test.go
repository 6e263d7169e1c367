package semantic_test

import (
	"context"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A meter is a context that counts how often it is asked, which streams do for
// each block and batch. That measures work without a clock.
type meter struct {
	context.Context
	asked int
}

func (m *meter) Err() error {
	m.asked++
	return nil
}

func TestCoarseOperandIsEvaluatedOnce(t *testing.T) {
	work := func(w *semantic.Window, threads int) int {
		tr := tracetest.Ring(threads, 50).Open(256)
		rows := tracetest.Bind(t, w, tr)
		m := &meter{Context: t.Context()}
		for row := range tr.Count(w.Level) {
			if _, err := drain(m, rows, row, 0, tr.End); err != nil {
				t.Fatal(err)
			}
		}
		return m.asked
	}
	for _, level := range []trace.Level{trace.Thread, trace.Workload} {
		w := derive("product", window("Useful"), topped(parallelism(), call("Sign"), call("Join Bursts")))
		w.Level = level
		if few, many := work(w, 20), work(w, 200); many > 15*few {
			t.Errorf("at level %v, ten times the threads take %d steps after %d", level, many, few)
		}
	}
}

// However little of it is kept, each thread sees its coarse row as that row is by itself.
func TestSharedRowIsTheOperandsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := tracetest.Random(rapid.Uint64().Draw(t, "trace")).Open(24)
		level := rapid.SampledFrom([]trace.Level{trace.Task, trace.Application, trace.Workload}).Draw(t, "level")
		coarse := tracetest.WindowAt(rapid.Uint64().Draw(t, "window"), level)
		alone := tracetest.Bind(t, coarse, tr)
		rows := tracetest.Bind(t, derive("add", ofType(99, "Last Evt Val"), coarse), tr) // 0 + coarse
		rows.SetBatch(rapid.IntRange(1, 9).Draw(t, "batch"))
		rows.SetKeep(rapid.SampledFrom([]int{0, 10, 1000}).Draw(t, "keep"))
		for thread := range tr.Count(trace.Thread) {
			from := rapid.Int64Range(0, tr.End-1).Draw(t, "from")
			want := tracetest.Bursts(t, alone, tr.Containing(trace.Thread, thread, level), from, tr.End)
			if got := tracetest.Bursts(t, rows, thread, from, tr.End); !tracetest.SameBursts(got, want) {
				t.Fatalf("thread %d from %d:\n got %s\nwant %s", thread, from, show(got), show(want))
			}
		}
	})
}

func TestCancellingOneReaderSparesAnother(t *testing.T) {
	tr := tracetest.Ring(4, 500).Open(256)
	w := derive("product", window("Useful"), parallelism())
	want := tracetest.Bursts(t, tracetest.Bind(t, w, tr), 1, 0, tr.End)

	rows := tracetest.Bind(t, w, tr)
	doomed, cancel := context.WithCancel(t.Context())
	defer cancel()
	var got []semantic.Burst
	var last error
	for _, last = range rows.Bursts(doomed, 0, 0, tr.End) {
		if last != nil {
			break
		}
		for bursts, err := range rows.Bursts(t.Context(), 1, 0, tr.End) {
			cancel()
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, bursts...)
		}
	}
	if !errors.Is(last, context.Canceled) || !tracetest.SameBursts(got, want) {
		t.Errorf("the cancelled row ended with %v, and the other has %d bursts of %d", last, len(got), len(want))
	}
}
