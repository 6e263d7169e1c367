package analyzer

import (
	"context"
	"fmt"
	"math"

	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Scale divides a window's values into columns or planes. Values outside it
// are left out of the table.
type Scale struct {
	// Min and Max are the limits, both included, and Delta the width of a bin.
	Min, Max, Delta float64
	// Count, if positive, replaces Delta by the width that gives so many bins.
	Count int
	// KeepDelta makes Delta hold against both Count and Fit.
	KeepDelta bool

	// Fit takes the limits from the values, in 200 bins. The lower limit is the
	// smallest value other than 0, and columns get a margin above the largest.
	Fit bool
	// FitZero lets a fitted scale start at 0, if 0 occurs.
	FitZero bool
	// FitRows lists the rows whose values are fitted; none means all.
	FitRows []int
	// Codes says that the values name things, so a fit gives each its own bin.
	Codes bool
	// PerValue makes a fit of Codes, or of event values that a float64 would round,
	// give a bin to each value that occurs, however far apart they are, and to each
	// name of one number. Paraver has no such scale.
	PerValue bool
}

const (
	fittedBins    = 200
	fittedMargin  = 0.05
	maxCodeSpread = 10000   // beyond it, columns of codes are binned after all
	maxBins       = 1 << 53 // a float64 cannot tell more apart
)

// Bins is a scale as it was applied.
type Bins struct {
	Min, Max, Delta float64
	Count           int64
	// PerValue says that each bin holds the one value in its [Heading]. Min and Max are then positions.
	PerValue bool
}

// Whole reports whether each bin stands for one whole value, which then gives
// it its label. Other bins are labelled with their limits.
func (b Bins) Whole() bool { return b.Delta == 1 && b.Min == math.Floor(b.Min) }

// index returns the bin of a value, or -1 for a value out of limits.
func (b *Bins) index(value float64) int64 {
	if !(value >= b.Min && value <= b.Max) { // This form also refuses NaN.
		return -1
	}
	return min(int64((value-b.Min)/b.Delta), b.Count-1)
}

// bins applies a scale as it stands.
func (s Scale) bins() (Bins, error) {
	b := Bins{Min: s.Min, Max: s.Max, Delta: s.Delta}
	spread := s.Max - s.Min
	if !(spread >= 0) || math.IsInf(spread, 0) {
		return b, fmt.Errorf("cannot divide the values from %g to %g", s.Min, s.Max)
	}
	if s.Count > 0 && !s.KeepDelta {
		b.Delta = spread / float64(s.Count)
		b.Count = int64(s.Count)
		if b.Delta == 0 {
			b.Delta, b.Count = 1, 1
		}
		return b, nil
	}
	if !(s.Delta > 0) {
		return b, fmt.Errorf("the delta is %g, but must be positive", s.Delta)
	}
	count := math.Ceil(spread / s.Delta)
	if s.Delta == 1 && s.Min+count <= s.Max {
		count++ // Each whole value gets a bin, the maximum too.
	}
	if count > maxBins {
		return b, fmt.Errorf("a delta of %g is too small for the values from %g to %g", s.Delta, s.Min, s.Max)
	}
	b.Count = max(1, int64(count))
	return b, nil
}

// asColumns returns the fixed scale that fits columns to values from low to high.
func (s Scale) asColumns(low, high float64) Scale {
	fitted := Scale{Min: low, Max: high + float64(fittedMargin*(high-low)), Delta: 1}
	switch {
	case s.KeepDelta:
		fitted.Delta = s.Delta
	case high == low:
	case s.Codes && high-low <= maxCodeSpread:
		fitted.Max = max(low, math.Floor(fitted.Max))
	default:
		fitted.Count = fittedBins
	}
	return fitted
}

// asPlanes returns the fixed scale that fits planes to values from low to high.
func (s Scale) asPlanes(low, high float64) Scale {
	fitted := Scale{Min: low, Max: high, Delta: 1}
	switch {
	case s.KeepDelta:
		fitted.Delta = s.Delta
	case high != low && !s.Codes:
		fitted.Delta = (high - low) / fittedBins
	}
	return fitted
}

// apply returns the bins of a scale, which it first fits to a source if need be.
func (s Scale) apply(ctx context.Context, info *trace.Info, source semantic.Source, r Range, fit func(s Scale, low, high float64) Scale) (Bins, error) {
	if n, ok := source.(*numbered); ok {
		return n.bins(s), nil
	}
	if !s.Fit {
		return s.bins()
	}
	rows, err := chooseRows(info, source.Level(), s.FitRows)
	if err != nil {
		return Bins{}, err
	}
	extents, err := workers.Map(ctx, "extents", len(rows), func(ctx context.Context, i int) (extent, error) {
		return scan(ctx, source, rows[i], r, info.End)
	})
	if err != nil {
		return Bins{}, err
	}
	all := extent{low: math.Inf(1)}
	for _, e := range extents {
		all = extent{low: min(all.low, e.low), high: max(all.high, e.high), zero: all.zero || e.zero}
	}
	if math.IsInf(all.low, 1) || s.FitZero && all.zero && all.low > 0 {
		all.low = 0
	}
	return fit(s, all.low, all.high).bins()
}

// An extent is what a fit needs to know about some values.
type extent struct {
	low  float64 // the smallest but 0, or +Inf
	high float64 // the largest, and at least 0
	zero bool
}

// scan returns the extent of a row's finite values. Like Paraver, it includes
// the first burst after the range, which decides the columns of many cfg files.
func scan(ctx context.Context, source semantic.Source, row int, r Range, traceEnd int64) (extent, error) {
	e := extent{low: math.Inf(1)}
	take := func(t *summary.Totals) bool {
		if t.End >= r.To {
			return false
		}
		e = extent{low: min(e.low, t.Low), high: max(e.high, t.High), zero: e.zero || t.HasZero}
		return true
	}
	for bursts, err := range summary.Walk(ctx, source, row, r.From, traceEnd+1, take) {
		if err != nil {
			return e, err
		}
		for i := range bursts {
			switch v := bursts[i].Value; {
			case v == 0:
				e.zero = true
			case v < e.low || v > e.high:
				if !math.IsInf(v, 0) {
					e.low = min(e.low, v)
					e.high = max(e.high, v)
				}
			}
			if bursts[i].Begin >= r.To {
				return e, nil
			}
		}
		if err := ctx.Err(); err != nil {
			return e, err
		}
	}
	return e, nil
}

// A Heading is the head of a row, column or plane.
type Heading struct {
	Label string
	// Index is the object's row, or else the position of the bin in its scale.
	Index int64
	// Low and High are the limits of a bin.
	Low, High float64
	// Exact, unless nil, is the event value of a bin whose Low is a code or may be rounded.
	Exact *semantic.EventValue
}

// Number returns the lower limit of a bin as a number, even if Low is a code.
func (h Heading) Number() float64 {
	if h.Exact != nil {
		return float64(h.Exact.Number)
	}
	return h.Low
}

// heading returns the heading of a bin, given the labels of whole values.
func (b *Bins) heading(index int64, label func(float64) string) Heading {
	low := b.Min + float64(float64(index)*b.Delta)
	h := Heading{Index: index, Low: low, High: min(low+b.Delta, b.Max)}
	switch {
	case b.Whole():
		h.Label = label(low)
	case low+b.Delta >= b.Max:
		h.Label = "[" + semantic.Thousands(low, 2) + ".." + semantic.Thousands(h.High, 2) + "]"
	default:
		h.Label = "[" + semantic.Thousands(low, 2) + ".." + semantic.Thousands(h.High, 2) + ")"
	}
	return h
}

func objectHeadings(info *trace.Info, level trace.Level, rows []int) []Heading {
	headings := make([]Heading, len(rows))
	for i, row := range rows {
		headings[i] = Heading{Label: info.Name(level, row), Index: int64(row)}
	}
	return headings
}
