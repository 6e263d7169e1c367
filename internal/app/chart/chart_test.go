package chart_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/chart"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/ink/inktest"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/parser"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func builtin(name string, tr *trace.Trace) *view.View {
	v, _, err := must(view.Named(name))(&tr.Info)
	return must(&v, err)
}

func chartOf(t *testing.T, tr *trace.Trace, v *view.View) *chart.Chart {
	return chart.New(&tr.Info, v, must(analyzer.Tabulate(t.Context(), tr, v.Spec(&tr.Info))))
}

func pageTexts(t *testing.T, c *chart.Chart, size image.Point) []string {
	t.Helper()
	var out strings.Builder
	if err := (ink.Page{Format: "svg", Size: size, Theme: ink.Light}).Write(&out, func(pen ink.Pen) error { c.Page(pen); return nil }); err != nil {
		t.Fatal(err)
	}
	return inktest.Legible(t, out.String())
}

func paint(c *chart.Chart, size, first image.Point) (*image.RGBA, chart.Layout) {
	img := image.NewRGBA(image.Rectangle{Max: size})
	return img, c.Paint(ink.OnImage(img, &ink.Light, must(ink.NewFont(nil, 1))), first)
}

// The threads of tiny run for 50 ns each, wait for 0 and 40, idle for 30 and 10,
// and send for 20 and 0.
func TestGrid(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	v := builtin("state-profile", tr)
	v.Table.Look.OrderBy = "Waiting a message"
	c := chartOf(t, tr, v)
	got := strings.Join(pageTexts(t, c, image.Pt(800, 300)), "|")
	for _, want := range []string{
		"T1.1.2|50.00|40.00|10.00|T1.1.1|50.00|30.00|20.00|", "Running|Waiting a message|Idle|Blocking Send",
		"Total|100.00|40.00|40.00|20.00", "Avg/Max|1.00|1.00|0.67|1.00", "State profile|tiny.prv · % Time · whole trace",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
	if got := fmt.Sprint(c.Describe(image.Pt(1, 0)), c.Describe(image.Pt(1, 1))); got != "[T1.1.2 Waiting a message 40 %] [T1.1.1 Waiting a message empty]" {
		t.Errorf("the cells are described as %s", got)
	}
}

func TestTimesAreWrittenInAFittingUnit(t *testing.T) {
	tr := tracetest.Ring(2, 1000).Open(4096) // 100 ms
	v := builtin("state-profile", tr)
	v.Table.Statistic = "Time"
	v.SetRange(0, tr.End/2)
	c := chartOf(t, tr, v)
	running, _ := c.Sheet.At(0, 0)
	if texts := pageTexts(t, c, image.Pt(800, 300)); !slices.Contains(texts, fmt.Sprintf("%.2f", running/1000)) || !slices.Contains(texts, "ring.prv · Time (ms) · 0.0 ms – 50.0 ms") {
		t.Errorf("%v µs is not in %q", running, texts)
	}
	if got := c.Quantity(1500); got != "1.5 ms" {
		t.Errorf("1500 µs is written %q", got)
	}
}

func TestAPageSaysWhatDidNotFit(t *testing.T) {
	tr := tracetest.Ring(50, 2).Open(4096)
	v := builtin("message-matrix", tr)
	v.Table.Look.PixelMap = false
	texts := pageTexts(t, chartOf(t, tr, v), image.Pt(700, 300))
	var rows, columns int
	if _, err := fmt.Sscanf(texts[len(texts)-1], "ring.prv · Bytes sent (bytes) · whole trace · %d of 50 rows · %d of 50 columns", &rows, &columns); err != nil {
		t.Fatalf("the caption is %q", texts[len(texts)-1])
	}
	if heads := strings.Count(strings.Join(texts, "|"), "Rank "); rows == 0 || columns == 0 || heads != rows+columns {
		t.Errorf("%d rows and %d columns have %d heads", rows, columns, heads)
	}
}

func TestScrollingReachesTheLastCell(t *testing.T) {
	tr := tracetest.Ring(50, 2).Open(4096)
	v := builtin("message-matrix", tr)
	v.Table.Look.PixelMap = false
	c := chartOf(t, tr, v)
	_, l := paint(c, image.Pt(700, 300), image.Pt(1000, 1000))
	if l.Sight.Min != l.Last || l.Sight.Max != c.Size() {
		t.Fatalf("%v of %v is in sight, and the last corner is %v", l.Sight, c.Size(), l.Last)
	}
	for _, cell := range []image.Point{l.Sight.Min, l.Sight.Max.Sub(image.Pt(1, 1))} {
		area := l.Area(image.Rectangle{cell, cell.Add(image.Pt(1, 1))})
		for _, p := range []image.Point{area.Min, area.Max.Sub(image.Pt(1, 1))} {
			if got, inside := l.At(p); got != cell || !inside {
				t.Errorf("%v, a corner of cell %v, is in %v (inside: %v)", p, cell, got, inside)
			}
		}
	}
	if got, inside := l.At(image.Pt(-5, 9999)); inside || got != image.Pt(l.Sight.Min.X, 49) {
		t.Errorf("a pixel outside is nearest to %v (inside: %v)", got, inside)
	}
}

func TestHeatMapLosesNoCellThatIsSmallerThanAPixel(t *testing.T) {
	tr := tracetest.Ring(2000, 1).Open(4096)
	img, l := paint(chartOf(t, tr, builtin("message-matrix", tr)), image.Pt(400, 200), image.Point{})
	for y := l.Cells.Min.Y; y < l.Cells.Max.Y-1; y++ {
		painted := 0
		for x := l.Cells.Min.X; x < l.Cells.Max.X; x++ {
			if img.RGBAAt(x, y) != ink.Light.Plot {
				// Each task sends to the next.
				if cell, _ := l.At(image.Pt(x, y)); max(cell.X-cell.Y, cell.Y-cell.X) > 30 {
					t.Fatalf("cell %v is painted", cell)
				}
				painted++
			}
		}
		if painted == 0 {
			t.Fatalf("pixel row %d is empty", y)
		}
	}
}

func TestNoTextIsClippedOrOverprinted(t *testing.T) {
	for seed := range uint64(200) {
		d := rand.New(rand.NewPCG(seed, 0))
		tr := tracetest.Random(seed).Open(64)
		tr.Names[trace.Thread] = []string{strings.Repeat("row", 1+d.IntN(20))}
		w := tracetest.Window(seed)
		w.Top = append(w.Top, semantic.Call{Name: "Prod", Params: [][]float64{{[]float64{1, 1, -1, 1e-7, 1e12}[d.IntN(5)]}}})
		v := view.New(strings.Repeat("Title ", d.IntN(10)), *w, &tr.Info).As(view.Histogram)
		statistics := analyzer.Statistics()
		look := &v.Table.Look
		v.Table.Statistic = statistics[d.IntN(len(statistics))].Name
		for _, option := range []*bool{&look.PixelMap, &look.Vertical, &look.Sort, &look.HideEmpty, &look.Bars, &look.OnlyTotals} {
			*option = d.IntN(5) < 2
		}
		c := chartOf(t, tr, &v)
		if texts := pageTexts(t, c, image.Pt(240+d.IntN(700), 110+d.IntN(300))); len(texts) < 2 || t.Failed() {
			t.Fatalf("seed %d has the texts %q", seed, texts)
		}
		paint(c, image.Pt(1+d.IntN(150), 1+d.IntN(80)), image.Pt(d.IntN(9), d.IntN(9))) // A pane may have any size.
	}
}

func TestSelectedCellsShowTheBurstsThatTheyCount(t *testing.T) {
	total := 0.0
	for seed := range uint64(100) {
		d := rand.New(rand.NewPCG(seed, 0))
		tr := tracetest.Random(seed).Open(64)
		v := builtin("states", tr).As(view.Histogram)
		v.Table.Statistic = "Time"
		v.Table.Columns = analyzer.Scale{Min: 1, Max: float64(3 + d.IntN(3)), Delta: []float64{1, 1, 0.5, 2}[d.IntN(4)]}
		v.Table.Look.Vertical = d.IntN(2) == 0
		v.Table.Look.Sort = d.IntN(2) == 0
		if d.IntN(2) == 0 {
			v.Table.Plane.Window = &builtin("event(50000001)", tr).Window
			v.Table.Planes = analyzer.Scale{Max: 5, Delta: 1}
			v.Table.Look.HasPlane = true
			v.Table.Look.Plane = float64(d.IntN(6))
		}
		c := chartOf(t, tr, &v)
		size := c.Size()
		if size.X*size.Y == 0 {
			continue
		}
		cells := image.Rect(d.IntN(size.X), d.IntN(size.Y), d.IntN(size.X), d.IntN(size.Y))
		cells.Max = cells.Max.Add(image.Pt(1, 1))

		var got, want float64
		for i := range cells.Dx() * cells.Dy() {
			time, _ := c.Sheet.At(cells.Min.Y+i/cells.Dx(), cells.Min.X+i%cells.Dx())
			want += time * 1000
		}
		selected := c.Bursts(cells)
		for _, row := range selected.Rows {
			for _, b := range tracetest.Bursts(t, tracetest.Bind(t, &selected.Window, tr), row, 0, tr.End) {
				if b.Value != 0 {
					got += float64(b.End - b.Begin)
				}
			}
		}
		total += want
		if math.Abs(got-want) > 1e-3 {
			t.Errorf("seed %d: cells %v count %v ns, and show %v", seed, cells, want, got)
		}
	}
	if total == 0 {
		t.Error("no selection has a burst")
	}
}

func TestSelectedCellsKeepTheirColors(t *testing.T) {
	tr := tracetest.Ring(4, 3).Open(4096)
	c := chartOf(t, tr, builtin("mpi-profile", tr))
	c.Ranking = c.OwnRanking()
	second := c.Ranking[1]
	column := slices.IndexFunc(c.Sheet.Columns, func(h analyzer.Heading) bool { return h.Low == second })
	selected := c.Bursts(image.Rect(column, 0, column+1, 1))
	picture := timeline.Picture{Info: &tr.Info, View: &selected.View, Ranking: []float64{second}}
	if got, want := picture.Colors(&ink.Dark)(second), ink.Distinct(1); got != want {
		t.Errorf("the second commonest call is %v, want %v", got, want)
	}
}

func TestSelectedCellsOfAMatrixShowTheirMessages(t *testing.T) {
	tr := tracetest.Ring(4, 3).Open(4096)
	for statistic, cell := range map[string]image.Point{"Bytes sent": {2, 1}, "Bytes received": {1, 2}} {
		v := builtin("message-matrix", tr)
		v.Table.Statistic = statistic
		selected := chartOf(t, tr, v).Bursts(image.Rectangle{cell, cell.Add(image.Pt(1, 1))})
		lines := must(timeline.Mark(t.Context(), tr, &selected.View, image.Pt(800, 400))).Lines
		if len(lines) != 3 || lines[0].From != 1 || lines[0].To != 2 {
			t.Errorf("%s: the lines are %+v", statistic, lines)
		}
	}
}

func TestANarrowHeatMapHasAScale(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	v := builtin("useful-duration", tr).As(view.Histogram)
	v.Window.Unit = trace.Nanoseconds
	v.Table.Columns = analyzer.Scale{Min: 49, Max: 59.9, Count: 20}
	if texts := pageTexts(t, chartOf(t, tr, &v), image.Pt(300, 200)); !slices.Contains(texts, "50 ns") || !slices.Contains(texts, "55 ns") {
		t.Errorf("the texts are %q", texts)
	}
}

func TestACellThatIsCutOffDoesNotLookEmpty(t *testing.T) {
	tr := tracetest.Conformance(t, "tiny")
	c := chartOf(t, tr, builtin("state-profile", tr))
	marked := false
	for width := 200; width < 400; width += 4 {
		var out strings.Builder
		page := ink.Page{Format: "svg", Size: image.Pt(width, 200), Theme: ink.Light}
		if err := page.Write(&out, func(pen ink.Pen) error { c.Paint(pen, image.Point{}); return nil }); err != nil {
			t.Fatal(err)
		}
		marked = marked || strings.Count(out.String(), ">…<") > 2
	}
	if !marked {
		t.Error("no cell has an ellipsis at any width")
	}
}

func TestANarrowHistogramSaysWhatItLeavesOut(t *testing.T) {
	tr := must(parser.Open(t.Context(), tracetest.Path("testdata/traces/late-sender.prv"), parser.Options{}))
	t.Cleanup(func() { _ = tr.Close() })
	texts := pageTexts(t, chartOf(t, tr, builtin("useful-histogram", tr)), image.Pt(360, 240))
	if got := strings.Join(texts, "|"); !strings.Contains(got, "left out: under ") || !strings.Contains(got, "% of the time") {
		t.Errorf("the texts are %s", got)
	}
}
