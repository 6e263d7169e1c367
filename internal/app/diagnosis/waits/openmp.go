package waits

import (
	"cmp"
	"slices"
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// An arrival is a thread's at a barrier.
type arrival struct {
	thread int
	run.Span
}

func (a *Analysis) inTeam(team *run.Team) {
	threads := append([]int{team.Master}, team.Workers...)
	idleSince := slices.Repeat([]int64{a.Threads[team.Master].Life().From}, len(threads))
	idle := func(i int, until int64) {
		if i > 0 {
			a.add(threads[i], Wait{Span: run.Span{From: idleSince[i], To: until}, Cause: int32(team.Master), Pattern: run.IdleThreads})
		}
	}
	for _, region := range team.Regions {
		var joins []arrival
		var barriers [][]arrival
		for i, thread := range threads {
			shares := beginningIn(a.Threads[thread].Shares, region.Span)
			if len(shares) == 0 {
				continue
			}
			idle(i, region.From)
			idleSince[i] = region.To
			joins = append(joins, arrival{thread, run.Span{From: shares[len(shares)-1].To, To: region.To}})
			for n, stay := range beginningIn(a.Threads[thread].Barriers, region.Span) {
				if n == len(barriers) {
					barriers = append(barriers, nil)
				}
				barriers[n] = append(barriers[n], arrival{thread, stay})
			}
		}
		for _, arrivals := range barriers {
			a.atBarrier(run.OpenMPBarrier, arrivals, region.Site)
		}
		a.atBarrier(run.OpenMPJoin, joins, region.Site)
	}
	for i := range threads {
		idle(i, a.Threads[team.Master].Life().To)
	}
	a.atLocks(threads)
}

func beginningIn(spans []run.Span, s run.Span) []run.Span {
	first := sort.Search(len(spans), func(i int) bool { return spans[i].From >= s.From })
	return spans[first:max(first, sort.Search(len(spans), func(i int) bool { return spans[i].From >= s.To }))]
}

// atBarrier has threads wait for the last to arrive, but for the time in which they run tasks.
func (a *Analysis) atBarrier(p run.Pattern, arrivals []arrival, site run.Site) {
	if len(arrivals) == 0 {
		return
	}
	last := slices.MaxFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.From, b.From) })
	for _, stay := range arrivals {
		t := &a.Threads[stay.thread]
		w := Wait{run.Span{From: stay.From, To: min(last.From, stay.To)}, site, int32(last.thread), p}
		if p == run.OpenMPBarrier {
			w.Site = siteAt(t, stay.From)
		}
		for step, part := range t.During(w.Span) {
			if step.Activity == run.Computing && part.Length() > 0 {
				before := w
				before.To, w.From = part.From, part.To
				a.add(stay.thread, before)
			}
		}
		a.add(stay.thread, w)
	}
}

func siteAt(t *run.Thread, time int64) run.Site {
	if i := t.StepAt(time); i >= 0 {
		return t.Steps[i].Site
	}
	return 0
}

// atLocks blames each wait on the last thread that gave a lock up during it.
func (a *Analysis) atLocks(threads []int) {
	var unlocks []arrival
	for _, thread := range threads {
		for _, time := range a.Threads[thread].Unlocks {
			unlocks = append(unlocks, arrival{thread, run.Span{From: time}})
		}
	}
	slices.SortStableFunc(unlocks, func(a, b arrival) int { return cmp.Compare(a.From, b.From) })
	for _, thread := range threads {
		for _, s := range a.Threads[thread].Locks {
			w := Wait{s, siteAt(&a.Threads[thread], s.From), Nobody, run.OpenMPLock}
			i := sort.Search(len(unlocks), func(i int) bool { return unlocks[i].From > s.To }) - 1
			if i >= 0 && unlocks[i].From > s.From && unlocks[i].thread != thread {
				w.Cause = int32(unlocks[i].thread)
			}
			a.add(thread, w)
		}
	}
}
