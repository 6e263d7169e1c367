package kit

import (
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// Complete extends the start of a name as far as all names that begin with it agree.
func Complete(start string, names []string) string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, start) })
	if len(names) == 0 {
		return start
	}
	first, last := []rune(slices.Min(names)), []rune(slices.Max(names))
	common := 0
	for common < len(first) && first[common] == last[common] {
		common++
	}
	return string(first[:common])
}

// AskWithWords is like [Ask], and lists those of some words that match the one being typed.
// Tab or a click puts the marked one in its place.
func AskWithWords(c fyne.Canvas, title, hint, verb string, words []*Item, accept func(string) error) {
	var d *Dialog
	var s *Search
	// split divides the text before its last word.
	split := func() (before, word string) {
		before = strings.TrimRightFunc(s.Entry.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' })
		return before, s.Entry.Text[len(before):]
	}
	insert := func(item *Item) {
		if before, _ := split(); item != nil {
			s.Entry.Replace(before + item.Text)
		}
	}
	confirm := func() {
		if err := accept(s.Entry.Text); err != nil {
			d.Report(err)
			return
		}
		d.Close()
	}
	s = NewSearch(c, "", insert)
	s.List.Empty = ""
	s.SetItems(words, 0)
	otherKeys := DialogKeys(c, confirm)
	s.Entry.OnKey = func(key fyne.KeyName) bool { return s.moveMark(key) || otherKeys(key) }
	s.Entry.OnTab = func() { insert(s.Marked()) }
	s.Entry.OnChanged = func(string) {
		_, word := split()
		s.SetItems(matching(words, word), 0)
	}
	content := container.NewBorder(nil, &widget.Label{Text: hint, Wrapping: fyne.TextWrapWord}, nil, nil, s.Container)
	d = NewDialog(c, title, content, pickerSize, Cancel, Answer{verb, confirm})
	c.Focus(s.Entry)
}
