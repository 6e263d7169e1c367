package model

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

// shortestSpan is the least time that a view shows, in the trace's unit.
const shortestSpan = 4

// Range returns the time that a view shows.
func (t *Trace) Range(v *View) Span {
	from, to := v.Range(t.Info())
	return Span{from, to}
}

// Length returns the time that a span covers.
func (s Span) Length() int64 { return s.To - s.From }

// At returns the time that lies a part of the way through a span.
func (s Span) At(part float64) int64 { return s.From + int64(math.Floor(part*float64(s.Length()))) }

// Shifted returns the span moved by a part of its length.
func (s Span) Shifted(part float64) Span {
	by := int64(math.Round(part * float64(s.Length())))
	return Span{s.From + by, s.To + by}
}

// Scaled returns the span stretched about the time that lies a part of the way through it.
func (s Span) Scaled(factor, part float64) Span {
	length := float64(s.Length())
	scaled := min(math.Round(length*factor), 1<<61)
	if factor > 1 { // rounding must not keep a short span from growing
		scaled = max(scaled, length+1)
	}
	from := s.From + int64(math.Round(part*(length-scaled)))
	return Span{from, from + int64(scaled)}
}

// Within returns the span moved, and if need be cut, to lie between 0 and end.
func (s Span) Within(end int64) Span {
	length := min(max(s.Length(), shortestSpan), end)
	from := max(0, min(s.From, end-length))
	return Span{from, from + length}
}

// A Zoom is a change to what a view shows.
type Zoom struct {
	Span // an empty one leaves the time as it is
	// Rows, if SetRows is set, lists the objects to show; nil means all.
	Rows    []int
	SetRows bool
	// Gesture names a movement whose many small zooms are undone as one.
	Gesture string
}

// Zoom changes what a view shows, and so do the views that are linked to it.
func (t *Trace) Zoom(id int, z Zoom) {
	origin, end := t.View(id), t.Info().End
	span := z.Within(end)
	if span.Length() == end { // and so it stays, as the trace grows
		span = Span{}
	}
	if len(z.Rows) == t.Info().Count(origin.Window.Level) && slices.IsSorted(z.Rows) {
		z.Rows = nil
	}
	t.change(z.Gesture, func() {
		for i := range t.Views {
			v := &t.Views[i]
			if v.ID != id && (origin.Group == 0 || v.Group != origin.Group) {
				continue
			}
			if !z.Empty() {
				v.SetRange(span.From, span.To)
			}
			if z.SetRows && v.Window.Level == origin.Window.Level {
				v.SetRows(z.Rows)
			}
		}
	})
}

// Whole returns the span of the whole trace.
func (t *Trace) Whole() Span { return Span{0, t.Info().End} }

// RowsAt returns the objects at some positions of a view.
func (t *Trace) RowsAt(v *View, first, end int) (rows []int) {
	for position := first; position < end; position++ {
		rows = append(rows, v.Row(position))
	}
	return rows
}

// Position returns where a view shows an object, or -1.
func (v *View) Position(row int) int {
	if v.Rows == nil {
		return row
	}
	return slices.Index(v.Rows, row)
}

// RowSpan returns the objects from a view's first to its last, as a span, so
// that rows zoom and pan as time does.
func (t *Trace) RowSpan(v *View) Span {
	if v.Rows == nil {
		return Span{0, int64(v.NumRows(t.Info()))}
	}
	return Span{int64(slices.Min(v.Rows)), int64(slices.Max(v.Rows)) + 1}
}

// RowsIn returns the objects of a span that is moved to lie among a view's.
func (t *Trace) RowsIn(v *View, s Span) (rows []int) {
	count := int64(t.Info().Count(v.Window.Level))
	length := max(1, min(s.Length(), count))
	for first := max(0, min(s.From, count-length)); int64(len(rows)) < length; {
		rows = append(rows, int(first)+len(rows))
	}
	return rows
}

// Measure sets the measured interval, and with it the range of the tables that follow it.
func (t *Trace) Measure(region Span) {
	t.Region = region
	t.change("measure", func() {
		for i := range t.Views {
			if t.Views[i].OnRegion && !region.Empty() {
				t.Views[i].SetRange(region.From, region.To)
			}
		}
	})
}

// Inspect picks a place, and brings What/Where to the front.
func (t *Trace) Inspect(p Pick) {
	t.Pick, t.Tab = p, 0
	t.Select(p.View)
}

// GoTo picks the moment of an object, and moves a view to have it in sight.
func (t *Trace) GoTo(id, row int, time int64) {
	v := t.View(id)
	z := Zoom{Span: t.Range(v), SetRows: v.Position(row) < 0}
	if time < z.From || time >= z.To {
		z.Span = Span{time - z.Length()/2, time - z.Length()/2 + z.Length()}
	}
	t.Zoom(id, z)
	time = max(0, min(time, t.Info().End-1))
	t.Inspect(Pick{View: id, Row: row, Span: Span{time, time + 1}})
}

// A Clip is some of what can be copied from one view to another.
type Clip int

// The parts of a clip.
const (
	Time Clip = 1 << iota
	Duration
	Rows
	Scale
	Filter
)

// copied is a view as it was copied. Its span is in nanoseconds, since traces differ in their units.
type copied struct {
	View
	span     Span
	min, max float64
}

// Copy remembers a view for pasting. legend, unless nil, has the values that it shows.
func (t *Trace) Copy(v *View, legend *timeline.Legend) {
	span, unit := t.Range(v), int64(t.Info().Unit)
	c := &copied{*v, Span{span.From * unit, span.To * unit}, v.Style.Min, v.Style.Max}
	if v.Style.Fit && legend != nil {
		c.min, c.max = legend.Min, legend.Max
	}
	t.model.copied = c
	t.model.Say("Copied the time, rows, scale and filter of " + v.Name)
}

// CanPaste reports whether a view has been copied.
func (m *Model) CanPaste() bool { return m.copied != nil }

// Paste gives a view some parts of the copied one, which may be of another trace.
func (t *Trace) Paste(id int, parts Clip) {
	c, v, info := t.model.copied, t.View(id), t.Info()
	if parts&(Scale|Filter) != 0 {
		t.Edit(id, func(v *View) {
			if parts&Scale != 0 {
				v.Style.Min, v.Style.Max, v.Style.Fit = c.min, c.max, false
			}
			if parts&Filter != 0 {
				v.Window.Filter = c.Window.Filter
			}
		})
	}
	z := Zoom{SetRows: parts&Rows != 0 && c.Window.Level == v.Window.Level, Rows: existing(c.Rows, info, v.Window.Level)}
	if span := (Span{c.span.From / int64(info.Unit), c.span.To / int64(info.Unit)}); parts&Time != 0 {
		z.Span = span
	} else if from := t.Range(v).From; parts&Duration != 0 {
		z.Span = Span{from, from + span.Length()}
	}
	t.Zoom(id, z)
}

// existing returns the rows that a trace has, or nil for all if it has none.
func existing(rows []int, info *trace.Info, level trace.Level) []int {
	if rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return row >= info.Count(level) }); len(rows) > 0 {
		return rows
	}
	return nil
}
