package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// significance is the chance of a false claim that is accepted.
const significance = 0.05

// An Interval holds the true value with a confidence of 95%.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func sum(values []float64) float64 { return floats.Sum(values) }

func largest(values []float64) float64 { return slices.Max(append([]float64{0}, values...)) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func logs(values []float64) (logs []float64) {
	for _, v := range values {
		logs = append(logs, math.Log(v))
	}
	return logs
}

// An estimate is a mean, or a difference of two, with its standard error.
type estimate struct{ value, err, freedom float64 }

func (e estimate) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: e.freedom} }

// interval is nil if nothing is known of the noise.
func (e estimate) interval() *Interval {
	if e.freedom == 0 {
		return nil
	}
	reach := e.err * e.student().Quantile(1-significance/2)
	return &Interval{e.value - reach, e.value + reach}
}

// chance returns how likely noise alone is to give a value as far from 0.
func (e estimate) chance() float64 {
	switch {
	case e.freedom == 0 || e.value == 0:
		return 1
	case e.err == 0:
		return 0
	}
	return 2 * e.student().Survival(math.Abs(e.value)/e.err)
}

func meanOf(values []float64) estimate {
	e := estimate{value: stat.Mean(values, nil), freedom: float64(len(values) - 1)}
	if e.freedom > 0 {
		e.err = stat.StdErr(stat.StdDev(values, nil), float64(len(values)))
	}
	return e
}

// difference returns the mean of b less that of a, by Welch. A single run is
// taken to be as noisy as the repeats on the other side.
func difference(a, b []float64) estimate {
	x, y := meanOf(a), meanOf(b)
	d := estimate{value: y.value - x.value, err: math.Hypot(x.err, y.err), freedom: x.freedom + y.freedom}
	switch {
	case x.freedom == 0 || y.freedom == 0:
		d.err *= math.Sqrt(float64(len(a) + len(b)))
	case d.err > 0:
		d.freedom = math.Pow(d.err, 4) / (math.Pow(x.err, 4)/x.freedom + math.Pow(y.err, 4)/y.freedom)
	}
	return d
}

// ratio returns the interval of b's time over a's, or nil.
func ratio(a, b []float64) *Interval {
	i := difference(logs(a), logs(b)).interval()
	if i == nil {
		return nil
	}
	return &Interval{math.Exp(i.Low), math.Exp(i.High)}
}

// holm reports which of many tests stand, so that their number alone makes no claim.
func holm(chances []float64) []bool {
	order, stands := make([]int, len(chances)), make([]bool, len(chances))
	sorted := slices.Clone(chances)
	floats.Argsort(sorted, order)
	for rank, i := range order {
		if sorted[rank] > significance/float64(len(order)-rank) {
			break
		}
		stands[i] = true
	}
	return stands
}

// outliers returns the positions of the values that lie far from the median.
// The spread of few values is itself a guess, so they must lie further.
func outliers(values []float64) (odd []int) {
	const deviations, toSigma = 3.5, 1.4826
	least := 0.02
	if len(values) < 3 {
		return nil
	} else if len(values) < 5 {
		least = 0.15
	}
	middle, distances := median(values), make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - middle)
	}
	for i, d := range distances {
		if d > max(deviations*toSigma*median(distances), least*middle) {
			odd = append(odd, i)
		}
	}
	return odd
}
