package translate

import (
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/emit"
)

// A thread writes the states and event lines of one row.
type thread struct {
	*process
	emit.Row
	kind rowKind

	now     int64
	started bool
	// start is the time of the first event.
	start int64
	// runsOutsideRegions is set for a main thread and for a created one, which
	// compute between their regions. A runtime's worker is idle there.
	runsOutsideRegions bool
	measurementIsOff   bool

	stack     []frame
	inCall    bool // The thread is in an MPI call, since callEntry.
	callEntry int64
	// endpoints counts the sends and receives so far.
	endpoints uint32
	// releasedLock is the event type of a lock that is free at the next exit, or 0.
	releasedLock int64

	// inWork says that a stream is in a region that is a kernel or a copy.
	inWork bool
	// copies counts the one-sided transfers that are under way on a stream.
	copies int

	state      uint32
	stateBegin int64
	flushEnd   int64
}

// A frame is a visit to a region that is on a thread's stack.
type frame struct {
	*region
	state  uint32
	left   bool // The region was left before the regions above it on the stack.
	silent bool // The region's exit writes no events.
}

// isMaster reports whether the thread is the first host thread of its process.
func (t *thread) isMaster() bool { return t == &t.threads[0] && t.kind == hostRow }

// advance moves to the time of an event, but never back.
func (t *thread) advance(time int64) {
	if time < t.now {
		t.warnings.backward++
		return
	}
	t.now = time
	if !t.started {
		t.begin()
	}
}

func (t *thread) begin() {
	t.started = true
	t.start = t.now
	t.state = extrae.StateNotCreated
	t.runsOutsideRegions = t.isMaster()
	t.updateState()
	if t.isMaster() {
		t.AddEvent(t.now, extrae.Application, extrae.Begin)
	}
}

// updateState gives the thread the state of its innermost region.
func (t *thread) updateState() {
	state := uint32(extrae.StateIdle)
	switch {
	case t.measurementIsOff:
		state = extrae.StateTracingDisabled
	case t.copies > 0 && !t.inWork:
		state = extrae.StateMemoryTransfer
	case len(t.stack) > 0:
		state = t.stack[len(t.stack)-1].state
	case t.runsOutsideRegions:
		state = extrae.StateRunning
	}
	if state != t.state {
		t.endState()
		t.state = state
	}
}

// endState writes the state up to now, less the part that a flush has taken.
// An idle thread gets no record, since Paraver reads a gap as Idle.
func (t *thread) endState() {
	begin := max(t.stateBegin, t.flushEnd)
	if begin < t.now && t.state != extrae.StateIdle {
		t.AddState(begin, t.now, t.state)
	}
	t.stateBegin = t.now
}

// flush records that the tracer writes its buffer out until a time. The event
// that filled the buffer comes after the flush, with a time from before it.
func (t *thread) flush(end int64) {
	begin := max(t.now, t.flushEnd)
	if begin >= end {
		return
	}
	t.endState()
	t.AddState(begin, end, extrae.StateIO)
	t.AddEvent(begin, extrae.Flush, extrae.Begin)
	t.AddEvent(end, extrae.Flush, 0)
	t.flushEnd = end
}

func (t *thread) switchMeasurement(off bool) {
	if off == t.measurementIsOff {
		return
	}
	t.measurementIsOff = off
	if off {
		t.AddEvent(t.now, extrae.Tracing, extrae.TracingDisabled)
	} else {
		t.AddEvent(t.now, extrae.Tracing, extrae.TracingEnabled)
	}
	t.updateState()
}

func (t *thread) enter(r *region) {
	f := frame{region: r, state: r.state}
	switch {
	case r.kind == mpiRegion && t.inCall: // A call within a call belongs to the outer one.
		f.silent = true
		f.state = t.stack[len(t.stack)-1].state
	case r.kind == mpiRegion:
		t.inCall = true
		t.callEntry = t.now
	case r.kind == workRegion && t.inWork: // A region within a kernel is only a function.
		f.region = r.withinWork
		f.state = t.stack[len(t.stack)-1].state
	case r.kind == workRegion:
		t.inWork = true
	case r.kind == taskRegion && len(t.stack) == 0: // Only a runtime's worker takes a task outside all regions.
		t.runsOutsideRegions = false
	}
	t.stack = append(t.stack, f)
	if !f.silent {
		t.writeEntry(f.region)
	}
	t.updateState()
}

func (t *thread) writeEntry(r *region) {
	for _, e := range [...]event{r.function, r.line, r.construct} {
		if e.eventType != 0 {
			t.AddEvent(t.now, e.eventType, e.value)
		}
	}
	if r.lockType != 0 {
		t.AddEvent(t.now, r.lockType, extrae.LockAsked)
	}
}

// writeExit writes the events that end a visit, unless they are written already.
func (t *thread) writeExit(f *frame) {
	if f.silent {
		return
	}
	f.silent = true
	for _, e := range [...]event{f.function, f.line, f.construct} {
		if e.eventType != 0 {
			t.AddEvent(t.now, e.eventType, 0)
		}
	}
	switch f.kind {
	case mpiRegion:
		t.inCall = false
	case workRegion:
		t.inWork = false
	}
}

// leave ends a region. An exit in Paraver names no function and means the
// innermost, so a function that is left out of turn ends with the functions above it.
func (t *thread) leave(r *region) {
	f := t.openFrame(r)
	if f == nil {
		t.warnings.neverEntered++
		return
	}
	f.left = true
	if f.kind == mpiRegion {
		t.writeExit(f)
	}
	for top := len(t.stack) - 1; top >= 0 && t.stack[top].left; top-- {
		t.writeExit(&t.stack[top])
		t.stack = t.stack[:top]
	}
	if t.releasedLock != 0 {
		t.AddEvent(t.now, t.releasedLock, 0)
		t.releasedLock = 0
	}
	t.updateState()
}

// openFrame returns the innermost visit to a region that has not been left, or nil.
func (t *thread) openFrame(r *region) *frame {
	const maxSearched = 256
	for i := len(t.stack) - 1; i >= max(0, len(t.stack)-maxSearched); i-- {
		f := &t.stack[i]
		if !f.left && (f.region == r || f.name == r.name) {
			return f
		}
	}
	return nil
}

// lockType returns the event type of the lock that the innermost region asks for.
func (t *thread) lockType() int64 {
	if n := len(t.stack); n > 0 && t.stack[n-1].lockType != 0 {
		return t.stack[n-1].lockType
	}
	return extrae.NamedLock
}

func (t *thread) acquireLock() {
	t.AddEvent(t.now, t.lockType(), extrae.LockHeld)
}

func (t *thread) releaseLock() {
	t.releasedLock = t.lockType()
	t.AddEvent(t.now, t.releasedLock, extrae.LockReleased)
}

// callTime returns when the MPI call was entered, or the present time outside a call.
func (t *thread) callTime() int64 {
	if t.inCall {
		return t.callEntry
	}
	return t.now
}

// finish ends the row. It invents no exits, so a run that hung shows in the call that it hung in.
func (t *thread) finish() {
	for i := range slices.Backward(t.stack) {
		if t.stack[i].left {
			t.writeExit(&t.stack[i])
		} else {
			t.warnings.neverLeft++
		}
	}
	if t.started && t.isMaster() {
		t.AddEvent(t.now, extrae.Application, 0)
	}
	t.endState()
	t.EndLine()
}
