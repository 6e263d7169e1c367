package recording

import (
	"fmt"
	"slices"

	"github.com/prvlens/prvlens/parser/internal/raw"
	"github.com/prvlens/prvlens/trace"
)

// A run is some ranks of the world that have one stride. A negative first stands for processes of another job.
type run struct{ first, stride, count int64 }

// A group has tasks in the order of their ranks in it. Equal groups are one value.
type group struct {
	number int
	tasks  []int
	// ids has those that the trace gives to communicators of the group, and used how many have asked for one.
	ids  []int64
	used int
}

// noTask stands for a member that is not in the trace.
const noTask = -1

// A lineage is what all members know alike of a new communicator. They make those of one lineage in the same order.
type lineage struct {
	parent       *communicator
	group, other *group // other is nil unless it is an intercommunicator
}

// A communicator is one of the whole job.
type communicator struct {
	lineage
	number   uint32
	id       int64 // in the trace; 0 until a collective has used it
	isInside bool  // All its members are in the trace.
}

// isPlain reports whether the communicator is one group of the trace's tasks.
func (c *communicator) isPlain() bool { return c.other == nil && c.isInside }

// A membership is a communicator as one process sees it.
type membership struct {
	communicator *communicator
	peers        *group
}

func (m membership) taskOf(rank int64) int32 {
	if m.peers == nil || rank < 0 || rank >= int64(len(m.peers.tasks)) {
		return noTask
	}
	return int32(m.peers.tasks[rank])
}

// communicators has those of a job.
type communicators struct {
	tasks    int
	groups   map[string]*group
	members  int // of all groups
	known    map[identity]*communicator
	declared []trace.Communicator
}

type identity struct {
	lineage
	nth int
}

func newCommunicators(tasks int) communicators {
	return communicators{tasks: tasks, groups: map[string]*group{}, known: map[identity]*communicator{}}
}

// groupOf returns nil for no members, and for more than memory should hold.
func (cs *communicators) groupOf(runs []run) *group {
	const maxForeign, maxMembers = 1 << 16, 1 << 24
	key := fmt.Sprint(runs)
	if g := cs.groups[key]; g != nil || len(runs) == 0 {
		return g
	}
	g := &group{number: len(cs.groups)}
	for _, r := range runs {
		if r.count > int64(min(cs.tasks+maxForeign, maxMembers-cs.members)-len(g.tasks)) {
			return nil
		}
		for i := range r.count {
			task := r.first + i*r.stride
			if r.first < 0 || task < 0 || task >= int64(cs.tasks) {
				task = noTask
			}
			g.tasks = append(g.tasks, int(task))
		}
	}
	cs.groups[key] = g
	cs.members += len(g.tasks)
	return g
}

// idOf returns a communicator's id in the trace, and declares it. The header lists the members of
// each id, so a program that makes the same communicator again and again gets the same ids again.
func (cs *communicators) idOf(c *communicator) int64 {
	const maxIDs = 64 // for one group
	if c.id != 0 {
		return c.id
	}
	g := c.group
	if len(g.ids) < maxIDs {
		g.ids = append(g.ids, int64(len(cs.declared)+1))
		cs.declared = append(cs.declared, trace.Communicator{ID: g.ids[len(g.ids)-1], Tasks: g.tasks})
	}
	c.id = g.ids[g.used%maxIDs]
	g.used++
	return c.id
}

// define gives a new handle of the process its communicator.
func (p *process) define(r *raw.Record, members [2][]run) {
	parent := p.handles[r.Parent]
	delete(p.handles, r.Communicator)
	var own lineage
	var peers *group
	switch origin := raw.Origin(r.Numbers[0]); {
	case origin == raw.Alias:
		p.handles[r.Communicator] = parent
		return
	case origin == raw.Duplicate && parent.communicator != nil:
		own = parent.communicator.lineage
		own.parent = parent.communicator
		peers = parent.peers
	default:
		own, peers = p.communicators.lineageOf(members)
		if origin == raw.Listed {
			own.parent = parent.communicator
		}
	}
	if peers == nil {
		return
	}
	key := identity{lineage: own, nth: p.made[own]}
	p.made[own]++
	known := p.communicators.known
	if known[key] == nil {
		isInside := len(own.group.tasks) > 0 && !slices.Contains(own.group.tasks, noTask)
		known[key] = &communicator{lineage: own, number: uint32(len(known)), isInside: isInside}
	}
	p.handles[r.Communicator] = membership{communicator: known[key], peers: peers}
}

// lineageOf puts the two sides of an intercommunicator in the order that both will.
func (cs *communicators) lineageOf(members [2][]run) (_ lineage, peers *group) {
	local, remote := cs.groupOf(members[0]), cs.groupOf(members[1])
	switch {
	case local == nil || len(members[1]) == 0:
		return lineage{group: local}, local
	case remote != nil && remote.number < local.number:
		return lineage{group: remote, other: local}, remote
	}
	return lineage{group: local, other: remote}, remote
}
