package capture

import (
	"math"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// A threadWriter holds what is open on one lane of a host's thread.
type threadWriter struct {
	thread int
	open   []pendingExit

	hasStates bool
	// outside is the state between slices, where 0 leaves a gap.
	outside    uint8
	state      uint8
	stateBegin int64
	lastExit   int64

	steps      int // that have begun
	inLastStep bool
	stepEnd    int64
}

type pendingExit struct {
	time      int64
	eventType uint32
	state     uint8 // inside the slice
}

func (w *fileWriter) threadOf(index uint32, lane uint16) *threadWriter {
	if w.threads[index] == nil {
		row := w.file.rows[index]
		lanes := make([]threadWriter, max(1, len(row.lanes)))
		for i := range lanes {
			lanes[i].thread = row.thread + i
		}
		// Lanes have no states, or the thread's time would count twice.
		lanes[0].hasStates = true
		if row.isMain && !w.file.OnlySlices {
			lanes[0].outside = extrae.StateRunning
		}
		w.threads[index] = lanes
	}
	return &w.threads[index][lane]
}

func (w *fileWriter) writeItem(it *item) {
	f := w.file
	time := it.begin + f.shift
	t := w.threadOf(it.row, it.lane)
	if it.kind == stepSlice {
		w.beginStep(w.threadOf(it.row, 0), it)
	}
	w.advance(t, time)
	switch it.kind {
	case counterSample:
		counter := f.counters[it.name]
		if counter.eventType == 0 {
			return
		}
		w.add(counter.eventType, counter.scaled(it.sample()))
	case plainEvent, numberedSlice:
		w.add(it.eventType, it.value)
	default:
		w.add(it.eventType, f.names.number(it.name))
	}
	if it.isSlice() {
		w.addDetails(it)
		w.enter(t, it)
	}
	w.addArguments(it.arguments)
	w.endLine(t.thread, time)
}

// addDetails adds what comes with the entry of a slice.
func (w *fileWriter) addDetails(it *item) {
	f := w.file
	switch it.kind {
	case plainSlice:
		w.addIfKnown(extrae.Correlation, it.value)
	case sizedSlice:
		w.add(extrae.CopyBytes, it.value)
	}
	if it.eventType == extrae.HostCollective {
		w.addIfKnown(extrae.CollectiveName, f.names.number(f.operationIn(it.name)))
		w.addGroup(f.groupOr(it.group, f.OnlyGroup))
	} else {
		w.addGroup(f.groupOr(it.group, nil))
	}
}

func (w *fileWriter) enter(t *threadWriter, it *item) {
	state := it.state
	switch around := t.innermostState(); {
	case it.eventType == extrae.LibraryCall && around != extrae.StateRunning:
		// Such a call is a part of the runtime around it, and does not make a runtime's idle thread run.
		state = around
	case state == 0:
		state = max(around, extrae.StateRunning)
	}
	t.open = append(t.open, pendingExit{time: it.end + w.file.shift, eventType: it.eventType, state: state})
	w.setState(t, it.begin+w.file.shift, state)
}

func (t *threadWriter) innermostState() uint8 {
	if len(t.open) == 0 {
		return t.outside
	}
	return t.open[len(t.open)-1].state
}

func (w *fileWriter) setState(t *threadWriter, time int64, state uint8) {
	if state == t.state || !t.hasStates {
		return
	}
	if t.state != 0 && time > t.stateBegin {
		w.out.State(t.thread, 0, t.stateBegin, time, uint32(t.state))
	}
	t.state = state
	t.stateBegin = time
}

// beginStep writes the begin of a step. Only a thread's last step has an end.
func (w *fileWriter) beginStep(t *threadWriter, step *item) {
	begin := step.begin + w.file.shift
	w.advance(t, begin)
	w.add(extrae.Step, step.value)
	w.endLine(t.thread, begin)
	t.steps++
	t.inLastStep = t.steps == w.file.rows[step.row].steps
	t.stepEnd = step.end + w.file.shift
}

// advance writes what ends on a thread up to a time.
func (w *fileWriter) advance(t *threadWriter, time int64) {
	if t.inLastStep && t.stepEnd <= time {
		w.leaveUntil(t, t.stepEnd)
		w.add(extrae.Step, 0)
		w.endLine(t.thread, t.stepEnd)
		t.inLastStep = false
	}
	w.leaveUntil(t, time)
}

func (w *fileWriter) leaveUntil(t *threadWriter, time int64) {
	for len(t.open) > 0 && t.open[len(t.open)-1].time <= time {
		exit := t.open[len(t.open)-1]
		t.open = t.open[:len(t.open)-1]
		w.add(exit.eventType, 0)
		w.endLine(t.thread, exit.time)
		w.setState(t, exit.time, t.innermostState())
		t.lastExit = exit.time
	}
}

func (w *fileWriter) finishThread(t *threadWriter) {
	w.advance(t, math.MaxInt64)
	w.setState(t, t.lastExit, 0)
}
