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
	text := fmt.Sprintf("%.3g%s", factor, []string{"", " log2(p)", " log2(p)^2"}[t.logs])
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
var terms = func() (all []term) {
	for mostLogs, powers := range [][][2]int{
		{{4, 5}, {5, 3}, {7, 4}, {9, 4}, {7, 3}, {8, 3}, {11, 4}},
		{{5, 4}, {4, 3}, {3, 1}},
		{{0, 1}, {1, 4}, {1, 3}, {1, 2}, {2, 3}, {3, 4}, {1, 1}, {3, 2}, {2, 1}, {5, 2}},
	} {
		for _, power := range powers {
			for logs := range mostLogs + 1 {
				if power[0] != 0 || logs != 0 {
					all = append(all, term{power[0], power[1], logs})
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
	constant, t := term{0, 1, 0}, m.term
	if perThread {
		constant.numerator, t.numerator = -1, t.numerator-t.denominator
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

// relativeError is the symmetric one.
func relativeError(fitted, measured float64) float64 {
	if fitted == measured {
		return 0
	}
	return 2 * math.Abs(fitted-measured) / (math.Abs(fitted) + math.Abs(measured))
}

// error returns the mean relative error at some points.
func (m model) error(sizes, values []float64) (mean float64) {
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
	if m.constant, m.factor = stat.LinearRegression(xs, values, nil, false); math.Abs(m.constant) < negligible*slices.Min(values) {
		m.constant = 0
	}
	return m
}

// fit chooses as Extra-P does: the term that best predicts each point from the others.
func fit(sizes, values []float64) model {
	best := model{constant: stat.Mean(values, nil)}
	least := best.error(sizes, values)
	for _, t := range terms {
		m, score, matters := fitTerm(t, sizes, values), 0.0, false
		for i, p := range sizes {
			others := fitTerm(t, slices.Delete(slices.Clone(sizes), i, i+1), slices.Delete(slices.Clone(values), i, i+1))
			score += relativeError(others.at(p), values[i]) / float64(len(sizes))
			matters = matters || math.Abs(m.factor*t.at(p)) >= negligible*values[i]
		}
		if matters && score < least {
			best, least = m, score
		}
	}
	return best
}

// serialFraction fits Amdahl's law, a + b/p, with errors relative to the
// values, and returns a's share of the time on one thread.
func serialFraction(sizes, values []float64) float64 {
	inverses, weights := make([]float64, len(sizes)), make([]float64, len(sizes))
	for i, p := range sizes {
		inverses[i], weights[i] = 1/p, math.Pow(largest(values)/max(values[i], largest(values)/1000), 2)
	}
	a, b := stat.LinearRegression(inverses, values, weights, false)
	if b <= 0 {
		return 1
	}
	return max(0, a) / (max(0, a) + b)
}
