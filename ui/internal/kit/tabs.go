package kit

import (
	"fmt"
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Tabs is a strip of names, of which one is chosen. Its owner shows what they stand for.
type Tabs struct {
	*Surface
	// OnTabMenu gets a right click, and may be nil.
	OnTabMenu func(tab int, at image.Point)

	names  []string
	chosen int
	note   string
	areas  []image.Rectangle // empty for a tab that has no room
	more   image.Rectangle
}

// NewTabs returns an empty strip.
func NewTabs(choose func(tab int)) *Tabs {
	t := new(Tabs)
	t.Surface = NewSurface(t.paint)
	t.Least = fyne.NewSize(0, 26)
	t.OnClick = func(at image.Point) {
		if i := slices.IndexFunc(t.areas, at.In); i >= 0 {
			choose(i)
		} else if at.In(t.more) {
			t.listHidden(choose)
		}
	}
	t.OnMenu = func(at image.Point) {
		if i := slices.IndexFunc(t.areas, at.In); i >= 0 && t.OnTabMenu != nil {
			t.OnTabMenu(i, at)
		}
	}
	return t
}

// Set replaces the names and the choice.
func (t *Tabs) Set(names []string, chosen int) {
	if chosen != t.chosen || !slices.Equal(names, t.names) {
		t.names = names
		t.chosen = chosen
		t.Refresh()
	}
}

// Area returns the pixels of a tab.
func (t *Tabs) Area(tab int) image.Rectangle { return t.areas[tab] }

// SetNote sets the remark at the right end. The tabs make room for it.
func (t *Tabs) SetNote(note string) {
	if note != t.note {
		t.note = note
		t.Refresh()
	}
}

// listHidden offers the tabs that have no room.
func (t *Tabs) listHidden(choose func(tab int)) {
	menu := new(fyne.Menu)
	for i, name := range t.names {
		if t.areas[i].Empty() {
			menu.Items = append(menu.Items, fyne.NewMenuItem(name, func() { choose(i) }))
		}
	}
	widget.ShowPopUpMenuAtPosition(menu, t.Canvas(), t.OnCanvas(image.Pt(t.more.Min.X, t.more.Max.Y)))
}

// widths returns those of the tabs in some room. The margins shrink first, and then
// the long names. If that is not enough, the last tabs get 0, but never the chosen one.
func (t *Tabs) widths(pen ink.Pen, room int) []int {
	widths := make([]int, len(t.names))
	total := 0
	for _, limit := range []struct{ name, margin int }{{240, 20}, {240, 12}, {160, 12}, {110, 12}} {
		total = 0
		for i, name := range t.names {
			widths[i] = min(pen.Width(name), pen.Px(limit.name)) + pen.Px(limit.margin)
			total += widths[i]
		}
		if total <= room {
			return widths
		}
	}
	for i := len(widths) - 1; i >= 0 && total > room-pen.Px(moreWidth); i-- {
		if i != t.chosen {
			total -= widths[i]
			widths[i] = 0
		}
	}
	return widths
}

// moreWidth is that of the button that lists the hidden tabs.
const moreWidth = 56

func (t *Tabs) paint(pen ink.Pen) {
	area := pen.Area
	pen.Fill(area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.04))
	pen.Fill(image.Rect(0, area.Max.Y-pen.Px(1), area.Max.X, area.Max.Y), pen.Theme.Rule)
	noteLeft := area.Max.X
	if t.note != "" {
		noteLeft = pen.TextBefore(area.Max.X-pen.Px(10), pen.Middle(), pen.Theme.Faint, pen.FitStart(t.note, area.Dx()/2))
	}
	x := 0
	hidden := 0
	t.areas = nil
	for i, width := range t.widths(pen, noteLeft) {
		t.areas = append(t.areas, image.Rect(x, 0, x+width, area.Max.Y))
		if width == 0 {
			hidden++
			continue
		}
		c := pen.Theme.Faint
		if i == t.chosen {
			c = pen.Theme.Text
			pen.Fill(image.Rect(x, area.Max.Y-pen.Px(2), x+width, area.Max.Y), pen.Theme.Accent)
		}
		name := pen.Fit(t.names[i], width-pen.Px(12))
		pen.Text(x+(width-pen.Width(name))/2, pen.Middle(), c, name)
		x += width
	}
	t.more = image.Rectangle{}
	if hidden > 0 {
		t.more = image.Rect(x, 0, x+pen.Px(moreWidth), area.Max.Y)
		pen.Text(x+pen.Px(6), pen.Middle(), pen.Theme.Accent, fmt.Sprint(hidden, " more"))
	}
}
