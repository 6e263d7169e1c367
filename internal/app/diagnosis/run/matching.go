package run

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/progress"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/semantic"
	"github.com/prvlens/prvlens/trace"
)

// These stand in for the id of a communicator.
const (
	noCommunicator = -1
	wholeProgram   = -2 // of the calls that start and end MPI
	// anonymous is that of the calls of which tracers do not say who makes them together.
	anonymous = -3
)

type communicator struct {
	application int
	id          int32
}

// A queue has one task's calls on one communicator, in time order.
type queue struct {
	task       int
	calls      paged.List[Member] // of the task, on all communicators
	first, end int
}

func (q *queue) len() int         { return q.end - q.first }
func (q *queue) at(i int) *Member { return q.calls.At(q.first + i) }

// matchByOrder joins the n-th call of each member of a communicator, since a
// trace does not say which calls belong together. It returns the calls for
// which that fails.
func (l *linker) matchByOrder(ctx context.Context) (paged.List[Member], error) {
	users, started, err := l.queues(ctx)
	if err != nil {
		return paged.List[Member]{}, err
	}
	declared := map[communicator][]int{}
	for _, c := range l.Communicators {
		declared[communicator{application: c.Application, id: int32(c.ID & math.MaxInt32)}] = c.Tasks
	}
	task := progress.Start(ctx)
	defer task.End()
	matched := newCollectivesBuilder(l.Scratch)
	leftOver := paged.NewBuilder[Member](l.Scratch)
	byKey := func(a, b communicator) int { return cmp.Or(a.application-b.application, cmp.Compare(a.id, b.id)) }
	for _, key := range slices.SortedFunc(maps.Keys(users), byKey) {
		if err := ctx.Err(); err != nil {
			return paged.List[Member]{}, err
		}
		queues := members(declared[key], users[key])
		if key.id != anonymous && slices.ContainsFunc(queues, func(q queue) bool { return !started[q.task] }) {
			l.align(queues)
		}
		if key.id != anonymous && agree(queues) {
			l.matchQueues(queues, matched)
		} else {
			addAll(&leftOver, queues)
		}
		task.Add(1 / float64(len(users)))
	}
	l.matched = append(l.matched, matched.finish())
	return leftOver.List(), nil
}

func addAll(calls *paged.Builder[Member], queues []queue) {
	for _, q := range queues {
		for _, m := range q.calls.Between(q.first, q.end) {
			calls.Add(*m)
		}
	}
}

// queues returns those of the tasks that use each communicator, in the order of
// the tasks. It also reports whether each task's MPI_Init is in the trace.
func (l *linker) queues(ctx context.Context) (users map[communicator][]queue, started []bool, _ error) {
	threads := make([][]int, l.Count(trace.Task))
	for _, thread := range l.Judged {
		task := l.Threads[thread].Task
		threads[task] = append(threads[task], thread)
	}
	ofTask := make([][]queue, len(threads))
	ids := make([][]int32, len(threads))
	err := semantic.EachRow(ctx, len(threads), func(_ context.Context, task int) error {
		ofTask[task], ids[task] = l.queuesOf(task, threads[task])
		return nil
	})
	users = map[communicator][]queue{}
	started = make([]bool, len(threads))
	for task, queues := range ofTask {
		started[task] = slices.ContainsFunc(threads[task], func(thread int) bool { return l.Threads[thread].makes(Init) })
		for i, q := range queues {
			key := communicator{application: l.Containing(trace.Task, task, trace.Application), id: ids[task][i]}
			users[key] = append(users[key], q)
		}
	}
	return users, started, err
}

// queuesOf returns the queues of a task, whichever of its threads makes the calls, with the ids of their communicators.
func (l *linker) queuesOf(task int, threads []int) (queues []queue, ids []int32) {
	draft := l.Scratch.Scratch()
	defer draft.Close()
	byEntry := paged.NewSorter[Member](draft, nil)
	for _, thread := range threads {
		for i, c := range l.Threads[thread].Calls.All() {
			if !ops[c.Op].collective {
				continue
			}
			m := Member{Call: *c, Thread: int32(thread), Position: int32(i)}
			if ops[c.Op].anonymous && (c.communicator == noCommunicator || l.Job == nil) {
				m.communicator = anonymous
			}
			byEntry.Add(m)
		}
	}
	byCommunicator := paged.NewSorter(draft, func(m *Member) int64 { return int64(m.communicator) })
	for m := range byEntry.Sorted() {
		byCommunicator.Add(*m)
	}
	calls := paged.NewBuilder[Member](l.Scratch)
	for m := range byCommunicator.Sorted() {
		if len(ids) == 0 || ids[len(ids)-1] != m.communicator {
			ids = append(ids, m.communicator)
			queues = append(queues, queue{task: task, first: calls.Len()})
		}
		calls.Add(*m)
		queues[len(queues)-1].end = calls.Len()
	}
	list := calls.List()
	for i := range queues {
		queues[i].calls = list
	}
	return queues, ids
}

// members returns the queues of a communicator's declared tasks. If there are
// none, or others use it too, it returns the queues of those that use it.
func members(declared []int, users []queue) []queue {
	queues := make([]queue, len(declared))
	used := 0
	for rank, task := range declared {
		queues[rank].task = task
		if i, found := slices.BinarySearchFunc(users, task, func(q queue, task int) int { return q.task - task }); found {
			queues[rank] = users[i]
			used++
		}
	}
	if used != len(users) {
		return users
	}
	return queues
}

