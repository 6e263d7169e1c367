package workbench

import (
	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/editor"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// An action is something that the user can do, or a menu of such. In a menu,
// nil is a separator.
type action struct {
	name  string
	keys  string      // such as "Ctrl+U Ctrl+Z"
	needs func() bool // reports whether the action is possible; nil means always
	run   func()
	on    func() bool // reports whether a switch is on; nil for other actions
	items []*action
}

func do(name, keys string, needs func() bool, run func()) *action {
	return &action{name: name, keys: keys, needs: needs, run: run}
}

func menu(name string, items ...*action) *action { return &action{name: name, items: items} }

func (a *action) shows(on func() bool) *action {
	a.on = on
	return a
}

func (a *action) isPossible() bool { return a.needs == nil || a.needs() }
func (a *action) isOn() bool       { return a.on != nil && a.isPossible() && a.on() }

// These methods are the conditions that actions need.
func (w *Workbench) anyTrace() bool    { return w.trace() != nil }
func (w *Workbench) hasTrace() bool    { return w.anyTrace() && w.trace().Snapshot() != nil }
func (w *Workbench) isLoaded() bool    { return w.hasTrace() && w.trace().Snapshot().Complete }
func (w *Workbench) hasView() bool     { return w.view() != nil }
func (w *Workbench) hasTable() bool    { return w.hasView() && w.view().IsTable() }
func (w *Workbench) hasTimeline() bool { return w.timeline() != nil }
func (w *Workbench) hasPick() bool     { return w.hasTrace() && !w.trace().Pick.Burst.Empty() }
func (w *Workbench) canExport() bool   { return w.hasView() && w.isLoaded() }

func (w *Workbench) actions() []*action {
	return []*action{w.fileMenu(), w.editMenu(), w.viewsMenu(), w.timelineMenu(), w.goMenu(), w.diagnoseMenu(), menu("Help",
		do("Command Palette…", "Ctrl+P Ctrl+K", nil, w.palette),
		do("Shortcuts", "F1 ?", nil, w.shortcutSheet),
	)}
}

func (w *Workbench) fileMenu() *action {
	m := w.model
	return menu("File",
		do("Open…", "Ctrl+O", nil, func() { w.open("Open a trace, cfg, profile or session", canOpen) }),
		do("Open Remote…", "Ctrl+Shift+O", nil, w.openRemote),
		do("Open Demo", "", nil, func() { m.OpenFiles([]string{engine.DemoPath}) }),
		do("Restore Last Session", "", nil, w.restoreLastSession),
		do("Recent Sessions…", "Ctrl+Shift+R", nil, w.pickRecentSession),
		nil,
		do("Load Cfg…", "Ctrl+L", w.anyTrace, func() { w.open("Load a cfg", view.IsCfg) }),
		do("Save Cfg…", "Ctrl+S", w.hasView, w.saveCfg),
		do("Save Session…", "Ctrl+Shift+S", w.anyTrace, w.saveSession),
		do("Export Picture…", "Ctrl+E", w.canExport, w.exportPicture),
		do("Export CSV…", "Ctrl+Shift+E", w.canExport, w.exportNumbers),
		do("Cut to the Visible Range…", "Ctrl+X", func() bool { return w.hasTimeline() && w.isLoaded() }, w.cut),
		nil,
		do("Trace Information", "Ctrl+I", w.hasTrace, w.traceInformation),
		do("Next Trace", "Ctrl+Next", w.hasOtherTrace, w.nextTrace),
		do("Unload Trace", "Ctrl+W", w.anyTrace, func() { m.CloseTrace(w.trace()) }),
		do("Reopen Closed Trace", "Ctrl+Shift+T", func() bool { return m.LastClosed() != "" }, m.Reopen),
		do("Reconnect", "", w.isOffline, func() { m.Reconnect(w.trace().Host()) }),
		do("Disconnect", "", isConnected, w.disconnect),
		nil,
		do("Preferences…", "", nil, w.preferences),
		do("Quit", "Ctrl+Q", nil, w.confirmQuit),
	)
}

func (w *Workbench) editMenu() *action {
	canPaste := func() bool { return w.hasView() && w.model.CanPaste() }
	paste := func(name, keys string, parts model.Clip) *action {
		return do(name, keys, canPaste, func() { w.trace().Paste(w.view().ID, parts) })
	}
	return menu("Edit",
		do("Undo", "Ctrl+U Ctrl+Z", w.model.CanUndo, w.model.Undo),
		do("Redo", "Ctrl+R Ctrl+Y", func() bool { return w.hasTrace() && w.trace().CanRedo() }, func() { w.trace().Redo() }),
		nil,
		do("Copy", "Ctrl+C", w.hasView, func() { w.trace().Copy(w.view(), w.picture(w.view()).Legend) }),
		paste("Paste Time and Rows", "Ctrl+V", model.Time|model.Rows),
		menu("Paste", paste("Time", "", model.Time), paste("Duration", "", model.Duration), paste("Rows", "", model.Rows),
			paste("Scale", "", model.Scale), paste("Filter", "", model.Filter)),
		nil,
		do("Find…", "Ctrl+F", w.hasTimeline, w.find),
		do("Find Next", "F3", w.canFindAgain, func() { w.findAgain(false) }),
		do("Find Previous", "Shift+F3", w.canFindAgain, func() { w.findAgain(true) }),
		nil,
		do("Copy What/Where", "Ctrl+Shift+C", w.hasPick, w.copyWhatWhere),
		do("Save What/Where…", "", w.hasPick, w.saveWhatWhere),
	)
}

func (w *Workbench) viewsMenu() *action {
	as := func(name, keys string, kind view.Kind) *action {
		return do(name, keys, w.hasView, func() { w.trace().Add(w.view().As(kind)) })
	}
	return menu("View",
		do("Add View…", "Ctrl+N", w.hasTrace, w.addView),
		do("Formula…", "=", w.hasTrace, w.addFormula),
		do("Derive…", "", w.hasView, w.derive),
		as("Histogram or Profile", "H", view.Histogram),
		as("Statistics", "", view.Statistics),
		do("Control Window", "", w.hasTable, func() { w.trace().Add(w.view().As(view.Timeline)) }),
		nil,
		do("Clone", "Ctrl+D", w.hasView, func() { w.trace().Add(w.view().View) }),
		do("Rename…", "F2", w.hasView, w.rename),
		do("Apply to Another Trace…", "", func() bool { return w.hasView() && w.hasOtherTrace() }, w.applyElsewhere),
		do("Delete", "Ctrl+Delete", w.hasView, func() { w.trace().Delete(w.view().ID) }),
		do("Views Not Restored…", "", w.hasUnrestored, w.listUnrestored),
		nil,
		w.toggle("Hide", "", w.view, func(v *model.View) *bool { return &v.Hidden }),
		w.toggle("Own Window", "", w.view, func(v *model.View) *bool { return &v.Detached }),
		do("Beside the Other Tables", "", w.hasTable, func() { w.trace().ToggleAside(w.view().ID) }).
			shows(func() bool { return w.trace().Aside == w.view().ID }),
		do("Linked", "L", w.hasView, w.toggleLink).shows(func() bool { return w.view().Group != 0 }),
		do("Move Up", "Alt+Up", w.hasView, func() { w.trace().Move(w.view().ID, -1) }),
		do("Move Down", "Alt+Down", w.hasView, func() { w.trace().Move(w.view().ID, 1) }),
		do("Select Next View", "]", w.hasView, func() { w.selectNeighbour(1) }),
		do("Select Previous View", "[", w.hasView, func() { w.selectNeighbour(-1) }),
	)
}

func (w *Workbench) timelineMenu() *action {
	paint := menu("Paint As")
	draw := menu("Drawmode")
	levels := menu("Level")
	units := menu("Time Unit")
	for mode, name := range editor.ColorModes {
		paint.items = append(paint.items, option(w, name, timeline.ColorMode(mode), func(s *timeline.Style) []*timeline.ColorMode {
			return []*timeline.ColorMode{&s.Colors}
		}))
	}
	for _, mode := range editor.DrawModes {
		draw.items = append(draw.items, option(w, mode.String(), mode, func(s *timeline.Style) []*timeline.DrawMode {
			return []*timeline.DrawMode{&s.TimeMode, &s.RowMode}
		}))
	}
	for l := range trace.Level(trace.NumLevels) {
		exists := func() bool { return w.hasView() && w.trace().Info().Count(l) > 0 }
		levels.items = append(levels.items, do(editor.LevelName(l), "", exists, func() { w.trace().Fold(w.view().ID, l) }).
			shows(func() bool { return w.view().Window.Level == l }))
	}
	for _, unit := range model.TimeUnits {
		units.items = append(units.items, do(unitName(unit), "", nil, func() { w.model.EditPrefs(func(p *model.Prefs) { p.Unit = unit }) }).
			shows(func() bool { return w.model.Prefs.Unit == unit }))
	}
	return menu("Timeline",
		paint, draw,
		w.toggle("Message Lines", "M", w.timeline, func(v *model.View) *bool { return &v.Style.Messages }),
		w.toggle("Event Flags", "E", w.timeline, func(v *model.View) *bool { return &v.Style.Flags }),
		w.summary("Stacked", "K", false), w.summary("Minimum, Mean and Maximum", "B", true),
		w.toggle("Fit Scale", "", w.timeline, func(v *model.View) *bool { return &v.Style.Fit }),
		do("Legend…", "", w.hasTimeline, w.listLegend),
		do("Event Types…", "", w.hasView, func() { w.editor(w.view()).ListEventTypes() }),
		units,
		nil,
		levels, w.fold("Fold Rows", "<", 1), w.fold("Unfold Rows", ">", -1),
		do("Select Rows…", "R", w.hasView, func() { w.editor(w.view()).PickRows() }),
		do("Sort Rows…", "", func() bool { return w.hasTimeline() && w.isLoaded() }, w.sortRows),
		do("All Rows", "Shift+Home", w.hasView, func() { w.trace().ShowRows(w.view().ID, nil) }),
	)
}

func (w *Workbench) goMenu() *action {
	arm := func(name, keys string, tool pane.Tool) *action {
		on := func() bool { return w.env.Tool == tool }
		return do(name, keys, w.hasTimeline, func() {
			if on() {
				w.env.Arm(pane.Zoom)
			} else {
				w.env.Arm(tool)
			}
		}).shows(on)
	}
	speeds := menu("Speed")
	for _, speed := range []float64{0.25, 0.5, 1, 2, 4, 8} {
		speeds.items = append(speeds.items, do(speedName(speed), "", nil, func() { w.player.speed = speed }).
			shows(func() bool { return w.player.speed == speed }))
	}
	return menu("Go",
		do("Zoom In", "W +", w.hasTimeline, func() { w.zoom(1 / zoomStep) }),
		do("Zoom Out", "S -", w.hasTimeline, func() { w.zoom(zoomStep) }),
		do("Fit Time", "0", w.hasTimeline, func() { w.showTime(w.trace().Whole(), "") }),
		do("Fit Selection", "F", w.hasSelection, w.fitSelection),
		arm("Zoom into New View", "N", pane.ZoomIntoNew),
		arm("Measure", "Ctrl+T", pane.Measure),
		nil,
		menu("Move",
			do("Left", "A Left", w.hasView, func() { w.move(-1, 0) }), do("Right", "D Right", w.hasView, func() { w.move(1, 0) }),
			do("Up", "Up", w.hasView, func() { w.move(0, -1) }), do("Down", "Down", w.hasView, func() { w.move(0, 1) }),
			do("Page Up", "Prior", w.hasView, func() { w.page(-1) }), do("Page Down", "Next", w.hasView, func() { w.page(1) }),
		),
		do("Previous Burst", ",", w.hasPick, func() { w.stepBurst(-1) }),
		do("Next Burst", ".", w.hasPick, func() { w.stepBurst(1) }),
		nil,
		do("Play", "Space", w.hasTimeline, w.togglePlay).shows(w.player.isPlaying),
		do("Step Back", "Shift+Left", w.hasTimeline, func() { w.step(-1) }),
		do("Step Forward", "Shift+Right", w.hasTimeline, func() { w.step(1) }),
		do("To Start", "Home", w.hasView, func() { w.toEdge(-1) }),
		do("To End", "End", w.hasView, func() { w.toEdge(1) }),
		speeds,
	)
}

func (w *Workbench) diagnoseMenu() *action {
	canWait := func() bool { return w.hasTrace() && w.trace().CanWait() }
	return menu("Diagnose", append(w.panelActions(),
		nil,
		do("Wait States", "", canWait, func() { w.trace().ShowWaits() }),
		do("Draw the Critical Path", "C", canWait, func() { w.trace().ToggleCriticalPath() }).shows(func() bool { return w.trace().ShowsCriticalPath() }),
		do("Source Folder…", "", nil, w.chooseSourceFolder),
		nil,
		do("Scaling Study…", "", nil, w.studyScaling),
		do("Compare Runs…", "", nil, w.compare),
	)...)
}

// summary returns the switch between a timeline's rows and one way to sum them up.
func (w *Workbench) summary(name, keys string, spread bool) *action {
	on := func() bool { return w.timeline().Stacked && w.timeline().Spread == spread }
	return do(name, keys, w.hasTimeline, func() {
		turnOn := !on()
		w.trace().Edit(w.timeline().ID, func(v *model.View) {
			v.Stacked = turnOn
			v.Spread = turnOn && spread
		})
	}).shows(on)
}

// toggle returns the switch of a setting of the selected view or timeline.
func (w *Workbench) toggle(name, keys string, target func() *model.View, setting func(*model.View) *bool) *action {
	return do(name, keys, func() bool { return target() != nil }, func() {
		w.trace().Edit(target().ID, func(v *model.View) { *setting(v) = !*setting(v) })
	}).shows(func() bool { return *setting(target()) })
}

// option returns the action that gives some settings of the timeline one value.
func option[T comparable](w *Workbench, name string, value T, settings func(*timeline.Style) []*T) *action {
	return do(name, "", w.hasTimeline, func() {
		w.trace().Edit(w.timeline().ID, func(v *model.View) {
			for _, setting := range settings(&v.Style) {
				*setting = value
			}
		})
	}).shows(func() bool { return *settings(&w.timeline().Style)[0] == value })
}
