package view

import (
	"slices"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/filter"
	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A RowSet says which threads a view is about. A run on GPUs has host threads, streams and
// rows of counters, and most views would leave most of those blank. Cfgs store these words.
type RowSet string

// The sets of rows.
const (
	EveryRow   RowSet = ""
	UsedRows   RowSet = "used" // those with events that the view reads
	HostRows   RowSet = "hosts"
	StreamRows RowSet = "streams"
)

// AllRows returns the objects that a view shows unless it is zoomed. Nil means all of its level.
func (v *View) AllRows(info *trace.Info) (rows []int) {
	level := v.Window.Level
	if v.RowSet == EveryRow || info.TypesByThread == nil || level > trace.Task {
		return nil
	}
	for thread := range info.TypesByThread {
		if v.isAbout(info, thread) {
			rows = append(rows, info.Containing(trace.Thread, thread, level))
		}
	}
	rows = slices.Compact(rows)
	if len(rows) == info.Count(level) {
		return nil
	}
	return rows
}

// ShowsAllRows reports whether the view's rows are not zoomed, chosen or sorted.
func (v *View) ShowsAllRows(info *trace.Info) bool { return slices.Equal(v.Rows, v.AllRows(info)) }

func (v *View) isAbout(info *trace.Info, thread int) bool {
	switch v.RowSet {
	case HostRows:
		return info.Kind(thread) == trace.HostThread
	case StreamRows:
		return info.Kind(thread) == trace.DeviceStream
	}
	return hasRecordsFor(&v.Window, info, thread)
}

func hasRecordsFor(w *semantic.Window, info *trace.Info, thread int) bool {
	if d := w.Derived; d != nil {
		inA := hasRecordsFor(d.A.Window, info, thread)
		inB := hasRecordsFor(d.B.Window, info, thread)
		return inA && inB || d.Operation != "product" && (inA || inB)
	}
	// The directory does not say which threads have states, or will get the events of the diagnosis.
	if w.Filter.Type.Op == filter.All || slices.ContainsFunc(diagnosis.DerivedTypes, w.Filter.MayPassType) {
		return info.Kind(thread) != trace.MetricsOnly
	}
	return slices.ContainsFunc(info.TypesByThread[thread], w.Filter.MayPassType)
}

// limitTo gives a view a set of rows, if the rows of the trace differ at all.
func (v *View) limitTo(set RowSet, info *trace.Info) {
	if info.TypesByThread != nil {
		v.RowSet = set
		v.SetRows(v.AllRows(info))
	}
}

// withoutLaunches returns a window whose filters let no launch pass for a message.
func withoutLaunches(w semantic.Window) *semantic.Window {
	if w.Derived == nil {
		w.Filter.NoLaunches = true
		return &w
	}
	d := *w.Derived
	d.A.Window = withoutLaunches(*d.A.Window)
	d.B.Window = withoutLaunches(*d.B.Window)
	w.Derived = &d
	return &w
}

// hidesLaunches reports whether the filter that decides a window's messages rejects launches.
func hidesLaunches(w *semantic.Window) bool {
	for w.Derived != nil {
		w = w.Derived.A.Window
	}
	return w.Filter.NoLaunches
}

// suitDevices adapts a built-in cfg, which was written for threads of a host, to a run on GPUs.
func (v *View) suitDevices(info *trace.Info) {
	if info.TypesByThread == nil {
		return
	}
	// A stream that runs a kernel is in the state Running too, but is no thread that does useful work.
	readsStates := len(Types(&v.Window, info)) == len(info.EventTypes)
	showsStates := semantic.NewLabeler(&v.Window, info).Kind() == semantic.StateKind && v.Window.Functions[trace.Thread].Name != "Useful"
	statistic, _ := analyzer.LookupStatistic(v.Table.Statistic)
	set := UsedRows
	if v.Unfolded || statistic.Messages || readsStates && !showsStates {
		set = HostRows
	}
	v.limitTo(set, info)
	v.Window = *withoutLaunches(v.Window)
}
