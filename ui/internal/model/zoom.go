package model

import "math"

const (
	// minSpan is the least time that a view shows, in the trace's unit.
	minSpan = 4
	// maxSpan keeps the ends of a stretched span within an int64.
	maxSpan = 1 << 61
)

// Range returns the time that a view shows.
func (t *Trace) Range(v *View) Span {
	from, to := v.Range(t.Info())
	return Span{From: from, To: to}
}

// Length returns the time that a span covers.
func (s Span) Length() int64 { return s.To - s.From }

// At returns the time that lies a part of the way through a span.
func (s Span) At(part float64) int64 { return s.From + int64(math.Floor(part*float64(s.Length()))) }

// Shifted returns the span moved by a part of its length.
func (s Span) Shifted(part float64) Span {
	by := int64(math.Round(part * float64(s.Length())))
	return Span{From: s.From + by, To: s.To + by}
}

// Scaled returns the span stretched about the time that lies a part of the way through it.
func (s Span) Scaled(factor, part float64) Span {
	length := float64(s.Length())
	scaled := min(math.Round(length*factor), maxSpan)
	if factor > 1 { // rounding must not keep a short span from growing
		scaled = max(scaled, length+1)
	}
	from := s.From + int64(math.Round(part*(length-scaled)))
	return Span{From: from, To: from + int64(scaled)}
}

// Within returns the span moved, and if need be cut, to lie between 0 and end.
func (s Span) Within(end int64) Span {
	length := min(max(s.Length(), minSpan), end)
	from := max(0, min(s.From, end-length))
	return Span{From: from, To: from + length}
}

// A Zoom is a change to what a view shows.
type Zoom struct {
	Span // an empty span leaves the time as it is
	// Rows, if SetRows is set, lists the objects to show; nil means all.
	Rows    []int
	SetRows bool
	// Gesture names a movement whose many small zooms are undone as one.
	Gesture string
}

// Zoom changes what a view shows, and what the views that are linked to it show.
func (t *Trace) Zoom(id int, z Zoom) {
	origin := t.View(id)
	if origin == nil {
		return
	}
	end := t.Info().End
	span := z.Span.Within(end)
	if span.Length() == end { // no range means the whole trace, even as that grows
		span = Span{}
	}
	if z.SetRows {
		z.Rows = t.pinnedFirst(origin, existing(z.Rows, t.Info(), origin.Window.Level))
	}
	t.change(z.Gesture, func() {
		for i := range t.Views {
			v := &t.Views[i]
			isLinked := origin.Group != 0 && v.Group == origin.Group
			if v.ID != id && !isLinked {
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
	origin := t.View(id)
	span := t.Range(origin)
	if !z.Empty() {
		span = z.Span.Within(t.Info().End)
	}
	v := origin.View
	v.SetRange(span.From, span.To)
	if z.SetRows {
		v.SetRows(z.Rows)
	}
	v.Name += " zoomed"
	v.Group = 0
	t.Add(v)
}

// Whole returns the span of the whole trace.
func (t *Trace) Whole() Span { return Span{From: 0, To: t.Info().End} }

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

// Inspect picks a place, and brings What/Where to the front unless the Moment panel is there.
func (t *Trace) Inspect(p Pick) {
	// The burst stays known only if the same place is picked again.
	p.Burst = t.Pick.Burst
	if p != t.Pick {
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
	if v == nil || row >= t.Info().Count(v.Window.Level) { // the view has changed since the row was offered
		return
	}
	z := Zoom{Span: t.Range(v), SetRows: v.Position(row) < 0}
	if time < z.From || time >= z.To {
		from := time - z.Length()/2
		z.Span = Span{From: from, To: from + z.Length()}
	}
	t.Zoom(id, z)
	time = max(0, min(time, t.Info().End-1))
	t.Inspect(Pick{View: id, Row: row, Span: Span{From: time, To: time + 1}})
}
