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

// largest returns the maximum of some values, or 0 if there are none.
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

// An estimate is a mean, or a difference of two, with its standard error and degrees of freedom.
type estimate struct{ value, err, degrees float64 }

func (e estimate) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: e.degrees} }

// interval is nil if nothing is known of the noise.
func (e estimate) interval() *Interval {
	if e.degrees == 0 {
		return nil
	}
	reach := e.err * e.student().Quantile(1-significance/2)
	return &Interval{Low: e.value - reach, High: e.value + reach}
}

// pValue returns how likely noise alone is to give a value as far from 0.
func (e estimate) pValue() float64 {
	switch {
	case e.degrees == 0 || e.value == 0:
		return 1
	case e.err == 0:
		return 0
	}
	return 2 * e.student().Survival(math.Abs(e.value)/e.err)
}

func meanOf(values []float64) estimate {
	e := estimate{value: stat.Mean(values, nil), degrees: float64(len(values) - 1)}
	if e.degrees > 0 {
		e.err = stat.StdErr(stat.StdDev(values, nil), float64(len(values)))
	}
	return e
}

// difference returns the mean of b less that of a, by Welch. A single run is
// taken to be as noisy as the repeats on the other side.
func difference(a, b []float64) estimate {
	x, y := meanOf(a), meanOf(b)
	d := estimate{value: y.value - x.value, err: math.Hypot(x.err, y.err), degrees: x.degrees + y.degrees}
	switch {
	case x.degrees == 0 || y.degrees == 0:
		d.err *= math.Sqrt(float64(len(a) + len(b)))
	case d.err > 0:
		d.degrees = math.Pow(d.err, 4) / (math.Pow(x.err, 4)/x.degrees + math.Pow(y.err, 4)/y.degrees)
	}
	return d
}

// ratio returns the interval of b's time over a's, or nil.
func ratio(a, b []float64) *Interval {
	i := difference(logs(a), logs(b)).interval()
	if i == nil {
		return nil
	}
	return &Interval{Low: math.Exp(i.Low), High: math.Exp(i.High)}
}

// holm reports which of many tests are significant. Holm's correction keeps their number from producing a false claim.
func holm(pValues []float64) []bool {
	order := make([]int, len(pValues))
	significant := make([]bool, len(pValues))
	sorted := slices.Clone(pValues)
	floats.Argsort(sorted, order)
	for rank, i := range order {
		if sorted[rank] > significance/float64(len(order)-rank) {
			break
		}
		significant[i] = true
	}
	return significant
}

// outliers returns the positions of the values that lie far from the median.
// The spread of few values is itself a guess, so they must lie further.
func outliers(values []float64) (odd []int) {
	const deviations = 3.5
	const toSigma = 1.4826 // It turns a median absolute deviation into a standard one.
	if len(values) < 3 {
		return nil
	}
	minDistance := 0.02 // It is a share of the median.
	if len(values) < 5 {
		minDistance = 0.15
	}
	middle := median(values)
	distances := make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - middle)
	}
	for i, d := range distances {
		if d > max(deviations*toSigma*median(distances), minDistance*middle) {
			odd = append(odd, i)
		}
	}
	return odd
}
