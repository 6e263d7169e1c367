package model

import (
	"slices"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/trace"
)

// Range returns the time that a view shows.
func (t *Trace) Range(v *View) trace.Span {
	from, to := v.Range(t.Info())
	return trace.Span{From: from, To: to}
}

// A Zoom is a change to what a view shows.
type Zoom struct {
	trace.Span // an empty span leaves the time as it is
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
	span := Within(z.Span, t.Whole().To)
	if span == (trace.Span{To: t.Info().End}) { // no range means the whole trace, even as that grows
		span = trace.Span{}
	}
	if z.SetRows {
		z.Rows = existing(z.Rows, t.Info(), origin.Window.Level)
		if z.Rows == nil {
			z.Rows = origin.AllRows(t.Info())
		}
		z.Rows = t.pinnedFirst(origin, z.Rows)
	}
	zoomed := *origin
	zoomed.SetRows(z.Rows)
	t.change(z.Gesture, func() {
		for i := range t.Views {
			v := &t.Views[i]
			isLinked := origin.Group != 0 && v.Group == origin.Group
			if v.ID != id && !isLinked {
				continue
			}
			if !IsEmpty(z.Span) {
				v.SetRange(span.From, span.To)
			}
			switch {
			case !z.SetRows:
			case t.sharesRows(v, origin):
				v.SetRows(z.Rows)
				v.Pinned = origin.Pinned
				v.followsPick = false
			case t.sharesRanks(v, origin):
				t.showRanksOf(v, &zoomed)
			}
		}
	})
}

// ZoomIntoNew adds a copy of a view that is zoomed, and linked to no other.
func (t *Trace) ZoomIntoNew(id int, z Zoom) {
	origin := t.View(id)
	span := t.Range(origin)
	if !IsEmpty(z.Span) {
		span = Within(z.Span, t.Info().End)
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

// Whole returns the time that the views can show: the whole trace, and any time up to MinEnd.
func (t *Trace) Whole() trace.Span { return trace.Span{To: max(t.Info().End, t.MinEnd)} }

// Measure sets the measured interval, and with it the range of the tables that follow it.
func (t *Trace) Measure(region trace.Span) {
	t.Region = region
	t.change("measure", func() {
		for i := range t.Views {
			if t.Views[i].OnRegion && !IsEmpty(region) {
				t.Views[i].SetRange(region.From, region.To)
			}
		}
	})
}

// Inspect picks a place, and brings What/Where to the front unless the Moment panel is there.
func (t *Trace) Inspect(p Pick) {
	// The burst stays known only if the same place is picked again.
	p.Burst = t.Pick.Burst
	p.Link = t.Pick.Link
	if p != t.Pick {
		p.Burst = trace.Span{}
		p.Link = End{}
	}
	t.Pick = p
	t.followPick(p.Row)
	if t.Panel != MomentPanel {
		t.Tab = WhatWhereTab
		t.Panel = ""
	}
	t.Select(p.View)
}

// Picked notes the burst that the pick has hit, and the slice that it is of, which may be nil.
func (t *Trace) Picked(burst trace.Span, visit *engine.Visit) {
	t.Pick.Burst = burst
	t.Pick.Link = End{}
	if visit != nil && len(visit.Links) > 0 {
		t.Pick.Link = endOf(visit.Links[0])
		if t.Info().Kind(t.Pick.Row) == trace.DeviceStream { // The call stack turns to the thread that launched it.
			t.followPick(t.Pick.Link.Row)
		}
	}
	t.model.OnChange()
}

// bringIntoSight makes a view show a row that it lacks.
func (t *Trace) bringIntoSight(v *View, row int) {
	switch rows := t.allRows(v); {
	case !slices.Contains(rows, row):
		t.Zoom(v.ID, Zoom{Rows: slices.Sorted(slices.Values(append(t.RowsAt(v, 0, v.NumRows(t.Info())), row))), SetRows: true})
	case v.followsPick:
		t.change("", func() { t.View(v.ID).SetRows(t.rowsOfRanks(v, v.Window.Level, []int{row})) })
	default:
		t.Zoom(v.ID, Zoom{SetRows: true})
	}
}

// GoTo picks the moment of an object, and moves a view to have it in sight.
func (t *Trace) GoTo(id, row int, time int64) {
	v := t.View(id)
	if v == nil || row >= t.Info().Count(v.Window.Level) { // the view has changed since the row was offered
		return
	}
	z := Zoom{Span: t.Range(v)}
	if v.Position(row) < 0 {
		t.bringIntoSight(v, row)
	}
	if time < z.From || time >= z.To {
		from := time - z.Duration()/2
		z.Span = trace.Span{From: from, To: from + z.Duration()}
	}
	t.Zoom(id, z)
	time = max(0, min(time, t.Info().End-1))
	t.Inspect(Pick{View: id, Row: row, Span: trace.Span{From: time, To: time + 1}})
}
