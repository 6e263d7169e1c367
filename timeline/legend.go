package timeline

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/base/drawmode"
	"github.com/prvlens/prvlens/internal/base/summary"
	"github.com/prvlens/prvlens/internal/base/wideint"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Legend tells which values a view has.
type Legend struct {
	// Min is the smallest value other than 0, and Max the largest; both are 0 if
	// there is none.
	Min, Max float64
	HasZero  bool

	// Values lists the values other than 0, the one that takes most time first.
	// Of a window with over a thousand, it has only some.
	Values []float64

	// Integers has, for those of the Values that may be rounded, the event values
	// behind them, ascending. It has only the first thousand.
	Integers map[float64][]int64
}

const maxLegendValues = 1024

// Survey finds the values that src has in the view's rows and range.
func Survey(ctx context.Context, src semantic.Source, info *trace.Info, v *View) (*Legend, error) {
	src = withTotals(src)
	shares, err := workers.Split(ctx, "survey", v.NumRows(info), func(ctx context.Context, s workers.Share) (*valueStats, error) {
		return surveyRows(ctx, src, info, v, s)
	})
	if err != nil {
		return nil, err
	}
	all := shares[0]
	for _, share := range shares[1:] {
		all.merge(share)
	}
	if all.hasCodes {
		all.scaleCodes(semantic.NewLabeler(&v.Window, info))
	}
	return all.legend(), nil
}

// surveyRows finds the values of the rows at some positions.
func surveyRows(ctx context.Context, src semantic.Source, info *trace.Info, v *View, positions workers.Share) (*valueStats, error) {
	const rowsPerJob = 64 // Otherwise each of 100,000 short rows would pay for a hash table.
	from, to := v.Range(info)
	to = min(to, info.End)
	rows := positions.Len()
	step := min(rowsPerJob, rows/rowsPerJob+1)
	var mu sync.Mutex
	hasCodes := v.Drawn(info).Encoding == semantic.Codes
	all := newValueStats(hasCodes)
	err := semantic.EachRow(ctx, (rows+step-1)/step, func(ctx context.Context, job int) error {
		some := newValueStats(hasCodes)
		first := positions.First + job*step
		for position := first; position < min(positions.End, first+step); position++ {
			for batch, err := range summary.Walk(ctx, src, v.Row(position), from, to, some.addTotals) {
				if err != nil {
					return err
				}
				for i := range batch {
					b := &batch[i]
					some.add(b.Value, float64(min(b.End, to)-max(b.Begin, from)))
					if n, ok := b.Integer(); ok {
						some.addInteger(n)
					}
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		all.merge(some)
		return nil
	})
	return all, err
}

// A valueStats gathers what a legend needs to know of the values.
type valueStats struct {
	low, high float64
	hasZero   bool
	times     drawmode.Weights
	hasCodes  bool
	integers  map[int64]bool
}

func newValueStats(hasCodes bool) *valueStats {
	return &valueStats{low: math.Inf(1), high: math.Inf(-1), hasCodes: hasCodes, integers: map[int64]bool{}}
}

func (c *valueStats) addInteger(n int64) {
	if len(c.integers) < maxLegendValues {
		c.integers[n] = true
	}
}

// scaleCodes widens the scale to the numbers that the codes stand for.
func (c *valueStats) scaleCodes(labeler *semantic.Labeler) {
	for v := range c.times.All {
		if value, ok := labeler.Decode(v); ok {
			c.low = min(c.low, float64(value.Number))
			c.high = max(c.high, float64(value.Number))
		}
	}
}

func (c *valueStats) add(v, time float64) {
	if v == 0 {
		c.hasZero = true
		return
	}
	if !isFinite(v) { // No scale has room for infinity.
		return
	}
	if (v < c.low || v > c.high) && !(c.hasCodes && wideint.IsCode(v)) {
		c.low = min(c.low, v)
		c.high = max(c.high, v)
	}
	if c.times.Len() <= maxLegendValues {
		c.times.Add(v, time)
	}
}

// addTotals takes in a stretch by its totals, if they tell all that its bursts would.
func (c *valueStats) addTotals(t *summary.Totals) (taken bool) {
	for _, s := range t.Values {
		c.add(s.Value, float64(s.Time))
	}
	if len(t.Values) > 0 {
		return true
	}
	if c.hasCodes || c.times.Len() <= maxLegendValues {
		return false
	}
	c.low = min(c.low, t.Low)
	c.high = max(c.high, t.High)
	c.hasZero = c.hasZero || t.HasZero
	return true
}

func (c *valueStats) merge(other *valueStats) {
	c.low = min(c.low, other.low)
	c.high = max(c.high, other.high)
	c.hasZero = c.hasZero || other.hasZero
	for n := range other.integers {
		c.addInteger(n)
	}
	for v, time := range other.times.All {
		c.add(v, time)
	}
}

func (c *valueStats) legend() *Legend {
	l := &Legend{HasZero: c.hasZero}
	if c.low <= c.high {
		l.Min, l.Max = c.low, c.high
	}
	for _, n := range slices.Sorted(maps.Keys(c.integers)) {
		if l.Integers == nil {
			l.Integers = map[float64][]int64{}
		}
		l.Integers[float64(n)] = append(l.Integers[float64(n)], n)
	}
	times := maps.Collect(c.times.All)
	l.Values = slices.SortedFunc(maps.Keys(times), func(a, b float64) int {
		return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b))
	})
	return l
}

// scale returns the semantic scale of a style for these values.
func (l *Legend) scale(s *Style) (low, high float64) {
	low, high = s.Min, s.Max
	switch {
	case s.Fit && s.Colors == Code: // Whatever comes into view has its colour.
		return math.Inf(-1), math.Inf(1)
	case s.Fit:
		low, high = l.Min, l.Max
	}
	if s.Colors.showsHeights() && l.HasZero && (s.MinAtZero || s.Fit) {
		low, high = min(low, 0), max(high, 0)
	}
	return low, high
}
