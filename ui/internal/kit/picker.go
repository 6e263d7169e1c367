package kit

import (
	"image"
	"image/color"
	"regexp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/prvlens/prvlens/internal/base/ink"
)

// An Item is one choice of a picker.
type Item struct {
	Text   string
	Detail string // after the text, fainter
	Aside  string // at the right edge
	Color  color.RGBA

	Checked bool
	Do      func() // when it is picked alone
}

// A Search is a line of text over a list, in which the arrow keys move.
type Search struct {
	*fyne.Container
	Entry *Entry
	List  *List

	shown      []*Item
	checkBoxes bool
}

// NewSearch returns an empty search. pick gets the chosen item, or nil for Enter on none.
func NewSearch(c fyne.Canvas, placeholder string, pick func(*Item)) *Search {
	s := &Search{Entry: NewEntry(placeholder)}
	s.List = NewList(s.paintItem)
	s.List.KeepsFocus, s.List.Empty = true, "Nothing matches."
	s.List.OnLine = func(line int, _ image.Point) {
		s.List.Marked = line
		pick(s.shown[line])
	}
	otherKeys := DialogKeys(c, func() { pick(s.Marked()) })
	s.Entry.OnKey = func(key fyne.KeyName) bool {
		page := s.List.Page()
		step, moves := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}[key]
		if moves {
			s.List.Marked = min(max(0, s.List.Marked+step), len(s.shown)-1)
			s.List.Refresh()
		}
		return moves || otherKeys(key)
	}
	s.Container = container.NewBorder(s.Entry, nil, nil, nil, s.List.Surface)
	return s
}

// Marked returns the item that Enter picks, or nil.
func (s *Search) Marked() *Item {
	if i := s.List.Marked; 0 <= i && i < len(s.shown) {
		return s.shown[i]
	}
	return nil
}

// SetItems replaces the list, and marks one of its lines, or for -1 none.
func (s *Search) SetItems(items []*Item, marked int) {
	s.shown, s.List.Length, s.List.Marked = items, len(items), min(marked, len(items)-1)
	s.List.ScrollTo(0)
}

func (s *Search) paintItem(pen ink.Pen, line int) {
	item, x, y := s.shown[line], pen.Px(6), pen.Middle()
	if s.checkBoxes {
		x = CheckBox(pen, x, item.Checked)
	}
	if item.Color != ink.Blank {
		pen.Fill(image.Rect(x, y-pen.Px(5), x+pen.Px(10), y+pen.Px(5)), item.Color)
		x += pen.Px(16)
	}
	end := pen.TextBefore(pen.Area.Max.X-pen.Px(10), y, pen.Theme.Faint, pen.Fit(item.Aside, pen.Area.Dx()/3)) - pen.Px(12)
	x = pen.Text(x, y, pen.Theme.Text, pen.Fit(item.Text, end-x))
	x = max(x+pen.Px(12), pen.Px(170))
	pen.Text(x, y, pen.Theme.Faint, pen.FitStart(item.Detail, end-x))
}

// matching returns the items that have all the words of a query, those that
// have them in their text first. If none does, the query is a regular expression.
func matching(items []*Item, query string) []*Item {
	words := strings.Fields(strings.ToLower(query))
	hasAll := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	var exact, good, fair []*Item
	for _, item := range items {
		switch {
		case strings.EqualFold(item.Text, strings.TrimSpace(query)):
			exact = append(exact, item)
		case hasAll(item.Text):
			good = append(good, item)
		case hasAll(item.Text + " " + item.Detail + " " + item.Aside):
			fair = append(fair, item)
		}
	}
	found := slices.Concat(exact, good, fair)
	if pattern, err := regexp.Compile("(?i)" + query); err == nil && len(found) == 0 {
		return slices.DeleteFunc(slices.Clone(items), func(item *Item) bool { return !pattern.MatchString(item.Text) })
	}
	return found
}

var pickerSize = fyne.NewSize(720, 460)

// Pick has the user choose one item, and does it. A checked one is marked at first.
func Pick(c fyne.Canvas, title string, items []*Item) {
	var d *Dialog
	s := NewSearch(c, "Type to search", func(item *Item) {
		if item != nil {
			d.Close()
			item.Do()
		}
	})
	s.Entry.OnChanged = func(query string) { s.SetItems(matching(items, query), 0) }
	s.SetItems(items, max(0, slices.IndexFunc(items, func(item *Item) bool { return item.Checked })))
	d = NewDialog(c, title, s.Container, pickerSize)
	c.Focus(s.Entry)
}

// PickSome has the user check items. changed gets the positions of the checked
// ones after each change, and done, unless nil, when the user confirms them.
func PickSome(c fyne.Canvas, title string, items []*Item, changed, done func(checked []int)) {
	var d *Dialog
	var s *Search
	tell := func(listener func([]int)) {
		var checked []int
		for i, item := range items {
			if item.Checked {
				checked = append(checked, i)
			}
		}
		if s.List.Refresh(); listener != nil {
			listener(checked)
		}
	}
	confirm := func() {
		d.Close()
		tell(done)
	}
	s = NewSearch(c, "Type words or a regular expression", func(item *Item) {
		if item == nil {
			confirm()
			return
		}
		item.Checked = !item.Checked
		tell(changed)
	})
	check := func(only []*Item) {
		for _, item := range items {
			item.Checked = false
		}
		for _, item := range only {
			item.Checked = true
		}
		tell(changed)
		c.Focus(s.Entry)
	}
	s.checkBoxes, s.Entry.OnChanged = true, func(query string) { s.SetItems(matching(items, query), 0) }
	s.SetItems(items, -1)
	d = NewDialog(c, title, s.Container, pickerSize,
		Answer{"None", func() { check(nil) }}, Answer{"Those listed", func() { check(s.shown) }}, Answer{"Done", confirm})
	c.Focus(s.Entry)
}
