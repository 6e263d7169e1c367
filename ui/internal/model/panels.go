package model

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// WhatWhereTab is the tab of What/Where. The tab of a table is its ID.
const WhatWhereTab = 0

// A Panel names a tab of the diagnosis. Sessions store the name.
type Panel string

// These are the panels that the model itself must know. The workbench lists all.
const (
	DiagnosisPanel Panel = "diagnosis"
	SourcePanel    Panel = "source"
	MomentPanel    Panel = "moment"
)

// PanelSettings holds what the panels are set to show.
type PanelSettings struct {
	// Findings is the scope of the diagnosis and the regions. Profile is that of the call tree and the source.
	Findings, Profile Scope

	Browser profile.Browser
	Line    run.Line // the place in the source; with no number, the file's costliest
}

// EditPanels changes the settings of the panels.
func (t *Trace) EditPanels(change func(*PanelSettings)) {
	change(&t.PanelSettings)
	t.model.OnChange()
}

// ShowPanel brings a panel to the front, or for "" What/Where.
func (t *Trace) ShowPanel(panel Panel) {
	t.Tab = WhatWhereTab
	t.Panel = panel
	t.model.Current = t
	t.focus(t.timeline)
	t.revealTabs()
	t.ActivatePanel()
}

// ActivatePanel makes the panel in front the thing that is exported, copied or maximised.
func (t *Trace) ActivatePanel() {
	t.isPanelActive = true
	t.model.OnChange()
}

// IsPanelActive reports whether the user works on the panel in front, and not on the selected view.
func (t *Trace) IsPanelActive() bool { return t.isPanelActive && t.Panel != "" }

// ShowSource brings a line of the source to the front.
func (t *Trace) ShowSource(line run.Line) {
	t.PanelSettings.Line = line
	t.ShowPanel(SourcePanel)
}

// Covered returns the time of a scope. That of the focus is empty until it is known.
func (t *Trace) Covered(scope Scope) trace.Span {
	switch {
	case scope == FocusRange:
		return t.Focus.Span()
	case scope == MeasuredRegion && !IsEmpty(t.Region):
		return t.Region
	case scope != WholeTrace && t.Timeline() != nil:
		return t.Range(t.Timeline())
	}
	return t.Whole()
}

// threadTimeline returns the timeline that best shows what a thread does: the
// first with named values. If no timeline shows threads, it returns the selected timeline.
func (t *Trace) threadTimeline() *View {
	views := slices.DeleteFunc(t.DockedTimelines(), func(v *View) bool { return v.Window.Level != trace.Thread || v.Stacked || v.Unfolded })
	if len(views) == 0 {
		return t.Timeline()
	}
	return MostTelling(views)
}

// MostTelling returns the first of some timelines that has named values, or else
// the first of all. It returns nil for an empty list.
func MostTelling(timelines []*View) *View {
	for _, v := range timelines {
		if v.Style.Colors == timeline.Code && !v.Unfolded {
			return v
		}
	}
	if len(timelines) == 0 {
		return nil
	}
	return timelines[0]
}

// Reveal marks a thread's burst at the start of a span, and zooms to that
// unless it is empty. It leaves the tabs as they are.
func (t *Trace) Reveal(thread int, s trace.Span) {
	v := t.threadTimeline()
	if v == nil || v.Window.Level.IsResource() {
		t.model.Say("No timeline of threads or tasks is shown.")
		return
	}
	if !IsEmpty(s) {
		// The view shows a little more of what led to the span than of what followed.
		const widening, centre = 3, 0.6
		t.Zoom(v.ID, Zoom{Span: Scaled(s, widening, centre)})
	}
	tab, panel := t.Tab, t.Panel
	t.GoTo(v.ID, t.Info().Containing(trace.Thread, thread, v.Window.Level), s.From)
	t.Tab, t.Panel = tab, panel
	if t.Maximised == TabsMaximised {
		t.Maximised = NothingMaximised
	}
	t.focus(t.timeline)
	t.ActivatePanel()
}

// ShowTime zooms the selected timeline to a span.
func (t *Trace) ShowTime(s trace.Span) {
	if v := t.Timeline(); v != nil {
		t.Zoom(v.ID, Zoom{Span: s})
	}
}

// Quietly makes some changes without telling of them. The caller must then call [Model.OnChange].
func (t *Trace) Quietly(change func()) {
	onChange := t.model.OnChange
	t.model.OnChange = func() {}
	defer func() { t.model.OnChange = onChange }()
	change()
}

// CanWait reports whether the trace has what waits and a critical path are found from.
func (t *Trace) CanWait() bool { return slices.Contains(t.Info().EventTypes, diagnosis.CriticalType) }

// ShowsCriticalPath reports whether the critical path is drawn over some timeline.
func (t *Trace) ShowsCriticalPath() bool {
	return slices.ContainsFunc(t.Views, func(v View) bool { return v.Trail != 0 })
}

// ToggleCriticalPath draws the critical path over all timelines, or over none.
func (t *Trace) ToggleCriticalPath() {
	var trail uint32
	if !t.ShowsCriticalPath() {
		trail = diagnosis.CriticalType
	}
	t.change("", func() {
		for i := range t.Views {
			if v := &t.Views[i]; !v.IsTable() {
				v.Trail = trail
			}
		}
	})
}

// ShowWaits selects the timeline of the wait states, which it adds if there is none.
func (t *Trace) ShowWaits() {
	offers := view.Builtins()
	waits := slices.IndexFunc(offers, func(o view.Offer) bool { return o.Name == "waits" })
	o := offers[waits]
	if i := slices.IndexFunc(t.Views, func(v View) bool { return v.Name == o.Title && !v.Hidden }); i >= 0 {
		t.Select(t.Views[i].ID)
	} else {
		t.AddOffer(o)
	}
}
