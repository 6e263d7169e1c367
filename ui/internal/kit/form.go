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
	// OnError is called when a field refuses a text.
	OnError func(error)

	rows []*row
}

// A row is a field with its widgets.
type row struct {
	Field
	form     *Form
	label    *widget.Label // nil if the control has the whole line
	control  fyne.CanvasObject
	updating bool // the form is setting the control, so a change is not the user's
}

// NewForm returns a form with a field on each line, after a label of the given width.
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
	unused := f.rows
	needsLayout := len(fields) != len(f.rows)
	f.rows = nil
	f.Objects = nil
	for i, field := range fields {
		r, oldIndex := takeRow(unused, field)
		if r == nil {
			r = f.newRow(field)
		}
		resized := r.update(field)
		if resized || oldIndex != i {
			needsLayout = true
		}
		f.rows = append(f.rows, r)
		f.Objects = append(f.Objects, r.control)
		if r.label != nil {
			f.Objects = append(f.Objects, r.label)
		}
	}
	if needsLayout {
		f.Refresh()
	}
}

// takeRow returns the first row that can show a field, with its index, and puts
// nil in its place. If there is none, it returns nil and -1.
func takeRow(rows []*row, field Field) (*row, int) {
	for i, r := range rows {
		if r != nil && r.kind == field.kind && r.Label == field.Label {
			rows[i] = nil
			return r, i
		}
	}
	return nil, -1
}

// Leave commits the field that is being typed in, if any, and takes the focus from it.
func (f *Form) Leave() {
	for _, r := range f.rows {
		if e, ok := r.control.(*Entry); ok && e.focused {
			unfocus(e)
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

// End returns the right edge of the last visible field.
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

// byUser runs the handler of a control, unless the form itself is setting the control.
func (r *row) byUser(change func()) {
	if !r.updating {
		unfocus(r.control)
		change()
	}
}

func (r *row) newEntry() *Entry {
	e := NewEntry("")
	e.SelectsAll = true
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
			unfocus(e)
		}
		return done
	}
	return e
}

// update shows a field, and reports whether that may have changed its size.
func (r *row) update(field Field) bool {
	old := r.Field
	r.Field = field
	r.updating = true
	defer func() { r.updating = false }()
	if field.disabled != old.disabled {
		r.setEnabled(!field.disabled)
	}
	switch c := r.control.(type) {
	case *widget.Check:
		c.SetChecked(field.on)
	case *widget.Select:
		if c.Selected != field.text || !slices.Equal(c.Options, field.options) {
			c.Options = field.options
			c.Selected = field.text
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

// setEnabled enables or disables the control, and dims the label of a disabled one.
func (r *row) setEnabled(enabled bool) {
	control, ok := r.control.(fyne.Disableable)
	if !ok {
		return
	}
	SetEnabled(control, enabled)
	if r.label == nil {
		return
	}
	r.label.Importance = widget.LowImportance
	if enabled {
		r.label.Importance = widget.MediumImportance
	}
	r.label.Refresh()
}
