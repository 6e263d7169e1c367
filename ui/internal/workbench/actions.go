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

// namedActions holds the actions that buttons and context menus offer too. Each is made with its menu.
type namedActions struct {
	// These are in the File menu.
	open, openRemote, restoreLast, record, attach, loadCfg, saveCfg      *action
	exportFigure, exportCSV, information, close, reopen, reconnect, quit *action

	// These are in the Edit menu.
	undo, redo, copy, paste, find, copyWhatWhere, saveWhatWhere *action

	// These are in the View menu.
	addView, formula, histogram, statistics, controlWindow, clone, rename  *action
	delete, unrestored, hide, ownWindow, aside, linked, maximise, foldTabs *action

	// These are in the Timeline menu.
	paintAs, drawMode, messageLines, eventFlags, stacked, spread, legend *action
	level, fold, unfold, selectRows, sortRows, allRows                   *action

	// These are in the Go menu.
	fitTime, zoomIntoNew, measure, play, stepBack, stepForward, toStart *action
	toEnd, speed, addMarker, followLink                                 *action

	// These are in the Diagnose menu.
	sourceFolder *action

	// This is in the Help menu.
	openDemo *action
}

// menuBar makes all actions, and returns the menus that hold them.
func (w *Workbench) menuBar() []*action {
	return []*action{w.fileMenu(), w.editMenu(), w.viewsMenu(), w.timelineMenu(), w.goMenu(), w.diagnoseMenu(), w.helpMenu()}
}

func (w *Workbench) fileMenu() *action {
	a := &w.act
	m := w.model
	a.open = do("Open…", "Ctrl+O", nil, func() { w.open("Open a trace, cfg, profile or session", canOpen) })
	a.openRemote = do("Open on a Cluster…", "Ctrl+Shift+O", nil, w.openRemote)
	a.record = do("Record…", "Ctrl+Shift+N", nil, w.askToRecord)
	a.attach = do("Attach…", "Ctrl+Shift+A", nil, func() { w.pickJob("") })
	a.restoreLast = do("Restore Last Session", "", nil, w.restoreLastSession)
	a.restoreLast.listed = func() bool { return !w.anyTrace() }
	a.loadCfg = do("Load Cfg…", "Ctrl+L", w.anyTrace, func() { w.open("Load a cfg", view.IsCfg) })
	a.saveCfg = do("Save Cfg…", "Ctrl+S", w.hasView, w.saveCfg)
	a.exportFigure = do("Export Figure…", "Ctrl+E", w.canExport, w.exportFigure)
	a.exportCSV = do("Export CSV…", "Ctrl+Shift+E", w.canExport, w.exportCSV)
	a.information = do("Trace Information", "Ctrl+I", w.hasTrace, w.traceInformation)
	a.close = do("Close Trace", "Ctrl+W", w.anyTrace, func() { m.CloseTrace(w.trace()) })
	a.reopen = do("Reopen Closed Trace", "Ctrl+Shift+T", func() bool { return m.LastClosed() != "" }, m.Reopen).rare()
	a.reconnect = do("Reconnect", "", w.isOffline, func() { m.Reconnect(w.trace().Host()) }).rare()
	a.quit = do("Quit", "Ctrl+Q", nil, w.confirmQuit)

	return menu("File",
		a.open,
		a.openRemote,
		a.restoreLast,
		do("Recent Sessions…", "Ctrl+Shift+R", nil, w.pickRecentSession),
		nil,
		a.record,
		a.attach,
		nil,
		a.loadCfg,
		a.saveCfg,
		do("Save Session…", "Ctrl+Shift+S", w.anyTrace, w.saveSession),
		a.exportFigure,
		a.exportCSV,
		do("Report…", "Ctrl+Shift+P", w.isLoaded, w.askForReport),
		do("Cut to the Visible Range…", "Ctrl+X", func() bool { return w.hasTimeline() && w.isLoaded() }, w.cut),
		nil,
		a.information,
		do("Reload Trace", "F5", w.hasTrace, func() { w.trace().Reload() }),
		do("Next Trace", "Ctrl+Next", w.hasOtherTrace, w.nextTrace).rare(),
		a.close,
		a.reopen,
		a.reconnect,
		do("Disconnect", "", isConnected, w.disconnect).rare(),
		nil,
		do("Preferences…", "", nil, w.preferences),
		a.quit,
	)
}

