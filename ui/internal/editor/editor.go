// Package editor describes the settings of a view as the fields of a form. It
// keeps no widgets: the fields are listed anew after each change, and each of
// them changes the model at once.
package editor

import (
	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
	"github.com/prvlens/prvlens/ui/internal/model"
)

// An Editor is for one view as it is now.
type Editor struct {
	Trace  *model.Trace
	View   *model.View
	Canvas fyne.Canvas // for pickers
	// Legend, unless nil, has the values that the view shows.
	Legend *timeline.Legend

	// Part is the position, among the view's parts, of the window whose filter
	// and functions are edited.
	Part    int
	SetPart func(int)
}

// A Page is a group of settings.
type Page int

// The pages.
const (
	General Page = iota
	Filter
	Semantic
	Look
)

// PageNames returns the name of each page.
func (e Editor) PageNames() []string {
	if e.View != nil && e.View.IsTable() {
		return []string{"View", "Filter", "Semantic", "Table"}
	}
	return []string{"View", "Filter", "Semantic", "Drawing"}
}

// Fields lists the settings of a page.
func (e Editor) Fields(page Page) []kit.Field {
	switch {
	case e.View == nil:
		return []kit.Field{kit.Note("Select a view to see its settings.")}
	case page == General:
		return e.general()
	case page == Filter:
		return append(e.partChooser(), e.filter()...)
	case page == Semantic:
		return append(e.partChooser(), e.semantic()...)
	case e.View.IsTable():
		return e.table()
	}
	return e.drawing()
}

func (e Editor) info() *trace.Info { return e.Trace.Info() }

func (e Editor) edit(change func(*model.View)) { e.Trace.Edit(e.View.ID, change) }

func (e Editor) part() model.Part {
	parts := e.View.Parts()
	return parts[min(e.Part, len(parts)-1)]
}

func (e Editor) editPart(change func(*semantic.Window)) {
	e.Trace.EditPart(e.View.ID, e.part(), change)
}

func (e Editor) partChooser() []kit.Field {
	var names []string
	for _, p := range e.View.Parts() {
		names = append(names, p.Name)
	}
	if len(names) == 1 {
		return nil
	}
	return []kit.Field{kit.Choice("Window", names, min(e.Part, len(names)-1), e.SetPart)}
}

// A draft is a copy of some settings. Its fields change the copy and then save it.
type draft func()

func (save draft) check(label string, on *bool) kit.Field {
	return kit.Check(label, *on, set(save, on))
}

// checkNot is for a setting that is worded the other way round.
func (save draft) checkNot(label string, off *bool) kit.Field {
	return kit.Check(label, !*off, func(on bool) { set(save, off)(!on) })
}

func (save draft) either(label string, on *bool, ifOff, ifOn string) kit.Field {
	name := func(on bool) string {
		if on {
			return ifOn
		}
		return ifOff
	}
	return kit.OneOf(label, []bool{false, true}, name, *on, set(save, on))
}

func (save draft) number(label string, x *float64) kit.Field {
	return kit.Number(label, *x, set(save, x))
}

func set[T any](save draft, setting *T) func(T) {
	return func(value T) {
		*setting = value
		save()
	}
}

// upTo returns the constants from 0 to last.
func upTo[T ~int](last T) (all []T) {
	for value := range last + 1 {
		all = append(all, value)
	}
	return all
}
