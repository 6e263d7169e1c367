package diagnosis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
)

// Code names a region of computation. Scripts rely on its JSON keys.
type Code struct {
	Name string `json:"name"`
	// Brief is a name for a narrow column.
	Brief string `json:"-"`
	Kind  string `json:"kind"`
	// Begin and End are the calls around the region. A function, loop or task has only Begin, its first line.
	Begin Location `json:"begin"`
	End   Location `json:"end"`
	// ID is its value in the events of [RegionType].
	ID int `json:"-"`
}

// A Location is a line of a source file. Both are null if the trace does not tell.
type Location struct {
	File   *string  `json:"file"`
	Line   *int     `json:"line"`
	Source run.Line `json:"-"`
}

func locationOf(line run.Line) Location {
	if line.Number == 0 {
		return Location{}
	}
	return Location{File: &line.File, Line: &line.Number, Source: line}
}

func (a *Analysis) codeOf(id run.RegionID) Code {
	region := a.Regions[id]
	return Code{
		Name: region.Title(), Brief: cmp.Or(region.Brief, region.Title()), Kind: region.Kind.Key(),
		Begin: locationOf(region.Begin), End: locationOf(region.End), ID: a.regionNumbers[id],
	}
}

// A Region is the computation of one piece of code, without that of the regions inside it.
type Region struct {
	Code
	Seconds float64 `json:"seconds"` // over all threads
	Share   float64 `json:"share"`   // of all computation, with that of the GPUs
	Count   int     `json:"count"`
	Mean    float64 `json:"mean_seconds"`
	// LoadBalance compares the threads that run the region. A task has none, since any thread may run it.
	LoadBalance *float64 `json:"load_balance"`
	IPC         *float64 `json:"ipc"`
	// Waiting is the time that other threads wait because of the region's imbalance.
	Waiting float64    `json:"waiting_seconds"`
	Longest []Instance `json:"longest"`
}

// regionSums is what all threads spend in a region.
type regionSums struct {
	byThread map[int]int64
	visits   int
	counts   run.Counts
	longest  worstInstances
	waiting  float64
}

const (
	maxRegions = 100

	// noticeableWaiting is the share of all thread time from which the waiting that a region causes ranks it.
	noticeableWaiting = negligible / 10
)

// regions lists the regions of the span by the waiting that each causes, and then by their time.
func (q *inquiry) regions() []Region {
	sums := q.sumRegions()
	// Waiting that nobody would notice must not put a tiny region first.
	noticeable := noticeableWaiting * q.account.capacity
	weight := func(s *regionSums) float64 {
		if s.waiting < noticeable {
			return 0
		}
		return s.waiting
	}
	type ranked struct {
		id     run.RegionID
		weight float64
		time   int64
	}
	var ranking []ranked
	var computation int64
	for id, s := range sums {
		if time := total(s.byThread); time > 0 {
			computation += time
			ranking = append(ranking, ranked{id: id, weight: weight(s), time: time})
		}
	}
	slices.SortFunc(ranking, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.time, a.time), q.regionNumbers[a.id]-q.regionNumbers[b.id])
	})
	regions := []Region{}
	for _, r := range ranking[:min(len(ranking), maxRegions)] {
		regions = append(regions, q.region(r.id, sums[r.id], computation))
	}
	return regions
}

func (q *inquiry) sumRegions() map[run.RegionID]*regionSums {
	sums := map[run.RegionID]*regionSums{}
	at := func(site run.Site) *regionSums {
		id := q.Sites[site].Region
		if sums[id] == nil {
			sums[id] = &regionSums{byThread: map[int]int64{}}
		}
		return sums[id]
	}
	for thread, entries := range q.account.entries {
		for _, e := range entries {
			if e.Share == run.Useful {
				s := at(e.Site)
				s.byThread[q.Threads[thread].Principal] += e.time
				s.visits += e.visits
				s.counts.Add(e.counts)
				s.longest.consider(thread, e.longest)
			}
		}
	}
	for _, place := range q.slowPlaces() {
		if place.Share == run.Useful {
			at(place.Site).waiting += place.cost
		}
	}
	return sums
}

func (q *inquiry) region(id run.RegionID, s *regionSums, computation int64) Region {
	time := float64(total(s.byThread))
	// A visit that began before the span is not among the visits, but each thread made at least one.
	count := max(s.visits, len(s.byThread))
	r := Region{
		Code: q.codeOf(id), Seconds: q.Seconds(time), Share: time / float64(computation),
		Count: count, Waiting: q.Seconds(s.waiting), Longest: q.describe(s.longest),
	}
	r.Mean = r.Seconds / float64(r.Count)
	if q.Regions[id].Kind != run.TaskRegion && len(s.byThread) > 1 {
		longest := slices.Max(slices.Collect(maps.Values(s.byThread)))
		r.LoadBalance = new(time / float64(len(s.byThread)) / float64(longest))
	}
	if s.counts.Cycles > 0 {
		r.IPC = new(s.counts.Instructions / s.counts.Cycles)
	}
	return r
}

// numberRegions numbers the regions from 1 in the order of their names, so that every read of a trace gives the same numbers.
func numberRegions(regions []run.Region) []int {
	ids := make([]int, len(regions))
	for id := range ids {
		ids[id] = id
	}
	slices.SortFunc(ids, func(a, b int) int {
		r, s := regions[a], regions[b]
		return cmp.Or(
			cmp.Compare(r.Name, s.Name),
			cmp.Compare(r.Begin.File, s.Begin.File),
			cmp.Compare(r.Begin.Number, s.Begin.Number),
			cmp.Compare(r.Kind, s.Kind),
		)
	})
	numbers := make([]int, len(regions))
	for position, id := range ids {
		numbers[id] = position + 1
	}
	return numbers
}
