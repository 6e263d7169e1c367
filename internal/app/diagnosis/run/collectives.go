package run

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// A Group is the tasks of a communicator.
type Group struct {
	Tasks  []int   // in its rank order
	byTask []int32 // its ranks, in the order of their tasks
}

func newGroup(tasks []int) Group {
	g := Group{Tasks: tasks, byTask: make([]int32, len(tasks))}
	for rank := range tasks {
		g.byTask[rank] = int32(rank)
	}
	slices.SortFunc(g.byTask, func(a, b int32) int { return cmp.Compare(tasks[a], tasks[b]) })
	return g
}

// rankOf returns a task's rank in the group, or None.
func (g *Group) rankOf(task int) int {
	if task < len(g.Tasks) && g.Tasks[task] == task {
		return task
	}
	i, found := slices.BinarySearchFunc(g.byTask, task, func(rank int32, task int) int { return cmp.Compare(g.Tasks[rank], task) })
	if !found {
		return None
	}
	return int(g.byTask[i])
}

// Includes reports whether a task is a member.
func (g *Group) Includes(task int) bool { return g.rankOf(task) != None }

// A Member is one thread's call in a collective.
type Member struct {
	Call
	Thread, Position int32
}

// A Collective is one operation of MPI, or one barrier of an OpenMP team.
type Collective struct {
	// Calls has those of the members, in the order of their entry. It lacks the
	// members that never came, if the trace ends before they do.
	Calls []Member
	Group int32 // None for a team, and if it is inferred
	Op    Op
	// Inferred is set if only their times tie the calls together.
	Inferred bool
}

// Collectives is a paged list of collectives.
type Collectives struct {
	heads   paged.List[collectiveHead]
	Members paged.List[Member] // of one collective after another
}

// A collectiveHead is a collective with the positions of its members in their place.
type collectiveHead struct {
	first    int64
	count    int32
	group    int32
	op       Op
	inferred bool
}

// Len returns the number of collectives.
func (list Collectives) Len() int { return list.heads.Len() }

// MembersOf returns the positions of a collective's members.
func (list Collectives) MembersOf(position int32) (first, end int) {
	head := list.heads.At(int(position))
	return int(head.first), int(head.first) + int(head.count)
}

// Load reads the collective at a position into c.
func (list Collectives) Load(position int32, c *Collective) {
	head := list.heads.At(int(position))
	members := list.Members.From(int(head.first))
	c.take(head, &members)
}

func (c *Collective) take(head *collectiveHead, members *paged.Cursor[Member]) {
	*c = Collective{Calls: c.Calls[:0], Group: head.group, Op: head.op, Inferred: head.inferred}
	for range head.count {
		c.Calls = append(c.Calls, *members.Peek())
		members.Drop()
	}
}

// All yields the collectives with their positions. Each is valid until the next, and may be changed.
func (list Collectives) All() iter.Seq2[int, *Collective] {
	return func(yield func(int, *Collective) bool) {
		var c Collective
		members := list.Members.From(0)
		for i, head := range list.heads.All() {
			c.take(head, &members)
			if !yield(i, &c) {
				return
			}
		}
	}
}

type collectivesBuilder struct {
	heads   paged.Builder[collectiveHead]
	members paged.Builder[Member]
}

func newCollectivesBuilder(s *paged.Store) *collectivesBuilder {
	return &collectivesBuilder{heads: paged.NewBuilder[collectiveHead](s), members: paged.NewBuilder[Member](s)}
}

// add adds a collective, unless it has no members.
func (b *collectivesBuilder) add(c *Collective) {
	if len(c.Calls) == 0 {
		return
	}
	b.heads.Add(collectiveHead{first: int64(b.members.Len()), count: int32(len(c.Calls)), group: c.Group, op: c.Op, inferred: c.Inferred})
	for i := range c.Calls {
		b.members.Add(c.Calls[i])
	}
}

func (b *collectivesBuilder) finish() Collectives {
	return Collectives{heads: b.heads.List(), Members: b.members.List()}
}