// align serves a trace whose start was cut off, so that some members have calls
// which others have lost. It finds the first synchronizing call that all are in
// at once, and drops what some have more than others before it.
func (l *linker) align(queues []queue) {
	at := make([]int, len(queues))
	for {
		lastEntry := int64(0)
		firstExit := int64(math.MaxInt64)
		for rank := range queues {
			q := &queues[rank]
			for at[rank] < q.len() && !q.at(at[rank]).synchronizes() {
				at[rank]++
			}
			if at[rank] == q.len() {
				return
			}
			lastEntry = max(lastEntry, q.at(at[rank]).Enter)
			firstExit = min(firstExit, q.at(at[rank]).Exit)
		}
		if firstExit >= lastEntry {
			break
		}
		for rank := range queues {
			if queues[rank].at(at[rank]).Exit < lastEntry {
				at[rank]++
			}
		}
	}
	common := slices.Min(at)
	for rank := range queues {
		queues[rank].first += at[rank] - common
	}
	l.Gaps.CutCollectives += slices.Max(at) - common
}

func (c *Call) synchronizes() bool { return c.Op.Synchronizes() && c.Part&NonBlocking == 0 }

func longest(queues []queue) queue {
	return slices.MaxFunc(queues, func(a, b queue) int { return a.len() - b.len() })
}

// agree reports whether the members of a group make the same calls.
func agree(queues []queue) bool {
	model := longest(queues)
	for _, q := range queues {
		expected := model.calls.From(model.first)
		for _, m := range q.calls.Between(q.first, q.end) {
			if m.Op != expected.Peek().Op {
				return false
			}
			expected.Drop()
		}
	}
	return true
}

// matchQueues makes a group and its collectives.
func (l *linker) matchQueues(queues []queue, matched *collectivesBuilder) {
	tasks := make([]int, len(queues))
	cursors := make([]paged.Cursor[Member], len(queues))
	for rank, q := range queues {
		tasks[rank] = q.task
		cursors[rank] = q.calls.From(q.first)
	}
	c := Collective{Group: int32(len(l.Groups))}
	l.Groups = append(l.Groups, newGroup(tasks))
	model := longest(queues)
	for n := range model.len() {
		c.Calls = c.Calls[:0]
		for rank := range queues {
			if n < queues[rank].len() {
				c.Calls = append(c.Calls, *cursors[rank].Peek())
				cursors[rank].Drop()
			}
		}
		c.Op = c.Calls[0].Op
		matched.add(&c)
	}
}

// dropImpossibleCollectives serves traces that give a communicator the members
// of a later one with the same handle. If a member leaves long before another
// enters, and the clocks are not that far off elsewhere, no smaller communicator
// is trusted. Their calls then join the strays.
func (l *linker) dropImpossibleCollectives(strays *paged.Sorter[Member]) {
	const leastGap = 1_000_000 // nanoseconds
	var inSubgroups, elsewhere int64
	for _, matched := range l.matched {
		for _, c := range matched.All() {
			switch {
			case !l.Meets(c):
			case l.isOfSubgroup(c):
				inSubgroups = max(inSubgroups, c.violation())
			default:
				elsewhere = max(elsewhere, c.violation())
			}
		}
	}
	if inSubgroups <= 10*elsewhere+l.ticks(leastGap) {
		return
	}
	l.Gaps.WrongGroups = true
	trusted := newCollectivesBuilder(l.Scratch)
	for _, matched := range l.matched {
		for _, c := range matched.All() {
			if !l.isOfSubgroup(c) {
				trusted.add(c)
				continue
			}
			for _, m := range c.Calls {
				strays.Add(m)
			}
		}
	}
	l.matched = []Collectives{trusted.finish()}
}

func (r *Run) isOfSubgroup(c *Collective) bool {
	if c.Group == None {
		return false
	}
	application := r.Containing(trace.Thread, int(c.Calls[0].Thread), trace.Application)
	first, end := r.Within(trace.Application, application, trace.Task)
	return len(r.Groups[c.Group].Tasks) < end-first
}

// matchByOverlap joins calls of the same kind that different tasks are in at the same time.
// The calls come in the order of their entry.
func (l *linker) matchByOverlap(calls iter.Seq[*Member]) {
	type cluster struct {
		Collective
		end   int64
		tasks map[int]bool
	}
	matched := newCollectivesBuilder(l.Scratch)
	var clusters [numOps]cluster
	for m := range calls {
		task := l.Threads[m.Thread].Task
		open := &clusters[m.Op]
		if open.tasks == nil || m.Enter > open.end || open.tasks[task] {
			matched.add(&open.Collective)
			*open = cluster{Collective: Collective{Calls: open.Calls[:0], Op: m.Op, Group: None, Inferred: true}, tasks: map[int]bool{}}
		}
		open.end = max(open.end, m.deadline())
		open.tasks[task] = true
		open.Calls = append(open.Calls, *m)
	}
	for op := range clusters {
		matched.add(&clusters[op].Collective)
	}
	l.matched = append(l.matched, matched.finish())
}
