package pane

import (
	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/ui/internal/calltree"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// CallTree is the tab that browses the profile of a span.
type CallTree struct {
	panel[profile.Profile]
	Browser *calltree.Browser
}

// NewCallTree returns the tab of a trace.
func (e *Env) NewCallTree(t *model.Trace) *CallTree {
	c := &CallTree{Browser: calltree.New(&t.PanelSettings.Browser, func() { e.Model.OnChange() }, e.hint)}
	c.init(e, t, c.Browser.Split, (*engine.Snapshot).Profile, c.Sync)
	return c
}

// Busy implements [Pane].
func (c *CallTree) Busy() bool { return c.panel.Busy() || c.Browser.Busy() }

// Sync implements [Pane].
func (c *CallTree) Sync() {
	c.Bar.Set(append([]kit.Field{c.scopeField(profileScope)}, c.Browser.Fields()...))
	c.Browser.Show(c.askOver(c.trace.PanelSettings.Profile))
	c.setCaption(calltree.Rule + " · " + c.covered())
}
