// Package duration writes lengths of time for people, the same in pictures and in sentences.
package duration

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/trace"
)

// FittingUnit returns the largest unit, up to seconds, that a time has one of.
func FittingUnit(nanoseconds float64) trace.Unit {
	unit := trace.Nanoseconds
	for unit < trace.Seconds && math.Abs(nanoseconds) >= 1000*float64(unit) {
		unit *= 1000
	}
	return unit
}

// Symbol returns that of a unit, with a true µ.
func Symbol(unit trace.Unit) string { return strings.Replace(unit.String(), "u", "µ", 1) }

// In writes a length of time in some unit, to four digits.
func In(nanoseconds float64, unit trace.Unit) string {
	value := nanoseconds / float64(unit)
	if math.Abs(value) >= 1000 {
		return humanize.Commaf(math.RoundToEven(value)) + " " + Symbol(unit)
	}
	return strconv.FormatFloat(value, 'g', 4, 64) + " " + Symbol(unit)
}

// Format writes a number of a trace's ticks in a unit that fits it, and is no finer than a tick.
func Format(ticks int64, tick trace.Unit) string {
	nanoseconds := float64(ticks) * float64(tick)
	return In(nanoseconds, max(tick, FittingUnit(nanoseconds)))
}
