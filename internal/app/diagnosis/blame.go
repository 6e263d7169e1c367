package diagnosis

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/store/paged"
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
	delays paged.List[mainDelay]
}

// A slowPlace is some code in which threads are slower than those that wait for them.
type slowPlace struct {
	run.Place
	number   int32   // counts the places of a blame from 0
	cost     float64 // all the waiting that it causes
	byThread map[int]*threadCost
	direct   map[*waitGroup]float64

	// charges has the same costs by both the cause and the group's number, which takes one look-up a delay.
	charges map[[2]int32]*threadCost
}

type threadCost struct{ direct, all float64 }

// A mainDelay is the place that is most to blame for a wait.
type mainDelay struct {
	end        int64 // of the wait
	cause      int32
	collective int32   // in which the members come late, or None if only the cause does
	place      int32   // its number
	direct     float32 // the part of the wait that all places together explain
}

// A blameBuilder takes the delays of one wait after another.
type blameBuilder struct {
	threads     []run.Thread
	groups      *waitGroups
	places      *run.Tally[*slowPlace]
	unexplained []float64 // by the number of the group
	delays      paged.Builder[mainDelay]

	// These describe the current wait.
	wait         *waits.Wait
	group        int32
	largestShare float64
	hasMain      bool
}

func (q *inquiry) assignBlame(ctx context.Context) (*blame, error) {
	builder := &blameBuilder{
		threads: q.Threads, groups: q.groups, places: run.NewTally[*slowPlace](q.Places()), delays: paged.NewBuilder[mainDelay](q.scratch),
	}
	if err := q.Delays(ctx, q.span, builder.add); err != nil {
		return nil, err
	}
	b := &blame{slow: map[run.Place]*slowPlace{}, unexplained: map[*waitGroup]float64{}, delays: builder.delays.List()}
	for number, cost := range builder.unexplained {
		if cost > 0 {
			b.unexplained[q.groups.all[number]] = cost
		}
	}
	for _, place := range builder.places.Values {
		place.sumCharges(q.groups)
		b.slow[place.Place] = place
	}
	return b, nil
}

func (b *blameBuilder) add(d *waits.Delay) {
	if d.Wait != b.wait {
		b.wait = d.Wait
		b.group = b.groups.of(d.Wait).number
		b.largestShare = 0
		b.hasMain = false
	}
	if d.Place.Site == run.None {
		for len(b.unexplained) <= int(b.group) {
			b.unexplained = append(b.unexplained, 0)
		}
		b.unexplained[b.group] += d.Short + d.Long
		return
	}
	slot := b.places.At(d.Place.Key())
	if *slot == nil {
		*slot = &slowPlace{Place: d.Place, number: int32(len(b.places.Keys) - 1), charges: map[[2]int32]*threadCost{}}
	}
	place := *slot
	place.charge(d, b.threads[d.Wait.Cause].Principal, b.group)
	if !b.hasMain {
		b.hasMain = true
		b.delays.Add(newMainDelay(d.Wait, place))
	}
	main := b.delays.Last()
	main.direct += float32(d.Short)
	if d.Short > b.largestShare {
		b.largestShare = d.Short
		main.place = place.number
	}
}

func newMainDelay(w *waits.Wait, place *slowPlace) mainDelay {
	delay := mainDelay{end: w.To, cause: w.Cause, collective: w.Collective, place: place.number}
	if w.Pattern == run.LateBroadcast || w.Pattern == run.EarlyScan {
		delay.collective = run.None
	}
	return delay
}

func (p *slowPlace) charge(d *waits.Delay, cause int, group int32) {
	key := [2]int32{int32(cause), group}
	cost := p.charges[key]
	if cost == nil {
		cost = new(threadCost)
		p.charges[key] = cost
	}
	cost.direct += d.Short
	cost.all += d.Short + d.Long
	p.cost += d.Short + d.Long
}

// sumCharges fills in the costs by thread and by group.
func (p *slowPlace) sumCharges(groups *waitGroups) {
	p.byThread = map[int]*threadCost{}
	p.direct = map[*waitGroup]float64{}
	inOrder := func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) }
	for _, key := range slices.SortedFunc(maps.Keys(p.charges), inOrder) {
		cause, group := int(key[0]), groups.all[key[1]]
		if p.byThread[cause] == nil {
			p.byThread[cause] = new(threadCost)
		}
		p.byThread[cause].direct += p.charges[key].direct
		p.byThread[cause].all += p.charges[key].all
		p.direct[group] += p.charges[key].direct
	}
	p.charges = nil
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
