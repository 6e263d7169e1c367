package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/trace"
)

// A View is a view with its place on screen.
type View struct {
	view.View
	ID        int  // never 0
	Detached  bool // it has a window of its own
	Highlight []float64
	Pinned    []int   // the objects that stay on top as the rows are zoomed
	Height    float32 // that the user gave a timeline, or 0

	// OnRegion makes a table follow the measured interval, and OnFocus the focus.
	OnRegion, OnFocus bool

	selectionOf int    // the ID of the table whose selected cells the view shows, or 0
	defaultName string // the name of the default view that this is, until the user changes it
	followsPick bool   // the view shows some of its rows, which the user has not chosen
}

// IsTable reports whether the view is an analyzer.
func (v *View) IsTable() bool { return v.Kind != view.Timeline }

// MainGroup is the group that views join unless they have a range of their own.
const MainGroup = 1

// View returns the view with an ID, or nil.
func (t *Trace) View(id int) *View {
	if i := t.index(id); i >= 0 {
		return &t.Views[i]
	}
	return nil
}

func (t *Trace) index(id int) int {
	return slices.IndexFunc(t.Views, func(v View) bool { return v.ID == id })
}

// Timeline returns the timeline that was selected last, or nil if none is shown.
func (t *Trace) Timeline() *View { return t.View(t.timeline) }

// timelinesFirst returns a copy of some views, with the tables after the timelines.
func timelinesFirst(views []View) []View {
	var timelines, tables []View
	for _, v := range views {
		if v.IsTable() {
			tables = append(tables, v)
		} else {
			timelines = append(timelines, v)
		}
	}
	return append(timelines, tables...)
}

// DockedTimelines returns the timelines of the main window.
func (t *Trace) DockedTimelines() []*View { return t.docked(false) }

// DockedTables returns the tables of the main window.
func (t *Trace) DockedTables() []*View { return t.docked(true) }

func (t *Trace) docked(tables bool) (views []*View) {
	for i := range t.Views {
		if v := &t.Views[i]; !v.Hidden && !v.Detached && v.IsTable() == tables {
			views = append(views, v)
		}
	}
	return views
}

// Select makes a view, and its trace, the ones that actions work on.
func (t *Trace) Select(id int) {
	t.model.Current = t
	t.focus(id)
	t.model.OnChange()
}

func (t *Trace) focus(id int) {
	t.Selected = id
	t.isPanelActive = false
	if t.isDockedTable(id) {
		t.revealTabs()
	}
	switch v := t.View(id); {
	case v == nil:
	case !v.IsTable():
		t.timeline = id
	case id == t.Aside:
		t.Panel = "" // a panel would cover the table
	case !v.Detached:
		t.Tab = id
		t.Panel = ""
	}
	t.mendSelection()
}

// ToggleAside moves a table beside the others, or back among them.
func (t *Trace) ToggleAside(id int) {
	if t.Aside == id {
		t.Aside = 0
		t.Select(id)
		return
	}
	// The table that was aside comes to the front, or else the first other table.
	t.Tab = t.Aside
	t.Aside = id
	t.Panel = ""
	others := slices.DeleteFunc(t.DockedTables(), func(v *View) bool { return v.ID == id })
	if t.Tab == WhatWhereTab && len(others) > 0 {
		t.Tab = others[0].ID
	}
	t.Select(id)
}

// mendSelection moves the selection off views that have gone.
func (t *Trace) mendSelection() {
	if v := t.Timeline(); v == nil || v.Hidden {
		t.timeline = 0
		if i := slices.IndexFunc(t.Views, func(v View) bool { return !v.Hidden && !v.IsTable() }); i >= 0 {
			t.timeline = t.Views[i].ID
		}
	}
	if t.View(t.Selected) == nil {
		t.Selected = t.timeline
	}
	if !t.isDockedTable(t.Tab) {
		t.Tab = WhatWhereTab
	}
	if !t.isDockedTable(t.Aside) {
		t.Aside = 0
	}
	if v := t.View(t.Pick.View); v == nil || t.Pick.Row >= t.Info().Count(v.Window.Level) {
		t.Pick = Pick{}
	}
}

func (t *Trace) isDockedTable(id int) bool {
	v := t.View(id)
	return v != nil && v.IsTable() && !v.Hidden && !v.Detached
}

// adopt gives a view its ID and the user's names of rows. A view without a range joins the main group.
func (t *Trace) adopt(v View) View {
	v.ID = t.model.newID()
	if v.Group == 0 && v.From >= v.To {
		v.Group = MainGroup
	}
	for _, other := range t.Views {
		if v.RowNames == nil && other.Window.Level == v.Window.Level {
			v.RowNames = other.RowNames
		}
	}
	t.join(&v)
	t.limitRows(&v)
	return v
}

// join gives a view the range of its group and, unless it has its own, the rows.
func (t *Trace) join(v *View) {
	for _, peer := range t.Views {
		if v.Group == 0 || peer.Group != v.Group || peer.ID == v.ID {
			continue
		}
		v.SetRange(peer.From, peer.To)
		switch {
		case !v.ShowsAllRows(t.Info()) || peer.selectionOf != 0 || peer.IsTable() || peer.followsPick:
		case t.sharesRows(&peer, v):
			v.SetRows(peer.Rows)
			v.Pinned = peer.Pinned
			return
		case t.sharesRanks(v, &peer):
			t.showRanksOf(v, &peer)
			return
		}
	}
}

