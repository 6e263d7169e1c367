package x11

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	shapes "fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/ui/internal/x11/scene"
)

// A menuBar shows a window's main menu. While one of its menus is open it still
// gets the pointer, though the menu's overlay covers the window.
type menuBar struct {
	widget.BaseWidget
	canvas *canvas
	menu   *fyne.MainMenu
	titles *fyne.Container
	open   *menuTitle
	popUp  *widget.PopUpMenu
}

func newMenuBar(c *canvas) *menuBar {
	b := &menuBar{canvas: c, titles: container.New(layout.NewCustomPaddedHBoxLayout(0))}
	b.Hidden = true
	b.ExtendBaseWidget(b)
	return b
}

func (b *menuBar) CreateRenderer() fyne.WidgetRenderer {
	titles := container.New(layout.NewCustomPaddedLayout(2, 2, 4, 4), b.titles)
	return widget.NewSimpleRenderer(container.New(layout.NewCustomPaddedVBoxLayout(0), titles, widget.NewSeparator()))
}

func (b *menuBar) setMenu(menu *fyne.MainMenu) {
	var menus []*fyne.Menu
	if menu != nil {
		menus = menu.Items
	}
	b.menu = menu
	b.Hidden = len(menus) == 0
	// Refreshing a menu comes here too, and must not close the one that is open.
	isTitleOf := func(o fyne.CanvasObject, m *fyne.Menu) bool { return o.(*menuTitle).menu == m }
	if !slices.EqualFunc(b.titles.Objects, menus, isTitleOf) {
		b.close()
		b.titles.Objects = nil
		for _, m := range menus {
			t := &menuTitle{bar: b, menu: m}
			t.ExtendBaseWidget(t)
			b.titles.Objects = append(b.titles.Objects, t)
		}
	}
	b.Refresh()
}

func (b *menuBar) isOpen() bool {
	if b.popUp == nil {
		return false
	}
	onTop := scene.Children(b.canvas.Overlays().Top())
	return slices.Contains(onTop, fyne.CanvasObject(b.popUp))
}

// covers reports whether pos is on the bar, and not on its open menu.
func (b *menuBar) covers(pos fyne.Position) bool {
	return pos.Y < min(b.Size().Height, b.popUp.Position().Y)
}

func (b *menuBar) show(t *menuTitle) {
	b.close()
	for _, item := range t.menu.Items {
		if item.IsQuit && item.Action == nil {
			item.Action = b.canvas.driver.Quit
		}
	}
	b.open = t
	b.popUp = widget.NewPopUpMenu(t.menu, b.canvas)
	b.popUp.OnDismiss = b.close
	pos, _ := b.canvas.locate(t)
	b.popUp.ShowAtPosition(fyne.NewPos(pos.X, b.Size().Height))
	t.Refresh()
}

func (b *menuBar) close() {
	if b.open == nil {
		return
	}
	title := b.open
	popUp := b.popUp
	b.open = nil
	b.popUp = nil
	popUp.Hide()
	title.Refresh()
}

// key opens the first menu on F10, and moves between menus on the arrow keys.
// It reports whether it handled the key.
func (b *menuBar) key(name fyne.KeyName, mods fyne.KeyModifier) bool {
	titles := b.titles.Objects
	var step int
	switch {
	case mods != 0 || len(titles) == 0:
		return false
	case name == fyne.KeyF10 && b.canvas.Overlays().Top() == nil:
		b.show(titles[0].(*menuTitle))
		return true
	case !b.isOpen():
		return false
	case name == fyne.KeyRight:
		if b.popUp.ActivateLastSubmenu() {
			return true
		}
		step = 1
	case name == fyne.KeyLeft && !b.inSubmenu():
		step = -1
	default:
		return false
	}
	current := slices.Index(titles, fyne.CanvasObject(b.open))
	next := (current + step + len(titles)) % len(titles)
	b.show(titles[next].(*menuTitle))
	return true
}

func (b *menuBar) inSubmenu() bool {
	for n := range scene.Visible(b.popUp) {
		if is[*widget.Menu](n.Object) {
			return true
		}
	}
	return false
}

// trigger runs the menu item that has this shortcut, if there is one.
func (b *menuBar) trigger(key fyne.KeyName, mods fyne.KeyModifier) bool {
	for _, t := range b.titles.Objects {
		if item := findShortcut(t.(*menuTitle).menu, key, mods); item != nil {
			b.close()
			if item.Action != nil {
				item.Action()
			} else {
				b.canvas.driver.Quit() // Only a Quit item is found without an action.
			}
			return true
		}
	}
	return false
}

func findShortcut(menu *fyne.Menu, key fyne.KeyName, mods fyne.KeyModifier) *fyne.MenuItem {
	for _, item := range menu.Items {
		if item.Disabled {
			continue
		}
		s, ok := item.Shortcut.(fyne.KeyboardShortcut)
		matches := ok && s.Key() == key && s.Mod() == mods
		if matches && (item.Action != nil || item.IsQuit) {
			return item
		}
		if item.ChildMenu != nil {
			if found := findShortcut(item.ChildMenu, key, mods); found != nil {
				return found
			}
		}
	}
	return nil
}

// A menuTitle is one word of the bar.
type menuTitle struct {
	widget.BaseWidget
	bar     *menuBar
	menu    *fyne.Menu
	hovered bool
}

func (t *menuTitle) Tapped(*fyne.PointEvent) {
	if t.bar.isOpen() && t.bar.open == t {
		t.bar.close()
	} else {
		t.bar.show(t)
	}
}

func (t *menuTitle) MouseIn(*desktop.MouseEvent) {
	t.hovered = true
	if t.bar.isOpen() && t.bar.open != t {
		t.bar.show(t)
	}
	t.Refresh()
}

func (t *menuTitle) MouseMoved(*desktop.MouseEvent) {}

func (t *menuTitle) MouseOut() {
	t.hovered = false
	t.Refresh()
}

func (t *menuTitle) CreateRenderer() fyne.WidgetRenderer {
	r := &titleRenderer{title: t, back: &shapes.Rectangle{}, text: &shapes.Text{}}
	padded := container.New(layout.NewCustomPaddedLayout(3, 3, 8, 8), r.text)
	r.WidgetRenderer = widget.NewSimpleRenderer(container.NewStack(r.back, padded))
	r.Refresh()
	return r
}

type titleRenderer struct {
	fyne.WidgetRenderer
	title *menuTitle
	back  *shapes.Rectangle
	text  *shapes.Text
}

func (r *titleRenderer) Refresh() {
	t := r.title
	r.text.Text = t.menu.Label
	r.text.TextSize = theme.TextSize()
	r.text.Color = theme.Color(theme.ColorNameForeground)
	r.back.CornerRadius = theme.SelectionRadiusSize()
	switch {
	case t.bar.open == t:
		r.back.FillColor = theme.Color(theme.ColorNameFocus)
	case t.hovered:
		r.back.FillColor = theme.Color(theme.ColorNameHover)
	default:
		r.back.FillColor = color.Transparent
	}
	r.WidgetRenderer.Refresh()
}
