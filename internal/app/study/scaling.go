package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
)

// A Kind of scaling says whether the problem grows with the threads.
type Kind string

// The kinds. Guess takes weak scaling if the instructions grow with the threads.
const (
	Guess  Kind = ""
	Strong Kind = "strong"
	Weak   Kind = "weak"
)

// Scaling is a study of runs of several sizes. Scripts rely on its JSON keys.
type Scaling struct {
	Kind   Kind    `json:"scaling"`
	Points []Point `json:"points"`
	// SerialFraction is Amdahl's, for strong scaling.
	SerialFraction *float64 `json:"serial_fraction"`
	// Functions are ranked by their time at Target threads, which is an extrapolation.
	Target    int        `json:"extrapolated_to"`
	Functions []Function `json:"functions"`
	Odd       []Odd      `json:"odd_runs"`
	Warnings  []string   `json:"warnings"`
}

// A Point is the runs of one size. Its figures are their medians.
type Point struct {
	Ranks   int `json:"processes"`
	Threads int `json:"threads"`
	Count   int `json:"runs"`

	Seconds  float64   `json:"seconds"`
	Fastest  float64   `json:"min_seconds"`
	Slowest  float64   `json:"max_seconds"`
	Interval *Interval `json:"mean_interval"`

	Speedup         float64   `json:"speedup"`
	SpeedupInterval *Interval `json:"speedup_interval"`
	Efficiency      float64   `json:"efficiency"`

	POP  POP    `json:"pop"`
	Runs []*Run `json:"repeats"`
}

// POP has a point's factors. Those that are nil cannot be known.
type POP struct {
	Global *float64 `json:"global"`
	efficiency.Factors
	Computation  *float64 `json:"computation_scalability"`
	Instructions *float64 `json:"instruction_scalability"`
	IPCScaling   *float64 `json:"ipc_scalability"`
	Frequency    *float64 `json:"frequency_scalability"`
	IPC          *float64 `json:"ipc"`
	GHz          *float64 `json:"frequency_ghz"`
}

// A Function has the model of its own time on the thread that spends most in it.
type Function struct {
	Name string `json:"function"`
	// Trend is "scales", "serial", "constant" or "grows".
	Trend string    `json:"trend"`
	Max   []float64 `json:"max_seconds"` // by point
	Sum   []float64 `json:"sum_seconds"`

	Model          string   `json:"model"` // of Max, for p threads
	Error          float64  `json:"model_error"`
	Predicted      float64  `json:"extrapolated_seconds"`
	SerialFraction *float64 `json:"serial_fraction"`
}

const (
	fewestSizes = 3 // for a model
	trusted     = 5
	// leastShare is that of a run's time below which a function is not worth a model.
	leastShare = 0.001
)

// Scale studies at least one run. A target of 0 is four times the largest.
func Scale(runs []*Run, kind Kind, target int) *Scaling {
	s := &Scaling{Kind: kind, Functions: []Function{}, Odd: []Odd{}, Warnings: []string{}}
	for _, r := range slices.SortedStableFunc(slices.Values(runs), bySize) {
		if n := len(s.Points); n == 0 || bySize(s.Points[n-1].Runs[0], r) != 0 {
			s.Points = append(s.Points, Point{Ranks: r.Ranks, Threads: r.Threads})
		}
		p := &s.Points[len(s.Points)-1]
		p.Runs, p.Count = append(p.Runs, r), p.Count+1
	}
	if s.Target = cmp.Or(target, 4*s.Points[len(s.Points)-1].Threads); kind == Guess {
		s.Kind = s.guess()
	}
	for i := range s.Points {
		p := &s.Points[i]
		s.measure(p)
		s.Odd = append(s.Odd, oddRuns(p.Runs)...)
		s.Warnings = append(s.Warnings, placementWarning("The runs of size "+p.Size(), p.Runs)...)
	}
	s.fitModels(runs)
	if !slices.ContainsFunc(s.Points, func(p Point) bool { return p.Count > 1 }) {
		s.Warnings = append(s.Warnings, "There is one run of each size, so their variation is unknown.")
	}
	return s
}

// Size names a point, as "16" or "4x4".
func (p *Point) Size() string {
	if p.Threads == p.Ranks {
		return fmt.Sprint(p.Ranks)
	}
	return fmt.Sprintf("%dx%g", p.Ranks, math.Round(10*float64(p.Threads)/float64(p.Ranks))/10)
}

func (p *Point) times() []float64 { return each(p.Runs, func(r *Run) float64 { return r.Seconds }) }

// median returns that of a figure over the runs that have it, or nil.
func (p *Point) median(figure func(*efficiency.Result) *float64) *float64 {
	var values []float64
	for _, r := range p.Runs {
		if value := figure(r.Efficiency); value != nil {
			values = append(values, *value)
		}
	}
	if len(values) == 0 {
		return nil
	}
	return new(median(values))
}

func instructions(e *efficiency.Result) *float64 { return &e.Instructions }

// over returns k times a over b, if those are known.
func over(k float64, a, b *float64) *float64 {
	if a == nil || b == nil || *a <= 0 || *b <= 0 {
		return nil
	}
	return new(k * *a / *b)
}

