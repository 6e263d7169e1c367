package editor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

// semantic lists a window's steps in the order in which they run, and then the
// levels that the window does not use.
func (e Editor) semantic() []kit.Field {
	w := *e.part().Window
	save := saver(func() { e.editPart(func(old *semantic.Window) { *old = w }) })
	fields := []kit.Field{kit.OneOf("Level", e.levels(), LevelName, w.Level, setter(save, &w.Level))}
	first := trace.Thread
	if w.Derived != nil {
		w.Derived = new(*w.Derived)
		first = min(w.Derived.A.Window.Level, w.Derived.B.Window.Level)
	}
	var unused []kit.Field
	for _, l := range e.levels() {
		used := l == first || (l > first && w.Level.Contains(l))
		switch {
		case l == first && w.Derived != nil:
			fields = append(fields, e.derived(save, w.Derived)...)
		case used:
			fields = append(fields, e.call(save, LevelName(l), semantic.SlotOf(l), &w.Functions[l])...)
		default:
			name := cmp.Or(w.Functions[l].Name, semantic.Default(l))
			unused = append(unused, kit.Button(LevelName(l), name, nil).If(false))
			continue
		}
		fields = append(fields, e.call(save, "   then", semantic.ComposeSlot, &w.Composes[l])...)
	}
	fields = append(fields, e.topComposes(save, &w)...)
	return slices.Concat(fields, []kit.Field{kit.Heading("Not in play at this level")}, unused)
}

// isIdentity reports whether a compose function leaves its values as they are.
func isIdentity(c semantic.Call) bool {
	return c.Name == "" || c.Name == semantic.Functions(semantic.ComposeSlot)[0].Name
}

func withoutIdentities(calls []semantic.Call) []semantic.Call {
	return slices.DeleteFunc(slices.Clone(calls), isIdentity)
}

// topComposes returns the fields of the last steps, and always offers one more.
// A step that is set to do nothing is removed.
func (e Editor) topComposes(save saver, w *semantic.Window) (fields []kit.Field) {
	top := append(withoutIdentities(w.Top), semantic.Call{})
	saveTop := func() { assign(save, &w.Top, withoutIdentities(top)) }
	for i := range top {
		fields = append(fields, e.call(saveTop, fmt.Sprint("Top ", i+1), semantic.ComposeSlot, &top[i])...)
	}
	return fields
}

func (e Editor) derived(save saver, d *semantic.Derived) []kit.Field {
	fields := []kit.Field{e.function("Operation", semantic.DerivedSlot, d.Operation, setter(save, &d.Operation))}
	fields = append(fields, operandFields(save, "A", &d.A)...)
	fields = append(fields, operandFields(save, "B", &d.B)...)
	return append(fields, kit.Button("", "Swap A and B", func() {
		d.A, d.B = d.B, d.A
		save()
	}))
}

func operandFields(save saver, letter string, operand *semantic.Operand) []kit.Field {
	setShift := func(bursts float64) { assign(save, &operand.Shift, int(bursts)) }
	return []kit.Field{
		save.number("Factor "+letter, &operand.Factor),
		kit.Number("Shift "+letter, float64(operand.Shift), setShift),
	}
}

// lookup returns the function with a name, or else the slot's first.
func lookup(slot semantic.Slot, name string) semantic.Function {
	if f, ok := semantic.Lookup(slot, name); ok {
		return f
	}
	return semantic.Functions(slot)[0]
}

// function returns the field that picks one of a slot's functions.
func (e Editor) function(label string, slot semantic.Slot, name string, set func(string)) kit.Field {
	name = lookup(slot, name).Name
	return kit.Button(label, name, func() {
		var items []*kit.Item
		for _, f := range semantic.Functions(slot) {
			items = append(items, &kit.Item{Text: f.Name, Detail: f.Help, Checked: f.Name == name, Do: func() { set(f.Name) }})
		}
		kit.Pick(e.Canvas, "Function", items)
	})
}

// call returns the fields of a function and its parameters.
func (e Editor) call(save saver, label string, slot semantic.Slot, call *semantic.Call) []kit.Field {
	setFunction := func(name string) { assign(save, call, semantic.Call{Name: name}) }
	fields := []kit.Field{e.function(label, slot, call.Name, setFunction)}
	params := lookup(slot, call.Name).Params
	values := slices.Clone(call.Params[:min(len(call.Params), len(params))])
	for _, p := range params[len(values):] {
		values = append(values, p.Default)
	}
	for i, p := range params {
		setValues := func(list []float64) {
			values[i] = list
			assign(save, &call.Params, slices.Clone(values))
		}
		if names := e.namesOf(p, slot); names != nil {
			fields = append(fields, e.byName("   by name", p.Name, names, values[i], setValues))
		}
		fields = append(fields, kit.Numbers("   "+p.Name, values[i], setValues))
	}
	return fields
}

// namesOf returns the names of a parameter's values, or nil if they have none.
func (e Editor) namesOf(p semantic.Param, slot semantic.Slot) func() Names {
	w := e.part().Window
	info := e.info()
	switch {
	case p.Name == "States":
		return func() Names { return states(info) }
	case p.Name != "Values":
		return nil
	case slot != semantic.ThreadSlot && yieldsStates(w, info):
		return func() Names { return states(info) }
	}
	return func() Names { return EventValues(info, view.Types(w, info)...) }
}

// yieldsStates reports whether a window's values are states, before its compose functions.
func yieldsStates(w *semantic.Window, info *trace.Info) bool {
	bare := &semantic.Window{Functions: w.Functions, Derived: w.Derived}
	return semantic.NewLabeler(bare, info).Kind() == semantic.StateKind
}
