package analyzer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

func openTiny() *trace.Trace {
	tr, err := parser.Open(context.Background(), "../testdata/conformance/traces/tiny.prv", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return tr
}

// The time that all threads together spend in each state, longest first.
func ExampleTabulate() {
	tr := openTiny()
	defer func() { _ = tr.Close() }()

	table, err := analyzer.Tabulate(context.Background(), tr, analyzer.Spec{
		Control:   &semantic.Window{Unit: trace.Nanoseconds},
		Statistic: "Time",
		Columns:   analyzer.Scale{Fit: true, Codes: true},
	})
	if err != nil {
		log.Fatal(err)
	}
	sheet := table.Sheet(0, analyzer.Layout{HideEmpty: true, Sort: true, SortBy: analyzer.Sum})
	for i, column := range sheet.Columns {
		fmt.Println(column.Label, sheet.Totals[i][analyzer.Sum], table.Unit)
	}
	// Output:
	// Running 100 ns
	// Waiting a message 40 ns
	// Blocking Send 20 ns
}

func ExampleSummarize() {
	tr := openTiny()
	defer func() { _ = tr.Close() }()

	summary, err := analyzer.Summarize(context.Background(), tr, analyzer.SummarySpec{
		Window:  &semantic.Window{Unit: trace.Nanoseconds},
		Columns: []string{"sends", "idle = duration - nonzero_time", "idle / duration"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for i, row := range summary.Rows {
		fmt.Println(row.Label, summary.Values[i])
	}
	// Output:
	// T1.1.1 [1 30 0.3]
	// T1.1.2 [0 10 0.1]
}
