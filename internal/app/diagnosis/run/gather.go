package run

import (
	"context"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/internal/base/store/pile"
	"github.com/prvlens/prvlens/internal/base/workers"
	"github.com/prvlens/prvlens/trace"
)

// With workers, each reads a share of the tasks as if they were a run of their own, and
// keeps that on the trace's shelf. Its sites have numbers of its own, which are translated here.

// A reading is all of some tasks but the pages of their lists.
type reading struct {
	tree    Tree
	threads []threadReading
	tasks   []taskResult
	lists   paged.Catalog
}

// A threadReading is a thread with what only the linker needs of it.
type threadReading struct {
	Thread
	ties      paged.List[tie]
	explained bitSet
}

func slotOfReading(tr *trace.Trace, tasks workers.Share) pile.Slot[reading] {
	return pile.SlotFor[reading](pile.ShelfOf(tr), "reading", tasks)
}

// keepReadings keeps a reading of each share of the tasks, and returns those shares.
var keepReadings = workers.Declare("tasks", func(tr *trace.Trace, ctx context.Context, _ struct{}) ([]workers.Share, error) {
	return workers.Split(ctx, "tasks", tr.Count(trace.Task), func(ctx context.Context, tasks workers.Share) (workers.Share, error) {
		return tasks, keepReading(ctx, tr, tasks)
	})
})

func keepReading(ctx context.Context, tr *trace.Trace, tasks workers.Share) error {
	pages := pile.ShelfOf(tr).NewPile()
	lists := paged.NewStore(ctx, pages, paged.PageSize(tr.Count(trace.Thread)))
	defer lists.Close()
	l := newLinker(tr, Stores{Kept: lists, Scratch: lists})
	s, err := newSource(l)
	if err != nil {
		return err
	}
	results, err := s.readShare(ctx, tasks)
	if err != nil {
		return err
	}
	r := reading{tree: l.Tree, tasks: results}
	first, end := l.threadsOf(tasks)
	for thread := first; thread < end; thread++ {
		t := l.Threads[thread]
		t.Needs = l.newNeeds[thread].List()
		r.threads = append(r.threads, threadReading{Thread: t, ties: t.ties, explained: l.explained[thread]})
	}
	r.lists = lists.Catalog()
	slotOfReading(tr, tasks).HandOver(pages, r)
	return nil
}

// gather has the workers read all tasks.
func (s *source) gather(ctx context.Context) (results []taskResult, _ error) {
	count := workers.Count(ctx)
	shares, err := keepReadings(s.run.trace, ctx, struct{}{})
	if err != nil {
		for _, tasks := range workers.Divide(s.run.Count(trace.Task), count) { // Some may be finished.
			slotOfReading(s.run.trace, tasks).Remove()
		}
		return nil, err
	}
	for _, tasks := range shares {
		some, err := s.takeShare(ctx, tasks)
		if err != nil {
			return nil, err
		}
		results = append(results, some...)
	}
	return results, nil
}

// takeShare takes the reading of some tasks off the shelf, or else reads them.
func (s *source) takeShare(ctx context.Context, tasks workers.Share) ([]taskResult, error) {
	pages, r, isKept := slotOfReading(s.run.trace, tasks).Take()
	if !isKept {
		return s.readShare(ctx, tasks)
	}
	s.run.Scratch.Annex(paged.Open(pages, r.lists))
	s.adopt(&r, tasks)
	return r.tasks, nil
}

// adopt makes a reading part of the run. It copies the lists that are kept as they are; later passes rewrite the others.
func (s *source) adopt(r *reading, tasks workers.Share) {
	l := s.run
	sites := s.tree.graft(&r.tree)
	first, _ := l.threadsOf(tasks)
	for i := range r.threads {
		read := &r.threads[i]
		t := &l.Threads[first+i]
		*t = read.Thread
		t.ties = read.ties
		l.explained[first+i] = read.explained
		t.Steps.Translate(func(step *Step) { step.Site = sites[step.Site] })
		t.Calls.Translate(func(c *Call) { c.Site = sites[c.Site] })
		t.Needs.Translate(func(need *Need) { need.FromSite = sites[need.FromSite] })
		for _, need := range t.Needs.All() {
			l.newNeeds[first+i].Add(*need)
		}
		t.Needs = paged.List[Need]{}
		t.Iterations = paged.Copy(l.Kept, t.Iterations, nil)
	}
	for i := range r.tasks {
		task := &r.tasks[i]
		task.meetings.Members.Translate(func(m *Member) { m.Site = sites[m.Site] })
		task.team.Regions = paged.Copy(l.Kept, task.team.Regions, func(_ int, f *Fork) { f.Site = sites[f.Site] })
	}
}

// graft adds all of another tree, and returns the number that each of its sites has here.
func (b *treeBuilder) graft(other *Tree) []Site {
	b.mu.Lock()
	defer b.mu.Unlock()
	paths := make([]Path, len(other.Paths))
	for i := 1; i < len(paths); i++ {
		node := other.Paths[i]
		node.Parent = paths[node.Parent]
		paths[i] = intern(&b.tree.Paths, b.paths, node)
	}
	regions := make([]RegionID, len(other.Regions))
	for i := 1; i < len(regions); i++ {
		regions[i] = intern(&b.tree.Regions, b.regions, other.Regions[i])
	}
	sites := make([]Site, len(other.Sites))
	for i := 1; i < len(sites); i++ {
		node := other.Sites[i]
		node.Parent = sites[node.Parent]
		node.Path = paths[node.Path]
		node.Region = regions[node.Region]
		sites[i] = intern(&b.tree.Sites, b.sites, node)
	}
	return sites
}
