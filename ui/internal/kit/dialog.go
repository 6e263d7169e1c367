package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
)

// A Dialog lies over the window until it is closed, or a click lands beside
// it. It dims nothing, so that changes can be seen as they are made.
type Dialog struct {
	popUp   *widget.PopUp
	problem *widget.Label
}

// An Answer is a button of a dialog. The last is the main one.
type Answer struct {
	Text string
	Do   func() // nil only closes the dialog
}

// Cancel is the answer that closes a dialog.
var Cancel = Answer{Text: "Cancel"}

// NewButton returns a button with more room around its text than the dense theme gives.
func NewButton(text string, do func()) *widget.Button { return widget.NewButton(Padded(text), do) }

// Padded returns the text of such a button.
func Padded(text string) string { return "  " + text + "  " }

// NewDialog shows some content under a title. A height of 0 fits the dialog to the content.
func NewDialog(c fyne.Canvas, title string, content fyne.CanvasObject, size fyne.Size, answers ...Answer) *Dialog {
	d := &Dialog{problem: &widget.Label{Importance: widget.WarningImportance, Wrapping: fyne.TextWrapWord}}
	d.problem.Hide()
	buttons := container.NewHBox(layout.NewSpacer())
	for i, a := range answers {
		b := NewButton(a.Text, a.Do)
		if a.Do == nil {
			b.OnTapped = d.Close
		}
		if i == len(answers)-1 {
			b.Importance = widget.HighImportance
		}
		buttons.Add(b)
	}
	heading := &widget.Label{Text: title, TextStyle: fyne.TextStyle{Bold: true}, Truncation: fyne.TextTruncateEllipsis}
	body := container.NewBorder(heading, container.NewVBox(d.problem, buttons), nil, nil, content)
	frame := canvas.NewRectangle(nil)
	frame.StrokeColor = Colors().Faint
	frame.StrokeWidth = 1
	padded := container.New(layout.NewCustomPaddedLayout(6, 8, 8, 8), body)
	d.popUp = widget.NewPopUp(container.NewStack(frame, padded), c)

	room := c.Size()
	size = size.Min(room.SubtractWidthHeight(24, 80))
	d.popUp.Resize(size) // wrapped text finds its height from this width
	d.popUp.Resize(size.Max(d.popUp.MinSize()))
	d.popUp.ShowAtPosition(fyne.NewPos((room.Width-size.Width)/2, min(60, room.Height/12)))
	return d
}

// Close removes the dialog.
func (d *Dialog) Close() {
	if c := d.popUp.Canvas; c.Overlays().Top() == d.popUp {
		stopCaret(c)
	}
	d.popUp.Hide()
}

// stopCaret hides the caret of the dialog in front. On Fyne's driver it would blink on
// after the dialog has closed, and have the whole window painted each time.
func stopCaret(c fyne.Canvas) {
	switch e := c.Focused().(type) {
	case *Entry:
		e.Entry.FocusLost() // The entry's own method would apply its text.
	case *widget.Entry:
		e.FocusLost()
	}
}

// Report shows why an answer was refused. A nil error removes the message.
func (d *Dialog) Report(err error) {
	if err == nil && !d.problem.Visible() { // A picker calls this at each key, and a refresh lays out all text again.
		return
	}
	SetVisible(d.problem, err != nil)
	if err != nil {
		d.problem.SetText(err.Error())
	}
	d.popUp.Refresh()
}

// CloseTop closes the dialog or menu that is in front, and reports whether there was one.
func CloseTop(c fyne.Canvas) bool {
	top := c.Overlays().Top()
	if top == nil {
		return false
	}
	stopCaret(c)
	top.Hide()
	c.Overlays().Remove(top)
	return true
}

// Ask asks for one line of text, and stays open until accept returns no error for it.
func Ask(c fyne.Canvas, title, hint, text, verb string, accept func(string) error) {
	var d *Dialog
	entry := NewEntry("")
	entry.Replace(text)
	confirm := func() {
		if err := accept(entry.Text); err != nil {
			d.Report(err)
			return
		}
		d.Close()
	}
	entry.OnKey = DialogKeys(c, confirm)
	content := container.NewVBox(entry)
	if hint != "" {
		content.Add(&widget.Label{Text: hint, Wrapping: fyne.TextWrapWord})
	}
	d = NewDialog(c, title, content, fyne.NewSize(560, 0), Cancel, Answer{verb, confirm})
	c.Focus(entry)
	entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// A Row is an entry of a dialog, with its label.
type Row struct {
	Label string
	Entry *Entry
}

// EntryRows lays out the entries of a dialog. Enter in any of them calls confirm.
func EntryRows(c fyne.Canvas, confirm func(), rows ...Row) *fyne.Container {
	form := container.New(layout.NewFormLayout())
	for _, row := range rows {
		row.Entry.OnKey = DialogKeys(c, confirm)
		form.Objects = append(form.Objects, widget.NewLabel(row.Label), row.Entry)
	}
	return form
}

// DialogKeys returns the handler of Escape and Enter for an entry of a dialog.
func DialogKeys(c fyne.Canvas, confirm func()) func(fyne.KeyName) bool {
	return func(key fyne.KeyName) bool {
		switch {
		case key == fyne.KeyEscape:
			CloseTop(c)
		case IsEnter(key):
			confirm()
		default:
			return false
		}
		return true
	}
}
