package workbench

import (
	"strconv"

	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A panel is a tab of the diagnosis.
type panel struct {
	tab  int
	name string
	make func(*Workbench, *model.Trace) pane.Pane
}

// panels lists them for the drawer, the menu and the keys 1 to 9.
func panels() []panel {
	return []panel{
		{model.DiagnosisTab, "Diagnosis", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewDiagnosis(t) }},
		{model.CallTreeTab, "Call Tree", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewCallTree(t) }},
		{model.SourceTab, "Source", func(w *Workbench, t *model.Trace) pane.Pane {
			return w.env.NewSource(t, func() { w.perform("Source Folder…") })
		}},
		{model.MomentTab, "Moment", func(w *Workbench, t *model.Trace) pane.Pane { return w.env.NewMoment(t) }},
	}
}

// panelActions returns an action that shows each panel.
func (w *Workbench) panelActions() (actions []*action) {
	for i, p := range panels() {
		show := do(p.name, strconv.Itoa(i+1), w.hasTrace, func() { w.trace().ShowTab(p.tab) })
		actions = append(actions, show.shows(func() bool { return w.trace().Tab == p.tab }))
	}
	return actions
}
