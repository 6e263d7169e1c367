package otf2

import (
	"bytes"
	"math"
	"strings"
	"unicode"
)

// Undefined is the reference to nothing.
const Undefined = math.MaxUint32

// maxTextBytes bounds a name, which any number of labels may repeat.
const maxTextBytes = 4096

// undefinedSize is the size of a compressed number that is all ones, and has no bytes.
const undefinedSize = 0xff

// fields consumes the payload of a record. Once it has failed, it reads zeros.
type fields struct {
	data      []byte
	bigEndian bool
	failed    bool
}

// hasMore reports whether the writer knew of the fields that later versions added.
func (f *fields) hasMore() bool { return len(f.data) > 0 }

func (f *fields) fail() {
	f.data = nil
	f.failed = true
}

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

// fixed reads a number of some bytes.
func (f *fields) fixed(size int) (n uint64) {
	for i, b := range f.take(size) {
		if f.bigEndian {
			n = n<<8 | uint64(b)
		} else {
			n |= uint64(b) << (8 * i)
		}
	}
	return n
}

// compressed reads a size and that many bytes.
func (f *fields) compressed(maxSize byte) uint64 {
	size := f.byte()
	if size == undefinedSize {
		return math.MaxUint64
	}
	if size > maxSize {
		f.fail()
	}
	return f.fixed(int(size))
}

func (f *fields) uint32() uint32 { return uint32(f.compressed(4)) }
func (f *fields) uint64() uint64 { return f.compressed(8) }

// name reads the id of a string.
func (f *fields) name() Text { return Text(f.uint32()) }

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
	f.data = rest
	if !found {
		f.fail()
	}
	text = text[:min(len(text), maxTextBytes)]
	return strings.TrimSpace(strings.Map(controlToSpace, string(text)))
}

func controlToSpace(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
