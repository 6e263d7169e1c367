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

	// outside, if set, gives the value before the first record and after the end.
	outside func(s *setting, thread int) float64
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

// threadPlan computes the thread level from records.
func threadPlan(f entry[threadFunction], s *setting) plan {
	return fromStart(f.history, func(r *run, thread int, from int64) stream {
		var outside float64
		if f.impl.outside != nil {
			outside = f.impl.outside(s, thread)
		}
		return openCuts(r, from, r.trace.Stride(thread), outside, func(start int64) cutter {
			return f.impl.open(r, s, thread, start)
		})
	})
}

// withEmptyStart makes a thread's plan keep the empty bursts at time 0, which Paraver drops.
// A profiler's trace begins with its first slice, and others often begin inside it at once.
func withEmptyStart(p plan) plan {
	return func(r *run, thread int, from int64) stream {
		if from == 0 {
			from = -1
		}
		return p(r, thread, from)
	}
}

// unknownBegin is the begin of the burst in which a cutter starts in mid-trace.
const unknownBegin = -1

// openCuts opens a row at from. The record that opens the burst there may be any
// distance back, so it starts ever earlier until it has seen that record.
func openCuts(r *run, from, stride int64, outside float64, open func(start int64) cutter) stream {
	for back := stride/16 + 1; ; back *= 4 {
		start := max(0, from-back)
		s := &cutStream{run: r, cut: open(start), outside: outside, open: Burst{Value: outside}}
		if start > 0 {
			s.open.Begin = unknownBegin
		}
		if row := read(s).skipTo(from); row.burst().Begin != unknownBegin || r.err != nil {
			return row
		}
	}
}

// A cutStream closes each burst of a cutter where the next one opens.
type cutStream struct {
	run     *run
	cut     cutter
	outside float64 // the value after the end of the trace
	open    Burst   // the burst whose end is not known yet
	ended   bool
	out     []Burst
}

func (s *cutStream) next() []Burst {
	if s.out == nil {
		s.out = make([]Burst, 0, s.run.batch+1)
	}
	out := append(s.out, s.open)
	end := s.run.trace.End
	if !s.ended {
		out = s.cut(out)
		s.ended = len(out) == 1
		for out[len(out)-1].Begin > end { // Only the times of messages can lie there.
			out = out[:len(out)-1]
			s.ended = true
		}
	}
	if len(out) == 1 {
		out = append(out, Burst{Begin: end, Value: s.outside})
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
	b.Begin = begin
	b.Value = value
	b.cpu = cpu
	b.place = place
	return dst
}
