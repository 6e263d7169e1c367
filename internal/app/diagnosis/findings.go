package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/trace"
)

// A Finding is the waiting of one pattern at one place.
type Finding struct {
	Pattern string  `json:"pattern"`
	Title   string  `json:"-"`
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"` // of the time of all threads
	// Text says who waits where for whom, and Why, unless empty, what those were doing.
	Text string `json:"text"`
	Why  string `json:"why"`

	Path      string     `json:"call_path"`
	File      string     `json:"file,omitempty"`
	Line      int        `json:"line,omitempty"`
	Ranks     []int      `json:"ranks"`
	CauseRank *int       `json:"cause_rank"` // the one that is waited for most
	Worst     []Instance `json:"worst"`
}

// An Instance is one wait.
type Instance struct {
	Rank    int     `json:"rank"`
	Begin   float64 `json:"begin_seconds"`
	Seconds float64 `json:"seconds"`

	Thread   int `json:"-"`
	run.Span `json:"-"`
}

const mostInstances = 5

// A place is a pattern at a call path and line. Wrong order counts as late sender.
type place struct {
	pattern run.Pattern
	path    run.Path
	line    run.Line
}

// A group is the waits of a place, or of all the small places of a pattern.
type group struct {
	place
	site   run.Site
	places int

	byThread   map[int]int64
	wrongOrder map[int]int64
	byCause    map[int]int64
	byDelay    map[run.Path]float64
	worst      []Instance
}

type groups struct {
	byPlace map[place]*group
	bySite  map[[2]int32]*group // spares the waits a hash of their file's name
}

func newGroup(p place, site run.Site) *group {
	return &group{p, site, 1, map[int]int64{}, map[int]int64{}, map[int]int64{}, map[run.Path]float64{}, nil}
}

func (a *Analysis) groupOf(all groups, w *waits.Wait) *group {
	key := [2]int32{int32(w.Pattern), int32(w.Site)}
	if all.bySite[key] == nil {
		p := place{w.Pattern, a.PathOf(w.Site), a.Sites[w.Site].Line}
		if p.pattern == run.WrongOrder {
			p.pattern = run.LateSender
		}
		if all.byPlace[p] == nil {
			all.byPlace[p] = newGroup(p, w.Site)
		}
		all.bySite[key] = all.byPlace[p]
	}
	return all.bySite[key]
}

func (a *Analysis) group(s run.Span) groups {
	all := groups{map[place]*group{}, map[[2]int32]*group{}}
	for thread := range a.Threads {
		for w := range a.Placed(thread, s) {
			g, part := a.groupOf(all, &w), w.Span
			if g.byThread[thread] += part.Length(); w.Pattern == run.WrongOrder {
				g.wrongOrder[thread] += part.Length()
			}
			if w.Cause != waits.Nobody {
				g.byCause[int(w.Cause)] += part.Length()
			}
			g.consider(Instance{Thread: thread, Span: part})
		}
	}
	return all
}

// consider keeps an instance if it is among the worst.
func (g *group) consider(instance Instance) {
	at := len(g.worst)
	for at > 0 && g.worst[at-1].Length() < instance.Length() {
		at--
	}
	if at < mostInstances {
		g.worst = slices.Insert(g.worst[:min(len(g.worst), mostInstances-1)], at, instance)
	}
}

func (g *group) absorb(other *group) {
	g.places += other.places
	addTo(g.byThread, other.byThread)
	addTo(g.wrongOrder, other.wrongOrder)
	addTo(g.byCause, other.byCause)
	addTo(g.byDelay, other.byDelay)
	for _, instance := range other.worst {
		g.consider(instance)
	}
}

func addTo[K comparable, V int64 | float64](sums, more map[K]V) {
	for key, value := range more {
		sums[key] += value
	}
}

func total[K comparable, V int64 | float64](m map[K]V) (sum V) {
	for _, value := range m {
		sum += value
	}
	return sum
}

// matters reports whether some thread loses a noticeable part of a span here.
func (g *group) matters(s run.Span) bool {
	return float64(slices.Max(slices.Collect(maps.Values(g.byThread)))) >= negligible*float64(s.Length())
}

