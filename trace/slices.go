package trace

import (
	"context"
	"iter"
)

// A Nesting says how the events of a type begin and end slices.
type Nesting uint8

// The nestings.
const (
	// Attached events begin nothing. They are seen only among the arguments of others.
	Attached Nesting = iota
	// Instant events begin nothing either, but each is reported.
	Instant
	// A Nested value begins a slice inside those that are open, and 0 ends the
	// innermost slice of its type.
	Nested
	// A Replacing value is like a nested one, but first ends the open slice of its type.
	Replacing
)

// A Slice is a named interval of a thread, such as the visit of a function.
// The label of its type and value is its name.
type Slice struct {
	Begin int64
	Type  uint32
	Value int64
}

// An EdgeKind says what happens to a slice at an [Edge].
type EdgeKind uint8

// The kinds of edges.
const (
	Enter EdgeKind = iota
	Leave
	// Abandon ends a slice whose exit is missing, with the slice around it or with the trace.
	Abandon
	// StrayExit is an exit whose entry is missing. It ends nothing.
	StrayExit
	// Mark is an [Instant] event, as a slice that takes no time.
	Mark
)

// An Edge is the begin or the end of a slice.
type Edge struct {
	Slice
	Kind  EdgeKind
	Time  int64
	Depth int // the number of slices around this one
	// Arguments has the selected events that were recorded with the edge: those
	// of its line, and of lines next to it that have its time and no entry. It
	// is nil for the slices that are abandoned at the end of the trace.
	Arguments []Event
}

// Slices rebuilds a thread's stack from the selected events, at any depth, and
// yields its edges in time order. Every Enter is followed by one Leave or
// Abandon, innermost first. An edge is valid until the next.
func (t *Trace) Slices(ctx context.Context, thread int, selection Selection, nesting func(eventType uint32) Nesting) iter.Seq2[*Edge, error] {
	return func(yield func(*Edge, error) bool) {
		s := &stack{nesting: nesting, yield: yield}
		cursor := t.Events(ctx, thread, 0, selection)
		for batch := cursor.Next(); batch != nil && !s.stopped; batch = cursor.Next() {
			s.applyBatch(batch)
		}
		if s.stopped {
			return
		}
		if err := cursor.Err(); err != nil {
			yield(nil, err)
			return
		}
		s.edge.Time = t.End
		s.edge.Arguments = nil
		for len(s.open) > 0 {
			s.pop(Abandon)
		}
	}
}

// A stack holds the open slices of one thread.
type stack struct {
	nesting func(uint32) Nesting
	yield   func(*Edge, error) bool
	stopped bool

	open   []Slice
	counts []typeCount // spares a deep stack the search for a type that it lacks
	edge   Edge

	// These describe the events of the current time.
	events   []Event
	nestings []Nesting
}

// A typeCount is the number of open slices of one type.
type typeCount struct {
	eventType uint32
	open      int
}

func (s *stack) applyBatch(batch []Event) {
	for len(batch) > 0 && !s.stopped {
		s.nestings = s.nestings[:0]
		for i := 0; i < len(batch) && batch[i].Time == batch[0].Time; i++ {
			s.nestings = append(s.nestings, s.nesting(batch[i].Type))
		}
		s.events = batch[:len(s.nestings)]
		s.applyTime()
		batch = batch[len(s.events):]
	}
}

// applyTime applies the events of one time, a group of lines after another.
func (s *stack) applyTime() {
	s.edge.Time = s.events[0].Time
	for first := 0; first < len(s.events); {
		end := s.groupEnd(first)
		s.edge.Arguments = s.events[first:end]
		for i := first; i < end; i++ {
			s.apply(i)
		}
		first = end
	}
}

// groupEnd returns where the line begins that has the next entry after a group's own.
func (s *stack) groupEnd(first int) int {
	hasEntry := false
	lineBegin := first
	for i := first; i < len(s.events); i++ {
		e := &s.events[i]
		if e.Order != s.events[lineBegin].Order {
			lineBegin = i
		}
		if s.nestings[i] < Nested || e.Value == 0 {
			continue
		}
		if hasEntry && lineBegin > first {
			return lineBegin
		}
		hasEntry = true
		first = lineBegin
	}
	return len(s.events)
}

func (s *stack) apply(i int) {
	e := &s.events[i]
	slice := Slice{Begin: e.Time, Type: e.Type, Value: e.Value}
	switch s.nestings[i] {
	case Instant:
		s.report(Mark, slice)
	case Nested:
		if e.Value != 0 {
			s.push(slice)
		} else if !s.leave(i) {
			s.report(StrayExit, slice)
		}
	case Replacing:
		s.leave(i)
		if e.Value != 0 {
			s.push(slice)
		}
	}
}

// leave ends the innermost slice of the type of event i, and those inside it.
// It reports whether there is one.
func (s *stack) leave(i int) bool {
	eventType := s.events[i].Type
	if s.countOf(eventType).open == 0 {
		return false
	}
	for {
		inner := s.open[len(s.open)-1].Type
		switch {
		case inner == eventType:
			s.pop(Leave)
			return true
		case s.takeExit(inner, i+1):
			s.pop(Leave)
		default:
			s.pop(Abandon)
		}
	}
}

// takeExit uses up an exit of the current time, from position first on.
// Tracers write the exits of one time in any order.
func (s *stack) takeExit(eventType uint32, first int) bool {
	for i := first; i < len(s.events); i++ {
		if e := &s.events[i]; e.Type == eventType && e.Value == 0 && s.nestings[i] != Attached {
			s.nestings[i] = Attached
			return true
		}
	}
	return false
}

func (s *stack) push(slice Slice) {
	s.report(Enter, slice)
	s.open = append(s.open, slice)
	s.countOf(slice.Type).open++
}

func (s *stack) pop(kind EdgeKind) {
	slice := s.open[len(s.open)-1]
	s.open = s.open[:len(s.open)-1]
	s.countOf(slice.Type).open--
	s.report(kind, slice)
}

func (s *stack) countOf(eventType uint32) *typeCount {
	for i := range s.counts {
		if s.counts[i].eventType == eventType {
			return &s.counts[i]
		}
	}
	s.counts = append(s.counts, typeCount{eventType: eventType})
	return &s.counts[len(s.counts)-1]
}

func (s *stack) report(kind EdgeKind, slice Slice) {
	if s.stopped {
		return
	}
	s.edge.Slice = slice
	s.edge.Kind = kind
	s.edge.Depth = len(s.open)
	s.stopped = !s.yield(&s.edge, nil)
}
