package engine

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// A logScale says that a table's control window is the logarithm of another times
// a factor. The factor changes with each zoom, so only the other is summarized.
type logScale struct {
	window *semantic.Window
	factor float64
}

// logarithms is the source of such a control window.
type logarithms struct {
	semantic.Source
	factor float64
}

func (l logarithms) Bursts(ctx context.Context, row int, from, to int64) iter.Seq2[[]semantic.Burst, error] {
	return func(yield func([]semantic.Burst, error) bool) {
		for batch, err := range l.Source.Bursts(ctx, row, from, to) {
			for i := range batch {
				if b := &batch[i]; b.Value != 0 {
					b.Value = math.Log(b.Value*l.factor) / math.Log(10)
				}
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

// survey finds the values of a table's control window.
var survey = workers.Declare("survey", func(l *localTrace, ctx context.Context, v *view.View) (*timeline.Legend, error) {
	tr, err := l.records(ctx, listedTypes(&v.Window)...)
	if err != nil {
		return nil, err
	}
	share := shareOf(v.Span(l.info), v.Rows, v.Window.Level, l.info)
	return withLease(l, func(lease *lease) (*timeline.Legend, error) {
		rows, err := lease.rowsOf(ctx, tr, &v.Window, v.Style.TimeMode, share)
		if err != nil {
			return nil, err
		}
		return timeline.Survey(ctx, rows, l.info, &v.View)
	})
})

// logTable bins the logarithm of the control window, and then gives the columns
// the limits of the window's own values.
func (l *localTrace) logTable(ctx context.Context, v *view.View) (*analyzer.Table, error) {
	const (
		defaultBins = 200
		maxDecades  = 12
		margin      = 1e-9 // keeps rounding from pushing the two extremes out of the scale
	)
	low, high := v.Table.Columns.Min, v.Table.Columns.Max
	if v.Table.Columns.Fit {
		legend, err := kept(l, "survey", &v.View, func() (*timeline.Legend, error) { return survey(l, ctx, v) })
		if err != nil {
			return nil, err
		}
		low, high = legend.Min, legend.Max
	}
	spec := v.Spec(l.info)
	if high <= 0 || low >= high { // nothing to spread out
		return l.tabulate(ctx, spec, v.Style.TimeMode, nil)
	}
	low = max(low, high/math.Pow10(maxDecades)) * (1 - margin)
	high *= 1 + margin

	// The logarithm of 0 is 0, so the smallest value is mapped to 1.
	control := v.Window
	control.Top = append(slices.Clip(control.Top),
		semantic.Call{Name: "Prod", Params: [][]float64{{10 / low}}}, semantic.Call{Name: "log N", Params: [][]float64{{10}}})
	spec.Control = &control
	if spec.Data == nil {
		spec.Data = &v.Window
	}
	spec.Columns = analyzer.Scale{Min: 1, Max: 1 + math.Log10(high/low), Count: spec.Columns.Count}
	if spec.Columns.Count <= 0 {
		spec.Columns.Count = defaultBins
	}
	t, err := l.tabulate(ctx, spec, v.Style.TimeMode, &logScale{window: &v.Window, factor: 10 / low})
	if err != nil {
		return nil, err
	}
	for i := range t.Columns {
		h := &t.Columns[i]
		h.Low, h.High = low*math.Pow(10, h.Low-1), low*math.Pow(10, h.High-1)
		h.Label = fmt.Sprintf("[%.5g..%.5g)", h.Low, h.High)
	}
	t.ColumnBins = analyzer.Bins{Min: low, Max: high, Count: t.ColumnBins.Count}
	return t, nil
}
