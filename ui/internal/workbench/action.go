package workbench

import "github.com/prvlens/prvlens/ui/internal/model"

// An action is something that the user can do, or a menu of such. In a menu,
// nil is a separator.
type action struct {
	name  string
	keys  string      // such as "Ctrl+U Ctrl+Z"
	needs func() bool // reports whether the action is possible; nil means always
	run   func()
	on    func() bool // reports whether a switch is on; nil for other actions
	items []*action

	// listed reports whether the menu bar has the action now; nil means always. Its keys work in any case.
	listed func() bool
}

func do(name, keys string, needs func() bool, run func()) *action {
	return &action{name: name, keys: keys, needs: needs, run: run}
}

func menu(name string, items ...*action) *action { return &action{name: name, items: items} }

func (a *action) shows(on func() bool) *action {
	a.on = on
	return a
}

// rare keeps an action out of the menu bar while it is not possible.
func (a *action) rare() *action {
	a.listed = a.isPossible
	return a
}

func (a *action) isListed() bool   { return a.listed == nil || a.listed() }
func (a *action) isPossible() bool { return a.needs == nil || a.needs() }
func (a *action) isOn() bool       { return a.on != nil && a.isPossible() && a.on() }

// These methods are the conditions that actions need.
func (w *Workbench) anyTrace() bool    { return w.trace() != nil }
func (w *Workbench) hasTrace() bool    { return w.anyTrace() && w.trace().Snapshot() != nil }
func (w *Workbench) isLoaded() bool    { return w.hasTrace() && w.trace().Snapshot().Complete }
func (w *Workbench) hasView() bool     { return w.view() != nil }
func (w *Workbench) hasTable() bool    { return w.hasView() && w.view().IsTable() }
func (w *Workbench) hasTimeline() bool { return w.timeline() != nil }
func (w *Workbench) hasPick() bool     { return w.hasTrace() && !model.IsEmpty(w.trace().Pick.Burst) }
func (w *Workbench) hasLink() bool     { return w.hasTrace() && w.trace().Pick.Link.IsThread }
func (w *Workbench) canExport() bool   { return w.isLoaded() && w.hasActive() }
func (w *Workbench) hasActive() bool   { return w.hasView() || w.hasTrace() && w.trace().IsPanelActive() }

// mayHaveLinks reports whether the trace may have launches, or a profiler's arrows.
func (w *Workbench) mayHaveLinks() bool { return w.hasTrace() && w.trace().Info().TypesByThread != nil }
