package workbench

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A workspace holds the panes of one trace.
type workspace struct {
	*container.Split
	bench *Workbench
	trace *model.Trace

	overview  *pane.Overview
	focus     *pane.FocusBar
	whatWhere *pane.WhatWhere
	panes     map[int]placedPane // by view
	panels    map[model.Panel]pane.Pane

	stack        *stack
	timelines    *fyne.Container
	scroll       *container.Scroll
	noTimelines  *kit.Surface
	front, aside *drawer
	drawers      *fyne.Container
	sideBySide   *container.Split
	revealed     int // the timeline that was last scrolled to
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
	ws.panels = map[model.Panel]pane.Pane{}
	for _, p := range panels() {
		ws.panels[p.id] = p.newPane(w, t)
	}
	ws.timelines = container.New(ws.stack)
	ws.noTimelines = remark("No timeline is shown. Add View offers those that suit this trace.")
	ws.scroll = container.NewVScroll(ws.timelines)
	ws.scroll.OnScrolled = func(fyne.Position) { ws.syncRulers() }
	ws.front = newDrawer(ws)
	ws.aside = newDrawer(ws)
	ws.drawers = container.NewStack()
	ws.sideBySide = container.NewHSplit(ws.front.Container, ws.aside.Container)
	ws.sideBySide.Offset = t.Layout.Tabs
	ws.Split = container.NewVSplit(tight(ws.overview.Surface, nil, tight(ws.focus.Surface, nil, ws.scroll)), ws.drawers)
	ws.Offset = t.Layout.Timelines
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

func (ws *workspace) syncTimelines() {
	var objects []fyne.CanvasObject
	var weights []float32
	views := ws.trace.DockedTimelines()
	for _, v := range views {
		weight := float32(1)
		if v.NumRows(ws.trace.Info()) <= 2 {
			weight = 0.5
		}
		objects = append(objects, ws.pane(v.ID).Object())
		weights = append(weights, weight)
	}
	if len(views) == 0 {
		objects = []fyne.CanvasObject{ws.noTimelines}
		weights = []float32{1}
	}
	if !slices.Equal(weights, ws.stack.weights) || !slices.Equal(objects, ws.timelines.Objects) {
		ws.stack.weights = weights
		ws.timelines.Objects = objects
		ws.scroll.Refresh()
		ws.timelines.Refresh()
		kit.SetVisible(ws.overview.Surface, len(views) > 0)
		kit.SetVisible(ws.focus.Surface, len(views) > 0)
	}
	if v := ws.trace.Timeline(); v != nil && v.ID != ws.revealed && !v.Detached {
		ws.revealed = v.ID
		ws.reveal(slices.Index(views, v))
	}
	ws.syncRulers()
}

// reveal scrolls no further than it takes to show all of a timeline.
func (ws *workspace) reveal(index int) {
	top := float32(index) * pane.LeastHeight
	bottom := top + pane.LeastHeight + rulerHeight
	room := ws.scroll.Size().Height
	y := min(top, max(ws.scroll.Offset.Y, bottom-room))
	if room > 0 && y != ws.scroll.Offset.Y {
		ws.scroll.ScrollToOffset(fyne.NewPos(0, y))
	}
}

// syncRulers keeps a ruler in sight as the timelines scroll, when all have their least height.
func (ws *workspace) syncRulers() {
	lead := int(math.Ceil(float64(ws.scroll.Offset.Y / pane.LeastHeight)))
	for i, v := range ws.trace.DockedTimelines() {
		ws.pane(v.ID).(*pane.Timeline).Lead(i == lead)
	}
	if lead != ws.stack.lead {
		ws.stack.lead = lead
		ws.stack.Layout(ws.timelines.Objects, ws.timelines.Size())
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
