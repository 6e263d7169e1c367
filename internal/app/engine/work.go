package engine

import (
	"context"
	"math"
	"sync"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// DeviceWork counts what the streams of a trace have done.
type DeviceWork struct {
	// Kernels includes those that communicate, and neither graphs nor copies.
	Kernels    int64 `json:"kernels"`
	KernelTime int64 `json:"kernel_ns"`
	// Launches counts the links from calls to their work, and Dependencies the other links that are
	// no messages, such as a profiler's arrows. A .prv file writes both as messages.
	Launches     int64 `json:"launches"`
	Dependencies int64 `json:"dependencies"`
}

// HasDeviceWork reports whether [Snapshot.CountedFacts] has anything to count.
func (s *Snapshot) HasDeviceWork() bool {
	return producer.HasStreams(&s.Info.Objects) || producer.IsFromProfiler(&s.Info.Objects)
}

// deviceWork reads no records of a trace that has no streams and is no profiler's.
func (s *Snapshot) deviceWork(ctx context.Context) (DeviceWork, error) {
	if !s.HasDeviceWork() {
		return DeviceWork{}, nil
	}
	return askDeviceWork(s, ctx, struct{}{})
}

var askDeviceWork = aboutTrace("device work", "Counting kernels", func(l *localTrace, ctx context.Context, q struct{}) (DeviceWork, error) {
	return kept(l, "device work", q, func() (DeviceWork, error) { return countDeviceWork(ctx, l.trace) })
})

func countDeviceWork(ctx context.Context, tr *trace.Trace) (all DeviceWork, _ error) {
	types := tr.TypesOf(trace.RoleKernel)
	kernels := tr.Select(func(t uint32) bool {
		return tr.Role(t) == trace.RoleKernel && producer.Lookup(&tr.Labels, t).Detail != producer.Graph
	})
	var mu sync.Mutex
	err := semantic.EachRow(ctx, tr.Count(trace.Thread), func(ctx context.Context, thread int) (err error) {
		var own DeviceWork
		switch {
		case tr.Kind(thread) != trace.DeviceStream:
		case len(types) > 0:
			err = own.addKernels(ctx, tr, thread, kernels)
		default:
			err = own.addKernelStates(ctx, tr, thread)
		}
		if err == nil {
			err = own.addLinks(ctx, tr, thread)
		}
		mu.Lock()
		defer mu.Unlock()
		all.Kernels += own.Kernels
		all.KernelTime += own.KernelTime * int64(tr.Unit)
		all.Launches += own.Launches
		all.Dependencies += own.Dependencies
		return err
	})
	return all, err
}

func (w *DeviceWork) addKernels(ctx context.Context, tr *trace.Trace, stream int, kernels trace.Selection) error {
	for edge, err := range tr.Slices(ctx, stream, kernels, func(uint32) trace.Nesting { return trace.Replacing }) {
		if err != nil {
			return err
		}
		if edge.Kind == trace.Leave || edge.Kind == trace.Abandon {
			w.Kernels++
			w.KernelTime += edge.Time - edge.Begin
		}
	}
	return nil
}

// addKernelStates serves the tracers that give their streams only states.
func (w *DeviceWork) addKernelStates(ctx context.Context, tr *trace.Trace, stream int) error {
	states := tr.States(ctx, stream, 0)
	for batch := states.Next(); batch != nil; batch = states.Next() {
		for _, s := range batch {
			if s.Value == producer.KernelState && s.End >= s.Begin {
				w.Kernels++
				w.KernelTime += s.End - s.Begin
			}
		}
	}
	return states.Err()
}

// addLinks counts the links that begin on a thread.
func (w *DeviceWork) addLinks(ctx context.Context, tr *trace.Trace, thread int) error {
	for batch, err := range tr.MessagesNear(ctx, thread, 0, math.MaxInt64) {
		if err != nil {
			return err
		}
		for i := range batch {
			m := &batch[i]
			switch kind := producer.LinkKind(&tr.Info, m); {
			case !m.Outgoing:
			case kind == trace.LinkLaunch:
				w.Launches++
			case kind == trace.LinkDependency:
				w.Dependencies++
			}
		}
	}
	return nil
}
