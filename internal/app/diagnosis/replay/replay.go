// Package replay says how long a span of a run would take if something were
// different. Computation keeps its length unless it is erased, and a call lasts
// until what it depends on has happened.
//
// Calls are replayed in the real order of their exits, and each depends only on
// what had really happened by then. So a replay cannot deadlock, whatever the
// clocks say or a cut has lost, and it never outlasts the run.
//
// That order jumps from thread to thread at every call, and with thousands of
// threads nearly all the time would go to waiting for memory. So the replay goes a
// scene at a time. All that a call's own thread decides is worked out first, a thread
// at a time on all cores, as a cue. One core then plays the sorted cues, while the
// others prepare the next scene. Several changes go side by side, each in a lane.
package replay

import (
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// A Change is what is different in a replay.
type Change struct {
	// IdealNetwork makes MPI's calls cost nothing but their dependencies.
	IdealNetwork bool
	// Erased, unless nil, has spans that take no time.
	Erased *Erased
	// Dropped is a pattern whose waits hold nobody back, or NoWait.
	Dropped run.Pattern
}

// MaxChanges is the most that one pass replays.
const MaxChanges = 6

// lanes has a time for each change, and a laneSet has a bit for each.
type (
	lanes   [MaxChanges]int64
	laneSet uint8
)

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

// raise raises the times of some lanes to at least those of other.
func (l *lanes) raise(in laneSet, other *lanes) {
	for lane := range l {
		if in.has(lane) {
			l[lane] = max(l[lane], other[lane])
		}
	}
}

// A setting is what all parts of a replay know.
type setting struct {
	*waits.Analysis
	span       trace.Span
	all, ideal laneSet
	keeping    [run.NumPatterns]laneSet // those that do not drop a pattern
}

func newSetting(a *waits.Analysis, s trace.Span, changes []Change) *setting {
	x := &setting{Analysis: a, span: s}
	for lane, change := range changes {
		x.all |= 1 << lane
		if change.IdealNetwork {
			x.ideal |= 1 << lane
		}
		for p := range run.NumPatterns {
			if p != change.Dropped {
				x.keeping[p] |= 1 << lane
			}
		}
	}
	return x
}

// Lengths returns how long a span would take after each of some changes.
func Lengths(ctx context.Context, a *waits.Analysis, s trace.Span, changes ...Change) ([]int64, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	ctx = progress.Doing(ctx, "Replaying the run")
	x := newSetting(a, s, changes)
	prompters := make([]prompter, len(a.Threads))
	st := newStage(x)
	err := semantic.EachRow(ctx, len(prompters), func(_ context.Context, thread int) error {
		erased := erasuresOf(a, thread, s, changes)
		st.start(thread, prompters[thread].start(x, thread, erased), erased)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := perform(ctx, prompters, st); err != nil {
		return nil, err
	}
	lengths := st.lengths()
	return lengths[:len(changes)], nil
}

// perform prepares and plays all scenes. Two take turns.
func perform(ctx context.Context, prompters []prompter, st *stage) error {
	task := progress.Start(ctx)
	defer task.End()
	ends := sceneEnds(st.setting)
	free, prepared := make(chan *scene, 2), make(chan *scene, 2)
	free <- new(scene)
	free <- new(scene)
	workers, ctx := panics.WithContext(ctx)
	workers.Go(func() error {
		defer close(prepared)
		for _, end := range ends {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case next := <-free:
				if err := next.prepare(ctx, prompters, end); err != nil {
					return err
				}
				prepared <- next
			}
		}
		return nil
	})
	workers.Go(func() error {
		for next := range prepared {
			st.play(next)
			task.Add(1 / float64(len(ends)))
			free <- next
		}
		return nil
	})
	return workers.Wait()
}

// sceneEnds cuts the span into scenes of up to about 100,000 calls.
func sceneEnds(x *setting) (ends []int64) {
	const scenesPerSlab = 16
	for _, slab := range x.Slabs(x.span) {
		for i := range int64(scenesPerSlab) {
			ends = append(ends, slab.To-slab.Duration()/scenesPerSlab*(scenesPerSlab-1-i))
		}
	}
	return slices.Compact(ends)
}
