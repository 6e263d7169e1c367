package workbench

import (
	"strconv"

	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A panel is a tab of the diagnosis.
type panel struct {
	id      model.Panel // sessions store the id, so it never changes
	title   string
	newPane func(*Workbench, *model.Trace) pane.Pane
}

// panels lists the panels. A row here gives a panel its tab, its menu item, a
// key from 1 to 9, and its place in sessions.
func panels() []panel {
	return []panel{
		{model.DiagnosisPanel, "Diagnosis", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewDiagnosis(t) }},
		{"callTree", "Call Tree", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewCallTree(t) }},
		{model.SourcePanel, "Source", func(w *Workbench, t *model.Trace) pane.Pane {
			return w.env.NewSource(t, func() { w.perform(w.act.sourceFolder) })
		}},
		{model.MomentPanel, "Moment", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewMoment(t) }},
		{"regions", "Regions", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewRegions(t) }},
	}
}

// panelActions returns an action that shows each panel.
func (w *Workbench) panelActions() []*action {
	var actions []*action
	for i, p := range panels() {
		show := do(p.title, strconv.Itoa(i+1), w.hasTrace, func() { w.trace().ShowPanel(p.id) })
		actions = append(actions, show.shows(func() bool { return w.trace().Panel == p.id }))
	}
	return actions
}
