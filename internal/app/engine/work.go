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
	// Launches counts the links from calls to their work. A .prv file writes them as messages.
	Launches int64 `json:"launches"`
}

// deviceWork reads no records of a trace without streams.
func (s *Snapshot) deviceWork(ctx context.Context) (DeviceWork, error) {
	if !producer.HasStreams(&s.Info.Objects) {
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
		if tr.Kind(thread) != trace.DeviceStream {
			return nil
		}
		var own DeviceWork
		if len(types) > 0 {
			err = own.addKernels(ctx, tr, thread, kernels)
		} else {
			err = own.addKernelStates(ctx, tr, thread)
		}
		if err == nil {
			err = own.addLaunches(ctx, tr, thread)
		}
		mu.Lock()
		defer mu.Unlock()
		all.Kernels += own.Kernels
		all.KernelTime += own.KernelTime * int64(tr.Unit)
		all.Launches += own.Launches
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

// addLaunches counts the launches that a stream has an end of. One between two streams counts at its receiver.
func (w *DeviceWork) addLaunches(ctx context.Context, tr *trace.Trace, stream int) error {
	for batch, err := range tr.MessagesNear(ctx, stream, 0, math.MaxInt64) {
		if err != nil {
			return err
		}
		for i := range batch {
			m := &batch[i]
			isCountedThere := m.Outgoing && tr.Kind(int(m.To)) == trace.DeviceStream
			if !isCountedThere && producer.LinkKind(&tr.Info, m) == trace.LinkLaunch {
				w.Launches++
			}
		}
	}
	return nil
}
