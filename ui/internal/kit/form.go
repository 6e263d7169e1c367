package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A Form shows a list of fields. Its owner sets the whole list after every
// change, and the form keeps the widgets that it can, so typing is not disturbed.
type Form struct {
	*fyne.Container
	// OnError is told of a text that a field refuses.
	OnError func(error)

	rows []*row
}

type row struct {
	Field
	form    *Form
	label   *widget.Label // nil if the control has the whole line
	control fyne.CanvasObject
	quiet   bool // the control is being set by us, not by the user
}

// NewForm returns a form with a field on each line, whose labels are so wide.
func NewForm(labelWidth float32, onError func(error)) *Form {
	f := &Form{OnError: onError}
	f.Container = container.New(column{f, labelWidth})
	return f
}

// NewBar returns a form with its fields side by side.
func NewBar(onError func(error)) *Form {
	f := &Form{OnError: onError}
	f.Container = container.New(bar{f})
	return f
}

// Set replaces the fields.
func (f *Form) Set(fields []Field) {
	old, changed := f.rows, len(fields) != len(f.rows)
	f.rows, f.Objects = nil, nil
	for i, field := range fields {
		var r *row
		if j := slices.IndexFunc(old, func(r *row) bool { return r != nil && r.kind == field.kind && r.Label == field.Label }); j >= 0 {
			r, old[j], changed = old[j], nil, changed || j != i
		} else {
			r, changed = f.newRow(field), true
		}
		changed = r.update(field) || changed
		if f.rows, f.Objects = append(f.rows, r), append(f.Objects, r.control); r.label != nil {
			f.Objects = append(f.Objects, r.label)
		}
	}
	if changed {
		f.Refresh()
	}
}

// Leave sets the field that is being typed in, if any, and takes the keyboard from it.
func (f *Form) Leave() {
	for _, r := range f.rows {
		if e, ok := r.control.(*Entry); ok && e.focused {
			release(e)
		}
	}
}

// Control returns the widget of the first field with a label, or nil.
func (f *Form) Control(label string) fyne.CanvasObject {
	if i := slices.IndexFunc(f.rows, func(r *row) bool { return r.Label == label }); i >= 0 {
		return f.rows[i].control
	}
	return nil
}

// End returns where the last field that is shown ends, from the left.
func (f *Form) End() (x float32) {
	for _, r := range f.rows {
		if r.control.Visible() {
			x = r.control.Position().X + r.control.Size().Width
		}
	}
	return x
}

func (f *Form) newRow(field Field) *row {
	r := &row{Field: Field{Label: field.Label, kind: field.kind}, form: f}
	switch field.kind {
	case headingField:
		r.control = &widget.Label{TextStyle: fyne.TextStyle{Bold: true}, Truncation: fyne.TextTruncateEllipsis}
	case noteField:
		r.control = &widget.Label{Wrapping: fyne.TextWrapWord, SizeName: theme.SizeNameCaptionText}
	case checkField:
		r.control = widget.NewCheck(field.Label, func(on bool) { r.byUser(func() { r.setOn(on) }) })
		return r
	case choiceField:
		choice := &widget.Select{PlaceHolder: " "}
		choice.OnChanged = func(string) { r.byUser(func() { r.setIndex(choice.SelectedIndex()) }) }
		r.control = choice
	case buttonField:
		r.control = &widget.Button{Alignment: widget.ButtonAlignLeading, OnTapped: func() { r.byUser(r.press) }}
	case textField:
		r.control = r.newEntry()
	}
	if field.Label != "" {
		r.label = widget.NewLabel(field.Label)
	}
	return r
}

func (r *row) byUser(change func()) {
	if !r.quiet {
		release(r.control)
		change()
	}
}

func (r *row) newEntry() *Entry {
	e := NewEntry("")
	e.OnLeave = func() {
		if e.Text != r.text {
			if err := r.setText(e.Text); err != nil {
				r.form.OnError(err)
			}
			e.SetText(r.text)
		}
	}
	e.OnKey = func(key fyne.KeyName) bool {
		if key == fyne.KeyEscape {
			e.SetText(r.text)
		}
		done := key == fyne.KeyEscape || IsEnter(key)
		if done {
			release(e)
		}
		return done
	}
	return e
}

// update shows a field, and reports whether that may have changed its size.
func (r *row) update(field Field) bool {
	old := r.Field
	r.Field, r.quiet = field, true
	defer func() { r.quiet = false }()
	if d, ok := r.control.(fyne.Disableable); ok && field.disabled != old.disabled {
		importance := widget.LowImportance
		if d.Disable(); !field.disabled {
			d.Enable()
			importance = widget.MediumImportance
		}
		if r.label != nil {
			r.label.Importance = importance
			r.label.Refresh()
		}
	}
	switch c := r.control.(type) {
	case *widget.Check:
		c.SetChecked(field.on)
	case *widget.Select:
		if c.Selected != field.text || !slices.Equal(c.Options, field.options) {
			c.Options, c.Selected = field.options, field.text
			c.Refresh()
		}
	case *Entry:
		if !c.focused && c.Text != field.text {
			c.SetText(field.text)
		}
		return false
	case *widget.Label:
		if c.Text != field.text {
			c.SetText(field.text)
		}
	}
	return field.text != old.text
}
