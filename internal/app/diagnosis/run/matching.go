package run

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/trace"
)

// These stand in for the id of a communicator.
const (
	noCommunicator = -1
	wholeProgram   = -2 // of the calls that start and end MPI
)

type communicator struct {
	application int
	id          int32
}

// matchByOrder joins the n-th call of each member of a communicator, since a
// trace does not say which calls belong together. It returns the calls for
// which that fails.
func (r *Run) matchByOrder(ctx context.Context) (leftOver []Ref, _ error) {
	calls := map[communicator]map[int][]Ref{} // by task
	started := map[int]bool{}                 // the tasks whose MPI_Init is in the trace
	for _, thread := range r.Judged {
		t := &r.Threads[thread]
		application := r.Containing(trace.Thread, thread, trace.Application)
		for i := range t.Calls {
			c := &t.Calls[i]
			ref := Ref{Thread: int32(thread), Call: int32(i)}
			switch {
			case !ops[c.Op].collective:
			case ops[c.Op].anonymous:
				leftOver = append(leftOver, ref)
			default:
				started[t.Task] = started[t.Task] || c.Op == Init
				key := communicator{application: application, id: c.communicator}
				if calls[key] == nil {
					calls[key] = map[int][]Ref{}
				}
				calls[key][t.Task] = append(calls[key][t.Task], ref)
			}
		}
	}
	declared := map[communicator][]int{}
	for _, c := range r.Communicators {
		declared[communicator{application: c.Application, id: int32(c.ID & math.MaxInt32)}] = c.Tasks
	}
	byKey := func(a, b communicator) int { return cmp.Or(a.application-b.application, cmp.Compare(a.id, b.id)) }
	for _, key := range slices.SortedFunc(maps.Keys(calls), byKey) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		tasks := members(declared[key], calls[key])
		queues := r.queuesOf(tasks, calls[key])
		if slices.ContainsFunc(tasks, func(task int) bool { return !started[task] }) {
			r.align(queues)
		}
		if !r.matchQueues(tasks, queues) {
			leftOver = slices.Concat(append(queues, leftOver)...)
		}
	}
	return leftOver, nil
}

// members returns the declared tasks of a communicator. If there are none, or
// others use it too, it returns those that use it.
func members(declared []int, calls map[int][]Ref) []int {
	users := 0
	for _, task := range declared {
		if calls[task] != nil {
			users++
		}
	}
	if users == len(calls) {
		return declared
	}
	return slices.Sorted(maps.Keys(calls))
}

// queuesOf returns the calls of each task in time order, whichever of its threads makes them.
func (r *Run) queuesOf(tasks []int, calls map[int][]Ref) [][]Ref {
	queues := make([][]Ref, len(tasks))
	for rank, task := range tasks {
		queues[rank] = calls[task]
		r.sortByEntry(queues[rank])
	}
	return queues
}

func (r *Run) sortByEntry(refs []Ref) {
	byEntry := func(a, b Ref) int { return cmp.Compare(r.Call(a).Enter, r.Call(b).Enter) }
	if !slices.IsSortedFunc(refs, byEntry) {
		slices.SortStableFunc(refs, byEntry)
	}
}

// align serves a trace whose start was cut off, so that some members have calls
// which others have lost. It finds the first synchronizing call that all are in
// at once, and drops what some have more than others before it.
func (r *Run) align(queues [][]Ref) {
	at := make([]int, len(queues))
	for {
		lastEntry := int64(0)
		firstExit := int64(math.MaxInt64)
		for rank, queue := range queues {
			for at[rank] < len(queue) && !r.Call(queue[at[rank]]).synchronizes() {
				at[rank]++
			}
			if at[rank] == len(queue) {
				return
			}
			c := r.Call(queue[at[rank]])
			lastEntry = max(lastEntry, c.Enter)
			firstExit = min(firstExit, c.Exit)
		}
		if firstExit >= lastEntry {
			break
		}
		for rank, queue := range queues {
			if r.Call(queue[at[rank]]).Exit < lastEntry {
				at[rank]++
			}
		}
	}
	common := slices.Min(at)
	for rank := range queues {
		queues[rank] = queues[rank][at[rank]-common:]
	}
	r.Gaps.CutCollectives += slices.Max(at) - common
}

func (c *Call) synchronizes() bool { return c.Op.Synchronizes() && c.Part&NonBlocking == 0 }

// matchQueues makes the collectives of a group, unless its members disagree on what they call.
func (r *Run) matchQueues(tasks []int, queues [][]Ref) bool {
	total := 0
	for _, queue := range queues {
		total += len(queue)
	}
	refs := make([]Ref, 0, total) // the members of all the collectives, in one block
	var collectives []Collective
	for n := 0; len(refs) < total; n++ {
		first := len(refs)
		for _, queue := range queues {
			if n < len(queue) {
				refs = append(refs, queue[n])
			}
		}
		c := Collective{Op: r.Call(refs[first]).Op, Group: int32(len(r.Groups)), Calls: refs[first:len(refs):len(refs)]}
		if slices.ContainsFunc(c.Calls, func(ref Ref) bool { return r.Call(ref).Op != c.Op }) {
			return false
		}
		collectives = append(collectives, c)
	}
	r.Groups = append(r.Groups, newGroup(tasks))
	r.Collectives = append(r.Collectives, collectives...)
	return true
}

// dropImpossibleCollectives serves traces that give a communicator the members
// of a later one with the same handle. If a member leaves long before another
// enters, and the clocks are not that far off elsewhere, no smaller communicator
// is trusted. It returns their calls.
func (r *Run) dropImpossibleCollectives() (calls []Ref) {
	const leastGap = 1_000_000 // nanoseconds
	isSubgroup := func(c *Collective) bool {
		if c.Group == None {
			return false
		}
		application := r.Containing(trace.Thread, int(c.Calls[0].Thread), trace.Application)
		first, end := r.Within(trace.Application, application, trace.Task)
		return len(r.Groups[c.Group].Tasks) < end-first
	}
	var inSubgroups, elsewhere int64
	for i := range r.Collectives {
		c := &r.Collectives[i]
		switch {
		case !r.Meets(c):
		case isSubgroup(c):
			inSubgroups = max(inSubgroups, r.violationIn(c))
		default:
			elsewhere = max(elsewhere, r.violationIn(c))
		}
	}
	if inSubgroups <= 10*elsewhere+r.ticks(leastGap) {
		return nil
	}
	r.Gaps.WrongGroups = true
	r.Collectives = slices.DeleteFunc(r.Collectives, func(c Collective) bool {
		if isSubgroup(&c) {
			calls = append(calls, c.Calls...)
		}
		return isSubgroup(&c)
	})
	return calls
}

// matchByOverlap joins calls of the same kind that different tasks are in at the same time.
func (r *Run) matchByOverlap(calls []Ref) {
	type cluster struct {
		position int // among the collectives
		end      int64
		tasks    map[int]bool
	}
	r.sortByEntry(calls)
	clusters := map[Op]*cluster{}
	for _, ref := range calls {
		c := r.Call(ref)
		task := r.Threads[ref.Thread].Task
		open := clusters[c.Op]
		if open == nil || c.Enter > open.end || open.tasks[task] {
			open = &cluster{position: len(r.Collectives), tasks: map[int]bool{}}
			clusters[c.Op] = open
			r.Collectives = append(r.Collectives, Collective{Op: c.Op, Group: None, Inferred: true})
		}
		open.end = max(open.end, c.deadline())
		open.tasks[task] = true
		joined := &r.Collectives[open.position]
		joined.Calls = append(joined.Calls, ref)
	}
}
