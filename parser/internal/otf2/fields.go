package otf2

import (
	"bytes"
	"math"
	"strings"
	"unicode"
)

// Undefined is the reference to nothing.
const Undefined = math.MaxUint32

// longestText bounds a name, which any number of labels may repeat.
const longestText = 4096

// fields consumes the payload of a record. Once it is bad, it reads zeros.
type fields struct {
	data     []byte
	big, bad bool
}

// more reports whether the writer knew of the fields that later versions added.
func (f *fields) more() bool { return len(f.data) > 0 }

func (f *fields) fail() { f.data, f.bad = nil, true }

func (f *fields) take(n int) []byte {
	if n > len(f.data) {
		f.fail()
		return nil
	}
	taken := f.data[:n]
	f.data = f.data[n:]
	return taken
}

func (f *fields) byte() byte { return byte(f.fixed(1)) }

func (f *fields) fixed(size int) (n uint64) {
	for i, b := range f.take(size) {
		if f.big {
			n = n<<8 | uint64(b)
		} else {
			n |= uint64(b) << (8 * i)
		}
	}
	return n
}

// compressed reads a size and that many bytes.
func (f *fields) compressed(largest byte) uint64 {
	size := f.byte()
	if size == 0xff {
		return math.MaxUint64
	}
	if size > largest {
		f.fail()
	}
	return f.fixed(int(size))
}

func (f *fields) uint32() uint32 { return uint32(f.compressed(4)) }
func (f *fields) uint64() uint64 { return f.compressed(8) }

// count checks the length of a list against the bytes left.
func (f *fields) count(n uint64) int {
	if n > uint64(len(f.data)) {
		f.fail()
		return 0
	}
	return int(n)
}

// text reads a string, as valid UTF-8 on one line.
func (f *fields) text() string {
	text, rest, found := bytes.Cut(f.data, []byte{0})
	if f.data = rest; !found {
		f.fail()
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(text[:min(len(text), longestText)])))
}
