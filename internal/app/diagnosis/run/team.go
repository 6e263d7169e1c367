package run

import (
	"cmp"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/trace"
)

// A Team is the threads of a task that run its OpenMP regions.
type Team struct {
	Master  int
	Workers []int
	Regions []Fork // the outermost ones
}

// A Fork is one execution of a parallel region, or one thread's share of it.
type Fork struct {
	trace.Span
	Site Site // of the master as it forks, or of the share's function
}

// A teamBuilder gathers what ties the threads of one task together.
type teamBuilder struct {
	Team
	run     *Run
	members []*member

	unlocks    []moment
	taskEvents []moment // at which a task is created or ends, or a thread's function ends
}

// A member is one of those threads.
type member struct {
	thread int
	shares []Fork
	// meetings has a call of no length for each time that it leaves a barrier or a region.
	meetings []Call
	// starts has, for each region of a worker, the time from the fork until it starts.
	starts []trace.Span
}

// A moment is a time on a thread, or at a site.
type moment struct {
	time   int64
	thread int
	site   Site
}

// briefStay is the most nanoseconds that a runtime takes by itself to hand out
// a task or a free lock. A stay that is no longer is overhead, and no wait.
const briefStay = 10_000

func (b *teamBuilder) add(thread int) *member {
	m := &member{thread: thread}
	b.members = append(b.members, m)
	return m
}

// siteOfForkAt returns the master's site in the region that holds a time, or the root.
func (b *teamBuilder) siteOfForkAt(time int64) Site {
	i := sort.Search(len(b.Regions), func(i int) bool { return b.Regions[i].To >= time })
	if i < len(b.Regions) && b.Regions[i].From <= time {
		return b.Regions[i].Site
	}
	return 0
}

// paint gives a thread the activities that have no events: waiting for a region
// to begin, and for it to end. The master must have been read before.
func (b *teamBuilder) paint(m *member) {
	if len(m.shares) == 0 {
		return
	}
	t := &b.run.Threads[m.thread]
	master := &b.run.Threads[b.Master]
	isWorker := m.thread != b.Master
	if isWorker {
		b.Workers = append(b.Workers, m.thread)
		untraced := master.Stretches(b.run.Whole(), func(s *Step) bool { return s.Activity == Untraced })
		t.Paint(len(untraced), func(i int) trace.Span { return untraced[i] }, func(_ int, step *Step) {
			if step.Activity == Absent {
				step.Activity = Untraced
			}
		})
	}

	var patches []patch
	parkedSince := master.Life().From
	for _, region := range b.Regions {
		shares := beginningIn(m.shares, region.Span)
		if len(shares) == 0 {
			continue
		}
		if isWorker {
			patches = append(patches, patch{Span: trace.Span{From: parkedSince, To: shares[0].From}, activity: Parked})
			m.starts = append(m.starts, trace.Span{From: region.From, To: shares[0].From})
		}
		last := shares[len(shares)-1]
		// A worker may record the end of its share just after the master has gone on.
		parkedSince = max(region.To, last.To)
		patches = append(patches, patch{Span: trace.Span{From: last.To, To: parkedSince}, activity: Joining, site: last.Site})
		m.meetings = append(m.meetings, Call{Enter: parkedSince, Exit: parkedSince, Site: last.Site, Op: Join})
	}
	if isWorker {
		patches = append(patches, patch{Span: trace.Span{From: parkedSince, To: master.Life().To}, activity: Parked})
	}
	t.Paint(len(patches), func(i int) trace.Span { return patches[i].Span }, func(i int, step *Step) {
		if step.Activity == Absent || step.Activity == Scheduling || step.Activity == Blocked {
			step.Activity = patches[i].activity
			if !step.Enters {
				step.Site = patches[i].site
			}
		}
	})
}

func beginningIn(shares []Fork, s trace.Span) []Fork {
	first := sort.Search(len(shares), func(i int) bool { return shares[i].From >= s.From })
	end := sort.Search(len(shares), func(i int) bool { return shares[i].From >= s.To })
	return shares[first:max(first, end)]
}

