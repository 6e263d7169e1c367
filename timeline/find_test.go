package timeline_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// placesOf lists the places of a target by reading everything.
func placesOf(t *testing.T, tr *trace.Trace, src semantic.Source, v *timeline.View, target timeline.Target) (places []timeline.Place) {
	for position := range v.NumRows(&tr.Info) {
		for _, b := range tracetest.Bursts(t, src, v.Row(position), 0, tr.End) {
			if !target.IsEvent && b.Value == target.Burst && b.Begin < b.End {
				places = append(places, timeline.Place{Time: b.Begin, Position: position})
			}
		}
		for thread := range tr.Count(trace.Thread) {
			cursor := tr.Events(t.Context(), thread, 0, tr.Select(func(uint32) bool { return target.IsEvent }))
			for batch := cursor.Next(); batch != nil; batch = cursor.Next() {
				for _, e := range batch {
					if e.Type == target.Type && (target.AnyValue || e.Value == target.Value) && tr.RowOf(src.Level(), thread, e.CPU) == v.Row(position) {
						places = append(places, timeline.Place{Time: e.Time, Position: position})
					}
				}
			}
		}
	}
	slices.SortFunc(places, func(a, b timeline.Place) int { return cmp.Or(cmp.Compare(a.Time, b.Time), a.Position-b.Position) })
	return slices.Compact(places)
}

func TestFindStepsThroughEveryPlaceInBothDirections(t *testing.T) {
	found := 0
	for seed := range uint64(28) {
		tr := tracetest.Random(seed).Open(64)
		w := &semantic.Window{Level: trace.Level(int(seed) % trace.NumLevels)}
		src := tracetest.Bind(t, w, tr)
		v := randomView(newDice(seed), w, &tr.Info, timeline.Last)
		s := summarize(t, src, &tr.Info, timeline.Last)
		for _, target := range []timeline.Target{
			{Burst: 3}, {IsEvent: true, Type: tracetest.Call, Value: 2}, {IsEvent: true, Type: tracetest.Function, AnyValue: true}, {IsEvent: true, Type: 7},
		} {
			want := placesOf(t, tr, src, v, target)
			for backward, start := range map[bool]timeline.Place{false: {Position: -1}, true: {Time: tr.End + 1}} {
				var got []timeline.Place
				for at := &start; len(got) <= len(want); got = append(got, *at) {
					at = must(timeline.Find(t.Context(), tr, s, v, target, *at, backward))
					if at == nil {
						break
					}
				}
				if backward {
					slices.Reverse(got)
				}
				if !slices.Equal(got, want) {
					t.Fatalf("seed %d, %+v, backward %v:\ngot  %v\nwant %v", seed, target, backward, got, want)
				}
			}
			found += len(want)
		}
	}
	if found < 500 {
		t.Errorf("the traces have only %d places", found)
	}
}
