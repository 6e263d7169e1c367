// Package costs adds up the steps, waits and delays of a run, as a profile.
package costs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/profile"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// sums holds a thread's values, with times in the trace's unit.
type sums map[metricAndPath]float64

type metricAndPath struct {
	metric int32
	path   run.Path
}

// A siteTime is the time of all threads at a site, and the part of it in which they wait.
type siteTime struct{ all, waiting float64 }

func (t *siteTime) add(other siteTime) {
	t.all += other.all
	t.waiting += other.waiting
}

type builder struct {
	*waits.Analysis
	span trace.Span

	mu sync.Mutex
	tally
}

// A tally is what the steps and messages of some threads come to.
type tally struct {
	threads []sums // nil for the others
	sites   []siteTime
	sent    map[threadAndSite]int64 // bytes
}

func newBuilder(a *waits.Analysis, s trace.Span) *builder {
	empty := tally{threads: make([]sums, len(a.Threads)), sites: make([]siteTime, len(a.Sites)), sent: map[threadAndSite]int64{}}
	return &builder{Analysis: a, span: s, tally: empty}
}

// tallyThreads returns the tallies of some shares of the threads.
var tallyThreads = workers.Declare("costs", func(a *waits.Analysis, ctx context.Context, s trace.Span) ([]tally, error) {
	counters := a.Counters()
	return workers.Split(ctx, "threads", len(a.Threads), func(ctx context.Context, threads workers.Share) (tally, error) {
		b := newBuilder(a, s)
		err := threads.Each(ctx, func(ctx context.Context, thread int) error {
			b.addSteps(thread)
			b.addMessages(thread)
			if counters == nil {
				return nil
			}
			return counters.Spread(ctx, thread, s, func(step *run.Step, _ trace.Span, counts run.Counts) {
				b.add(thread, instructions, a.PathOf(step.Site), counts.Instructions)
				b.add(thread, cycles, a.PathOf(step.Site), counts.Cycles)
			})
		})
		return b.tally, err
	})
})

func (t *tally) merge(other tally) {
	for thread, sums := range other.threads {
		if sums != nil {
			t.threads[thread] = sums
		}
	}
	for site, time := range other.sites {
		t.sites[site].add(time)
	}
	for at, bytes := range other.sent {
		t.sent[at] += bytes
	}
}

type threadAndSite struct {
	thread int32
	site   run.Site
}

// Of returns the profile of a span of a run.
func Of(ctx context.Context, a *waits.Analysis, s trace.Span) (*profile.Profile, error) {
	tallies, err := tallyThreads(a, ctx, s)
	if err != nil {
		return nil, err
	}
	b := newBuilder(a, s)
	for _, t := range tallies {
		b.merge(t)
	}
	for at, bytes := range b.sent {
		b.add(int(at.thread), bytesSent, a.PathOf(at.site), float64(bytes))
	}
	err = a.Delays(ctx, s, func(d *waits.Delay) {
		if d.Place.Site != run.None {
			b.add(int(d.Wait.Cause), shortTerm, a.PathOf(d.Place.Site), d.Short)
			b.add(int(d.Wait.Cause), longTerm, a.PathOf(d.Place.Site), d.Long)
		}
	})
	if err != nil {
		return nil, err
	}

	onCriticalPath := b.addCriticalPath()
	b.addImbalance(onCriticalPath)
	return b.profile(), nil
}

func (b *builder) add(thread int, metric int32, path run.Path, value float64) {
	if value != 0 {
		b.threads[thread][metricAndPath{metric: metric, path: path}] += value
	}
}

