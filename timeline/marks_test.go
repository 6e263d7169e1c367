package timeline_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/timeline"
)

func TestMessageLines(t *testing.T) {
	tr := tiny(t)
	for name, c := range map[string]struct {
		filter   filter.Filter
		rows     []int
		from, to int64
		want     string
	}{
		"logical":        {want: "0@25>1@45"},
		"physical":       {filter: filter.Filter{NoLogical: true, Physical: true}, want: "0@28>1@45 physical"},
		"crossing":       {from: 30, to: 35, want: "0@25>1@45"},
		"reordered":      {rows: []int{1, 0}, want: "1@25>0@45"},
		"out of view":    {from: 46, to: 90},
		"partner hidden": {rows: []int{0}},
		"filtered":       {filter: filter.Filter{Tag: filter.Test{Op: filter.Equal, Values: []float64{8}}}},
	} {
		v := &timeline.View{Style: timeline.Style{Messages: true}, Rows: c.rows, From: c.from, To: c.to}
		v.Window.Filter = c.filter
		var got string
		for _, l := range must(timeline.Mark(t.Context(), tr, v, image.Pt(100, 100))).Lines {
			got += fmt.Sprintf("%d@%d>%d@%d", l.From, l.Sent, l.To, l.Received)
			if l.Physical {
				got += " physical"
			}
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestFlagsStandAtTheEventsThatPass(t *testing.T) {
	tr := tiny(t)
	v := &timeline.View{Window: *events("Last Evt Val", tracetest.Counter), Style: timeline.Style{Flags: true}}
	want := "[[false true false false true] [false false false false false]]"
	if got := fmt.Sprint(must(timeline.Mark(t.Context(), tr, v, image.Pt(5, 100))).Flags); got != want {
		t.Errorf("the flags are %s", got)
	}
	if got := must(timeline.Mark(t.Context(), tr, v, image.Pt(5, 4))).Flags; got != nil {
		t.Errorf("rows of two pixels have the flags %v", got)
	}
}

func TestDenseLinesThinOutAndStayWhenZooming(t *testing.T) {
	tr := tracetest.Ring(8, 3000).Open(4096)
	size := image.Pt(800, 400)
	v := &timeline.View{Style: timeline.Style{Messages: true}}
	all := must(timeline.Mark(t.Context(), tr, v, size))
	if all.InView != 8*3000 || len(all.Lines) < 40 || len(all.Lines) > 1000 {
		t.Fatalf("%d lines of %d", len(all.Lines), all.InView)
	}
	if caption := (&timeline.Picture{View: v, Marks: all}).Caption(); !strings.Contains(caption, "of 24,000 messages") {
		t.Errorf("the caption is %q", caption)
	}
	v.From, v.To = tr.End/4, tr.End/2
	zoomed := must(timeline.Mark(t.Context(), tr, v, size))
	for _, l := range all.Lines {
		if v.From <= l.Sent && l.Sent <= v.To && !slices.Contains(zoomed.Lines, l) {
			t.Errorf("zooming in loses %+v", l)
		}
	}
}
