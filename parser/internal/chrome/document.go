package chrome

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

const (
	// headSize is how much of a file is searched for an event, if it has no key to tell what it is.
	headSize = 32 << 10
	// maxPreamble bounds the text before traceEvents, so that a large file of other JSON is soon passed over.
	maxPreamble = 256 << 20
)

var errCutObject = errors.New("the file is cut short outside its list of events")

// A document reads all of a file that is not its list of events. It keeps no value
// that it does not need, since whole source files may follow the events.
type document struct {
	text         *bufio.Reader
	line, offset int64
	err          error // the first, after which all reading stops
	kept         []byte

	isObject bool // The list is the traceEvents of an object.
	facts    facts
}

// openDocument reads a file up to its first event.
func openDocument(content io.Reader) (*document, error) {
	d := &document{text: bufio.NewReaderSize(content, headSize), line: 1}
	// A reader gives its error only once, and it belongs after the head.
	head, err := d.text.Peek(headSize)
	if err != nil {
		head = bytes.Clone(head)
		d.text = bufio.NewReader(io.MultiReader(bytes.NewReader(head), failingReader{err}))
	}
	start := bytes.TrimLeft(head, " \t\r\n")
	switch {
	case isPerfetto(head):
		return nil, capture.PerfettoProtobuf
	case len(start) == 0 && err != nil && !isEnd(err):
		return nil, atLine(1, err)
	case len(start) == 0:
		return nil, capture.ErrEmpty
	case start[0] == '[' && hasTrace(start[1:]):
		return nil, capture.Unrelated("is a list of whole traces, as jq -s makes; keep each in a file of its own, and open their folder")
	case start[0] == '[' && hasEvent(start[1:]):
		d.next()
		return d, nil
	case start[0] == '[':
		return nil, capture.Unrelated("is a JSON list, but no trace in Chrome's format: it has no events with a \"ph\"")
	case start[0] != '{':
		return nil, capture.Unrelated("is no trace in Chrome's format: it is not JSON")
	case beginsWithEvent(start):
		return d, nil
	}
	d.isObject = true
	d.next()
	return d, d.findEvents()
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func (d *document) findEvents() error {
	for key, more := d.key(); more; key, more = d.key() {
		if other, isKnown := otherFormats[key]; isKnown {
			return other
		}
		if strings.EqualFold(key, "traceEvents") && d.peek() == '[' {
			d.next()
			return nil
		}
		d.member(key)
	}
	if d.err != nil && d.offset <= maxPreamble {
		return d.err
	}
	return capture.Unrelated("is JSON, but no trace in Chrome's format: it has no list of \"traceEvents\"")
}

// finish reads what follows the list, which begins on some line.
func (d *document) finish(rest io.Reader, line int64) error {
	d.text = bufio.NewReader(rest)
	d.line = line
	d.offset = afterEvents
	if d.isObject {
		for key, more := d.key(); more; key, more = d.key() {
			if strings.EqualFold(key, "traceEvents") {
				d.fail(errors.New("a second list of events is ignored"))
			}
			d.member(key)
		}
	}
	if d.err != nil {
		return d.err
	}
	d.peek()
	switch {
	case d.err == nil:
		return atLine(d.line, errors.New("the text after the end of the trace is ignored"))
	case errors.Is(d.err, errCutObject):
		return nil // This is where the file should end.
	}
	return d.err
}

// afterEvents is an offset from which no text reaches maxPreamble.
const afterEvents = -1 << 62

func (d *document) fail(err error) {
	if isEnd(err) {
		err = errCutObject
	}
	if d.err == nil {
		d.err = atLine(d.line, err)
	}
}

// read returns the next byte, or 0 after an error.
func (d *document) read() byte {
	if d.err != nil {
		return 0
	}
	c, err := d.text.ReadByte()
	d.offset++
	switch {
	case err != nil:
		d.fail(err)
	case d.offset > maxPreamble:
		d.fail(errors.New("too much text comes before the events"))
	case c == '\n':
		d.line++
	}
	return c
}

// next returns the next byte that is not white space.
func (d *document) next() byte {
	for {
		if c := d.read(); !isSpace(c) {
			return c
		}
	}
}

// peek is like next, but leaves the byte to be read.
func (d *document) peek() byte {
	c := d.next()
	if d.err == nil {
		_ = d.text.UnreadByte() // It cannot fail after a read.
		d.offset--
	}
	return c
}

// key moves to the value of the object's next member, and reports whether there is one.
func (d *document) key() (key string, ok bool) {
	for d.peek() == ',' {
		d.next()
	}
	switch c := d.peek(); c {
	case '}':
		d.next()
		return "", false
	case '"':
		key = string(unquoted(d.value(true)))
	default:
		d.fail(errors.New(wantKey.explain(c)))
	}
	if c := d.next(); c != ':' {
		d.fail(errors.New(wantColon.explain(c)))
	}
	return key, d.err == nil
}

func (d *document) member(key string) {
	d.facts.noteKey(key)
	take := d.facts.takerOf(key)
	value := d.value(take != nil)
	if take == nil || d.err != nil {
		return
	}
	if err := take(value); err != nil {
		d.fail(err)
	}
}

// value moves past a value, and returns its text if it is to keep it. It checks only that brackets are closed.
func (d *document) value(keep bool) []byte {
	d.kept = d.kept[:0]
	var depth int
	var inString, isEscaped bool
	for d.peek(); d.err == nil; {
		if depth == 0 && !inString && d.endsValue() {
			break
		}
		c := d.read()
		switch {
		case isEscaped:
			isEscaped = false
		case c == '"':
			inString = !inString
		case inString:
			isEscaped = c == '\\'
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
		}
		if keep {
			d.keep(c)
		}
	}
	return d.kept
}

// endsValue reports whether the next byte is one that follows a whole value.
func (d *document) endsValue() bool {
	next, err := d.text.Peek(1)
	if err != nil {
		d.fail(err)
		return true
	}
	return isSpace(next[0]) || strings.IndexByte(",:}]", next[0]) >= 0
}

func (d *document) keep(c byte) {
	if len(d.kept) == maxValueBytes {
		d.fail(fmt.Errorf("a value is larger than %d MB", maxValueBytes>>20))
	}
	d.kept = append(d.kept, c)
}
