package chrome

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/parser/internal/capture"
)

const (
	// maxOpen bounds the slices of a file that have begun and not ended.
	maxOpen = 1 << 20
	// maxEndSearch is how many open slices an end looks through for its name.
	maxEndSearch = 64
)

// A mark is an event that means something only with others, such as a begin with its end.
// Files are not in the order of time, so marks are joined when all have been sorted.
type mark struct {
	time int64
	key  int64 // tells the stack of an edge, or the flow of a point

	// These fields hold what a begin says of its slice. The value is a correlation, or a change of memory.
	value, step int64
	eventType   uint32
	name        capture.Name
	arguments   capture.Arguments

	track uint32
	kind  markKind
	state uint32
}

type markKind uint32

const (
	sliceBegin markKind = iota
	sliceEnd
	asyncBegin
	asyncEnd
	flowStart
	flowStep
	flowEnd
	memoryChange
)

type marks struct {
	sorter *paged.Sorter[mark]
	// namedEnds has the names that some end has.
	namedEnds map[capture.Name]bool
}

func newMarks(f *capture.File) marks {
	return marks{sorter: paged.NewSorter[mark](f.Scratch(), nil), namedEnds: map[capture.Name]bool{}}
}

func (ms *marks) addChange(t *track, time int64, counter capture.Name, change int64) {
	ms.sorter.Add(mark{time: time, kind: memoryChange, track: t.number, name: counter, value: change})
}

// hashOf returns the key of an id and what it is valid within. Its 64 bits make a collision unlikely even among millions.
func hashOf(parts ...[]byte) int64 {
	hash := fnv.New64a()
	for _, part := range parts {
		_, _ = hash.Write(part) // A hash takes anything.
		_, _ = hash.Write([]byte{0})
	}
	return int64(hash.Sum64())
}

func (t *translator) addEdge(e *event) {
	track := t.tracks.of(e)
	m := mark{time: e.time, key: int64(track.number), track: track.number, kind: sliceBegin}
	if e.phase != 'B' && e.phase != 'E' {
		m.kind = asyncBegin
		m.key = asyncKey(e)
	}
	if e.phase == 'B' || e.phase == 'b' || e.phase == 'S' {
		s := t.sliceOf(e)
		m.value = s.Correlation
		m.step = s.Step
		m.eventType = s.Type
		m.name = s.Name
		m.arguments = s.Arguments
		m.state = uint32(s.State)
	} else {
		m.kind++
		m.name = t.file.Name(e.name)
		m.arguments = t.file.Arguments(e.kept)
		t.marks.namedEnds[m.name] = true
	}
	t.marks.sorter.Add(m)
}

// asyncKey returns the key of an asynchronous slice. Its id holds within its process, unless it is said to be global.
func asyncKey(e *event) int64 {
	if bytes.Contains(e.id, []byte(`"global"`)) {
		return hashOf(e.cat, e.id)
	}
	return hashOf(e.cat, e.id, e.pid)
}

func (t *translator) addFlowPoint(e *event) {
	kinds := [...]markKind{'s': flowStart, 't': flowStep, 'f': flowEnd}
	key := hashOf(e.cat, e.id)
	if bytes.Contains(e.id, []byte(`"local"`)) {
		key = hashOf(e.cat, e.id, e.pid)
	}
	t.marks.sorter.Add(mark{time: e.time, key: key, track: t.tracks.of(e).number, kind: kinds[e.phase]})
}

// A joiner takes the marks of a file in the order of time.
type joiner struct {
	*translator
	stacks    map[stackKey][]mark
	open      int
	strayEnds int
	totals    map[capture.Name]int64
	flows     *paged.Sorter[mark]
}

type stackKey struct {
	key     int64
	isAsync bool
}

