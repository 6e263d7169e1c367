package chrome

import (
	"bytes"
	"iter"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/prvlens/prvlens/parser/internal/capture"
)

// This file gives the meaning of values that a scanner has read.

// members yields the keys of an object with the text of their values. It yields nothing for another value.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		s := scanner{text: object}
		if s.peek() != '{' {
			return
		}
		for key, more := s.firstKey(); more; key, more = s.nextKey() {
			if value := s.value(1); s.fault != noFault || !yield(key, value) {
				return
			}
		}
	}
}

// elements yields the text of each value of a list. It yields nothing for another value.
func elements(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := scanner{text: list}
		if s.peek() != '[' {
			return
		}
		for more := s.firstElement(']'); more; more = s.nextElement(']') {
			if value := s.value(1); s.fault != noFault || !yield(value) {
				return
			}
		}
	}
}

// unquoted returns a value without its quotes, if it has any.
func unquoted(value []byte) []byte {
	if len(value) >= 2 && value[0] == '"' {
		return value[1 : len(value)-1]
	}
	return value
}

// textOf returns a string's text, or any other value as it is written.
func textOf(value []byte) string { return string(appendUnescaped(nil, unquoted(value))) }

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
	// unicodeEscapeLength is that of \u and four digits.
	unicodeEscapeLength = 6
)

// escapeLength returns the length of the escape that text begins with, or 0 if JSON has no such escape.
func escapeLength(text []byte) int {
	if _, ok := unicodeEscape(text); ok {
		return unicodeEscapeLength
	}
	if len(text) >= 2 && bytes.IndexByte([]byte(escapeLetters), text[1]) >= 0 {
		return 2
	}
	return 0
}

func unicodeEscape(text []byte) (_ rune, ok bool) {
	if len(text) < unicodeEscapeLength || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	code, err := strconv.ParseUint(string(text[2:unicodeEscapeLength]), 16, 16)
	return rune(code), err == nil
}

// appendUnescaped appends a string's text. A backslash that begins no escape stays, as in the paths of Windows.
func appendUnescaped(out, text []byte) []byte {
	for {
		plain := bytes.IndexByte(text, '\\')
		if plain < 0 {
			return append(out, text...)
		}
		out = append(out, text[:plain]...)
		text = text[plain:]
		length := escapeLength(text)
		switch length {
		case 0:
			out = append(out, '\\')
			length = 1
		case unicodeEscapeLength:
			code, _ := unicodeEscape(text)
			second, _ := unicodeEscape(text[length:])
			if joined := utf16.DecodeRune(code, second); joined != utf8.RuneError {
				code = joined
				length += unicodeEscapeLength
			}
			out = utf8.AppendRune(out, code)
		default:
			out = append(out, escapedBytes[bytes.IndexByte([]byte(escapeLetters), text[1])])
		}
		text = text[length:]
	}
}

// maxDigits is the length up to which a whole number fits in 63 bits.
const maxDigits = 18

// integer returns a whole number, which may be in quotes.
func integer(value []byte) (_ int64, ok bool) {
	value = unquoted(value)
	if len(value) == 0 || len(value) > maxDigits || leadingDigits(value) < len(value) {
		return decimal(value, 0)
	}
	var number int64
	for _, c := range value {
		number = number*10 + int64(c-'0')
	}
	return number, true
}

// integerOrZero returns a whole number, or 0 for another value.
func integerOrZero(value []byte) int64 {
	number, _ := integer(value)
	return number
}

// float returns a number, which may be in quotes.
func float(value []byte) (_ float64, ok bool) {
	number, err := strconv.ParseFloat(string(unquoted(value)), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// nanoseconds returns a time that is written in microseconds. A float64 would lose
// the last digits of one that counts from 1970.
func nanoseconds(text []byte) (_ int64, ok bool) { return decimal(text, 3) }

// decimal returns a number times a power of ten, rounded to the nearest whole one. It refuses one beyond capture.MaxTime.
func decimal(text []byte, power int) (_ int64, ok bool) {
	isNegative := len(text) > 0 && text[0] == '-'
	if isNegative {
		text = text[1:]
	}
	whole := text[:leadingDigits(text)]
	text = text[len(whole):]
	var fraction []byte
	if len(text) > 0 && text[0] == '.' {
		fraction = text[1 : 1+leadingDigits(text[1:])]
		text = text[1+len(fraction):]
	}
	if len(text) > 0 {
		exponent, err := strconv.ParseInt(string(text[1:]), 10, 10)
		if err != nil || text[0] != 'e' && text[0] != 'E' {
			return 0, false
		}
		power += int(exponent)
	}
	if len(whole)+len(fraction) == 0 {
		return 0, false
	}
	number, ok := leadingNumber(whole, fraction, len(whole)+power)
	if isNegative {
		number = -number
	}
	return number, ok
}

// leadingNumber returns the number that the first digits of whole and fraction make, rounded by the rest.
func leadingNumber(whole, fraction []byte, digits int) (number int64, ok bool) {
	if digits < 0 {
		return 0, true
	}
	digitAt := func(i int) int64 {
		switch {
		case i < len(whole):
			return int64(whole[i] - '0')
		case i-len(whole) < len(fraction):
			return int64(fraction[i-len(whole)] - '0')
		}
		return 0
	}
	for i := range digits {
		if number >= capture.MaxTime/10 {
			return 0, false
		}
		number = number*10 + digitAt(i)
	}
	next := digitAt(digits)
	if next != 5 {
		return number + next/5, true
	}
	for i := digits + 1; i < len(whole)+len(fraction); i++ {
		if digitAt(i) != 0 {
			return number + 1, true
		}
	}
	return number + number%2, true // A tie goes to the even number, so that sums do not drift.
}
