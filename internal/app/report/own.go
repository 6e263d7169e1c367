package report

import (
	"context"
	"fmt"
	"reflect"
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
	if err := a.addTimelines(ctx, timelines, a.Marks, ""); err != nil {
		return err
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

// ownViews returns the user's views, without those that are still as the trace opened with them.
func (w Work) ownViews() []view.View {
	if w.Snapshot == nil {
		return nil
	}
	views := slices.Clone(w.Views)
	for _, offer := range view.Defaults(w.Snapshot.Info) {
		first, _, err := offer.View(w.Snapshot.Info)
		if err != nil {
			continue
		}
		views = slices.DeleteFunc(views, func(v view.View) bool { return isUnchanged(v, first) })
	}
	return views
}

func isUnchanged(v, first view.View) bool {
	if v.From < v.To || !slices.Equal(v.Rows, first.Rows) {
		return false
	}
	for _, each := range []*view.View{&v, &first} { // There are several ways to say "all".
		each.SetRange(0, 0)
		each.SetRows(nil)
	}
	return v.Name == first.Name && reflect.DeepEqual(v.Window, first.Window) && reflect.DeepEqual(v.Table, first.Table)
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
