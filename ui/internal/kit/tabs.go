package kit

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// Tabs is a strip of names, of which one is chosen. Its owner shows what they stand for.
type Tabs struct {
	*Surface
	// OnTabMenu gets a right click, and may be nil.
	OnTabMenu func(tab int, at image.Point)

	names  []string
	chosen int
	areas  []image.Rectangle
}

// NewTabs returns an empty strip.
func NewTabs(choose func(tab int)) *Tabs {
	t := new(Tabs)
	t.Surface = NewSurface(t.paint)
	t.Least = fyne.NewSize(0, 26)
	t.OnClick = func(at image.Point) {
		if i := slices.IndexFunc(t.areas, at.In); i >= 0 {
			choose(i)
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

func (t *Tabs) paint(pen ink.Pen) {
	area := pen.Area
	margin := pen.Px(10)
	naturalWidth := func(name string) int { return min(pen.Width(name), pen.Px(240)) + 2*margin }
	pen.Fill(area, ink.Mix(pen.Theme.Page, pen.Theme.Text, 0.04))
	pen.Fill(image.Rect(0, area.Max.Y-pen.Px(1), area.Max.X, area.Max.Y), pen.Theme.Rule)
	total := 0
	for _, name := range t.names {
		total += naturalWidth(name)
	}
	x := 0
	t.areas = nil
	for i, name := range t.names {
		// All tabs shrink alike if they do not fit.
		width := naturalWidth(name) * min(total, area.Dx()) / total
		c := pen.Theme.Faint
		if i == t.chosen {
			c = pen.Theme.Text
			pen.Fill(image.Rect(x, area.Max.Y-pen.Px(2), x+width, area.Max.Y), pen.Theme.Accent)
		}
		name = pen.Fit(name, width-margin)
		pen.Text(x+(width-pen.Width(name))/2, pen.Middle(), c, name)
		t.areas = append(t.areas, image.Rect(x, 0, x+width, area.Max.Y))
		x += width
	}
}
