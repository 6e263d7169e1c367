package parser

import (
	"bytes"
	"math"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

const latestTime = store.LatestTime

// mostPairs bounds the events of a line, each of which takes many times its text in memory.
const mostPairs = 1 << 18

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
		t.firstThread, t.threads = uint32(first), uint32(end-first)
		if o.TaskNode != nil {
			first, end := o.Within(trace.Node, o.TaskNode[i], trace.CPU)
			t.firstCPU, t.cpus = uint32(first+1), uint32(end-first)
		}
	}
	return l
}

// locate resolves the fields cpu:appl:task:thread. The fault is none, strayCPU
// or unknownObject.
func (l *layout) locate(f *[4]int64) (thread int, cpu uint32, _ fault) {
	app := uint64(f[1] - 1)
	if app >= uint64(len(l.firstTask)-1) {
		return 0, 0, unknownObject
	}
	tasks := l.tasks[l.firstTask[app]:l.firstTask[app+1]]
	if uint64(f[2]-1) >= uint64(len(tasks)) {
		return 0, 0, unknownObject
	}
	task := &tasks[f[2]-1]
	if uint64(f[3]-1) >= uint64(task.threads) {
		return 0, 0, unknownObject
	}
	thread = int(task.firstThread) + int(f[3]-1)
	if uint64(f[0]-int64(task.firstCPU)) >= uint64(task.cpus) && f[0] != 0 {
		return thread, 0, strayCPU
	}
	return thread, uint32(f[0]), none
}

// A lineParser turns pieces of text into records, for one goroutine.
type lineParser struct {
	layout
	out *store.Writer

	// Of the last piece:
	lines  int64
	damage damage

	batch batch
	plain plainFields
	any   []int64
}

// parse parses whole lines, each by the fastest of three ways that takes it.
func (p *lineParser) parse(text []byte) {
	p.lines, p.damage = 0, damage{}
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
	if f != none {
		p.damage.add(f, p.lines)
	}
}

func (p *lineParser) unusual(line []byte) fault {
	if len(line) == 0 || line[0] == '#' {
		return none
	}
	if line[0] < '0' || line[0] > '4' {
		return unknownKind
	}
	if bytes.Count(line, []byte(":")) > 2*mostPairs+6 {
		return tooManyFields
	}
	var ok bool
	if p.any, ok = splitAny(p.any[:0], line); !ok {
		return badNumber
	}
	return p.record(p.any)
}

func (p *lineParser) record(f []int64) fault {
	switch f[0] {
	case 1:
		return p.state(f)
	case 2:
		return p.events(f)
	case 3:
		return p.message(f)
	case 4:
		return none // an obsolete record of collectives, which Paraver skips too
	}
	return unknownKind
}

func isTime(t int64) bool { return uint64(t) <= latestTime }

// state reads 1:cpu:appl:task:thread:begin:end:state.
func (p *lineParser) state(f []int64) fault {
	if len(f) < 8 {
		return tooFewFields
	}
	thread, cpu, located := p.locate((*[4]int64)(f[1:]))
	begin, end, state := f[5], f[6], f[7]
	switch {
	case located == unknownObject:
		return located
	case !isTime(begin) || end > latestTime:
		return badTime
	case end < begin && end != -1:
		return backwardState
	case uint64(state) > math.MaxUint32:
		return badState
	}
	p.out.State(thread, cpu, begin, end, uint32(state))
	return located
}

// events reads 2:cpu:appl:task:thread:time:type:value[:type:value]...
func (p *lineParser) events(f []int64) fault {
	if len(f) < 6 {
		return tooFewFields
	}
	thread, cpu, located := p.locate((*[4]int64)(f[1:]))
	if located == unknownObject {
		return located
	}
	time, pairs := f[5], f[6:len(f)&^1]
	if !isTime(time) {
		return badTime
	}
	if len(pairs) > 0 && !p.out.Events(thread, cpu, time, pairs) {
		return badType
	}
	if len(f)%2 != 0 {
		return loneType
	}
	return located
}

// message reads 3:cpu:appl:task:thread:lsend:psend:cpu:appl:task:thread:lrecv:precv:size:tag.
func (p *lineParser) message(f []int64) fault {
	if len(f) < 15 {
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
	return max(sender, receiver)
}
