package run

import (
	"context"
	"math"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A reader turns the records of one thread after another into steps and calls.
type reader struct {
	*source
	threadState
	sites *sites
	kinds map[trace.Slice]callKind // by type and value
	// These have the calls to a GPU and the collectives of other libraries than MPI, likewise.
	deviceCallKinds map[trace.Slice]deviceCallKind
	collectiveKinds map[trace.Slice]producer.CollectiveKind
	// recent spares most events a look-up in the map of meanings.
	recent [256]knownType
}

type knownType struct {
	eventType uint32
	meaning   *producer.Type
}

// A threadState is how far a reader has come in its thread.
type threadState struct {
	thread   *Thread
	team     *teamBuilder
	member   *member
	isMaster bool
	gaps     *Gaps

	// draft has the lists that are needed only until the thread has been read.
	draft      *paged.Store
	steps      stepBuilder
	calls      paged.Builder[Call]
	iterations paged.Builder[int64]

	changes stateChanges
	state   Activity
	stack   []frame // the root, and one for each open slice

	inCall       bool // the last of the calls is open
	callActivity Activity
	collective   Call // of a library other than MPI, while the thread is in it
	inLock       bool
	openRegions  int

	doing      Step // the last step, before samples refined it
	sampled    bool // that step has had a sample
	lastSample int64
	hasSamples bool

	hasFunctions bool // the program's own are instrumented
	tracer       tracerNotes
}

// A frame is what holds inside an open slice.
type frame struct {
	site Site
	// construct is the activity that the slice stands for, or Absent if the state tells.
	construct    Activity
	inTask       bool
	inShare      bool // of a parallel region
	inDeviceCall bool
	// detail is that of the slice itself, and NoDetail for one that is passed over.
	detail producer.Detail
}

func newReader(s *source) *reader {
	r := &reader{
		source: s, kinds: map[trace.Slice]callKind{},
		deviceCallKinds: map[trace.Slice]deviceCallKind{}, collectiveKinds: map[trace.Slice]producer.CollectiveKind{},
	}
	r.sites = newSites(&s.run.Labels, s.tree, r.meaningOf)
	return r
}

func (r *reader) meaningOf(eventType uint32) *producer.Type {
	const goldenRatio = 0x9e3779b1 // spreads neighbouring numbers over the slots
	slot := &r.recent[eventType*goldenRatio>>24]
	if slot.meaning == nil || slot.eventType != eventType {
		*slot = knownType{eventType: eventType, meaning: r.meanings[eventType]}
	}
	return slot.meaning
}

// nestingOf also has the innermost level of a sample reported, and in burst mode that of the callers.
func (r *reader) nestingOf(eventType uint32) trace.Nesting {
	meaning := r.meaningOf(eventType)
	isStack := meaning.Role == trace.RoleSample || meaning.Role == trace.RoleCaller && r.tracer.inBurstMode
	if isStack && meaning.Level == 0 {
		return trace.Instant
	}
	return meaning.Nesting
}

const edgesPerReport = 1 << 14

func (r *reader) read(ctx context.Context, team *teamBuilder, m *member) error {
	thread := m.thread
	draft := r.run.Scratch.Scratch()
	defer draft.Close()
	r.threadState = threadState{
		thread: &r.run.Threads[thread], team: team, member: m, isMaster: thread == team.Master,
		gaps: &m.gaps, stack: []frame{{}},
		draft: draft, steps: newStepBuilder(draft), tracer: newTracerNotes(draft),
		calls: paged.NewBuilder[Call](r.run.Scratch), iterations: paged.NewBuilder[int64](r.run.Kept),
	}
	stop := r.changes.start(r.states.Bursts(ctx, thread, 0, r.run.End))
	defer stop()
	span := r.task.Span(r.taskThreads, 0, r.run.End)
	edges := 0
	var lastEvent int64
	for edge, err := range r.run.trace.Slices(ctx, thread, r.events, r.nestingOf) {
		if err != nil {
			return err
		}
		if edge.Kind == trace.Abandon && edge.Arguments == nil {
			break // The trace has ended, and finish knows when this thread did.
		}
		lastEvent = edge.Time
		r.applyStates(edge.Time)
		r.apply(edge)
		edges++
		if edges%edgesPerReport == 0 {
			span.Reach(edge.Time)
		}
	}
	r.applyStates(math.MaxInt64 - 1)
	if r.changes.err != nil {
		return r.changes.err
	}
	r.finish(lastEvent)
	span.Reach(r.run.End)
	return nil
}

func (r *reader) hasStates() bool { return r.changes.any }

// applyStates applies the changes of state up to a time.
func (r *reader) applyStates(time int64) {
	for r.changes.time <= time {
		r.state = r.changes.activity
		r.step(r.changes.time, false)
		r.changes.advance()
	}
}

func (r *reader) top() *frame { return &r.stack[len(r.stack)-1] }

// activity weighs the thread's state against the slices that it is in.
func (r *reader) activity() Activity {
	top := r.top()
	switch {
	case top.construct == Flushing:
		return Flushing
	case r.inCall:
		return r.callActivity
	case r.inLock:
		return Locking
	case top.construct == InBarrier && r.state == Computing,
		top.construct == InTaskWait && (r.state == Computing || r.state == Scheduling):
		return r.state // A thread may run and create tasks while it waits.
	case top.construct != Absent:
		return top.construct
	case r.run.TaskRuntime:
		if top.inTask && (r.state == Computing || !r.hasStates()) {
			return Computing
		}
		return Absent
	case !r.hasStates():
		r.gaps.NoStates = true
		return Computing
	case r.state == Absent && len(r.stack) > 1 && !r.tracer.inBurstMode:
		return Other
	case r.state == Scheduling && r.isMaster && r.openRegions == 0 && r.team.forks.Len() > 0:
		return Computing // Extrae may leave a master in the state of its last fork.
	}
	return r.state
}

// step notes what the thread does from a time on.
func (r *reader) step(time int64, enters bool) {
	now := Step{Site: r.top().site, Activity: r.activity()}
	if r.inCall {
		now.Site = r.calls.Last().Site
	}
	if now == r.doing && !enters {
		return
	}
	r.doing = now
	r.sampled = false
	now.Time = time
	now.Enters = enters
	r.steps.add(now)
}

// finish ends what is still open: a call with the trace, as the thread may be
// stuck in it, and functions with the thread's last activity. It then adds
// what the records only imply.
func (r *reader) finish(lastEvent int64) {
	end := r.run.End
	switch {
	case r.inCall:
		open := r.calls.Last()
		open.Exit = end
		open.Open = true
		r.gaps.OpenCalls++
	case !r.hasStates():
		end = lastEvent
	case r.state == Absent:
		end = max(lastEvent, r.changes.previous)
	}
	for _, open := range r.stack {
		if open.detail == producer.UserFunction {
			r.gaps.NeverLeft++
		}
	}
	if r.doing != (Step{}) {
		r.steps.add(Step{Time: end})
	}

	r.thread.Calls = r.calls.List()
	r.thread.Iterations = r.iterations.List()
	r.thread.setSteps(&r.steps)
	r.paintPolls()
	r.paintBurstGaps()
	r.team.paint(r.member, r.draft)
	r.spreadSamples()
	r.nameRegions()
	r.addStays()
}
