package diagnosis

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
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
	for at > 0 && (*w)[at-1].Duration() < s.Duration() {
		at--
	}
	if at < maxInstances && s.Duration() > 0 {
		kept := (*w)[:min(len(*w), maxInstances-1)]
		*w = slices.Insert(kept, at, Instance{Thread: thread, Span: s})
	}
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

// A waitGroup is the waits of one such place.
type waitGroup struct {
	waitPlace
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

func (g *waitGroup) add(thread int, w *waits.Wait, part trace.Span) {
	g.byThread[thread] += part.Duration()
	g.bySite[w.Site] += part.Duration()
	if w.Pattern == run.WrongOrder {
		g.wrongByThread[thread] += part.Duration()
		g.wrongBySite[w.Site] += part.Duration()
	}
	if w.Cause != run.None {
		g.byCause[int(w.Cause)] += part.Duration()
	}
	g.worst.consider(thread, part)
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
	byPlace map[waitPlace]*waitGroup
	// bySite saves building the name of the place for each wait.
	bySite map[siteAndPattern]*waitGroup
}

type siteAndPattern struct {
	site    run.Site
	pattern uint32 // as wide as the site, so that the key hashes as one word
}

// of returns the group of a wait.
func (all *waitGroups) of(w *waits.Wait) *waitGroup {
	key := siteAndPattern{site: w.Site, pattern: uint32(w.Pattern)}
	if g := all.bySite[key]; g != nil {
		return g
	}
	place := waitPlace{pattern: w.Pattern, name: all.tree.Place(w.Site)}
	if place.pattern == run.WrongOrder {
		place.pattern = run.LateSender
	}
	if all.byPlace[place] == nil {
		all.byPlace[place] = newWaitGroup(place)
	}
	all.bySite[key] = all.byPlace[place]
	return all.bySite[key]
}

func (a *Analysis) groupWaits(s trace.Span) *waitGroups {
	all := &waitGroups{tree: &a.Tree, byPlace: map[waitPlace]*waitGroup{}, bySite: map[siteAndPattern]*waitGroup{}}
	for _, thread := range a.Judged {
		within := a.Within(thread, s)
		for i := range within {
			w := &within[i]
			all.of(w).add(thread, w, w.Clip(s))
		}
	}
	return all
}
