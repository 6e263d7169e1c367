package model

import (
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/semantic"
)

// A Part is one of the windows that a view is computed from.
type Part struct {
	Name   string
	Window *semantic.Window
	// Replace puts another window in its place.
	Replace func(*View, *semantic.Window)
}

const thisView = "This view"

// mostParts bounds the list for a window that uses its operands many times over.
const mostParts = 64

// Parts lists a view's windows, each followed by its operands.
func (v *View) Parts() (parts []Part) {
	var add func(Part)
	add = func(p Part) {
		if p.Window == nil || len(parts) == mostParts {
			return
		}
		if parts = append(parts, p); p.Window.Derived != nil {
			add(p.operand("A", func(d *semantic.Derived) *semantic.Operand { return &d.A }))
			add(p.operand("B", func(d *semantic.Derived) *semantic.Operand { return &d.B }))
		}
	}
	name := thisView
	if v.Kind == view.Histogram {
		name = "Control"
	}
	add(Part{name, &v.Window, func(v *View, w *semantic.Window) { v.Window, v.Formula = *w, "" }})
	add(Part{"Data", v.Table.Data.Window, func(v *View, w *semantic.Window) { v.Table.Data.Window = w }})
	add(Part{"Planes", v.Table.Plane.Window, func(v *View, w *semantic.Window) { v.Table.Plane.Window = w }})
	return parts
}

func (p Part) operand(letter string, of func(*semantic.Derived) *semantic.Operand) Part {
	name := p.Name + "." + letter
	if p.Name == thisView {
		name = "Operand " + letter
	}
	return Part{name, of(p.Window.Derived).Window, func(v *View, operand *semantic.Window) {
		w, d := *p.Window, *p.Window.Derived
		of(&d).Window, w.Derived = operand, &d
		if finer := min(d.A.Window.Level, d.B.Window.Level); !w.Level.Contains(finer) {
			w.Level = finer
		}
		p.Replace(v, &w)
	}}
}

// EditPart changes one of a view's windows. If its values then are of another
// sort, the view gets colours and bins that suit them.
func (t *Trace) EditPart(id int, p Part, edit func(*semantic.Window)) {
	t.Edit(id, func(v *View) {
		w, hadCodes := *p.Window, view.HasCodes(&v.Window, t.Info())
		if w.Derived != nil {
			w.Derived = new(*w.Derived)
		}
		edit(&w)
		if p.Replace(v, &w); v.Check(t.Info()) == nil && view.HasCodes(&v.Window, t.Info()) != hadCodes {
			v.Style.Colors, v.Style.Fit, v.Highlight = view.New("", v.Window, t.Info()).Style.Colors, true, nil
			v.Table.Columns.Codes, v.Table.Columns.Fit = !hadCodes, v.IsTable()
		}
	})
}
