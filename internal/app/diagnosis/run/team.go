package run

import (
	"iter"

	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A Team is the threads of a task that run its OpenMP regions.
type Team struct {
	Master  int
	Workers []int
	Regions paged.List[Fork] // the outermost ones
}

// A Fork is one execution of a parallel region, or one thread's share of it.
type Fork struct {
	trace.Span
	Site Site // of the master as it forks, or of the share's function
}

// A teamBuilder gathers what ties the threads of one task together.
type teamBuilder struct {
	Team
	run     *linker
	tree    *treeBuilder
	forks   paged.Builder[Fork] // the regions, while the master is being read
	members []*member

	// These have the moments of all members, once they have been read.
	unlocks, taskEvents paged.List[moment]
}

// A member is one of those threads.
type member struct {
	thread   int
	isWorker bool
	gaps     Gaps

	// doesRanksWork is set if it runs operators, launches work or communicates, unlike a thread that only keeps watch.
	doesRanksWork bool
	deviceCalls   paged.Builder[deviceCall]

	shares      paged.Builder[Fork]
	ties        paged.Builder[tie] // by their times
	newBarriers paged.Builder[Call]
	unlocks     paged.Builder[moment]
	taskEvents  paged.Builder[moment] // at which a task is created or ends, or the thread's function ends

	// barriers and joins have a call of no length for each time that it leaves a barrier or a region.
	barriers, joins paged.List[Call]
	starts          paged.List[start]
}

// A start is the time at which a worker starts on a region, with that of the fork.
type start struct{ time, fork int64 }

// A moment is a time on a thread, or at a site.
type moment struct {
	time   int64
	thread int
	site   Site
}

// briefStay is the most nanoseconds that a runtime takes by itself to hand out
// a task or a free lock. A stay that is no longer is overhead, and no wait.
const briefStay = 10_000

func newTeamBuilder(s *source, master int) *teamBuilder {
	return &teamBuilder{run: s.run, tree: s.tree, Team: Team{Master: master}, forks: paged.NewBuilder[Fork](s.run.Kept)}
}

func (b *teamBuilder) add(thread int) {
	scratch := b.run.Scratch
	b.members = append(b.members, &member{
		thread: thread, deviceCalls: paged.NewBuilder[deviceCall](scratch), ties: paged.NewBuilder[tie](scratch),
		shares: paged.NewBuilder[Fork](scratch), newBarriers: paged.NewBuilder[Call](scratch),
		unlocks: paged.NewBuilder[moment](scratch), taskEvents: paged.NewBuilder[moment](scratch),
	})
}

// siteOfForkAt returns the master's site in the region that holds a time, or the root.
func (b *teamBuilder) siteOfForkAt(time int64) Site {
	next := b.Regions.Search(time)
	for i := max(0, next-1); i < min(next+1, b.Regions.Len()); i++ {
		if region := b.Regions.At(i); region.From <= time && time <= region.To {
			return region.Site
		}
	}
	return 0
}

// paint gives a thread the activities that have no events: waiting for a region
// to begin, and for it to end. The master must have been painted before.
func (b *teamBuilder) paint(m *member, draft *paged.Store) {
	if m.thread == b.Master {
		b.Regions = b.forks.List()
	}
	m.barriers = m.newBarriers.List()
	if m.shares.Len() == 0 {
		return
	}
	t := &b.run.Threads[m.thread]
	master := &b.run.Threads[b.Master]
	m.isWorker = m.thread != b.Master
	if m.isWorker && master.Does(Untraced) {
		t.paintUntraced(draft, master.Untraced(b.run.Whole()))
	}

	p := t.newPainter(draft)
	fill := func(from, to int64, activity Activity, site Site) {
		p.paint(trace.Span{From: from, To: to}, func(step *Step) {
			if step.Activity == Absent || step.Activity == Scheduling || step.Activity == Blocked {
				step.Activity = activity
				if !step.Enters {
					step.Site = site
				}
			}
		})
	}
	joins, starts := paged.NewBuilder[Call](b.run.Scratch), paged.NewBuilder[start](b.run.Scratch)
	shares := m.shares.List().From(0)
	parkedSince := master.Life().From
	for _, region := range b.Regions.All() {
		first, last, found := takeShares(&shares, region.Span)
		if !found {
			continue
		}
		if m.isWorker {
			fill(parkedSince, first.From, Parked, 0)
			starts.Add(start{time: first.From, fork: region.From})
		}
		// A worker may record the end of its share just after the master has gone on.
		parkedSince = max(region.To, last.To)
		fill(last.To, parkedSince, Joining, last.Site)
		joins.Add(Call{Enter: parkedSince, Exit: parkedSince, Site: last.Site, Op: Join})
	}
	if m.isWorker {
		fill(parkedSince, master.Life().To, Parked, 0)
	}
	p.Finish()
	m.joins = joins.List()
	m.starts = starts.List()
}

// paintUntraced makes a worker that is absent share its master's untraced stretches.
func (t *Thread) paintUntraced(draft *paged.Store, untraced iter.Seq[trace.Span]) {
	p := t.newPainter(draft)
	for stretch := range untraced {
		p.paint(stretch, func(step *Step) {
			if step.Activity == Absent {
				step.Activity = Untraced
			}
		})
	}
	p.Finish()
}

// takeShares returns the first and the last share that begin in a region, and moves past them.
func takeShares(shares *paged.Cursor[Fork], region trace.Span) (first, last Fork, found bool) {
	for share := shares.Peek(); share != nil && share.From < region.To; share = shares.Peek() {
		if share.From >= region.From {
			if !found {
				first = *share
			}
			last = *share
			found = true
		}
		shares.Drop()
	}
	return first, last, found
}
