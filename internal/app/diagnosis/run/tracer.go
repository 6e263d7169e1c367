package run

import (
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// tracerNotes has the time in MPI that the tracer summed up instead of
// recording each call: that of tests that fail, and all of it in burst mode.
type tracerNotes struct {
	firstMiss map[uint32]int64 // by the type that counts failed tests, while they go on
	polls     paged.Builder[summedTime]

	inBurstMode bool
	burstModes  []trace.Span
	lastSum     int64 // the time of the previous sum of time in MPI
	mpiSums     paged.Builder[summedTime]
	callers     paged.Builder[moment] // the sites at which bursts end
}

func newTracerNotes(s *paged.Store) tracerNotes {
	return tracerNotes{polls: paged.NewBuilder[summedTime](s), mpiSums: paged.NewBuilder[summedTime](s), callers: paged.NewBuilder[moment](s)}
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
	case producer.Summing:
		r.markSumming(edge)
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
		notes.callers.Add(moment{time: edge.Time, site: site})
	}
}

// markSumming keeps one span for all totals. MPI_Init and MPI_Finalize, which may lie within it, are recorded as they were.
func (r *reader) markSumming(edge *trace.Edge) {
	summed := &r.thread.Summed
	switch {
	case edge.Value == 0:
		summed.To = edge.Time
	case summed.To == 0:
		*summed = trace.Span{From: edge.Time, To: r.run.End}
	default:
		summed.To = r.run.End
	}
	r.gaps.Summed = true
}

// unrecordedCall is the name of the calls between two bursts.
const unrecordedCall = "MPI"

func (n *tracerNotes) addMPISum(time, sum int64) {
	if last := n.mpiSums.Last(); last != nil && last.To == time {
		last.time += sum
		return
	}
	n.mpiSums.Add(summedTime{Span: trace.Span{From: n.lastSum, To: time}, time: sum})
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
	if last := notes.polls.Last(); last != nil {
		poll.From = max(poll.From, last.To)
	}
	if poll.time == 0 {
		r.gaps.UntimedPolls += edge.Value
	}
	notes.polls.Add(poll)
}

// lastPart returns the end of a sum's span that holds its time, counting only some steps.
// The trace does not say where in the span the time was spent.
func (t *Thread) lastPart(sum summedTime, counts func(Activity) bool) trace.Span {
	part := trace.Span{From: sum.To, To: sum.To}
	left := sum.time
	for i := t.StepAt(sum.To - 1); left > 0 && part.From > sum.From; i-- {
		var step Step // Before its first step, a thread is absent.
		if i >= 0 {
			step = *t.Steps.At(i)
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
	polls := r.tracer.polls.List()
	if polls.Len() == 0 {
		return
	}
	p := t.newPainter(r.draft)
	var near int32
	for _, poll := range polls.All() {
		part := t.lastPart(*poll, Activity.IsUseful)
		success := t.recordedCallAt(part.To, true, &near)
		p.paint(part, func(step *Step) {
			if step.Activity != Computing {
				return
			}
			step.Activity = MPIPolling
			if success != None && !step.Enters {
				step.Site = t.Calls.At(success).Site
			}
		})
	}
	p.Finish()
}

// paintBurstGaps sorts the time between bursts into MPI, and bursts too short to be recorded.
func (r *reader) paintBurstGaps() {
	t := r.thread
	notes := &r.tracer
	if len(notes.burstModes) == 0 {
		return
	}
	sums := notes.mpiSums.List()
	p := t.newPainter(r.draft)
	repaint := func(s trace.Span, was func(Activity) bool, becomes Activity) {
		p.paint(s, func(step *Step) {
			if was(step.Activity) {
				step.Activity = becomes
			}
		})
	}
	if sums.Len() == 0 {
		for _, mode := range notes.burstModes {
			repaint(mode.Clip(t.Life()), func(a Activity) bool { return a == Absent }, MPIUnrecorded)
		}
	}
	isBurstOrGap := func(a Activity) bool { return a == Absent || a == Computing }
	for _, recorded := range sums.All() {
		sum := *recorded
		sum.time -= t.Time(sum.Span, Activity.IsMPI)
		inMPI := t.lastPart(sum, isBurstOrGap)
		repaint(trace.Span{From: sum.From, To: inMPI.From}, isBurstOrGap, Computing)
		repaint(inMPI, isBurstOrGap, MPIUnrecorded)
	}
	p.Finish()
	r.placeBurstGaps()
}

// placeBurstGaps gives each gap the callers that were recorded last before it.
func (r *reader) placeBurstGaps() {
	callers := r.tracer.callers.List().From(0)
	site := r.sites.ofStack(0, unrecordedCall, nil, producer.CallerLevel)
	previous := Absent
	r.thread.Steps = paged.Copy(r.draft, r.thread.Steps, func(_ int, step *Step) {
		for caller := callers.Peek(); caller != nil && caller.time <= step.Time; caller = callers.Peek() {
			site = caller.site
			callers.Drop()
		}
		if step.Activity == MPIUnrecorded {
			step.Site = site
			step.Enters = previous != MPIUnrecorded
		}
		previous = step.Activity
	})
}

// linkBurstGaps finds whom a rank waits for in burst mode, which records no
// partners. That is a rank which comes to MPI late, and leaves together with it.
func (l *linker) linkBurstGaps() {
	const maxCandidates = 64
	sorter := paged.NewSorter[Member](l.Scratch, nil)
	for thread := range l.Threads {
		if !l.Threads[thread].makes(BurstGap) {
			continue
		}
		for i, c := range l.Threads[thread].Calls.All() {
			if c.Op == BurstGap {
				sorter.Add(Member{Call: *c, Thread: int32(thread), Position: int32(i)})
			}
		}
	}
	gaps := sorter.List(l.Scratch)
	for position, gap := range gaps.All() {
		length := gap.Span().Duration()
		last := gaps.SearchNear(gap.Exit+1, position) - 1
		for i := last; i > max(position, last-maxCandidates); i-- {
			late := gaps.At(i)
			leavesTogether := max(late.Exit-gap.Exit, gap.Exit-late.Exit) <= length/10
			if leavesTogether && late.Span().Duration() < length/2 {
				l.newNeeds[gap.Thread].Add(Need{Call: int64(gap.Position), Time: late.Enter, From: late.Thread, Pattern: BurstWait})
				break
			}
		}
	}
}
