package rewrite

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/prvlens/prvlens/trace"
)

// Shift adds to the times of each object of a level, from thread to workload,
// its entry of shifts. Each end of a message moves with its own thread. A time
// that would be negative becomes 0, and clipped tells whether any did.
func Shift(ctx context.Context, tr *trace.Trace, path string, level trace.Level, shifts []int64) (clipped bool, err error) {
	count := tr.Count(level)
	if len(shifts) < count {
		return false, fmt.Errorf("there are %d shifts for the %d objects at %v level", len(shifts), count, level)
	}
	byThread := make([]int64, tr.Count(trace.Thread))
	for thread := range byThread {
		byThread[thread] = shifts[tr.Containing(trace.Thread, thread, level)]
	}
	var anyClipped atomic.Bool
	move := func(time *int64, thread int) {
		*time += byThread[thread]
		if *time < 0 {
			*time = 0
			anyClipped.Store(true)
		}
	}
	edit := editFunc(func(r *record) bool {
		move(&r.time, r.thread)
		switch m := r.message; r.kind {
		case stateKind:
			endsBeforeZero := r.end+byThread[r.thread] < 0
			move(&r.end, r.thread)
			return !endsBeforeZero
		case messageKind:
			move(&m.PhysicalSend, r.thread)
			move(&m.LogicalRecv, int(m.To))
			move(&m.PhysicalRecv, int(m.To))
		}
		return true
	})
	j := newToolJob(tr)
	j.info.End = max(0, tr.End+slices.Max(shifts))
	j.editor = func(int) editor { return edit }
	err = j.write(ctx, path)
	return anyClipped.Load(), err
}
