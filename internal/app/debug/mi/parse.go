// Package mi speaks gdb's machine interface: it parses gdb's lines, quotes the
// words of commands, and pairs commands with their results. It starts no process.
package mi

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Kind is the character that begins a record.
type Kind byte

// These are the kinds of records.
const (
	Result  Kind = '^' // the answer to a command
	Exec    Kind = '*' // the program runs or has stopped
	Status  Kind = '+'
	Notify  Kind = '='
	Console Kind = '~'
	Target  Kind = '@'
	Log     Kind = '&'
)

// A Record is one line of gdb's output. Its value is a tuple, or the text of a stream.
type Record struct {
	Token int // that of the command which it answers, or 0
	Kind  Kind
	Class string // such as done, error or stopped
	Value
}

// A Value is a text, a tuple or a list. The items of a list may have names too.
type Value struct {
	Name  string
	Text  string
	Items []Value
}

// Get returns the first item with a name, or else an empty value.
func (v Value) Get(name string) Value {
	for _, item := range v.Items {
		if item.Name == name {
			return item
		}
	}
	return Value{}
}

// String returns the text of an item.
func (v Value) String(name string) string { return v.Get(name).Text }

// Int returns the decimal number of an item, or 0.
func (v Value) Int(name string) int {
	n, _ := strconv.Atoi(v.String(name))
	return n
}

// Address returns the hexadecimal number of an item, or 0.
func (v Value) Address(name string) uint64 {
	n, _ := strconv.ParseUint(v.String(name), 0, 64)
	return n
}

// Parse reads one line. The prompt is no record, and gives an error like any other stray text.
func Parse(line string) (Record, error) {
	line = strings.TrimRight(line, "\r\n")
	rest := strings.TrimLeft(line, "0123456789")
	if rest == "" {
		return Record{}, errors.New("the line has no record")
	}
	r := Record{Kind: Kind(rest[0])}
	r.Token, _ = strconv.Atoi(line[:len(line)-len(rest)])
	p := &parser{rest: rest[1:]}
	switch r.Kind {
	case Console, Target, Log:
		r.Text = p.text()
	case Result, Exec, Status, Notify:
		r.Class = p.name()
		for p.take(',') {
			r.Items = append(r.Items, p.item(0))
		}
	default:
		p.failed = true
	}
	if p.failed || p.rest != "" {
		return Record{}, fmt.Errorf("gdb wrote %.80q, which is no record", line)
	}
	return r, nil
}

// A parser consumes a line. After a failure it consumes nothing more.
type parser struct {
	rest   string
	failed bool
}

// maxDepth keeps a damaged line from exhausting the stack.
const maxDepth = 100

func (p *parser) take(c byte) bool {
	if p.failed || p.rest == "" || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) expect(c byte) { p.failed = !p.take(c) }

func (p *parser) name() string {
	end := strings.IndexAny(p.rest, `=,"{}[]`)
	if end < 0 {
		end = len(p.rest)
	}
	name := p.rest[:end]
	p.rest = p.rest[end:]
	return name
}

// item reads a value with or without a name. Against its own grammar, gdb mixes the two in tuples.
func (p *parser) item(depth int) Value {
	v := Value{Name: p.name()}
	if v.Name != "" {
		p.expect('=')
	}
	switch {
	case depth > maxDepth:
		p.failed = true
	case p.take('{'):
		v.Items = p.items('}', depth)
	case p.take('['):
		v.Items = p.items(']', depth)
	default:
		v.Text = p.text()
	}
	return v
}

func (p *parser) items(end byte, depth int) []Value {
	if p.take(end) {
		return nil
	}
	items := []Value{p.item(depth + 1)}
	for p.take(',') {
		items = append(items, p.item(depth+1))
	}
	p.expect(end)
	return items
}

// text reads a string as C writes it.
func (p *parser) text() string {
	p.expect('"')
	var text strings.Builder
	for !p.failed {
		end := strings.IndexAny(p.rest, `"\`)
		if end < 0 {
			p.failed = true
			break
		}
		text.WriteString(p.rest[:end])
		p.rest = p.rest[end:]
		if p.take('"') {
			break
		}
		p.expect('\\')
		text.WriteByte(p.escaped())
	}
	return text.String()
}

// escaped reads what follows a backslash.
func (p *parser) escaped() byte {
	const letters, controls = "abefnrtv", "\a\b\x1b\f\n\r\t\v"
	const octalDigits = 3
	if p.rest == "" {
		p.failed = true
		return 0
	}
	if len(p.rest) >= octalDigits {
		if code, err := strconv.ParseUint(p.rest[:octalDigits], 8, 8); err == nil {
			p.rest = p.rest[octalDigits:]
			return byte(code)
		}
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	if i := strings.IndexByte(letters, c); i >= 0 {
		return controls[i]
	}
	return c
}

// Quote makes any text one word of a command.
func Quote(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case c < ' ' || c > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
