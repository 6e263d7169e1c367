// Package wideint handles the 64-bit values of events that a float64 would round.
package wideint

import (
	"math"
	"strconv"
)

// FirstRounded is the size from which several integers share a float64.
const FirstRounded = 1 << 53

// FirstCode lies beyond all 64-bit integers. From there on, a float64 is a code, which
// stands for an integer under a name. Package semantic gives them out.
const FirstCode = 1 << 64

// MayBeRounded reports whether x is so large that other integers round to it.
func MayBeRounded(x float64) bool { return math.Abs(x) >= FirstRounded && !math.IsInf(x, 0) }

// IsCode reports whether a value of a window that has codes is one.
func IsCode(x float64) bool { return x >= FirstCode }

// Parse returns the integer of a number's text, or 0 if a float64 serves as well.
// As in a trace, a value of 2^63 or more is the negative number with the same bits.
func Parse(text string) int64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !MayBeRounded(x) {
		return 0
	}
	// A program that wrote a float64 has padded its shortest digits with zeros.
	if shortest := strconv.FormatFloat(x, 'f', -1, 64); text == shortest && text != strconv.FormatFloat(x, 'f', 0, 64) {
		return 0
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return int64(n)
	}
	return 0
}

// Format writes x with the digits of an integer from [Parse], provided that this rounds to x.
func Format(x float64, exact int64) string {
	switch {
	case exact != 0 && x == float64(exact):
		return strconv.FormatInt(exact, 10)
	case exact != 0 && x == float64(uint64(exact)):
		return strconv.FormatUint(uint64(exact), 10)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}
