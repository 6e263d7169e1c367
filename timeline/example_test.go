package timeline_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

func ExampleDraw() {
	ctx := context.Background()
	tr, err := parser.Open(ctx, "../testdata/conformance/traces/tiny.prv", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tr.Close()

	// The zero window shows the state of each thread.
	view := &timeline.View{Name: "States", Style: timeline.Style{Fit: true, Messages: true}}
	img, err := timeline.Draw(ctx, tr, view, image.Pt(800, 200))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(img.Bounds())
	// Output: (0,0)-(800,200)
}

func ExampleSample() {
	ctx := context.Background()
	tr, err := parser.Open(ctx, "../testdata/conformance/traces/tiny.prv", parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tr.Close()

	view := &timeline.View{Style: timeline.Style{TimeMode: timeline.Maximum}}
	rows, err := semantic.Bind(&view.Window, tr)
	if err != nil {
		log.Fatal(err)
	}
	frame, err := timeline.Sample(ctx, rows, &tr.Info, view, image.Pt(10, 2))
	if err != nil {
		log.Fatal(err)
	}
	describe := view.Describer(&tr.Info)
	for _, run := range frame.Runs[1] {
		fmt.Println("up to column", run.End, describe(run.Value))
	}
	// Output:
	// up to column 1 Idle
	// up to column 6 Running
	// up to column 10 Waiting a message
}
