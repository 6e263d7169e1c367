package diagnosis

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// An Instance is one wait, or one stay in some code.
type Instance struct {
	Rank    int     `json:"rank"`
	Begin   float64 `json:"begin_seconds"`
	Seconds float64 `json:"seconds"`

	Thread     int        `json:"-"`
	trace.Span `json:"-"` // as the timelines show it
}

const maxInstances = 5

// worstInstances holds the few longest instances, longest first.
type worstInstances []Instance

func (w *worstInstances) consider(thread int, s trace.Span) {
	at := len(*w)
	for at > 0 && (*w)[at-1].ranksAfter(thread, s) {
		at--
	}
	if at < maxInstances && s.Duration() > 0 {
		kept := (*w)[:min(len(*w), maxInstances-1)]
		*w = slices.Insert(kept, at, Instance{Thread: thread, Span: s})
	}
}

// ranksAfter reports whether an instance is shorter than another, or as long and of a later thread.
func (i *Instance) ranksAfter(thread int, s trace.Span) bool {
	return i.Duration() < s.Duration() || i.Duration() == s.Duration() && i.Thread > thread
}

// describe fills in what scripts are told of instances, in the times of the trace.
func (a *Analysis) describe(worst worstInstances) []Instance {
	instances := []Instance{}
	for _, instance := range worst {
		instance.Span = a.Threads[instance.Thread].Clock.RecordedSpan(instance.Span)
		instance.Rank = a.Rank(instance.Thread)
		instance.Begin = a.seconds(instance.From)
		instance.Seconds = a.seconds(instance.Duration())
		instances = append(instances, instance)
	}
	return instances
}

// A waitPlace is a wait pattern at a line of a function, whatever the call path to it.
// Wrong order counts as late sender.
type waitPlace struct {
	pattern run.Pattern
	name    string // as [run.Tree.Place] gives it
}

// A waitGroup is the waits of one such place. Those of a stream or a helper count for its principal.
type waitGroup struct {
	waitPlace
	number   int32 // its position among all groups
	byThread map[int]int64
	byCause  map[int]int64
	bySite   map[run.Site]int64
	worst    worstInstances

	// These count only the waits for messages that came in the wrong order.
	wrongByThread map[int]int64
	wrongBySite   map[run.Site]int64
}

func newWaitGroup(place waitPlace) *waitGroup {
	return &waitGroup{
		waitPlace: place, byThread: map[int]int64{}, byCause: map[int]int64{}, bySite: map[run.Site]int64{},
		wrongByThread: map[int]int64{}, wrongBySite: map[run.Site]int64{},
	}
}

// threadWaits sums up the waits of one thread with one site and pattern.
type threadWaits struct {
	first   waits.Wait
	time    int64
	byCause map[int]int64
	worst   worstInstances
}

func (g *waitGroup) add(thread int, sum *threadWaits) {
	site := sum.first.Site
	g.byThread[thread] += sum.time
	g.bySite[site] += sum.time
	if sum.first.Pattern == run.WrongOrder {
		g.wrongByThread[thread] += sum.time
		g.wrongBySite[site] += sum.time
	}
	addTo(g.byCause, sum.byCause)
	for _, instance := range sum.worst {
		g.worst.consider(instance.Thread, instance.Span)
	}
}

// absorb adds the waits of another group.
func (g *waitGroup) absorb(other *waitGroup) {
	addTo(g.byThread, other.byThread)
	addTo(g.byCause, other.byCause)
	addTo(g.bySite, other.bySite)
	addTo(g.wrongByThread, other.wrongByThread)
	addTo(g.wrongBySite, other.wrongBySite)
	for _, instance := range other.worst {
		g.worst.consider(instance.Thread, instance.Span)
	}
}

func compareGroups(g, h *waitGroup) int {
	return cmp.Or(cmp.Compare(g.pattern, h.pattern), cmp.Compare(g.name, h.name))
}

type waitGroups struct {
	tree    *run.Tree
	all     []*waitGroup
	byPlace map[waitPlace]*waitGroup
	// bySite saves building the name of the place for each wait.
	bySite *run.Tally[*waitGroup]
}

// keyOf returns the key of a wait's site and pattern in a tally.
func keyOf(w *waits.Wait) int { return int(w.Site)*int(run.NumPatterns) + int(w.Pattern) }

// of returns the group of a wait.
func (groups *waitGroups) of(w *waits.Wait) *waitGroup {
	known := groups.bySite.At(keyOf(w))
	if *known != nil {
		return *known
	}
	place := waitPlace{pattern: w.Pattern, name: groups.tree.Place(w.Site)}
	if place.pattern == run.WrongOrder {
		place.pattern = run.LateSender
	}
	if groups.byPlace[place] == nil {
		g := newWaitGroup(place)
		g.number = int32(len(groups.all))
		groups.all = append(groups.all, g)
		groups.byPlace[place] = g
	}
	*known = groups.byPlace[place]
	return *known
}

func (a *Analysis) groupWaits(ctx context.Context, s trace.Span) (*waitGroups, error) {
	keys := len(a.Sites) * int(run.NumPatterns)
	groups := &waitGroups{tree: &a.Tree, byPlace: map[waitPlace]*waitGroup{}, bySite: run.NewTally[*waitGroup](keys)}
	tallies := sync.Pool{New: func() any { return run.NewTally[threadWaits](keys) }}
	var mu sync.Mutex
	waiters := a.Waiters()
	err := semantic.EachRow(ctx, len(waiters), func(_ context.Context, i int) error {
		thread := waiters[i]
		sums := tallies.Get().(*run.Tally[threadWaits])
		defer tallies.Put(sums)
		sums.Reset()
		for _, w := range a.Within(thread, s) {
			if w.Pattern.HandsOver() {
				continue
			}
			sum := sums.At(keyOf(w))
			if sum.byCause == nil {
				*sum = threadWaits{first: *w, byCause: map[int]int64{}}
			}
			part := w.Clip(s)
			sum.time += part.Duration()
			if w.Cause != waits.Nobody {
				sum.byCause[a.Threads[w.Cause].Principal] += part.Duration()
			}
			sum.worst.consider(thread, part)
		}
		mu.Lock()
		defer mu.Unlock()
		for i := range sums.Values {
			groups.of(&sums.Values[i].first).add(a.Threads[thread].Principal, &sums.Values[i])
		}
		return nil
	})
	return groups, err
}
