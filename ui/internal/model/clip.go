package model

import (
	"slices"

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
	z := Zoom{SetRows: parts&Rows != 0 && c.Window.Level == v.Window.Level, Rows: c.Rows}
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
