package workbench

import (
	"image"
	"iter"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/pane"
)

// menus holds the actions, and shows them in the menu bar.
type menus struct {
	bench *Workbench
	top   []*action
	gpu   *action // is not in the bar, since most traces have no use for it
	bar   *fyne.MainMenu
	items map[*fyne.MenuItem]*action // those of the bar
}

func newMenus(w *Workbench) *menus {
	m := &menus{bench: w, top: w.menuBar(), gpu: w.gpuMenu(), bar: fyne.NewMainMenu(), items: map[*fyne.MenuItem]*action{}}
	for _, a := range m.top {
		menu := m.menu(a.name, a.items, nil)
		m.track(menu, a.items)
		m.bar.Items = append(m.bar.Items, menu)
	}
	return m
}

// track notes the action of each item in a menu and its submenus, so that sync can update the items.
func (m *menus) track(menu *fyne.Menu, actions []*action) {
	for i, a := range actions {
		if a != nil {
			item := menu.Items[i]
			m.items[item] = a
			m.track(item.ChildMenu, a.items)
		}
	}
}

// all yields every action and submenu, with the menu that it is in.
func (m *menus) all() iter.Seq2[*action, *action] {
	return func(yield func(_, parent *action) bool) {
		var walk func(*action) bool
		walk = func(parent *action) bool {
			for _, a := range parent.items {
				if a != nil && (!yield(a, parent) || !walk(a)) {
					return false
				}
			}
			return true
		}
		walk(menu("", append(slices.Clip(m.top), m.gpu)...))
	}
}

// menu makes a menu of some actions. They run in the window of c, or in the main window if c is nil.
func (m *menus) menu(title string, actions []*action, c fyne.Canvas) *fyne.Menu {
	menu := fyne.NewMenu(title)
	for _, a := range actions {
		item := fyne.NewMenuItemSeparator()
		if a != nil {
			item = m.item(a, c)
		}
		menu.Items = append(menu.Items, item)
	}
	return menu
}

func (m *menus) item(a *action, c fyne.Canvas) *fyne.MenuItem {
	item := &fyne.MenuItem{Label: a.name, Disabled: !a.isPossible(), Checked: a.isOn(), IsQuit: a == m.bench.act.quit}
	if a.items != nil {
		item.ChildMenu = m.menu(a.name, a.items, c)
		return item
	}
	item.Action = func() { m.bench.run(a, c) }
	showKey(item, a.keys, runtime.GOOS)
	return item
}

// showKey puts the first of an action's keys beside its item. The menu bar of macOS would
// take the key from every window and text field, so there the item only names it.
func showKey(item *fyne.MenuItem, keys, system string) {
	first, _, _ := strings.Cut(keys, " ")
	switch {
	case first == "":
	case system == "darwin":
		item.Label += "   (" + keyName(first) + ")"
	default:
		shortcut := parseKey(first)
		item.Shortcut = &shortcut
	}
}

func (m *menus) sync() {
	changed := false
	for item, a := range m.items {
		disabled := !a.isPossible()
		checked := a.isOn()
		if disabled != item.Disabled || checked != item.Checked {
			item.Disabled = disabled
			item.Checked = checked
			changed = true
		}
	}
	if changed {
		m.bench.window.SetMainMenu(m.bar)
	}
}

// run does an action if it is possible. Its dialogs open on c, or in the main window if c is nil.
func (w *Workbench) run(a *action, c fyne.Canvas) {
	w.canvas = c
	if c == nil {
		w.canvas = w.window.Canvas()
	}
	if !a.isPossible() {
		return
	}
	w.noteLayout() // the action may save the layout
	w.model.Say("")
	w.endInput()
	if a.isPossible() { // what was typed may have made the action impossible
		a.run()
	}
	w.sync()
}

// perform does an action in the main window.
func (w *Workbench) perform(a *action) { w.run(a, nil) }

func (w *Workbench) popUp(on *kit.Surface, at image.Point, actions []*action) {
	widget.ShowPopUpMenuAtPosition(w.menus.menu("", actions, on.Canvas()), on.Canvas(), on.OnCanvas(at))
}

// viewMenu opens the menu of the selected view, or of the row or value that was hit.
func (w *Workbench) viewMenu(on *kit.Surface, at image.Point, spot pane.Spot) {
	a := &w.act
	common := []*action{
		nil, a.copy, a.paste, a.linked,
		nil, a.clone, a.rename, a.maximise, a.ownWindow, a.hide, a.delete,
		nil, a.exportPicture, a.exportCSV,
	}
	var actions []*action
	switch {
	case spot.Value != nil:
		actions = append(w.valueActions(*spot.Value), a.legend)
	case spot.Row != pane.NoRow:
		actions = append(w.rowActions(spot.Row),
			nil, a.selectRows, a.sortRows, a.allRows,
			nil, a.level, a.fold, a.unfold)
	case w.hasTable():
		actions = append([]*action{a.controlWindow, a.selectRows, a.aside}, common...)
	default:
		actions = append([]*action{
			a.fitTime, a.zoomIntoNew, a.selectRows,
			nil, a.paintAs, a.drawMode, a.messageLines, a.eventFlags, a.stacked, a.spread,
			nil, a.histogram, a.statistics,
		}, common...)
		if a.followLink.isPossible() {
			actions = append([]*action{a.followLink, nil}, actions...)
		}
	}
	w.popUp(on, at, actions)
}
