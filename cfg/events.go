package cfg

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/trace"
)

// LabelEvents sets the timeline's labels to those that a trace gives the event
// types of its filter, so that it also suits traces that number them otherwise.
func (t *Timeline) LabelEvents(info *trace.Info) {
	t.TypeLabels, t.ValueLabels = nil, nil
	for _, number := range t.Window.Filter.Type.Values {
		label := info.Labels.Types[uint32(number)].Label
		if !slices.Equal(typesLabelled(&info.Labels, label), []int64{int64(number)}) {
			label = "" // The label would lead to another type.
		}
		t.TypeLabels = append(t.TypeLabels, label)
	}
}

// byLabel returns a test in which each number is replaced by what its label finds, if anything.
func byLabel(test filter.Test, labels []string, find func(label string) []int64) filter.Test {
	given := numberList{values: test.Values, exact: test.Exact}
	var resolved numberList
	for i, number := range given.values {
		var found []int64
		if i < len(labels) && labels[i] != "" {
			found = find(strings.ToValidUTF8(labels[i], "\ufffd")) // A .pcf in another encoding is read like this.
		}
		if len(found) == 0 {
			resolved.add(number, given.exactAt(i))
		}
		for _, n := range found {
			resolved.addInteger(n)
		}
	}
	return filter.Test{Op: test.Op, Values: resolved.values, Exact: resolved.exact}
}

// typesLabelled returns the highest type that has a label, or if the label has
// a wildcard every type that matches it.
func typesLabelled(labels *trace.Labels, label string) (types []int64) {
	matches := func(s string) bool { return s == label }
	wild := strings.Contains(label, "*")
	if wild {
		parts := formatAll(strings.Split(strings.ToValidUTF8(label, "\ufffd"), "*"), regexp.QuoteMeta)
		if pattern, err := regexp.Compile("^" + strings.Join(parts, ".*") + "$"); err == nil {
			matches = pattern.MatchString
		}
	}
	for _, t := range slices.Sorted(maps.Keys(labels.Types)) {
		if matches(labels.Types[t].Label) {
			types = append(types, int64(t))
		}
	}
	if !wild && len(types) > 1 {
		return types[len(types)-1:]
	}
	return types
}

// valuesLabelled returns the values that have a label under any type, ascending.
func valuesLabelled(labels *trace.Labels, label string) (values []int64) {
	for _, t := range labels.Types {
		for value, text := range t.Values {
			if text == label {
				values = append(values, value)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// resolveEvents replaces the labels of a timeline's filter by a trace's numbers,
// and notes what the trace lacks.
func (r *resolver) resolveEvents(t *Timeline, f *filter.Filter) {
	labels := &r.info.Labels
	f.Type = byLabel(f.Type, t.TypeLabels, func(label string) []int64 { return typesLabelled(labels, label) })
	f.Value = byLabel(f.Value, t.ValueLabels, func(label string) []int64 {
		values := valuesLabelled(labels, label)
		if len(values) > 1 {
			r.views.Ambiguous = append(r.views.Ambiguous, label)
		}
		return values
	})

	present := slices.ContainsFunc(r.info.EventTypes, func(t uint32) bool { return f.Type.Passes(float64(t)) })
	if present || f.Type.Op == filter.All || f.Type.Op == filter.None {
		r.views.NoEvents = false
	}
	switch list := f.Type.Values; {
	case f.Type.Op == filter.Between && !present && len(list) > 1:
		r.noteAbsent(r.nameType(t, list[0]) + " to " + r.nameType(t, list[1]))
	case f.Type.Op == filter.Equal:
		for _, number := range list {
			if _, found := slices.BinarySearch(r.info.EventTypes, uint32(number)); !found || number > math.MaxUint32 {
				r.noteAbsent(r.nameType(t, number))
			}
		}
	}
}

func (r *resolver) noteAbsent(name string) {
	if !slices.Contains(r.views.Absent, name) {
		r.views.Absent = append(r.views.Absent, name)
	}
}

// nameType returns an event type with the label that the trace or the timeline has for it.
func (r *resolver) nameType(t *Timeline, number float64) string {
	label := r.info.Labels.Types[uint32(number)].Label
	if i := slices.Index(t.Window.Filter.Type.Values, number); label == "" && i >= 0 && i < len(t.TypeLabels) {
		label = t.TypeLabels[i]
	}
	if label == "" {
		return formatNumber(number)
	}
	return fmt.Sprintf("%s (%s)", formatNumber(number), label)
}
