package devices

import (
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A sweep goes over the steps of all streams of one device, in time order.
type sweep struct {
	*waits.Analysis
	gpu  *run.GPU
	span trace.Span
	// traced is the time in which the trace would show the device's work.
	traced    trace.Span
	principal int

	streams []*stream
	next    minheap.Heap[*stream] // by the time of each one's next step
	working []*stream
	// idleSince is when the last work ended, and lastStream the thread that had it, or None.
	idleSince  int64
	lastStream int

	use   Use // in the trace's unit
	times [NumShares]int64
	// losses and tallies are nil if only the times are wanted.
	losses  *Losses
	tallies *[NumShares]Loss
}

// A stream is how far a sweep has come in one.
type stream struct {
	thread int
	steps  paged.Cursor[run.Step]
	step   run.Step
}

func isWork(step *run.Step) bool { return step.Activity != run.Queued && step.Activity != run.Absent }

func newSweep(a *waits.Analysis, gpu *run.GPU, s, traced trace.Span, losses *Losses) *sweep {
	w := &sweep{Analysis: a, gpu: gpu, span: s, idleSince: s.From, lastStream: run.None, losses: losses}
	if losses != nil {
		w.tallies = new([NumShares]Loss)
	}
	w.principal = principalOf(a.Run, gpu)
	w.traced = traced
	for _, thread := range gpu.Streams {
		t := &a.Threads[thread]
		own := &stream{thread: thread, steps: t.Steps.From(max(0, t.StepAt(s.From)))}
		w.streams = append(w.streams, own)
		w.queue(own)
	}
	return w
}

func (w *sweep) queue(s *stream) {
	if step := s.steps.Peek(); step != nil {
		w.next.Push(step.Time, int64(s.thread), s)
	}
}

// run goes on beyond the span while the device is idle, since the next work tells why it is.
func (w *sweep) run() Use {
	now := w.span.From
	for w.next.Len() > 0 && (now < w.span.To || len(w.working) == 0) {
		s := w.next.Pop().Value
		time := max(now, s.steps.Peek().Time)
		w.addBusy(trace.Span{From: now, To: time}.Clip(w.span))
		now = time
		w.advance(s, now)
	}
	if len(w.working) == 0 {
		w.addGap(gap{Span: trace.Span{From: w.idleSince, To: math.MaxInt64}, next: run.None})
	}
	return w.finish()
}

// advance takes a stream to its next step.
func (w *sweep) advance(s *stream, now int64) {
	wasWorking := isWork(&s.step)
	s.step = *s.steps.Peek()
	s.steps.Drop()
	w.queue(s)
	switch {
	case isWork(&s.step) == wasWorking:
	case wasWorking:
		w.working = slices.DeleteFunc(w.working, func(other *stream) bool { return other == s })
		w.idleSince = now
		w.lastStream = s.thread
	default:
		if len(w.working) == 0 {
			w.addGap(gap{Span: trace.Span{From: w.idleSince, To: now}, next: s.thread, nextLength: s.steps.Peek().Time - s.step.Time})
		}
		w.working = append(w.working, s)
	}
}

func shareOf(step *run.Step) Share {
	switch {
	case step.Wait != run.NoWait:
		return Waiting
	case step.Activity == run.InDeviceCollective:
		return Communicating
	case step.Activity == run.Copying:
		return Copying
	}
	return Computing
}

// addBusy counts a span in which no stream changes what it does.
func (w *sweep) addBusy(s trace.Span) {
	time := s.Duration()
	if time == 0 || len(w.working) == 0 {
		return
	}
	var does [NumShares]bool
	inGraph := false
	first := w.working[0]
	for _, stream := range w.working {
		does[shareOf(&stream.step)] = true
		inGraph = inGraph || stream.step.Activity == run.InGraph
		if shareOf(&stream.step) < shareOf(&first.step) {
			first = stream
		}
	}
	addIf := func(applies bool, sum *int64) {
		if applies {
			*sum += time
		}
	}
	communicates := does[Communicating] || does[Waiting]
	w.use.Busy += time
	addIf(does[Computing], &w.use.Compute)
	addIf(communicates, &w.use.Communication)
	addIf(does[Copying], &w.use.Copy)
	addIf(does[Computing] && communicates, &w.use.Overlap)
	addIf(does[Waiting], &w.use.Waiting)
	addIf(inGraph, &w.use.Graph)

	share := shareOf(&first.step)
	if w.tallies == nil || share == Computing || share == Waiting {
		w.times[share] += time
		return
	}
	w.charge(share, first.thread, &first.step, s)
	w.tallies[share].addInstance(first.thread, s)
}

func (w *sweep) finish() Use {
	use := w.use
	use.Rank = w.RankOfTask(w.gpu.Task)
	use.Device = w.gpu.Number
	use.Idle = w.span.Duration() - use.Busy - w.times[NotTraced]
	for _, time := range []*int64{&use.Busy, &use.Compute, &use.Communication, &use.Copy, &use.Overlap, &use.Waiting, &use.Graph, &use.Idle} {
		*time *= int64(w.Unit)
	}
	for share, time := range w.times {
		use.Time[share] = float64(time) / float64(max(1, w.span.Duration()))
	}
	if w.losses != nil {
		w.losses.add(w.principal, w.tallies, w.use.Busy-w.times[Waiting])
	}
	return use
}
