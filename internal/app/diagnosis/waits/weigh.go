package waits

import (
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

const (
	// lookBack is the most steps of a thread that one wait is blamed on. Without a
	// bound, threads that seldom meet would take quadratic time.
	lookBack = 2000
	// maxMeetings is how many of a thread's last meetings are searched for another thread.
	maxMeetings = 32
)

// codesOf maps each site to one that stands for all with its path and region. Two threads
// that run the same code from different lines then compare as equal.
func codesOf(tree *run.Tree) []run.Site {
	type code struct {
		path      run.Path
		region    run.RegionID
		isSampled bool
	}
	codeOf := func(node run.SiteNode) code {
		if tree.Regions[node.Region].Kind == run.TaskRegion {
			return code{region: node.Region} // A task is the same code wherever a thread picks it up.
		}
		return code{path: node.Path, region: node.Region, isSampled: node.IsSampled}
	}
	// Sites are numbered as the cores happen to meet them, so a task's is chosen by the name of its path.
	chosen := map[code]run.Site{}
	for site, node := range tree.Sites {
		other, known := chosen[codeOf(node)]
		if !known || node.Path != tree.PathOf(other) && tree.PathName(node.Path) < tree.PathName(tree.PathOf(other)) {
			chosen[codeOf(node)] = run.Site(site)
		}
	}
	codes := make([]run.Site, len(tree.Sites))
	for site, node := range tree.Sites {
		codes[site] = chosen[codeOf(node)]
	}
	return codes
}

// An episode is a wait, with what its cause did meanwhile.
type episode struct {
	// lead is the time since the two threads last were in step, up to the end of the wait.
	lead trace.Span
	// total is all by which the cause is late, or 0 if no delay explains the wait.
	// Of that, inherited is due to the cause's own waits, which take causeWaited.
	total, inherited, causeWaited float64
	excess                        int32 // the number of its entries in its thread's list
	causeEnd                      int32 // the position after the cause's last wait in the lead
}

// An excess is the time by which a cause spent longer at a place than the waiter.
type excess struct {
	place int // its key
	time  float64
}

// A weigher compares waiting threads with their causes.
type weigher struct {
	*Analysis
	span      trace.Span
	excess    *run.Tally[float64]
	elsewhere *run.Tally[otherCode] // by path
	near      []bookmark            // by thread
	meeting   int                   // where the last search in meetings ended
}

// A bookmark has the positions at which the last searches in a thread's lists ended.
type bookmark struct{ step, wait int }

// otherCode is the computation that two threads do in one function, each in regions that the other is not in.
type otherCode struct{ ofCause, ofWaiter float64 }

func (a *Analysis) newWeigher(s trace.Span) *weigher {
	return &weigher{
		Analysis: a, span: s, near: make([]bookmark, len(a.Threads)),
		excess: run.NewTally[float64](a.Places()), elsewhere: run.NewTally[otherCode](len(a.Paths)),
	}
}

// weigh divides the wait at a position of a thread among the places at which its
// cause spent longer, which it appends to a list, and the cause's own waits.
func (g *weigher) weigh(thread, position int, list []excess) (episode, []excess) {
	w := g.Waits[thread].At(position)
	cause := int(w.Cause)
	g.near[cause].wait = g.Waits[cause].SearchNear(w.To, g.near[cause].wait)
	causeEnd := g.near[cause].wait

	since := g.lastMeeting(thread, w)
	since = max(since, min(g.lastWaitFor(thread, position, cause, since), w.From))
	since = max(since, min(g.lastWaitBefore(w, thread, causeEnd, since), w.From))
	since = g.withinHorizon(cause, since, w.To)
	since = g.withinHorizon(thread, since, w.From)
	if w.From < g.span.From {
		since = max(since, g.span.From)
	}
	e := episode{lead: trace.Span{From: since, To: min(w.To, g.span.To)}, causeEnd: int32(causeEnd)}
	before := trace.Span{From: since, To: max(since, w.From)}

	// The cause's own waits make it late only as far as they exceed those of the waiter.
	e.causeWaited = g.waited(cause, causeEnd, e.lead)
	if len(g.Followers) == 0 {
		e.inherited = max(0, e.causeWaited-g.waited(thread, position, before))
		g.compare(cause, e.lead, thread, before)
	} else {
		e.inherited = min(e.causeWaited, g.compareChains(cause, e.lead, thread, before))
	}
	e.total = e.inherited
	for i, time := range g.excess.Values {
		if time > 0 {
			list = append(list, excess{place: g.excess.Keys[i], time: time})
			e.excess++
			e.total += time
		}
	}
	return e, list
}

// lastMeeting returns when a thread and the cause of its wait last were in one collective, or 0.
func (g *weigher) lastMeeting(thread int, w *Wait) int64 {
	meetings := g.meetings[thread]
	task := g.Threads[w.Cause].Task
	g.meeting = meetings.SearchNear(w.From+1, g.meeting)
	for i := g.meeting - 1; i >= max(0, g.meeting-maxMeetings); i-- {
		m := meetings.At(i)
		if m.group == run.None && g.Threads[thread].Task == task || m.group != run.None && g.Groups[m.group].Includes(task) {
			return m.time
		}
	}
	return 0
}

// lastWaitFor returns the end of a thread's last wait for another before a position, if
// that is after some time, or else 0. Two threads are in step when one has just waited for the other.
func (g *weigher) lastWaitFor(thread, end, other int, after int64) int64 {
	after = max(after, g.span.From)
	for i := end - 1; i >= max(0, end-lookBack); i-- {
		w := g.Waits[thread].At(i)
		if w.To <= after {
			break
		}
		if int(w.Cause) == other && w.hasDelays() {
			return w.To
		}
	}
	return 0
}

// lastWaitBefore is like lastWaitFor, for those waits of w's cause that end before w does.
func (g *weigher) lastWaitBefore(w *Wait, thread, causeEnd int, after int64) int64 {
	cause := int(w.Cause)
	if causeEnd > 0 && !precedes(g.Waits[cause].At(causeEnd-1).To, cause, w.To, thread) {
		causeEnd--
	}
	return g.lastWaitFor(cause, causeEnd, thread, after)
}

// precedes orders waits by their ends, and then by their threads.
func precedes(end int64, thread int, otherEnd int64, otherThread int) bool {
	return end < otherEnd || end == otherEnd && thread < otherThread
}

// stepAt is like [run.Thread.StepAt], for a time near the one before.
func (g *weigher) stepAt(thread int, time int64) int {
	g.near[thread].step = g.Threads[thread].Steps.SearchNear(time+1, g.near[thread].step)
	return g.near[thread].step - 1
}

// withinHorizon moves a time forward until a thread has at most lookBack steps from there to another.
func (g *weigher) withinHorizon(thread int, from, to int64) int64 {
	steps := g.Threads[thread].Steps
	first := g.stepAt(thread, from)
	if first+lookBack >= steps.Len() || steps.IsSurelyAfter(first+lookBack, to) {
		return from
	}
	if horizon := steps.SearchNear(to+1, first) - 1 - lookBack; horizon > 0 {
		return max(from, steps.At(horizon).Time)
	}
	return from
}

// waited returns how long a thread's waits before a position take during a span.
func (g *weigher) waited(thread, end int, s trace.Span) float64 {
	var time int64
	for i := end - 1; i >= 0; i-- {
		w := g.Waits[thread].At(i)
		if w.To <= s.From {
			break
		}
		if !w.Pattern.HandsOver() {
			time += w.Clip(s).Duration()
		}
	}
	return float64(time)
}

func (g *weigher) placeOf(step *run.Step) run.Place {
	return run.Place{Site: g.codes[step.Site], Share: step.Share()}
}

// compare finds by how much the cause spent longer at each place than the waiter.
func (g *weigher) compare(cause int, lead trace.Span, waiter int, before trace.Span) {
	g.excess.Reset()
	for step, part := range g.Threads[cause].Near(g.stepAt(cause, lead.From-1), lead) {
		if step.Wait == run.NoWait && step.Activity != run.Absent {
			*g.excess.At(g.placeOf(step).Key()) += float64(part.Duration())
		}
	}
	g.elsewhere.Reset()
	for step, part := range g.Threads[waiter].Near(g.stepAt(waiter, before.From-1), before) {
		if step.Wait == run.NoWait {
			g.takeOff(g.placeOf(step), part.Duration())
		}
	}
	g.offsetOtherCode()
}

// takeOff takes the waiter's time at a place off the cause's excess.
func (g *weigher) takeOff(place run.Place, time int64) {
	if excess := g.excess.Find(place.Key()); excess != nil {
		*excess -= float64(time)
	} else if g.isBetweenCalls(place.Site, place.Share) {
		g.elsewhere.At(int(g.PathOf(place.Site))).ofWaiter += float64(time)
	}
}

func (g *weigher) isBetweenCalls(site run.Site, share run.Share) bool {
	return share == run.Useful && g.Regions[g.Sites[site].Region].Kind == run.BetweenCalls
}

// offsetOtherCode takes off the cause's excess what the waiter computed in the same
// function. A sender and its receiver make different calls, so their regions never match.
func (g *weigher) offsetOtherCode() {
	if len(g.elsewhere.Keys) == 0 {
		return
	}
	otherCodeAt := func(i int) *otherCode {
		place := run.PlaceOf(g.excess.Keys[i])
		if g.excess.Values[i] <= 0 || !g.isBetweenCalls(place.Site, place.Share) {
			return nil
		}
		return g.elsewhere.Find(int(g.PathOf(place.Site)))
	}
	for i, time := range g.excess.Values {
		if other := otherCodeAt(i); other != nil {
			other.ofCause += time
		}
	}
	for i := range g.excess.Values {
		if other := otherCodeAt(i); other != nil {
			g.excess.Values[i] *= max(0, 1-other.ofWaiter/other.ofCause)
		}
	}
}
