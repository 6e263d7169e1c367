package cfg_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Load a cfg, apply it to a trace and compute its table.
func Example() {
	ctx := context.Background()
	tr, err := parser.Open(ctx, "../testdata/conformance/traces/tiny.prv", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = tr.Close() }()

	file, err := cfg.Parse("profile.cfg", strings.NewReader(`#ParaverCFG
window_name States
window_type single
window_units Nanoseconds
< NEW ANALYZER2D >
Analyzer2D.ControlWindow: 1
Analyzer2D.Statistic: Time
`))
	if err != nil {
		log.Fatal(err)
	}
	views, err := file.Resolve(&tr.Info)
	if err != nil {
		log.Fatal(err)
	}
	table, err := analyzer.Tabulate(ctx, tr, views.Tables[0].Spec)
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range table.Planes[0].Cells {
		fmt.Println(table.Rows[cell.Row].Label, table.Columns[cell.Column].Label, cell.Value, table.Unit)
	}
	// Output:
	// T1.1.1 Running 50 ns
	// T1.1.1 Blocking Send 20 ns
	// T1.1.2 Running 50 ns
	// T1.1.2 Waiting a message 40 ns
}

// Make a cfg for Paraver out of a window.
func ExampleFile_Write() {
	w := semantic.Window{Level: trace.Workload}
	w.Functions[trace.Thread].Name = "Useful"
	file := cfg.File{Timelines: []*cfg.Timeline{cfg.NewTimeline("Parallelism", w)}}

	var text strings.Builder
	if err := file.Write(&text); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(text.String()) {
		if strings.HasPrefix(line, "window_name") || strings.HasPrefix(line, "window_level") {
			fmt.Print(line)
		}
	}
	// Output:
	// window_name Parallelism
	// window_level workload
}
