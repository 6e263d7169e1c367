package run

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/trace"
)

// tracerNotes has the time in MPI that the tracer summed up instead of
// recording each call: that of tests that fail, and all of it in burst mode.
type tracerNotes struct {
	firstMiss map[uint32]int64 // by the type that counts failed tests, while they go on
	polls     []summedTime

	inBurstMode bool
	burstModes  []trace.Span
	lastSum     int64 // the time of the previous sum of time in MPI
	mpiSums     []summedTime
	callers     []moment // the sites at which bursts end
}

// A summedTime is some time in MPI, somewhere in a span.
type summedTime struct {
	trace.Span
	time int64
}

func (r *reader) markTracer(edge *trace.Edge, detail producer.Detail) {
	notes := &r.tracer
	switch detail {
	case producer.FailedPolls:
		r.markPolls(edge)
	case producer.BurstMode:
		if !notes.inBurstMode {
			notes.inBurstMode = true
			notes.burstModes = append(notes.burstModes, trace.Span{From: edge.Time, To: r.run.End})
			notes.lastSum = edge.Time
			r.gaps.BurstMode = true
		}
	case producer.DetailedMode:
		if notes.inBurstMode {
			notes.inBurstMode = false
			notes.burstModes[len(notes.burstModes)-1].To = edge.Time
		}
	case producer.TimeInMPI:
		// A sum of nothing may come before the true one of the same time.
		if notes.inBurstMode && (edge.Value > 0 || edge.Time > notes.lastSum) {
			notes.addMPISum(edge.Time, r.run.ticks(edge.Value))
		}
	case producer.CallerLevel:
		site := r.sites.ofStack(r.top().site, unrecordedCall, edge.Arguments, producer.CallerLevel)
		notes.callers = append(notes.callers, moment{time: edge.Time, site: site})
	}
}

// unrecordedCall is the name of the calls between two bursts.
const unrecordedCall = "MPI"

func (n *tracerNotes) addMPISum(time, sum int64) {
	if last := len(n.mpiSums) - 1; last >= 0 && n.mpiSums[last].To == time {
		n.mpiSums[last].time += sum
		return
	}
	n.mpiSums = append(n.mpiSums, summedTime{Span: trace.Span{From: n.lastSum, To: time}, time: sum})
	n.lastSum = time
}

func (r *reader) markPolls(edge *trace.Edge) {
	notes := &r.tracer
	if edge.Value == 0 {
		if notes.firstMiss == nil {
			notes.firstMiss = map[uint32]int64{}
		}
		notes.firstMiss[edge.Type] = edge.Time
		return
	}
	poll := summedTime{Span: trace.Span{From: notes.firstMiss[edge.Type], To: edge.Time}}
	notes.firstMiss = nil
	for _, e := range edge.Arguments {
		if r.meaningOf(e.Type).Detail == producer.TimeInPolls {
			poll.time += r.run.ticks(e.Value)
		}
	}
	if last := len(notes.polls) - 1; last >= 0 {
		poll.From = max(poll.From, notes.polls[last].To)
	}
	if poll.time == 0 {
		r.gaps.UntimedPolls += edge.Value
	}
	notes.polls = append(notes.polls, poll)
}

// lastPart returns the end of a sum's span that holds its time, counting only some steps.
// The trace does not say where in the span the time was spent.
func (t *Thread) lastPart(sum summedTime, counts func(Activity) bool) trace.Span {
	part := trace.Span{From: sum.To, To: sum.To}
	left := sum.time
	for i := t.StepAt(sum.To - 1); left > 0 && part.From > sum.From; i-- {
		var step Step // Before its first step, a thread is absent.
		if i >= 0 {
			step = t.Steps[i]
		}
		begin := max(step.Time, sum.From)
		if counts(step.Activity) {
			begin = max(begin, part.From-left)
			left -= part.From - begin
		}
		part.From = begin
	}
	return part
}

// paintPolls takes the time of failed tests out of the computation that they show as.
func (r *reader) paintPolls() {
	t := r.thread
	parts := make([]trace.Span, len(r.tracer.polls))
	for i, poll := range r.tracer.polls {
		parts[i] = t.lastPart(poll, Activity.IsUseful)
	}
	t.Paint(len(parts), func(i int) trace.Span { return parts[i] }, func(i int, step *Step) {
		if step.Activity != Computing {
			return
		}
		step.Activity = MPIPolling
		if success := t.recordedCallAt(parts[i].To, true); success != None && !step.Enters {
			step.Site = t.Calls[success].Site
		}
	})
}

// paintBurstGaps sorts the time between bursts into MPI, and bursts too short to be recorded.
func (r *reader) paintBurstGaps() {
	t := r.thread
	notes := &r.tracer
	if len(notes.burstModes) == 0 {
		return
	}
	if len(notes.mpiSums) == 0 {
		life := t.Life()
		t.Paint(len(notes.burstModes), func(i int) trace.Span { return notes.burstModes[i].Clip(life) }, func(_ int, step *Step) {
			if step.Activity == Absent {
				step.Activity = MPIUnrecorded
			}
		})
	}
	isBurstOrGap := func(a Activity) bool { return a == Absent || a == Computing }
	var parts []patch
	for _, sum := range notes.mpiSums {
		sum.time -= t.Time(sum.Span, Activity.IsMPI)
		inMPI := t.lastPart(sum, isBurstOrGap)
		parts = append(parts,
			patch{Span: trace.Span{From: sum.From, To: inMPI.From}, activity: Computing},
			patch{Span: inMPI, activity: MPIUnrecorded})
	}
	t.Paint(len(parts), func(i int) trace.Span { return parts[i].Span }, func(i int, step *Step) {
		if isBurstOrGap(step.Activity) {
			step.Activity = parts[i].activity
		}
	})
	r.placeBurstGaps()
}

// placeBurstGaps gives each gap the callers that were recorded last before it.
func (r *reader) placeBurstGaps() {
	callers := r.tracer.callers
	site := r.sites.ofStack(0, unrecordedCall, nil, producer.CallerLevel)
	previous := Absent
	for i := range r.thread.Steps {
		step := &r.thread.Steps[i]
		for ; len(callers) > 0 && callers[0].time <= step.Time; callers = callers[1:] {
			site = callers[0].site
		}
		if step.Activity == MPIUnrecorded {
			step.Site = site
			step.Enters = previous != MPIUnrecorded
		}
		previous = step.Activity
	}
}

// linkBurstGaps finds whom a rank waits for in burst mode, which records no
// partners. That is a rank which comes to MPI late, and leaves together with it.
func (r *Run) linkBurstGaps() {
	const maxCandidates = 64
	var gaps []Ref
	for thread := range r.Threads {
		for i := range r.Threads[thread].Calls {
			if r.Threads[thread].Calls[i].Op == BurstGap {
				gaps = append(gaps, Ref{Thread: int32(thread), Call: int32(i)})
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b Ref) int { return cmp.Compare(r.Call(a).Enter, r.Call(b).Enter) })
	for position, ref := range gaps {
		gap := r.Call(ref)
		length := gap.Span().Duration()
		last := r.lastToEnter(gaps, gap.Exit)
		for i := last; i > max(position, last-maxCandidates); i-- {
			late := r.Call(gaps[i])
			leavesTogether := max(late.Exit-gap.Exit, gap.Exit-late.Exit) <= length/10
			if leavesTogether && late.Span().Duration() < length/2 {
				waiter := &r.Threads[ref.Thread]
				waiter.Needs = append(waiter.Needs, Need{Time: late.Enter, From: gaps[i], Call: ref.Call, Pattern: BurstWait})
				break
			}
		}
	}
}
