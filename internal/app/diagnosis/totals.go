package diagnosis

import (
	"cmp"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// A WaitTotal is all the waiting of one pattern.
type WaitTotal struct {
	Pattern string    `json:"pattern"`
	Title   string    `json:"-"`
	Seconds float64   `json:"seconds"`
	ByRank  []float64 `json:"by_rank"`
	// ByThread is there only if ranks have threads.
	ByThread []float64  `json:"by_thread,omitempty"`
	ByPath   []PathTime `json:"by_call_path"`
}

// A PathTime is some seconds in a call path.
type PathTime struct {
	Path    string  `json:"call_path"`
	Seconds float64 `json:"seconds"`
}

// waitTotals has every pattern that is a loss, found or not. Late sender includes wrong order.
func (q *inquiry) waitTotals() []WaitTotal {
	var totals []WaitTotal
	for p := run.LateSender; p < run.NumPatterns; p++ {
		if p.HandsOver() {
			continue
		}
		byThread := map[int]int64{}
		bySite := map[run.Site]int64{}
		for _, g := range q.groups.byPlace {
			switch {
			case g.pattern == p:
				addTo(byThread, g.byThread)
				addTo(bySite, g.bySite)
			case p == run.WrongOrder:
				addTo(byThread, g.wrongByThread)
				addTo(bySite, g.wrongBySite)
			}
		}
		if p == run.IdleThreads && len(byThread) > 0 {
			bySite = q.idleBySite()
		}
		totals = append(totals, q.waitTotal(p, byThread, bySite))
	}
	return totals
}

// idleBySite charges idle threads to where their master is.
func (q *inquiry) idleBySite() map[run.Site]int64 {
	bySite := map[run.Site]int64{}
	for _, team := range q.Teams {
		for _, worker := range team.Workers {
			for w := range q.Placed(worker, q.span) {
				if w.Pattern == run.IdleThreads {
					bySite[w.Site] += w.Duration()
				}
			}
		}
	}
	return bySite
}

func (q *inquiry) waitTotal(p run.Pattern, byThread map[int]int64, bySite map[run.Site]int64) WaitTotal {
	t := WaitTotal{Pattern: p.Key(), Title: p.String(), Seconds: q.seconds(total(byThread)), ByPath: []PathTime{}}
	t.ByRank = make([]float64, q.RankLimit())
	for thread := range q.Threads {
		seconds := q.seconds(byThread[thread])
		t.ByRank[q.Rank(thread)] += seconds
		if len(q.Threads) > q.Count(trace.Task) {
			t.ByThread = append(t.ByThread, seconds)
		}
	}
	byName := map[string]int64{}
	for site, time := range bySite {
		byName[q.PathName(q.PathOf(site))] += time
	}
	for _, name := range descending(byName, cmp.Compare) {
		t.ByPath = append(t.ByPath, PathTime{Path: name, Seconds: q.seconds(byName[name])})
	}
	return t
}

func (q *inquiry) waitingByRank() []float64 {
	times := make([]int64, q.RankLimit())
	for _, g := range q.groups.byPlace {
		if g.pattern.CountsAsWaiting() {
			for thread, time := range g.byThread {
				times[q.Rank(thread)] += time
			}
		}
	}
	seconds := make([]float64, len(times))
	for rank, time := range times {
		seconds[rank] = q.seconds(time)
	}
	return seconds
}
