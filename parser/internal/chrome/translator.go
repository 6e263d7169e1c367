package chrome

import (
	"bytes"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/capture"
)

// A translator gives the events of a file to the capture, in the file's order.
type translator struct {
	file   *capture.File
	facts  *facts
	tracks tracks
	marks  marks
	groups map[*capture.Group]string // with the name of each

	events   int // that were taken
	lastTime int64
	label    []byte

	lastCopyName string
	lastCopyKind uint32
}

func newTranslator(f *capture.File, known *facts) *translator {
	return &translator{
		file:     f,
		facts:    known,
		tracks:   tracks{file: f, processes: map[string]*process{}, streams: map[streamKey]*capture.Row{}},
		marks:    newMarks(f),
		groups:   map[*capture.Group]string{},
		lastTime: -capture.MaxTime,
	}
}

// needsTime reports whether a phase is one of those that become records.
func needsTime(phase byte) bool { return strings.IndexByte("XBEbeSFiIRnCstf", phase) >= 0 }

func (t *translator) add(e *event) {
	if e.phase == 'M' {
		t.tracks.name(e)
	}
	if !needsTime(e.phase) {
		return
	}
	t.events++
	t.lastTime = max(t.lastTime, e.end())
	if e.provesKineto() {
		t.facts.isKineto = true
	}
	if !t.facts.isKineto && e.category != memory {
		e.category = generic
	}
	switch e.phase {
	case 'X':
		t.addComplete(e)
	case 'B', 'E', 'b', 'e', 'S', 'F':
		t.addEdge(e)
	case 's', 't', 'f':
		t.addFlowPoint(e)
	case 'C':
		t.addSamples(e)
	default:
		t.addInstant(e)
	}
}

func (t *translator) addComplete(e *event) {
	if e.category.isWork() {
		t.addWork(e)
		return
	}
	s := t.sliceOf(e)
	s.End = e.end()
	t.file.AddSlice(s)
}

// sliceOf returns the slice that an event begins.
func (t *translator) sliceOf(e *event) capture.Slice {
	s := capture.Slice{Row: t.tracks.of(e).thread, Begin: e.time, Type: extrae.UserFunction, Arguments: t.file.Arguments(e.kept)}
	name := e.name
	switch e.category {
	case operator, oldOperator:
		s.Type = extrae.Operator
		name = classifyByName(&s, name)
	case annotation:
		s.Type = extrae.Range
		name = classifyByName(&s, name)
	case runtimeCall, oldRuntimeCall:
		s.Type = extrae.RuntimeCall
		s.Correlation = e.correlation
	case overhead:
		s.State = extrae.StateOthers
		if s.Row.Name == "" && s.Row.ID <= 0 {
			s.Row.Name = "the profiler's overhead"
		}
	}
	// Kineto has further categories for devices, such as cuda_profiler_range, whose rows become threads.
	if e.category != generic && e.category != overhead {
		s.Row.IsHost = true
	}
	s.Name = t.file.Name(name)
	return s
}

func (t *translator) addInstant(e *event) {
	if e.category != memory || !t.addMemory(e) {
		t.file.AddInstant(e.at(t.tracks.of(e).thread), t.file.Name(e.name), t.file.Arguments(e.kept))
	}
}

// addSamples adds a sample for each number in the args of a counter's event.
func (t *translator) addSamples(e *event) {
	at := e.at(t.tracks.countersOf(t.tracks.of(e)))
	for series, value := range members(e.args) {
		number, ok := float(value)
		if !ok {
			continue
		}
		t.label = append(t.label[:0], e.name...)
		if len(e.id) > 0 {
			t.label = append(t.label, ' ')
			t.label = append(t.label, e.id...)
		}
		if len(series) > 0 && string(series) != "value" && !bytes.Equal(series, e.name) {
			t.label = append(t.label, ": "...)
			t.label = appendUnescaped(t.label, series)
		}
		t.file.AddSample(at, t.file.Name(t.label), number)
	}
}

// finish does what needs all of the file.
func (t *translator) finish() {
	t.joinMarks()
	t.file.ClockBase = t.facts.baseTime
	t.file.OnlySlices = !t.facts.isKineto
	if t.facts.isKineto {
		t.finishKineto()
	}
}
