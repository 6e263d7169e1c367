package timeline_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A share is a value with the part of a pixel that it fills, in any unit.
type share struct {
	value float64
	part  int64
}

// inColumn lists the bursts of a whole row that touch a column. Times are
// multiplied by the number of columns, so that nothing is rounded.
func inColumn(bursts []semantic.Burst, g timeline.Grid, column int) (shares []share) {
	n := int64(g.Columns)
	width := g.To - g.From
	left, right := int64(column)*width, int64(column+1)*width
	for _, b := range bursts {
		begin, end := (b.Begin-g.From)*n, (b.End-g.From)*n
		if begin < right && (end > left || begin == left && left > 0) {
			shares = append(shares, share{b.Value, min(end, right) - max(begin, left)})
		}
	}
	return shares
}

// allowed returns what a draw mode may make of some values, straight from its definition.
func allowed(mode timeline.DrawMode, shares []share) []float64 {
	var all, notZero []float64
	var blank, full int64
	parts := map[float64]int64{}
	counts := map[float64]int{}
	for _, s := range shares {
		all = append(all, s.value)
		if s.value == 0 {
			blank += s.part
		} else {
			notZero = append(notZero, s.value)
			full += s.part
			parts[s.value] += s.part
		}
	}
	if len(notZero) == 0 {
		return []float64{0}
	}
	best := func(values []float64, score func(float64) float64) []float64 {
		top := math.Inf(-1)
		for _, v := range values {
			top = max(top, score(v))
		}
		return slices.DeleteFunc(values, func(v float64) bool { return score(v) < top })
	}
	sum := 0.0
	for _, v := range all {
		sum += v
	}
	switch mode {
	case timeline.Last:
		return all[len(all)-1:]
	case timeline.Maximum:
		return []float64{slices.Max(all)}
	case timeline.MinimumNotZero:
		return []float64{slices.Min(notZero)}
	case timeline.Random:
		return all
	case timeline.RandomNotZero:
		return notZero
	case timeline.Average:
		return []float64{sum / float64(len(all))}
	case timeline.AverageNotZero:
		return []float64{sum / float64(len(notZero))}
	case timeline.AbsoluteMaximum:
		return best(all, math.Abs)
	case timeline.AbsoluteMinimum:
		return best(notZero, func(v float64) float64 { return -math.Abs(v) })
	case timeline.MostFrequent:
		first := all[0]
		for _, v := range all {
			counts[v]++
			if counts[v] > counts[first] {
				first = v
			}
		}
		return []float64{first}
	}
	longest := best(notZero, func(v float64) float64 { return float64(parts[v]) })
	if blank > full {
		return []float64{0}
	} else if blank == full {
		return append(longest, 0)
	}
	return longest
}

func checkPixel(mode timeline.DrawMode, shares []share, got float64, painted bool) error {
	if slices.ContainsFunc(shares, func(s share) bool { return math.IsNaN(s.value - s.value) }) {
		return nil // No mode says what becomes of these.
	}
	if want := allowed(mode, shares); painted != (len(shares) > 0) || painted && !slices.Contains(want, got) {
		return fmt.Errorf("the %v of %v is %v (painted: %v), want one of %v", mode, shares, got, painted, want)
	}
	return nil
}

// checkFrames compares every pixel of a view with a pass over its whole rows,
// and the frames of a summary with those of the window.
func checkFrames(t *testing.T, tr *trace.Trace, src semantic.Source, s *timeline.Summary, v *timeline.View, size image.Point) {
	t.Helper()
	ctx := t.Context()
	rows := v.NumRows(&tr.Info)
	tall := must(timeline.Sample(ctx, src, &tr.Info, v, image.Pt(size.X, rows)))
	for position := range rows {
		bursts := tracetest.Bursts(t, src, v.Row(position), 0, tr.End)
		for column := range tall.Columns {
			got, painted := tall.At(position, column)
			if err := checkPixel(v.Style.TimeMode, inColumn(bursts, tall.Grid, column), got, painted); err != nil {
				t.Fatalf("%+v, row %d, column %d: %v", tall.Grid, position, column, err)
			}
		}
	}

	frame := must(timeline.Sample(ctx, src, &tr.Info, v, size))
	for column := range frame.Columns {
		bands := make([][]share, frame.Bands)
		for position := range rows {
			if value, painted := tall.At(position, column); painted {
				band := position * frame.Bands / rows
				bands[band] = append(bands[band], share{value, 1})
			}
		}
		for position := range rows {
			got, painted := frame.At(position, column)
			if err := checkPixel(v.Style.RowMode, bands[position*frame.Bands/rows], got, painted); err != nil {
				t.Fatalf("%+v, across rows at %d, column %d: %v", frame.Grid, position, column, err)
			}
		}
	}

	want := fmt.Sprint(frame) // As text, NaN equals NaN.
	if exact := must(timeline.Sample(ctx, s, &tr.Info, v, size)); fmt.Sprint(exact) != want {
		t.Fatalf("the summary gives\n%v\nand the window\n%v", exact, want)
	}
	if draft := must(s.Draft(ctx, v, size)); !draft.Draft && fmt.Sprint(draft) != want {
		t.Fatalf("a draft that claims to be exact is\n%v\nwant\n%v", draft, want)
	}
}

