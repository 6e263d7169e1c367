// Package column packs lists of integers.
//
// A column stores its smallest value once and each value's distance from it in
// a fixed number of bits. A constant column thus takes no room, an unwanted one
// is skipped without looking at it, and unpacking has no branch to mispredict.
package column

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Padding is the number of spare bytes that must follow the data of a [Reader],
// which loads whole words.
const Padding = 8

// maxPacked is the widest value that one load covers at any bit offset. Wider
// ones are stored as whole words.
const maxPacked = 56

// Append appends the column of values to dst. The count is not stored.
func Append(dst []byte, values []int64) []byte {
	if len(values) == 0 {
		return dst
	}
	low, high := bounds(values)
	width := uint(bits.Len64(uint64(high - low)))
	if width > maxPacked {
		width = 64
	}
	dst = binary.AppendVarint(dst, low)
	dst = append(dst, byte(width))
	if width == 0 {
		return dst
	}
	start, end := len(dst), len(dst)+packedSize(len(values), width)
	dst = slices.Grow(dst, end-start+Padding)[:end]
	out := dst[start : end+Padding]
	switch {
	case width <= 8:
		out, values = packEights(out, values, low, width)
	case width <= 16:
		out, values = packFours(out, values, low, width)
	case width <= maxPacked/2:
		out, values = packPairs(out, values, low, width)
	}
	packSingly(out, values, low, width)
	return dst
}

// AppendDeltas is like [Append] for values that lie close to their
// predecessors. It overwrites values.
func AppendDeltas(dst []byte, values []int64) []byte {
	if len(values) == 0 {
		return dst
	}
	previous := values[0]
	dst = binary.AppendVarint(dst, previous)
	rest := values[1:]
	for i, v := range rest {
		rest[i] = v - previous
		previous = v
	}
	return Append(dst, rest)
}

// AppendInt appends one number, such as a count.
func AppendInt(dst []byte, n int) []byte { return binary.AppendVarint(dst, int64(n)) }

func packedSize(count int, width uint) int { return (count*int(width) + 7) / 8 }

// A Reader holds columns still to be read, and their [Padding]. It trusts
// them, so data from a file must have passed its checksum.
type Reader []byte

// Int reads a number written by [AppendInt].
func (r *Reader) Int() int { return int(r.varint()) }

// Read fills dst from a column of that many values.
func (r *Reader) Read(dst []int64) {
	low, width, data := r.next(len(dst))
	if width == 0 {
		for i := range dst {
			dst[i] = low
		}
		return
	}
	mask := uint64(1)<<width - 1
	var bit uint
	for i := range dst {
		at := bit >> 3
		dst[i] = low + int64(binary.LittleEndian.Uint64(data[at:at+8])>>(bit&7)&mask)
		bit += width
	}
}

// ReadDeltas fills dst from a column written by [AppendDeltas].
func (r *Reader) ReadDeltas(dst []int64) {
	if len(dst) == 0 {
		return
	}
	sum := r.varint()
	dst[0] = sum
	dst = dst[1:]
	low, width, data := r.next(len(dst))
	mask := uint64(1)<<width - 1
	var bit uint
	for i := range dst {
		at := bit >> 3
		sum += low + int64(binary.LittleEndian.Uint64(data[at:at+8])>>(bit&7)&mask)
		dst[i] = sum
		bit += width
	}
}

// Skip passes over a column of count values.
func (r *Reader) Skip(count int) { r.next(count) }

// next takes a column of count values off the reader, still packed.
func (r *Reader) next(count int) (low int64, width uint, data []byte) {
	if count == 0 {
		return 0, 0, nil
	}
	low = r.varint()
	width = uint((*r)[0])
	data = (*r)[1:]
	*r = data[packedSize(count, width):]
	return low, width, data
}

func (r *Reader) varint() int64 {
	v, size := binary.Varint(*r)
	*r = (*r)[size:]
	return v
}

// A Set is reusable room for some unpacked columns of equal length.
type Set struct{ values []int64 }

// Resize makes room for some columns of count values and returns them in cols.
// Their contents are unspecified.
func (s *Set) Resize(count int, cols ...*[]int64) {
	s.values = slices.Grow(s.values[:0], count*len(cols))
	for i, col := range cols {
		*col = s.values[i*count : (i+1)*count]
	}
}
