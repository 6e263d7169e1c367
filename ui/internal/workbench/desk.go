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

// A desk holds the panes of one trace.
type desk struct {
	*container.Split
	bench *Workbench
	trace *model.Trace

	overview  *pane.Overview
	whatWhere *pane.WhatWhere
	panes     map[int]placed // by view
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

// placed is a pane, with its window if it has one of its own.
type placed struct {
	pane.Pane
	window fyne.Window
}

func newDesk(w *Workbench, t *model.Trace) *desk {
	d := &desk{bench: w, trace: t, panes: map[int]placed{}, stack: new(stack), overview: w.env.NewOverview(t)}
	d.whatWhere = w.env.NewWhatWhere(t,
		kit.Button("", "Copy", func() { w.perform("Copy What/Where") }),
		kit.Button("", "Save…", func() { w.perform("Save What/Where…") }))
	d.panels = map[model.Panel]pane.Pane{}
	for _, p := range panels() {
		d.panels[p.id] = p.newPane(w, t)
	}
	d.timelines, d.noTimelines = container.New(d.stack), remark("No timeline is shown. Add View offers those that suit this trace.")
	d.scroll = container.NewVScroll(d.timelines)
	d.scroll.OnScrolled = func(fyne.Position) { d.syncRulers() }
	d.front, d.aside, d.drawers = newDrawer(d), newDrawer(d), container.NewStack()
	d.sideBySide = container.NewHSplit(d.front.Container, d.aside.Container)
	d.sideBySide.Offset = t.Layout.Tabs
	d.Split = container.NewVSplit(tight(d.overview.Surface, nil, d.scroll), d.drawers)
	d.Offset = t.Layout.Timelines
	return d
}

// pane returns that of a view, or nil if it is hidden.
func (d *desk) pane(id int) pane.Pane { return d.panes[id].Pane }

func (d *desk) sync() {
	t := d.trace
	for id, p := range d.panes {
		if v := t.View(id); v == nil || v.Hidden || v.Detached != (p.window != nil) {
			d.remove(id)
		}
	}
	for i := range t.Views {
		if v := &t.Views[i]; !v.Hidden {
			d.show(v)
		}
	}
	d.overview.Sync()
	d.whatWhere.Sync()
	d.syncTimelines()
	d.syncDrawers()
}

func (d *desk) show(v *model.View) {
	p, exists := d.panes[v.ID]
	if !exists {
		p.Pane = d.bench.env.New(d.trace, v)
	}
	if p.Sync(); v.Detached && !exists {
		p.window = d.newWindow(v.ID, p.Object())
	}
	if title := v.Name + " – " + d.trace.Name(); p.window != nil && p.window.Title() != title {
		p.window.SetTitle(title)
	}
	d.panes[v.ID] = p
}

// newWindow leaves the place to the window manager, so it is never off screen.
func (d *desk) newWindow(id int, content fyne.CanvasObject) fyne.Window {
	window := d.bench.app.NewWindow(d.trace.View(id).Name)
	window.SetPadded(false)
	window.SetContent(content)
	window.Resize(fyne.NewSize(900, 360))
	window.SetCloseIntercept(func() { d.trace.Edit(id, func(v *model.View) { v.Detached = false }) })
	d.bench.listen(window, func() { d.trace.Select(id) })
	window.Show()
	return window
}

func (d *desk) remove(id int) {
	p := d.panes[id]
	delete(d.panes, id)
	if p.Stop(); p.window != nil {
		p.window.Close()
		d.bench.canvas = d.bench.window.Canvas()
	}
}

func (d *desk) syncTimelines() {
	var objects []fyne.CanvasObject
	var weights []float32
	views := d.trace.Docked(false)
	for _, v := range views {
		weight := float32(1)
		if v.NumRows(d.trace.Info()) <= 2 {
			weight = 0.5
		}
		objects, weights = append(objects, d.pane(v.ID).Object()), append(weights, weight)
	}
	if len(views) == 0 {
		objects, weights = []fyne.CanvasObject{d.noTimelines}, []float32{1}
	}
	if !slices.Equal(weights, d.stack.weights) || !slices.Equal(objects, d.timelines.Objects) {
		d.stack.weights, d.timelines.Objects = weights, objects
		d.scroll.Refresh()
		d.timelines.Refresh()
		kit.SetVisible(d.overview.Surface, len(views) > 0)
	}
	if v := d.trace.Timeline(); v != nil && v.ID != d.revealed && !v.Detached {
		d.revealed = v.ID
		d.reveal(slices.Index(views, v))
	}
	d.syncRulers()
}

// reveal scrolls no further than it takes to show all of a timeline.
func (d *desk) reveal(index int) {
	top, room := float32(index)*pane.LeastHeight, d.scroll.Size().Height
	if y := min(top, max(d.scroll.Offset.Y, top+pane.LeastHeight+rulerHeight-room)); room > 0 && y != d.scroll.Offset.Y {
		d.scroll.ScrollToOffset(fyne.NewPos(0, y))
	}
}

// syncRulers keeps a ruler in sight as the timelines scroll, when all have their least height.
func (d *desk) syncRulers() {
	lead := int(math.Ceil(float64(d.scroll.Offset.Y / pane.LeastHeight)))
	for i, v := range d.trace.Docked(false) {
		d.pane(v.ID).(*pane.Timeline).Lead(i == lead)
	}
	if lead != d.stack.lead {
		d.stack.lead = lead
		d.stack.Layout(d.timelines.Objects, d.timelines.Size())
	}
}

func (d *desk) stop() {
	d.overview.Stop()
	d.whatWhere.Stop()
	for _, p := range d.panes {
		p.Stop()
	}
	for _, p := range d.panels {
		p.Stop()
	}
}

func (d *desk) close() {
	d.stop()
	for id := range d.panes {
		d.remove(id)
	}
}

// stack lays timelines out from the top, and shares the spare height by weight.
type stack struct {
	weights []float32
	lead    int // the first in sight
}

// rulerHeight is what the first timeline in sight needs more than those that are linked to it.
const rulerHeight = 22

func (s *stack) MinSize(objects []fyne.CanvasObject) fyne.Size {
	size := fyne.NewSize(0, rulerHeight)
	for _, o := range objects {
		size = fyne.NewSize(max(size.Width, o.MinSize().Width), size.Height+o.MinSize().Height)
	}
	return size
}

func (s *stack) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var total, y float32
	for _, weight := range s.weights {
		total += weight
	}
	spare := max(0, size.Height-s.MinSize(objects).Height)
	for i, o := range objects {
		height := o.MinSize().Height + float32(int(spare*s.weights[i]/total))
		if i == min(s.lead, len(objects)-1) {
			height += rulerHeight
		}
		o.Move(fyne.NewPos(0, y))
		o.Resize(fyne.NewSize(size.Width, height))
		y += height
	}
}
