package devices

import (
	"cmp"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/replay"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// Losses says where the devices lose their time. Times are in the trace's unit.
type Losses struct {
	Of [NumShares]Loss
	// MostWork is the longest that any device is busy with anything but waiting.
	MostWork int64

	// workers has those of each master of OpenMP, which would hold it up in a replay if only its own time were erased.
	workers map[int][]int
	mu      sync.Mutex
}

// A Loss is the time of one share. That of computing and of waiting is not kept.
type Loss struct {
	Time int64
	// ByThread has it by the principal of each device, and BySite by what runs meanwhile: the host, a copy or a collective.
	ByThread map[int]int64
	BySite   map[run.Site]int64
	// BySync has it by the synchronisation that comes before.
	BySync map[run.Site]int64
	// Unexplained is the part in collectives whose partners were not found.
	Unexplained int64

	// Count is the number of gaps or stretches, and NextWork the length of all works that end those gaps.
	Count, NextWork int64
	// MostInOneGap is the largest part of the time that one gap has.
	MostInOneGap int64
	// Longest has some of them, among which are the longest.
	Longest []waits.Leg
	// Erased has all the time, on the threads that it is spent on.
	Erased *replay.Erased
}

// keptInstances is how many a device keeps of each share.
const keptInstances = 5

func newLosses(r *run.Run, scratch *paged.Store) *Losses {
	losses := &Losses{workers: map[int][]int{}}
	for _, team := range r.Teams {
		losses.workers[team.Master] = team.Workers
	}
	for share := range losses.Of {
		losses.Of[share] = Loss{
			ByThread: map[int]int64{}, BySite: map[run.Site]int64{}, BySync: map[run.Site]int64{},
			Erased: replay.NewErased(scratch, len(r.Threads)),
		}
	}
	return losses
}

// charge notes that a device loses the time of some thread's step.
func (w *sweep) charge(share Share, thread int, step *run.Step, s trace.Span) {
	w.times[share] += s.Duration()
	tally := &w.tallies[share]
	if tally.BySite == nil {
		tally.BySite = map[run.Site]int64{}
	}
	tally.Time += s.Duration()
	tally.BySite[step.Site] += s.Duration()
	if step.Unexplained {
		tally.Unexplained += s.Duration()
	}
	erased := w.losses.Of[share].Erased
	erased.Add(thread, s)
	for _, worker := range w.losses.workers[thread] {
		erased.Add(worker, s)
	}
}

func (l *Loss) addSync(site run.Site, time int64) {
	if l.BySync == nil {
		l.BySync = map[run.Site]int64{}
	}
	l.BySync[site] += time
}

func (l *Loss) addInstance(thread int, s trace.Span) {
	l.Count++
	if len(l.Longest) == keptInstances && l.Longest[keptInstances-1].Duration() >= s.Duration() {
		return
	}
	l.Longest = append(l.Longest, waits.Leg{Span: s, Thread: thread})
	slices.SortStableFunc(l.Longest, func(a, b waits.Leg) int { return cmp.Compare(b.Duration(), a.Duration()) })
	l.Longest = l.Longest[:min(len(l.Longest), keptInstances)]
}

// add takes in the tallies of one device.
func (all *Losses) add(principal int, tallies *[NumShares]Loss, work int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.MostWork = max(all.MostWork, work)
	for share := range tallies {
		l, tally := &all.Of[share], &tallies[share]
		if tally.Time == 0 {
			continue
		}
		l.Time += tally.Time
		l.ByThread[principal] += tally.Time
		l.Unexplained += tally.Unexplained
		l.Count += tally.Count
		l.NextWork += tally.NextWork
		l.MostInOneGap = max(l.MostInOneGap, tally.MostInOneGap)
		l.Longest = append(l.Longest, tally.Longest...)
		for site, time := range tally.BySite {
			l.BySite[site] += time
		}
		for site, time := range tally.BySync {
			l.BySync[site] += time
		}
	}
}
