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
	bar   *fyne.MainMenu
	shown []itemState // of all actions, as the bar last showed them
}

// An itemState is what the item of an action looks like.
type itemState struct{ isListed, isPossible, isOn bool }

func newMenus(w *Workbench) *menus {
	m := &menus{bench: w, top: w.menuBar(), bar: fyne.NewMainMenu()}
	for _, a := range m.top {
		m.bar.Items = append(m.bar.Items, fyne.NewMenu(a.name))
	}
	m.update()
	return m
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
		walk(menu("", m.top...))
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
	if m.update() {
		m.bench.window.SetMainMenu(m.bar)
	}
}

// update fills the menus of the bar anew if an item has changed, and reports whether one has.
func (m *menus) update() bool {
	var now []itemState
	for a := range m.all() {
		now = append(now, itemState{isListed: a.isListed(), isPossible: a.isPossible(), isOn: a.isOn()})
	}
	if slices.Equal(now, m.shown) {
		return false
	}
	m.shown = now
	for i, top := range m.top {
		listed := slices.DeleteFunc(slices.Clone(top.items), func(a *action) bool { return a != nil && !a.isListed() })
		m.bar.Items[i].Items = m.menu(top.name, listed, nil).Items
	}
	return true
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
		nil, a.exportFigure, a.exportCSV,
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
