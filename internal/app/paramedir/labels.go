package paramedir

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// relabel gives columns and planes the labels that paramedir does. They differ
// from ours mostly for values without a name, but scripts select columns by them.
func relabel(t *analyzer.Table, spec analyzer.Spec, info *trace.Info) {
	if !t.Partners && t.ColumnBins.Whole() {
		label := labeler(spec.Control, info, spec.ShortLabels)
		for i, h := range t.Columns {
			t.Columns[i].Label = label(h.Low)
		}
	}
	if spec.Plane != nil && t.PlaneBins.Whole() {
		label := labeler(spec.Plane, info, spec.ShortLabels)
		for i, p := range t.Planes {
			t.Planes[i].Label = label(p.Low)
		}
	}
}

// labeler returns the function that labels the whole values of a window.
func labeler(w *semantic.Window, info *trace.Info, short bool) func(float64) string {
	// A derived window takes its labels from its first operand.
	single := w
	for single.Derived != nil {
		single = single.Derived.A.Window
	}
	ours := semantic.NewLabeler(w, info)
	switch kind := ours.Kind(); {
	case kind == semantic.EventValueKind:
		if !namesTypes(single.Filter.Type, info) {
			// paramedir then takes the label from any type that the .pcf file has.
			anyType := *info
			anyType.EventTypes = slices.Sorted(maps.Keys(info.Labels.Types))
			ours = semantic.NewLabeler(&semantic.Window{Functions: single.Functions}, &anyType)
		}
		if short {
			return ours.ShortLabel
		}
	case kind == semantic.EventTypeKind:
		return func(v float64) string {
			if name, ok := ours.Name(v); ok {
				return name
			}
			return "type " + semantic.Thousands(v, 0)
		}
	case kind == semantic.TimeKind && w.TimeUnit() != trace.Nanoseconds:
		return func(v float64) string { return semantic.Thousands(v, 2) + " " + w.TimeUnit().String() }
	case kind == semantic.ObjectKind:
		level, isID := idLevels[single.Functions[trace.Thread].Name]
		if !isID && trace.Application.Contains(w.Level) {
			level = w.Level // a partner, which paramedir takes for an object of the window's level
		}
		return func(v float64) string { return objectLabel(info, level, v) }
	}
	return ours.Label
}

// namesTypes reports whether a test lists event types and lets some of a trace's pass.
func namesTypes(test filter.Test, info *trace.Info) bool {
	return len(test.Values) > 0 && passesSome(test, info)
}

func passesSome(test filter.Test, info *trace.Info) bool {
	return slices.ContainsFunc(info.EventTypes, func(t uint32) bool { return test.Passes(float64(t)) })
}

var (
	idLevels = map[string]trace.Level{
		"Thread ID": trace.Thread, "TaskID": trace.Task, "Application ID": trace.Application,
		"Cpu ID": trace.CPU, "Node ID": trace.Node,
	}
	levelWords = map[trace.Level]string{
		trace.Thread: "thread", trace.Task: "task", trace.Application: "application", trace.CPU: "CPU", trace.Node: "node",
	}
)

// objectLabel returns the label of an object's number, from 1.
func objectLabel(info *trace.Info, level trace.Level, v float64) string {
	switch {
	case v >= 1 && v <= float64(info.Count(level)):
		return info.Name(level, int(v)-1)
	case v == 0 && level == trace.CPU:
		return "CPU 0"
	case v == 0 && level == trace.Node:
		return "NODE 0"
	case level == trace.CPU:
		v++
	}
	if v <= 0 {
		const wrap = 1 << 16 // paramedir counts objects in 16 bits
		v = wrap + math.Mod(v, wrap)
	}
	return fmt.Sprintf("Not valid %s: %.0f", levelWords[level], v)
}
