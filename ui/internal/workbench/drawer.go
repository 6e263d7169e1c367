package workbench

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// A drawer shows one of some tabs.
type drawer struct {
	*fyne.Container
	trace   *model.Trace
	strip   *kit.Tabs
	content *fyne.Container
	tabs    []tab
}

// A tab shows a table, a panel, or with neither What/Where.
type tab struct {
	title   string
	content fyne.CanvasObject
	table   int // the ID of the view, or 0
	panel   model.Panel
}

// newDrawer returns a drawer with a button, which may be nil, after its tabs.
func newDrawer(ws *workspace, button fyne.CanvasObject) *drawer {
	r := &drawer{trace: ws.trace, content: container.NewStack()}
	r.strip = kit.NewTabs(r.choose)
	r.strip.OnTabMenu = func(i int, at image.Point) {
		r.choose(i)
		if r.tabs[i].table != 0 {
			ws.bench.viewMenu(r.strip.Surface, at, pane.Spot{Row: pane.NoRow})
		}
	}
	r.Container = tight(container.NewBorder(nil, nil, nil, button, r.strip.Surface), nil, r.content)
	return r
}

func (r *drawer) choose(i int) {
	if chosen := r.tabs[i]; chosen.table != 0 {
		r.trace.Select(chosen.table)
	} else {
		r.trace.ShowPanel(chosen.panel)
	}
}

// set replaces the tabs, and shows the one at position front.
func (r *drawer) set(tabs []tab, front int) {
	r.tabs = tabs
	titles := make([]string, len(tabs))
	for i := range tabs {
		titles[i] = tabs[i].title
	}
	r.strip.Set(titles, front)
	r.strip.SetNote(r.period(tabs[front].table))
	kit.SetObjects(r.content, tabs[front].content)
}

// period names the time that a table covers, or returns "" for a tab that is no table.
func (r *drawer) period(table int) string {
	v := r.trace.View(table)
	if v == nil {
		return ""
	}
	return r.trace.SpanName(r.trace.Range(v))
}

// areTabsFolded reports whether only the names of the tabs show.
func areTabsFolded(t *model.Trace) bool {
	if t.Maximised != model.NothingMaximised {
		return t.Maximised == model.TimelineMaximised
	}
	return t.Layout.IsFolded || t.HasEmptyTab()
}

// syncRoom shares the room between the timelines and the tabs.
func (ws *workspace) syncRoom() {
	isFolded := areTabsFolded(ws.trace)
	kit.SetVisible(ws.front.content, !isFolded)
	icon := theme.MenuDropDownIcon()
	if isFolded {
		icon = theme.MenuDropUpIcon()
	}
	ws.fold.SetLook(icon, false)
	switch {
	case isFolded:
		kit.SetObjects(ws.Container, ws.folded)
	case ws.trace.Maximised == model.TabsMaximised:
		kit.SetObjects(ws.Container, ws.drawers)
	default:
		kit.SetObjects(ws.Container, ws.split)
	}
}

func (ws *workspace) tableTab(v *model.View) tab {
	return tab{title: v.Name, content: ws.pane(v.ID).Object(), table: v.ID}
}

// syncDrawers shows the tab in front and the table aside. A panel gets the whole width.
func (ws *workspace) syncDrawers() {
	t := ws.trace
	tabs := []tab{{title: "What/Where", content: ws.whatWhere.Container}}
	front := 0
	for _, v := range t.DockedTables() {
		if v.ID == t.Aside {
			continue
		}
		if v.ID == t.Tab {
			front = len(tabs)
		}
		tabs = append(tabs, ws.tableTab(v))
	}
	ws.hasAllPanels = ws.hasAllPanels || t.Panel != ""
	for _, p := range panels() {
		if !ws.hasAllPanels && p.id != model.DiagnosisPanel {
			continue
		}
		if p.id == t.Panel {
			front = len(tabs)
			ws.panels[p.id].Sync()
		}
		tabs = append(tabs, tab{title: p.title, content: ws.panels[p.id].Object(), panel: p.id})
	}
	ws.front.set(tabs, front)

	defer ws.syncRoom()
	if t.Aside == 0 || tabs[front].panel != "" || areTabsFolded(t) {
		kit.SetObjects(ws.aside.content)
		kit.SetObjects(ws.drawers, ws.front.Container)
		return
	}
	ws.aside.set([]tab{ws.tableTab(t.View(t.Aside))}, 0)
	kit.SetObjects(ws.drawers, ws.sideBySide)
}
