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

// An Editor lists the settings of one view, as the view is now.
type Editor struct {
	Trace  *model.Trace
	View   *model.View
	Canvas fyne.Canvas // where pickers open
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

// A saver writes a copy of some settings back to the model. The fields that it
// makes change the copy, and then call it.
type saver func()

func (save saver) check(label string, on *bool) kit.Field {
	return kit.Check(label, *on, setter(save, on))
}

// checkNot is for a setting that is worded the other way round.
func (save saver) checkNot(label string, off *bool) kit.Field {
	return kit.Check(label, !*off, func(on bool) { assign(save, off, !on) })
}

// either returns a choice between two names for a boolean setting.
func (save saver) either(label string, on *bool, ifOff, ifOn string) kit.Field {
	name := func(on bool) string {
		if on {
			return ifOn
		}
		return ifOff
	}
	return kit.OneOf(label, []bool{false, true}, name, *on, setter(save, on))
}

func (save saver) number(label string, x *float64) kit.Field {
	return kit.Number(label, *x, setter(save, x))
}

// assign changes a setting in the copy, and saves the copy.
func assign[T any](save saver, setting *T, value T) {
	*setting = value
	save()
}

// setter returns a function that assigns its argument to a setting.
func setter[T any](save saver, setting *T) func(T) {
	return func(value T) { assign(save, setting, value) }
}

// upTo returns the constants from 0 to last.
func upTo[T ~int](last T) (all []T) {
	for value := range last + 1 {
		all = append(all, value)
	}
	return all
}
