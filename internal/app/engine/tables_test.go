package engine

import (
	"math"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
)

func TestLogarithmicBinsHoldEachBurstWithinTheirLimits(t *testing.T) {
	s := loaded(t, DemoPath)
	v := named(t, s, "useful-histogram")
	v.Table.Statistic = "# Bursts"
	v.Table.Columns.Count = 17
	v.Rows = []int{3}
	table := must(s.Table(t.Context(), v))
	if len(table.Columns) != 17 {
		t.Fatalf("%d columns", len(table.Columns))
	}
	total := 0.0
	bursts := tracetest.Bursts(t, tracetest.Bind(t, &v.Window, local(s).trace), 3, 0, s.Info.End)
	for column, h := range table.Columns {
		want := 0.0
		for _, b := range bursts {
			if h.Low <= b.Value && b.Value < h.High {
				want++
			}
		}
		if got, _ := table.Sheet(0, analyzer.Layout{}).At(0, column); got != want {
			t.Errorf("%s has %v bursts, want %v", h.Label, got, want)
		}
		if first := table.Columns[0]; math.Abs(h.High/h.Low-first.High/first.Low) > 1e-9 {
			t.Errorf("%s is not as wide as %s", h.Label, first.Label)
		}
		total += want
	}
	for _, b := range bursts {
		if b.Value != 0 {
			total--
		}
	}
	if total != 0 {
		t.Errorf("%v bursts are in no column", -total)
	}
}

func TestLogarithmicBinsOfOneValue(t *testing.T) {
	s := loaded(t, tiny)
	v := named(t, s, "useful-histogram")
	v.SetRows([]int{1}) // which computes once, for 0.05 µs
	if cells := must(s.Table(t.Context(), v)).Planes[0].Cells; len(cells) != 1 || cells[0].Value != 0.05 {
		t.Errorf("the cells are %v", cells)
	}
}

func TestStatisticsAsATable(t *testing.T) {
	s := loaded(t, tiny)
	v := named(t, s, "states").As(view.Statistics)
	v.Table.Measures = []string{"bytes_sent", "nonzero_time"}
	table := must(s.Table(t.Context(), &v))
	if got, _ := table.Sheet(0, analyzer.Layout{}).At(1, 1); got != 0.09 || table.Columns[0].Label != "bytes_sent" || table.Columns[1].Label != "nonzero_time (us)" {
		t.Errorf("the table is %+v", table)
	}
}

func TestExportsHaveTheUsersNames(t *testing.T) {
	s := loaded(t, tiny)
	states := named(t, s, "states")
	states.RowNames = map[int]string{1: "worker"}
	states.Names = map[float64]string{3: "Late"}
	matrix := named(t, s, "message-matrix")
	matrix.RowNames = states.RowNames
	for want, v := range map[string]view.View{
		"\nworker,60,40,3,": *states, "\nworker,0,1,": states.As(view.Statistics), ",Late,": states.As(view.Histogram), ",worker\n": *matrix,
	} {
		var out strings.Builder
		if err := s.WriteNumbers(t.Context(), &out, &v, export.CSV); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v, and no %q in\n%s", v.Name, err, want, &out)
		}
	}
	if name := s.Info.Name(0, 1); name != "T1.1.2" {
		t.Errorf("the trace's own name has become %s", name)
	}
}
