package recording

import (
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
	"github.com/prvlens/prvlens/trace"
)

// noTask stands for a member that is not in the trace.
const noTask = communicators.NoTask

// communicatorIDs gives communicators their ids in the trace.
type communicatorIDs struct {
	given    map[*communicators.Communicator]int64
	byGroup  map[*communicators.Group]*groupIDs
	declared []trace.Communicator
}

// groupIDs has those that the trace gives to communicators of one group, and how many have asked for one.
type groupIDs struct {
	ids  []int64
	used int
}

func newCommunicatorIDs() communicatorIDs {
	return communicatorIDs{given: map[*communicators.Communicator]int64{}, byGroup: map[*communicators.Group]*groupIDs{}}
}

// of returns a communicator's id in the trace, and declares it. The header lists the members of
// each id, so a program that makes the same communicator again and again gets the same ids again.
func (all *communicatorIDs) of(c *communicators.Communicator) int64 {
	const maxIDs = 64 // for one group
	if id := all.given[c]; id != 0 {
		return id
	}
	g := all.byGroup[c.Group()]
	if g == nil {
		g = new(groupIDs)
		all.byGroup[c.Group()] = g
	}
	if len(g.ids) < maxIDs {
		g.ids = append(g.ids, int64(len(all.declared)+1))
		all.declared = append(all.declared, trace.Communicator{ID: g.ids[len(g.ids)-1], Tasks: c.Group().Tasks})
	}
	all.given[c] = g.ids[g.used%maxIDs]
	g.used++
	return all.given[c]
}
