package report

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/internal/app/view"
)

// addComputation lists the regions, or else the functions, and shows how long the bursts or tasks are.
func (a *assessment) addComputation(ctx context.Context) (err error) {
	const maxLines = 8
	introduction := "The regions of code whose imbalance causes much waiting come first, and the others by their time over all threads."
	var table *figure.Table
	if lines := a.diagnosis.RegionLines(maxLines); lines != nil {
		table = figure.TableOf(lines)
	} else {
		introduction = "These functions take the most time, without those that they call."
		table, err = a.functions(ctx, maxLines)
	}
	histograms := slices.DeleteFunc(slices.Clone(a.tables), func(v view.View) bool { return !v.Table.Look.PixelMap })
	if err != nil || len(table.Rows)+len(histograms) == 0 {
		return err
	}
	a.heading("Computation")
	if len(table.Rows) > 0 {
		a.introduce(introduction)
		a.Add(table)
	}
	for _, v := range histograms {
		v.SetRange(a.span.From, a.span.To)
		c, err := figure.ChartOf(ctx, a.Snapshot, &v)
		if err != nil {
			return err
		}
		a.subheading(v.Name)
		a.introduce(a.descriptions[v.Name])
		a.Add(figure.OfChart(c, a.clock, figure.Width)...)
	}
	return nil
}

// functions returns the table of the costliest functions. It has no rows if the trace names none.
func (a *assessment) functions(ctx context.Context, limit int) (*figure.Table, error) {
	table := &figure.Table{Header: []string{"Function", "Time", "Share"}}
	p, err := a.Snapshot.Profile(ctx, a.span)
	if err != nil || len(p.Trees[profile.Calls]) <= 1 {
		return table, err
	}
	rows := p.Browse(profile.Browser{Flat: true})[profile.Calls]
	for _, row := range rows[:min(len(rows), limit)] {
		table.Rows = append(table.Rows, figure.Cells(row.Name, row.Unit.Format(row.Value), diagnosis.Percentage(&row.Share)))
	}
	return table, nil
}
