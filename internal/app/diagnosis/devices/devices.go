// Package devices says what the GPUs of a run do with a span of time, and why they are idle.
//
// Streams run side by side, so all times are unions over a device's streams. A
// kernel of NCCL counts as communication, since one that waits looks busy.
//
// A gap is a time in which no stream of a device works. The work that ends it is
// followed back to its launch and through the host, and each moment of the gap goes
// to what that chain was doing then.
package devices

import (
	"context"
	"math"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Factors are POP's efficiencies of the devices, from 0 to 1. The first is the product of the others.
// Those that are nil cannot be known. Scripts rely on the JSON keys.
type Factors struct {
	Parallel      *float64 `json:"parallel"`
	LoadBalance   *float64 `json:"load_balance"`
	Communication *float64 `json:"communication"`
	Orchestration *float64 `json:"orchestration"`
}

// A Result is what all devices do with a span.
type Result struct {
	Factors
	// Elapsed is the length of the span, in nanoseconds.
	Elapsed  int64  `json:"elapsed_ns"`
	Time     Shares `json:"time"`
	ByDevice []Use  `json:"by_device"`
}

// A Use is what one device does, in nanoseconds.
type Use struct {
	Rank   int `json:"rank"`
	Device int `json:"device"`

	Busy          int64 `json:"busy_ns"`
	Compute       int64 `json:"compute_ns"`
	Communication int64 `json:"communication_ns"`
	Copy          int64 `json:"copy_ns"`
	// Overlap is the time in which it both computes and communicates.
	Overlap int64 `json:"overlap_ns"`
	// Waiting is the part of the communication in which it waits for a late rank.
	Waiting int64 `json:"waiting_ns"`
	// Graph is the part of the computation that is in graphs whose kernels were not recorded.
	Graph int64 `json:"graph_ns"`
	// Idle leaves out the time that is not traced.
	Idle int64 `json:"idle_ns"`

	// Time splits the whole span.
	Time Shares `json:"time"`
}

// DefaultSpan returns the span over which the devices are judged if the user gives none. That of a capture
// without MPI runs from their first work to their last, as a profiler takes long to start and stop.
func DefaultSpan(r *run.Run) trace.Span {
	if span := active(r, r.Devices); r.IsCapture && !r.HasMPI() && span.Duration() > 0 {
		return span
	}
	return r.Whole()
}

// active returns the span from the first work of some devices to the last. It is empty if there is none.
func active(r *run.Run, gpus []run.GPU) trace.Span {
	span := trace.Span{From: math.MaxInt64}
	for _, gpu := range gpus {
		for _, stream := range gpu.Streams {
			if t := &r.Threads[stream]; t.Calls.Len() > 0 {
				span.From = min(span.From, t.Calls.At(0).Exit)
				span.To = max(span.To, t.Life().To)
			}
		}
	}
	span.From = min(span.From, span.To)
	return span
}

// FactorsOf returns only the efficiencies, or nil if the run has no devices.
func FactorsOf(ctx context.Context, a *waits.Analysis, s trace.Span) (*Factors, error) {
	result, err := measure(ctx, a, s, nil)
	if result == nil {
		return nil, err
	}
	return &result.Factors, nil
}

// Explain returns what the devices do, and where their time is lost. Both are nil if the run has none.
func Explain(ctx context.Context, a *waits.Analysis, s trace.Span, scratch *paged.Store) (*Result, *Losses, error) {
	if len(a.Devices) == 0 {
		return nil, nil, nil
	}
	losses := newLosses(a.Run, scratch)
	result, err := measure(ctx, a, s, losses)
	return result, losses, err
}

// measure leaves all idle time unexplained if losses is nil.
func measure(ctx context.Context, a *waits.Analysis, s trace.Span, losses *Losses) (*Result, error) {
	if len(a.Devices) == 0 {
		return nil, nil
	}
	ofTask := make([][]int, a.Count(trace.Task))
	for i, gpu := range a.Devices {
		ofTask[gpu.Task] = append(ofTask[gpu.Task], i)
	}
	result := &Result{Elapsed: s.Duration() * int64(a.Unit), ByDevice: make([]Use, len(a.Devices))}
	// The devices of one task share its host, whose lists only one goroutine may add to.
	err := semantic.EachRow(ctx, len(ofTask), func(ctx context.Context, task int) error {
		var gpus []run.GPU
		for _, i := range ofTask[task] {
			gpus = append(gpus, a.Devices[i])
		}
		traced := s
		if losses != nil && len(gpus) > 0 {
			traced = tracedSpan(a, gpus)
		}
		for _, i := range ofTask[task] {
			result.ByDevice[i] = newSweep(a, &a.Devices[i], s, traced, losses).run()
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	result.sumUp()
	return result, nil
}

func (r *Result) sumUp() {
	var meanCompute, mostCompute, mostBusy float64
	devices := float64(len(r.ByDevice))
	for i := range r.ByDevice {
		use := &r.ByDevice[i]
		meanCompute += float64(use.Compute) / devices
		mostCompute = max(mostCompute, float64(use.Compute))
		mostBusy = max(mostBusy, float64(use.Busy))
		for share, value := range use.Time {
			r.Time[share] += value / devices
		}
	}
	elapsed := float64(r.Elapsed)
	r.Factors = Factors{
		Parallel: ratio(meanCompute, elapsed), LoadBalance: ratio(meanCompute, mostCompute),
		Communication: ratio(mostCompute, mostBusy), Orchestration: ratio(mostBusy, elapsed),
	}
}

func ratio(part, whole float64) *float64 {
	if whole <= 0 {
		return nil
	}
	return new(min(1, part/whole))
}
