// Package gunzip reads gzip streams (RFC 1952 and 1951).
//
// A stream can only be inflated from its start, by one core, so that bounds the
// time in which a .prv.gz opens. The usual readers take a byte of input at a time
// and copy through a ring. This one spends its time in one loop that takes whole
// words of both (see block.go), and leaves all that is rare to careful code.
package gunzip

import (
	"errors"
	"hash/crc32"
	"io"
)

var (
	// ErrTrailingData follows the text of a stream that has something else after it.
	ErrTrailingData = errors.New("the data after the compressed stream is ignored")

	errHeader   = errors.New("invalid gzip header")
	errChecksum = errors.New("wrong checksum")
	errBlock    = errors.New("invalid block")
)

const (
	inputSize  = 64 << 10
	history    = 32 << 10  // how far back a match may reach
	outputSize = 256 << 10 // with the history
	// slack has room for the longest match, and for what copying by words adds.
	slack = 320
)

// A Reader inflates the members of a stream one after another. A stream that is
// cut short gives what it has, and then [io.ErrUnexpectedEOF].
type Reader struct {
	source io.Reader
	err    error
	step   func(*Reader) // what comes next in the stream

	at, filled int // in input
	bits       uint64
	count      uint // of bits

	// Positions in output:
	floor  int // of the member's earliest byte
	summed int // as far as the checksum has come
	given  int // as far as Read has
	end    int

	members        int
	checksum, size uint32 // of the member so far
	lastBlock      bool
	stored         int // the bytes left of a stored block

	lengths, distances code
	input              [inputSize]byte
	output             [outputSize + slack]byte
}

// NewReader reads the header of the stream in source.
func NewReader(source io.Reader) (*Reader, error) {
	r := &Reader{source: source}
	if r.header(); r.err != nil {
		return nil, r.err
	}
	return r, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	if r.given == r.end && r.err == nil {
		r.inflate()
	}
	if r.given == r.end {
		return 0, r.err
	}
	n := copy(p, r.output[r.given:r.end])
	r.given += n
	return n, nil
}

// inflate fills the output, behind the history.
func (r *Reader) inflate() {
	if old := r.end - history; old > 0 {
		copy(r.output[:], r.output[old:r.end])
		r.floor, r.summed, r.given, r.end = max(0, r.floor-old), history, history, history
	}
	for r.end < outputSize && r.err == nil {
		r.step(r)
	}
	r.sum()
}

func (r *Reader) sum() {
	text := r.output[r.summed:r.end]
	r.checksum, r.size, r.summed = crc32.Update(r.checksum, crc32.IEEETable, text), r.size+uint32(len(text)), r.end
}

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// hasInput reads if need be, and reports whether the input has another byte.
func (r *Reader) hasInput() bool {
	if r.at == r.filled && r.err == nil {
		n, err := io.ReadAtLeast(r.source, r.input[:], 1)
		if r.at, r.filled = 0, n; err != io.EOF {
			r.fail(err)
		}
	}
	return r.at < r.filled
}

// take returns the next bits, up to 32. After an error they mean nothing.
func (r *Reader) take(count uint) int64 {
	for ; r.count < count; r.count += 8 {
		if !r.hasInput() {
			r.fail(io.ErrUnexpectedEOF)
			return 0
		}
		r.bits |= uint64(r.input[r.at]) << r.count
		r.at++
	}
	value := r.bits & (1<<count - 1)
	r.bits, r.count = r.bits>>count, r.count-count
	return int64(value)
}

func (r *Reader) alignToByte() { r.take(r.count % 8) }

func (r *Reader) atEnd() bool { return r.count == 0 && !r.hasInput() }

func (r *Reader) header() {
	const (
		deflate                                    = 8
		hasChecksum, hasExtra, hasName, hasComment = 2, 4, 8, 16
	)
	if r.members > 0 && r.atEnd() {
		r.fail(io.EOF)
		return
	}
	if r.take(8) != 0x1f || r.take(8) != 0x8b || r.take(8) != deflate {
		if r.members > 0 {
			r.fail(ErrTrailingData)
		}
		r.fail(errHeader)
		return
	}
	flags := r.take(8)
	r.skip(6) // time, level and system
	if flags&hasExtra != 0 {
		r.skip(r.take(16))
	}
	for _, text := range []int64{hasName, hasComment} {
		for flags&text != 0 && r.take(8) != 0 {
		}
	}
	if flags&hasChecksum != 0 {
		r.skip(2)
	}
	r.members++
	r.floor, r.checksum, r.size, r.lastBlock, r.step = r.end, 0, 0, false, (*Reader).startBlock
}

func (r *Reader) skip(bytes int64) {
	for range bytes {
		r.take(8)
	}
}

func (r *Reader) trailer() {
	r.sum()
	r.alignToByte()
	if r.take(32) != int64(r.checksum) || r.take(32) != int64(r.size) {
		r.fail(errChecksum)
	}
	r.step = (*Reader).header
}
