package model

import "math"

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
	if origin == nil {
		return
	}
	span := z.Within(end)
	if span.Length() == end { // and so it stays, as the trace grows
		span = Span{}
	}
	if z.SetRows {
		z.Rows = t.pinnedFirst(origin, existing(z.Rows, t.Info(), origin.Window.Level))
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
				v.Pinned = origin.Pinned
			}
		}
	})
}

// ZoomIntoNew adds a copy of a view that is zoomed, and linked to no other.
func (t *Trace) ZoomIntoNew(id int, z Zoom) {
	v, span := t.View(id).View, t.Range(t.View(id))
	if !z.Empty() {
		span = z.Within(t.Info().End)
	}
	if v.SetRange(span.From, span.To); z.SetRows {
		v.SetRows(z.Rows)
	}
	v.Name, v.Group = v.Name+" zoomed", 0
	t.Add(v)
}

// Whole returns the span of the whole trace.
func (t *Trace) Whole() Span { return Span{0, t.Info().End} }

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

// Inspect picks a place, and brings What/Where to the front unless the moment there is shown.
func (t *Trace) Inspect(p Pick) {
	if p.Burst = t.Pick.Burst; p != t.Pick {
		p.Burst = Span{}
	}
	t.Pick = p
	if t.Panel != MomentPanel {
		t.Tab = WhatWhereTab
		t.Panel = ""
	}
	t.Select(p.View)
}

// Picked notes the burst that the pick has hit.
func (t *Trace) Picked(burst Span) {
	t.Pick.Burst = burst
	t.model.OnChange()
}

// GoTo picks the moment of an object, and moves a view to have it in sight.
func (t *Trace) GoTo(id, row int, time int64) {
	v := t.View(id)
	if v == nil || row >= t.Info().Count(v.Window.Level) { // it has changed since the row was offered
		return
	}
	z := Zoom{Span: t.Range(v), SetRows: v.Position(row) < 0}
	if time < z.From || time >= z.To {
		z.Span = Span{time - z.Length()/2, time - z.Length()/2 + z.Length()}
	}
	t.Zoom(id, z)
	time = max(0, min(time, t.Info().End-1))
	t.Inspect(Pick{View: id, Row: row, Span: Span{time, time + 1}})
}