// growth is by how much a point's problem is larger than the first's.
func (s *Scaling) growth(p *Point) float64 {
	if s.Kind == Weak {
		return float64(p.Threads) / float64(s.Points[0].Threads)
	}
	return 1
}

func (s *Scaling) guess() Kind {
	first, mean := &s.Points[0], 0.0
	for _, p := range s.Points[1:] {
		if perThread := over(float64(first.Threads)/float64(p.Threads), p.median(instructions), first.median(instructions)); perThread != nil {
			mean += *perThread / float64(len(s.Points)-1)
		}
	}
	if mean > 0.9 {
		return Weak
	}
	return Strong
}

func (s *Scaling) measure(p *Point) {
	first, times, k := &s.Points[0], p.times(), s.growth(p)
	p.Seconds, p.Fastest, p.Slowest, p.Interval = median(times), slices.Min(times), slices.Max(times), meanOf(times).interval()
	p.Speedup = k * first.Seconds / p.Seconds
	p.Efficiency = p.Speedup * float64(first.Threads) / float64(p.Threads)
	if i := ratio(times, first.times()); i != nil && p != first {
		p.SpeedupInterval = &Interval{k * i.Low, k * i.High}
	}

	type result = *efficiency.Result
	useful, pop := func(e result) *float64 { return &e.Useful }, &p.POP
	pop.Parallel = p.median(func(e result) *float64 { return e.Parallel })
	pop.LoadBalance = p.median(func(e result) *float64 { return e.LoadBalance })
	pop.Communication = p.median(func(e result) *float64 { return e.Communication })
	pop.Serialisation = p.median(func(e result) *float64 { return e.Serialisation })
	pop.Transfer = p.median(func(e result) *float64 { return e.Transfer })
	pop.IPC, pop.GHz = p.median(func(e result) *float64 { return e.IPC }), p.median(func(e result) *float64 { return e.GHz })
	pop.Computation = over(k, first.median(useful), p.median(useful))
	pop.Instructions = over(k, first.median(instructions), p.median(instructions))
	pop.IPCScaling, pop.Frequency = over(1, pop.IPC, first.POP.IPC), over(1, pop.GHz, first.POP.GHz)
	if pop.Parallel != nil && pop.Computation != nil {
		pop.Global = new(*pop.Parallel * *pop.Computation)
	}
}

func (s *Scaling) fitModels(runs []*Run) {
	var sizes, times []float64
	for _, p := range s.Points {
		sizes, times = append(sizes, float64(p.Threads)), append(times, p.Seconds)
	}
	switch distinct := len(slices.Compact(slices.Clone(sizes))); {
	case distinct < fewestSizes:
		s.Warnings = append(s.Warnings, fmt.Sprintf("Models need runs of at least %d sizes.", fewestSizes))
		return
	case distinct < trusted:
		s.Warnings = append(s.Warnings, fmt.Sprintf("The models rest on %d sizes. Trust them only from %d on.", distinct, trusted))
	}
	if s.Kind == Strong {
		s.SerialFraction = new(serialFraction(sizes, times))
	}
	for _, name := range functionNames(runs) {
		f, matters := Function{Name: name}, false
		for i, p := range s.Points {
			f.Max = append(f.Max, median(each(p.Runs, func(r *Run) float64 { return largest(r.times[name]) })))
			f.Sum = append(f.Sum, median(each(p.Runs, func(r *Run) float64 { return sum(r.times[name]) })))
			matters = matters || f.Max[i] >= leastShare*p.Seconds
		}
		if matters {
			s.model(&f, sizes)
			s.Functions = append(s.Functions, f)
		}
	}
	slices.SortStableFunc(s.Functions, func(a, b Function) int { return cmp.Compare(b.Predicted, a.Predicted) })
}

// model fits a function. Extra-P's terms only grow, so for strong scaling it fits p times the time.
func (s *Scaling) model(f *Function, sizes []float64) {
	weight, values := func(float64) float64 { return 1 }, slices.Clone(f.Max)
	if s.Kind == Strong {
		weight, f.SerialFraction = func(p float64) float64 { return p }, new(serialFraction(sizes, f.Max))
	}
	for i, p := range sizes {
		values[i] *= weight(p)
	}
	m := fit(sizes, values)
	at := func(p float64) float64 { return max(0, m.at(p)/weight(p)) }
	f.Model, f.Error, f.Predicted = m.text(s.Kind == Strong), m.error(sizes, values), at(float64(s.Target))

	// The trend is measured, between the two largest sizes, and does not depend on the fit.
	last := len(sizes) - 1
	before := slices.Index(sizes, sizes[last]) - 1
	switch exponent := math.Log(f.Max[last]/f.Max[before]) / math.Log(sizes[last]/sizes[before]); {
	case exponent > 0.25:
		f.Trend, f.SerialFraction = "grows", nil // which Amdahl's law cannot describe
	case exponent < -0.5 || s.Kind == Weak:
		f.Trend = "scales"
	case f.Sum[last] < 1.5*f.Max[last]:
		f.Trend = "serial"
	default:
		f.Trend = "constant"
	}
}
