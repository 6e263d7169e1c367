package timeline

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/prvlens/prvlens/internal/base/duration"
	"github.com/prvlens/prvlens/trace"
)

// A Clock writes the times of a trace for people.
type Clock struct {
	Unit  trace.Unit // of the trace
	Shown trace.Unit // up to seconds; 0 picks a fitting one for each time
}

func (c Clock) unitOf(t int64) trace.Unit {
	if c.Shown != 0 {
		return max(c.Unit, min(c.Shown, trace.Seconds))
	}
	return max(c.Unit, duration.FittingUnit(float64(t)*float64(c.Unit)))
}

// Duration returns a length of time, to four digits.
func (c Clock) Duration(d int64) string {
	return duration.In(float64(d)*float64(c.Unit), c.unitOf(d))
}

// Time returns a moment with enough decimals to tell it from one that is
// precision away. A precision of 1 gives it exactly: this works on the digits,
// since a float64 cannot hold every time.
func (c Clock) Time(t, precision int64) string {
	sign := ""
	shown := c.unitOf(t)
	if t < 0 {
		sign = "-"
		t = -t
	}
	ratio := int64(shown / c.Unit)
	// The ratio is a power of ten, so adding it pads the fraction with zeros.
	decimals := strconv.FormatInt(ratio+t%ratio, 10)[1:]
	for ; precision >= 10 && decimals != ""; precision /= 10 {
		decimals = decimals[:len(decimals)-1]
	}
	if decimals != "" {
		decimals = "." + decimals
	}
	return sign + humanize.Comma(t/ratio) + decimals + " " + duration.Symbol(shown)
}

// Span returns the two ends of a stretch of time, as finely as its length deserves.
func (c Clock) Span(from, to int64) string {
	c.Shown = c.unitOf(to)
	precision := (to - from) / 100
	return c.Time(from, precision) + " – " + c.Time(to, precision)
}

var (
	timeSyntax = regexp.MustCompile(`^((?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?)\s*(\D*)$`)
	timeUnits  = map[string]trace.Unit{
		"ns": trace.Nanoseconds, "us": trace.Microseconds, "ms": trace.Milliseconds,
		"\u00b5s": trace.Microseconds, "\u03bcs": trace.Microseconds, // the micro sign and the Greek mu
		"s": trace.Seconds, "m": trace.Minutes, "min": trace.Minutes, "h": trace.Hours,
	}
)

// ParseTime reads a moment of a trace, such as 1.5s, 200 us or 25%.
func ParseTime(text string, info *trace.Info) (int64, error) {
	parts := timeSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return 0, fmt.Errorf("%q is not a time like 1.5s, 200us or 25%%", text)
	}
	t, _ := new(big.Rat).SetString(strings.ReplaceAll(parts[1], ",", ""))
	switch unit, known := timeUnits[parts[2]]; {
	case known:
		t.Mul(t, big.NewRat(int64(unit), int64(info.Unit)))
	case parts[2] == "%":
		t.Mul(t, big.NewRat(info.End, 100))
	case parts[2] != "" || t.Sign() != 0:
		return 0, fmt.Errorf("%q needs a unit: ns, us, ms, s, min, h or %%", text)
	}
	ticks, err := strconv.ParseInt(t.FloatString(0), 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%q is later than any trace", text)
	}
	return ticks, err
}
