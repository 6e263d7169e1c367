package kit

import (
	"cmp"
	"context"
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
	Alias  string // another name, which is searched apart from the text, and shown if there is no aside
	Color  color.RGBA

	Checked bool
	Do      func() // called when [Pick] ends with this item
}

// A Search is a line of text over a list, in which the arrow keys move.
type Search struct {
	*fyne.Container
	Entry *Entry
	List  *List

	shown      []*Item
	checkBoxes bool
}

// NewSearch returns an empty search. pick gets the chosen item, or nil if Enter is pressed with none marked.
func NewSearch(c fyne.Canvas, placeholder string, pick func(*Item)) *Search {
	s := &Search{Entry: NewEntry(placeholder)}
	s.List = NewList(s.paintItem)
	s.List.KeepsFocus = true
	s.List.Empty = "Nothing matches."
	s.List.OnLine = func(line int, _ image.Point) {
		s.List.Marked = line
		pick(s.shown[line])
	}
	otherKeys := DialogKeys(c, func() { pick(s.Marked()) })
	s.Entry.OnKey = func(key fyne.KeyName) bool { return s.moveMark(key) || otherKeys(key) }
	s.Container = container.NewBorder(s.Entry, nil, nil, nil, s.List.Surface)
	return s
}

// moveMark handles the arrow and page keys, and reports whether the key was one of them.
func (s *Search) moveMark(key fyne.KeyName) bool {
	var step int
	switch key {
	case fyne.KeyUp:
		step = -1
	case fyne.KeyDown:
		step = 1
	case fyne.KeyPageUp:
		step = -s.List.Page()
	case fyne.KeyPageDown:
		step = s.List.Page()
	default:
		return false
	}
	s.List.Marked = min(max(0, s.List.Marked+step), len(s.shown)-1)
	s.List.Refresh()
	return true
}

// Marked returns the item that Enter picks, or nil.
func (s *Search) Marked() *Item {
	if i := s.List.Marked; 0 <= i && i < len(s.shown) {
		return s.shown[i]
	}
	return nil
}

// SetItems replaces the list, and marks one of its lines, or none if marked is -1.
func (s *Search) SetItems(items []*Item, marked int) {
	s.shown = items
	s.List.Length = len(items)
	s.List.Marked = min(marked, len(items)-1)
	s.List.ScrollTo(0)
}

func (s *Search) paintItem(pen ink.Pen, line int) {
	item := s.shown[line]
	x, y := pen.Px(6), pen.Middle()
	if s.checkBoxes {
		x = CheckBox(pen, x, item.Checked)
	}
	if item.Color != ink.Blank {
		pen.Fill(image.Rect(x, y-pen.Px(5), x+pen.Px(10), y+pen.Px(5)), item.Color)
		x += pen.Px(16)
	}
	aside := pen.Fit(cmp.Or(item.Aside, item.Alias), pen.Area.Dx()/3)
	end := pen.TextBefore(pen.Area.Max.X-pen.Px(10), y, pen.Theme.Faint, aside) - pen.Px(12)
	x = pen.Text(x, y, pen.Theme.Text, pen.Fit(item.Text, end-x))
	x = max(x+pen.Px(12), pen.Px(170))
	pen.Text(x, y, pen.Theme.Faint, pen.FitStart(item.Detail, end-x))
}

// matching returns the items that have all the words of a query, those that
// have them in their text first. If none does, the query is a regular expression.
func matching(items []*Item, query string) []*Item {
	hasAll := HasWords(query)
	var exact, inText, elsewhere []*Item
	for _, item := range items {
		switch {
		case strings.EqualFold(item.Text, strings.TrimSpace(query)):
			exact = append(exact, item)
		case hasAll(item.Text):
			inText = append(inText, item)
		case hasAll(item.Text + " " + item.Detail + " " + item.Aside), hasAll(item.Alias),
			hasAll(strings.ReplaceAll(item.Text, " ", "")): // Paraver writes "drawmode".
			elsewhere = append(elsewhere, item)
		}
	}
	found := slices.Concat(exact, inText, elsewhere)
	if pattern, err := regexp.Compile("(?i)" + query); err == nil && len(found) == 0 {
		for _, item := range items {
			if pattern.MatchString(item.Text) || item.Alias != "" && pattern.MatchString(item.Alias) {
				found = append(found, item)
			}
		}
	}
	return found
}

// HasWords returns the test of whether a text has all the words of a query, in any case.
func HasWords(query string) func(text string) bool {
	words := strings.Fields(strings.ToLower(query))
	return func(text string) bool {
		text = strings.ToLower(text)
		for _, word := range words {
			if !strings.Contains(text, word) {
				return false
			}
		}
		return true
	}
}

var pickerSize = fyne.NewSize(720, 460)

// Pick has the user choose one item, and calls its Do. The mark starts on the first checked item.
func Pick(c fyne.Canvas, title string, items []*Item) { PickOrSearch(c, title, items, nil) }

// PickOrSearch is like [Pick], with further items that are too many to list. Unless
// it is nil, search is called off the UI goroutine for those of each query.
func PickOrSearch(c fyne.Canvas, title string, items []*Item, search func(ctx context.Context, query string) ([]*Item, error)) {
	var d *Dialog
	s := NewSearch(c, "Type to search", func(item *Item) {
		if item != nil {
			d.Close()
			item.Do()
		}
	})
	more := &Future[string, []*Item]{Compute: search}
	more.Done = func() { s.SetItems(matching(slices.Concat(items, more.Answer), s.Entry.Text), 0) }
	s.Entry.OnChanged = func(query string) {
		s.SetItems(matching(items, query), 0)
		if search != nil {
			more.Ask(query)
		}
	}
	firstChecked := slices.IndexFunc(items, func(item *Item) bool { return item.Checked })
	s.SetItems(items, max(0, firstChecked))
	d = NewDialog(c, title, s.Container, pickerSize)
	c.Focus(s.Entry)
}

// PickSome has the user check items. changed gets the positions of the checked
// ones after each change, and done, unless nil, when the user confirms them.
func PickSome(c fyne.Canvas, title string, items []*Item, changed, done func(checked []int)) {
	var d *Dialog
	var s *Search
	notify := func(listener func([]int)) {
		var checked []int
		for i, item := range items {
			if item.Checked {
				checked = append(checked, i)
			}
		}
		s.List.Refresh()
		if listener != nil {
			listener(checked)
		}
	}
	confirm := func() {
		d.Close()
		notify(done)
	}
	s = NewSearch(c, "Type words or a regular expression", func(item *Item) {
		if item == nil {
			confirm()
			return
		}
		item.Checked = !item.Checked
		notify(changed)
	})
	check := func(only []*Item) {
		for _, item := range items {
			item.Checked = false
		}
		for _, item := range only {
			item.Checked = true
		}
		notify(changed)
		c.Focus(s.Entry)
	}
	s.checkBoxes = true
	s.Entry.OnChanged = func(query string) { s.SetItems(matching(items, query), 0) }
	s.SetItems(items, -1)
	d = NewDialog(c, title, s.Container, pickerSize,
		Answer{"None", func() { check(nil) }},
		Answer{"Those listed", func() { check(s.shown) }},
		Answer{"Done", confirm},
	)
	c.Focus(s.Entry)
}
