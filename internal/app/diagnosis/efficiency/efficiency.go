// Package efficiency computes the POP efficiencies of a span of a run. They are
// the multiplicative ones: each is the product of its parts.
package efficiency

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/replay"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// Factors are efficiencies, from 0 to 1. Those that are nil cannot be known.
// Scripts rely on the JSON keys.
type Factors struct {
	Parallel      *float64 `json:"parallel"`
	LoadBalance   *float64 `json:"load_balance"`
	Communication *float64 `json:"communication"`
	Serialisation *float64 `json:"serialisation"`
	Transfer      *float64 `json:"transfer"`
}

// OpenMP is the part of the parallel efficiency that MPI does not explain.
type OpenMP struct {
	Parallel *float64 `json:"parallel"`
	Region   *float64 `json:"region"`
	Serial   *float64 `json:"serial"`
	// InRegions is the share of the teams' time inside parallel regions in which they compute. It is no factor of the others.
	InRegions *float64 `json:"useful_in_regions"`
}

// A Result has the factors over all threads, and what else the run allows.
type Result struct {
	Factors
	MPI *Factors `json:"mpi,omitempty"` // of a run with OpenMP or GPUs
	// Offload is the share of the masters' time outside MPI that is also outside calls to a GPU.
	Offload *float64         `json:"offload,omitempty"`
	Devices *devices.Factors `json:"devices,omitempty"`
	OpenMP  *OpenMP          `json:"openmp,omitempty"`
	// Workers is set for a task runtime, whose only factor is the share of their time in tasks.
	Workers *Workers `json:"workers,omitempty"`

	// These are of useful time.
	IPC          *float64 `json:"ipc,omitempty"`
	GHz          *float64 `json:"frequency_ghz,omitempty"`
	Instructions float64  `json:"useful_instructions,omitempty"`
	Cycles       float64  `json:"useful_cycles,omitempty"`
	Useful       float64  `json:"useful_seconds"`
}

// maxUnseen is the part of all time that a trace may hide before a factor says
// more of the trace than of the run.
const maxUnseen = 0.1

// A Usage is what one thread does with a span.
type Usage struct {
	useful, untraced, unknownMPI, outsideMPI, inDeviceCalls int64
	Counts                                                  run.Counts
}

// Add takes in some time of a step.
func (u *Usage) Add(step *run.Step, time int64) {
	switch {
	case step.Activity.IsUseful():
		u.useful += time
	case step.Activity == run.Untraced:
		u.untraced += time
	case step.Activity == run.UsingDevice:
		u.inDeviceCalls += time
	case step.Unexplained:
		u.unknownMPI += time
	}
	if step.Activity != run.Absent && !step.Activity.IsMPI() {
		u.outsideMPI += time
	}
}

// A Measurement has the usage of each thread that is judged.
type Measurement struct {
	Run     *run.Run
	Span    trace.Span
	Usages  []Usage
	Devices *devices.Factors // nil if the run has none
}

// Of computes the efficiencies of a span.
func Of(ctx context.Context, a *waits.Analysis, s trace.Span) (*Result, error) {
	m, err := measure(ctx, a, s)
	if err != nil {
		return nil, err
	}
	if !m.WantsReplay() {
		return m.Result(ctx, nil)
	}
	lengths, err := replay.Lengths(ctx, a, s, replay.Change{IdealNetwork: true})
	if err != nil {
		return nil, err
	}
	return m.Result(ctx, new(float64(lengths[0])))
}

// hides reports whether too much of all time is of some kind that the trace does not show.
func (m Measurement) hides(time func(Usage) int64) bool {
	var total float64
	for _, u := range m.Usages {
		total += float64(time(u))
	}
	return total > maxUnseen*float64(m.Span.Duration())*float64(len(m.Usages))
}

func (m Measurement) hasFactors() bool {
	return !m.Run.TaskRuntime && !m.hides(func(u Usage) int64 { return u.untraced }) && ShowsLosses(m.Run)
}

