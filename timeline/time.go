package timeline

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// unitFor returns the largest unit, up to seconds, that a time has one of.
func unitFor(nanoseconds float64) trace.Unit {
	unit := trace.Nanoseconds
	for unit < trace.Seconds && math.Abs(nanoseconds) >= 1000*float64(unit) {
		unit *= 1000
	}
	return unit
}

func symbol(unit trace.Unit) string { return strings.Replace(unit.String(), "u", "µ", 1) }

// FormatDuration returns a length of time in a fitting unit, to four digits.
func FormatDuration(d int64, unit trace.Unit) string {
	return formatNanoseconds(float64(d) * float64(unit))
}

func formatNanoseconds(ns float64) string {
	unit := unitFor(ns)
	x := ns / float64(unit)
	if math.Abs(x) >= 1000 {
		return semantic.Thousands(x, 0) + " " + symbol(unit)
	}
	return strconv.FormatFloat(x, 'g', 4, 64) + " " + symbol(unit)
}

// FormatTime returns a moment in a fitting unit, with enough decimals to tell it
// from one that is precision away. A precision of 1 gives it exactly.
func FormatTime(t, precision int64, unit trace.Unit) string {
	return formatTimeIn(t, precision, unit, max(unit, unitFor(float64(t)*float64(unit))))
}

// formatTimeIn works on the digits, since a float64 cannot hold every time.
func formatTimeIn(t, precision int64, unit, shown trace.Unit) string {
	sign := ""
	if t < 0 {
		sign, t = "-", -t
	}
	ratio := int64(shown / unit)
	decimals := strconv.FormatInt(ratio+t%ratio, 10)[1:]
	for ; precision >= 10 && decimals != ""; precision /= 10 {
		decimals = decimals[:len(decimals)-1]
	}
	if decimals != "" {
		decimals = "." + decimals
	}
	return sign + humanize.Comma(t/ratio) + decimals + " " + symbol(shown)
}

// tickStep returns the smallest step of 1, 2 or 5 times a power of ten that is at least least.
func tickStep(least float64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if float64(step) >= least || power >= 1e18 {
				return step
			}
		}
	}
}
