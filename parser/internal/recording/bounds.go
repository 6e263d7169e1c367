package recording

import "math"

// bounds has what limits the correction of the second node of a pair, against the first. At the
// time of a lower point it is at least the point's value, and at that of an upper one at most its negative.
type bounds struct{ lower, upper envelope }

type point struct{ time, value int64 }

// An envelope keeps the highest point in each of a few windows of time, which widen as the run goes on.
type envelope struct {
	points [64]point
	has    [64]bool
	shift  int
	begin  int64 // of the first window
}

func (e *envelope) add(p point) {
	const narrowest = 24 // bits: 17 ms
	if e.shift == 0 && !e.has[0] {
		e.begin = p.time
	}
	since := max(0, p.time-e.begin)
	for since>>(narrowest+e.shift) >= int64(len(e.points)) {
		old := *e
		*e = envelope{shift: e.shift + 1, begin: e.begin}
		for i, kept := range old.points {
			if old.has[i] {
				e.add(kept)
			}
		}
	}
	i := since >> (narrowest + e.shift)
	if !e.has[i] || p.value > e.points[i].value {
		e.points[i] = p
		e.has[i] = true
	}
}

// highest returns the least offset of a line with some slope that no point is above.
func (e *envelope) highest(slope float64) float64 {
	offset := math.Inf(-1)
	for i, p := range e.points {
		if e.has[i] {
			offset = max(offset, float64(p.value)-slope*float64(p.time))
		}
	}
	return offset
}

// offsets returns the range of those that keep all bounds, with some drift. It is empty if low is above high.
func (b *bounds) offsets(drift float64) (low, high float64) {
	return b.lower.highest(drift), -b.upper.highest(-drift)
}

// fit returns a correction that keeps the bounds, and how far off it may still be. The real
// clocks are trusted as far as the bounds allow, since wide bounds say less than they do.
func (b *bounds) fit() (_ line, maxError float64) {
	var drift float64
	low, high := b.offsets(0)
	if low > high {
		drift = b.widestDrift()
		low, high = b.offsets(drift)
	}
	middle := (low + high) / 2
	var offset float64
	switch {
	case drift != 0:
		offset = middle
	case low > 0 && math.IsInf(high, 1):
		offset = low
	case high < 0 && math.IsInf(low, -1):
		offset = high
	case low > 0:
		offset = min(2*low, middle)
	case high < 0:
		offset = max(2*high, middle)
	}
	return line{offset: offset, drift: drift}, max(math.Abs(offset-low), math.Abs(high-offset))
}

// widestDrift returns the drift that leaves the most room between the bounds. That room has a single peak.
func (b *bounds) widestDrift() float64 {
	const maxDrift = 1e-3 // far more than any crystal is off by
	room := func(drift float64) float64 {
		low, high := b.offsets(drift)
		return high - low
	}
	least, most := -maxDrift, maxDrift
	for range 80 {
		third := (most - least) / 3
		if room(least+third) < room(most-third) {
			least += third
		} else {
			most -= third
		}
	}
	return (least + most) / 2
}
