// Package communicators tells which handles of a recording's processes are one communicator.
// The recorder sends no messages, so that follows from each one's parent, its members and the order of its making.
// The package also tells on which routes the order of messages is lost.
package communicators

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/internal/base/raw"
)

// A run is some ranks of the world that have one stride. A negative first stands for processes of another job.
type run struct{ first, stride, count int64 }

// A Group has tasks in the order of their ranks in it. Equal groups are one value.
type Group struct {
	number int
	Tasks  []int
}

// NoTask stands for a member that is not in the trace.
const NoTask = -1

// A lineage is what all members know alike of a new communicator. They make those of one lineage in the same order.
type lineage struct {
	parent       *Communicator
	group, other *Group // other is nil unless it is an intercommunicator
}

// A Communicator is one of the whole job.
type Communicator struct {
	lineage
	Number   uint32
	isInside bool // All its members are in the trace.
}

// IsPlain reports whether the communicator is one group of the trace's tasks.
func (c *Communicator) IsPlain() bool { return c.other == nil && c.isInside }

// Group returns the members of a plain communicator.
func (c *Communicator) Group() *Group { return c.group }

// A Membership is a communicator as one process sees it.
type Membership struct {
	Communicator *Communicator
	peers        *Group
}

// Peers returns the tasks that the process can send to.
func (m Membership) Peers() []int {
	if m.peers == nil {
		return nil
	}
	return m.peers.Tasks
}

// TaskOf returns the task of a peer, or NoTask.
func (m Membership) TaskOf(rank int64) int32 {
	if m.peers == nil || rank < 0 || rank >= int64(len(m.peers.Tasks)) {
		return NoTask
	}
	return int32(m.peers.Tasks[rank])
}

// A Table has the communicators of a job.
type Table struct {
	tasks   int
	groups  map[string]*Group
	members int // of all groups
	known   map[identity]*Communicator
}

type identity struct {
	lineage
	nth int
}

// NewTable returns the table of a job that has made none yet.
func NewTable(tasks int) *Table {
	return &Table{tasks: tasks, groups: map[string]*Group{}, known: map[identity]*Communicator{}}
}

// groupOf returns nil for no members, and for more than memory should hold.
func (t *Table) groupOf(runs []run) *Group {
	const maxForeign, maxMembers = 1 << 16, 1 << 24
	key := fmt.Sprint(runs)
	if g := t.groups[key]; g != nil || len(runs) == 0 {
		return g
	}
	g := &Group{number: len(t.groups)}
	for _, r := range runs {
		if r.count > int64(min(t.tasks+maxForeign, maxMembers-t.members)-len(g.Tasks)) {
			return nil
		}
		for i := range r.count {
			task := r.first + i*r.stride
			if r.first < 0 || task < 0 || task >= int64(t.tasks) {
				task = NoTask
			}
			g.Tasks = append(g.Tasks, int(task))
		}
	}
	t.groups[key] = g
	t.members += len(g.Tasks)
	return g
}

// Handles has the communicators of one process.
type Handles struct {
	table    *Table
	byHandle map[uint64]Membership
	made     map[lineage]int // how many communicators of each
	members  [2][]run        // of the communicator whose record comes next
}

// NewHandles returns those of a process before its first record.
func (t *Table) NewHandles() *Handles {
	return &Handles{table: t, byHandle: map[uint64]Membership{}, made: map[lineage]int{}}
}

// Of returns what a handle stands for. Its Communicator is nil if that is not known.
func (h *Handles) Of(handle uint64) Membership { return h.byHandle[handle] }

// Apply takes a record of the kind [raw.Members] or [raw.Communicator].
func (h *Handles) Apply(r *raw.Record) {
	if r.Kind == raw.Members {
		side := min(r.Numbers[0], 1)
		h.members[side] = append(h.members[side], run{first: r.Numbers[1] - 1, stride: raw.Zigzag(uint64(r.Numbers[2])), count: r.Numbers[3]})
		return
	}
	h.define(r, h.members)
	h.members = [2][]run{}
}

// define gives a new handle of the process its communicator.
func (h *Handles) define(r *raw.Record, members [2][]run) {
	parent := h.byHandle[r.Parent]
	delete(h.byHandle, r.Communicator)
	var own lineage
	var peers *Group
	switch origin := raw.Origin(r.Numbers[0]); {
	case origin == raw.Alias:
		h.byHandle[r.Communicator] = parent
		return
	case origin == raw.Duplicate && parent.Communicator != nil:
		own = parent.Communicator.lineage
		own.parent = parent.Communicator
		peers = parent.peers
	default:
		own, peers = h.table.lineageOf(members)
		if origin == raw.Listed {
			own.parent = parent.Communicator
		}
	}
	if peers == nil {
		return
	}
	key := identity{lineage: own, nth: h.made[own]}
	h.made[own]++
	known := h.table.known
	if known[key] == nil {
		isInside := len(own.group.Tasks) > 0 && !slices.Contains(own.group.Tasks, NoTask)
		known[key] = &Communicator{lineage: own, Number: uint32(len(known)), isInside: isInside}
	}
	h.byHandle[r.Communicator] = Membership{Communicator: known[key], peers: peers}
}

// lineageOf puts the two sides of an intercommunicator in the order that both will.
func (t *Table) lineageOf(members [2][]run) (_ lineage, peers *Group) {
	local, remote := t.groupOf(members[0]), t.groupOf(members[1])
	switch {
	case local == nil || len(members[1]) == 0:
		return lineage{group: local}, local
	case remote != nil && remote.number < local.number:
		return lineage{group: remote, other: local}, remote
	}
	return lineage{group: local, other: remote}, remote
}
