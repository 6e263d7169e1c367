package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// fewThreads is how many a sentence names as those to look at.
const fewThreads = 3

// wordWaiting words a loss that shows as waiting.
func (q *inquiry) wordWaiting(f *Finding, l *loss) {
	g, places := l.waitsOf()
	waiters, _ := mainThreads(g.byThread)
	waited := total(g.byThread)
	site := largest(l.group.bySite, func(a, b run.Site) int { return cmp.Compare(q.PathName(q.PathOf(a)), q.PathName(q.PathOf(b))) })
	f.Pattern = g.pattern.Key()
	f.Title = g.pattern.String()
	if total(g.wrongByThread) > waited/2 {
		f.Title = run.WrongOrder.String()
	}
	f.explains = g.pattern.Share()
	if g.pattern == run.WaitAtFinalize {
		f.explains = run.Waiting
	}
	q.locate(f, site, waiters, g.worst)
	culprits := q.accuse(f, l.costByThread())
	if len(l.slow) > 0 {
		f.CauseCode = new(q.codeOf(q.Sites[l.slow[0].Site].Region))
		f.CauseLine = locationOf(q.hotLine(l))
	}
	awaited, _ := mainThreads(g.byCause)
	if asLate := q.equallyLate(g); len(asLate) > len(culprits) && slices.Equal(culprits, awaited) {
		culprits = asLate
		awaited = asLate
		f.CauseRanks = q.ranksOf(asLate)
	}

	verb := "wait"
	where := spaced(q.atSite(g.pattern.Where(), site))
	switch g.pattern {
	case run.IdleThreads:
		verb = "idle"
		where = " between parallel regions"
		waited = min(waited, int64(l.waiting))
	case run.PollingWait:
		verb = "poll"
	}
	if places > 1 {
		where += " and " + english.Plural(places-1, "other place", "")
	}
	f.Text = fmt.Sprintf("%s %s %s%s", q.Who(waiters...), q.verb(waiters, verb), q.amount(waited, waiters), where)
	switch {
	case g.pattern.IsOwnCause():
		f.brief = "for locks" + spaced(q.atSite("in", site))
	case g.pattern == run.IdleThreads:
		q.explainSerialCode(f, l)
	case len(awaited) == 0:
		f.Why = "The trace does not say for whom."
	case q.isOfTasks(l):
		f.Why = fmt.Sprintf("No other task comes to them while those that they wait for compute%s.", q.codeOfLoss(l))
		f.brief = "for tasks to end"
	case len(culprits) == 0:
		f.Text += q.forWhom(awaited)
	default:
		f.Text += q.forWhom(awaited)
		q.explainDelay(f, l, g, culprits)
	}
	if l.isPairwise() {
		q.explainIdleWaiters(f, waiters)
	}
	if elsewhere := int64(l.waiting) - waited; elsewhere > waited/10 {
		f.Why = strings.TrimSpace(fmt.Sprintf("%s That also causes %s of other waiting.", f.Why, q.duration(elsewhere)))
	}
	if len(l.slow) > 0 && int64(l.waiting) < waited/2 {
		f.Why = strings.TrimSpace(fmt.Sprintf("%s That causes only %s of this waiting.", f.Why, q.duration(int64(l.waiting))))
	}
}

// equallyLate returns the members that come about as late as the last one to
// each of the worst waits in a collective. Blame goes only to the last.
func (q *inquiry) equallyLate(g *waitGroup) []int {
	times := map[int]int{}
	for _, instance := range g.worst {
		t := &q.Threads[instance.Thread]
		call := t.Calls.At(t.CallAfter(instance.From))
		if call.Collective == run.None || g.pattern == run.LateBroadcast || !g.pattern.IsOfMPI() {
			return nil
		}
		for _, m := range q.Collectives.Members.Between(q.Collectives.MembersOf(call.Collective)) {
			if early := instance.To - m.Enter; 0 <= early && early < instance.Duration()/20 {
				times[q.Threads[m.Thread].Principal]++
			}
		}
	}
	var threads []int
	for thread, n := range times {
		if n == len(g.worst) {
			threads = append(threads, thread)
		}
	}
	// A member that is late by chance in one instance says little.
	if len(g.worst) < maxInstances || g.pattern == run.LateNeighbour {
		return nil
	}
	slices.Sort(threads)
	return threads
}

// areFew reports whether a reader can take in the names of some threads: a few, or the same one of each rank.
func (q *inquiry) areFew(threads []int) bool {
	isOther := func(thread int) bool { return q.InRank(thread) != q.InRank(threads[0]) }
	return len(threads) <= fewThreads || q.InRank(threads[0]) != 0 && !slices.ContainsFunc(threads, isOther)
}

func (q *inquiry) forWhom(awaited []int) string {
	if !q.areFew(awaited) {
		return ""
	}
	return " for " + q.Who(awaited...)
}

// codeOfLoss says where the late threads spend their time, as the end of a sentence.
func (q *inquiry) codeOfLoss(l *loss) string {
	const most = 2.0 / 3
	costs := map[string]float64{}
	for _, place := range l.slow {
		costs[q.whereIs(place.Place)] += place.cost
	}
	names := descending(costs, cmp.Compare)
	first := costs[names[0]] / total(costs)
	switch {
	case names[0] == "" || first >= most:
		return spaced(names[0]) + mostAt(q.hotLine(l))
	case names[1] != "" && first+costs[names[1]]/total(costs) >= most:
		return fmt.Sprintf(" %s, and %s", names[0], names[1])
	}
	return fmt.Sprintf(" in many places, most (%s) %s", roughly(first), names[0])
}

