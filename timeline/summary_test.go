package timeline_test

import (
	"context"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/dev/tracetest"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// noisy returns bursts of which some are empty and a few very long.
func noisy(seed uint64, count int, value func(float64) float64) listed {
	d := newDice(seed)
	var pairs []float64
	for range count - 1 {
		length := d.IntN(20)
		if d.IntN(3000) == 0 {
			length = 50_000
		}
		pairs = append(pairs, float64(length), value(d.Float64()))
	}
	return row(append(pairs, 1, 1)...)
}

func whole(x float64) float64 { return math.Floor(1000 * x * x * x) }

func checkBursts(t *testing.T, src listed, s *timeline.Summary) {
	t.Helper()
	d := newDice(0)
	end := src.info().End
	for i := range 30 {
		from, to := int64(0), end
		if i > 0 { // The range lies on edges of bursts, some of which are edges of leaves.
			from = src[d.IntN(len(src))&^(511*d.IntN(2))].Begin
			to = min(end, max(from+1, src[d.IntN(len(src))&^(511*d.IntN(2))].Begin))
		}
		if got, want := tracetest.Bursts(t, s, 0, from, to), tracetest.Bursts(t, src, 0, from, to); !tracetest.SameBursts(got, want) {
			t.Fatalf("of %d bursts, %d to %d has %d, want %d", len(src), from, to, len(got), len(want))
		}
	}
}

func TestSummaryKeepsEveryBurst(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(1), -1 << 63, 1 << 63, 0.1, -3}
	for _, count := range []int{1, 511, 512, 513, 2048, 2049, 8192, 8193, 11_000} {
		for _, value := range []func(float64) float64{whole, math.Log, func(x float64) float64 { return odd[int(x*6)] }} {
			src := noisy(uint64(count), count, value)
			checkBursts(t, src, summarize(t, src, src.info(), timeline.Dominant))
		}
	}
}

func TestSummaryBeyondTheBudgetGoesToTheCacheFolder(t *testing.T) {
	defer func(budget int) { pile.MaxInMemory = budget }(pile.MaxInMemory)
	pile.MaxInMemory = 300 << 10
	src := noisy(1, 100_000, math.Log)
	checkBursts(t, src, summarize(t, src, src.info(), timeline.Maximum))

	notFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"PRVLENS_CACHE", "TMPDIR", "TMP"} {
		t.Setenv(name, notFolder)
	}
	if _, err := timeline.Summarize(t.Context(), src, src.info(), timeline.Maximum); err == nil || !strings.Contains(err.Error(), "PRVLENS_CACHE") {
		t.Errorf("without a folder the error is %v", err)
	}
}

func TestDraftMovesNoPeakByMoreThanAPixel(t *testing.T) {
	const columns = 200
	src := noisy(2, 60_000, whole)
	s := summarize(t, src, src.info(), timeline.Maximum)
	v := src.view(timeline.Style{TimeMode: timeline.Maximum})
	for zoom := range int64(4) {
		v.From = zoom * src.info().End / 7
		v.To = v.From + src.info().End>>zoom
		draft := must(s.Draft(t.Context(), v, image.Pt(columns, 1)))
		exact := must(timeline.Sample(t.Context(), s, src.info(), v, image.Pt(columns, 1)))
		if !draft.Draft {
			t.Errorf("zoom %d is not a draft", zoom)
		}
		for column := 1; column < columns-1; column++ {
			got, _ := draft.At(0, column)
			left, _ := exact.At(0, column-1)
			here, _ := exact.At(0, column)
			right, _ := exact.At(0, column+1)
			if got < here || got > max(left, here, right) {
				t.Fatalf("zoom %d, column %d: the draft has %v among %v, %v and %v", zoom, column, got, left, here, right)
			}
		}
	}
}

func TestTheTotalsOfASummaryGiveTheFrameOfItsBursts(t *testing.T) {
	few := func(x float64) float64 { return math.Floor(7*x) - 3 }
	rare := func(x float64) float64 { return math.Floor(1.01 * x) }
	for seed, value := range []func(float64) float64{few, rare, whole, math.Log} {
		src := noisy(uint64(seed), 150_000, value)
		s := summarize(t, src, src.info(), timeline.Dominant)
		for mode := timeline.Maximum; mode <= timeline.Dominant; mode++ {
			v := src.view(timeline.Style{TimeMode: mode, Brief: true})
			v.From, v.To = src.info().End/11, src.info().End
			got := must(timeline.Sample(t.Context(), s, src.info(), v, image.Pt(13, 1)))
			want := must(timeline.Sample(t.Context(), src, src.info(), v, image.Pt(13, 1)))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("values %d, %v: the summary gives %v, want %v", seed, mode, got, want)
			}
		}
	}
}

func TestDraftCostsByThePixel(t *testing.T) {
	const columns = 300
	for _, count := range []int{20_000, 200_000} {
		src := noisy(3, count, whole)
		s := summarize(t, src, src.info(), timeline.Dominant)
		end := src.info().End
		for length := end; length > columns; length /= 3 {
			from := (end - length) / 2
			if read := len(tracetest.Bursts(t, s.Blurred(length/columns), 0, from, from+length)); read > 12*columns {
				t.Errorf("of %d bursts, a draft of %d ns reads %d for %d columns", count, length, read, columns)
			}
		}
	}
}

func TestQuestionsFailWhenCancelledOrAboutAbsentRows(t *testing.T) {
	tr := tiny(t)
	src := tracetest.Bind(t, &semantic.Window{}, tr)
	s := summarize(t, src, &tr.Info, timeline.Maximum)
	size := image.Pt(100, 100)
	ask := func(ctx context.Context, v *timeline.View) map[string]error {
		v.Style.Messages = true
		errs := map[string]error{}
		_, errs["Draft"] = s.Draft(ctx, v, size)
		_, errs["Sample"] = timeline.Sample(ctx, s, &tr.Info, v, size)
		_, errs["Survey"] = timeline.Survey(ctx, s, &tr.Info, v)
		_, errs["StackUp"] = timeline.StackUp(ctx, s, &tr.Info, v, &timeline.Legend{}, size.X)
		_, errs["Mark"] = timeline.Mark(ctx, tr, v, size)
		_, errs["Inspect"] = timeline.Inspect(ctx, tr, s, v, timeline.Probe{Row: v.Row(0)})
		_, errs["Find"] = timeline.Find(ctx, tr, s, v, timeline.Target{IsEvent: true}, timeline.Place{}, false)
		_, errs["Draw"] = timeline.Draw(ctx, tr, v, size)
		return errs
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	errs := ask(ctx, &timeline.View{})
	_, errs["Summarize"] = timeline.Summarize(ctx, src, &tr.Info, timeline.Maximum)
	for name, err := range errs {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled, %s gives %v", name, err)
		}
	}
	for name, err := range ask(t.Context(), &timeline.View{Rows: []int{2}}) {
		if err == nil {
			t.Errorf("%s accepts a row that the trace lacks", name)
		}
	}
}
