package diagnosis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/trace"
)

// The diagnosis offers its results as events of these types, so that any
// timeline, table or formula can use them. Saved cfgs keep the numbers.
const (
	WaitType     = 98000001 // a pattern from the begin of each wait, and 0 from its end
	CriticalType = 98000002 // 1 while a thread is on the critical path
)

// Describe returns a trace's description with those types, if its threads can
// be seen to wait.
func Describe(info *trace.Info) *trace.Info {
	if !run.CanWait(info) || slices.Contains(info.EventTypes, WaitType) || slices.Contains(info.EventTypes, CriticalType) {
		return info
	}
	patterns := map[int64]string{}
	for p := range run.NumPatterns {
		patterns[int64(p)] = p.String()
	}
	described := *info
	described.EventTypes = slices.Sorted(slices.Values(append(slices.Clip(info.EventTypes), WaitType, CriticalType)))
	described.Labels.Types = map[uint32]trace.EventType{}
	maps.Copy(described.Labels.Types, info.Labels.Types)
	described.Labels.Types[WaitType] = trace.EventType{Label: "Wait state", Values: patterns}
	described.Labels.Types[CriticalType] = trace.EventType{Label: "Critical path", Values: map[int64]string{0: "Off the critical path", 1: "On the critical path"}}
	return &described
}

// Annotated returns the trace with those events.
func (a *Analysis) Annotated(ctx context.Context) (*trace.Trace, error) {
	const stage = 1 << 14
	builder := store.NewBuilder(new(store.Memory), len(a.Threads), stage)
	w := builder.NewWriter()
	legs := make([][]run.Span, len(a.Threads))
	for _, leg := range a.Critical {
		legs[leg.Thread] = append(legs[leg.Thread], leg.Span)
	}
	for thread := range a.Threads {
		mark := func(eventType, value int64, s run.Span) {
			w.Events(thread, 0, s.From, []int64{eventType, value})
			w.Events(thread, 0, s.To, []int64{eventType, 0})
		}
		waits, path := a.Waits[thread], legs[thread]
		for len(waits)+len(path) > 0 {
			if len(path) == 0 || len(waits) > 0 && waits[0].From < path[0].From {
				mark(WaitType, int64(waits[0].Pattern), waits[0].Span)
				waits = waits[1:]
			} else {
				mark(CriticalType, 1, path[0])
				path = path[1:]
			}
		}
		w.Stage()
		if err := cmp.Or(w.Flush(), ctx.Err()); err != nil {
			return nil, err
		}
	}
	events, err := builder.Snapshot()
	if err != nil {
		return nil, err
	}
	return a.trace.With(*Describe(a.Info), events), nil
}