func (w *Workbench) editMenu() *action {
	a := &w.act
	canPaste := func() bool { return w.hasView() && w.model.CanPaste() }
	paste := func(name, keys string, parts model.Clip) *action {
		return do(name, keys, canPaste, func() { w.trace().Paste(w.view().ID, parts) })
	}
	a.undo = do("Undo", "Ctrl+U Ctrl+Z", w.model.CanUndo, w.model.Undo)
	a.redo = do("Redo", "Ctrl+R Ctrl+Y", func() bool { return w.hasTrace() && w.trace().CanRedo() }, func() { w.trace().Redo() })
	a.copy = do("Copy", "Ctrl+C", w.hasActive, w.copy)
	a.paste = menu("Paste", paste("Time", "", model.Time), paste("Duration", "", model.Duration), paste("Rows", "", model.Rows),
		paste("Scale", "", model.Scale), paste("Filter", "", model.Filter))
	a.find = do("Find…", "Ctrl+F", w.hasTimeline, w.find)
	a.copyWhatWhere = do("Copy What/Where", "Ctrl+Shift+C", w.hasPick, w.copyWhatWhere)
	a.saveWhatWhere = do("Save What/Where…", "", w.hasPick, w.saveWhatWhere)

	return menu("Edit",
		a.undo,
		a.redo,
		nil,
		a.copy,
		paste("Paste Time and Rows", "Ctrl+V", model.Time|model.Rows),
		a.paste,
		nil,
		a.find,
		do("Find Next", "F3", w.canFindAgain, func() { w.findAgain(false) }),
		do("Find Previous", "Shift+F3", w.canFindAgain, func() { w.findAgain(true) }),
		nil,
		a.copyWhatWhere,
		a.saveWhatWhere,
	)
}

func (w *Workbench) viewsMenu() *action {
	a := &w.act
	as := func(name, keys string, kind view.Kind) *action {
		return do(name, keys, w.hasView, func() { w.trace().Add(w.view().As(kind)) })
	}
	a.addView = do("Add View…", "Ctrl+N", w.hasTrace, w.addView)
	a.formula = do("Formula…", "=", w.hasTrace, w.addFormula)
	a.histogram = as("Histogram or Profile", "H", view.Histogram)
	a.statistics = as("Statistics", "", view.Statistics)
	a.controlWindow = do("Control Window", "", w.hasTable, func() { w.trace().Add(w.view().As(view.Timeline)) })
	a.clone = do("Clone", "Ctrl+D", w.hasView, func() { w.trace().Add(w.view().View) })
	a.rename = do("Rename…", "F2", w.hasView, w.rename)
	a.delete = do("Delete", "Ctrl+Delete", w.hasView, func() { w.trace().Delete(w.view().ID) })
	a.unrestored = do("Views Not Restored…", "", w.hasUnrestored, w.listUnrestored).rare()
	a.hide = w.toggle("Hide", "", w.view, func(v *model.View) *bool { return &v.Hidden })
	a.ownWindow = w.toggle("Own Window", "", w.view, func(v *model.View) *bool { return &v.Detached })
	a.aside = do("Beside the Other Tables", "", w.hasTable, func() { w.trace().ToggleAside(w.view().ID) }).
		shows(func() bool { return w.trace().Aside == w.view().ID })
	a.linked = do("Linked", "L", w.hasView, w.toggleLink).shows(func() bool { return w.view().Group != 0 })
	a.maximise = do("Maximise", "X", w.hasTrace, func() { w.trace().ToggleMaximised() }).
		shows(func() bool { return w.trace().Maximised != model.NothingMaximised })
	a.foldTabs = do("Fold the Tabs Away", "Ctrl+J", w.hasTrace, func() { w.trace().FoldTabs(!areTabsFolded(w.trace())) }).
		shows(func() bool { return areTabsFolded(w.trace()) })

	return menu("View",
		a.addView,
		a.formula,
		do("Derive…", "", w.hasView, w.derive),
		a.histogram,
		a.statistics,
		a.controlWindow,
		nil,
		a.clone,
		a.rename,
		do("Apply to Another Trace…", "", func() bool { return w.hasView() && w.hasOtherTrace() }, w.applyElsewhere).rare(),
		a.delete,
		a.unrestored,
		nil,
		a.hide,
		a.ownWindow,
		a.aside,
		a.linked,
		menu("Layout",
			a.maximise,
			a.foldTabs,
			do("Fold the Sidebar Away", "Ctrl+B", w.anyTrace, w.toggleSidebar).shows(func() bool { return w.model.Layout.HidesSidebar }),
			do("Equal Heights", "", w.hasTimeline, w.shareHeights),
			do("Move Up", "Alt+Up", w.hasView, func() { w.trace().Move(w.view().ID, -1) }),
			do("Move Down", "Alt+Down", w.hasView, func() { w.trace().Move(w.view().ID, 1) }),
		),
		do("Select Next View", "]", w.hasView, func() { w.selectNeighbour(1) }),
		do("Select Previous View", "[", w.hasView, func() { w.selectNeighbour(-1) }),
	)
}

