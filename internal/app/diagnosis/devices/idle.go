package devices

import (
	"cmp"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/trace"
)

// A device that is idle for at most smallGap nanoseconds, before a work of at
// most smallKernel, runs its kernels faster than any host can launch them.
const smallGap, smallKernel = 250_000, 50_000

// A gap is a time in which no stream of a device works.
type gap struct {
	trace.Span
	// next is the stream whose work ends it, or None, and nextLength how long that work takes.
	next       int
	nextLength int64
}

func (w *sweep) isBrief(g gap) bool {
	return g.next != run.None && g.Duration()*int64(w.Unit) <= smallGap
}

// addGap splits a gap into idle time and time that is not traced.
func (w *sweep) addGap(g gap) {
	inSpan := g.Clip(w.span)
	rest := inSpan.Clip(w.traced)
	w.times[NotTraced] += inSpan.Duration() - rest.Duration()
	for off := range w.Threads[w.principal].Untraced(rest) {
		w.addIdle(g, trace.Span{From: rest.From, To: off.From})
		w.times[NotTraced] += off.Duration()
		rest.From = off.To
	}
	w.addIdle(g, rest)
}

// addIdle gives each moment in a part of a gap to what the next work was waiting for then.
func (w *sweep) addIdle(g gap, part trace.Span) {
	if part.Duration() == 0 {
		return
	}
	before := w.times
	if w.tallies != nil {
		w.explain(g, part)
	}
	explained := int64(0)
	for share := LateLaunch; share.IsIdle(); share++ {
		time := w.times[share] - before[share]
		explained += time
		if time > part.Duration()/2 {
			w.tallies[share].addInstance(w.streamOf(g), part)
			w.tallies[share].NextWork += g.nextLength
			w.tallies[share].MostInOneGap = max(w.tallies[share].MostInOneGap, time)
		}
	}
	w.times[NotShown] += part.Duration() - explained
}

// streamOf returns the row on which a gap is best seen.
func (w *sweep) streamOf(g gap) int {
	switch {
	case g.next != run.None:
		return g.next
	case w.lastStream != run.None:
		return w.lastStream
	}
	return w.gpu.Streams[0]
}

func (w *sweep) explain(g gap, part trace.Span) {
	last := g.next
	if last == run.None {
		last = w.principal // After the last work, the host goes on alone.
	}
	onHost, onDevice := LateLaunch, Latency
	if w.isBrief(g) && g.nextLength*int64(w.Unit) <= smallKernel {
		onHost, onDevice = SmallKernels, SmallKernels
	}
	var sync *waits.Wait
	host := run.None // the last one that the chain has passed through
	if w.Kind(last) == trace.HostThread {
		host = last
	}
	for leg := range w.Chain(last, part) {
		switch {
		case w.Kind(leg.Thread) == trace.HostThread:
			host = leg.Thread
			sync = cmp.Or(sync, w.syncBefore(host, g))
			w.chargeHost(leg, onHost, sync)
		case host != run.None:
			w.chargeOtherDevice(g, host, leg)
		default:
			w.chargeStream(g, leg, onDevice)
		}
	}
}

// chargeHost charges what a host does. sync is the wait that has let the device run dry, or nil.
func (w *sweep) chargeHost(leg waits.Leg, usual Share, sync *waits.Wait) {
	for step, part := range w.Threads[leg.Thread].During(leg.Span) {
		switch {
		case step.Activity == run.Absent || step.Share() == run.Tracing:
		case step.Activity.Communicates():
			w.charge(HostCommunication, leg.Thread, step, part)
		case sync != nil:
			w.charge(Synchronisation, leg.Thread, step, part)
			w.tallies[Synchronisation].addSync(sync.Site, part.Duration())
		default:
			w.charge(usual, leg.Thread, step, part)
		}
	}
}

// chargeOtherDevice charges the time in which the host waits for another of its devices.
func (w *sweep) chargeOtherDevice(g gap, host int, leg waits.Leg) {
	for step, part := range w.Threads[host].During(leg.Span) {
		if g.next == run.None {
			w.charge(LateLaunch, leg.Thread, step, part)
			continue
		}
		w.charge(Synchronisation, leg.Thread, step, part)
		w.tallies[Synchronisation].addSync(step.Site, part.Duration())
	}
}

// chargeStream charges the time after a work's launch.
func (w *sweep) chargeStream(g gap, leg waits.Leg, usual Share) {
	takesOver := leg.From == g.From && w.isBrief(g) && w.lastStream != run.None && w.lastStream != g.next
	if usual != SmallKernels && (takesOver || leg.Thread != g.next) {
		usual = OtherStream
	}
	for step, part := range w.Threads[leg.Thread].During(leg.Span) {
		lacksLaunch := step.Activity == run.Queued && step.Unexplained
		if step.Activity != run.Absent && !lacksLaunch {
			w.charge(usual, leg.Thread, step, part)
			w.eraseOnNextStreams(usual, part)
		}
	}
}

// eraseOnNextStreams takes idle time out of the replay of the other streams that are about
// to work. An order among streams does not show in so short a wait, so they would keep that time.
func (w *sweep) eraseOnNextStreams(share Share, idle trace.Span) {
	for _, s := range w.streams {
		if s.step.Activity == run.Queued && (s.steps.Peek().Time-idle.From)*int64(w.Unit) <= smallGap {
			w.losses.Of[share].Erased.Add(s.thread, idle)
		}
	}
}

// syncBefore returns the wait of a host for the work before a gap, if it takes longer
// than the gap. Had the host gone on meanwhile, the next work would have been ready.
func (w *sweep) syncBefore(host int, g gap) *waits.Wait {
	if g.next == run.None {
		return nil
	}
	for _, wait := range w.Within(host, trace.Span{From: g.From - 1, To: g.From}) {
		if wait.Pattern == run.DeviceWait && wait.Duration() >= g.Duration() {
			return new(*wait)
		}
	}
	return nil
}