func (t *translator) joinMarks() {
	j := &joiner{
		translator: t,
		stacks:     map[stackKey][]mark{},
		totals:     map[capture.Name]int64{},
		flows:      paged.NewSorter(t.file.Scratch(), func(m *mark) int64 { return m.key }),
	}
	for m := range t.marks.sorter.Sorted() {
		switch m.kind {
		case sliceBegin, asyncBegin:
			j.begin(m)
		case sliceEnd, asyncEnd:
			j.end(m)
		case memoryChange:
			j.totals[m.name] += m.value
			at := capture.Place{Row: t.tracks.countersOf(t.tracks.all[m.track]), Time: m.time}
			t.file.AddSample(at, m.name, float64(j.totals[m.name]))
		default:
			j.flows.Add(*m)
		}
	}
	j.endOpenSlices()
	j.joinFlows()
	if j.strayEnds > 0 {
		t.file.Warn(0, "ends of slices that have no begin are left out: %d", j.strayEnds)
	}
}

func (m *mark) stackKey() stackKey { return stackKey{key: m.key, isAsync: m.kind >= asyncBegin} }

func (j *joiner) begin(m *mark) {
	if j.open == maxOpen {
		j.file.Fail("has more than %d slices that are open at once", maxOpen)
	}
	j.open++
	j.stacks[m.stackKey()] = append(j.stacks[m.stackKey()], *m)
}

func (j *joiner) end(m *mark) {
	stack := j.stacks[m.stackKey()]
	i := j.findBegin(stack, m.name)
	if i < 0 {
		j.strayEnds++
		return
	}
	begin := &stack[i]
	begin.arguments = cmp.Or(begin.arguments, m.arguments)
	j.addSlice(begin, m.time)
	j.open--
	if len(stack) == 1 && m.kind == asyncEnd {
		delete(j.stacks, m.stackKey())
	} else {
		j.stacks[m.stackKey()] = slices.Delete(stack, i, i+1)
	}
}

// findBegin returns the position of the slice that an end with some name closes, or -1.
func (j *joiner) findBegin(stack []mark, name capture.Name) int {
	innermost := len(stack) - 1
	if name == 0 || len(stack) == 0 {
		return innermost
	}
	for i := innermost; i >= max(0, len(stack)-maxEndSearch); i-- {
		if stack[i].name == name {
			return i
		}
	}
	if j.marks.namedEnds[stack[innermost].name] {
		return -1 // That slice is of a sort that gets an end with its own name.
	}
	return innermost
}

func (j *joiner) addSlice(begin *mark, end int64) {
	j.file.AddSlice(capture.Slice{
		Row: j.tracks.all[begin.track].thread, Begin: begin.time, End: end, IsAsync: begin.kind == asyncBegin,
		Type: begin.eventType, Name: begin.name, Arguments: begin.arguments, State: uint8(begin.state),
		Correlation: begin.value, Step: begin.step,
	})
}

func (j *joiner) endOpenSlices() {
	if j.open == 0 {
		return
	}
	j.file.Warn(0, "slices that have no end last until the file's last event: %d", j.open)
	keys := slices.SortedFunc(maps.Keys(j.stacks), func(a, b stackKey) int { return cmp.Compare(a.key, b.key) })
	for _, key := range keys {
		for _, begin := range j.stacks[key] {
			j.addSlice(&begin, j.lastTime)
		}
	}
}

// joinFlows draws an arrow from each point of a flow to its next. Some producers write no ends, and ids are used again.
func (j *joiner) joinFlows() {
	previous := mark{kind: flowEnd}
	for m := range j.flows.Sorted() {
		if m.key == previous.key && previous.kind != flowEnd && m.kind != flowStart {
			j.file.AddFlow(j.placeOf(&previous), j.placeOf(m))
		}
		previous = *m
	}
}

func (j *joiner) placeOf(m *mark) capture.Place {
	t := j.tracks.all[m.track]
	return capture.Place{Row: cmp.Or(t.stream, t.thread), Time: m.time}
}
