package run

import (
	"slices"

	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// link returns the team's barriers and joins, and gives its other calls their needs.
func (b *teamBuilder) link() Collectives {
	unlocks, taskEvents := paged.NewSorter[moment](b.run.Scratch, nil), paged.NewSorter[moment](b.run.Scratch, nil)
	arrivals := paged.NewSorter[arrival](b.run.Scratch, nil)
	inMeeting := make([]bitSet, len(b.members))
	for i, m := range b.members {
		if m.isWorker {
			b.Workers = append(b.Workers, m.thread)
		}
		unlocks.AddAll(m.unlocks.List())
		taskEvents.AddAll(m.taskEvents.List())
		inMeeting[i] = newBitSet(b.run.Threads[m.thread].Calls.Len())
		b.addArrivals(arrivals, m.thread, m.barriers, inMeeting[i])
		b.addArrivals(arrivals, m.thread, m.joins, inMeeting[i])
	}
	b.unlocks = unlocks.List(b.run.Scratch)
	b.taskEvents = taskEvents.List(b.run.Scratch)
	for i, m := range b.members {
		b.linkStays(m, inMeeting[i])
	}
	return b.meetings(arrivals)
}

// An arrival is the call of one member in a barrier or a join.
type arrival struct {
	meeting int64 // the same for all members
	Member
}

// addArrivals numbers the n-th barrier of each member in a region alike, and their ends of it.
// A thread that runs tasks in a barrier arrives only when it has run its last.
func (b *teamBuilder) addArrivals(arrivals *paged.Sorter[arrival], thread int, exits paged.List[Call], inMeeting bitSet) {
	t := &b.run.Threads[thread]
	previousRegion, nth := None, 0
	for _, exit := range exits.All() {
		region := b.Regions.SearchNear(exit.Exit, previousRegion) - 1 // the last that begins before
		nth++
		if region != previousRegion {
			nth = 0
		}
		previousRegion = region
		call := t.stayEndingAt(exit.Exit, exit.Op)
		if call == None || region < 0 {
			continue
		}
		meeting := int64(region)<<32 | int64(nth)
		if exit.Op == Join {
			meeting |= 1 << 31
		}
		inMeeting.add(call)
		arrivals.Add(arrival{meeting: meeting, Member: Member{Call: *t.Calls.At(call), Thread: int32(thread), Position: int32(call)}})
	}
}

func (b *teamBuilder) meetings(arrivals *paged.Sorter[arrival]) Collectives {
	meetings := newCollectivesBuilder(b.run.Scratch)
	c := Collective{Group: None}
	var current int64
	for a := range arrivals.Sorted() {
		if a.meeting != current {
			meetings.add(&c)
			c.Calls = c.Calls[:0]
		}
		current = a.meeting
		c.Op = a.Op
		c.Calls = append(c.Calls, a.Member)
	}
	meetings.add(&c)
	return meetings.finish()
}

func (t *Thread) stayEndingAt(time int64, op Op) int {
	for i := t.CallAfter(time - 1); i < t.Calls.Len() && t.Calls.At(i).Exit == time; i++ {
		if t.Calls.At(i).Op == op {
			return i
		}
	}
	return None
}

var teamStays = []Op{TeamBarrier, Join, TaskWait, Lock, Park, Block}

// linkStays gives their needs to a member's stays that are in no meeting.
func (b *teamBuilder) linkStays(m *member, inMeeting bitSet) {
	t := &b.run.Threads[m.thread]
	if !t.makes(teamStays...) {
		return
	}
	for i, c := range t.Calls.All() {
		if !slices.Contains(teamStays, c.Op) || inMeeting.has(i) {
			continue
		}
		if awaited, found := b.awaitedBy(m, c); found {
			b.run.newNeeds[m.thread].Add(Need{Call: int64(i), Time: awaited.time, From: int32(awaited.thread), Pattern: c.Op.Pattern()})
		}
	}
}

// awaitedBy returns the moment of another thread that ends a stay. Its thread
// is None if the stay is a wait, and the trace does not say for whom.
func (b *teamBuilder) awaitedBy(m *member, c *Call) (awaited moment, waits bool) {
	isBrief := c.Span().Duration() <= b.run.ticks(briefStay)
	releases := b.taskEvents
	switch {
	case c.Op == Park:
		next := m.starts.Search(c.Exit)
		if next == m.starts.Len() {
			return moment{time: c.Exit, thread: b.Master}, true
		}
		return moment{time: m.starts.At(next).fork, thread: b.Master}, true
	case c.Op == Lock:
		releases = b.unlocks
	case isBrief:
		return moment{}, false
	}
	const maxOwnEvents = 8
	last := releases.Search(c.Exit+1) - 1
	for i := last; i >= max(0, last-maxOwnEvents) && releases.At(i).time > c.Enter; i-- {
		if release := releases.At(i); release.thread != m.thread {
			return *release, true
		}
	}
	return moment{time: c.Exit, thread: None}, !isBrief
}
