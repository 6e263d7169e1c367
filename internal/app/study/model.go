package study

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// A term is p to the power of a fraction, times a power of log2 p.
type term struct{ numerator, denominator, logs int }

func (t term) at(p float64) float64 {
	return math.Pow(p, float64(t.numerator)/float64(t.denominator)) * math.Pow(math.Log2(p), float64(t.logs))
}

// times writes a multiple of the term.
func (t term) times(factor float64) string {
	text := fmt.Sprintf("%.3g", factor)
	if t.logs > 0 {
		text += " log2(p)"
	}
	if t.logs > 1 {
		text += fmt.Sprint("^", t.logs)
	}
	switch n := t.numerator; {
	case n == 0:
		return text
	case n == t.denominator:
		return text + " p"
	case n == -t.denominator:
		return text + " / p"
	case t.denominator == 1:
		return fmt.Sprintf("%s p^%d", text, n)
	}
	return fmt.Sprintf("%s p^(%d/%d)", text, t.numerator, t.denominator)
}

// terms is Extra-P's default family.
var terms = func() []term {
	type fraction struct{ numerator, denominator int }
	families := []struct {
		maxLogs int
		powers  []fraction
	}{
		{0, []fraction{{4, 5}, {5, 3}, {7, 4}, {9, 4}, {7, 3}, {8, 3}, {11, 4}}},
		{1, []fraction{{5, 4}, {4, 3}, {3, 1}}},
		{2, []fraction{{0, 1}, {1, 4}, {1, 3}, {1, 2}, {2, 3}, {3, 4}, {1, 1}, {3, 2}, {2, 1}, {5, 2}}},
	}
	var all []term
	for _, family := range families {
		for _, power := range family.powers {
			for logs := range family.maxLogs + 1 {
				isConstant := power.numerator == 0 && logs == 0
				if !isConstant {
					all = append(all, term{numerator: power.numerator, denominator: power.denominator, logs: logs})
				}
			}
		}
	}
	return all
}()

// A model is a constant plus a multiple of a term.
type model struct {
	constant, factor float64
	term             term
}

func (m model) at(p float64) float64 {
	if m.factor == 0 {
		return m.constant
	}
	return m.constant + m.factor*m.term.at(p)
}

// text writes the model, divided by p if perThread is set.
func (m model) text(perThread bool) string {
	constant := term{denominator: 1}
	t := m.term
	if perThread {
		constant.numerator = -1
		t.numerator -= t.denominator
	}
	var parts []string
	if m.factor != 0 {
		parts = append(parts, t.times(m.factor))
	}
	if m.constant != 0 || m.factor == 0 {
		parts = append(parts, constant.times(m.constant))
	}
	return strings.ReplaceAll(strings.Join(parts, " + "), "+ -", "- ")
}

// relativeError returns the difference of two values over their mean, so it is at most 2.
func relativeError(fitted, measured float64) float64 {
	if fitted == measured {
		return 0
	}
	return 2 * math.Abs(fitted-measured) / (math.Abs(fitted) + math.Abs(measured))
}

// meanError returns the mean relative error at some points.
func (m model) meanError(sizes, values []float64) (mean float64) {
	for i, p := range sizes {
		mean += relativeError(m.at(p), values[i]) / float64(len(sizes))
	}
	return mean
}

// negligible is the part of the values below which a constant or a term is noise.
const negligible = 0.0005

func fitTerm(t term, sizes, values []float64) model {
	xs := make([]float64, len(sizes))
	for i, p := range sizes {
		xs[i] = t.at(p)
	}
	m := model{term: t}
	m.constant, m.factor = stat.LinearRegression(xs, values, nil, false)
	if math.Abs(m.constant) < negligible*slices.Min(values) {
		m.constant = 0
	}
	return m
}

// fit chooses as Extra-P does: the term that best predicts each point from the others.
func fit(sizes, values []float64) model {
	best := model{constant: stat.Mean(values, nil)}
	bestError := best.meanError(sizes, values)
	for _, t := range terms {
		m := fitTerm(t, sizes, values)
		err := crossValidate(t, sizes, values)
		if m.termMatters(sizes, values) && err < bestError {
			best = m
			bestError = err
		}
	}
	return best
}

// crossValidate returns the mean relative error with which a term predicts each point from the others.
func crossValidate(t term, sizes, values []float64) (mean float64) {
	for i, p := range sizes {
		others := fitTerm(t, without(sizes, i), without(values, i))
		mean += relativeError(others.at(p), values[i]) / float64(len(sizes))
	}
	return mean
}

// termMatters reports whether the model's term is more than noise at some point.
func (m model) termMatters(sizes, values []float64) bool {
	for i, p := range sizes {
		if math.Abs(m.factor*m.term.at(p)) >= negligible*values[i] {
			return true
		}
	}
	return false
}

// without returns a copy of a slice that lacks one element.
func without[T any](all []T, i int) []T { return slices.Concat(all[:i], all[i+1:]) }

// serialFraction fits Amdahl's law, a + b/p, with errors relative to the
// values, and returns a's share of the time on one thread.
func serialFraction(sizes, values []float64) float64 {
	const maxRatio = 1000 // It keeps a value near 0 from taking all the weight.
	top := largest(values)
	inverses := make([]float64, len(sizes))
	weights := make([]float64, len(sizes))
	for i, p := range sizes {
		inverses[i] = 1 / p
		weights[i] = math.Pow(top/max(values[i], top/maxRatio), 2)
	}
	a, b := stat.LinearRegression(inverses, values, weights, false)
	if b <= 0 {
		return 1
	}
	return max(0, a) / (max(0, a) + b)
}
