package run

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A host is a thread that calls the runtime of a GPU.
type host struct {
	thread int
	calls  paged.List[deviceCall]
	near   int // where the last search in calls ended
}

// callAt returns the last call that begins by a time, or nil.
func (h *host) callAt(time int64) *deviceCall {
	h.near = h.calls.SearchNear(time+1, h.near)
	if h.near == 0 {
		return nil
	}
	return h.calls.At(h.near - 1)
}

// launchOf returns the moment at which a call has handed a work to the device. A call
// that copies may itself wait for that copy, so its entry counts. Any other may first have to load the kernel.
func (h *host) launchOf(c *deviceCall, w *work) moment {
	launch := moment{time: min(c.To, w.From), thread: h.thread, site: c.site}
	if w.activity == Copying {
		launch.time = min(c.From, w.From)
	}
	return launch
}

// A launchFinder finds the launch of one work after another, on one stream.
type launchFinder struct {
	run   *Run
	hosts []host
	links *trace.Cursor[trace.Point]
	batch []trace.Point
	// infers is set if the stream has no links at all.
	infers bool
}

func newLaunchFinder(ctx context.Context, r *Run, stream int, hosts []host) *launchFinder {
	f := &launchFinder{run: r, hosts: hosts, links: r.trace.Points(ctx, stream, 0, trace.PhysicalRecv)}
	f.batch = f.links.Next()
	f.infers = f.batch == nil && !r.IsCapture // What a capture lacks was launched before it began.
	return f
}

// find returns the launch of the next work. Its thread is None if the trace does not have it.
func (f *launchFinder) find(w *work) moment {
	if f.infers {
		return f.infer(w)
	}
	link, found := f.takeLink(w)
	if !found {
		return moment{thread: None}
	}
	for i := range f.hosts {
		h := &f.hosts[i]
		if h.thread != link.thread {
			continue
		}
		if c := h.callAt(link.time); c != nil && link.time <= c.To {
			return h.launchOf(c, w)
		}
		return moment{time: min(link.time, w.From), thread: link.thread}
	}
	return moment{thread: None}
}

// takeLink returns where the link to a work starts, and moves past it. Tracers end it at the work's begin or near that.
func (f *launchFinder) takeLink(w *work) (start moment, found bool) {
	for len(f.batch) > 0 && f.batch[0].Time < max(w.To, w.From+1) {
		point := f.batch[0]
		start = moment{time: point.Message.LogicalSend, thread: int(point.Message.From)}
		found = true
		f.batch = f.batch[1:]
		if len(f.batch) == 0 {
			f.batch = f.links.Next()
		}
		if point.Time >= w.From {
			break
		}
	}
	return start, found
}

// infer takes the last call before a work for its launch. The real one cannot be later. It says nothing of the call path.
func (f *launchFinder) infer(w *work) moment {
	const maxWaits = 4 // that may lie between a launch and its work
	launch := moment{thread: None}
	for i := range f.hosts {
		h := &f.hosts[i]
		c := h.callAt(w.From)
		for skipped := 0; c != nil && c.detail == producer.AwaitsDevice && skipped < maxWaits; skipped++ {
			c = h.callAt(c.From - 1)
		}
		if c == nil {
			continue
		}
		if own := h.launchOf(c, w); launch.thread == None || own.time > launch.time {
			launch = moment{time: own.time, thread: own.thread}
		}
	}
	return launch
}
