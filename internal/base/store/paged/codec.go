package paged

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A page is packed as columns, one for each 32-bit word of its records, so the
// codec need not know their fields. A column has each word, or each word's distance
// from the one before if that takes fewer bits. Times rise slowly, and most other
// fields have few values, so a page shrinks to about a third.

const (
	wordSize = 4
	// padding follows the columns, since they are written and read in 64-bit pieces.
	padding = 8
	// headerSize is that of a column's header: its first word, its base, and its form.
	headerSize = 9
	// ofDeltas marks the form of a column of distances. The other bits are its width.
	ofDeltas = 0x80
)

// pack appends the columns of records that have stride words each.
func pack(dst []byte, words []uint32, stride int) []byte {
	for column := range stride {
		dst = packColumn(dst, words[column:], stride)
	}
	return append(dst, make([]byte, padding)...)
}

// packColumn packs the first word and every stride-th after it.
func packColumn(dst []byte, words []uint32, stride int) []byte {
	base, width, isDeltas := measure(words, stride)
	form := byte(width)
	var keep uint32 // the bits of the word before that are subtracted
	if isDeltas {
		form |= ofDeltas
		keep = math.MaxUint32
	}
	dst = binary.LittleEndian.AppendUint32(dst, words[0])
	dst = binary.LittleEndian.AppendUint32(dst, base)
	dst = append(dst, form)
	if width == 0 {
		return dst
	}
	size := packedSize((len(words)-1)/stride, width)
	dst = slices.Grow(dst, size+padding)
	out := dst[len(dst) : len(dst)+size+padding]
	var pending uint64
	var filled, at uint
	previous := words[0]
	for i := stride; i < len(words); i += stride {
		pending |= uint64(words[i]-previous&keep-base) << (filled & 63)
		previous = words[i]
		filled += width
		binary.LittleEndian.PutUint64(out[at:], pending)
		at += filled >> 3
		pending >>= filled & 56
		filled &= 7
	}
	return dst[:len(dst)+size]
}

// measure finds the narrower form for the words of a column after its first.
func measure(words []uint32, stride int) (base uint32, width uint, isDeltas bool) {
	if len(words) <= stride {
		return 0, 0, false
	}
	low, high := int32(math.MaxInt32), int32(math.MinInt32)
	lowDelta, highDelta := low, high
	previous := int32(words[0])
	for i := stride; i < len(words); i += stride {
		word := int32(words[i])
		low, high = min(low, word), max(high, word)
		lowDelta, highDelta = min(lowDelta, word-previous), max(highDelta, word-previous)
		previous = word
	}
	plain, deltas := bits.Len32(uint32(high-low)), bits.Len32(uint32(highDelta-lowDelta))
	if deltas < plain {
		return uint32(lowDelta), uint(deltas), true
	}
	return uint32(low), uint(plain), false
}

func packedSize(count int, width uint) int { return (count*int(width) + 7) / 8 }

// unpack fills the words of records from their columns.
func unpack(words []uint32, stride int, data []byte) {
	for column := range stride {
		data = unpackColumn(words[column:], stride, data)
	}
}

// unpackColumn returns the data after the column.
func unpackColumn(words []uint32, stride int, data []byte) []byte {
	previous := binary.LittleEndian.Uint32(data)
	base := binary.LittleEndian.Uint32(data[wordSize:])
	form := data[2*wordSize]
	data = data[headerSize:]
	words[0] = previous
	if form == 0 {
		for i := stride; i < len(words); i += stride {
			words[i] = base
		}
		return data
	}
	var keep uint32
	if form&ofDeltas != 0 {
		keep = math.MaxUint32
	}
	width := uint(form &^ ofDeltas)
	mask := uint32(uint64(1)<<width - 1)
	var bit uint
	for i := stride; i < len(words); i += stride {
		at := bit >> 3
		previous = previous&keep + base + uint32(binary.LittleEndian.Uint64(data[at:at+8])>>(bit&7))&mask
		words[i] = previous
		bit += width
	}
	return data[packedSize((len(words)-1)/stride, width):]
}
