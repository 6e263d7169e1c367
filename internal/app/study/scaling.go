package study

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis"
	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
)

// A Kind of scaling says whether the problem grows with the threads.
type Kind string

// The kinds. Guess takes weak scaling if the instructions, or the kernels' time, grow with the threads.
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
	// Functions are ranked by their time at Target threads, which is an extrapolation where a model fits.
	Target    int        `json:"extrapolated_to"`
	Functions []Function `json:"functions"`
	Odd       []Odd      `json:"odd_runs"`
	Warnings  []string   `json:"warnings"`

	// Part says which part of the runs the study is of, unless that is all of them.
	Part string `json:"-"`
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

	POP POP `json:"pop"`
	// Focus has the main figures over each run's focus. It is nil if some run has none.
	Focus *FocusPoint `json:"focus"`
	Runs  []*Run      `json:"repeats"`
}

// A FocusPoint is a point, over the focus of its runs.
type FocusPoint struct {
	Seconds    float64 `json:"seconds"`
	Speedup    float64 `json:"speedup"`
	Efficiency float64 `json:"efficiency"`
	POP        POP     `json:"pop"`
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
	// Devices is set if the runs have GPUs. All other factors are then those of the host.
	Devices *DevicePOP `json:"devices,omitempty"`
}

// DevicePOP has the factors of a point's GPUs.
type DevicePOP struct {
	Global *float64 `json:"global"`
	devices.Factors
	Computation *float64 `json:"computation_scalability"`
}

// Scale studies a part of at least one run. A target of 0 is four times the largest.
func Scale(runs []*Run, part Part, kind Kind, target int) *Scaling {
	whole := scale(runs, kind, target)
	chosen := part.of(runs)
	if focuses := focusesOf(runs); focuses != nil {
		focused := scale(focuses, kind, target)
		for i, p := range focused.Points {
			whole.Points[i].Focus = &FocusPoint{Seconds: p.Seconds, Speedup: p.Speedup, Efficiency: p.Efficiency, POP: p.POP}
			focused.Points[i].Focus = whole.Points[i].Focus
		}
		if chosen.isFocus {
			focused.Part = chosen.sentence + " " + whole.ofWholeTraces()
			focused.Warnings = append(focused.Warnings, chosen.warnings...)
			return focused
		}
	}
	whole.Warnings = append(whole.Warnings, chosen.warnings...)
	return whole
}

// ofWholeTraces has the main result of a study of whole traces, to set beside that of their focuses.
func (s *Scaling) ofWholeTraces() string {
	last := s.Points[len(s.Points)-1]
	if len(s.Points) == 1 {
		return fmt.Sprintf("A whole trace takes %s.", seconds(last.Seconds))
	}
	return fmt.Sprintf("Over the whole traces, the speed-up is %.2f and the efficiency %s.", last.Speedup, diagnosis.Percentage(&last.Efficiency))
}

func scale(runs []*Run, kind Kind, target int) *Scaling {
	s := &Scaling{Kind: kind, Functions: []Function{}, Odd: []Odd{}, Warnings: []string{}}
	for _, repeats := range groupBySize(runs) {
		s.Points = append(s.Points, Point{Ranks: repeats[0].Ranks, Threads: repeats[0].Threads, Count: len(repeats), Runs: repeats})
	}
	s.Target = cmp.Or(target, 4*s.Points[len(s.Points)-1].Threads)
	if kind == Guess {
		s.Kind = s.guess()
	}
	for i := range s.Points {
		p := &s.Points[i]
		s.measure(p)
		s.Odd = append(s.Odd, oddRuns(p.Runs)...)
		s.Warnings = append(s.Warnings, placementWarning("The runs of size "+p.Size(), p.Runs)...)
	}
	s.Warnings = append(s.Warnings, hardwareWarnings(runs)...)
	s.fitModels(runs)
	if !slices.ContainsFunc(s.Points, func(p Point) bool { return p.Count > 1 }) {
		s.Warnings = append(s.Warnings, "There is one run of each size, so their variation is unknown.")
	}
	return s
}

// Size names a point, as "16" or "4x4".
func (p *Point) Size() string { return sizeName(p.Ranks, p.Threads) }

// Typical returns the run that is nearest to the median.
func (p *Point) Typical() *Run { return Side{Seconds: p.Seconds, Runs: p.Runs}.Typical() }

// median returns the median of a figure over the runs that have it, or nil.
func (p *Point) median(figure func(*efficiency.Result) *float64) *float64 {
	return p.medianOfRuns(func(r *Run) *float64 { return figure(r.Efficiency) })
}

