package chrome

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// An event is an object of the list. Its texts lie in its chunk or its batch.
type event struct {
	offset int // in the text that was parsed

	phase    byte // 0 if it has none
	category category
	// hasTime says that both times could be read. A duration that is absent is 0.
	hasTime        bool
	time, duration int64

	name, cat, pid, tid []byte
	id                  []byte // as it is written, or the whole of id2

	args []byte // as they are written
	// kept is a valid JSON object with the args that are shown to the user. It is empty if there are none.
	kept []byte

	// These fields are taken from Kineto's args.
	hasDevice, hasStream, hasExternalID, isCollective bool
	device, stream, correlation, bytes                int64
	grid, block                                       [3]uint32
}

// A member is one of an event's args.
type member struct {
	key, value []byte
	irregular  bool
}

// A batch has the events of some text. Parsing changes nothing else, so a batch can be thrown away.
type batch struct {
	events  []event
	damages []damage

	used     int  // the bytes before an incomplete event, or up to the end of the list
	isClosed bool // The list has ended.
	isLost   bool // The text ended in the search for an event after damage.

	scanner scanner
	members []member
	texts   []byte // holds what the text lacks, such as names without their escapes
}

// A damage is a place where an event could not be read.
type damage struct {
	offset int
	fault  fault
}

// parse replaces the batch with the events of a text that begins between two. If isLost, it may begin anywhere.
func (b *batch) parse(text []byte, isLost bool) {
	*b = batch{events: b.events[:0], damages: b.damages[:0], isLost: isLost, members: b.members, texts: b.texts[:0]}
	s := &b.scanner
	s.text = text
	for b.findEvent() {
		begin := s.at
		b.events = append(b.events, event{offset: begin})
		e := &b.events[len(b.events)-1]
		b.parseEvent(e)
		// After damage, only a phase tells an event from an object inside one.
		isSound := s.fault == noFault && (!b.isLost || e.phase != 0)
		if !isSound || e.category == ignored {
			b.events = b.events[:len(b.events)-1]
		}
		switch {
		case isSound:
			b.isLost = false
		case s.fault == textEnded:
			b.used = begin
			return
		case s.fault != noFault:
			b.resume(begin)
		}
	}
	b.used = s.at
}

// resume goes on after a fault in the object at some position. A stray quote may have
// swallowed the next event, so the object is searched. What fails in that search is not
// searched again, or the time would grow with the square of the nesting.
func (b *batch) resume(begin int) {
	s := &b.scanner
	s.at = begin + 1
	if b.isLost {
		s.at = max(s.at, s.faultAt)
	}
	b.lose(s.faultAt, s.fault)
	s.fault = noFault
}

func (b *batch) lose(offset int, f fault) {
	if !b.isLost {
		b.damages = append(b.damages, damage{offset: offset, fault: f})
	}
	b.isLost = true
}

// findEvent moves to the next opening brace, and reports whether the list has one. Commas do not matter.
func (b *batch) findEvent() bool {
	s := &b.scanner
	for !b.isLost {
		switch c := s.peek(); {
		case c == '{':
			return true
		case c == ',':
			s.at++
		case c == ']':
			s.at++
			b.isClosed = true
			return false
		case s.at == len(s.text):
			return false
		default:
			b.lose(s.at, wantEvent)
		}
	}
	next := bytes.IndexByte(s.text[s.at:], '{')
	if next < 0 {
		s.at = len(s.text)
		return false
	}
	s.at += next
	return true
}

func (b *batch) parseEvent(e *event) {
	s := &b.scanner
	b.members = b.members[:0]
	var ts, dur []byte
	for key, more := s.firstKey(); more; key, more = s.nextKey() {
		switch string(key) {
		case "ph":
			if phase := s.scalar(); len(phase) == 1 {
				e.phase = phase[0]
			}
		case "name":
			e.name = b.parseText()
		case "cat":
			e.cat = s.scalar()
		case "pid":
			e.pid = b.parseText()
		case "tid":
			e.tid = b.parseText()
		case "ts":
			ts = s.scalar()
		case "dur":
			dur = s.scalar()
		case "id", "id2":
			e.id = unquoted(s.value(1))
		case "args":
			e.args = b.parseArgs()
		default:
			s.value(1)
		}
	}
	if s.fault != noFault {
		return
	}
	e.category = categoryOf(e)
	if e.category != ignored {
		e.setTimes(ts, dur)
		b.takeArgs(e)
	}
}

func (e *event) setTimes(ts, dur []byte) {
	e.time, e.hasTime = nanoseconds(ts)
	if e.hasTime && e.phase == 'X' && dur != nil && string(dur) != "null" {
		e.duration, e.hasTime = nanoseconds(dur)
	}
}

