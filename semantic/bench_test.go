package semantic_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// evaluate binds a window and reads all its rows over a range, on one core.
func evaluate(b *testing.B, w *semantic.Window, tr *trace.Trace, from, to int64) {
	b.ReportAllocs()
	count := 0
	for b.Loop() {
		rows := tracetest.Bind(b, w, tr)
		for row := range tr.Count(w.Level) {
			for bursts, err := range rows.Bursts(context.Background(), row, from, to) {
				if err != nil {
					b.Fatal(err)
				}
				count += len(bursts)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(count), "ns/burst")
}

func parallelism() *semantic.Window { return at(trace.Workload, call("Adding"), window("Useful")) }

func BenchmarkWindows(b *testing.B) {
	tr := tracetest.Ring(16, 10_000).Open(largeBlocks)
	counter := func() *semantic.Window { return ofType(tracetest.Counter, "Next Evt Val") }
	for _, c := range []struct {
		name   string
		window *semantic.Window
	}{
		{"states", window("State As Is")},
		{"events", ofType(tracetest.Call, "Last Evt Val")},
		{"counter", counter()},
		{"stack", topped(ofType(tracetest.Call, "Last Evt Val"), call("Stacked Val"))},
		{"messages", window("Send Bytes in Transit")},
		{"ratio", derive("divide", counter(), counter())},
		{"fold", derive("controlled: add", counter(), window("Useful"))},
		{"cpu", at(trace.CPU, call("Active Thd"), window("State As Is"))},
		{"workload", parallelism()},
	} {
		b.Run(c.name, func(b *testing.B) { evaluate(b, c.window, tr, 0, tr.End) })
	}
	b.Run("short range", func(b *testing.B) { evaluate(b, counter(), tr, tr.End/2, tr.End/2+tr.End/1000) })
}

// The time for a burst should hardly grow with the number of threads.
func BenchmarkManyThreads(b *testing.B) {
	for _, threads := range []int{100, 1000, 10_000} {
		tr := tracetest.Ring(threads, 400_000/threads).Open(largeBlocks)
		b.Run(fmt.Sprint("workload/", threads), func(b *testing.B) { evaluate(b, parallelism(), tr, 0, tr.End) })
		b.Run(fmt.Sprint("coarse operand/", threads), func(b *testing.B) {
			anyBusy := topped(parallelism(), call("Sign"), call("Join Bursts"))
			evaluate(b, derive("product", window("Useful"), anyBusy), tr, 0, tr.End)
		})
	}
}

// The time for a burst should grow in step with the depth.
func BenchmarkDerivedDepth(b *testing.B) {
	tr := tracetest.Ring(1, 10_000).Open(largeBlocks)
	w := window("Useful")
	depth := 0
	for _, wanted := range []int{1, 10, 100} {
		for ; depth < wanted; depth++ {
			w = derive("add", w, window("Useful"))
		}
		b.Run(fmt.Sprint(depth), func(b *testing.B) { evaluate(b, w, tr, 0, tr.End) })
	}
}
