package diagnosis

import (
	"cmp"
	"context"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/trace"
)

// A Cause is a thread that made others wait, by being slow in a call path.
type Cause struct {
	Who     string  `json:"who"`
	Rank    int     `json:"rank"`
	Path    string  `json:"call_path"`
	Seconds float64 `json:"seconds"`
	// Direct is the part that it caused at once; the rest spread from there.
	Direct float64 `json:"short_term_seconds"`
}

// blame has all the waiting of a span, by where it comes from.
type blame struct {
	slow map[run.Place]*slowPlace
	// unexplained has the waiting that no delay explains, with all that follows from it.
	unexplained map[*waitGroup]float64
	// delays has the largest of each wait, for the replay without it.
	delays []mainDelay
}

// A slowPlace is some code in which threads are slower than those that wait for them.
type slowPlace struct {
	run.Place
	cost     float64 // all the waiting that it causes
	byThread map[int]*threadCost
	direct   map[*waitGroup]float64
}

type threadCost struct{ direct, all float64 }

// A mainDelay is the place that is most to blame for a wait.
type mainDelay struct {
	wait   *waits.Wait
	place  *slowPlace
	thread int32   // that waits
	direct float32 // the part of the wait that all places together explain
}

func (a *Analysis) assignBlame(ctx context.Context, s trace.Span, groups *waitGroups) (*blame, error) {
	b := &blame{slow: map[run.Place]*slowPlace{}, unexplained: map[*waitGroup]float64{}}
	places := run.NewTally[*slowPlace](a.Places())
	var group *waitGroup
	var current *waits.Wait
	var largestShare float64
	err := a.Delays(ctx, s, func(d waits.Delay) {
		if d.Wait != current {
			current = d.Wait
			group = groups.of(d.Wait)
			largestShare = 0
		}
		if d.Place.Site == run.None {
			b.unexplained[group] += d.Short + d.Long
			return
		}
		slot := places.At(d.Place.Key())
		if *slot == nil {
			*slot = &slowPlace{Place: d.Place, byThread: map[int]*threadCost{}, direct: map[*waitGroup]float64{}}
			b.slow[d.Place] = *slot
		}
		place := *slot
		place.charge(d, group)
		if len(b.delays) == 0 || b.delays[len(b.delays)-1].wait != d.Wait {
			b.delays = append(b.delays, mainDelay{wait: d.Wait, place: place, thread: int32(d.Thread)})
		}
		main := &b.delays[len(b.delays)-1]
		main.direct += float32(d.Short)
		if d.Short > largestShare {
			largestShare = d.Short
			main.place = place
		}
	})
	return b, err
}

func (p *slowPlace) charge(d waits.Delay, group *waitGroup) {
	cost := p.byThread[int(d.Wait.Cause)]
	if cost == nil {
		cost = new(threadCost)
		p.byThread[int(d.Wait.Cause)] = cost
	}
	cost.direct += d.Short
	cost.all += d.Short + d.Long
	p.cost += d.Short + d.Long
	p.direct[group] += d.Short
}

// causes lists the threads and call paths that make others wait for a noticeable part of the span.
func (q *inquiry) causes() []Cause {
	const maxCauses = 10
	type culprit struct {
		thread int
		path   run.Path
	}
	all := map[culprit]float64{}
	direct := map[culprit]float64{}
	for _, place := range q.blame.slow {
		for thread, cost := range place.byThread {
			c := culprit{thread: thread, path: q.PathOf(place.Site)}
			all[c] += cost.all
			direct[c] += cost.direct
		}
	}
	for c, cost := range all {
		if cost < negligible*float64(q.span.Duration()) {
			delete(all, c)
		}
	}
	culprits := descending(all, func(c, d culprit) int {
		return cmp.Or(c.thread-d.thread, cmp.Compare(q.PathName(c.path), q.PathName(d.path)))
	})
	causes := []Cause{}
	for _, c := range culprits[:min(len(culprits), maxCauses)] {
		causes = append(causes, Cause{
			Who: q.Who(c.thread), Rank: q.Rank(c.thread), Path: q.PathName(c.path),
			Seconds: q.Seconds(all[c]), Direct: q.Seconds(direct[c]),
		})
	}
	return causes
}