// link returns the team's barriers and joins, and gives its other calls their needs.
func (b *teamBuilder) link() []Collective {
	collectives := b.meetings()
	inMeeting := map[Ref]bool{}
	for _, c := range collectives {
		for _, ref := range c.Calls {
			inMeeting[ref] = true
		}
	}
	byTime := func(a, b moment) int { return cmp.Compare(a.time, b.time) }
	slices.SortStableFunc(b.unlocks, byTime)
	slices.SortStableFunc(b.taskEvents, byTime)
	for _, m := range b.members {
		t := &b.run.Threads[m.thread]
		for i := range t.Calls {
			if t.Calls[i].Op.IsMPI() || inMeeting[Ref{Thread: int32(m.thread), Call: int32(i)}] {
				continue
			}
			if awaited, found := b.awaitedBy(m, &t.Calls[i]); found {
				from := Ref{Thread: int32(awaited.thread), Call: None}
				t.Needs = append(t.Needs, Need{Time: awaited.time, From: from, Call: int32(i), Pattern: t.Calls[i].Op.Pattern()})
			}
		}
	}
	return collectives
}

// meetings joins the n-th barrier of each member in a region, and their ends of it.
// A thread that runs tasks in a barrier arrives only when it has run its last.
func (b *teamBuilder) meetings() []Collective {
	type key struct {
		region, nth int
		op          Op
	}
	positions := map[key]int{}
	var collectives []Collective
	for _, m := range b.members {
		t := &b.run.Threads[m.thread]
		var previous key
		for _, meeting := range m.meetings {
			call := t.stayEndingAt(meeting.Exit, meeting.Op)
			k := key{op: meeting.Op, region: b.regionBefore(meeting.Exit)}
			if k.region == previous.region && k.op == previous.op {
				k.nth = previous.nth + 1
			}
			previous = k
			if call == None || k.region < 0 {
				continue
			}
			if _, known := positions[k]; !known {
				positions[k] = len(collectives)
				collectives = append(collectives, Collective{Op: k.op, Group: None})
			}
			c := &collectives[positions[k]]
			c.Calls = append(c.Calls, Ref{Thread: int32(m.thread), Call: call})
		}
	}
	return collectives
}

// regionBefore returns the position of the last region that begins before a time, or -1.
func (b *teamBuilder) regionBefore(time int64) int {
	return sort.Search(len(b.Regions), func(i int) bool { return b.Regions[i].From >= time }) - 1
}

func (t *Thread) stayEndingAt(time int64, op Op) int32 {
	for i := t.CallAfter(time - 1); i < len(t.Calls) && t.Calls[i].Exit == time; i++ {
		if t.Calls[i].Op == op {
			return int32(i)
		}
	}
	return None
}

// awaitedBy returns the moment of another thread that ends a stay. Its thread
// is None if the stay is a wait, and the trace does not say for whom.
func (b *teamBuilder) awaitedBy(m *member, c *Call) (awaited moment, waits bool) {
	isBrief := c.Span().Duration() <= b.run.ticks(briefStay)
	releases := b.taskEvents
	switch {
	case c.Op == Park:
		next := sort.Search(len(m.starts), func(i int) bool { return m.starts[i].To >= c.Exit })
		if next == len(m.starts) {
			return moment{time: c.Exit, thread: b.Master}, true
		}
		return moment{time: m.starts[next].From, thread: b.Master}, true
	case c.Op == Lock:
		releases = b.unlocks
	case isBrief:
		return moment{}, false
	}
	const maxOwnEvents = 8
	last := sort.Search(len(releases), func(i int) bool { return releases[i].time > c.Exit }) - 1
	for i := last; i >= max(0, last-maxOwnEvents) && releases[i].time > c.Enter; i-- {
		if releases[i].thread != m.thread {
			return releases[i], true
		}
	}
	return moment{time: c.Exit, thread: None}, !isBrief
}
