package run

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// Each node has a clock of its own, so a message may seem to arrive before it
// is sent. Messages and synchronizing collectives say which moments cannot come
// before which. Where the trace breaks that order, clocks are moved by the least
// that mends it: the trace gives no reason to move them further.

// A Clock is a correction of the times of one thread.
type Clock struct {
	Offset float64 // at time 0
	Drift  float64 // how much the offset grows in a unit of time
}

// Corrected returns the run's time for one of the trace.
func (c Clock) Corrected(recorded int64) int64 {
	return recorded + int64(math.Ceil(c.Offset+c.Drift*float64(recorded)))
}

// Recorded returns the trace's time for one of the run.
func (c Clock) Recorded(corrected int64) int64 {
	return max(0, corrected-int64(math.Ceil((c.Offset+c.Drift*float64(corrected))/(1+c.Drift))))
}

// RecordedSpan returns the trace's span for one of the run.
func (c Clock) RecordedSpan(s trace.Span) trace.Span {
	return trace.Span{From: c.Recorded(s.From), To: c.Recorded(s.To)}
}

const (
	// maxDrift is far more than any crystal is off by.
	maxDrift = 1e-3
	// clockWindows is the number of parts of the run whose offsets give the drift.
	clockWindows = 8
)

// A precedence says that a moment of one thread cannot come after one of another.
type precedence struct {
	cause, effect moment
}

// A clockFit has one clock for each node, or for each task.
type clockFit struct {
	run     *linker
	clockOf []int // by thread
	clocks  []Clock
}

// leastShifts returns by how much each clock must go forward to keep some bounds.
// Bounds that contradict one another end in a compromise.
func (f *clockFit) leastShifts(bounds bounds, applies func(bound) bool) []int64 {
	const maxPasses = 32
	keys := slices.SortedFunc(maps.Keys(bounds), func(a, b bound) int {
		return slices.Compare([]int{a.cause, a.effect, a.window}, []int{b.cause, b.effect, b.window})
	})
	keys = slices.DeleteFunc(keys, func(b bound) bool { return !applies(b) })
	shifts := make([]int64, len(f.clocks))
	for pass, moved := 0, true; moved && pass < maxPasses; pass++ {
		moved = false
		for _, b := range keys {
			if least := shifts[b.cause] + bounds[b]; least > shifts[b.effect] {
				shifts[b.effect] = least
				moved = true
			}
		}
	}
	return shifts
}

// fitOffsets takes several rounds, as the last member of a collective may change with the clocks.
func (f *clockFit) fitOffsets(ctx context.Context) error {
	const maxRounds = 4
	for range maxRounds {
		bounds, err := f.bounds(ctx)
		if err != nil {
			return err
		}
		shifts := f.leastShifts(bounds, func(bound) bool { return true })
		if slices.Max(shifts) == 0 {
			break
		}
		usual := slices.Sorted(slices.Values(shifts))[(len(shifts)-1)/2] // Most clocks stay as they are.
		for i, shift := range shifts {
			f.clocks[i].Offset += float64(shift - usual)
		}
	}
	return nil
}

// fitDrifts lays a line through the offsets that each part of the run needs.
func (f *clockFit) fitDrifts(ctx context.Context) error {
	bounds, err := f.bounds(ctx)
	if err != nil {
		return err
	}
	times := make([][]float64, len(f.clocks))
	offsets := make([][]float64, len(f.clocks))
	for window := range clockWindows {
		shifts := f.leastShifts(bounds, func(b bound) bool { return b.window == window })
		isBound := make([]bool, len(f.clocks))
		for b := range bounds {
			isBound[b.effect] = isBound[b.effect] || b.window == window
		}
		for i, shift := range shifts {
			if isBound[i] {
				times[i] = append(times[i], (float64(window)+0.5)/clockWindows*float64(f.run.End))
				offsets[i] = append(offsets[i], float64(shift-shifts[0]))
			}
		}
	}
	for i := range f.clocks {
		if len(times[i]) < 2 {
			continue
		}
		offset, drift := stat.LinearRegression(times[i], offsets[i], nil, false)
		if clock := &f.clocks[i]; math.Abs(clock.Drift+drift) <= maxDrift {
			clock.Offset += offset
			clock.Drift += drift
		}
	}
	return nil
}

// newClockFit starts with no correction, and with a clock for each row of a level.
func (l *linker) newClockFit(level trace.Level) *clockFit {
	r := l.Run
	f := &clockFit{run: l, clockOf: make([]int, len(r.Threads)), clocks: make([]Clock, r.Count(level))}
	for thread := range r.Threads {
		f.clockOf[thread] = r.Threads[thread].Task
		if level == trace.Node {
			f.clockOf[thread] = r.TaskNode[r.Threads[thread].Task]
		}
	}
	return f
}

// fit fits the clocks, and returns by how much all precedences are then still broken.
func (f *clockFit) fit(ctx context.Context, driftRounds int) (left int64, _ error) {
	for range driftRounds {
		if err := f.fitDrifts(ctx); err != nil {
			return 0, err
		}
	}
	if err := f.fitOffsets(ctx); err != nil {
		return 0, err
	}
	v, err := f.violations(ctx, anyPrecedence)
	return v.total, err
}

