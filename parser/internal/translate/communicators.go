package translate

import (
	"maps"
	"slices"
	"sync"

	"github.com/prvlens/prvlens/parser/internal/otf2"
	"github.com/prvlens/prvlens/trace"
)

// A communicator has one group, or two if it is an intercommunicator.
type communicator struct {
	// id is the communicator's id in the trace. Only MPI communicators have an id.
	id           int64
	group, other *group
}

// A group lists the members of a communicator. In MPI the members are tasks, since any
// thread of a rank may communicate. In any other paradigm the members are rows.
type group struct {
	// members lists the members in the order of their ranks.
	members []int
	// peers holds the member for each rank that an event may give.
	peers []int
	isMPI bool
	// isSelf marks a group whose only member is the caller, as in MPI_COMM_SELF.
	isSelf bool
	// has is the set of members, which holds builds on its first call.
	has    map[int]bool
	listed sync.Once
}

// noMember stands for a member that is not defined.
const noMember = -1

func (c *communicator) isMPI() bool   { return c.group.isMPI }
func (c *communicator) isInter() bool { return c.other != nil }
func (c *communicator) isSelf() bool  { return c.group.isSelf && !c.isInter() }

// peer returns the member that a rank means to another member, or noMember.
func (c *communicator) peer(self int, rank uint32) int {
	g := c.group
	if c.isInter() && g.holds(self) {
		g = c.other
	}
	switch {
	case g.isSelf:
		return self
	case uint64(rank) < uint64(len(g.peers)):
		return g.peers[rank]
	}
	return noMember
}

// memberFor returns the member as which a thread communicates. A thread that
// the communicator does not list acts for the first of its process.
func (c *communicator) memberFor(t *thread) int {
	switch {
	case c.isMPI():
		return t.task
	case c.group.holds(t.Number), c.isInter() && c.other.holds(t.Number):
		return t.Number
	}
	return t.Info.FirstThread[t.task]
}

func (g *group) holds(member int) bool {
	g.listed.Do(func() {
		g.has = map[int]bool{}
		for _, m := range g.members {
			g.has[m] = true
		}
	})
	return g.isSelf || g.has[member]
}

// membersAt returns the member that each of some locations is in a paradigm.
func (p *Plan) membersAt(locations []uint64, paradigm otf2.Paradigm) []int {
	members := make([]int, len(locations))
	for i, id := range locations {
		index, found := p.placeIndex[id]
		switch {
		case !found:
			members[i] = noMember
		case paradigm == otf2.MPI:
			members[i] = p.places[index].task
		default:
			members[i] = p.places[index].row
		}
	}
	return members
}

// groups returns the groups whose members are all defined.
func (p *Plan) groups() map[uint32]*group {
	worlds := map[otf2.Paradigm][]int{}
	for paradigm, locations := range p.archive.Ranks {
		worlds[paradigm] = p.membersAt(locations, paradigm)
	}
	groups := map[uint32]*group{}
	for id, defined := range p.archive.Groups {
		world := worlds[defined.Paradigm]
		g := &group{isMPI: defined.Paradigm == otf2.MPI, isSelf: defined.Self}
		if defined.OfLocations {
			g.members = p.membersAt(defined.Members, defined.Paradigm)
		} else {
			g.members = membersOfRanks(defined.Members, world)
		}
		g.peers = g.members
		if defined.Global && !defined.OfLocations {
			g.peers = world
		}
		if !slices.Contains(g.members, noMember) {
			groups[id] = g
		}
	}
	return groups
}

func membersOfRanks(ranks []uint64, world []int) []int {
	var members []int
	for _, rank := range ranks {
		if rank < uint64(len(world)) {
			members = append(members, world[rank])
		} else {
			members = append(members, noMember)
		}
	}
	return members
}

// addCommunicators numbers the MPI communicators from 1, the world first. MPI_COMM_SELF
// becomes a separate communicator for each task.
func (p *Plan) addCommunicators() {
	groups := p.groups()
	p.communicators = map[uint32]*communicator{}
	nextID := int64(1)
	anySelf := false
	for _, id := range p.communicatorIDs() {
		defined := p.archive.Communicators[id]
		c := &communicator{group: groups[defined.Group], other: groups[defined.Other]}
		if c.group == nil || c.other == nil && defined.Other != otf2.Undefined {
			continue
		}
		p.communicators[id] = c
		if !c.isMPI() {
			continue
		}
		if c.isSelf() {
			anySelf = true
			continue
		}
		c.id = nextID
		nextID++
		if !c.isInter() {
			p.Info.Communicators = append(p.Info.Communicators, trace.Communicator{ID: c.id, Tasks: c.group.members})
		}
	}
	p.firstSelf = nextID
	if anySelf {
		for task := range p.Info.Count(trace.Task) {
			p.Info.Communicators = append(p.Info.Communicators, trace.Communicator{ID: p.firstSelf + int64(task), Tasks: []int{task}})
		}
	}
}

// communicatorIDs returns the archive's ids in order, but for the world's, which comes first.
func (p *Plan) communicatorIDs() []uint32 {
	a := p.archive
	ids := slices.Sorted(maps.Keys(a.Communicators))
	world := slices.IndexFunc(ids, func(id uint32) bool { return a.Strings[a.Communicators[id].Name] == "MPI_COMM_WORLD" })
	if world <= 0 {
		return ids
	}
	return slices.Concat(ids[world:world+1], ids[:world], ids[world+1:])
}