// FreeGroup returns the number of a group that has no views.
func (t *Trace) FreeGroup() int {
	group := MainGroup
	for _, v := range t.Views {
		group = max(group, v.Group)
	}
	return group + 1
}

// SetGroup links a view to those of a group, or for 0 to none. A table then follows nothing else.
func (t *Trace) SetGroup(id, group int) {
	t.Edit(id, func(v *View) {
		v.Group = group
		v.OnRegion = false
		v.OnFocus = false
	})
}

// regroup links the views of a cfg: those of the whole trace to the main group,
// and the others to those that have the same range.
func (t *Trace) regroup(views []view.View) []view.View {
	groups := map[trace.Span]int{{}: MainGroup}
	for i := range views {
		span := trace.Span{From: views[i].From, To: views[i].To}
		if groups[span] == 0 {
			groups[span] = t.FreeGroup() + len(groups) - 1
		}
		views[i].Group = groups[span]
	}
	return views
}

// Add adds views, and selects the last.
func (t *Trace) Add(views ...view.View) {
	t.change("", func() {
		for _, v := range views {
			v.Name = t.freeName(v.Name)
			added := t.adopt(View{View: v})
			t.Views = append(t.Views, added)
			t.focus(added.ID)
		}
	})
}

func (t *Trace) freeName(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(t.Views, func(v View) bool { return v.Name == free }); n++ {
		free = fmt.Sprint(name, " ", n)
	}
	return free
}

// ShowSelection adds the timeline of a table's selected cells, in place of the one before.
func (t *Trace) ShowSelection(table int, v view.View) {
	t.change("", func() {
		v.Group = t.View(table).Group
		if v.Group == 0 && v.From >= v.To {
			v.Group = MainGroup
		}
		i := slices.IndexFunc(t.Views, func(v View) bool { return v.selectionOf == table })
		if i < 0 {
			added := t.adopt(View{View: v, selectionOf: table})
			t.Views = append(t.Views, added)
			t.timeline = added.ID
			return
		}
		reused := &t.Views[i]
		reused.View = v
		reused.Pinned = nil
		reused.Highlight = nil
		t.join(reused)
		t.timeline = reused.ID
	})
}

// ShowsSelection reports whether a timeline shows the selected cells of a table.
func (t *Trace) ShowsSelection(table int) bool {
	return slices.ContainsFunc(t.Views, func(v View) bool { return v.selectionOf == table })
}

// Delete removes a view.
func (t *Trace) Delete(id int) {
	t.change("", func() { t.Views = slices.DeleteFunc(t.Views, func(v View) bool { return v.ID == id }) })
}

// Move swaps a timeline with the next timeline, or a table with the next table, up (-1) or down (1).
func (t *Trace) Move(id, direction int) {
	i := t.index(id)
	for j := i + direction; 0 <= j && j < len(t.Views); j += direction {
		if t.Views[j].IsTable() == t.Views[i].IsTable() {
			t.change("", func() { t.Views[i], t.Views[j] = t.Views[j], t.Views[i] })
			return
		}
	}
}

// MoveTo puts a view in the place of another, which makes way.
func (t *Trace) MoveTo(id, other int) {
	from, to := t.index(id), t.index(other)
	t.change("", func() {
		moved := t.Views[from]
		t.Views = slices.Insert(slices.Delete(t.Views, from, from+1), to, moved)
	})
}

// Edit changes a view, unless it would then not suit the trace.
func (t *Trace) Edit(id int, edit func(*View)) {
	old := t.View(id)
	if old == nil {
		return
	}
	v := *old
	edit(&v)
	if err := v.Check(t.Info()); err != nil {
		t.model.Refuse(err)
		return
	}
	v.defaultName = ""
	if v.Window.Level != old.Window.Level {
		v.SetRows(v.AllRows(t.Info()))
		v.RowNames = nil
		v.Pinned = nil
		if t.Pick.View == id {
			t.Pick = Pick{}
		}
	}
	if old.ShowsAllRows(t.Info()) && slices.Equal(v.Rows, old.Rows) && v.RowSet != view.EveryRow { // Another filter may use other rows.
		v.SetRows(v.AllRows(t.Info()))
	}
	if v.Group != old.Group {
		t.join(&v)
	}
	t.change("", func() { t.Views[t.index(id)] = v })
}

// ToggleHighlight makes the bursts of a value stand out, or ends that.
func (t *Trace) ToggleHighlight(id int, value float64) {
	t.Edit(id, func(v *View) {
		if i := slices.Index(v.Highlight, value); i >= 0 {
			v.Highlight = slices.Delete(slices.Clone(v.Highlight), i, i+1)
		} else {
			v.Highlight = append(slices.Clip(v.Highlight), value)
		}
	})
}

// RenameRow names an object in every view. An empty name brings back the trace's name.
func (t *Trace) RenameRow(level trace.Level, row int, name string) {
	t.change("", func() {
		for i := range t.Views {
			if v := &t.Views[i]; v.Window.Level == level {
				v.RowNames = With(v.RowNames, row, name)
			}
		}
	})
}

// With returns a copy of a map with one entry set, or for the zero value removed.
func With[K, V comparable](m map[K]V, key K, value V) map[K]V {
	changed := map[K]V{}
	maps.Copy(changed, m)
	var zero V
	if value == zero {
		delete(changed, key)
	} else {
		changed[key] = value
	}
	return changed
}
