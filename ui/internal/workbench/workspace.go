package workbench

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/app/figure"
	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A workspace holds the panes of one trace.
type workspace struct {
	*fyne.Container
	bench *Workbench
	trace *model.Trace

	overview  *pane.Overview
	focus     *pane.FocusBar
	markers   *pane.MarkerBar
	whatWhere *pane.WhatWhere
	panes     map[int]placedPane // by view
	panels    map[model.Panel]pane.Pane

	stack        *stack
	timelines    *fyne.Container
	scroll       *container.Scroll
	noTimelines  *kit.Surface
	upper        *fyne.Container // the timelines, with the strips above them
	split        *container.Split
	folded       *fyne.Container // stands in for split while the tabs are folded
	fold         *kit.Tool
	front, aside *drawer
	drawers      *fyne.Container
	sideBySide   *container.Split
	revealed     int // the timeline that was last scrolled to
	// hasAllPanels is set once the user has opened a panel. Until then only Diagnosis has a tab.
	hasAllPanels bool
}

// A placedPane is a pane, with its window if it has one of its own.
type placedPane struct {
	pane.Pane
	window fyne.Window
}

func newWorkspace(w *Workbench, t *model.Trace) *workspace {
	ws := &workspace{bench: w, trace: t, panes: map[int]placedPane{}, stack: new(stack), overview: w.env.NewOverview(t)}
	ws.whatWhere = w.env.NewWhatWhere(t,
		kit.Button("", "Copy", func() { w.perform(w.act.copyWhatWhere) }),
		kit.Button("", "Save…", func() { w.perform(w.act.saveWhatWhere) }))
	ws.focus = w.env.NewFocusBar(t)
	ws.markers = w.env.NewMarkerBar(t, func(m figure.Mark) { w.editMarker(t, m) })
	ws.panels = map[model.Panel]pane.Pane{}
	for _, p := range panels() {
		ws.panels[p.id] = p.newPane(w, t)
	}
	ws.timelines = container.New(ws.stack)
	ws.noTimelines = remark("No timeline is shown. Add View offers those that suit this trace.")
	ws.scroll = container.NewVScroll(ws.timelines)
	ws.scroll.OnScrolled = func(fyne.Position) { ws.syncRulers() }
	ws.fold = kit.NewTool(nil, "", func() { w.perform(w.act.foldTabs) }, w.toolbar.hint(keyname.Local("Fold the tabs away, or bring them back  ·  shortcut: Ctrl+J")))
	ws.front = newDrawer(ws, ws.fold)
	ws.aside = newDrawer(ws, nil)
	ws.drawers = container.NewStack()
	ws.sideBySide = container.NewHSplit(ws.front.Container, ws.aside.Container)
	ws.sideBySide.Offset = t.Layout.Tabs
	ws.upper = tight(ws.overview.Surface, nil, tight(ws.focus.Surface, nil, tight(ws.markers.Surface, nil, ws.scroll)))
	ws.split = container.NewVSplit(ws.upper, ws.drawers)
	ws.split.Offset = t.Layout.Timelines
	ws.folded = tight(nil, ws.drawers, ws.upper)
	ws.Container = container.NewStack()
	return ws
}

// pane returns the pane of a view, or nil if the view is hidden.
func (ws *workspace) pane(id int) pane.Pane { return ws.panes[id].Pane }

func (ws *workspace) sync() {
	t := ws.trace
	for id, p := range ws.panes {
		if v := t.View(id); v == nil || v.Hidden || v.Detached != (p.window != nil) {
			ws.remove(id)
		}
	}
	for i := range t.Views {
		if v := &t.Views[i]; !v.Hidden {
			ws.show(v)
		}
	}
	ws.overview.Sync()
	ws.markers.Sync()
	ws.whatWhere.Sync()
	ws.syncTimelines()
	ws.syncDrawers()
	ws.focus.Sync() // A panel may just have started the search.
}

func (ws *workspace) show(v *model.View) {
	p, exists := ws.panes[v.ID]
	if !exists {
		p.Pane = ws.bench.env.New(ws.trace, v)
	}
	p.Sync()
	if v.Detached && !exists {
		p.window = ws.newWindow(v.ID, p.Object())
	}
	if title := v.Name + " – " + ws.trace.Name(); p.window != nil && p.window.Title() != title {
		p.window.SetTitle(title)
	}
	ws.panes[v.ID] = p
}

// newWindow opens the window of a detached view. The window manager places it, so it is never off screen.
func (ws *workspace) newWindow(id int, content fyne.CanvasObject) fyne.Window {
	window := ws.bench.app.NewWindow(ws.trace.View(id).Name)
	window.SetPadded(false)
	window.SetContent(content)
	window.Resize(fyne.NewSize(900, 360))
	window.SetCloseIntercept(func() { ws.trace.Edit(id, func(v *model.View) { v.Detached = false }) })
	ws.bench.listen(window, func() { ws.trace.Select(id) })
	window.Show()
	return window
}

func (ws *workspace) remove(id int) {
	p := ws.panes[id]
	delete(ws.panes, id)
	p.Stop()
	if p.window != nil {
		p.window.Close()
		ws.bench.canvas = ws.bench.window.Canvas()
	}
}

func (ws *workspace) stop() {
	ws.overview.Stop()
	ws.whatWhere.Stop()
	for _, p := range ws.panes {
		p.Stop()
	}
	for _, p := range ws.panels {
		p.Stop()
	}
}

func (ws *workspace) close() {
	ws.stop()
	for id := range ws.panes {
		ws.remove(id)
	}
}