// parseText reads a scalar, and resolves its escapes.
func (b *batch) parseText() []byte {
	b.scanner.escaped = false
	text := b.scanner.scalar()
	if !b.scanner.escaped {
		return text
	}
	begin := len(b.texts)
	b.texts = appendUnescaped(b.texts, text)
	return b.texts[begin:]
}

// parseArgs lists the members of args, since what they mean depends on a category that may follow.
func (b *batch) parseArgs() []byte {
	s := &b.scanner
	if s.peek() != '{' {
		return s.value(1)
	}
	begin := s.at
	s.irregular = false
	for key, more := s.firstKey(); more; key, more = s.nextKey() {
		value := s.value(2)
		b.members = append(b.members, member{key: key, value: value, irregular: s.irregular})
		s.irregular = false
	}
	return s.text[begin:s.at]
}

// takeArgs gives an event the args that have a field, and keeps the others as an object.
func (b *batch) takeArgs(e *event) {
	if e.phase == 'M' || e.phase == 'C' || e.category == memory {
		return // Their translation reads the args itself.
	}
	begin := len(b.texts)
	if e.category.isCopy() {
		// A copy's event has only its direction, and its name also tells whether the memory was pinned.
		b.texts = append(b.texts, `{"name":`...)
		b.texts = appendString(b.texts, e.name)
	}
	for i := range b.members {
		m := &b.members[i]
		if e.category == generic || !e.takeKinetoArg(m.key, m.value) {
			b.keep(begin, m)
		}
	}
	if size := len(b.texts) - begin; size > maxArgsBytes {
		b.texts = fmt.Appendf(b.texts[:begin], `{"left out":"%d bytes of arguments"`, size)
	}
	if len(b.texts) > begin {
		b.texts = append(b.texts, '}')
		e.kept = b.texts[begin:]
	}
}

// keep adds a member to the object that begins at some place of the batch's texts. An irregular value becomes a string.
func (b *batch) keep(begin int, m *member) {
	separator := byte(',')
	if len(b.texts) == begin {
		separator = '{'
	}
	out := b.texts
	out = append(out, separator)
	if m.irregular {
		out = appendString(out, appendUnescaped(nil, m.key))
		out = append(out, ':')
		b.texts = appendString(out, appendUnescaped(nil, unquoted(m.value)))
		return
	}
	out = append(out, '"')
	out = append(out, m.key...)
	out = append(out, '"', ':')
	out = append(out, m.value...)
	b.texts = out
}

func appendString(out, text []byte) []byte {
	if nextSpecial(text, 0) < len(text) {
		quoted, _ := json.Marshal(string(text)) // Any string can be written.
		return append(out, quoted...)
	}
	out = append(out, '"')
	out = append(out, text...)
	return append(out, '"')
}

// takeKinetoArg reports whether an arg needs no keeping: it has a field, or it is
// one of the profiler's own serial numbers, which would make each event's args differ.
func (e *event) takeKinetoArg(key, value []byte) bool {
	isWork := e.category.isWork()
	switch string(key) {
	case "External id", "external id":
		e.hasExternalID = true
		return true
	case "Ev Idx", "Record function id", "Sequence number", "Fwd thread id", "Python id", "Python parent id",
		"Python module id", "cbid", "cid", "external ts", "queued", "Trace name", "Trace iteration":
		return true
	case "correlation":
		e.correlation = integerOrZero(value)
		return e.correlation != 0
	case "device":
		e.device, e.hasDevice = integer(value)
		return isWork && e.hasDevice
	case "stream":
		e.stream, e.hasStream = integer(value)
		return isWork && e.hasStream
	case "bytes":
		e.bytes = integerOrZero(value)
		return isWork && e.bytes != 0
	case "grid":
		return isWork && takeDimensions(&e.grid, value)
	case "block":
		return isWork && takeDimensions(&e.block, value)
	case "Collective name":
		e.isCollective = true
	}
	return false
}

// takeDimensions reports whether a value is a list of up to three sizes.
func takeDimensions(sizes *[3]uint32, list []byte) bool {
	count := 0
	for value := range elements(list) {
		size, ok := integer(value)
		if !ok || size < 0 || size > math.MaxUint32 || count == len(sizes) {
			return false
		}
		sizes[count] = uint32(size)
		count++
	}
	return count > 0
}

// end returns the end of a complete slice. Both parts are within capture.MaxTime, so their sum cannot overflow.
func (e *event) end() int64 { return e.time + e.duration }

func (e *event) at(row *capture.Row) capture.Place { return capture.Place{Row: row, Time: e.time} }
