package editor

import (
	"maps"
	"slices"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/view"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

var comparisons = []string{
	filter.All:      "any",
	filter.None:     "none",
	filter.Equal:    "one of",
	filter.NotEqual: "not one of",
	filter.Greater:  "greater than",
	filter.Less:     "less than",
	filter.Between:  "between",
}

func (e Editor) filter() []kit.Field {
	w := e.part().Window
	info := e.info()
	if w.Derived != nil {
		return []kit.Field{kit.Note("A derived window has no filter of its own. Choose one of its operands above.")}
	}
	f := w.Filter
	save := saver(func() { e.editPart(func(w *semantic.Window) { w.Filter = f }) })
	partners := func() Names { return objects(info, w.Level) }
	fields := []kit.Field{kit.Heading("Events")}
	add := func(more ...kit.Field) { fields = append(fields, more...) }

	add(e.test(save, "Type", "Types", &f.Type, func() Names { return EventTypes(info) })...)
	add(e.test(save, "Value", "Values", &f.Value, func() Names { return EventValues(info, view.Types(w, info)...) })...)
	add(save.either("To pass", &f.TypeOrValue, "type and value", "type or value").If(len(f.Value.Values) > 0))

	add(kit.Heading("Messages"),
		save.checkNot("Logical: when the calls were made", &f.NoLogical),
		save.check("Physical: when the data moved", &f.Physical),
		save.checkNot("Within a node", &f.NoIntraNode),
		save.checkNot("Between nodes", &f.NoInterNode),
		save.checkNot("Launches and other links", &f.NoLaunches).If(info.TypesByThread != nil),
	)
	add(e.test(save, "Sender", "Senders", &f.From, partners)...)
	add(e.test(save, "Receiver", "Receivers", &f.To, partners)...)
	add(save.either("Partners", &f.FromOrTo, "sender and receiver", "sender or receiver"))
	add(e.test(save, "Tag", "Tags", &f.Tag, nil)...)
	add(e.test(save, "Size", "Bytes", &f.Size, nil)...)
	add(save.either("Contents", &f.TagOrSize, "tag and size", "tag or size"))
	add(e.test(save, "Bandwidth", "Bytes/"+w.TimeUnit().String(), &f.Bandwidth, nil)...)
	return fields
}

// ignoresValues reports whether a comparison has the same outcome for any list.
func ignoresValues(op filter.Op) bool { return op == filter.All || op == filter.None }

// hasLimits reports whether the values of a comparison are limits, and not a list.
func hasLimits(op filter.Op) bool {
	return op == filter.Greater || op == filter.Less || op == filter.Between
}

// test returns the fields of a comparison. Its list is never disabled: filling it
// chooses the comparison that is nearly always meant. names may be nil.
func (e Editor) test(save saver, subject, list string, t *filter.Test, names func() Names) []kit.Field {
	setValues := func(values []float64) {
		t.Values = values
		switch {
		case len(values) == 0:
			t.Op = filter.All
		case ignoresValues(t.Op):
			t.Op = filter.Equal
		}
		save()
	}
	fields := []kit.Field{kit.Choice(subject+" is", comparisons, t.Op, setter(save, &t.Op))}
	if names != nil {
		listed := t.Values
		limited := hasLimits(t.Op)
		if limited {
			// Limits are shown as the names that they let pass. Picking names replaces the limits with a list.
			all := slices.Sorted(maps.Keys(names()))
			listed = slices.DeleteFunc(all, func(x float64) bool { return !t.Passes(x) })
		}
		fields = append(fields, e.byName(list, subject+" is…", names, listed, func(values []float64) {
			if limited {
				t.Op = filter.Equal
			}
			setValues(values)
		}))
		list = subject + " no."
	}
	if !ignoresValues(t.Op) {
		fields = append(fields, kit.Numbers(list, t.Values, setValues))
	}
	return fields
}
