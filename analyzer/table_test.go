package analyzer_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

var zeroToFour = analyzer.Scale{Max: 4, Delta: 1}

func tabulate(t tracetest.Failer, tr *trace.Trace, spec analyzer.Spec) *analyzer.Table {
	t.Helper()
	table, err := analyzer.Tabulate(context.Background(), tr, spec)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// cellsOf lists the cells of a row as column:value.
func cellsOf(s *analyzer.Sheet, row int) string {
	var cells []string
	for _, c := range s.Row(row) {
		cells = append(cells, fmt.Sprintf("%d:%.4g", s.Columns[c.Column].Index, c.Value))
	}
	return strings.Join(cells, " ")
}

func TestStatistics(t *testing.T) {
	// The pieces of thread 1, as length(function), are by state
	//	0: 20(3) 10(0)    1: 20(0) 10(2) 10(2) 10(3)    4: 10(0) 10(0)
	want := map[string]string{
		"Time": "0:30 1:50 4:20", "% Time": "0:30 1:50 4:20", "% Time Not Zero": "0:0 1:71.43 4:28.57", "% Window Time": "0:30 1:50 4:20",
		"# Bursts": "0:2 1:4 4:2", "% # Bursts": "0:25 1:50 4:25", "# Bursts != 0": "0:1 1:3 4:0",
		"Integral": "0:60 1:70 4:0", "Sum bursts": "0:3 1:7 4:0", "Maximum": "0:3 1:3 4:0", "Minimum": "0:0 1:0 4:0",
		"Average value": "0:2 1:1.4 4:0", "Average value != 0": "0:3 1:2.333 4:0",
		"Average per Burst": "0:1.5 1:1.75 4:0", "Average per Burst != 0": "0:3 1:2.333 4:0",
		"Average Burst Time": "0:15 1:12.5 4:10", "Stdev Burst Time": "0:5 1:4.33 4:0",

		"#Sends": "1:1", "Bytes sent": "1:64", "Average bytes sent": "1:64", "Minimum bytes sent": "1:64", "Maximum bytes sent": "1:64",
		"#Receives": "1:0", "Bytes received": "1:0", "Average bytes received": "1:0", "Minimum bytes received": "1:0", "Maximum bytes received": "1:0",
	}
	tr := tracetest.Conformance(t, "tiny")
	for _, s := range analyzer.Statistics() {
		table := tabulate(t, tr, analyzer.Spec{Control: states(), Data: functions(), Statistic: s.Name, Columns: zeroToFour})
		if got := cellsOf(table.Sheet(0, analyzer.Layout{}), 0); got != want[s.Name] {
			t.Errorf("%s: got %s, want %s", s.Name, got, want[s.Name])
		}
	}
}

func TestScales(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	for _, c := range []struct {
		name  string
		scale analyzer.Scale
		count int64
		last  string
	}{
		{"whole values include the maximum", zeroToFour, 5, "Blocking Send"},
		{"ranges do not", analyzer.Scale{Max: 4, Delta: 2}, 2, "[2.00..4.00]"},
		{"a minimum that is not whole", analyzer.Scale{Min: -2.5, Max: 2, Delta: 1}, 5, "[1.50..2.00]"},
		{"a short last column", analyzer.Scale{Min: 1000, Max: 8000, Delta: 3000}, 3, "[7,000.00..8,000.00]"},
		{"a count", analyzer.Scale{Max: 4, Delta: 1, Count: 8}, 8, "[3.50..4.00]"},
		{"fitted codes leave out 0", analyzer.Scale{Fit: true, Codes: true}, 4, "Blocking Send"},
		{"unless asked", analyzer.Scale{Fit: true, Codes: true, FitZero: true}, 5, "Blocking Send"},
		{"fitted to some rows", analyzer.Scale{Fit: true, Codes: true, FitRows: []int{1}}, 3, "Waiting a message"},
		{"fitted numbers get a margin", analyzer.Scale{Fit: true}, 200, "[4.13..4.15)"}, // rounding leaves it open, as in Paraver
		{"a huge scale lists what it holds", analyzer.Scale{Max: 1e12, Delta: 1}, 1e12 + 1, "Blocking Send"},
	} {
		table := tabulate(t, tr, analyzer.Spec{Control: states(), Statistic: "Time", Columns: c.scale})
		if count, last := table.ColumnBins.Count, table.Columns[len(table.Columns)-1].Label; count != c.count || last != c.last {
			t.Errorf("%s: %d columns up to %s, want %d up to %s", c.name, count, last, c.count, c.last)
		}
	}
}

func TestLayouts(t *testing.T) {
	table := tabulate(t, tracetest.Conformance(t, "tiny"), analyzer.Spec{Control: states(), Statistic: "Time", Columns: zeroToFour})
	for _, c := range []struct {
		layout  analyzer.Layout
		columns int
		first   string
		totals  [analyzer.NumTotals]float64 // of the first column
	}{
		{analyzer.Layout{}, 5, "0:30 1:50 4:20", [...]float64{40, 20, 30, 10, 10, 2.0 / 3}},
		{analyzer.Layout{HideEmpty: true, Reverse: true}, 4, "4:20 1:50 0:30", [...]float64{20, 20, 20, 20, 0, 1}},
		{analyzer.Layout{Sort: true, SortBy: analyzer.Maximum}, 5, "1:50 0:30 4:20", [...]float64{100, 50, 50, 50, 0, 1}},
		{analyzer.Layout{Vertical: true}, 2, "0:30 1:10", [...]float64{100, 100.0 / 3, 50, 20, 12.472191289246, 2.0 / 3}},
	} {
		s := table.Sheet(0, c.layout)
		if got := cellsOf(s, 0); len(s.Columns) != c.columns || got != c.first || !slices.EqualFunc(s.Totals[0][:], c.totals[:], near) {
			t.Errorf("%+v: %d columns, cells %s and totals %v", c.layout, len(s.Columns), got, s.Totals[0])
		}
	}
}

func TestDeviationOfEqualCellsRoundsAsInParaver(t *testing.T) {
	table := analyzer.Table{Rows: make([]analyzer.Heading, 20), Columns: make([]analyzer.Heading, 1), Planes: make([]analyzer.Plane, 1)}
	for row := range int32(20) {
		table.Planes[0].Cells = append(table.Planes[0].Cells, analyzer.Cell{Row: row, Value: 1616378951})
	}
	if got := fmt.Sprintf("%.2f", table.Sheet(0, analyzer.Layout{}).Totals[0][analyzer.StDev]); got != "20.24" {
		t.Errorf("got %s", got)
	}
}

func TestPlanes(t *testing.T) {
	table := tabulate(t, tracetest.Conformance(t, "tiny"),
		analyzer.Spec{Control: states(), Plane: functions(), Statistic: "% Time", Columns: zeroToFour, Planes: zeroToFour})
	var got []string
	for i, p := range table.Planes {
		got = append(got, p.Label+" "+cellsOf(table.Sheet(i, analyzer.Layout{}), 0))
	}
	if want := []string{"End 0:20 1:40 4:40", "solve 1:100", "halo 0:66.67 1:33.33"}; !slices.Equal(got, want) || table.PlaneAt(3) != 2 {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCoarserDataGivesTheRowThatContainsTheObject(t *testing.T) {
	task := with(at(trace.Task, states()), func(w *semantic.Window) {
		w.Functions[trace.Thread].Name = "TaskID"
		w.Functions[trace.Task].Name = "Maximum"
	})
	tr := tracetest.Conformance(t, "mixed")
	table := tabulate(t, tr, analyzer.Spec{Control: states(), Data: task, Statistic: "Maximum", Columns: zeroToFour})
	for _, c := range table.Planes[0].Cells {
		if want := tr.Containing(trace.Thread, int(c.Row), trace.Task) + 1; c.Value != float64(want) {
			t.Errorf("thread %d has %v, want %d", c.Row+1, c.Value, want)
		}
	}
}

func TestTableErrors(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	for want, spec := range map[string]analyzer.Spec{
		"no control window":                  {},
		`unknown statistic "Median"`:         {Control: states(), Statistic: "Median"},
		"the delta is 0":                     {Control: states(), Statistic: "Time"},
		"cannot divide the values from 2":    {Control: states(), Statistic: "Time", Columns: analyzer.Scale{Min: 2, Max: 1, Delta: 1}},
		"the data window is at thread level": {Control: at(trace.Task, states()), Data: states(), Statistic: "Time"},
	} {
		if _, err := analyzer.Tabulate(t.Context(), tr, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMessageMatrixIsSparse(t *testing.T) {
	const tasks = 10_000
	tr := tracetest.Ring(tasks, 2).Open(4096)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	sheet := tabulate(t, tr, analyzer.Spec{Control: states(), Statistic: "Bytes sent"}).Sheet(0, analyzer.Layout{Vertical: true})
	runtime.ReadMemStats(&after)
	if got, _ := sheet.At(0, tasks-1); len(sheet.Rows) != tasks || len(sheet.Columns) != tasks || got != 2048 {
		t.Errorf("%d by %d, with %v from the last task to the first", len(sheet.Rows), len(sheet.Columns), got)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > tasks*tasks {
		t.Errorf("allocated %d bytes, which is more than one for each cell of a dense matrix", allocated)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tr := tracetest.Conformance(t, "tiny")
	for _, statistic := range []string{"Time", "#Sends"} {
		if _, err := analyzer.Tabulate(ctx, tr, analyzer.Spec{Control: states(), Statistic: statistic, Columns: zeroToFour}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", statistic, err)
		}
	}
	if _, err := analyzer.Summarize(ctx, tr, analyzer.SummarySpec{Window: states()}); !errors.Is(err, context.Canceled) {
		t.Errorf("summary: %v", err)
	}
}

func drawSpec(t *rapid.T) analyzer.Spec {
	seed := rapid.Uint64().Draw(t, "windows")
	control := tracetest.Window(seed)
	scales := rapid.SampledFrom([]analyzer.Scale{zeroToFour, {Fit: true}, {Fit: true, Codes: true, FitZero: true}})
	spec := analyzer.Spec{
		Control: control, Statistic: rapid.SampledFrom(analyzer.Statistics()).Draw(t, "statistic").Name,
		Columns: scales.Draw(t, "columns"), Planes: scales.Draw(t, "planes"),
	}
	if rapid.Bool().Draw(t, "data") {
		spec.Data = tracetest.WindowAt(seed+1, control.Level)
	}
	if rapid.Bool().Draw(t, "3-D") {
		spec.Plane = tracetest.WindowAt(seed+2, control.Level)
	}
	return spec
}

func TestBlockSizeAndCoresChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(t *rapid.T) {
		records := tracetest.Random(rapid.Uint64().Draw(t, "trace"))
		spec := drawSpec(t)
		answer := func(blockSize, cores int) string {
			runtime.GOMAXPROCS(cores)
			tr := records.Open(blockSize)
			table, tableErr := analyzer.Tabulate(context.Background(), tr, spec)
			summary, summaryErr := analyzer.Summarize(context.Background(), tr, analyzer.SummarySpec{Window: spec.Control})
			return fmt.Sprint(table, tableErr, summary, summaryErr) // As text, NaN equals NaN.
		}
		if got, want := answer(rapid.IntRange(1, 64).Draw(t, "block"), 7), answer(4096, 1); got != want {
			t.Fatalf("got  %.2000s\nwant %.2000s", got, want)
		}
	})
}

func TestTimeOfTwoRangesAddsUpToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := tracetest.Random(rapid.Uint64().Draw(t, "trace")).Open(24)
		spec := drawSpec(t)
		spec.Statistic = "Time"
		spec.Columns = zeroToFour
		spec.Planes = zeroToFour
		spec.Control.Unit = trace.Nanoseconds
		cut := rapid.Int64Range(1, tr.End-1).Draw(t, "cut")
		balance := map[[3]int64]float64{}
		for span, sign := range map[analyzer.Range]float64{{To: cut}: 1, {From: cut}: 1, {}: -1} {
			spec.Range = span
			for _, p := range tabulate(t, tr, spec).Planes {
				for _, c := range p.Cells {
					balance[[3]int64{p.Index, int64(c.Row), int64(c.Column)}] += sign * c.Value
				}
			}
		}
		for cell, excess := range balance {
			if excess != 0 {
				t.Fatalf("cell %v has %v ns more in the parts", cell, excess)
			}
		}
	})
}

func TestTinyDeltaIsRefused(t *testing.T) {
	times := with(states(), func(w *semantic.Window) {
		w.Functions[trace.Thread].Name = "Last Evt Type"
		w.Top = []semantic.Call{{Name: "Begin Time"}}
	})
	analyzer.LimitRows(t, 1000)
	tr := tracetest.Ring(1, 600).Open(1 << 16)
	for want, delta := range map[string]float64{"a delta of 1e-300 is too small": 1e-300, "more than 1,000 cells with data in a row": 0.5} {
		spec := analyzer.Spec{Control: times, Statistic: "Time", Columns: analyzer.Scale{Max: float64(tr.End), Delta: delta}}
		if _, err := analyzer.Tabulate(t.Context(), tr, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