func (p *Point) medianOfRuns(figure func(*Run) *float64) *float64 {
	var values []float64
	for _, r := range p.Runs {
		if value := figure(r); value != nil {
			values = append(values, *value)
		}
	}
	if len(values) == 0 {
		return nil
	}
	return new(median(values))
}

func instructions(e *efficiency.Result) *float64 { return &e.Instructions }

// scaledRatio returns k times a over b, if those are known.
func scaledRatio(k float64, a, b *float64) *float64 {
	if a == nil || b == nil || *a <= 0 || *b <= 0 {
		return nil
	}
	return new(k * *a / *b)
}

// growth is by how much a point's problem is larger than the first's.
func (s *Scaling) growth(p *Point) float64 {
	if s.Kind == Weak {
		return s.threadRatio(p)
	}
	return 1
}

// threadRatio is how many times as many threads a point has as the first.
func (s *Scaling) threadRatio(p *Point) float64 {
	return float64(p.Threads) / float64(s.Points[0].Threads)
}

// work returns the time that a point's GPUs compute, or without those its instructions.
func (p *Point) work() *float64 {
	return cmp.Or(p.medianOfRuns((*Run).kernelSeconds), p.median(instructions))
}

// guess takes the scaling to be weak if each thread keeps its share of the work.
func (s *Scaling) guess() Kind {
	const minWeakShare = 0.9
	first := &s.Points[0]
	mean := 0.0
	for _, p := range s.Points[1:] {
		perThread := scaledRatio(1/s.threadRatio(&p), p.work(), first.work())
		if perThread != nil {
			mean += *perThread / float64(len(s.Points)-1)
		}
	}
	if mean > minWeakShare {
		return Weak
	}
	return Strong
}

func (s *Scaling) measure(p *Point) {
	first := &s.Points[0]
	times := lengths(p.Runs)
	p.Seconds = median(times)
	p.Fastest = slices.Min(times)
	p.Slowest = slices.Max(times)
	p.Interval = meanOf(times).interval()

	k := s.growth(p)
	p.Speedup = k * first.Seconds / p.Seconds
	p.Efficiency = p.Speedup * float64(first.Threads) / float64(p.Threads)
	if i := ratio(times, lengths(first.Runs)); i != nil && p != first {
		p.SpeedupInterval = &Interval{Low: k * i.Low, High: k * i.High}
	}
	s.measureFactors(p)
}

func (s *Scaling) measureFactors(p *Point) {
	first := &s.Points[0]
	k := s.growth(p)
	type result = *efficiency.Result
	// A capture may have only some of its ranks.
	useful := func(r *Run) *float64 {
		return new(r.Efficiency.Useful * (float64(r.Threads) / float64(len(r.threads))))
	}
	pop := &p.POP
	pop.Parallel = p.median(func(e result) *float64 { return e.Parallel })
	pop.LoadBalance = p.median(func(e result) *float64 { return e.LoadBalance })
	pop.Communication = p.median(func(e result) *float64 { return e.Communication })
	pop.Serialisation = p.median(func(e result) *float64 { return e.Serialisation })
	pop.Transfer = p.median(func(e result) *float64 { return e.Transfer })
	pop.IPC = p.median(func(e result) *float64 { return e.IPC })
	pop.GHz = p.median(func(e result) *float64 { return e.GHz })
	pop.Computation = scaledRatio(k, first.medianOfRuns(useful), p.medianOfRuns(useful))
	pop.Instructions = scaledRatio(k, first.median(instructions), p.median(instructions))
	pop.IPCScaling = scaledRatio(1, pop.IPC, first.POP.IPC)
	pop.Frequency = scaledRatio(1, pop.GHz, first.POP.GHz)
	if pop.Parallel != nil && pop.Computation != nil {
		pop.Global = new(*pop.Parallel * *pop.Computation)
	}
	if !slices.ContainsFunc(p.Runs, func(r *Run) bool { return r.Efficiency.Devices == nil }) {
		pop.Devices = s.deviceFactors(p)
	}
}

func (s *Scaling) deviceFactors(p *Point) *DevicePOP {
	type result = *efficiency.Result
	pop := new(DevicePOP)
	pop.Parallel = p.median(func(e result) *float64 { return e.Devices.Parallel })
	pop.LoadBalance = p.median(func(e result) *float64 { return e.Devices.LoadBalance })
	pop.Communication = p.median(func(e result) *float64 { return e.Devices.Communication })
	pop.Orchestration = p.median(func(e result) *float64 { return e.Devices.Orchestration })
	pop.Computation = scaledRatio(s.growth(p), s.Points[0].medianOfRuns((*Run).kernelSeconds), p.medianOfRuns((*Run).kernelSeconds))
	if pop.Parallel != nil && pop.Computation != nil {
		pop.Global = new(*pop.Parallel * *pop.Computation)
	}
	return pop
}
