package model

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/app/view"
)

// wantDefaults makes the trace open with the views that suit it.
func (t *Trace) wantDefaults() { t.addedDefaults = map[string]bool{} }

// addDefaults makes the default views match what has loaded so far. A runtime's
// first event may come late in a trace.
func (t *Trace) addDefaults() {
	if t.addedDefaults == nil {
		return
	}
	defaults := view.Defaults(t.Info())
	isOutdated := func(v View) bool {
		isItsOffer := func(o view.Offer) bool { return o.Name == v.defaultName }
		return v.defaultName != "" && !slices.ContainsFunc(defaults, isItsOffer)
	}
	for _, v := range t.Views {
		if isOutdated(v) { // It may suit the trace again when more has loaded.
			delete(t.addedDefaults, v.defaultName)
		}
	}
	t.Views = slices.DeleteFunc(slices.Clone(t.Views), isOutdated)
	for _, o := range defaults {
		if t.addedDefaults[o.Name] {
			t.renewDefault(o)
			continue
		}
		v, _, err := o.View(t.Info())
		if err != nil {
			continue
		}
		t.addedDefaults[o.Name] = true
		t.Views = append(t.Views, t.adopt(View{View: v, defaultName: o.Name}))
	}
	if !t.CanUndo() { // a timeline that comes late joins the other timelines
		t.Views = timelinesFirst(t.Views)
	}
	if !t.CanUndo() && t.Info().TypesByThread != nil {
		t.arrangeDefaults(defaults)
	}
	t.mendSelection()
	t.showTables()
}

// arrangeDefaults puts the default views of a profiler's trace in their order, since its streams load
// after its hosts. They get more of the height, unless the user has divided that.
func (t *Trace) arrangeDefaults(defaults []view.Offer) {
	position := func(v View) int {
		return slices.IndexFunc(defaults, func(o view.Offer) bool { return o.Name == v.defaultName })
	}
	slices.SortStableFunc(t.Views, func(a, b View) int { return cmp.Compare(position(a), position(b)) })
	if t.Layout == defaultTraceLayout {
		t.Layout.Timelines = deviceTimelinesShare
	}
}

// renewDefault gives a default view of a run on GPUs the event types that have loaded since it was made.
func (t *Trace) renewDefault(o view.Offer) {
	i := slices.IndexFunc(t.Views, func(v View) bool { return v.defaultName == o.Name })
	if i < 0 || t.Info().TypesByThread == nil {
		return
	}
	fresh, _, err := o.View(t.Info())
	if err != nil {
		return
	}
	v := &t.Views[i]
	if v.followsPick || v.ShowsAllRows(t.Info()) || v.Window.Level != fresh.Window.Level {
		v.SetRows(fresh.Rows)
	}
	v.Window = fresh.Window
	v.RowSet = fresh.RowSet
	v.Table.Data = fresh.Table.Data
	t.limitRows(v)
}

// showTables puts the first table beside the last, unless the user has begun to work.
func (t *Trace) showTables() {
	tables := t.DockedTables()
	hasBegun := t.Pick.View != 0 || t.CanUndo()
	if len(tables) == 0 || hasBegun {
		return
	}
	if t.Panel == "" {
		t.Tab = tables[0].ID
	}
	t.Aside = 0
	if len(tables) > 1 {
		t.Aside = tables[len(tables)-1].ID
	}
}
