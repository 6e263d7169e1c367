package workbench

import (
	"slices"

	"github.com/prvlens/prvlens/ui/internal/keyname"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// items lists the actions that pass a test, for a picker.
func (w *Workbench) items(wanted func(*action) bool) (items []*kit.Item) {
	c := w.canvas
	for a, parent := range w.menus.all() {
		if a.run != nil && wanted(a) {
			item := &kit.Item{Text: a.name, Detail: parent.name, Aside: a.keyNames(), Do: func() { w.run(a, c) }}
			if !slices.Contains(w.menus.top, parent) {
				item.Text = parent.name + ": " + a.name
				item.Detail = ""
			}
			items = append(items, item)
		}
	}
	return items
}

// palette offers every action that is possible now, and the views that can be added.
func (w *Workbench) palette() {
	items := w.items((*action).isPossible)
	if w.hasTrace() {
		for _, item := range w.offers() {
			item.Text = "Add " + item.Text
			items = append(items, item)
		}
	}
	kit.Pick(w.canvas, "Commands", items)
}

// gestures lists what the pointer can do, for the shortcut sheet.
var gestures = []struct{ effect, input string }{
	{"Zoom to a time", "Drag"},
	{"Zoom to a time and rows", "Ctrl+drag"},
	{"Zoom to rows", "Drag over the labels"},
	{"Zoom at the pointer", "Wheel"},
	{"Zoom time and rows at the pointer", "Ctrl+wheel"},
	{"Pan", "Shift+drag"},
	{"Pan time and rows", "Ctrl+Shift+drag"},
	{"Measure an interval", "Drag along the ruler"},
	{"What/Where", "Click"},
	{"Highlight a value", "Click it in the legend"},
	{"Show a table's cells in a timeline", "Click  or  Shift+drag"},
	{"Abandon a drag, tool or measure", "Esc"},
}

// shortcutSheet lists the gestures, and then all actions, those with keys first.
func (w *Workbench) shortcutSheet() {
	var items []*kit.Item
	for _, g := range gestures {
		items = append(items, &kit.Item{Text: g.effect, Aside: keyname.Local(g.input), Do: func() {}})
	}
	withKeys := w.items(func(a *action) bool { return a.keys != "" && (a != w.act.followLink || w.mayHaveLinks()) })
	withoutKeys := w.items(func(a *action) bool { return a.keys == "" })
	kit.Pick(w.canvas, "Shortcuts", slices.Concat(items, withKeys, withoutKeys))
}
