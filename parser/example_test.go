package parser_test

import (
	"context"
	"fmt"
	"log"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/trace"
)

// This example adds up the time that each thread of a trace spends running.
func ExampleOpen() {
	ctx := context.Background()
	tr, err := parser.Open(ctx, "../testdata/traces/late-sender.prv", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tr.Close()

	const running = 1
	for thread := range tr.Count(trace.Thread) {
		var total int64
		states := tr.States(ctx, thread, 0)
		for batch := states.Next(); batch != nil; batch = states.Next() {
			for _, s := range batch {
				if s.Value == running {
					total += s.End - s.Begin
				}
			}
		}
		if err := states.Err(); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.0f ms\n", tr.Name(trace.Thread, thread), tr.Unit.To(trace.Milliseconds).Of(total))
	}
	// Output:
	// THREAD 1.1.1: 716 ms
	// THREAD 1.2.1: 706 ms
	// THREAD 1.3.1: 715 ms
	// THREAD 1.4.1: 207 ms
}
