package model

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// The views of a run on GPUs show different rows: streams, host threads or whole ranks.
// This file keeps such views on the same ranks.

// allRows returns the objects that a view shows unless it is zoomed.
func (t *Trace) allRows(v *View) []int {
	rows := v.AllRows(t.Info())
	if rows == nil {
		for row := range t.Info().Count(v.Window.Level) {
			rows = append(rows, row)
		}
	}
	return rows
}

// NumAllRows returns how many objects that is.
func (t *Trace) NumAllRows(v *View) int {
	return cmp.Or(len(v.AllRows(t.Info())), t.Info().Count(v.Window.Level))
}

// sharesRanks reports whether a view shows its own rows of the ranks that a linked view is zoomed to.
func (t *Trace) sharesRanks(v, origin *View) bool {
	areOfRanks := v.Window.Level <= trace.Task && origin.Window.Level <= trace.Task
	return t.Info().TypesByThread != nil && areOfRanks && !v.Unfolded && !origin.Unfolded
}

// rowsOfRanks returns a view's rows in the ranks that hold some objects of a level.
func (t *Trace) rowsOfRanks(v *View, level trace.Level, objects []int) []int {
	info := t.Info()
	ranks := map[int]bool{}
	for _, object := range objects {
		ranks[info.Containing(level, object, trace.Task)] = true
	}
	return slices.DeleteFunc(t.allRows(v), func(row int) bool { return !ranks[info.Containing(v.Window.Level, row, trace.Task)] })
}

// showRanksOf makes a view show the ranks that another shows.
func (t *Trace) showRanksOf(v, origin *View) {
	rows := v.AllRows(t.Info())
	if !origin.ShowsAllRows(t.Info()) {
		rows = t.rowsOfRanks(v, origin.Window.Level, origin.Rows)
		if len(rows) == 0 {
			return
		}
	}
	v.SetRows(t.pinnedFirst(v, rows))
	v.followsPick = false
}

const (
	maxStacks = 2
	// maxKernelRows is how many rows of a timeline still show the names of their kernels or slices.
	maxKernelRows = 12
)

// limitRows lets a new timeline begin with as many rows as can be read, if it is one that is read row by row.
func (t *Trace) limitRows(v *View) {
	info := t.Info()
	isOfDevices := info.TypesByThread != nil
	limit := t.rowLimit(v)
	if limit == 0 || !v.ShowsAllRows(info) || v.NumRows(info) <= limit {
		return
	}
	rows := t.allRows(v)
	v.SetRows(rows[:limit])
	if !v.Unfolded { // It ends with a whole rank.
		lastRank := info.Containing(trace.Thread, rows[limit], trace.Task)
		if end, _ := slices.BinarySearch(rows, info.FirstThread[lastRank]); end > 0 {
			v.SetRows(rows[:end])
		}
	}
	v.followsPick = isOfDevices
}

func (t *Trace) rowLimit(v *View) int {
	switch {
	case v.Unfolded && t.Info().TypesByThread != nil: // A profiler's stacks are deep.
		return 1
	case v.Unfolded:
		return maxStacks
	case v.defaultName == view.KernelsAndCalls, v.defaultName == view.Slices && producer.HasStreams(&t.Info().Objects):
		return maxKernelRows
	}
	return 0
}

// followPick brings the rank of a row of the picked view into the timelines that began with only the first ranks.
func (t *Trace) followPick(row int) {
	origin := t.View(t.Pick.View)
	if origin == nil || origin.Window.Level > trace.Task || t.Info().TypesByThread == nil {
		return
	}
	views := slices.Clone(t.Views)
	for i := range views {
		v := &views[i]
		if !v.followsPick || v.ID == origin.ID || v.Window.Level != trace.Thread {
			continue
		}
		rows := t.rowsOfRanks(v, origin.Window.Level, []int{row})
		wanted := 0
		if origin.Window.Level == trace.Thread {
			wanted = max(0, slices.Index(rows, row))
		}
		if len(rows) == 0 || v.Position(rows[wanted]) >= 0 {
			continue
		}
		if v.Unfolded {
			rows = []int{rows[wanted]}
		}
		v.SetRows(rows)
		t.Views = views
	}
}

// followRows keeps the views that show all their rows so, as a loading trace gains threads and events.
func (t *Trace) followRows(before *trace.Info) {
	if t.Info().TypesByThread == nil && before.TypesByThread == nil {
		return
	}
	t.Views = slices.Clone(t.Views)
	for i := range t.Views {
		v := &t.Views[i]
		if v.ShowsAllRows(before) {
			v.SetRows(v.AllRows(t.Info()))
		}
	}
}
