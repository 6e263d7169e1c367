package cfg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// ErrNoObjects is wrapped by the error for a view that selects none of a trace's objects.
var ErrNoObjects = errors.New("it selects no object of the trace")

// Views is a file applied to one trace. It holds only plain values.
type Views struct {
	// Timelines and Tables have a view for each of the file's timelines and
	// histograms, in the same order.
	Timelines []TimelineView
	Tables    []TableView

	// Absent names the event types that the file asks for and the trace has no record of.
	Absent []string
	// NoEvents says that every timeline asks for events and gets none.
	NoEvents bool
	// Ambiguous lists the labels of event values that stand for several, which all pass.
	Ambiguous []string

	// Warnings tells a user all that, and what [File.Warnings] does.
	Warnings []string
}

// A TimelineView is a timeline that is ready to be drawn.
type TimelineView struct {
	Name   string
	Window *semantic.Window
	Style  timeline.Style
	// DotColors is the view that colours the dots of a punctual one, if any.
	DotColors *TimelineView

	Rows  []int // the selected objects in sight, ascending
	Range analyzer.Range
	Open  bool // shown when the file is loaded
	Group int  // views with the same number, unless 0, share their time range
}

// A TableView is a histogram that is ready to be computed and shown.
type TableView struct {
	Name string
	Spec analyzer.Spec
	Look Look
	// ControlStyle is how the control window colours the values of the columns.
	ControlStyle timeline.Style
	Group        int
}

// Main returns the file's main view: its last table, or else its last timeline.
// The other result is nil.
func (v *Views) Main() (*TimelineView, *TableView) {
	if n := len(v.Tables); n > 0 {
		return nil, &v.Tables[n-1]
	}
	if n := len(v.Timelines); n > 0 {
		return &v.Timelines[n-1], nil
	}
	return nil, nil
}

// Resolve applies the file to a trace. Events that the trace lacks are no error.
// As in Paraver, event values are compared as float64s.
func (f *File) Resolve(info *trace.Info) (*Views, error) { return f.resolve(info, false) }

// ResolveExact is like [File.Resolve], but its filters and functions compare all
// 64 bits of an event's value.
func (f *File) ResolveExact(info *trace.Info) (*Views, error) { return f.resolve(info, true) }

func (f *File) resolve(info *trace.Info, exact bool) (*Views, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	timelines, owners, err := f.ordered()
	if err != nil {
		return nil, err
	}
	r := &resolver{
		file: f, info: info, owners: owners, exact: exact,
		views:    &Views{NoEvents: true, Warnings: slices.Clone(f.Warnings)},
		resolved: map[*Timeline]*TimelineView{}, groups: map[int]analyzer.Range{},
	}
	for _, t := range timelines {
		r.resolved[t], err = r.timeline(t)
		if err != nil {
			return nil, f.viewError(&t.View, err)
		}
	}
	for _, t := range f.Timelines {
		r.views.Timelines = append(r.views.Timelines, *r.resolved[t])
	}
	if main, _ := r.views.Main(); len(f.Histograms) == 0 {
		main.Open = true
	}
	for _, h := range f.Histograms {
		r.views.Tables = append(r.views.Tables, r.table(h))
	}
	if absent := r.views.Absent; len(absent) > 0 {
		r.warn(f.errorAt(0, fmt.Errorf("the trace has no events of type %s", strings.Join(absent, ", "))))
	}
	for _, label := range r.views.Ambiguous {
		r.warn(f.errorAt(0, fmt.Errorf("several event values have the label %s, and all of them pass", quote(label))))
	}
	return r.views, nil
}

// A resolver applies one file to one trace.
type resolver struct {
	file  *File
	info  *trace.Info
	views *Views
	exact bool

	owners   map[*semantic.Window]*Timeline
	resolved map[*Timeline]*TimelineView
	groups   map[int]analyzer.Range
}

func (r *resolver) warn(err error) { r.views.Warnings = append(r.views.Warnings, err.Error()) }

// timeline resolves a timeline whose operands have been resolved.
func (r *resolver) timeline(t *Timeline) (*TimelineView, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	w := t.Window
	if w.Derived == nil {
		r.resolveEvents(t, &w.Filter)
	} else {
		d := *w.Derived
		d.A.Window, d.B.Window = r.resolved[r.owners[d.A.Window]].Window, r.resolved[r.owners[d.B.Window]].Window
		w.Derived = &d
	}
	if !r.exact {
		roundNumbers(&w)
	}
	if err := w.Check(&r.info.Objects); err != nil {
		return nil, err
	}
	rows := t.shownRows(&r.info.Objects)
	if len(rows) == 0 {
		return nil, ErrNoObjects
	}
	return &TimelineView{
		Name: t.Name, Window: &w, Style: t.Style, DotColors: r.resolved[t.DotColors],
		Rows: rows, Range: r.synchronize(t.Group, r.timeRange(t)), Open: t.Open, Group: t.Group,
	}, nil
}

func (r *resolver) timeRange(t *Timeline) analyzer.Range {
	end := float64(r.info.End)
	at := func(t Time) float64 {
		if t.Absolute {
			return t.Value
		}
		return float64(t.Value * end)
	}
	from, to := max(0, at(t.Begin)), min(at(t.End), end)
	if from >= end {
		from = 0 // The file was made for a longer trace.
	}
	if !(from < to) {
		r.warn(r.file.viewError(&t.View, errors.New("its time range is empty, so the whole trace is used")))
		from, to = 0, end
	}
	span := analyzer.RangeOf(from, to)
	if to == end {
		span.To = r.info.End // A float64 rounds an end beyond 2^53.
	}
	return span
}

// synchronize returns the range of a group, which is that of its first member.
func (r *resolver) synchronize(group int, own analyzer.Range) analyzer.Range {
	if _, known := r.groups[group]; !known || group == 0 {
		r.groups[group] = own
	}
	return r.groups[group]
}

func (r *resolver) table(h *Histogram) TableView {
	control := r.resolved[h.Control]
	spec := analyzer.Spec{
		Control: control.Window, Data: r.resolved[cmp.Or(h.Data, h.Control)].Window,
		Statistic: h.Statistic, Columns: r.scale(h.Columns, h.Control),
		Range: analyzer.Range{To: r.info.End}, ShortLabels: h.ShortLabels,
	}
	if h.Plane != nil {
		spec.Plane = r.resolved[h.Plane].Window
		spec.Planes = r.scale(h.Planes, h.Plane)
	}
	if h.WindowRange {
		spec.Range = control.Range
	}
	spec.Range = r.synchronize(h.Group, spec.Range)

	switch count := r.info.Count(control.Window.Level); {
	case len(h.Rows) > 0:
		spec.Rows = slices.DeleteFunc(ascending(h.Rows), func(row int) bool { return row < 0 || row >= count })
		if len(spec.Rows) == 0 {
			r.warn(r.file.viewError(&h.View, errors.New("the trace has none of its Analyzer2D.Objects, so all rows are used")))
		}
	case !h.AllRows || !h.Columns.Fit:
		spec.Rows = spec.Columns.FitRows
	}
	return TableView{Name: h.Name, Spec: spec, Look: h.Look, ControlStyle: control.Style, Group: h.Group}
}

// scale completes a scale with what follows from its timeline.
func (r *resolver) scale(s analyzer.Scale, t *Timeline) analyzer.Scale {
	s.Codes = t.Style.Colors == timeline.Code
	s.FitRows = t.ownRows(&r.info.Objects)
	return s
}
