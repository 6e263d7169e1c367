// Package view describes what a user looks at: a timeline or a table, as one
// plain value that the command line, the window and the engine all share.
// Views come from cfg files, from the built-in catalog and from formulas, and
// any of them can be saved as a cfg again.
package view

import (
	"cmp"

	"github.com/prvlens/prvlens/analyzer"
	"github.com/prvlens/prvlens/cfg"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// A Kind is a way to show a window.
type Kind int

// The kinds of view.
const (
	Timeline   Kind = iota
	Histogram       // the 2-D and 3-D analyzer
	Statistics      // the 1-D analyzer
	Totals          // a line for each value, summed over the rows
)

// A View is a timeline or a table. Copies share their lists and windows, so
// those are replaced and never changed in place.
type View struct {
	// View is the timeline itself, or the control window of a table.
	timeline.View
	Kind  Kind
	Table Table

	// RowSet limits what "all rows" means for the view; see [View.AllRows].
	RowSet RowSet

	// Group, unless 0, shares the time range with the other views that have it.
	Group  int
	Hidden bool
	// Formula is the text that the window was made from, if any.
	Formula string

	late, early float64 // see analyzer.Range
	exposed     cfg.Exposed
	other       []string // lines of its cfg that mean nothing to us
}

// Table holds the settings that only tables have.
type Table struct {
	ControlName string
	Data, Plane Input
	Statistic   string

	Columns, Planes analyzer.Scale
	LogBins         bool // each column is wider than the one before by a fixed factor
	ShortLabels     bool
	// PerValue applies [analyzer.Scale.PerValue] to both scales. The tables that
	// prvlens makes have it, while those of a user's cfg keep Paraver's bins.
	PerValue bool

	Measures []string // of a 1-D table; none means all

	Look Look
}

// Look says how a table is shown. It never changes the numbers.
type Look struct {
	cfg.Look
	Bars bool
	// OrderBy is the label of the column that orders the rows, if any.
	OrderBy   string
	Ascending bool
}

// An Input is a further window of a table. The zero Input is none.
type Input struct {
	Name   string
	Window *semantic.Window
}

// New returns a timeline of a window, in colours that suit its values.
func New(name string, w semantic.Window, info *trace.Info) View {
	v := View{View: timeline.View{Name: name, Window: w}}
	v.Style = timeline.Style{Fit: true, TimeMode: timeline.Dominant, RowMode: timeline.Dominant, PixelSize: 1}
	if !HasCodes(&w, info) {
		v.Style.Colors = timeline.NotNullGradient
	}
	v.Style.Distinct = suitsDistinctColors(&w, info)
	return v
}

// suitsDistinctColors reports whether a window has codes, other than states, whose colours are a .pcf's or Paraver's.
func suitsDistinctColors(w *semantic.Window, info *trace.Info) bool {
	return HasCodes(w, info) && semantic.NewLabeler(w, info).Kind() != semantic.StateKind
}

// HasCodes reports whether a window's values name things, and are no quantities.
func HasCodes(w *semantic.Window, info *trace.Info) bool {
	switch semantic.NewLabeler(w, info).Kind() {
	case semantic.StateKind, semantic.EventTypeKind, semantic.ObjectKind:
		return true
	case semantic.EventValueKind:
		for _, t := range Types(w, info) {
			if len(info.Labels.Types[t].Values) > 0 {
				return true
			}
		}
	}
	return false
}

// Types returns the trace's event types that a window lets pass. A derived
// window has those of its first operand.
func Types(w *semantic.Window, info *trace.Info) (types []uint32) {
	for w.Derived != nil {
		w = w.Derived.A.Window
	}
	for _, t := range info.EventTypes {
		if w.Filter.MayPassType(t) {
			types = append(types, t)
		}
	}
	return types
}

var nameSuffixes = map[Kind]string{Histogram: " histogram", Statistics: " statistics", Totals: " totals"}

// As returns a view of another kind on the same window, rows and range.
func (v View) As(kind Kind) View {
	name := cmp.Or(v.Table.ControlName, v.Name)
	other := View{View: v.View, Kind: kind, RowSet: v.RowSet, Group: v.Group, Formula: v.Formula}
	other.Name = name + nameSuffixes[kind]
	if kind == Timeline {
		return other
	}
	codes := v.Style.Colors == timeline.Code
	defaults := cfg.NewHistogram("", nil)
	t := Table{ControlName: name, Statistic: "Time", Columns: defaults.Columns, Planes: defaults.Planes, ShortLabels: true}
	t.PerValue = kind == Histogram
	t.Look.Look = defaults.Look
	t.Look.PixelMap = kind == Histogram && !codes
	t.Columns.FitRows = v.Rows
	if kind == Histogram && codes {
		other.Name = name + " profile"
		t.Statistic = "% Time"
		t.Columns.Codes = true
		t.Columns.FitZero = true
		t.Look.HideEmpty = true
		t.Look.ColoredHeader = true
	}
	if kind == Statistics && codes { // The mean or the largest of some names means nothing.
		t.Measures = []string{
			"sends", "receives", "events", "bytes_sent", "bytes_received", "message_size", "bursts", "burst_mean", "burst_stdev", "nonzero_time", "duration",
		}
	}
	other.Table = t
	return other
}

// SetRange sets the time that the view shows. Two zeros mean the whole trace.
func (v *View) SetRange(from, to int64) {
	v.From, v.To = from, to
	v.late, v.early = 0, 0
}

// SetRows sets the objects that the view shows. Nil means all.
func (v *View) SetRows(rows []int) {
	v.Rows = rows
	v.Table.Columns.FitRows = rows
}

// Span returns the view's time range as the analyzers take it.
func (v *View) Span(info *trace.Info) analyzer.Range {
	from, to := v.Range(info)
	return analyzer.Range{From: from, To: to, Late: v.late, Early: v.early}
}

// Spec returns the question that a histogram asks.
func (v *View) Spec(info *trace.Info) analyzer.Spec {
	t := &v.Table
	spec := analyzer.Spec{
		Control: &v.Window, Data: t.Data.Window, Plane: t.Plane.Window, Statistic: t.Statistic,
		Columns: t.Columns, Planes: t.Planes, Rows: v.Rows, Range: v.Span(info), ShortLabels: t.ShortLabels,
	}
	spec.Columns.PerValue = t.PerValue
	spec.Planes.PerValue = t.PerValue
	return spec
}

// Check reports what would keep the view from being computed on a trace.
func (v *View) Check(info *trace.Info) error {
	for _, w := range []*semantic.Window{&v.Window, v.Table.Data.Window, v.Table.Plane.Window} {
		if w != nil {
			if err := w.Check(&info.Objects); err != nil {
				return err
			}
		}
	}
	return nil
}
