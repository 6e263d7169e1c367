package run

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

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
	run     *Run
	clockOf []int // by thread
	clocks  []Clock
}

// violations sums up by how much effects come before their causes.
type violations struct {
	count        int
	total, worst int64
}

func (f *clockFit) corrected(m moment) int64 { return f.clocks[f.clockOf[m.thread]].Corrected(m.time) }

// eachPrecedence visits those that matter with the clocks as they are.
func (f *clockFit) eachPrecedence(visit func(precedence)) {
	r := f.run
	for thread := range r.Threads {
		t := &r.Threads[thread]
		for _, need := range t.Needs {
			call := &t.Calls[need.Call]
			if need.IsMessage || need.Pattern == LateReceiver && call.Op == SyncSend {
				visit(precedence{cause: moment{time: need.Time, thread: int(need.From.Thread)}, effect: moment{time: call.Exit, thread: thread}})
			}
		}
	}
	for i := range r.Collectives {
		c := &r.Collectives[i]
		if c.Group == None || !r.Meets(c) {
			continue
		}
		entry := func(ref Ref) moment { return moment{time: r.Call(ref).Enter, thread: int(ref.Thread)} }
		last := entry(c.Calls[0])
		for _, ref := range c.Calls {
			if f.corrected(entry(ref)) > f.corrected(last) {
				last = entry(ref)
			}
		}
		for _, ref := range c.Calls {
			visit(precedence{cause: last, effect: moment{time: r.Call(ref).Exit, thread: int(ref.Thread)}})
		}
	}
}

func (f *clockFit) violations(counts func(p precedence) bool) violations {
	var v violations
	f.eachPrecedence(func(p precedence) {
		if early := f.corrected(p.cause) - f.corrected(p.effect); early > 0 && counts(p) {
			v.count++
			v.total += early
			v.worst = max(v.worst, early)
		}
	})
	return v
}

func anyPrecedence(precedence) bool { return true }

// A bound is the least by which one clock must be moved more than another, in one part of the run.
type bound struct{ cause, effect, window int }

// bounds returns the tightest ones, with the clocks as they are.
func (f *clockFit) bounds() map[bound]int64 {
	bounds := map[bound]int64{}
	f.eachPrecedence(func(p precedence) {
		key := bound{cause: f.clockOf[p.cause.thread], effect: f.clockOf[p.effect.thread]}
		key.window = int(float64(p.effect.time) / float64(f.run.End+1) * clockWindows)
		early := f.corrected(p.cause) - f.corrected(p.effect)
		if known, found := bounds[key]; key.cause != key.effect && (!found || early > known) {
			bounds[key] = early
		}
	})
	return bounds
}

// leastShifts returns by how much each clock must go forward to keep some bounds.
// Bounds that contradict one another end in a compromise.
func (f *clockFit) leastShifts(bounds map[bound]int64, applies func(bound) bool) []int64 {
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
func (f *clockFit) fitOffsets() {
	const maxRounds = 4
	for range maxRounds {
		shifts := f.leastShifts(f.bounds(), func(bound) bool { return true })
		if slices.Max(shifts) == 0 {
			return
		}
		usual := slices.Sorted(slices.Values(shifts))[(len(shifts)-1)/2] // Most clocks stay as they are.
		for i, shift := range shifts {
			f.clocks[i].Offset += float64(shift - usual)
		}
	}
}

// fitDrifts lays a line through the offsets that each part of the run needs.
func (f *clockFit) fitDrifts() {
	bounds := f.bounds()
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
}

// newClockFit starts with no correction, and with a clock for each row of a level.
func (r *Run) newClockFit(level trace.Level) *clockFit {
	f := &clockFit{run: r, clockOf: make([]int, len(r.Threads)), clocks: make([]Clock, r.Count(level))}
	for thread := range r.Threads {
		f.clockOf[thread] = r.Threads[thread].Task
		if level == trace.Node {
			f.clockOf[thread] = r.TaskNode[r.Threads[thread].Task]
		}
	}
	return f
}

// correctClocks moves all times of the run, if that mends nearly all that is out of order.
func (r *Run) correctClocks(ctx context.Context) error {
	best := r.newClockFit(trace.Task)
	before := best.violations(anyPrecedence)
	if before.count == 0 {
		return nil
	}
	level := trace.Task
	if r.nodesShareClocks(best) {
		level = trace.Node
	}
	least := before.total / 10
	found := false
	for _, driftRounds := range []int{0, 3} {
		fit := r.newClockFit(level)
		for range driftRounds {
			fit.fitDrifts()
		}
		fit.fitOffsets()
		if left := fit.violations(anyPrecedence).total; left < least || left == 0 {
			best = fit
			least = left
			found = true
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if found && least == 0 {
			break
		}
	}
	if found {
		r.Gaps.ClocksByNode = level == trace.Node
		r.applyClocks(best)
	}
	return nil
}

// nodesShareClocks reports whether the trace has nodes, and nothing is out of order within one.
func (r *Run) nodesShareClocks(uncorrected *clockFit) bool {
	nodes := r.Count(trace.Node)
	if nodes < 2 || slices.ContainsFunc(r.TaskNode, func(node int) bool { return node < 0 || node >= nodes }) {
		return false
	}
	nodeOf := func(m moment) int { return r.TaskNode[r.Threads[m.thread].Task] }
	return uncorrected.violations(func(p precedence) bool { return nodeOf(p.cause) == nodeOf(p.effect) }).count == 0
}

func (r *Run) applyClocks(f *clockFit) {
	move := func(thread int, time *int64) {
		corrected := min(max(0, f.corrected(moment{time: *time, thread: thread})), r.End)
		r.Gaps.ClockShift = max(r.Gaps.ClockShift, corrected-*time, *time-corrected)
		*time = corrected
	}
	for thread := range r.Threads {
		t := &r.Threads[thread]
		t.Clock = f.clocks[f.clockOf[thread]]
		for i := range t.Steps {
			move(thread, &t.Steps[i].Time)
		}
		for i := range t.Calls {
			move(thread, &t.Calls[i].Enter)
			move(thread, &t.Calls[i].Exit)
		}
		for i := range t.Needs {
			need := &t.Needs[i]
			if need.From.Thread == None {
				move(thread, &need.Time)
			} else {
				move(int(need.From.Thread), &need.Time)
			}
		}
		for i := range t.Iterations {
			move(thread, &t.Iterations[i])
		}
		if t.LoopEnd != 0 {
			move(thread, &t.LoopEnd)
		}
	}
	for _, team := range r.Teams {
		for i := range team.Regions {
			move(team.Master, &team.Regions[i].From)
			move(team.Master, &team.Regions[i].To)
		}
	}
}

// countViolations notes what is still out of order.
func (r *Run) countViolations() {
	left := r.newClockFit(trace.Task).violations(anyPrecedence)
	r.Gaps.Violations = left.count
	r.Gaps.Skew = left.worst
}