func (w *Workbench) timelineMenu() *action {
	a := &w.act
	a.paintAs = menu("Paint As")
	a.drawMode = menu("Draw Mode")
	a.level = menu("Level")
	units := menu("Time Unit")
	for mode, name := range editor.ColorModes {
		a.paintAs.items = append(a.paintAs.items, option(w, name, timeline.ColorMode(mode), func(s *timeline.Style) []*timeline.ColorMode {
			return []*timeline.ColorMode{&s.Colors}
		}))
	}
	for _, mode := range editor.DrawModes {
		a.drawMode.items = append(a.drawMode.items, option(w, mode.String(), mode, func(s *timeline.Style) []*timeline.DrawMode {
			return []*timeline.DrawMode{&s.TimeMode, &s.RowMode}
		}))
	}
	for l := range trace.Level(trace.NumLevels) {
		exists := func() bool { return w.hasView() && w.trace().Info().Count(l) > 0 }
		a.level.items = append(a.level.items, do(editor.LevelName(l), "", exists, func() { w.trace().Fold(w.view().ID, l) }).
			shows(func() bool { return w.view().Window.Level == l }))
	}
	for _, unit := range model.TimeUnits {
		units.items = append(units.items, do(unitName(unit), "", nil, func() { w.model.EditPrefs(func(p *model.Prefs) { p.Unit = unit }) }).
			shows(func() bool { return w.model.Prefs.Unit == unit }))
	}
	a.messageLines = w.toggle("Message Lines", "M", w.timeline, func(v *model.View) *bool { return &v.Style.Messages })
	a.eventFlags = w.toggle("Event Flags", "E", w.timeline, func(v *model.View) *bool { return &v.Style.Flags })
	a.stacked = w.summary("Stacked", "K", false)
	a.spread = w.summary("Minimum, Mean and Maximum", "B", true)
	a.legend = do("Legend…", "", func() bool { return w.hasTimeline() && !w.timeline().Unfolded }, w.listLegend)
	a.fold = w.fold("Fold Rows", "<", 1)
	a.unfold = w.fold("Unfold Rows", ">", -1)
	a.selectRows = do("Select Rows…", "R", w.hasView, func() { w.editor(w.view()).PickRows() })
	a.sortRows = do("Sort Rows…", "", func() bool { return w.hasTimeline() && w.isLoaded() }, w.sortRows)
	a.allRows = do("All Rows", "Shift+Home", w.hasView, func() { w.trace().ShowRows(w.view().ID, nil) })

	return menu("Timeline",
		a.paintAs, a.drawMode,
		a.messageLines,
		a.eventFlags,
		a.stacked, a.spread,
		w.toggle("Fit Scale", "", w.timeline, func(v *model.View) *bool { return &v.Style.Fit }),
		a.legend,
		do("Event Types…", "", w.hasView, func() { w.editor(w.view()).ListEventTypes() }),
		units,
		nil,
		a.level, a.fold, a.unfold,
		a.selectRows,
		a.sortRows,
		a.allRows,
	)
}

