package engine

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/chart"
	"github.com/prvlens/prvlens/internal/app/export"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/ink"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/timeline"
)

// WriteNumbers writes a table, or the intervals of a timeline.
func (s *Snapshot) WriteNumbers(ctx context.Context, out io.Writer, v *view.View, format export.Format) error {
	return askNumbers(s, ctx, out, numbers{v, format})
}

type numbers struct {
	View   *view.View
	Format export.Format
}

var askNumbers = writing("numbers", "Computing a table", func(l *localTrace, ctx context.Context, out io.Writer, q numbers) error {
	out = export.Until(ctx, out)
	v := q.View
	switch v.Kind {
	case view.Timeline:
		return l.writeIntervals(ctx, out, q)
	case view.Histogram:
		table, err := l.table(ctx, v)
		if err != nil {
			return err
		}
		table.Columns = l.headingsIn(q.Format, table.Columns)
		return export.Table(out, q.Format, v.Name, table, v.Table.Look.Layout)
	case view.Totals:
		totals, err := l.totals(ctx, v)
		if err != nil {
			return err
		}
		totals.Rows = l.headingsIn(q.Format, totals.Rows)
		return export.Totals(out, q.Format, v.Name, totals)
	}
	statistics, err := l.statistics(ctx, v)
	if err != nil {
		return err
	}
	return export.Summary(out, q.Format, v.Name, statistics)
})

// headingsIn returns headings as a format has them. Only text, which people read, has the short names of kernels.
func (l *localTrace) headingsIn(format export.Format, headings []analyzer.Heading) []analyzer.Heading {
	if format != export.Text {
		return headings
	}
	headings = slices.Clone(headings)
	for i := range headings {
		headings[i].Label = l.info.Labels.Short(headings[i].Label)
	}
	return headings
}

// WritePicture writes a view with its title, axes and legend.
func (s *Snapshot) WritePicture(ctx context.Context, out io.Writer, v *view.View, page ink.Page) error {
	return askPicture(s, ctx, out, picture{v, page})
}

type picture struct {
	View *view.View
	Page ink.Page
}

var askPicture = writing("picture", "Drawing", func(l *localTrace, ctx context.Context, out io.Writer, q picture) error {
	v := q.View
	page := q.Page
	if v.Kind != view.Timeline {
		table, err := l.table(ctx, v)
		if err != nil {
			return err
		}
		return page.Write(out, func(pen ink.Pen) error {
			c := chart.New(l.info, v, table)
			c.Ranking = c.OwnRanking()
			c.Page(pen)
			return nil
		})
	}
	data, err := drawTimeline(l, ctx, q)
	if err == nil {
		_, err = out.Write(data)
	}
	return err
})

// drawTimeline returns the file of a timeline's picture.
var drawTimeline = workers.Declare("picture", func(l *localTrace, ctx context.Context, q picture) ([]byte, error) {
	v := q.View
	tr, err := l.records(ctx, drawnTypes(&v.View)...)
	if err != nil {
		return nil, err
	}
	calls, err := l.calls(ctx, &v.View)
	if err != nil {
		return nil, err
	}
	share := shareOf(v.Span(l.info), v.Rows, v.Window.Level, l.info)
	return withLease(l, func(lease *lease) ([]byte, error) {
		rows, err := lease.rowsOf(ctx, tr, v.Drawn(l.info), v.Style.TimeMode, share)
		if err != nil {
			return nil, err
		}
		pic := &timeline.Picture{Info: l.infoOf(tr), View: &v.View, Calls: calls}
		var file bytes.Buffer
		err = q.Page.Write(&file, func(pen ink.Pen) error { return pic.Page(ctx, pen, tr, rows) })
		return file.Bytes(), err
	})
})
