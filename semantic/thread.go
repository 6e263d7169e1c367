package semantic

import (
	"slices"

	"github.com/prvlens/prvlens/trace"
)

var threadFunctions = slices.Concat(stateFunctions, eventFunctions, messageFunctions, objectFunctions)

// A threadFunction is a choice of cutting records, each of which opens a burst
// and gives it its value.
type threadFunction struct {
	cuts cutSet
	open func(r *run, s *setting, thread int, start int64) cutter

	// marker, if set, gives the value before the first record and after the end.
	marker func(s *setting, thread int) float64
}

// A cutSet tells the CPU level which records cut, if they pass the filter.
type cutSet struct {
	states        bool // begins, and ends that no begin follows at once
	everyStateEnd bool
	events        bool
	points        trace.PointKind
}

// A cutter appends to dst the next bursts of a row, without their ends, until
// dst is full. It appends none when there are no more.
type cutter func(dst []Burst) []Burst

func threadPlan(f entry[threadFunction], s *setting) plan {
	return fromStart(f.history, func(r *run, thread int, from int64) stream {
		var marker float64
		if f.impl.marker != nil {
			marker = f.impl.marker(s, thread)
		}
		return openCuts(r, from, r.trace.Stride(thread), marker, func(start int64) cutter {
			return f.impl.open(r, s, thread, start)
		})
	})
}

// unknown is the begin of the burst in which a cutter starts in mid-trace.
const unknown = -1

// openCuts opens a row at from. The record that opens the burst there may be any
// distance back, so it starts ever earlier until it has seen that record.
func openCuts(r *run, from, stride int64, marker float64, open func(start int64) cutter) stream {
	for back := stride/16 + 1; ; back *= 4 {
		start := max(0, from-back)
		s := &cutStream{run: r, cut: open(start), marker: marker, open: Burst{Value: marker}}
		if start > 0 {
			s.open.Begin = unknown
		}
		if row := read(s).skipTo(from); row.burst().Begin != unknown || r.err != nil {
			return row
		}
	}
}

// A cutStream closes each burst of a cutter where the next one opens.
type cutStream struct {
	run    *run
	cut    cutter
	marker float64
	open   Burst
	ended  bool
	out    []Burst
}

func (s *cutStream) next() []Burst {
	if s.out == nil {
		s.out = make([]Burst, 0, s.run.batch+1)
	}
	out, end := append(s.out, s.open), s.run.trace.End
	if !s.ended {
		out = s.cut(out)
		s.ended = len(out) == 1
		for out[len(out)-1].Begin > end { // only message times can lie there
			out, s.ended = out[:len(out)-1], true
		}
	}
	if len(out) == 1 {
		out = append(out, Burst{Begin: end, Value: s.marker})
	}
	last := len(out) - 1
	for i := range last {
		out[i].End = out[i+1].Begin
	}
	s.open = out[last]
	return out[:last]
}

// push appends a burst to a dst that has room for it.
func push(dst []Burst, begin int64, value float64, cpu uint32, place trace.Place) []Burst {
	dst = dst[:len(dst)+1]
	b := &dst[len(dst)-1]
	b.Begin, b.Value, b.cpu, b.place = begin, value, cpu, place
	return dst
}
