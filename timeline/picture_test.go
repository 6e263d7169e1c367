package timeline_test

import (
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/ink/inktest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func TestColors(t *testing.T) {
	theme := ink.Theme{Plot: ink.RGB(0), Low: ink.RGB(0x00ff00), High: ink.RGB(0x0000ff)} // Paraver's
	info := &trace.Info{Labels: trace.Labels{Colors: map[uint32]color.RGBA{4: ink.RGB(0xabcdef)}}}
	const blank = 0
	for name, c := range map[string]struct {
		style timeline.Style
		want  map[float64]uint32
	}{
		"code": {
			timeline.Style{Min: -5, Max: 18, Custom: map[float64]color.RGBA{5: ink.RGB(0x123456)}},
			map[float64]uint32{0: blank, 1: 0x0000ff, 3.9: 0xff0000, 4: 0xabcdef, 5: 0x123456, 31: blank, -1: blank, math.NaN(): blank},
		},
		"fitted code": {timeline.Style{Fit: true}, map[float64]uint32{31: 0x64d820}},
		"gradient":    {timeline.Style{Colors: timeline.FullGradient, Min: -10, Max: 10}, map[float64]uint32{0: 0x007f7f, -10: 0xa0a0ff}},
		"not null": {
			timeline.Style{Colors: timeline.NotNullGradient, Min: 2, Max: 12},
			map[float64]uint32{0: blank, 1: 0xcfcf44, 2: 0x00ff00, 12: 0x0000ff, 13: 0xff9218},
		},
		"fitted":      {timeline.Style{Colors: timeline.NotNullGradient, Fit: true}, map[float64]uint32{100: 0x00ff00, 200: 0x0000ff}},
		"steps":       {timeline.Style{Colors: timeline.NotNullGradient, Gradient: timeline.Steps, Max: 100}, map[float64]uint32{9: 0x00ff00, 59: 0x007f7f}},
		"logarithmic": {timeline.Style{Colors: timeline.NotNullGradient, Gradient: timeline.Logarithmic, Max: 100}, map[float64]uint32{9: 0x007f7f}},
		"alternative": {timeline.Style{Colors: timeline.AlternativeGradient, Max: 10}, map[float64]uint32{5: 0xffff00, 10: 0xff0000, 11: blank}},
	} {
		colorOf := (&timeline.Picture{Info: info, View: &timeline.View{Style: c.style}, Legend: &timeline.Legend{Min: 100, Max: 200}}).Colors(&theme)
		for value, hex := range c.want {
			if got := colorOf(value); hex == blank && got != ink.Blank || hex != blank && got != ink.RGB(hex) {
				t.Errorf("%s: %v is %s, want %06x", name, value, ink.Hex(got), hex)
			}
		}
	}
}

func TestAFrameOfAnotherRangeIsStretched(t *testing.T) {
	src := row(10, 1, 10, 3, 20, 0)
	pic := &timeline.Picture{Info: src.info(), View: src.view(timeline.Style{Fit: true})}
	pic.Frame = must(timeline.Sample(t.Context(), src, pic.Info, pic.View, image.Pt(40, 1)))
	pic.View.From, pic.View.To = 5, 25
	img := must(ink.Page{Size: image.Pt(200, 1), Theme: ink.Light}.Image(func(pen ink.Pen) error { pic.Plot(pen); return nil }))
	for x, want := range map[int]color.RGBA{0: ink.RGB(0x0000ff), 49: ink.RGB(0x0000ff), 50: ink.RGB(0xff0000), 149: ink.RGB(0xff0000), 150: ink.Light.Plot} {
		if got := img.RGBAAt(x, 0); got != want {
			t.Errorf("pixel %d is %v, want %v", x, got, want)
		}
	}
}

func TestAStackIsAsHighAsItsRows(t *testing.T) {
	img := must(timeline.Draw(t.Context(), tiny(t), &timeline.View{Stacked: true, Style: timeline.Style{Fit: true}}, image.Pt(100, 2)))
	for x, want := range map[int][2]color.RGBA{
		0: {ink.Light.Plot, ink.RGB(0x0000ff)}, 49: {ink.RGB(0x0000ff), ink.RGB(0x0000ff)},
		70: {ink.RGB(0xff00ae), ink.RGB(0xff0000)}, 99: {ink.Light.Plot, ink.RGB(0xff0000)},
	} {
		if got := [2]color.RGBA{img.RGBAAt(x, 0), img.RGBAAt(x, 1)}; got != want {
			t.Errorf("column %d is %v, want %v", x, got, want)
		}
	}
}

func TestDescriber(t *testing.T) {
	info := &tracetest.Ring(1, 1).Info
	info.EventTypes = []uint32{tracetest.Function}
	states := &timeline.View{Names: map[float64]string{3: "Late"}}
	functions := &timeline.View{Window: *events("Last Evt Val", tracetest.Function)}
	lengths := &timeline.View{Window: *events("Last Evt Val", tracetest.Function, "Burst Time")}
	means := &timeline.View{Window: semantic.Window{Level: trace.Task}}
	means.Window.Composes[trace.Thread].Name = "Burst Time"
	means.Window.Functions[trace.Task].Name = "Average"
	for _, c := range []struct {
		view  *timeline.View
		value float64
		want  string
	}{
		{states, 1, "Running"}, {states, 3, "Late"}, {functions, 2, "solve"}, {functions, 12345.6, "12,346"},
		{lengths, 2500, "2.5 ms"}, {means, 2500, "2.5 ms"},
	} {
		if got := c.view.Describer(info)(c.value); got != c.want {
			t.Errorf("%v is %q, want %q", c.value, got, c.want)
		}
	}
}

func svg(t *testing.T, tr *trace.Trace, v *timeline.View, size image.Point) string {
	var out strings.Builder
	pic := &timeline.Picture{Info: &tr.Info, View: v}
	err := ink.Page{Format: "svg", Size: size, Theme: ink.Light}.Write(&out, func(pen ink.Pen) error {
		return pic.Page(t.Context(), pen, tr, tracetest.Bind(t, &v.Window, tr))
	})
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLegendSaysWhatIsNotDrawn(t *testing.T) {
	page := svg(t, tiny(t), &timeline.View{Style: timeline.Style{Max: 3}}, image.Pt(800, 200))
	if !strings.Contains(page, ">1 not drawn: outside 0 to 3<") || !strings.Contains(page, ">Running<") || strings.Contains(page, "Blocking") {
		t.Errorf("the page is\n%s", page)
	}
}

func TestLegendOfAStackIsItsGradient(t *testing.T) {
	v := &timeline.View{Window: *events("Next Evt Val", tracetest.Counter), Stacked: true, Style: timeline.Style{Colors: timeline.FusedLines, Fit: true}}
	if page := svg(t, tiny(t), v, image.Pt(800, 200)); !strings.Contains(page, ">900<") || strings.Contains(page, "T1.1.1") {
		t.Errorf("the page is\n%s", page)
	}
}

func TestNoTextIsClippedOrOverprinted(t *testing.T) {
	for seed := range uint64(150) {
		d := newDice(seed)
		tr := tracetest.Random(seed).Open(64)
		w := tracetest.Window(seed)
		if seed%10 == 0 {
			tr = tracetest.Ring(300, 2).Open(64)
			w = &semantic.Window{}
		}
		v := randomView(d, w, &tr.Info, timeline.Dominant)
		v.Name = strings.Repeat("A title ", d.IntN(12))
		v.Stacked = d.IntN(5) == 0
		v.RowNames = map[int]string{0: strings.Repeat("row", 1+d.IntN(20))}
		v.Names = map[float64]string{1: strings.Repeat("value", 1+d.IntN(20))}
		v.Style.Colors = timeline.ColorMode(d.IntN(7) * d.IntN(2))
		v.Style.Fit = d.IntN(4) > 0
		v.Style.Max = 3
		v.Style.Messages = true
		v.Style.Flags = true
		if texts := inktest.Legible(t, svg(t, tr, v, image.Pt(240+d.IntN(600), 110+d.IntN(300)))); len(texts) < 2 || t.Failed() {
			t.Fatalf("seed %d has the texts %q", seed, texts)
		}
	}
}
