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

// maxParts bounds the list for a window that uses its operands many times over.
const maxParts = 64

// Parts lists a view's windows, each followed by its operands.
func (v *View) Parts() (parts []Part) {
	var add func(Part)
	add = func(p Part) {
		if p.Window == nil || len(parts) == maxParts {
			return
		}
		parts = append(parts, p)
		if p.Window.Derived != nil {
			add(p.operand("A", func(d *semantic.Derived) *semantic.Operand { return &d.A }))
			add(p.operand("B", func(d *semantic.Derived) *semantic.Operand { return &d.B }))
		}
	}
	name := thisView
	if v.Kind == view.Histogram || v.Kind == view.Totals {
		name = "Control"
	}
	add(Part{Name: name, Window: &v.Window, Replace: func(v *View, w *semantic.Window) {
		v.Window = *w
		v.Formula = "" // the formula no longer describes the window
	}})
	add(Part{Name: "Data", Window: v.Table.Data.Window, Replace: func(v *View, w *semantic.Window) {
		v.Table.Data.Window = w
	}})
	add(Part{Name: "Planes", Window: v.Table.Plane.Window, Replace: func(v *View, w *semantic.Window) {
		v.Table.Plane.Window = w
	}})
	return parts
}

// operand returns the part for one operand of a derived window. of picks that operand.
func (p Part) operand(letter string, of func(*semantic.Derived) *semantic.Operand) Part {
	name := p.Name + "." + letter
	if p.Name == thisView {
		name = "Operand " + letter
	}
	replace := func(v *View, operand *semantic.Window) {
		d := *p.Window.Derived
		of(&d).Window = operand
		w := *p.Window
		w.Derived = &d
		if finer := min(d.A.Window.Level, d.B.Window.Level); !w.Level.Contains(finer) {
			w.Level = finer
		}
		p.Replace(v, &w)
	}
	return Part{Name: name, Window: of(p.Window.Derived).Window, Replace: replace}
}

// EditPart changes one of a view's windows. If its values then are of another
// sort, the view gets colours and bins that suit them.
func (t *Trace) EditPart(id int, p Part, edit func(*semantic.Window)) {
	t.Edit(id, func(v *View) {
		hadCodes := view.HasCodes(&v.Window, t.Info())
		w := *p.Window
		if w.Derived != nil {
			w.Derived = new(*w.Derived)
		}
		edit(&w)
		p.Replace(v, &w)
		if v.Check(t.Info()) != nil || view.HasCodes(&v.Window, t.Info()) == hadCodes {
			return
		}
		v.Style.Colors = view.New("", v.Window, t.Info()).Style.Colors
		v.Style.Fit = true
		v.Highlight = nil
		v.Table.Columns.Codes = !hadCodes
		v.Table.Columns.Fit = v.IsTable()
	})
}
