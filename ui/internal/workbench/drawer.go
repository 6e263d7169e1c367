package workbench

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A drawer shows one of some tabs.
type drawer struct {
	*fyne.Container
	desk    *desk
	tabs    *kit.Tabs
	content *fyne.Container
	ids     []int
}

func newDrawer(d *desk) *drawer {
	r := &drawer{desk: d, content: container.NewStack()}
	r.tabs = kit.NewTabs(r.choose)
	r.tabs.OnTabMenu = func(tab int, at image.Point) {
		if r.choose(tab); r.ids[tab] > 0 {
			d.bench.viewMenu(r.tabs.Surface, at, pane.Spot{Row: -1})
		}
	}
	r.Container = tight(r.tabs.Surface, nil, r.content)
	return r
}

func (r *drawer) choose(tab int) {
	if t, id := r.desk.trace, r.ids[tab]; id > 0 {
		t.Select(id)
	} else {
		t.ShowTab(id)
	}
}

func (r *drawer) set(ids []int, chosen int) {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = r.desk.tabName(id)
	}
	r.ids = ids
	switch r.tabs.Set(names, slices.Index(ids, chosen)); {
	case chosen == model.WhatWhereTab:
		kit.SetObjects(r.content, r.desk.whatWhere.Container)
	case chosen > 0:
		kit.SetObjects(r.content, r.desk.pane(chosen).Object())
	default:
		kit.SetObjects(r.content, r.desk.panels[chosen].Object())
	}
}

func (d *desk) tabName(id int) string {
	if id > 0 {
		return d.trace.View(id).Name
	}
	for _, p := range panels() {
		if p.tab == id {
			return p.name
		}
	}
	return "What/Where"
}

// syncDrawers gives the tabs of the diagnosis the whole width.
func (d *desk) syncDrawers() {
	t, tabs := d.trace, []int{model.WhatWhereTab}
	for _, v := range t.Docked(true) {
		if v.ID != t.Aside {
			tabs = append(tabs, v.ID)
		}
	}
	if p := d.panels[t.Tab]; p != nil {
		p.Sync()
	}
	for _, p := range panels() {
		tabs = append(tabs, p.tab)
	}
	d.front.set(tabs, t.Tab)
	if t.Aside == 0 || t.Tab < 0 {
		kit.SetObjects(d.aside.content)
		kit.SetObjects(d.drawers, d.front.Container)
	} else {
		d.aside.set([]int{t.Aside}, t.Aside)
		kit.SetObjects(d.drawers, d.sideBySide)
	}
}