// IsWhole reports whether the trace has every member's call.
func (r *Run) IsWhole(c *Collective) bool {
	return c.Group == None || len(c.Calls) == len(r.Groups[c.Group].Tasks)
}

// Meets reports whether all members were certainly in the collective at once.
func (r *Run) Meets(c *Collective) bool {
	return !c.Inferred && r.IsWhole(c) && c.Calls[0].synchronizes() && !c.hasEmptyShare()
}

// hasEmptyShare reports whether some members of an all-to-all exchange no bytes, and so need not
// wait for one another. Sizes that all lack on one side show nothing, as MPI_IN_PLACE has none.
func (c *Collective) hasEmptyShare() bool {
	if c.Op != AllToAll {
		return false
	}
	const exchanges = Sends | Receives
	first := c.Calls[0].Part & exchanges
	return first == 0 || slices.ContainsFunc(c.Calls, func(m Member) bool { return m.Part&exchanges != first })
}

// Last returns the member that enters last.
func (c *Collective) Last() *Member { return &c.Calls[len(c.Calls)-1] }

// violation returns by how much a member leaves before another enters, or 0.
func (c *Collective) violation() int64 {
	lastEntry := int64(0)
	firstExit := int64(math.MaxInt64)
	for i := range c.Calls {
		lastEntry = max(lastEntry, c.Calls[i].Enter)
		firstExit = min(firstExit, c.Calls[i].Exit)
	}
	return max(0, lastEntry-firstExit)
}

// A membership gives a call of some thread its collective.
type membership struct {
	call       int64
	collective int32
}

// attachCollectives makes the run's list of those that have been matched. It
// returns the memberships of each thread, in any order.
func (l *linker) attachCollectives() []paged.Builder[membership] {
	memberships := paged.NewBuilders[membership](l.Scratch, len(l.Threads))
	all := newCollectivesBuilder(l.Kept)
	sorter := paged.NewSorter[Member](l.Scratch, nil)
	for _, matched := range l.matched {
		for _, c := range matched.All() {
			sorter.Sort(c.Calls)
			l.attach(c, int32(all.heads.Len()), memberships)
			all.add(c)
		}
	}
	l.Collectives = all.finish()
	return memberships
}

func (l *linker) attach(c *Collective, position int32, memberships []paged.Builder[membership]) {
	isWhole := l.IsWhole(c)
	if !isWhole {
		l.Gaps.CutCollectives++
	}
	if c.Op == Finalize {
		l.LastToFinalize = int(c.Last().Thread)
	}
	// A task runtime's trace may have the workers of all ranks in one task.
	isExplained := isWhole && (len(c.Calls) > 1 || !c.Inferred && !l.TaskRuntime)
	for i := range c.Calls {
		m := &c.Calls[i]
		memberships[m.Thread].Add(membership{call: int64(m.Position), collective: position})
		if isExplained {
			l.explained[m.Thread].add(int(m.Position))
		} else {
			l.explained[m.Thread].remove(int(m.Position))
		}
	}
	if isWhole && c.Calls[0].Part&NonBlocking != 0 {
		l.linkRequests(c)
	}
}

// linkRequests gives the needs of a non-blocking collective to the calls that complete it.
func (l *linker) linkRequests(c *Collective) {
	root := c.root()
	isUneven := c.Op == Uneven || c.Op == Neighbours || c.Op == Scan || c.hasEmptyShare()
	for i := range c.Calls {
		m := &c.Calls[i]
		t := &l.Threads[m.Thread]
		awaited := m // Without a known need, the next wait completes the request.
		switch {
		case c.Op.Synchronizes() && !isUneven, c.Op == AllToOne && m == root:
			awaited = c.Last()
		case c.Op == OneToAll && root != nil:
			awaited = root
		}
		completion := t.completionOf(int(m.Position), awaited.Enter)
		if completion == None {
			continue
		}
		if isUneven {
			awaited = c.lastToEnter(t.Calls.At(completion).deadline())
		}
		l.explained[m.Thread].add(completion)
		l.newNeeds[m.Thread].Add(Need{Call: int64(completion), Time: awaited.Enter, From: awaited.Thread, Pattern: c.Op.Pattern(), Inherent: true})
	}
}