// whereIs says where a thread is at a place, as the end of a sentence. It is empty if nothing tells.
func (a *Analysis) whereIs(place run.Place) string {
	region := a.Regions[a.Sites[place.Site].Region]
	if region.Kind == run.BetweenCalls && a.Sites[place.Site].IsSampled {
		function, _ := a.SampledCode(place.Site)
		return "in " + run.ShortName(function)
	}
	return region.Where()
}

// explainDelay says whether the late threads have more to do, or only do it at another time.
func (q *inquiry) explainDelay(f *Finding, l *loss, g *waitGroup, culprits []int) {
	who := q.Who(culprits...)
	where := q.codeOfLoss(l)
	f.brief = "for " + who
	if !q.areFew(culprits) {
		f.brief = "for the slower ones"
	}
	switch share := l.slow[0].Share; {
	case q.isOfFollowers(l):
		q.explainLateRank(f, l, g, culprits)
	case share == run.Device:
		f.Why = fmt.Sprintf("%s %s longer in calls to a GPU.", capitalize(who), q.verb(culprits, "spend"))
	case share != run.Useful:
		f.Why = fmt.Sprintf("The trace does not say what delays %s.", who)
	case q.hasMoreWork(l, g, culprits):
		f.Why = fmt.Sprintf("%s %s longer%s.", capitalize(who), q.verb(culprits, "compute"), where)
		if q.areFew(culprits) {
			f.brief += fmt.Sprintf(", which %s longer", q.verb(culprits, "compute"))
		}
	case !q.alsoWait(culprits, g):
		f.Why = fmt.Sprintf("%s still %s%s.", capitalize(who), q.verb(culprits, "compute"), where)
	case l.isPairwise():
		f.Why = fmt.Sprintf("None has more work, but they take turns: each waits while another computes%s.", where)
		f.brief = "as they take turns to work"
	default:
		f.Why = fmt.Sprintf("None has more work in all, but each time another one computes longer%s.", where)
		f.brief = "for whichever is slowest at the time"
	}
}

// isOfFollowers reports whether a loss must be explained by what a whole rank does, with its GPUs and helpers.
func (q *inquiry) isOfFollowers(l *loss) bool {
	return len(q.Followers) > 0 && (q.IsCapture || l.group.pattern == run.LateRankOnDevice || q.IsWork(l.slow[0].Site))
}

// alsoWait reports whether several late threads are among those that wait in a group.
func (q *inquiry) alsoWait(culprits []int, g *waitGroup) bool {
	return len(culprits) > 1 && meanOf(g.byThread, culprits) > float64(total(g.byThread))/float64(len(g.byThread))/4
}

// hasMoreWork reports whether those that are waited for are so much busier than
// those that wait, in all or in the slow code, that it explains a good part of the waiting.
func (q *inquiry) hasMoreWork(l *loss, g *waitGroup, culprits []int) bool {
	const goodPart = 0.3
	busy := map[int]int64{}
	for _, other := range q.groups.byPlace {
		// A master that waits for its team is busy as far as MPI is concerned.
		if other.pattern.IsOfMPI() || !g.pattern.IsOfMPI() {
			for thread, time := range other.byThread {
				busy[thread] -= time
			}
		}
	}
	enough := goodPart * float64(total(g.byThread)) / float64(len(g.byThread))
	if weightedMean(busy, g.byCause)-weightedMean(busy, g.byThread) >= enough {
		return true
	}
	inSlowCode := q.timeInSlowCode(l)
	ofWaiters := weightedMean(inSlowCode, g.byThread)
	return !l.isPairwise() && ofWaiters > 0 && meanOf(inSlowCode, culprits)-ofWaiters >= enough
}

// timeInSlowCode returns each thread's computation in the regions that matter to a loss.
func (q *inquiry) timeInSlowCode(l *loss) map[int]int64 {
	const leastPart = 0.1 // of the costliest place
	isSlow := map[run.RegionID]bool{}
	for _, place := range l.slow {
		if place.cost >= leastPart*l.slow[0].cost {
			isSlow[q.Sites[place.Site].Region] = true
		}
	}
	times := map[int]int64{}
	for thread, entries := range q.account.entries {
		for _, e := range entries {
			if e.Share == run.Useful && isSlow[q.Sites[e.Site].Region] {
				times[thread] += e.time
			}
		}
	}
	return times
}

func meanOf(times map[int]int64, threads []int) float64 {
	var sum float64
	for _, thread := range threads {
		sum += float64(times[thread])
	}
	return sum / float64(len(threads))
}

func weightedMean(times, weights map[int]int64) float64 {
	var sum float64
	for thread, weight := range weights {
		sum += float64(times[thread]) * float64(weight)
	}
	return sum / float64(total(weights))
}

func (q *inquiry) explainSerialCode(f *Finding, l *loss) {
	switch {
	case len(l.slow) == 0:
	case l.slow[0].Share == run.Useful:
		f.Why = fmt.Sprintf("The master computes alone%s.", q.codeOfLoss(l))
		f.brief = "while the master computes alone"
	case l.slow[0].Share == run.Device:
		f.Why = "The master is in calls to a GPU meanwhile."
	default:
		f.Why = "The trace does not say what the master does meanwhile."
	}
}