func (w *Workbench) goMenu() *action {
	a := &w.act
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
	a.speed = menu("Speed")
	for _, speed := range []float64{0.25, 0.5, 1, 2, 4, 8} {
		a.speed.items = append(a.speed.items, do(speedName(speed), "", nil, func() { w.player.speed = speed }).
			shows(func() bool { return w.player.speed == speed }))
	}
	a.fitTime = do("Fit Time", "0", w.hasTimeline, func() { w.showTime(w.trace().Whole(), "") })
	a.zoomIntoNew = arm("Zoom into New View", "N", pane.ZoomIntoNew)
	a.measure = arm("Measure", "Ctrl+T", pane.Measure)
	a.play = do("Play", "Space", w.hasTimeline, w.togglePlay).shows(w.player.isPlaying)
	a.stepBack = do("Step Back", "Shift+Left", w.hasTimeline, func() { w.step(-1) })
	a.stepForward = do("Step Forward", "Shift+Right", w.hasTimeline, func() { w.step(1) })
	a.toStart = do("To Start", "Home", w.hasView, func() { w.toEdge(-1) })
	a.toEnd = do("To End", "End", w.hasView, func() { w.toEdge(1) })
	a.addMarker = do("Add Marker…", "T", w.hasTimeline, w.addMarker)
	a.followLink = do("Jump between Launch and Kernel", "J", w.hasLink, func() { w.trace().Follow(w.trace().Pick.Link) })
	a.followLink.listed = w.mayHaveLinks

	return menu("Go",
		do("Zoom In", "W +", w.hasTimeline, func() { w.zoom(1 / zoomStep) }),
		do("Zoom Out", "S -", w.hasTimeline, func() { w.zoom(zoomStep) }),
		a.fitTime,
		do("Fit Selection", "F", w.hasSelection, w.fitSelection),
		a.zoomIntoNew,
		a.measure,
		a.addMarker,
		do("Markers…", "G", w.hasMarkers, w.listMarkers).rare(),
		nil,
		menu("Move",
			do("Left", "A Left", w.hasView, func() { w.move(-1, 0) }), do("Right", "D Right", w.hasView, func() { w.move(1, 0) }),
			do("Up", "Up", w.hasView, func() { w.move(0, -1) }), do("Down", "Down", w.hasView, func() { w.move(0, 1) }),
			do("Page Up", "Prior", w.hasView, func() { w.page(-1) }), do("Page Down", "Next", w.hasView, func() { w.page(1) }),
		),
		do("Previous Burst", ",", w.hasPick, func() { w.stepBurst(-1) }),
		do("Next Burst", ".", w.hasPick, func() { w.stepBurst(1) }),
		a.followLink,
		nil,
		a.play,
		a.stepBack,
		a.stepForward,
		a.toStart,
		a.toEnd,
		a.speed,
	)
}

func (w *Workbench) diagnoseMenu() *action {
	a := &w.act
	canWait := func() bool { return w.hasTrace() && w.trace().CanWait() }
	a.sourceFolder = do("Source Folder…", "", nil, w.chooseSourceFolder)

	hasFocus := func() bool { return w.hasTimeline() && !model.IsEmpty(w.trace().Focus.Span()) }
	isMoved := func() bool { return w.hasTrace() && !model.IsEmpty(w.trace().Focus.Moved) }

	return menu("Diagnose", append(w.panelActions(),
		nil,
		do("Zoom to Focus", "Z", hasFocus, func() { w.trace().ShowFocus() }),
		do("Focus on the Visible Range", "", w.hasTimeline, func() { w.trace().MoveFocus(w.trace().Focus.Snapped(w.visibleTime())) }),
		do("Reset Focus", "", isMoved, func() { w.trace().MoveFocus(trace.Span{}) }).rare(),
		nil,
		do("Show the Waits", "", canWait, func() { w.trace().ShowWaits() }),
		do("Draw the Critical Path", "C", canWait, func() { w.trace().ToggleCriticalPath() }).shows(func() bool { return w.trace().ShowsCriticalPath() }),
		a.sourceFolder,
		nil,
		do("Scaling Study…", "", nil, w.studyScaling),
		do("Compare Runs…", "", nil, w.compare),
	)...)
}

func (w *Workbench) helpMenu() *action {
	w.act.openDemo = do("Open Demo", "", nil, func() { w.model.OpenFiles([]string{engine.DemoPath}) })
	return menu("Help",
		do("Command Palette…", "Ctrl+P Ctrl+K", nil, w.palette),
		do("Shortcuts", "F1 ?", nil, w.shortcutSheet),
		w.act.openDemo,
	)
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
