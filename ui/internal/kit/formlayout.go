package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	fieldHeight = 24
	fieldGap    = 3
	formMargin  = 4
)

// column lays a form out with a field on each line.
type column struct {
	form       *Form
	labelWidth float32
}

func (c column) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	y := float32(formMargin)
	for _, r := range c.form.rows {
		x := float32(formMargin)
		if r.label != nil {
			r.label.Move(fyne.NewPos(x, y))
			r.label.Resize(fyne.NewSize(c.labelWidth, fieldHeight))
			x += c.labelWidth
		}
		width := size.Width - x - 2*formMargin
		r.control.Resize(fyne.NewSize(width, r.height())) // a note's height follows from its width
		r.place(fyne.NewPos(x, y), fyne.NewSize(width, r.height()))
		y += r.height() + fieldGap
	}
}

func (c column) MinSize([]fyne.CanvasObject) fyne.Size {
	size := fyne.NewSize(c.labelWidth+100, 2*formMargin)
	for _, r := range c.form.rows {
		size.Height += r.height() + fieldGap
	}
	return size
}

func (r *row) height() float32 {
	switch r.kind {
	case noteField:
		return r.control.MinSize().Height
	case checkField:
		return fieldHeight - fieldGap
	}
	return fieldHeight
}

func (r *row) place(at fyne.Position, size fyne.Size) {
	if b, ok := r.control.(*widget.Button); ok {
		if text := shortened(r.text, size.Width-4*theme.InnerPadding()); b.Text != text {
			b.SetText(text)
		}
	}
	r.control.Move(at)
	r.control.Resize(size)
}

func textWidth(text string) float32 {
	return fyne.MeasureText(text, theme.TextSize(), fyne.TextStyle{Bold: true}).Width
}

// shortened cuts a text to a width, which a button does not do itself.
func shortened(text string, width float32) string {
	const maxRunes = 120
	runes := []rune(text)
	runes = runes[:min(len(runes), maxRunes)]
	for len(runes) > 1 && textWidth(text) > width {
		runes = runes[:len(runes)-1]
		text = string(runes) + "…"
	}
	return text
}

// bar lays a form out in one line, and leaves out the fields that do not fit.
type bar struct{ form *Form }

func (b bar) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	x, y := float32(formMargin), (size.Height-fieldHeight)/2
	for _, r := range b.form.rows {
		if r.label != nil {
			r.label.Move(fyne.NewPos(x, y))
			r.label.Resize(fyne.NewSize(r.label.MinSize().Width, fieldHeight))
			x += r.label.MinSize().Width
		}
		width := r.naturalWidth()
		r.place(fyne.NewPos(x, y), fyne.NewSize(width, fieldHeight))
		x += width + 2*fieldGap
		fits := x <= size.Width+2*fieldGap
		SetVisible(r.control, fits)
		if r.label != nil {
			SetVisible(r.label, fits)
		}
	}
}

func (bar) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, fieldHeight+2*fieldGap) }

func (r *row) naturalWidth() float32 {
	const (
		arrowWidth = 32
		entryWidth = 104
		maxWidth   = 220
	)
	switch r.kind {
	case choiceField:
		return min(textWidth(r.text)+arrowWidth, maxWidth)
	case buttonField:
		return min(textWidth(r.text)+4*theme.InnerPadding()+1, maxWidth)
	case textField:
		return entryWidth
	}
	return r.control.MinSize().Width
}

// SetVisible shows or hides an object.
func SetVisible(o fyne.CanvasObject, visible bool) {
	if visible && !o.Visible() {
		o.Show()
	} else if !visible && o.Visible() {
		o.Hide()
	}
}

// SetObjects replaces the objects of a container, unless it has just these.
func SetObjects(c *fyne.Container, objects ...fyne.CanvasObject) {
	if !slices.Equal(c.Objects, objects) {
		c.Objects = objects
		c.Refresh()
	}
}

// SetEnabled enables or disables a widget.
func SetEnabled(w fyne.Disableable, enabled bool) {
	if enabled && w.Disabled() {
		w.Enable()
	} else if !enabled && !w.Disabled() {
		w.Disable()
	}
}