// ordered lists groups by the time lost.
func (a *Analysis) ordered(all groups) []*group {
	lost := map[*group]int64{}
	for _, g := range all.byPlace {
		lost[g] = total(g.byThread)
	}
	return descending(lost, func(g, h *group) int {
		return cmp.Or(cmp.Compare(g.pattern, h.pattern), cmp.Compare(a.PathName(g.path), a.PathName(h.path)), g.line.Number-h.line.Number)
	})
}

// findings has one for each place that matters. A pattern's other places make one together, if then they do.
func (a *Analysis) findings(all groups, s run.Span) []Finding {
	findings := []Finding{}
	var rests [run.NumPatterns]*group
	for _, g := range a.ordered(all) {
		if g.matters(s) {
			findings = append(findings, a.finding(g, s))
			continue
		}
		if rests[g.pattern] == nil {
			rests[g.pattern] = newGroup(g.place, g.site)
			rests[g.pattern].places = 0
		}
		rests[g.pattern].absorb(g)
	}
	for _, g := range rests {
		if g != nil && g.matters(s) {
			findings = append(findings, a.finding(g, s))
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return findings
}

func (a *Analysis) finding(g *group, s run.Span) Finding {
	lost := total(g.byThread)
	f := Finding{
		Pattern: g.pattern.Key(), Title: g.pattern.String(), Seconds: a.Seconds(float64(lost)),
		Share: float64(lost) / float64(s.Length()) / float64(len(a.Threads)), Path: a.PathName(g.path), File: g.line.File, Line: g.line.Number,
	}
	if total(g.wrongOrder) > lost/2 {
		f.Title = run.WrongOrder.String()
	}
	// Threads that lose far less than the worst would only blur the picture.
	waiting := descending(g.byThread, cmp.Compare)
	most := g.byThread[waiting[0]]
	waiting = slices.DeleteFunc(waiting, func(thread int) bool { return g.byThread[thread] < most/50 })
	slices.Sort(waiting)
	for _, thread := range waiting {
		f.Ranks = append(f.Ranks, a.Rank(thread))
	}
	f.Ranks = slices.Compact(f.Ranks)
	for _, w := range g.worst {
		w.Rank, w.Begin, w.Seconds = a.Rank(w.Thread), a.Seconds(float64(w.From)), a.Seconds(float64(w.Length()))
		f.Worst = append(f.Worst, w)
	}
	causes := descending(g.byCause, cmp.Compare)
	if len(causes) > 0 {
		f.CauseRank = new(a.Rank(causes[0]))
	}
	f.Text, f.Why = a.sentence(g, waiting, causes), a.why(g)
	return f
}

func (a *Analysis) sentence(g *group, waiting, causes []int) string {
	verb, amount, where := "waits", a.duration(total(g.byThread)), " in "+a.Place(g.site)
	switch {
	case g.places > 1:
		where = fmt.Sprintf(" in %d places, chiefly%s,", g.places, where)
	case g.path == 0:
		where = ""
	}
	switch g.pattern {
	case run.IdleThreads:
		verb, where = "idles", " while the master is"+cmp.Or(where, " in serial code")
	case run.OpenMPLock:
		where = " for a lock" + where
	case run.OpenMPJoin:
		where = " at the end of a region" + where + a.forWhom(g, causes)
	case run.OpenMPBarrier:
		where = " at a barrier" + where + a.forWhom(g, causes)
	default:
		where += a.forWhom(g, causes)
	}
	if len(waiting) > 1 {
		verb, amount = strings.TrimSuffix(verb, "s"), amount+" in all"
	}
	return fmt.Sprintf("%s %s %s%s", a.Who(waiting...), verb, amount, strings.TrimSuffix(where, ","))
}

// forWhom names the few threads that are waited for nearly all the time, or else the first of many.
func (a *Analysis) forWhom(g *group, causes []int) string {
	const nearlyAll = 0.9
	lost, sum := float64(total(g.byCause)), 0.0
	for i, cause := range causes {
		if sum += float64(g.byCause[cause]); sum < nearlyAll*lost {
			continue
		}
		few := slices.Sorted(slices.Values(causes[:i+1]))
		if isOneThreadOfEach := a.InRank(few[0]) == a.InRank(few[i]) && g.pattern >= run.OpenMPBarrier; i < 3 || isOneThreadOfEach {
			return " for " + a.Who(few...)
		}
		break
	}
	return fmt.Sprintf(" for several others, most for %s (%.0f%%)", a.Who(causes[0]), 100*float64(g.byCause[causes[0]])/lost)
}

func (a *Analysis) why(g *group) string {
	byName := map[string]float64{}
	for path, cost := range g.byDelay {
		byName[a.PathName(path)] += cost
	}
	paths, lost := descending(byName, cmp.Compare), float64(total(g.byThread))
	switch {
	case g.pattern == run.OpenMPLock || len(paths) == 0:
		return ""
	case byName[paths[0]] < lost/20:
		return "The late ones have mostly been waiting themselves."
	}
	why := fmt.Sprintf("The late ones spend longer in %s (%.0f%% of the wait)", paths[0], 100*min(1, byName[paths[0]]/lost))
	if total(byName) < lost/2 {
		why += ", and have been waiting themselves"
	}
	return why + "."
}

// A culprit is a thread in a call path.
type culprit struct {
	thread int
	path   run.Path
}

// blame gives each group its direct delays, and returns the direct and the whole cost of each culprit.
func (a *Analysis) blame(ctx context.Context, s run.Span, all groups) (map[culprit][2]float64, error) {
	costs := map[culprit][2]float64{}
	return costs, a.Delays(ctx, s, func(d waits.Delay) {
		if d.Wait.Pattern != run.IdleThreads { // whose place is their cause
			a.groupOf(all, d.Wait).byDelay[d.Path] += d.Short
		}
		c := culprit{int(d.Wait.Cause), d.Path}
		cost := costs[c]
		costs[c] = [2]float64{cost[0] + d.Short, cost[1] + d.Short + d.Long}
	})
}

func (a *Analysis) causes(costs map[culprit][2]float64, s run.Span) []Cause {
	whole := map[culprit]float64{}
	for c, cost := range costs {
		if cost[1] >= negligible*float64(s.Length()) {
			whole[c] = cost[1]
		}
	}
	causes := []Cause{}
	culprits := descending(whole, func(c, d culprit) int {
		return cmp.Or(c.thread-d.thread, cmp.Compare(a.PathName(c.path), a.PathName(d.path)))
	})
	for _, c := range culprits[:min(len(culprits), mostCauses)] {
		causes = append(causes, Cause{a.Who(c.thread), a.Rank(c.thread), a.PathName(c.path), a.Seconds(costs[c][1]), a.Seconds(costs[c][0])})
	}
	return causes
}

// totals has every pattern, found or not. Late sender includes wrong order.
func (a *Analysis) totals(all groups) (totals []WaitTotal) {
	for p := run.LateSender; p < run.NumPatterns; p++ {
		byThread, byPath := map[int]int64{}, map[string]int64{}
		for _, g := range all.byPlace {
			times := g.wrongOrder
			if g.pattern == p {
				times = g.byThread
			} else if p != run.WrongOrder || len(times) == 0 {
				continue
			}
			addTo(byThread, times)
			byPath[a.PathName(g.path)] += total(times)
		}
		t := WaitTotal{Pattern: p.Key(), Title: p.String(), Seconds: a.Seconds(float64(total(byThread))), ByPath: []PathTime{}}
		t.ByRank = make([]float64, a.Count(trace.Task))
		for thread := range a.Threads {
			seconds := a.Seconds(float64(byThread[thread]))
			if t.ByRank[a.Rank(thread)] += seconds; len(a.Threads) > len(t.ByRank) {
				t.ByThread = append(t.ByThread, seconds)
			}
		}
		for _, path := range descending(byPath, cmp.Compare) {
			t.ByPath = append(t.ByPath, PathTime{path, a.Seconds(float64(byPath[path]))})
		}
		totals = append(totals, t)
	}
	return totals
}
