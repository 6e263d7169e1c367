package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// An Entry is a line of text whose owner sees its keys first.
type Entry struct {
	widget.Entry
	// OnKey returns true for a key that it has handled.
	OnKey func(fyne.KeyName) bool
	// OnLeave is called when the entry loses the focus.
	OnLeave func()
	// OnTab, unless nil, gets the Tab key, which then does not move the focus.
	OnTab func()
	// SelectsAll makes the entry select its text as it gets the focus.
	SelectsAll bool

	focused bool
}

// NewEntry returns an empty entry.
func NewEntry(placeholder string) *Entry {
	e := new(Entry)
	e.PlaceHolder = placeholder
	e.Scroll = fyne.ScrollHorizontalOnly
	e.ExtendBaseWidget(e)
	return e
}

// TypedKey implements [fyne.Focusable].
func (e *Entry) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyTab && e.OnTab != nil {
		e.OnTab()
	} else if e.OnKey == nil || !e.OnKey(key.Name) {
		e.Entry.TypedKey(key)
	}
}

// AcceptsTab implements [fyne.Tabbable].
func (e *Entry) AcceptsTab() bool { return e.OnTab != nil }

// FocusGained implements [fyne.Focusable].
func (e *Entry) FocusGained() {
	e.focused = true
	e.Entry.FocusGained()
	if e.SelectsAll { // A click then puts the caret in the place of the selection.
		e.TypedShortcut(&fyne.ShortcutSelectAll{})
	}
}

// FocusLost implements [fyne.Focusable].
func (e *Entry) FocusLost() {
	e.focused = false
	e.Entry.FocusLost()
	if e.OnLeave != nil {
		e.OnLeave()
	}
}

// Replace sets the text, and puts the caret at its end.
func (e *Entry) Replace(text string) {
	e.SetText(text)
	e.CursorColumn = len([]rune(text))
	e.Refresh()
}

// IsEnter reports whether a key is one of the two that confirm.
func IsEnter(key fyne.KeyName) bool { return key == fyne.KeyReturn || key == fyne.KeyEnter }

// unfocus gives the keyboard back to the window, whose keys move the views.
func unfocus(o fyne.CanvasObject) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(o); c != nil {
		c.Unfocus()
	}
}