// correctClocks moves all times of the run, and those of some calls that are in
// no collective yet, if that mends nearly all that is out of order.
func (l *linker) correctClocks(ctx context.Context, calls *paged.List[Member]) (wereInStep bool, _ error) {
	uncorrected := l.newClockFit(trace.Task)
	before, err := uncorrected.violations(ctx, anyPrecedence)
	if err != nil || before.count == 0 {
		return true, err
	}
	level, err := l.clockLevel(ctx, uncorrected)
	if err != nil {
		return false, err
	}
	least := before.total / 10
	var best *clockFit
	for _, driftRounds := range []int{0, 3} {
		fit := l.newClockFit(level)
		left, err := fit.fit(ctx, driftRounds)
		if err != nil {
			return false, err
		}
		if left < least || left == 0 {
			best = fit
			least = left
		}
		if left == 0 {
			break
		}
	}
	if best == nil {
		return false, nil
	}
	l.Gaps.ClocksByNode = level == trace.Node
	*calls = best.moveMembers(*calls)
	return false, l.applyClocks(ctx, best)
}

// clockLevel returns the level of nodes if the trace has some, and nothing is
// out of order within one. Otherwise each task has a clock.
func (l *linker) clockLevel(ctx context.Context, uncorrected *clockFit) (trace.Level, error) {
	nodes := l.Count(trace.Node)
	if nodes < 2 || slices.ContainsFunc(l.TaskNode, func(node int) bool { return node < 0 || node >= nodes }) {
		return trace.Task, nil
	}
	nodeOf := func(m moment) int { return l.TaskNode[l.Threads[m.thread].Task] }
	withinNodes, err := uncorrected.violations(ctx, func(p precedence) bool { return nodeOf(p.cause) == nodeOf(p.effect) })
	if withinNodes.count > 0 {
		return trace.Task, err
	}
	return trace.Node, err
}

// move corrects a time of a thread, and returns by how much.
func (f *clockFit) move(thread int, time *int64) (shift int64) {
	corrected := min(max(0, f.corrected(moment{time: *time, thread: thread})), f.run.End)
	shift = max(corrected-*time, *time-corrected)
	*time = corrected
	return shift
}

func (f *clockFit) moveMembers(members paged.List[Member]) paged.List[Member] {
	return paged.Copy(f.run.Scratch, members, func(_ int, m *Member) {
		f.move(int(m.Thread), &m.Enter)
		f.move(int(m.Thread), &m.Exit)
	})
}

// moveThread corrects all times of a thread, and returns the most by which it moved one of its own.
func (f *clockFit) moveThread(thread int) (most int64) {
	move := func(time *int64) { most = max(most, f.move(thread, time)) }
	stores := f.run.Stores
	t := &f.run.Threads[thread]
	t.Clock = f.clocks[f.clockOf[thread]]
	if t.Clock != (Clock{}) && t.Steps.Len() > 0 {
		t.Steps = paged.Copy(stores.Scratch, t.Steps, func(_ int, s *Step) { move(&s.Time) })
		t.life = trace.Span{From: t.Steps.At(0).Time, To: t.Steps.Last().Time}
		t.Calls = paged.Copy(stores.Scratch, t.Calls, func(_ int, c *Call) {
			move(&c.Enter)
			move(&c.Exit)
		})
		t.Iterations = paged.Copy(stores.Kept, t.Iterations, func(_ int, time *int64) { move(time) })
		if t.LoopEnd != 0 {
			move(&t.LoopEnd)
		}
	}
	t.Needs = paged.Copy(stores.Scratch, t.Needs, func(_ int, need *Need) {
		if need.From == None {
			move(&need.Time)
		} else {
			f.move(int(need.From), &need.Time)
		}
	})
	return most
}

func (l *linker) applyClocks(ctx context.Context, f *clockFit) error {
	shifts := make([]int64, len(l.Threads))
	err := semantic.EachRow(ctx, len(l.Threads), func(_ context.Context, thread int) error {
		shifts[thread] = f.moveThread(thread)
		return nil
	})
	if err != nil {
		return err
	}
	l.Gaps.ClockShift = slices.Max(shifts)
	for i := range l.matched {
		l.matched[i].Members = f.moveMembers(l.matched[i].Members)
	}
	for i := range l.Teams {
		team := &l.Teams[i]
		team.Regions = paged.Copy(l.Kept, team.Regions, func(_ int, region *Fork) {
			f.move(team.Master, &region.From)
			f.move(team.Master, &region.To)
		})
	}
	return nil
}

// countViolations notes what is still out of order.
func (l *linker) countViolations(ctx context.Context) error {
	left, err := l.newClockFit(trace.Task).violations(ctx, anyPrecedence)
	l.Gaps.Violations = left.count
	l.Gaps.Skew = left.worst
	return err
}
