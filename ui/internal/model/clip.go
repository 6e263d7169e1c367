package model

import (
	"github.com/prvlens/prvlens/timeline"
	"github.com/prvlens/prvlens/trace"
)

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

// A copiedView is a view as it was copied. Its span is in nanoseconds, since traces differ in their units.
type copiedView struct {
	View
	span     trace.Span
	min, max float64
}

// Copy remembers a view for pasting. legend, unless nil, has the values that it shows.
func (t *Trace) Copy(v *View, legend *timeline.Legend) {
	span := t.Range(v)
	unit := int64(t.Info().Unit)
	c := &copiedView{
		View: *v,
		span: trace.Span{From: span.From * unit, To: span.To * unit},
		min:  v.Style.Min,
		max:  v.Style.Max,
	}
	if v.Style.Fit && legend != nil {
		c.min, c.max = legend.Min, legend.Max
	}
	t.model.clipboard = c
	t.model.Say("Copied the time, rows, scale and filter of " + v.Name)
}

// CanPaste reports whether a view has been copied.
func (m *Model) CanPaste() bool { return m.clipboard != nil }

// Paste gives a view some parts of the copied one, which may be of another trace.
func (t *Trace) Paste(id int, parts Clip) {
	c := t.model.clipboard
	v := t.View(id)
	if parts&(Scale|Filter) != 0 {
		t.Edit(id, func(v *View) {
			if parts&Scale != 0 {
				v.Style.Min, v.Style.Max = c.min, c.max
				v.Style.Fit = false
			}
			if parts&Filter != 0 {
				v.Window.Filter = c.Window.Filter
			}
		})
	}
	z := Zoom{SetRows: parts&Rows != 0 && c.Window.Level == v.Window.Level, Rows: c.Rows}
	unit := int64(t.Info().Unit)
	span := trace.Span{From: c.span.From / unit, To: c.span.To / unit}
	switch {
	case parts&Time != 0:
		z.Span = span
	case parts&Duration != 0:
		from := t.Range(v).From
		z.Span = trace.Span{From: from, To: from + span.Duration()}
	}
	t.Zoom(id, z)
}

// existing returns those of some rows that a trace has. If it has none, the result is nil, which means all rows.
func existing(rows []int, info *trace.Info, level trace.Level) []int {
	var kept []int
	for _, row := range rows {
		if row < info.Count(level) {
			kept = append(kept, row)
		}
	}
	return kept
}
