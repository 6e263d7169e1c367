package timeline_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/timeline"
)

func TestDotsTakeTheColoursOfAnotherView(t *testing.T) {
	tr := tiny(t)
	functions := tr.EventTypes[slices.IndexFunc(tr.EventTypes, func(eventType uint32) bool { return tr.Labels.Types[eventType].Label == "Function" })]
	v := &timeline.View{Rows: []int{0}, Style: timeline.Style{Colors: timeline.Punctual, Fit: true}}
	v.DotColors = &timeline.View{Window: *events("Last Evt Val", float64(functions)), Style: timeline.Style{Fit: true, TimeMode: timeline.Dominant}}
	v.DotColors.Style.Custom = map[float64]color.RGBA{3: ink.RGB(0x123456)}

	// In one column, the dots of the same height still differ.
	got := must(timeline.Mark(t.Context(), tr, v, image.Pt(1, 50))).Tints.Dots[0]
	if want := []timeline.Dot{{Value: 1}, {Value: 1, Tint: 2}, {Tint: 3}, {Value: 4}, {}}; !slices.Equal(got, want) {
		t.Errorf("the dots are %v, want %v", got, want)
	}
	img := must(timeline.Draw(t.Context(), tr, v, image.Pt(100, 50)))
	if got := img.RGBAAt(50, 49); got != ink.RGB(0x123456) {
		t.Errorf("the dot of the idle burst is %s", ink.Hex(got))
	}
}
