package semantic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// How many threads compute at each time: Useful, added up to the workload.
func ExampleBind() {
	ctx := context.Background()
	tr, err := parser.Open(ctx, "../testdata/conformance/traces/tiny.prv", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = tr.Close() }()

	w := &semantic.Window{Level: trace.Workload, Top: []semantic.Call{{Name: "Join Bursts"}}}
	w.Functions[trace.Thread].Name = "Useful"
	rows, err := semantic.Bind(w, tr)
	if err != nil {
		log.Fatal(err)
	}
	for bursts, err := range rows.Bursts(ctx, 0, 0, tr.End) {
		if err != nil {
			log.Fatal(err)
		}
		for _, b := range bursts {
			fmt.Printf("%d to %d: %g\n", b.Begin, b.End, b.Value)
		}
	}
	// Output:
	// 0 to 10: 1
	// 10 to 50: 2
	// 50 to 60: 1
	// 60 to 100: 0
}
