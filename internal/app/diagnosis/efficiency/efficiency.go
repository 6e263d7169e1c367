// Package efficiency computes the POP efficiencies of a span of a run. They are
// the multiplicative ones: each is the product of its parts.
package efficiency

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/replay"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/semantic"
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
	MPI    *Factors `json:"mpi,omitempty"` // of a hybrid run
	OpenMP *OpenMP  `json:"openmp,omitempty"`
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

// A usage is what one thread does with a span.
type usage struct {
	useful, untraced, unknownMPI float64
	counts                       run.Counts
}

// Of computes the efficiencies of a span.
func Of(ctx context.Context, a *waits.Analysis, s trace.Span) (*Result, error) {
	usages, err := measure(ctx, a.Run, s)
	if err != nil {
		return nil, err
	}
	var total usage
	useful := make([]float64, len(usages))
	for i, u := range usages {
		useful[i] = u.useful
		total.useful += u.useful
		total.untraced += u.untraced
		total.unknownMPI += u.unknownMPI
		total.counts.Add(u.counts)
	}
	e := &Result{Useful: a.Seconds(total.useful), Instructions: total.counts.Instructions, Cycles: total.counts.Cycles}
	e.IPC = ratio(e.Instructions, e.Cycles)
	e.GHz = ratio(e.Cycles, a.Seconds(total.counts.Time)*1e9)

	mayHide := maxUnseen * float64(s.Duration()) * float64(len(usages))
	switch {
	case a.TaskRuntime:
		e.Workers = WorkersOf(a.Run)
		e.Parallel = share(total.useful/float64(e.Workers.Count), float64(s.Duration()))
		return e, nil
	case total.untraced > mayHide || !ShowsLosses(a.Run):
		return e, nil
	}
	var ideal *float64
	if a.HasMPI() && !a.LacksMessages() && !a.Gaps.BurstMode && total.unknownMPI <= mayHide {
		length, err := replay.OnIdealNetwork(ctx, a, s)
		if err != nil {
			return nil, err
		}
		ideal = new(float64(length))
	}
	e.Factors = factors(useful, ideal, s)
	if len(a.Teams) > 0 {
		e.addHybrid(a.Run, s, ideal)
	}
	return e, nil
}

// ShowsLosses reports whether a trace would show it if threads stopped computing.
// One that only samples counters has every thread running all the time.
func ShowsLosses(r *run.Run) bool {
	const stepsOfOneState = 2
	changesState := func(thread int) bool { return len(r.Threads[thread].Steps) > stepsOfOneState }
	followsProgram := len(r.TypesOf(trace.RoleFunction)) > 0 || slices.ContainsFunc(r.Judged, changesState)
	return r.HasMPI() || r.HasDevices() || followsProgram && !r.Gaps.NoStates
}

// measure returns the usage of each thread that is judged.
func measure(ctx context.Context, r *run.Run, s trace.Span) ([]usage, error) {
	usages := make([]usage, len(r.Judged))
	counters := r.Counters()
	err := semantic.EachRow(ctx, len(usages), func(ctx context.Context, i int) error {
		u := &usages[i]
		for step, part := range r.Threads[r.Judged[i]].During(s) {
			switch {
			case step.Activity.IsUseful():
				u.useful += float64(part.Duration())
			case step.Activity == run.Untraced:
				u.untraced += float64(part.Duration())
			case step.Unexplained:
				u.unknownMPI += float64(part.Duration())
			}
		}
		if counters == nil {
			return nil
		}
		return counters.Spread(ctx, r.Judged[i], s, func(_ *run.Step, _ trace.Span, counts run.Counts) { u.counts.Add(counts) })
	})
	return usages, err
}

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
