package semantic

import (
	"math"

	"github.com/prvlens/prvlens/trace"
)

// A record is what records of all kinds have in common.
type record struct {
	time  int64
	cpu   uint32
	place trace.Place

	cuts          bool // it passes the filter and is in the cut set
	yieldsToBegin bool // it does not cut if a state begins after it, at its time
	begins        bool // it begins a state
	isData        bool // it is a state or an event, and no message record
}

func (r *record) precedes(time int64, place trace.Place) bool {
	return r.time < time || r.time == time && r.place <= place
}

// records merges a thread's state edges, events and message records, for the
// few functions that care about the order between them.
type records struct {
	record record // the current record

	setting *setting
	cuts    cutSet
	edges   *edges
	hasEdge bool
	events  peeker[trace.Event]
	points  peeker[trace.Point]
}

func openRecords(r *run, s *setting, cuts cutSet, thread int, start int64, types trace.Selection, kinds trace.PointKind) *records {
	rs := &records{
		setting: s, cuts: cuts, edges: openEdges(r, thread, start),
		events: peeker[trace.Event]{run: r, cursor: r.trace.Events(r.ctx, thread, start, types)},
		points: peeker[trace.Point]{run: r, cursor: r.trace.Points(r.ctx, thread, start, kinds)},
	}
	rs.hasEdge = rs.edges.next()
	return rs
}

// next moves to the next record and reports whether there is one.
func (rs *records) next() bool {
	rec := &rs.record
	filter := rs.setting.filter
	*rec = record{time: math.MaxInt64}
	event := rs.events.peek()
	point := rs.points.peek()
	if event != nil {
		*rec = record{time: event.Time, cpu: event.CPU, place: trace.PlaceOf(event), isData: true}
	}
	if point != nil && !rec.precedes(point.Time, point.Place()) {
		*rec = record{time: point.Time, cpu: point.Message.CPU(), place: point.Place()}
		event = nil
	}
	switch e := &rs.edges.edge; {
	case rs.hasEdge && !rec.precedes(e.time, e.place):
		*rec = record{
			time: e.time, cpu: e.cpu, place: e.place, begins: e.begins, isData: true,
			cuts: rs.cuts.states, yieldsToBegin: !e.begins && !rs.cuts.everyStateEnd,
		}
		rs.hasEdge = rs.edges.next()
	case event != nil:
		rec.cuts = rs.cuts.events && filter.Event(event)
		rs.events.drop()
	case point != nil:
		rec.cuts = point.Kind&rs.cuts.points != 0 && filter.Point(*point)
		rs.points.drop()
	default:
		return false
	}
	return true
}
