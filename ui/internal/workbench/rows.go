package workbench

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// fold returns the action that shows the selected view at a coarser level if
// direction is 1, or at a finer level if direction is -1.
func (w *Workbench) fold(name, keys string, direction trace.Level) *action {
	possible := func() bool {
		if !w.hasView() {
			return false
		}
		_, ok := w.trace().Neighbour(w.view(), direction)
		return ok
	}
	return do(name, keys, possible, func() {
		level, _ := w.trace().Neighbour(w.view(), direction)
		w.trace().Fold(w.view().ID, level)
	})
}

// rowActions lists what can be done to one object of the selected view.
func (w *Workbench) rowActions(row int) []*action {
	t := w.trace()
	v := w.view()
	name := v.RowLabel(t.Info(), row)
	isPinned := func() bool { return slices.Contains(v.Pinned, row) }
	canUnfold := func() bool { return v.Window.Level <= trace.Task && t.CanUnfold() }
	unfold := func() {
		thread, _ := t.Info().Within(v.Window.Level, row, trace.Thread)
		t.Unfold(thread)
	}
	return []*action{
		do("Show Its Call Stack", "", canUnfold, unfold),
		do("Pin to the Top", "", nil, func() { t.TogglePin(v.ID, row) }).shows(isPinned),
		do("Only This Row", "", nil, func() { t.ShowRows(v.ID, []int{row}) }),
		do("Rename Row…", "", nil, func() {
			kit.Ask(w.canvas, "Rename "+name, "No name brings back the trace's own.", name, "Rename", func(newName string) error {
				t.RenameRow(v.Window.Level, row, strings.TrimSpace(newName))
				return nil
			})
		}),
	}
}

// sortRows asks how to order the timeline's rows, by name or by a statistic of the
// visible span, and then sorts them.
func (w *Workbench) sortRows() {
	t := w.trace()
	v := w.timeline()
	rows := t.RowsAt(v, 0, v.NumRows(t.Info()))
	sortBy := func(compare func(a, b int) int) {
		t.ShowRows(v.ID, slices.SortedStableFunc(slices.Values(rows), compare))
	}
	// The natural order puts "rank 2" before "rank 10".
	natural := collate.New(language.Und, collate.Numeric)
	byName := func(a, b int) int { return natural.CompareString(v.RowLabel(t.Info(), a), v.RowLabel(t.Info(), b)) }
	items := []*kit.Item{
		{Text: "The trace's order", Do: func() { sortBy(cmp.Compare) }},
		{Text: "Name", Do: func() { sortBy(byName) }},
		{Text: "Reverse", Do: func() {
			slices.Reverse(rows)
			t.ShowRows(v.ID, rows)
		}},
	}
	for _, m := range analyzer.Measures() {
		sortByMeasure := func() {
			w.measureRows(t, v, m.Name, func(values map[int]float64) {
				sortBy(func(a, b int) int { return cmp.Compare(values[b], values[a]) })
			})
		}
		items = append(items, &kit.Item{Text: m.Name, Detail: m.Help, Aside: "largest first", Do: sortByMeasure})
	}
	kit.Pick(w.canvas, "Sort the rows of "+v.Name+" by…", items)
}

// measureRows computes a statistic for each row of a view in the background. It then
// calls use with the values by row, unless the view has closed or changed its level.
func (w *Workbench) measureRows(t *model.Trace, v *model.View, measure string, use func(values map[int]float64)) {
	table := v.As(view.Statistics)
	table.Table.Measures = []string{measure}
	snapshot := t.Snapshot()
	values := map[int]float64{}
	compute := func(ctx context.Context) error {
		result, err := snapshot.Table(ctx, &table)
		if err != nil {
			return err
		}
		sheet := result.Sheet(0, analyzer.Layout{})
		for i, row := range sheet.Rows {
			values[int(row.Index)], _ = sheet.At(i, 0)
		}
		return nil
	}
	done := func() {
		if current := t.View(v.ID); current != nil && current.Window.Level == v.Window.Level {
			use(values)
		}
	}
	w.inBackground("Sorting the rows", compute, done)
}
