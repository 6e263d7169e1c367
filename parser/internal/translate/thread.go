package translate

import (
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// A thread writes the states and event lines of one row.
type thread struct {
	*process
	row int
	cpu uint32

	now                 int64
	started, alive, off bool
	stack               []frame
	inCall              bool
	callEntry           int64
	releasing           int64 // the type of a lock that is free once the region is left

	state      uint32
	since      int64
	flushUntil int64

	line     []int64 // types and values that more may join
	lineTime int64
}

type frame struct {
	*region
	left   bool // before those above it
	hidden bool // a call within a call
}

func (t *thread) isMaster() bool { return t == &t.threads[0] }

// advance moves to the time of an event, but never back.
func (t *thread) advance(time int64) int64 {
	if time < t.now {
		t.flaws.backward++
		return t.now
	}
	if t.now = time; !t.started {
		t.started, t.state = true, notCreated
		if t.settle(); t.isMaster() {
			t.event(time, applicationType, 1)
		}
	}
	return time
}

// event adds to the line of its time. A type that comes again starts another.
func (t *thread) event(time, eventType, value int64) {
	const longest = 2 * 128
	ends := time != t.lineTime || len(t.line) == longest
	for i := 0; i < len(t.line) && !ends; i += 2 {
		ends = t.line[i] == eventType
	}
	if ends {
		t.endLine()
	}
	t.line, t.lineTime = append(t.line, eventType, value), time
}

func (t *thread) endLine() {
	if len(t.line) > 0 {
		t.out.Events(t.row, t.cpu, t.lineTime, t.line)
		t.line = t.line[:0]
	}
}

// settle makes the state that of the innermost region.
func (t *thread) settle() {
	state := idle
	switch {
	case t.off:
		state = tracingDisabled
	case len(t.stack) > 0:
		state = t.stack[len(t.stack)-1].state
		if t.stack[len(t.stack)-1].hidden {
			return
		}
	case t.alive || t.isMaster():
		state = running
	}
	if state != t.state {
		t.endState()
		t.state = state
	}
}

// endState writes the state up to now, but for what a flush has taken of it.
func (t *thread) endState() {
	if begin := max(t.since, t.flushUntil); begin < t.now && t.state != idle {
		t.out.State(t.row, t.cpu, begin, t.now, t.state)
	}
	t.since = t.now
}

// flush is the tracer writing its buffer out. The event that filled the buffer
// comes after it, with a time from before.
func (t *thread) flush(until int64) {
	if begin := max(t.now, t.flushUntil); begin < until {
		t.endState()
		t.out.State(t.row, t.cpu, begin, until, inputOutput)
		t.event(begin, flushType, 1)
		t.event(until, flushType, 0)
		t.flushUntil = until
	}
}

func (t *thread) enter(r *region) {
	f := frame{region: r, hidden: r.isCall && t.inCall}
	if r.isCall && !t.inCall {
		t.inCall, t.callEntry = true, t.now
	}
	t.stack = append(t.stack, f)
	t.mark(f, r.value, r.line)
	if r.lockType != 0 {
		t.event(t.now, r.lockType, extrae.LockAsked)
	}
	t.settle()
}

func (t *thread) mark(f frame, value, line int64) {
	if f.eventType != 0 && !f.hidden {
		t.event(t.now, f.eventType, value)
	}
	if f.line != 0 {
		t.event(t.now, f.eventType+extrae.ToLine, line)
	}
}

// leave ends a region. An exit in Paraver names none and means the innermost,
// so a function that is left out of turn ends with those above it.
func (t *thread) leave(r *region) {
	const reach = 256
	near := t.stack[max(0, len(t.stack)-reach):]
	i := len(near) - 1
	for i >= 0 && (near[i].left || near[i].region != r && near[i].name != r.name) {
		i--
	}
	if i < 0 {
		t.flaws.neverEntered++
		return
	}
	if near[i].left = true; near[i].isCall && !near[i].hidden {
		t.mark(near[i], 0, 0)
		t.inCall, near[i].hidden = false, true
	}
	for len(t.stack) > 0 && t.stack[len(t.stack)-1].left {
		t.mark(t.stack[len(t.stack)-1], 0, 0)
		t.stack = t.stack[:len(t.stack)-1]
	}
	if t.releasing != 0 {
		t.event(t.now, t.releasing, 0)
		t.releasing = 0
	}
	t.settle()
}

func (t *thread) lock(acquires bool) {
	lockType := int64(extrae.NamedLock)
	if n := len(t.stack); n > 0 && t.stack[n-1].lockType != 0 {
		lockType = t.stack[n-1].lockType
	}
	if acquires {
		t.event(t.now, lockType, extrae.LockHeld)
	} else {
		t.event(t.now, lockType, extrae.LockReleased)
		t.releasing = lockType
	}
}

// callTime returns when the MPI call was entered, if the thread is in one.
func (t *thread) callTime() int64 {
	if t.inCall {
		return t.callEntry
	}
	return t.now
}

// finish invents no exits: a run that hung shows in the call that it hung in.
func (t *thread) finish() {
	for _, f := range slices.Backward(t.stack) {
		if f.left {
			t.mark(f, 0, 0)
		} else {
			t.flaws.neverLeft++
		}
	}
	if t.started && t.isMaster() {
		t.event(t.now, applicationType, 0)
	}
	t.endState()
	t.endLine()
}
