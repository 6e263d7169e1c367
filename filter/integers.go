package filter

import "cmp"

// PassesInteger is like [Test.Passes] for a 64-bit integer. It is exact for the
// values that the test lists in Exact.
func (t Test) PassesInteger(n int64) bool {
	if len(t.Exact) == 0 || len(t.Values) == 0 || t.Op == All || t.Op == None {
		return t.Passes(float64(n))
	}
	if t.Op == Between {
		return len(t.Values) > 1 && t.compare(n, 0) >= 0 && t.compare(n, 1) <= 0
	}
	for i := range t.Values {
		order := t.compare(n, i)
		switch {
		case t.Op == Equal && order == 0:
			return true
		case t.Op == NotEqual && order == 0, t.Op == Greater && order <= 0, t.Op == Less && order >= 0:
			return false
		}
	}
	return t.Op != Equal
}

// compare compares n with the value at a position of the list.
func (t Test) compare(n int64, i int) int {
	if i < len(t.Exact) {
		exact := t.Exact[i]
		if float64(exact) == t.Values[i] {
			return cmp.Compare(n, exact)
		}
		// A trace holds a value of 2^63 or more as a negative number with the same bits.
		if float64(uint64(exact)) == t.Values[i] {
			return cmp.Compare(uint64(n), uint64(exact))
		}
	}
	return cmp.Compare(float64(n), t.Values[i])
}
