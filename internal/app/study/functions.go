package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"
)

// A Function has the model of its own time on the thread that spends most in it.
type Function struct {
	Name string `json:"function"`
	// Trend is "scales", "serial", "constant" or "grows".
	Trend string    `json:"trend"`
	Max   []float64 `json:"max_seconds"` // by point, as is Sum
	Sum   []float64 `json:"sum_seconds"`

	Model string  `json:"model"` // of Max, for p threads
	Error float64 `json:"model_error"`
	// Fits is false if Error is so large that Model and Predicted say nothing.
	Fits           bool     `json:"model_fits"`
	Predicted      float64  `json:"extrapolated_seconds"`
	SerialFraction *float64 `json:"serial_fraction"`
}

const (
	minSizes     = 3 // A model needs runs of this many sizes.
	trustedSizes = 5 // With fewer sizes, the models come with a warning.
	// minShare is the share of a run's time below which a function is not worth a model.
	minShare = 0.001
	// maxModelError is the largest mean relative error of a model that fits.
	maxModelError = 0.2
)

func (s *Scaling) fitModels(runs []*Run) {
	var sizes, times []float64
	for _, p := range s.Points {
		sizes = append(sizes, float64(p.Threads))
		times = append(times, p.Seconds)
	}
	switch distinct := len(slices.Compact(slices.Clone(sizes))); {
	case distinct < minSizes:
		s.Warnings = append(s.Warnings, fmt.Sprintf("Models need runs of at least %d sizes.", minSizes))
		return
	case distinct < trustedSizes:
		s.Warnings = append(s.Warnings, fmt.Sprintf("The models rest on %d sizes. Trust them only from %d on.", distinct, trustedSizes))
	}
	if s.Kind == Strong {
		s.SerialFraction = new(serialFraction(sizes, times))
	}
	for _, name := range functionNames(runs) {
		f := Function{Name: name}
		matters := false
		for i, p := range s.Points {
			f.Max = append(f.Max, median(collect(p.Runs, func(r *Run) float64 { return largest(r.times[name]) })))
			f.Sum = append(f.Sum, median(collect(p.Runs, func(r *Run) float64 { return sum(r.times[name]) })))
			matters = matters || f.Max[i] >= minShare*p.Seconds
		}
		if matters {
			s.model(&f, sizes)
			s.Functions = append(s.Functions, f)
		}
	}
	slices.SortStableFunc(s.Functions, func(a, b Function) int { return cmp.Compare(b.expected(), a.expected()) })
	s.warnOfMisfits()
}

// expected returns the function's extrapolated time, or its time at the largest size if no model fits.
func (f *Function) expected() float64 {
	if f.Fits {
		return f.Predicted
	}
	return f.Max[len(f.Max)-1]
}

func (s *Scaling) warnOfMisfits() {
	misfits := 0
	for _, f := range s.Functions {
		if !f.Fits {
			misfits++
		}
	}
	if misfits > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("No model fits %s within %g%%. Such a function is ranked by its time at the largest size.",
			english.Plural(misfits, "function", ""), 100*maxModelError))
	}
}

// model fits a function. Extra-P's terms only grow, so for strong scaling it fits p times the time.
func (s *Scaling) model(f *Function, sizes []float64) {
	isStrong := s.Kind == Strong
	values := slices.Clone(f.Max)
	if isStrong {
		floats.Mul(values, sizes)
	}
	m := fit(sizes, values)
	f.Model = m.text(isStrong)
	f.Error = m.meanError(sizes, values)
	f.Fits = f.Error <= maxModelError
	f.Predicted = max(0, m.at(float64(s.Target)))
	if isStrong {
		f.Predicted /= float64(s.Target)
	}
	f.Trend = s.trend(f, sizes)
	if isStrong && f.Trend != "grows" { // Amdahl's law cannot describe a time that grows.
		f.SerialFraction = new(serialFraction(sizes, f.Max))
	}
}

// trend is measured between the two largest sizes, and does not depend on the fit.
func (s *Scaling) trend(f *Function, sizes []float64) string {
	const (
		growingExponent = 0.25 // The time grows if it rises faster than p to this power.
		scalingExponent = -0.5 // It scales if it falls faster than p to this power.
		serialThreads   = 1.5  // It is serial if all threads together spend less than this many times the largest.
	)
	last := len(sizes) - 1
	before := slices.Index(sizes, sizes[last]) - 1
	exponent := math.Log(f.Max[last]/f.Max[before]) / math.Log(sizes[last]/sizes[before])
	switch {
	case exponent > growingExponent:
		return "grows"
	case exponent < scalingExponent || s.Kind == Weak:
		return "scales"
	case f.Sum[last] < serialThreads*f.Max[last]:
		return "serial"
	}
	return "constant"
}
