package timeline_test

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func TestMain(m *testing.M) { tracetest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newDice(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 99)) }

// tiny has these records, in nanoseconds:
//
//	T1.1.1  running 0-30 and 30-50, sending 70-90; sends 64 bytes at 25, physically at 28
//	        Function 2 at 20, 3 at 40, 0 at 70 and 80; Instructions 500 at 20, 900 at 80
//	T1.1.2  running 10-60, waiting 60-100; asks for the message at 15 and has it at 45
func tiny(t *testing.T) *trace.Trace { return tracetest.Conformance(t, "tiny") }

func events(function string, eventType float64, top ...string) *semantic.Window {
	w := &semantic.Window{Filter: filter.Filter{Type: filter.Test{Op: filter.Equal, Values: []float64{eventType}}}}
	w.Functions[trace.Thread].Name = function
	for _, name := range top {
		w.Top = append(w.Top, semantic.Call{Name: name})
	}
	return w
}

func summarize(t *testing.T, src semantic.Source, info *trace.Info, mode timeline.DrawMode) *timeline.Summary {
	s := must(timeline.Summarize(t.Context(), src, info, mode))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// listed is a source of one row, given as its bursts.
type listed []semantic.Burst

// row makes bursts from pairs of a length and a value.
func row(pairs ...float64) (bursts listed) {
	for reached := int64(0); len(pairs) > 0; pairs = pairs[2:] {
		bursts = append(bursts, semantic.Burst{Begin: reached, End: reached + int64(pairs[0]), Value: pairs[1]})
		reached += int64(pairs[0])
	}
	return bursts
}

func (l listed) Level() trace.Level { return trace.Workload }
func (l listed) Unit() trace.Unit   { return trace.Nanoseconds }
func (l listed) info() *trace.Info  { return &trace.Info{Unit: trace.Nanoseconds, End: l[len(l)-1].End} }

func (l listed) view(style timeline.Style) *timeline.View {
	return &timeline.View{Window: semantic.Window{Level: l.Level()}, Style: style}
}

func (l listed) Bursts(_ context.Context, _ int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		if first := slices.IndexFunc(l, func(b semantic.Burst) bool { return b.End > from }); first >= 0 {
			last := slices.IndexFunc(l[first:], func(b semantic.Burst) bool { return b.End >= to })
			yield(l[first:][:last+1], nil)
		}
	}
}
