package semantic

import (
	"slices"

	"github.com/prvlens/prvlens/trace"
)

const running = 1 // Paraver's state Running

var statesParam = param("States", running)

// A gap between states counts as state 0. The time before the first state does
// not: it has the value 0 under every function.
var stateFunctions = []entry[threadFunction]{
	def("State As Is", StateKind, "The state.",
		ofStates(func(_ *setting, e *edge) float64 { return e.state })),
	def("Useful", StateKind, "1 in the state Running.",
		ofStates(func(_ *setting, e *edge) float64 { return when(e.state == running, 1) })).masking(),
	def("State Sign", NumberKind, "1 in any state but 0.",
		ofStates(func(_ *setting, e *edge) float64 { return when(e.state != 0, 1) })).masking(),
	def("Given State", StateKind, "The state, if it is listed.",
		ofStates(func(s *setting, e *edge) float64 { return when(s.listed(e.state), e.state) }), statesParam),
	def("In State", NumberKind, "1 in a listed state.",
		ofStates(func(s *setting, e *edge) float64 { return when(s.listed(e.state), 1) }), statesParam).masking(),
	def("Not In State", NumberKind, "1 in a state that is not listed.",
		ofStates(func(s *setting, e *edge) float64 { return when(!s.listed(e.state), 1) }), statesParam).masking(),
	def("State Record Dur.", TimeKind, "The length of the state, if it is listed.",
		ofStates(func(s *setting, e *edge) float64 { return when(s.listed(e.state), s.toUnit.Of(e.length)) }), statesParam),
}

// A stateFunction gives a burst its value from the state and length of the edge that opens it.
type stateFunction func(*setting, *edge) float64

func ofStates(value stateFunction) threadFunction {
	return threadFunction{cuts: cutSet{states: true}, open: value.open}
}

func (f stateFunction) open(r *run, s *setting, thread int, start int64) cutter {
	c := &stateCutter{edges: *openEdges(r, thread, start), setting: s, value: f}
	return c.cut
}

// A stateCutter opens a burst at each edge of a state.
type stateCutter struct {
	edges
	setting *setting
	value   stateFunction
}

func (c *stateCutter) cut(dst []Burst) []Burst {
	for {
		dst = c.cutAdjoining(dst)
		if len(dst) == cap(dst) || !c.next() {
			return dst
		}
		if e := &c.edge; !e.covered {
			dst = push(dst, e.time, c.value(c.setting, e), e.cpu, e.place)
		}
	}
}

// cutAdjoining is a short cut for states that each begin where the last one
// ended, as nearly all do: their ends are covered, and need not be visited.
func (c *stateCutter) cutAdjoining(dst []Burst) []Burst {
	if len(c.ends) != 1 || c.ends[0].time < c.start {
		return dst
	}
	e := &c.edge
	end := c.ends[0]
	states := c.states.rest
	for ; len(states) > 0 && len(dst) < cap(dst); states = states[1:] {
		s := &states[0]
		if s.Begin != end.time || s.End <= s.Begin {
			break
		}
		e.length = s.End - s.Begin
		e.state = float64(s.Value)
		dst = push(dst, s.Begin, c.value(c.setting, e), s.CPU, trace.PlaceStateBegin)
		end = pendingEnd{time: s.End, cpu: s.CPU, place: trace.PlaceStateEnd}
	}
	c.ends[0] = end
	c.states.rest = states
	return dst
}

// An edge is the begin of a state, or its end, which opens a gap.
type edge struct {
	time    int64
	length  int64   // of the state or the gap
	state   float64 // 0 for a gap
	cpu     uint32
	place   trace.Place
	begins  bool
	covered bool // an end that a begin follows at once
}

// edges takes a thread's states apart into their edges, in time order. States
// do not nest: the end of an inner one opens a gap like any other.
type edges struct {
	edge   edge // the current edge
	start  int64
	states peeker[trace.State]
	ends   []pendingEnd // of the open states, the earliest last
}

type pendingEnd struct {
	time  int64
	cpu   uint32
	place trace.Place
}

func openEdges(r *run, thread int, start int64) *edges {
	return &edges{start: start, states: peeker[trace.State]{run: r, cursor: r.trace.States(r.ctx, thread, start)}}
}

// next moves to the next edge and reports whether there is one.
func (es *edges) next() bool {
	e := &es.edge
	for {
		state := es.states.peek()
		switch last := len(es.ends) - 1; {
		case last >= 0 && (state == nil || es.ends[last].time <= state.Begin):
			end := es.ends[last]
			es.ends = es.ends[:last]
			e.time = end.time
			e.length = es.beginOf(state) - end.time
			e.state = 0
			e.cpu = end.cpu
			e.place = end.place
			e.begins = false
			e.covered = state != nil && e.length == 0
		case state != nil:
			e.time = state.Begin
			e.length = state.End - state.Begin
			e.state = float64(state.Value)
			e.cpu = state.CPU
			e.place = trace.PlaceStateBegin
			e.begins = true
			e.covered = false
			es.states.drop()
			if e.length < 0 {
				e.length = es.beginOf(es.states.peek()) - e.time
			} else {
				es.expectEnd(state)
			}
		default:
			return false
		}
		if e.time >= es.start {
			return true
		}
	}
}

// beginOf returns when the next state begins, or if there is none when the trace ends.
func (es *edges) beginOf(next *trace.State) int64 {
	if next == nil {
		return es.states.run.trace.End
	}
	return next.Begin
}

// expectEnd adds the end of a state to those that are pending.
func (es *edges) expectEnd(s *trace.State) {
	end := pendingEnd{time: s.End, cpu: s.CPU, place: trace.PlaceStateEnd}
	if s.End == s.Begin {
		end.place = trace.PlaceStateBegin // The end of an empty state stays behind its begin.
	}
	if len(es.ends) == 0 {
		es.ends = append(es.ends, end)
		return
	}
	i := len(es.ends)
	for i > 0 && es.ends[i-1].time <= end.time {
		i--
	}
	es.ends = slices.Insert(es.ends, i, end)
}
