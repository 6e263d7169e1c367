package engine

import (
	"cmp"
	"context"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// Table computes a histogram, or the statistics of a 1-D view as a table with a
// column for each.
func (s *Snapshot) Table(ctx context.Context, v *view.View) (*analyzer.Table, error) {
	return askTable(s, ctx, v)
}

var askTable = aboutTrace("table", "Computing a table", (*localTrace).table)

func (l *localTrace) table(ctx context.Context, v *view.View) (*analyzer.Table, error) {
	switch v.Kind {
	case view.Totals:
		totals, err := l.totals(ctx, v)
		if err != nil {
			return nil, err
		}
		return asTable(totals, func(c analyzer.SummaryColumn) string { return c.Name }), nil
	case view.Statistics:
		statistics, err := l.statistics(ctx, v)
		if err != nil {
			return nil, err
		}
		return asTable(statistics, nameWithUnit), nil
	}
	return l.histogram(ctx, v)
}

func nameWithUnit(c analyzer.SummaryColumn) string {
	if c.Unit == "" || c.Unit == "bytes" {
		return c.Name
	}
	return c.Name + " (" + c.Unit + ")"
}

// hasLogBins reports whether a histogram bins the logarithms of its values. One of messages has partners instead.
func hasLogBins(v *view.View) bool {
	statistic, _ := analyzer.LookupStatistic(v.Table.Statistic)
	return v.Table.LogBins && !statistic.Messages
}

// histogram computes a 2-D or 3-D table, with the names that the user has given.
func (l *localTrace) histogram(ctx context.Context, v *view.View) (t *analyzer.Table, err error) {
	if hasLogBins(v) {
		t, err = l.logTable(ctx, v)
	} else {
		t, err = l.tabulate(ctx, v.Spec(l.info), v.Style.TimeMode, nil)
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

// tabulate computes a table. A large trace's comes from the summaries of its
// windows, which it shares with the timelines of the same draw mode. log may be nil.
func (l *localTrace) tabulate(ctx context.Context, spec analyzer.Spec, mode timeline.DrawMode, log *logScale) (*analyzer.Table, error) {
	return kept(l, "table", spec, func() (*analyzer.Table, error) {
		return tabulate(l, ctx, tabulation{spec: spec, mode: mode, log: log})
	})
}

type tabulation struct {
	spec analyzer.Spec
	mode timeline.DrawMode
	log  *logScale
}

var tabulate = workers.Declare("table", func(l *localTrace, ctx context.Context, q tabulation) (*analyzer.Table, error) {
	spec := q.spec
	tr, err := l.records(ctx, listedTypes(spec.Control, spec.Data, spec.Plane)...)
	if err != nil {
		return nil, err
	}
	share := shareOf(spec.Range, spec.Rows, spec.Control.Level, l.info)
	return withLease(l, func(lease *lease) (*analyzer.Table, error) {
		return analyzer.TabulateFrom(ctx, tr, spec, func(w *semantic.Window) (semantic.Source, error) {
			if q.log == nil || w != spec.Control {
				return lease.rowsOf(ctx, tr, w, q.mode, share)
			}
			rows, err := lease.rowsOf(ctx, tr, q.log.window, q.mode, share)
			return logarithms{Source: rows, factor: q.log.factor}, err
		})
	})
})

// shareOf returns the part of the trace that a range of some rows is. No rows means all.
func shareOf(r analyzer.Range, rows []int, level trace.Level, info *trace.Info) float64 {
	share := float64(cmp.Or(r.To, info.End)-r.From) / float64(info.End)
	if len(rows) > 0 {
		share *= float64(len(rows)) / float64(info.Count(level))
	}
	return share
}

// renameObjects gives headings the names that the user gave a view's rows.
func renameObjects(objects []analyzer.Heading, v *view.View) {
	for i, h := range objects {
		if name, renamed := v.RowNames[int(h.Index)]; renamed {
			objects[i].Label = name
		}
	}
}

// statistics computes a 1-D view.
func (l *localTrace) statistics(ctx context.Context, v *view.View) (*analyzer.Summary, error) {
	spec := analyzer.SummarySpec{Window: &v.Window, Columns: v.Table.Measures, Rows: v.Rows, Range: v.Span(l.info)}
	statistics, err := kept(l, "statistics", spec, func() (*analyzer.Summary, error) { return summarize(l, ctx, spec) })
	if err != nil {
		return nil, err
	}
	renameObjects(statistics.Rows, v)
	return statistics, nil
}

var summarize = workers.Declare("statistics", func(l *localTrace, ctx context.Context, spec analyzer.SummarySpec) (*analyzer.Summary, error) {
	tr, err := l.records(ctx, listedTypes(spec.Window)...)
	if err != nil {
		return nil, err
	}
	return analyzer.Summarize(ctx, tr, spec)
})

// asTable returns a summary as a table, whose columns get their labels from a function.
func asTable(summary *analyzer.Summary, label func(analyzer.SummaryColumn) string) *analyzer.Table {
	t := &analyzer.Table{
		Level:     summary.Level,
		Range:     summary.Range,
		TraceUnit: summary.TraceUnit,
		Rows:      summary.Rows,
		Planes:    make([]analyzer.Plane, 1),
	}
	for i, column := range summary.Columns {
		t.Columns = append(t.Columns, analyzer.Heading{Label: label(column), Index: int64(i)})
	}
	for row, values := range summary.Values {
		for column, value := range values {
			t.Planes[0].Cells = append(t.Planes[0].Cells, analyzer.Cell{Row: int32(row), Column: int32(column), Value: value})
		}
	}
	return t
}
