package semantic_test

import (
	"math"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Wide levels keep their value up to date in trees, which the few children of
// random traces never reach. Here it is worked out afresh for every burst.
func TestWideLevelsAgreeWithAPassOverTheChildren(t *testing.T) {
	const tasks = 600
	tr := tracetest.Ring(tasks, 2).Open(largeBlocks)
	sum := func(values []float64) (total float64) {
		for _, v := range values {
			total += v
		}
		return total
	}
	functions := map[string]func([]float64) float64{
		"Adding":  sum,
		"Average": func(values []float64) float64 { return sum(values) / tasks },
		"Maximum": func(values []float64) float64 { return max(0, slices.Max(values)) },
		"Minimum": slices.Min[[]float64],
		"Activity": func(values []float64) float64 {
			if slices.Min(values) == 1 && slices.Max(values) == 1 {
				return 1
			}
			return 0
		},
		"Mode": func(values []float64) (mode float64) {
			counts := map[float64]int{}
			maxCount := 0
			for _, v := range values {
				counts[v]++
				if counts[v] > maxCount {
					mode = v
					maxCount = counts[v]
				}
			}
			return mode
		},
	}
	for kind, compose := range map[string]semantic.Call{"whole": call("Add", 1), "sometimes fractional": call("Div", 3), "huge": call("Prod", 1e17)} {
		w := ofType(tracetest.Call, "Last Evt Val")
		w.Composes[trace.Thread] = compose
		threads := tracetest.Bind(t, w, tr)
		children := make([][]semantic.Burst, tasks)
		edges := map[int64]bool{}
		for i := range children {
			children[i] = tracetest.Bursts(t, threads, i, 0, tr.End)
			for _, b := range children[i] {
				edges[b.End] = true
			}
		}
		for name, f := range functions {
			got := tracetest.Bursts(t, tracetest.Bind(t, at(trace.Application, call(name), w), tr), 0, 0, tr.End)
			if len(got) != len(edges) {
				t.Fatalf("%s of %s values: %d bursts, but the children have %d edges", name, kind, len(got), len(edges))
			}
			values := make([]float64, tasks)
			for _, b := range got {
				for i, child := range children {
					values[i] = child[slices.IndexFunc(child, func(c semantic.Burst) bool { return c.End > b.Begin })].Value
				}
				if want := f(values); !edges[b.End] || math.Abs(b.Value-want) > 1e-12*want {
					t.Fatalf("%s of %s values: got %v, want the value %g", name, kind, b, want)
				}
			}
		}
	}
}
