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
	c.init(e, t, c.Browser.Split, e.profileFuture(t))
	return c
}

type profileFuture = kit.Future[spanQuestion, *profile.Profile]

// profileFuture returns the future that a trace's call tree and source share, since a large profile takes minutes.
func (e *Env) profileFuture(t *model.Trace) *profileFuture {
	if e.profiles == nil {
		e.profiles = map[*model.Trace]*profileFuture{}
	}
	if e.profiles[t] == nil {
		e.profiles[t] = newSpanFuture((*engine.Snapshot).Profile, func() { e.Model.OnChange() })
	}
	return e.profiles[t]
}

// Stop implements [Pane].
func (c *CallTree) Stop() {
	c.panel.Stop()
	delete(c.env.profiles, c.trace)
}

// Busy implements [Pane].
func (c *CallTree) Busy() bool { return c.panel.Busy() || c.Browser.Busy() }

// Sync implements [Pane].
func (c *CallTree) Sync() {
	c.Bar.Set(append([]kit.Field{c.scopeField(profileScope)}, c.Browser.Fields()...))
	c.Browser.Show(c.askOver(c.trace.PanelSettings.Profile))
	c.setCaption(calltree.Rule, c.covered())
}