// randomView has any rows in any order, and any range, which may outlast the trace.
func randomView(d *rand.Rand, w *semantic.Window, info *trace.Info, mode timeline.DrawMode) *timeline.View {
	v := &timeline.View{Window: *w}
	v.Style = timeline.Style{TimeMode: mode, RowMode: timeline.DrawMode(d.IntN(int(timeline.Dominant) + 1)), PixelSize: d.IntN(3)}
	if d.IntN(4) > 0 {
		v.From = d.Int64N(info.End)
		v.To = v.From + 1 + d.Int64N(info.End>>d.IntN(3))
	}
	if rows := d.Perm(info.Count(w.Level)); d.IntN(2) == 0 {
		v.Rows = rows[:1+d.IntN(len(rows))]
	}
	return v
}

// The random windows have every function at every level, so a third are derived
// and many have history.
func TestEachDrawModeGivesThePixelsOfADirectPass(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := newDice(seed)
			tr := tracetest.Random(seed).Open(64)
			w := tracetest.Window(seed)
			src := tracetest.Bind(t, w, tr)
			for mode := range timeline.Dominant + 1 {
				size := image.Pt([]int{1, 7, 12, 60}[d.IntN(4)], 1+d.IntN(8))
				checkFrames(t, tr, src, summarize(t, src, &tr.Info, mode), randomView(d, w, &tr.Info, mode), size)
			}
		})
	}
}

// These rows are long enough for summaries of three levels.
func TestLongRowsGiveThePixelsOfADirectPass(t *testing.T) {
	tr := tracetest.Ring(3, 2500).Open(4096)
	calls := events("Last Evt Val", tracetest.Call)
	for name, w := range map[string]*semantic.Window{
		"plain":   calls,
		"history": events("Next Evt Val", tracetest.Counter, "Delta"),
		"derived": {Derived: &semantic.Derived{
			Operation: "divide",
			A:         semantic.Operand{Window: events("Last Evt Val", tracetest.Call, "Accumulate"), Factor: -1, Shift: 1},
			B:         semantic.Operand{Window: calls, Factor: 3},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDice(1)
			src := tracetest.Bind(t, w, tr)
			for mode := range timeline.Dominant + 1 {
				s := summarize(t, src, &tr.Info, mode)
				v := randomView(d, w, &tr.Info, mode)
				checkFrames(t, tr, src, s, v, image.Pt(97, 2))
				v.To = v.From + 1 + d.Int64N(tr.End/50)
				checkFrames(t, tr, src, s, v, image.Pt(97, 3))
			}
		})
	}
}

func TestDrawModesByExample(t *testing.T) {
	src := row(3, 0, 1, 5, 1, -7, 1, 2, 1, 2, 3, 4)
	for mode, want := range map[timeline.DrawMode]float64{
		timeline.Last: 4, timeline.Maximum: 5, timeline.MinimumNotZero: -7, timeline.Average: 1, timeline.AverageNotZero: 1.2,
		timeline.MostFrequent: 2, timeline.AbsoluteMaximum: -7, timeline.AbsoluteMinimum: 2, timeline.Dominant: 4,
	} {
		frame := must(timeline.Sample(t.Context(), src, src.info(), src.view(timeline.Style{TimeMode: mode}), image.Pt(1, 1)))
		if got, _ := frame.At(0, 0); got != want {
			t.Errorf("the %v is %v, want %v", mode, got, want)
		}
	}
}

func TestNegativeZeroCountsAsZero(t *testing.T) {
	src := row(1, 3, 1, 0, 1, math.Copysign(0, -1))
	frame := must(timeline.Sample(t.Context(), src, src.info(), src.view(timeline.Style{TimeMode: timeline.MostFrequent}), image.Pt(1, 1)))
	if got, _ := frame.At(0, 0); got != 0 {
		t.Errorf("the most frequent value is %v", got)
	}
}

func TestRandomModeShowsEachValueAboutAsOften(t *testing.T) {
	const columns = 3000
	src := row(slices.Repeat([]float64{1, 0, 1, 1, 1, 2}, columns)...)
	frame := must(timeline.Sample(t.Context(), src, src.info(), src.view(timeline.Style{TimeMode: timeline.Random}), image.Pt(columns, 1)))
	var counts [3]int
	for column := range columns {
		value, _ := frame.At(0, column)
		counts[int(value)]++
	}
	if slices.Min(counts[:]) < columns/4 {
		t.Errorf("the values are shown %v times", counts)
	}
}

func TestPunctualHasADotWhereEachBurstBegins(t *testing.T) {
	src := row(12, 9, 2, 1, 2, 2, 2, 1, 13, 3, 9, 4, 5, 5)
	v := src.view(timeline.Style{Colors: timeline.Punctual})
	v.From, v.To = 10, 40
	frame := must(timeline.Sample(t.Context(), src, src.info(), v, image.Pt(3, 1)))
	if want := []timeline.Run{{End: 1, Value: 1}, {End: 1, Value: 2}, {End: 1, Value: 3}, {End: 3, Value: 4}}; !slices.Equal(frame.Runs[0], want) {
		t.Errorf("the dots are %v, want %v", frame.Runs[0], want)
	}
}
