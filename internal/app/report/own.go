package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
)

// addOwnWork adds the views and the notes of the window.
func (a *assessment) addOwnWork(ctx context.Context) error {
	views := a.ownViews()
	if len(views)+len(a.Marks) == 0 {
		return nil
	}
	a.heading("The analyst's views and notes")
	if len(a.Marks) > 0 {
		t := &figure.Table{Header: []string{"Time", "Note"}}
		for _, m := range a.Marks {
			t.Rows = append(t.Rows, figure.Cells(m.When(a.clock, a.info), m.Label))
		}
		a.Add(t)
	}
	var timelines []timeline.View
	for _, v := range views {
		if v.Kind == view.Timeline {
			timelines = append(timelines, v.View)
		}
	}
	const maxOnAPage = 3
	for some := range slices.Chunk(timelines, maxOnAPage) {
		picture, err := figure.Timelines(ctx, a.Snapshot, some, a.Marks, figure.Width)
		if err != nil {
			return err
		}
		a.Add(picture)
	}
	for _, v := range views {
		if v.Kind == view.Timeline {
			continue
		}
		if err := a.addOwnTable(ctx, &v); err != nil {
			return fmt.Errorf("%s: %w", v.Name, err)
		}
	}
	return nil
}

// ownViews returns the user's views, without those that the trace opened with and that still show all of it.
func (w Work) ownViews() []view.View {
	if w.Snapshot == nil {
		return nil
	}
	offers := view.Defaults(w.Snapshot.Info)
	return slices.DeleteFunc(slices.Clone(w.Views), func(v view.View) bool {
		isItsOffer := func(o view.Offer) bool { return o.Title == v.Name }
		return v.From >= v.To && v.Rows == nil && v.Formula == "" && slices.ContainsFunc(offers, isItsOffer)
	})
}

func (a *assessment) addOwnTable(ctx context.Context, v *view.View) error {
	const maxRows = 128
	v.Table.Look.OnlyTotals = v.Table.Look.OnlyTotals || v.NumRows(a.info) > maxRows
	c, err := figure.ChartOf(ctx, a.Snapshot, v)
	if err == nil {
		a.subheading(v.Name)
		a.Add(figure.OfChart(c, a.clock, figure.Width)...)
	}
	return err
}
