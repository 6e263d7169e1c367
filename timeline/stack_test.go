package timeline_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func TestSurvey(t *testing.T) {
	tr := tiny(t)
	src := tracetest.Bind(t, &semantic.Window{}, tr)
	for _, c := range []struct {
		view timeline.View
		want timeline.Legend
	}{
		{timeline.View{}, timeline.Legend{Min: 1, Max: 4, HasZero: true, Values: []float64{1, 3, 4}}},
		{timeline.View{From: 55, To: 70, Rows: []int{1}}, timeline.Legend{Min: 1, Max: 3, Values: []float64{3, 1}}},
		{timeline.View{From: 60, To: 500, Rows: []int{1}}, timeline.Legend{Min: 3, Max: 3, Values: []float64{3}}},
		{timeline.View{From: 50, To: 70, Rows: []int{0}}, timeline.Legend{HasZero: true}},
	} {
		if got := must(timeline.Survey(t.Context(), src, &tr.Info, &c.view)); !reflect.DeepEqual(*got, c.want) {
			t.Errorf("rows %v from %d to %d: %+v, want %+v", c.view.Rows, c.view.From, c.view.To, *got, c.want)
		}
	}
	odd := row(1, -2, 1, math.Inf(1), 1, math.NaN(), 2, -5)
	if got := must(timeline.Survey(t.Context(), odd, odd.info(), odd.view(timeline.Style{}))); got.Min != -5 || got.Max != -2 {
		t.Errorf("the scale of -2, infinity, NaN and -5 is %+v", got)
	}
}

func stackUp(t *testing.T, src semantic.Source, info *trace.Info, v *timeline.View, columns int) *timeline.Stack {
	return must(timeline.StackUp(t.Context(), src, info, v, must(timeline.Survey(t.Context(), src, info, v)), columns))
}

func TestStackCountsTheRowsOfEachCode(t *testing.T) {
	tr := tiny(t)
	s := stackUp(t, tracetest.Bind(t, &semantic.Window{}, tr), &tr.Info, &timeline.View{}, 5)
	if got := fmt.Sprint(s.Values, s.Counts); got != "[1 3 4 NaN] [[1.5 2 1.5 0 0] [0 0 0 1 1] [0 0 0 0.5 0.5] [0 0 0 0 0]]" {
		t.Errorf("the stack is %s", got)
	}
}

func TestStackHoldsAllTheTimeThatIsNotBlank(t *testing.T) {
	for seed := range uint64(60) {
		d := newDice(seed)
		tr := tracetest.Random(seed).Open(64)
		w := tracetest.Window(seed)
		src := tracetest.Bind(t, w, tr)
		v := randomView(d, w, &tr.Info, timeline.Last)
		v.Style.Fit = true
		v.Style.Colors = []timeline.ColorMode{timeline.Code, timeline.NotNullGradient}[seed%2]
		s := stackUp(t, src, &tr.Info, v, 13)
		for column := range s.Columns {
			var got, want float64
			for _, layer := range s.Counts {
				got += layer[column]
			}
			for position := range s.Rows {
				for _, sh := range inColumn(tracetest.Bursts(t, src, v.Row(position), 0, tr.End), s.Grid, column) {
					if sh.value != 0 && !math.IsNaN(sh.value) {
						want += float64(sh.part) / float64(s.To-s.From)
					}
				}
			}
			if math.Abs(got-want) > 1e-9 {
				t.Fatalf("seed %d, column %d: %v rows, want %v", seed, column, got, want)
			}
		}
	}
}
