package run

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// A Role is what a member does in a collective.
type Role uint8

// The parts of a role. Where the trace has no sizes, every member sends and receives.
const (
	Sends Role = 1 << iota
	Receives
	IsRoot
)

// A Group is the tasks of a communicator, in its rank order.
type Group struct {
	Tasks []int
	// Meetings has the times at which the last member entered a call that synchronizes all.
	Meetings []int64
}

// A Collective is one operation, with the call of each member in rank order.
type Collective struct {
	Op    Op
	Group int32
	// Calls lacks the members that never came, if the trace ends before it does.
	Calls []Ref
}

const (
	noCommunicator = -1
	wholeProgram   = -2 // of the calls that start and end MPI
)

// describe reads the record that enters a collective.
func (c *Call) describe(record []trace.Event) {
	c.communicator = noCommunicator
	if id, found := valueOf(record, extrae.Communicator); c.Op >= Init {
		c.communicator = wholeProgram
	} else if found {
		c.communicator = int32(id & math.MaxInt32)
	}
	if bytes, found := valueOf(record, extrae.BytesSent); bytes > 0 || !found {
		c.Role |= Sends
	}
	if bytes, found := valueOf(record, extrae.BytesReceived); bytes > 0 || !found {
		c.Role |= Receives
	}
	if flag, _ := valueOf(record, extrae.IsRoot); flag == 1 {
		c.Role |= IsRoot
	}
}

type communicator struct {
	application int
	id          int32
}

// matchCollectives joins the n-th call of each member of a communicator, since
// a trace does not say which calls belong together.
func (r *Run) matchCollectives(ctx context.Context) error {
	calls, started := map[communicator]map[int][]Ref{}, map[int]bool{}
	for thread := range r.Threads {
		t, application := &r.Threads[thread], r.Containing(trace.Thread, thread, trace.Application)
		for i := range t.Calls {
			if c := &t.Calls[i]; c.Op >= Barrier {
				key := communicator{application, c.communicator}
				if calls[key] == nil {
					calls[key] = map[int][]Ref{}
				}
				calls[key][t.Task] = append(calls[key][t.Task], Ref{int32(thread), int32(i)})
				started[t.Task] = started[t.Task] || c.Op == Init
			}
		}
	}
	declared := map[communicator][]int{}
	for _, c := range r.Communicators {
		declared[communicator{c.Application, int32(c.ID & math.MaxInt32)}] = c.Tasks
	}
	byKey := func(a, b communicator) int { return cmp.Or(a.application-b.application, cmp.Compare(a.id, b.id)) }
	for _, key := range slices.SortedFunc(maps.Keys(calls), byKey) {
		tasks := members(declared[key], calls[key])
		queues := make([][]Ref, len(tasks))
		for rank, task := range tasks {
			queues[rank] = calls[key][task]
			slices.SortStableFunc(queues[rank], func(a, b Ref) int { return cmp.Compare(r.Call(a).Enter, r.Call(b).Enter) })
		}
		if len(tasks) > 1 {
			if slices.ContainsFunc(tasks, func(task int) bool { return !started[task] }) {
				r.align(queues)
			}
			r.Groups = append(r.Groups, Group{Tasks: tasks})
			r.match(queues)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// members returns the declared tasks of a communicator, or else, or if others
// use it too, those that use it.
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

// align serves a trace whose start was cut off, so that some members have calls
// which others have lost. It finds the first synchronizing call that all are in
// at once, and drops what some have more than others before it.
func (r *Run) align(queues [][]Ref) {
	at := make([]int, len(queues))
	for {
		latest, first := int64(0), 0
		for rank, queue := range queues {
			for at[rank] < len(queue) && !r.Call(queue[at[rank]]).Op.Synchronizes() {
				at[rank]++
			}
			if at[rank] == len(queue) {
				return
			}
			c := r.Call(queue[at[rank]])
			if latest = max(latest, c.Enter); c.Exit < r.Call(queues[first][at[first]]).Exit {
				first = rank
			}
		}
		if r.Call(queues[first][at[first]]).Exit >= latest {
			break
		}
		for rank, queue := range queues {
			if r.Call(queue[at[rank]]).Exit < latest {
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

// match makes the collectives of the last group.
func (r *Run) match(queues [][]Ref) {
	group := &r.Groups[len(r.Groups)-1]
	for n := 0; ; n++ {
		c := Collective{Group: int32(len(r.Groups) - 1), Calls: make([]Ref, 0, len(queues))}
		for _, queue := range queues {
			if n < len(queue) {
				c.Calls = append(c.Calls, queue[n])
			}
		}
		if len(c.Calls) == 0 {
			return
		}
		c.Op = r.Call(c.Calls[0]).Op
		if slices.ContainsFunc(c.Calls, func(ref Ref) bool { return r.Call(ref).Op != c.Op }) {
			r.Gaps.CutCollectives++
			continue
		}
		last, first := int64(0), int64(math.MaxInt64)
		for _, ref := range c.Calls {
			call := r.Call(ref)
			call.Link, last, first = int32(len(r.Collectives)), max(last, call.Enter), min(first, call.Exit)
		}
		if r.Collectives = append(r.Collectives, c); !r.IsWhole(&c) {
			r.Gaps.CutCollectives++
		} else if c.Op.Synchronizes() && r.MovesData(&c) {
			group.Meetings = append(group.Meetings, last)
			r.Gaps.violation(last - first)
		}
	}
}

// IsWhole reports whether the trace has every member's call.
func (r *Run) IsWhole(c *Collective) bool { return len(c.Calls) == len(r.Groups[c.Group].Tasks) }

// MovesData is false for a collective of no bytes, which may return at once.
func (r *Run) MovesData(c *Collective) bool {
	return c.Op == Barrier || c.Op >= Init || slices.ContainsFunc(c.Calls, func(ref Ref) bool { return r.Call(ref).Role&(Sends|Receives) != 0 })
}

// Root returns the root's call: the one that is marked, or in older traces the
// only one that sends to the others, or receives from them.
func (r *Run) Root(c *Collective) (root Ref, known bool) {
	alone := Sends
	if c.Op == AllToOne {
		alone = Receives
	}
	for _, role := range []Role{IsRoot, alone} {
		found := 0
		for _, ref := range c.Calls {
			if r.Call(ref).Role&role != 0 {
				root, found = ref, found+1
			}
		}
		if found == 1 {
			return root, true
		}
	}
	return Ref{}, false
}
