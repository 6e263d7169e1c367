package profile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// sums holds a thread's values by metric and path, with times in the trace's unit.
type sums map[[2]int32]float64

type builder struct {
	*waits.Analysis
	span    run.Span
	threads []sums

	mu    sync.Mutex
	sites [][2]float64 // time and waiting
}

// Of returns the profile of a span of a run.
func Of(ctx context.Context, a *waits.Analysis, s run.Span) (*Profile, error) {
	b := &builder{Analysis: a, span: s, threads: make([]sums, len(a.Threads)), sites: make([][2]float64, len(a.Sites))}
	err := semantic.EachRow(ctx, len(a.Threads), func(_ context.Context, thread int) error {
		b.addSteps(thread)
		return nil
	})
	if err == nil {
		err = a.Delays(ctx, s, func(d waits.Delay) {
			b.add(int(d.Wait.Cause), shortTerm, d.Path, d.Short)
			b.add(int(d.Wait.Cause), longTerm, d.Path, d.Long)
		})
	}
	if err != nil {
		return nil, err
	}
	b.addMessages()
	b.addImbalance(b.addCriticalPath())
	return b.profile(), nil
}

func (b *builder) add(thread int, metric int32, path run.Path, value float64) {
	if value != 0 {
		b.threads[thread][[2]int32{metric, int32(path)}] += value
	}
}

func (b *builder) addSteps(thread int) {
	b.threads[thread] = sums{}
	alike := map[run.Step]int64{} // steps but for their times
	entries := map[run.Site]int{}
	for step, part := range b.Threads[thread].During(b.span) {
		if step.Enters && step.Time >= b.span.From {
			entries[step.Site]++
		}
		if step.Wait != run.IdleThreads {
			alike[run.Step{Site: step.Site, Activity: step.Activity, Wait: step.Wait}] += part.Length()
		}
	}
	for w := range b.Placed(thread, b.span) {
		if w.Pattern == run.IdleThreads {
			alike[run.Step{Site: w.Site, Wait: w.Pattern}] += w.Length()
		}
	}
	for site, n := range entries {
		b.add(thread, visits, b.PathOf(site), float64(n))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for step, time := range alike {
		metric := ofActivity[step.Activity]
		if step.Wait != run.NoWait {
			metric = ofPattern[step.Wait]
			b.sites[step.Site][1] += float64(time)
		} else if step.Activity == run.Absent {
			continue
		}
		b.sites[step.Site][0] += float64(time)
		b.add(thread, metric, b.PathOf(step.Site), float64(time))
	}
}

func (b *builder) addMessages() {
	add := func(call run.Ref, metric int32, size int64) {
		if c := b.Call(call); b.span.From <= c.Enter && c.Enter < b.span.To {
			b.add(int(call.Thread), metric, b.PathOf(c.Site), float64(size))
		}
	}
	for thread := range b.Threads {
		for _, m := range b.Threads[thread].Received {
			add(m.Sender, bytesSent, m.Size)
			add(run.Ref{Thread: int32(thread), Call: m.Done}, bytesReceived, m.Size)
		}
	}
}

// addCriticalPath returns its time in each path.
func (b *builder) addCriticalPath() []float64 {
	times := make([]float64, len(b.Paths))
	b.OnCriticalPath(b.span, func(thread int, path run.Path, time int64) {
		b.add(thread, critical, path, float64(time))
		times[path] += float64(time)
	})
	return times
}

func (b *builder) addImbalance(onCritical []float64) {
	type total struct{ working, computing, visitors float64 }
	totals, computation := make([]total, len(b.Paths)), ofActivity[run.Computing]
	for _, values := range b.threads {
		for at, value := range values {
			t := &totals[at[1]]
			if slices.Contains(ofActivity[run.Computing:], at[0]) {
				t.working += value
			}
			if at[0] == computation {
				t.computing, t.visitors = t.computing+value, t.visitors+1
			}
		}
	}
	for thread, values := range b.threads {
		for at, value := range maps.Clone(values) {
			switch t, path := totals[at[1]], run.Path(at[1]); at[0] {
			case computation:
				b.add(thread, imbalance, path, math.Abs(value-t.computing/t.visitors))
			case critical:
				b.add(thread, criticalImbalance, path, max(0, 1-t.working/float64(len(b.threads))/onCritical[path])*value)
			}
		}
	}
}

func (b *builder) profile() *Profile {
	p := &Profile{About: traceAbout, Lines: b.lines()}
	system, locations := systemOf(b.Run)
	p.Trees = [numAxes]Tree{Metrics: traceMetrics, System: system}
	for path, node := range b.Paths {
		if p.Trees[Calls] = append(p.Trees[Calls], Node{node.Function, int(node.Parent)}); path == 0 {
			p.Trees[Calls][0].Parent = -1
		}
	}
	for thread, values := range b.threads {
		for _, at := range slices.SortedFunc(maps.Keys(values), func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) }) {
			value := values[at]
			if traceAbout[at[0]].Unit == Seconds {
				value = b.Seconds(value)
			}
			p.Cells = append(p.Cells, Cell{[numAxes]int32{at[0], at[1], int32(locations[thread])}, value})
		}
	}
	return p
}

// systemOf returns the tree of nodes, ranks and threads, and the leaf of each thread.
func systemOf(r *run.Run) (tree Tree, locations []int) {
	add := func(name string, parent int) int {
		tree = append(tree, Node{name, parent})
		return len(tree) - 1
	}
	root, nodes := add("All", -1), map[int]int{}
	for task := range r.Count(trace.Task) {
		parent := root
		if r.Count(trace.Node) > 1 {
			node := r.TaskNode[task]
			if nodes[node] == 0 {
				nodes[node] = add(r.Name(trace.Node, node), root)
			}
			parent = nodes[node]
		}
		rank := add(fmt.Sprint("rank ", task), parent)
		first, end := r.Within(trace.Task, task, trace.Thread)
		for thread := first; thread < end; thread++ {
			if locations = append(locations, rank); end-first > 1 {
				locations[thread] = add(fmt.Sprint("thread ", thread-first), rank)
			}
		}
	}
	return tree, locations
}

// lines charges each site to the lines along it, and to each only once, however deep a recursion.
func (b *builder) lines() (lines []LineTime) {
	times := map[run.Line][2]float64{}
	for site, time := range b.sites {
		var seen []run.Line
		for s := run.Site(site); s != 0 && time[0] > 0; s = b.Sites[s].Parent {
			if line := b.Sites[s].Line; line.Number != 0 && !slices.Contains(seen, line) {
				seen, times[line] = append(seen, line), [2]float64{times[line][0] + time[0], times[line][1] + time[1]}
			}
		}
	}
	for line, time := range times {
		lines = append(lines, LineTime{line, b.Seconds(time[0]), b.Seconds(time[1])})
	}
	slices.SortFunc(lines, func(a, b LineTime) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Number-b.Number) })
	return lines
}
