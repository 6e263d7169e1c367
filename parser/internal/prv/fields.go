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
// whatever its length. But no field can begin until the one before it has been
// measured. So the commonest lengths have branches of their own, which the
// processor predicts: one digit for an object, and eight for an event type.
func splitPlain(fields *plainFields, text []byte, at int) (count, next int) {
	const zeros = 0x3030303030303030 // Eight times the digit 0.
	const zeroAndColon = (':' ^ '0') << 8
	for i := range fields {
		window := (*[16]byte)(text[at:])
		word := binary.LittleEndian.Uint64(window[:]) ^ zeros
		if digit := uint16(word) - zeroAndColon; digit <= 9 {
			fields[i] = int64(digit)
			at += len("1:")
			continue
		}
		var size uint
		switch {
		case nonDigits(word) != 0:
			size = leadingDigits(word)
			if size == 0 {
				return 0, 0
			}
			fields[i] = int64(firstDigits(word, size))
		case window[8] == ':':
			fields[i] = int64(eightDigits(word))
			at += len("12345678:")
			continue
		default:
			rest := binary.LittleEndian.Uint64(window[8:]) ^ zeros
			more := leadingDigits(rest) & 7 // With 16 digits, one is left where the colon should be.
			value := eightDigits(word)
			if more > 0 {
				value = value*powersOfTen[more] + firstDigits(rest, more)
			}
			fields[i] = int64(value)
			size = 8 + more
		}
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

// nonDigits sets the top bit of a little-endian word's first byte above 9, and no bit before it.
func nonDigits(word uint64) uint64 {
	// Adding 0x76 sets the top bit of a byte above 9, unless the byte has it already.
	return (word + 0x7676767676767676 | word) & 0x8080808080808080
}

// leadingDigits counts the bytes from 0 to 9 at the start of a word.
func leadingDigits(word uint64) uint { return uint(bits.TrailingZeros64(nonDigits(word))) / 8 }

// firstDigits joins the first 1 to 8 digits of a word.
func firstDigits(word uint64, count uint) uint64 { return eightDigits(word << ((64 - 8*count) & 63)) }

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
