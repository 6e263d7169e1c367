package engine

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
)

// Table computes a histogram, or the statistics of a 1-D view as a table with a
// column for each.
func (s *Snapshot) Table(ctx context.Context, v *view.View) (*analyzer.Table, error) {
	return askTable(s, ctx, v)
}

var askTable = aboutTrace("table", (*localTrace).table)

func (l *localTrace) table(ctx context.Context, v *view.View) (t *analyzer.Table, err error) {
	statistic, _ := analyzer.LookupStatistic(v.Table.Statistic)
	switch {
	case v.Kind == view.Statistics:
		t, err = l.statistics(ctx, v)
	case v.Table.LogBins && !statistic.Messages:
		t, err = l.logTable(ctx, v)
	default:
		t, err = l.tabulate(ctx, v.Spec(l.info))
	}
	if err != nil {
		return nil, err
	}
	renameObjects(t.Rows, v)
	if t.Partners {
		renameObjects(t.Columns, v)
	} else if v.Kind == view.Histogram && t.ColumnBins.Whole() {
		for i, h := range t.Columns {
			if name, renamed := v.Names[h.Low]; renamed {
				t.Columns[i].Label = name
			}
		}
	}
	return t, nil
}

func (l *localTrace) tabulate(ctx context.Context, spec analyzer.Spec) (*analyzer.Table, error) {
	tr, err := l.records(ctx, listedTypes(spec.Control, spec.Data, spec.Plane)...)
	if err != nil {
		return nil, err
	}
	return analyzer.Tabulate(ctx, tr, spec)
}

// renameObjects gives headings the names that the user gave a view's rows.
func renameObjects(objects []analyzer.Heading, v *view.View) {
	for i, h := range objects {
		if name, renamed := v.RowNames[int(h.Index)]; renamed {
			objects[i].Label = name
		}
	}
}

func (l *localTrace) summary(ctx context.Context, v *view.View) (*analyzer.Summary, error) {
	spec := analyzer.SummarySpec{Window: &v.Window, Columns: v.Table.Measures, Rows: v.Rows, Range: v.Span(l.info)}
	tr, err := l.records(ctx, listedTypes(&v.Window)...)
	if err != nil {
		return nil, err
	}
	return analyzer.Summarize(ctx, tr, spec)
}

func (l *localTrace) statistics(ctx context.Context, v *view.View) (*analyzer.Table, error) {
	summary, err := l.summary(ctx, v)
	if err != nil {
		return nil, err
	}
	t := &analyzer.Table{
		Level:     summary.Level,
		Range:     summary.Range,
		TraceUnit: summary.TraceUnit,
		Rows:      summary.Rows,
		Planes:    make([]analyzer.Plane, 1),
	}
	for i, column := range summary.Columns {
		if column.Unit != "" && column.Unit != "bytes" {
			column.Name += " (" + column.Unit + ")"
		}
		t.Columns = append(t.Columns, analyzer.Heading{Label: column.Name, Index: int64(i)})
	}
	for row, values := range summary.Values {
		for column, value := range values {
			t.Planes[0].Cells = append(t.Planes[0].Cells, analyzer.Cell{Row: int32(row), Column: int32(column), Value: value})
		}
	}
	return t, nil
}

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
		rows, err := l.bind(ctx, &v.Window)
		if err != nil {
			return nil, err
		}
		legend, err := timeline.Survey(ctx, rows, l.info, &v.View)
		if err != nil {
			return nil, err
		}
		low, high = legend.Min, legend.Max
	}
	spec := v.Spec(l.info)
	if high <= 0 || low >= high { // nothing to spread out
		return l.tabulate(ctx, spec)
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
	t, err := l.tabulate(ctx, spec)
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
