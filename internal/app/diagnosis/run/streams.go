package run

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A stream is a thread like any other. Before each work it makes a call that
// needs the launch, and perhaps the end of another stream's work. A host's call
// that synchronizes needs the end of the last work. So waits, the critical path
// and the replay cross between host and device, and know nothing of either.

const (
	// launchLatency is the most nanoseconds that a free stream usually takes to start a work.
	launchLatency = 20_000
	// wakeLatency is the most nanoseconds from the end of a work until what waits for it goes on.
	wakeLatency = 50_000
)

// A workEnd is the end of a work on any stream of a task.
type workEnd struct {
	time, begin int64
	stream      int32
	isCopy      bool
}

// A deviceLinker ties the streams of one task to its hosts and to one another.
type deviceLinker struct {
	*reader
	hosts []host
	ends  paged.List[workEnd]
	near  int // where the last search in ends ended
}

// readStreams gives the streams of a task their steps, calls and needs, and its hosts their needs for those.
func (s *source) readStreams(ctx context.Context, team *teamBuilder, streams []int, gaps *Gaps) error {
	if len(streams) == 0 {
		return nil
	}
	d := &deviceLinker{reader: s.takeReader()}
	defer s.returnReader(d.reader)
	draft := s.run.Scratch.Scratch()
	defer draft.Close()
	for _, m := range team.members {
		d.hosts = append(d.hosts, host{thread: m.thread, calls: m.deviceCalls.List()})
	}

	works := make([]paged.List[work], len(streams))
	ends := paged.NewSorter[workEnd](draft, nil)
	for i, stream := range streams {
		var err error
		works[i], err = d.readWorks(ctx, stream, draft)
		if err != nil {
			return err
		}
		for _, w := range works[i].All() {
			ends.Add(workEnd{time: w.To, begin: w.From, stream: int32(stream), isCopy: w.activity == Copying})
		}
	}
	d.ends = ends.List(draft)

	for i, stream := range streams {
		launches := newLaunchFinder(ctx, s.run.Run, stream, d.hosts)
		d.linkStream(stream, works[i], launches)
		if err := launches.links.Err(); err != nil {
			return err
		}
		gaps.InferredLaunches = gaps.InferredLaunches || launches.infers && works[i].Len() > 0
	}
	for i := range d.hosts {
		d.linkSyncs(&d.hosts[i])
	}
	return nil
}

func (d *deviceLinker) linkStream(stream int, works paged.List[work], launches *launchFinder) {
	t := &d.run.Threads[stream]
	steps := newStepBuilder(d.run.Scratch)
	calls := paged.NewBuilder[Call](d.run.Scratch)
	needs := &d.run.newNeeds[stream]
	var free int64 // the end of the last work
	for _, w := range works.All() {
		launch := launches.find(w)
		site := d.sites.ofWork(launch.site, w)
		queue := int64(calls.Len())
		calls.Add(Call{Enter: free, Exit: w.From, Site: site, Op: Queue, Collective: None})
		if launch.thread != None {
			needs.Add(Need{Call: queue, Time: launch.time, From: int32(launch.thread), Pattern: LaunchWait})
		}
		if other := d.otherStreamBefore(w.From, max(free, launch.time)); other != nil {
			needs.Add(Need{Call: queue, Time: other.time, From: other.stream, Pattern: StreamWait})
		}
		if w.activity == InDeviceCollective {
			calls.Add(Call{Enter: w.From, Exit: w.To, Site: site, Op: DeviceCollective, Collective: None, communicator: w.communicator, kind: w.kind})
			t.ops |= 1 << DeviceCollective
		}

		if free < w.From {
			steps.add(Step{Time: free, Site: site, Activity: Queued, Unexplained: launch.thread == None})
		}
		steps.add(Step{Time: w.From, Site: site, Activity: w.activity, Enters: true})
		t.activities |= 1 << w.activity
		free = w.To
	}
	if works.Len() > 0 {
		steps.add(Step{Time: free})
	}
	t.setSteps(&steps)
	t.Calls = calls.List()
	d.run.explained[stream] = newBitSet(t.Calls.Len())
}

// lastEndBy returns the last end of any work up to a time, or nil.
func (d *deviceLinker) lastEndBy(time int64) *workEnd {
	d.near = d.ends.SearchNear(time+1, d.near)
	if d.near == 0 {
		return nil
	}
	return d.ends.At(d.near - 1)
}

// otherStreamBefore returns the end that a work has waited for, or nil. The trace does not record that. It
// shows in a work that begins long after it was ready, and just after another has ended.
func (d *deviceLinker) otherStreamBefore(begin, ready int64) *workEnd {
	if begin-ready <= d.run.ticks(launchLatency) {
		return nil
	}
	end := d.lastEndBy(begin)
	if end == nil || end.time <= ready || end.begin >= begin || begin-end.time > d.run.ticks(wakeLatency) {
		return nil
	}
	return end
}

// linkSyncs gives each of a host's calls that waits for the device the need for the last work that has ended.
func (d *deviceLinker) linkSyncs(h *host) {
	for i, c := range d.run.Threads[h.thread].Calls.All() {
		if c.Op != DeviceSync {
			continue
		}
		end := d.lastEndBy(c.Exit)
		if end != nil && d.waitsFor(h.callAt(c.Enter), c.Span(), end) {
			d.run.newNeeds[h.thread].Add(Need{Call: int64(i), Time: end.time, From: end.stream, Pattern: DeviceWait})
		}
	}
}

// waitsFor reports whether a call depends on the last work that ends before its exit. One
// that need not wait does so if it returns just after that, and has not launched that kernel itself.
func (d *deviceLinker) waitsFor(c *deviceCall, s trace.Span, end *workEnd) bool {
	if c.awaitsWork() {
		return true
	}
	isOwnCopy := c.detail == producer.StartsCopy && end.isCopy
	return s.To-end.time <= max(d.run.ticks(wakeLatency), s.Duration()/20) && (end.begin < s.From || isOwnCopy)
}