func (b *builder) addSteps(thread int) {
	b.threads[thread] = sums{}
	times := map[run.Step]int64{} // by steps without their times
	entries := map[run.Site]int{}
	for step, part := range b.Threads[thread].During(b.span) {
		if step.Enters && step.Time >= b.span.From {
			entries[step.Site]++
		}
		if step.Wait != run.IdleThreads && step.Wait != run.IdleHelper && step.Activity != run.Absent && step.Activity != run.Queued {
			times[run.Step{Site: step.Site, Activity: step.Activity, Wait: step.Wait}] += part.Duration()
		}
	}
	for w := range b.Placed(thread, b.span) {
		if w.Pattern == run.IdleThreads {
			times[run.Step{Site: w.Site, Wait: w.Pattern}] += w.Duration()
		}
	}
	for site, n := range entries {
		b.add(thread, visits, b.PathOf(site), float64(n))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for step, time := range times {
		metric := ofActivity[step.Activity]
		if step.Wait != run.NoWait {
			metric = ofPattern[step.Wait]
		}
		b.add(thread, metric, b.PathOf(step.Site), float64(time))
		if b.Kind(thread) != trace.HostThread {
			continue
		}
		b.sites[step.Site].all += float64(time)
		if step.Wait != run.NoWait {
			b.sites[step.Site].waiting += float64(time)
		}
	}
}

// addMessages counts those that a thread receives, at each end whose call begins in the span.
func (b *builder) addMessages(thread int) {
	t := &b.Threads[thread]
	holds := func(time int64) bool { return b.span.From <= time && time < b.span.To }
	sent := map[threadAndSite]int64{}
	for need := range t.Receives(trace.Span{From: b.span.From - 1, To: b.span.To}) {
		if holds(need.Time) {
			sent[threadAndSite{need.From, need.FromSite}] += need.Size
		}
		if c := t.Calls.At(int(need.Call)); holds(c.Enter) {
			b.add(thread, bytesReceived, b.PathOf(c.Site), float64(need.Size))
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for at, bytes := range sent {
		b.sent[at] += bytes
	}
}

// addCriticalPath returns its time in each path.
func (b *builder) addCriticalPath() []float64 {
	times := make([]float64, len(b.Paths))
	b.OnCriticalPath(b.span, func(thread int, step *run.Step, time int64) {
		path := b.PathOf(step.Site)
		b.add(thread, critical, path, float64(time))
		times[path] += float64(time)
	})
	return times
}

func (b *builder) addImbalance(onCriticalPath []float64) {
	type total struct{ working, computing, visitors float64 }
	totals := make([]total, len(b.Paths))
	for _, values := range b.threads {
		for at, value := range values {
			t := &totals[at.path]
			if slices.Contains(ofActivity[:], at.metric) {
				t.working += value
			}
			if at.metric == computation {
				t.computing += value
				t.visitors++
			}
		}
	}
	for thread, values := range b.threads {
		for at, value := range maps.Clone(values) {
			t := totals[at.path]
			switch at.metric {
			case computation:
				b.add(thread, imbalance, at.path, math.Abs(value-t.computing/t.visitors))
			case critical:
				mean := t.working / float64(len(b.Judged))
				b.add(thread, criticalImbalance, at.path, max(0, 1-mean/onCriticalPath[at.path])*value)
			}
		}
	}
}

func (b *builder) profile() *profile.Profile {
	p := &profile.Profile{About: traceAbout, Lines: b.lines()}
	system, locations := systemOf(b.Run)
	p.Trees[profile.Metrics] = traceMetrics
	p.Trees[profile.System] = system
	nodes := make([]int, len(b.Paths)) // by path
	for node, path := range b.PathsByName() {
		nodes[path] = node
		p.Trees[profile.Calls] = append(p.Trees[profile.Calls], profile.Node{Name: b.Paths[path].Function, Parent: nodes[b.Paths[path].Parent]})
	}
	p.Trees[profile.Calls][0].Parent = -1
	inOrder := func(a, b metricAndPath) int {
		return cmp.Or(cmp.Compare(a.metric, b.metric), cmp.Compare(nodes[a.path], nodes[b.path]))
	}
	for thread, values := range b.threads {
		for _, at := range slices.SortedFunc(maps.Keys(values), inOrder) {
			value := values[at]
			if traceAbout[at.metric].Unit == profile.Seconds {
				value = b.Seconds(value)
			}
			cell := profile.Cell{Value: value}
			cell.At[profile.Metrics] = at.metric
			cell.At[profile.Calls] = int32(nodes[at.path])
			cell.At[profile.System] = int32(locations[thread])
			p.Cells = append(p.Cells, cell)
		}
	}
	return p
}

// systemOf returns the tree of nodes, ranks and threads, and the leaf of each thread.
func systemOf(r *run.Run) (tree profile.Tree, locations []int) {
	add := func(name string, parent int) int {
		tree = append(tree, profile.Node{Name: name, Parent: parent})
		return len(tree) - 1
	}
	root := add("All", -1)
	nodes := map[int]int{}
	for task := range r.Count(trace.Task) {
		parent := root
		if r.Count(trace.Node) > 1 {
			node := r.TaskNode[task]
			if _, known := nodes[node]; !known {
				nodes[node] = add(r.Name(trace.Node, node), root)
			}
			parent = nodes[node]
		}
		rank := add(fmt.Sprint("rank ", r.RankOfTask(task)), parent)
		first, end := r.Within(trace.Task, task, trace.Thread)
		for thread := first; thread < end; thread++ {
			location := rank
			if r.Kind(thread) != trace.HostThread || r.IsCapture {
				location = add(strings.TrimPrefix(r.Name(trace.Thread, thread), tree[rank].Name+", "), rank)
			} else if end-first > 1 {
				location = add(fmt.Sprint("thread ", thread-first), rank)
			}
			locations = append(locations, location)
		}
	}
	return tree, locations
}

// lines charges each site to the lines along it, and to each only once, however deep a recursion.
func (b *builder) lines() []profile.LineTime {
	inclusive := slices.Clone(b.sites)
	children := make([][]run.Site, len(b.Sites))
	for site := run.Site(len(b.Sites) - 1); site > 0; site-- {
		parent := b.Sites[site].Parent
		inclusive[parent].add(inclusive[site])
		children[parent] = append(children[parent], site)
	}

	times := map[run.Line]siteTime{}
	onStack := map[run.Line]int{}
	var visit func(site run.Site)
	visit = func(site run.Site) {
		line := b.Sites[site].Line
		if line.Number != 0 && onStack[line] == 0 && inclusive[site].all > 0 {
			time := times[line]
			time.add(inclusive[site])
			times[line] = time
		}
		onStack[line]++
		for _, child := range children[site] {
			visit(child)
		}
		onStack[line]--
	}
	visit(0)

	var lines []profile.LineTime
	for line, time := range times {
		lines = append(lines, profile.LineTime{Line: line, Time: b.Seconds(time.all), Waiting: b.Seconds(time.waiting)})
	}
	slices.SortFunc(lines, func(a, b profile.LineTime) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Folder, b.Folder), a.Number-b.Number)
	})
	return lines
}