// WantsReplay reports whether the trace tells the length of the span on an ideal network.
func (m Measurement) WantsReplay() bool {
	r := m.Run
	showsPartners := r.HasMPI() && !r.LacksMessages() && !r.Gaps.BurstMode
	return m.hasFactors() && showsPartners && !m.hides(func(u Usage) int64 { return u.unknownMPI })
}

// Result computes the efficiencies. ideal is that length, or nil.
func (m Measurement) Result(ctx context.Context, ideal *float64) (*Result, error) {
	r := m.Run
	var allUseful float64
	var counts run.Counts
	useful := make([]float64, len(m.Usages))
	for i, u := range m.Usages {
		useful[i] = float64(u.useful)
		allUseful += useful[i]
		counts.Add(u.Counts)
	}
	e := &Result{Useful: r.Seconds(allUseful), Instructions: counts.Instructions, Cycles: counts.Cycles, Devices: m.Devices}
	e.IPC = ratio(e.Instructions, e.Cycles)
	e.GHz = ratio(e.Cycles, r.Seconds(counts.Time)*1e9)
	if r.TaskRuntime {
		e.Workers = WorkersOf(r)
		e.Parallel = share(allUseful/float64(e.Workers.Count), float64(m.Span.Duration()))
	}
	if !m.hasFactors() {
		return e, nil
	}
	e.Factors = factors(useful, ideal, m.Span)
	if r.HasDevices() {
		e.addOffload(r, m.Span, m.Usages, ideal)
	}
	if len(r.Teams) == 0 {
		return e, nil
	}
	return e, e.addHybrid(ctx, r, m.Span, m.Usages, ideal)
}

// ShowsLosses reports whether a trace would show it if threads stopped computing.
// One that only samples counters has every thread running all the time.
func ShowsLosses(r *run.Run) bool {
	const stepsOfOneState = 2
	changesState := func(thread int) bool { return r.Threads[thread].Steps.Len() > stepsOfOneState }
	followsProgram := len(r.TypesOf(trace.RoleFunction)) > 0 || slices.ContainsFunc(r.Judged, changesState)
	return r.HasMPI() || r.HasDevices() || followsProgram && !r.Gaps.NoStates && !producer.HasOnlySlices(&r.Objects)
}

func measure(ctx context.Context, a *waits.Analysis, s trace.Span) (m Measurement, err error) {
	m = Measurement{Run: a.Run, Span: s}
	m.Usages, err = usagesOf(a, ctx, s)
	if err != nil {
		return m, err
	}
	m.Devices, err = devices.FactorsOf(ctx, a, s)
	return m, err
}

// usagesOf returns those of the judged threads.
var usagesOf = workers.Declare("usages", func(a *waits.Analysis, ctx context.Context, s trace.Span) ([]Usage, error) {
	counters := a.Counters()
	return workers.Map(ctx, "threads", len(a.Judged), func(ctx context.Context, i int) (u Usage, err error) {
		for step, part := range a.Effective(a.Judged[i], s) {
			u.Add(step, part.Duration())
		}
		if counters != nil {
			err = counters.Spread(ctx, a.Judged[i], s, func(_ *run.Step, _ trace.Span, counts run.Counts) { u.Counts.Add(counts) })
		}
		return u, err
	})
})

// factors takes a time for each thread, and that on an ideal network if it is known.
func factors(times []float64, ideal *float64, s trace.Span) Factors {
	if len(times) == 0 {
		return Factors{}
	}
	length := float64(s.Duration())
	longest := slices.Max(times)
	f := Factors{Parallel: share(mean(times), length), LoadBalance: share(mean(times), longest), Communication: share(longest, length)}
	if ideal != nil {
		idealLength := min(max(*ideal, longest), length)
		f.Serialisation = share(longest, idealLength)
		f.Transfer = share(idealLength, length)
	}
	return f
}

func mean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func ratio(a, b float64) *float64 {
	if !(a >= 0 && b > 0) {
		return nil
	}
	return new(a / b)
}

func share(part, whole float64) *float64 { return ratio(min(part, whole), whole) }
