package prv

import (
	"bytes"
	"math"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

const latestTime = store.LatestTime

// The first field of a record says which kind it is.
const (
	stateRecord      = 1
	eventRecord      = 2
	messageRecord    = 3
	collectiveRecord = 4 // is obsolete, and Paraver skips it too
)

// These count the fields of a record. An event record then has its pairs.
const (
	stateFields   = 8
	eventFields   = 6
	messageFields = 15
)

// openEnd is the end of a state that lasts until the next.
const openEnd = -1

// maxPairs bounds the events of a line, each of which takes many times its text in memory.
const maxPairs = 1 << 18

// A layout is the header's model in the form that checks a record fastest.
type layout struct {
	firstTask []int
	tasks     []taskLayout
}

type taskLayout struct{ firstThread, threads, firstCPU, cpus uint32 }

func newLayout(o *trace.Objects) layout {
	l := layout{firstTask: o.FirstTask, tasks: make([]taskLayout, o.Count(trace.Task))}
	for i := range l.tasks {
		t := &l.tasks[i]
		first, end := o.Within(trace.Task, i, trace.Thread)
		t.firstThread = uint32(first)
		t.threads = uint32(end - first)
		if o.TaskNode != nil {
			first, end := o.Within(trace.Node, o.TaskNode[i], trace.CPU)
			t.firstCPU = uint32(first + 1) // Records count CPUs from 1.
			t.cpus = uint32(end - first)
		}
	}
	return l
}

// locate resolves the fields cpu:appl:task:thread. The fault is noFault, strayCPU
// or unknownObject. As unsigned numbers, indexes that are too low are too high,
// so one comparison checks each.
func (l *layout) locate(f *[4]int64) (thread int, cpu uint32, _ fault) {
	appIndex := uint64(f[1] - 1)
	if appIndex >= uint64(len(l.firstTask)-1) {
		return 0, 0, unknownObject
	}
	tasks := l.tasks[l.firstTask[appIndex]:l.firstTask[appIndex+1]]
	taskIndex := uint64(f[2] - 1)
	if taskIndex >= uint64(len(tasks)) {
		return 0, 0, unknownObject
	}
	task := &tasks[taskIndex]
	threadIndex := uint64(f[3] - 1)
	if threadIndex >= uint64(task.threads) {
		return 0, 0, unknownObject
	}
	thread = int(task.firstThread) + int(threadIndex)
	cpuIndex := uint64(f[0] - int64(task.firstCPU))
	if cpuIndex >= uint64(task.cpus) && f[0] != 0 {
		return thread, 0, strayCPU
	}
	return thread, uint32(f[0]), noFault
}

// A lineParser turns pieces of text into records, for one goroutine.
type lineParser struct {
	layout
	out *store.Writer

	// These fields describe the last piece.
	lines  int64
	damage damage
	order  order

	// Each way of splitting a line has its own room for the fields.
	batch batch
	plain plainFields
	other []int64
}

// parse parses whole lines, each by the fastest of three ways that takes it.
func (p *lineParser) parse(text []byte) {
	p.lines = 0
	p.damage = damage{}
	p.order = order{}
	for len(text) > 0 {
		lines, size := p.batch.split(text)
		if lines == 0 {
			size = p.parseSingly(text)
		}
		var first uint16
		for _, end := range p.batch.lineEnds[:lines] {
			p.count(p.record(p.batch.fields[first:end]))
			first = end
		}
		text = text[size:]
	}
}

// parseSingly parses about a batch of lines one by one, and returns their size.
func (p *lineParser) parseSingly(text []byte) (at int) {
	padded := text[:len(text)+wordSlack]
	for at < min(len(text), batchSize) {
		if count, next := splitPlain(&p.plain, padded, at); count > 0 {
			p.count(p.record(p.plain[:count]))
			at = next
		} else {
			end := at + bytes.IndexByte(text[at:], '\n')
			p.count(p.unusual(bytes.TrimSpace(text[at:end])))
			at = end + 1
		}
	}
	return at
}

// count counts a line and its fault.
func (p *lineParser) count(f fault) {
	p.lines++
	if f != noFault {
		p.damage.add(f, p.lines)
	}
}

// unusual parses a line that is not just numbers and colons.
func (p *lineParser) unusual(line []byte) fault {
	if len(line) == 0 || line[0] == '#' {
		return noFault
	}
	if line[0] < '0' || line[0] > '0'+collectiveRecord {
		return unknownKind
	}
	if bytes.Count(line, []byte(":")) > eventFields+2*maxPairs {
		return tooManyFields
	}
	var ok bool
	p.other, ok = splitAny(p.other[:0], line)
	if !ok {
		return badNumber
	}
	return p.record(p.other)
}

func (p *lineParser) record(f []int64) fault {
	switch f[0] {
	case stateRecord:
		return p.state(f)
	case eventRecord:
		return p.events(f)
	case messageRecord:
		return p.message(f)
	case collectiveRecord:
		return noFault
	}
	return unknownKind
}

func isTime(t int64) bool { return uint64(t) <= latestTime }

// state reads 1:cpu:appl:task:thread:begin:end:state.
func (p *lineParser) state(f []int64) fault {
	if len(f) < stateFields {
		return tooFewFields
	}
	thread, cpu, located := p.locate((*[4]int64)(f[1:]))
	begin, end := f[5], f[6]
	state := f[7]
	switch {
	case located == unknownObject:
		return located
	case !isTime(begin) || end > latestTime:
		return badTime
	case end < begin && end != openEnd:
		return backwardState
	case uint64(state) > math.MaxUint32:
		return badState
	}
	p.order.add(begin, p.lines)
	p.out.State(thread, cpu, begin, end, uint32(state))
	return located
}

// events reads 2:cpu:appl:task:thread:time:type:value[:type:value]...
func (p *lineParser) events(f []int64) fault {
	if len(f) < eventFields {
		return tooFewFields
	}
	thread, cpu, located := p.locate((*[4]int64)(f[1:]))
	if located == unknownObject {
		return located
	}
	time := f[5]
	pairs := f[eventFields : len(f)&^1] // A lone type at the end is left out.
	if !isTime(time) {
		return badTime
	}
	if len(pairs) > 0 && !p.out.Events(thread, cpu, time, pairs) {
		return badType
	}
	p.order.add(time, p.lines)
	if len(f)%2 != 0 {
		return loneType
	}
	return located
}

// message reads 3:cpu:appl:task:thread:lsend:psend:cpu:appl:task:thread:lrecv:precv:size:tag.
func (p *lineParser) message(f []int64) fault {
	if len(f) < messageFields {
		return tooFewFields
	}
	from, fromCPU, sender := p.locate((*[4]int64)(f[1:]))
	to, toCPU, receiver := p.locate((*[4]int64)(f[7:]))
	switch {
	case sender == unknownObject || receiver == unknownObject:
		return unknownObject
	case !isTime(f[5]) || !isTime(f[6]) || !isTime(f[11]) || !isTime(f[12]):
		return badTime
	}
	p.out.Message(&store.Message{
		From: int32(from), FromCPU: fromCPU, LogicalSend: f[5], PhysicalSend: f[6],
		To: int32(to), ToCPU: toCPU, LogicalRecv: f[11], PhysicalRecv: f[12],
		Size: f[13], Tag: f[14],
	})
	if sender != noFault {
		return sender
	}
	return receiver
}
