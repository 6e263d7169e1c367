package prv

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// wordSlack is how far past the end of a line splitting may read.
const wordSlack = 32

// plainFields is room for the fields of any line that a tracer is likely to write.
type plainFields [256]int64

// splitPlain parses the line at text[at:] if it is as tracers write it: numbers
// of up to 15 digits, colons, and a line end. It returns the number of fields
// and the start of the next line, or 0 fields if the line needs [splitAny].
//
// It takes eight bytes at a time, so a number costs the same few instructions
// whatever its length.
func splitPlain(fields *plainFields, text []byte, at int) (count, next int) {
	const zeros = 0x3030303030303030 // Eight times the digit 0.
	for i := range fields {
		window := (*[16]byte)(text[at:])
		word := binary.LittleEndian.Uint64(window[:]) ^ zeros
		size := leadingDigits(word)
		var value uint64
		if size < 8 {
			if size == 0 {
				return 0, 0
			}
			value = eightDigits(word << ((64 - 8*size) & 63))
		} else {
			rest := binary.LittleEndian.Uint64(window[8:]) ^ zeros
			more := leadingDigits(rest)
			value = eightDigits(word)
			if more > 0 {
				value = value*powersOfTen[more&7] + eightDigits(rest<<((64-8*more)&63))
				size += more & 7 // With 16 digits, one is left where the colon should be.
			}
		}
		fields[i] = int64(value)
		at += int(size) + 1
		switch end := window[size&15]; {
		case end == ':':
		case end == '\n':
			return i + 1, at
		case end == '\r' && text[at] == '\n':
			return i + 1, at + 1
		default:
			return 0, 0
		}
	}
	return 0, 0
}

var powersOfTen = [8]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7}

// leadingDigits counts the bytes from 0 to 9 at the start of a little-endian word.
func leadingDigits(word uint64) uint {
	// Adding 0x76 sets the top bit of a byte above 9, unless the byte has it already.
	nonDigits := (word + 0x7676767676767676 | word) & 0x8080808080808080
	return uint(bits.TrailingZeros64(nonDigits)) / 8
}

// eightDigits joins the digits of a word: into pairs, then fours, then all.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// splitAny appends the numbers of a line to fields. It allows spaces around
// them, signs, and a colon after the last.
func splitAny(fields []int64, line []byte) (_ []int64, ok bool) {
	for len(line) > 0 {
		var field []byte
		field, line, _ = bytes.Cut(line, []byte(":"))
		value, ok := parseNumber(bytes.TrimSpace(field))
		if !ok {
			return fields, false
		}
		fields = append(fields, value)
	}
	return fields, true
}

// parseNumber reads a signed or unsigned number of 64 bits. Tracers print values
// as unsigned, so those from 2^63 up wrap to negative, and keep all their bits.
func parseNumber(text []byte) (_ int64, ok bool) {
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	var value uint64
	for _, c := range digits {
		digit := uint64(c - '0')
		if digit > 9 || value > (math.MaxUint64-digit)/10 {
			return 0, false
		}
		value = value*10 + digit
	}
	if len(digits) == 0 || negative && value > 1<<63 {
		return 0, false
	}
	if negative {
		value = -value
	}
	return int64(value), true
}
