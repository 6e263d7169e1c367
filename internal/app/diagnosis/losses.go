package diagnosis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// A loss is time that has one cause, before it is put into words.
//
// Waiting is charged to the code that made a thread late. Slow computation
// joins the place at which most of the waiting for it happens, so that one fault
// is one loss however far it spreads. Waiting for another thread's I/O, flush or
// the like joins the time of that activity itself.
type loss struct {
	// Either group is where the waiting is, or onDevice is a share of the GPUs' time, with its
	// position in deviceFindings, or else share is the activity that takes the time.
	group         *waitGroup
	onDevice      *devices.Loss
	deviceFinding int
	share         run.Share

	slow    []*slowPlace // the costliest first
	waiting float64      // that it causes
	own     int64        // the time of the activity
	gain    *float64     // the share of the span that a replay saves without it, if that is known
}

func (l *loss) time() float64 { return l.waiting + float64(l.own) }

// capacityOf returns the time that a loss is a share of: that of all threads, or of all GPUs.
func (q *inquiry) capacityOf(l *loss) float64 {
	if l.onDevice != nil || l.group != nil && l.group.pattern == run.LateRankOnDevice {
		return q.deviceCapacity()
	}
	return max(1, q.account.capacity)
}

// lostActivities has the shares whose time is a loss in itself.
var lostActivities = []run.Share{run.Setup, run.Transfer, run.InputOutput, run.Tracing, run.Runtime}

// losses returns those of the span, the largest first.
func (q *inquiry) losses() []*loss {
	ofShare := map[run.Share]*loss{}
	for _, share := range lostActivities {
		ofShare[share] = &loss{share: share, own: q.account.byShare[share]}
	}
	ofShare[run.Setup].own -= q.account.finalizeWait
	ofShare[run.Tracing].own -= q.account.untraced
	ofGroup := map[*waitGroup]*loss{}
	atGroup := func(g *waitGroup) *loss {
		if ofGroup[g] == nil {
			ofGroup[g] = &loss{group: g}
		}
		return ofGroup[g]
	}

	for _, place := range q.slowPlaces() {
		l := ofShare[place.Share]
		if l == nil || q.IsWork(place.Site) {
			l = atGroup(largest(place.direct, compareGroups))
		}
		l.slow = append(l.slow, place)
		l.waiting += place.cost
	}
	for g, cost := range q.blame.unexplained {
		atGroup(g).waiting += cost
	}

	var losses []*loss
	for _, g := range slices.SortedFunc(maps.Keys(ofGroup), compareGroups) {
		losses = append(losses, ofGroup[g])
	}
	for _, share := range lostActivities {
		losses = append(losses, ofShare[share])
	}
	losses = append(losses, q.deviceLosses()...)
	byTime := func(a, b *loss) int { return cmp.Compare(b.time()/q.capacityOf(b), a.time()/q.capacityOf(a)) }
	slices.SortStableFunc(losses, byTime)
	losses = q.joinByCulprits(losses)
	slices.SortStableFunc(losses, byTime)
	return losses
}

// slowPlaces returns those of the blame, the costliest first.
func (q *inquiry) slowPlaces() []*slowPlace {
	return slices.SortedFunc(maps.Values(q.blame.slow), func(a, b *slowPlace) int {
		if a.cost != b.cost {
			return cmp.Compare(b.cost, a.cost)
		}
		return cmp.Compare(q.nameOf(a.Site, a.Share), q.nameOf(b.Site, b.Share))
	})
}

// joinByCulprits joins the waiting of one pattern that the same few ranks cause in
// different code, as a slow node or an overloaded rank does.
func (q *inquiry) joinByCulprits(losses []*loss) []*loss {
	const fewRanks = 3
	type key struct {
		isIdle   bool
		culprits string
	}
	first := map[key]*loss{}
	return slices.DeleteFunc(losses, func(l *loss) bool {
		if l.group == nil || len(l.slow) == 0 {
			return false
		}
		culprits, share := mainThreads(l.costByThread())
		if len(culprits) > fewRanks || 2*len(culprits) > len(q.Judged) || share < nearlyAll {
			return false
		}
		k := key{isIdle: l.group.pattern == run.IdleThreads, culprits: q.Who(culprits...)}
		larger := first[k]
		if larger == nil {
			first[k] = l
			return false
		}
		larger.slow = append(larger.slow, l.slow...)
		larger.waiting += l.waiting
		return true
	})
}

// costByThread returns the waiting that each thread causes.
func (l *loss) costByThread() map[int]float64 {
	costs := map[int]float64{}
	for _, place := range l.slow {
		for thread, cost := range place.byThread {
			costs[thread] += cost.all
		}
	}
	return costs
}

// nearlyAll is the part of something that may stand for the whole in a sentence.
const nearlyAll = 0.85

// mainThreads returns the fewest threads that have nearly all of some time, in
// order, and their share of it. It does not draw the line between threads that are much alike.
func mainThreads[V int64 | float64](times map[int]V) (threads []int, share float64) {
	whole := float64(total(times))
	var sum float64
	for i, thread := range descending(times, cmp.Compare) {
		time := float64(times[thread])
		if time == 0 || sum >= nearlyAll*whole && time < float64(times[threads[i-1]])/2 {
			break
		}
		threads = append(threads, thread)
		sum += time
	}
	slices.Sort(threads)
	return threads, sum / max(whole, 1)
}

// waitsOf returns the waits that a loss shows as: those of its group, and of the
// other groups of that pattern that it is the main cause of. It also returns the number of groups.
func (l *loss) waitsOf() (*waitGroup, int) {
	direct := map[*waitGroup]float64{}
	for _, place := range l.slow {
		addTo(direct, place.direct)
	}
	all := newWaitGroup(l.group.waitPlace)
	all.absorb(l.group)
	places := 1
	for _, g := range descending(direct, compareGroups) {
		waited := total(g.byThread)
		if g != l.group && g.pattern == all.pattern && direct[g] > float64(waited)/2 && waited > total(l.group.byThread)/20 {
			all.absorb(g)
			places++
		}
	}
	return all, places
}

// isPairwise reports whether much of a loss is single threads waiting for single others.
func (l *loss) isPairwise() bool {
	var pairwise, all float64
	for _, place := range l.slow {
		for g, cost := range place.direct {
			all += cost
			if g.pattern.IsPairwise() {
				pairwise += cost
			}
		}
	}
	return pairwise > all/3
}

// isOfTasks reports whether the slow code of a loss is mainly a task.
func (q *inquiry) isOfTasks(l *loss) bool {
	return len(l.slow) > 0 && l.slow[0].Share == run.Useful && q.Regions[q.Sites[l.slow[0].Site].Region].Kind == run.TaskRegion
}
