package semantic_test

import (
	"context"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

const largeBlocks = 4096

// A sample is a random window on a random trace.
type sample struct {
	records *tracetest.Trace
	window  *semantic.Window
	rows    int
	end     int64
}

// forSamples checks a property on some samples for each of rapid's draws.
func forSamples(t *testing.T, check func(*rapid.T, sample)) {
	rapid.Check(t, func(t *rapid.T) {
		records := tracetest.Random(rapid.Uint64().Draw(t, "trace"))
		first := rapid.Uint64().Draw(t, "window")
		for i := range uint64(8) {
			w := tracetest.Window(first + i)
			t.Logf("window %d", first+i)
			check(t, sample{records, w, records.Info.Count(w.Level), records.Info.End})
		}
	})
}

func TestBurstsTileTheRow(t *testing.T) {
	forSamples(t, func(t *rapid.T, s sample) {
		rows := tracetest.Bind(t, s.window, s.records.Open(largeBlocks))
		for row := range s.rows {
			var reached int64
			for _, b := range tracetest.Bursts(t, rows, row, 0, s.end) {
				if b.Begin != reached || b.End < b.Begin || b.End == 0 || reached == s.end {
					t.Fatalf("row %d: %v follows a burst that ends at %d", row, b, reached)
				}
				reached = b.End
			}
			if reached != s.end {
				t.Fatalf("row %d ends at %d, the trace at %d", row, reached, s.end)
			}
		}
	})
}

func TestAnyRangeAgreesWithTheWhole(t *testing.T) {
	forSamples(t, func(t *rapid.T, s sample) {
		rows := tracetest.Bind(t, s.window, s.records.Open(rapid.SampledFrom([]int{24, largeBlocks}).Draw(t, "block")))
		row := rapid.IntRange(0, s.rows-1).Draw(t, "row")
		whole := tracetest.Bursts(t, rows, row, 0, s.end)
		for range 4 {
			from := rapid.Int64Range(0, s.end-1).Draw(t, "from")
			if rapid.Bool().Draw(t, "on an edge") {
				from = rapid.SampledFrom(whole).Draw(t, "burst").Begin
			}
			to := rapid.Int64Range(from+1, s.end).Draw(t, "to")
			first := slices.IndexFunc(whole, func(b semantic.Burst) bool { return b.End > from })
			last := slices.IndexFunc(whole, func(b semantic.Burst) bool { return b.End >= to })
			if got, want := tracetest.Bursts(t, rows, row, from, to), whole[first:last+1]; !tracetest.SameBursts(got, want) {
				t.Fatalf("row %d from %d to %d:\n got %v\nwant %v", row, from, to, got, want)
			}
		}
	})
}

func TestBlockSizeChangesNothing(t *testing.T) {
	forSamples(t, func(t *rapid.T, s sample) {
		large := tracetest.Bind(t, s.window, s.records.Open(largeBlocks))
		small := tracetest.Bind(t, s.window, s.records.Open(rapid.IntRange(1, 64).Draw(t, "block")))
		for row := range s.rows {
			if got, want := tracetest.Bursts(t, small, row, 0, s.end+1), tracetest.Bursts(t, large, row, 0, s.end+1); !tracetest.SameBursts(got, want) {
				t.Fatalf("row %d:\n got %v\nwant %v", row, got, want)
			}
		}
	})
}

func TestBatchSizeChangesNothing(t *testing.T) {
	forSamples(t, func(t *rapid.T, s sample) {
		tr := s.records.Open(largeBlocks)
		large, small := tracetest.Bind(t, s.window, tr), tracetest.Bind(t, s.window, tr)
		small.SetBatch(rapid.IntRange(1, 9).Draw(t, "batch"))
		for row := range s.rows {
			if got, want := tracetest.Bursts(t, small, row, 0, s.end+1), tracetest.Bursts(t, large, row, 0, s.end+1); !tracetest.SameBursts(got, want) {
				t.Fatalf("row %d:\n got %v\nwant %v", row, got, want)
			}
		}
	})
}

// Rows that are read side by side equal rows that each have a binding of their own.
func TestCoreCountChangesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(t *rapid.T) {
		tr := tracetest.Random(rapid.Uint64().Draw(t, "trace")).Open(largeBlocks)
		seed := rapid.Uint64().Draw(t, "window")
		w := tracetest.Window(seed)
		if !w.Level.IsResource() && rapid.Bool().Draw(t, "coarse operand") {
			w = derive("add", tracetest.WindowAt(seed+1, trace.Thread), w)
		}
		runtime.GOMAXPROCS(rapid.IntRange(1, 8).Draw(t, "cores"))
		rows := tracetest.Bind(t, w, tr)
		got := make([][]semantic.Burst, tr.Count(w.Level))
		rows.SetBatch(4)
		from := rapid.SliceOfN(rapid.Int64Range(0, tr.End-1), len(got), len(got)).Draw(t, "from")
		err := semantic.EachRow(context.Background(), len(got), func(ctx context.Context, row int) (err error) {
			got[row], err = drain(ctx, rows, row, from[row], tr.End)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		for row := range got {
			if want := tracetest.Bursts(t, tracetest.Bind(t, w, tr), row, from[row], tr.End); !tracetest.SameBursts(got[row], want) {
				t.Fatalf("row %d:\n got %v\nwant %v", row, got[row], want)
			}
		}
	})
}

func TestSlicesOfTimeChangeNothing(t *testing.T) {
	forSamples(t, func(t *rapid.T, s sample) {
		tr := s.records.Open(largeBlocks)
		whole, sliced := tracetest.Bind(t, s.window, tr), tracetest.Bind(t, s.window, tr)
		sliced.Split(s.window, 1+s.end/rapid.Int64Range(1, 40).Draw(t, "slices"))
		row := rapid.IntRange(0, s.rows-1).Draw(t, "row")
		from := rapid.Int64Range(0, s.end-1).Draw(t, "from")
		to := rapid.Int64Range(from+1, s.end+1).Draw(t, "to")
		if got, want := tracetest.Bursts(t, sliced, row, from, to), tracetest.Bursts(t, whole, row, from, to); !tracetest.SameBursts(got, want) {
			t.Fatalf("row %d from %d to %d:\n got %v\nwant %v", row, from, to, got, want)
		}
	})
}
