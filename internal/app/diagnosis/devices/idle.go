package devices

import (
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

// addIdle gives each moment of a gap to what the next work was waiting for then.
func (w *sweep) addIdle(g gap) {
	part := g.Clip(w.span)
	if part.Duration() == 0 {
		return
	}
	before := w.times
	if w.tallies != nil {
		w.explain(g, part)
	}
	explained := int64(0)
	for share := LateLaunch; share < NumShares; share++ {
		time := w.times[share] - before[share]
		explained += time
		if time > part.Duration()/2 {
			w.tallies[share].addInstance(w.streamOf(g), part)
			w.tallies[share].NextWork += g.nextLength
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
		last = w.Threads[w.gpu.Streams[0]].Principal // After the last work, the host goes on alone.
	}
	isSmall := g.next != run.None && g.Duration()*int64(w.Unit) <= smallGap && g.nextLength*int64(w.Unit) <= smallKernel
	onHost, onDevice := LateLaunch, Latency
	if isSmall {
		onHost, onDevice = SmallKernels, SmallKernels
	}
	var sync *waits.Wait
	for leg := range w.Chain(last, part) {
		isHost := w.Kind(leg.Thread) == trace.HostThread
		if isHost && sync == nil {
			sync = w.syncBefore(leg.Thread, g)
		}
		if sync != nil {
			onHost = Synchronisation
		}
		for step, time := range w.Threads[leg.Thread].During(leg.Span) {
			share := causeOnHost(step, onHost)
			if !isHost {
				share = causeOnDevice(step, w.waitsForOtherStream(g, leg), onDevice)
			}
			if share == NotShown {
				continue
			}
			w.times[share] += time.Duration()
			w.charge(share, leg.Thread, step, time)
			if share == Synchronisation {
				w.tallies[share].addSync(sync.Site, time.Duration())
			}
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

// waitsForOtherStream reports whether a leg on a stream takes over from another stream, and not from a launch.
func (w *sweep) waitsForOtherStream(g gap, leg waits.Leg) bool {
	return leg.Thread != g.next || leg.From == g.From && w.lastStream != run.None && w.lastStream != g.next
}

func causeOnHost(step *run.Step, usual Share) Share {
	switch {
	case step.Activity.Communicates():
		return HostCommunication
	case step.Activity == run.Absent || step.Share() == run.Tracing:
		return NotShown
	}
	return usual
}

func causeOnDevice(step *run.Step, waitsForOtherStream bool, usual Share) Share {
	switch {
	case step.Activity == run.Absent || step.Activity == run.Queued && step.Unexplained:
		return NotShown
	case waitsForOtherStream:
		return OtherStream
	}
	return usual
}
