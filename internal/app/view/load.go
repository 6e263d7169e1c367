package view

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// FromCfg applies a cfg to a trace. The file's main view comes last. A closed
// timeline that only serves another view is part of that, and not listed.
func FromCfg(file *cfg.File, info *trace.Info) (views []View, warnings []string, _ error) {
	resolved, err := file.ResolveExact(info)
	if err != nil {
		return nil, nil, err
	}
	isInput := map[*semantic.Window]bool{}
	for _, t := range resolved.Timelines {
		if d := t.Window.Derived; d != nil {
			isInput[d.A.Window] = true
			isInput[d.B.Window] = true
		}
		if t.DotColors != nil {
			isInput[t.DotColors.Window] = true
		}
	}
	for _, t := range resolved.Tables {
		for _, w := range []*semantic.Window{t.Spec.Control, t.Spec.Data, t.Spec.Plane} {
			isInput[w] = true
		}
	}
	for i, t := range resolved.Timelines {
		if t.Open || !isInput[t.Window] {
			v := View{View: fromTimeline(&t), Group: t.Group, Hidden: !t.Open}
			views = append(views, v.finish(&file.Timelines[i].View, t.Rows, t.Range, info))
		}
	}
	for i, t := range resolved.Tables {
		views = append(views, fromTable(file.Histograms[i], &t, info))
	}
	return views, resolved.Warnings, nil
}

// fromTimeline returns a cfg's timeline as package timeline draws it, over whole ticks.
func fromTimeline(t *cfg.TimelineView) timeline.View {
	v := timeline.View{Name: t.Name, Window: *t.Window, Style: t.Style, Rows: t.Rows, From: t.Range.From, To: t.Range.To}
	if c := t.DotColors; c != nil {
		v.DotColors = &timeline.View{Name: c.Name, Window: *c.Window, Style: c.Style}
	}
	return v
}

func fromTable(h *cfg.Histogram, t *cfg.TableView, info *trace.Info) View {
	spec := &t.Spec
	v := View{View: timeline.View{Name: t.Name, Window: *spec.Control, Style: t.ControlStyle}, Kind: Histogram, Group: t.Group}
	v.Table = Table{
		ControlName: h.Control.Name, Statistic: spec.Statistic, Columns: spec.Columns, Planes: spec.Planes,
		ShortLabels: spec.ShortLabels, Look: Look{Look: t.Look},
	}
	if !reflect.DeepEqual(spec.Data, spec.Control) {
		v.Table.Data = Input{Name: h.Data.Name, Window: spec.Data}
	}
	if h.Plane != nil {
		v.Table.Plane = Input{Name: h.Plane.Name, Window: spec.Plane}
	}
	return v.finish(&h.View, spec.Rows, spec.Range, info)
}

// finish fills in what timelines and tables have in common. A view of all rows, or
// of the whole trace, names neither, and so stays whole while the trace loads.
func (v View) finish(source *cfg.View, rows []int, span analyzer.Range, info *trace.Info) View {
	count := info.Count(v.Window.Level)
	v.Rows = nil
	if len(rows) > 0 && len(rows) < count {
		v.Rows = rows
	}
	v.SetRange(0, 0)
	span = onTicks(span)
	if span != (analyzer.Range{To: info.End}) {
		v.From, v.To = span.From, cmp.Or(span.To, info.End)
		v.late, v.early = span.Late, span.Early
	}
	v.exposed = source.Exposed
	v.other = slices.DeleteFunc(slices.Clone(source.Other), func(line string) bool { return v.readExtras(line, info) })
	v.Names = upgradeKeys(&v, info, v.Names)
	v.Style.Custom = upgradeKeys(&v, info, v.Style.Custom)
	return v
}

// onTicks undoes the rounding that a time suffers as a fraction of the trace,
// which would add a sliver of the next burst each time a view is saved.
func onTicks(span analyzer.Range) analyzer.Range {
	const relativeError = 0x1p-51 // of a division and a multiplication in float64
	slack := min(0.25, float64(span.To)*relativeError)
	if span.Late >= 1-slack && span.From+1 < span.To {
		span.From, span.Late = span.From+1, 0
	} else if span.Late <= slack {
		span.Late = 0
	}
	if span.Early >= 1-slack && span.From+1 < span.To {
		span.To, span.Early = span.To-1, 0
	} else if span.Early <= slack {
		span.Early = 0
	}
	return span
}

// Port returns the view as it would be on another trace, had it been saved
// and loaded: events are matched by label, and times by their share of the run.
func (v View) Port(from, to *trace.Info) (View, []string, error) {
	views, warnings, err := FromCfg(ToCfg([]View{v}, from), to)
	if err != nil {
		return View{}, nil, err
	}
	return views[len(views)-1], warnings, nil
}
