// Package efficiency computes the POP efficiencies of a span of a run. They are
// the multiplicative ones: each is the product of its parts.
package efficiency

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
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
}

// A Result has the factors over all threads, and what else the run allows.
type Result struct {
	Factors
	MPI    *Factors `json:"mpi,omitempty"` // of a hybrid run
	OpenMP *OpenMP  `json:"openmp,omitempty"`

	// These are of useful time.
	IPC          *float64 `json:"ipc,omitempty"`
	GHz          *float64 `json:"frequency_ghz,omitempty"`
	Instructions float64  `json:"useful_instructions,omitempty"`
	Cycles       float64  `json:"useful_cycles,omitempty"`
	Useful       float64  `json:"useful_seconds"`
}

func isUseful(a run.Activity) bool     { return a == run.Computing }
func isOutsideMPI(a run.Activity) bool { return a != run.Absent && !a.IsMPI() }

// Of computes the efficiencies of a span. tr is the run's trace, for its counters.
func Of(ctx context.Context, r *run.Run, tr *trace.Trace, s run.Span) (*Result, error) {
	threads := active(r)
	useful, counted := make([]float64, len(threads)), make([]counts, len(threads))
	counters := selectCounters(tr)
	err := semantic.EachRow(ctx, len(threads), func(ctx context.Context, i int) (err error) {
		t := &r.Threads[threads[i]]
		useful[i] = float64(t.Time(s, isUseful))
		counted[i], err = count(tr.Events(ctx, threads[i], 0, counters), t, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	ideal, err := replay(ctx, r, s)
	if err != nil {
		return nil, err
	}
	result := &Result{Factors: factors(useful, ideal, s), Useful: r.Seconds(sum(useful))}
	result.addCounts(r, counted)
	if len(r.Teams) > 0 {
		result.addHybrid(r, s, ideal)
	}
	return result, nil
}

// active lists the threads that ever do something.
func active(r *run.Run) (threads []int) {
	for i := range r.Threads {
		if r.Threads[i].Life().Length() > 0 {
			threads = append(threads, i)
		}
	}
	return threads
}

// factors takes a time for each thread, and that of the replay, which is negative if unknown.
func factors(times []float64, ideal float64, s run.Span) Factors {
	if len(times) == 0 {
		return Factors{}
	}
	length, most := float64(s.Length()), slices.Max(times)
	f := Factors{Parallel: share(mean(times), length), LoadBalance: share(mean(times), most), Communication: share(most, length)}
	if ideal >= 0 {
		ideal = max(ideal, most)
		f.Serialisation, f.Transfer = share(most, ideal), share(ideal, length)
	}
	return f
}

func (e *Result) addHybrid(r *run.Run, s run.Span, ideal float64) {
	teams := map[int]*run.Team{}
	for i := range r.Teams {
		teams[r.Teams[i].Master] = &r.Teams[i]
	}
	var outside, busy []float64 // by master: its time outside MPI, and its team's useful time as if the serial part were shared
	for _, thread := range active(r) {
		if master := &r.Threads[thread]; r.InRank(thread) == 0 {
			outside = append(outside, float64(master.Time(s, isOutsideMPI)))
			busy = append(busy, float64(master.Time(s, isUseful))+imbalance(r, teams[thread], s))
		}
	}
	mpi := factors(outside, ideal, s)
	if mpi.Parallel == nil || e.Parallel == nil {
		return
	}
	if r.HasMPI() {
		e.MPI = &mpi
	}
	omp := &OpenMP{Parallel: share(*e.Parallel, *mpi.Parallel), Region: share(mean(busy), mean(outside))}
	if e.OpenMP = omp; omp.Parallel != nil && omp.Region != nil {
		omp.Serial = share(*omp.Parallel, *omp.Region)
	}
}

// imbalance returns by how much a team's mean useful time in its regions exceeds its master's.
func imbalance(r *run.Run, team *run.Team, s run.Span) float64 {
	if team == nil {
		return 0
	}
	times := make([]float64, 1+len(team.Workers))
	for _, region := range team.Regions {
		if part := region.Clip(s); part.Length() > 0 {
			times[0] += float64(r.Threads[team.Master].Time(part, isUseful))
			for i, worker := range team.Workers {
				times[1+i] += float64(r.Threads[worker].Time(part, isUseful))
			}
		}
	}
	return mean(times) - times[0]
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func mean(values []float64) float64 { return sum(values) / float64(len(values)) }

func ratio(a, b float64) *float64 {
	if a < 0 || b <= 0 {
		return nil
	}
	return new(a / b)
}

func share(part, whole float64) *float64 { return ratio(min(part, whole), whole) }
