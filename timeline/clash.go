package timeline

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Two event types may give one number different names. A burst holds only a
// number, so a view of such types is drawn from a window that keeps each
// event's type in the fraction of its value. That is exact for values below 2^21.
const typeFraction = 1 << 32

// clashing returns the labelled types of a view of plain event values, if two of them name a number differently.
func (v *View) clashing(info *trace.Info) (types []uint32) {
	w := &v.Window
	isPlain := func(c semantic.Call) bool { return c.Name == "" || c.Name == "As Is" }
	if v.Style.Colors != Code || v.Spread || w.Derived != nil || w.Level != trace.Thread || w.Functions[trace.Thread].Name != "Last Evt Val" ||
		!isPlain(w.Composes[trace.Thread]) || slices.ContainsFunc(w.Top, func(c semantic.Call) bool { return !isPlain(c) }) {
		return nil
	}
	for _, t := range info.EventTypes {
		if len(info.Labels.Types[t].Values) > 0 && w.Filter.MayPassType(t) {
			types = append(types, t)
		}
	}
	for i, t := range types[min(1, len(types)):] {
		for value, name := range info.Labels.Types[t].Values {
			if first := firstToName(info, types[:i+1], value); value != 0 && first != 0 && info.Labels.Types[first].Values[value] != name {
				return types
			}
		}
	}
	return nil
}

// firstToName returns the first of some types that has a name for a value, or 0.
func firstToName(info *trace.Info, types []uint32, value int64) uint32 {
	for _, t := range types {
		if _, named := info.Labels.Types[t].Values[value]; named {
			return t
		}
	}
	return 0
}

// Drawn returns the window to evaluate for the view's picture. That is its own,
// unless its event types name one number differently; see [View.Splitter].
func (v *View) Drawn(info *trace.Info) *semantic.Window {
	if v.clashing(info) == nil {
		return &v.Window
	}
	derive := func(operation string, a, b *semantic.Window, factor float64) *semantic.Window {
		return &semantic.Window{Unit: v.Window.Unit, Derived: &semantic.Derived{
			Operation: operation, A: semantic.Operand{Window: a, Factor: 1}, B: semantic.Operand{Window: b, Factor: factor},
		}}
	}
	values, isOpen, types := v.Window, v.Window, v.Window
	isOpen.Top, types.Functions[trace.Thread] = []semantic.Call{{Name: "Sign"}}, semantic.Call{Name: "Last Evt Type"}
	return derive("add", &values, derive("product", &isOpen, &types, 1), 1.0/typeFraction)
}

// Splitter returns the function that gives a drawn value's own number, and the
// type of its event if that is needed to name it, or else 0.
func (v *View) Splitter(info *trace.Info) func(float64) (number float64, eventType uint32) {
	types := v.clashing(info)
	if types == nil {
		return func(x float64) (float64, uint32) { return x, 0 }
	}
	return func(x float64) (float64, uint32) {
		number := math.Floor(x)
		if t := uint32((x - number) * typeFraction); t != firstToName(info, types, int64(number)) {
			return number, t
		}
		return number, 0
	}
}
