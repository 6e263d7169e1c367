package semantic_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A fuse is a context that is cancelled once it has been asked so many times,
// which stops an evaluation at an exact point without a clock.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	f.left--
	if f.left < 0 {
		return context.Canceled
	}
	return nil
}

// drain returns a row's bursts up to an error.
func drain(ctx context.Context, rows *semantic.Rows, row int, from, to int64) (all []semantic.Burst, _ error) {
	for bursts, err := range rows.Bursts(ctx, row, from, to) {
		if err != nil {
			return all, err
		}
		all = append(all, bursts...)
	}
	return all, nil
}

// Wherever it is cancelled, a row gives right bursts and then the error, and
// the next evaluation is none the worse.
func TestCancellationAtAnyPoint(t *testing.T) {
	for seed := range uint64(150) {
		tr := tracetest.Random(seed).Open(24)
		w := tracetest.Window(seed)
		from := tr.End * int64(seed%3) / 3
		want := tracetest.Bursts(t, tracetest.Bind(t, w, tr), 0, from, tr.End)
		rows := tracetest.Bind(t, w, tr)
		rows.SetBatch(4)
		for checks := 0; ; checks += 1 + checks/2 {
			got, err := drain(&fuse{t.Context(), checks}, rows, 0, from, tr.End)
			if err == nil && checks > 0 && tracetest.SameBursts(got, want) {
				break
			}
			if !errors.Is(err, context.Canceled) || len(got) >= len(want) || !tracetest.SameBursts(got, want[:len(got)]) {
				t.Fatalf("seed %d, cancelled at check %d: error %v after\n%s\nof\n%s", seed, checks, err, show(got), show(want))
			}
		}
	}
}

// These read much before their first burst, and must look at the context meanwhile.
func TestLongWorkWithoutOutputIsCancelled(t *testing.T) {
	tr := tracetest.Ring(4, 2000).Open(256)
	nothingPasses := ofType(tracetest.Call, "Last Evt Val")
	nothingPasses.Filter.Value = ofType(99, "").Filter.Type
	for name, w := range map[string]*semantic.Window{
		"history":     topped(window("Useful"), call("Accumulate")),
		"a long join": topped(window("State Sign"), call("Join Bursts")),
		"a long fold": derive("controlled: add", window("Useful"), ofType(99, "Last Evt Val")),
		"a search":    nothingPasses,
		"a level":     at(trace.Workload, call("Changed value"), window("Useful")),
	} {
		got, err := drain(&fuse{t.Context(), 50}, tracetest.Bind(t, w, tr), 0, tr.End-1, tr.End)
		if len(got) > 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %s and the error %v", name, show(got), err)
		}
	}
}

func TestEachRowStopsAtAnError(t *testing.T) {
	const rows, bad = 1 << 20, 5
	failure := errors.New("bad row")
	var calls atomic.Int64
	err := semantic.EachRow(t.Context(), rows, func(ctx context.Context, i int) error {
		calls.Add(1)
		if i == bad {
			return failure
		} else if i > bad {
			<-ctx.Done()
		}
		return nil
	})
	if !errors.Is(err, failure) || calls.Load() == rows {
		t.Errorf("got the error %v after %d calls", err, calls.Load())
	}
}

func TestAPanicInAJobIsAnError(t *testing.T) {
	err := semantic.EachRow(t.Context(), 10, func(context.Context, int) error { panic("a slip") })
	if err == nil || !strings.Contains(err.Error(), "a slip") {
		t.Errorf("the error is %v", err)
	}
}
