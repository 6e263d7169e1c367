package replay

import "github.com/prvlens/prvlens/internal/app/diagnosis/run"

// A gate is how far the replay has come in a collective.
type gate struct {
	next, end int // the positions of the members that have not entered
	inside    int // the number of members that have not left

	// These are of the last entry.
	real     int64
	replayed lanes
}

// gatedLanes returns those in which a call depends on all the members that entered its
// collective before it left. POP's tools assume so of all but the senders of a reduction.
func (x *replayer) gatedLanes(c *run.Call, waited bool) (gated laneSet) {
	isSender := c.Op == run.AllToOne && !waited
	if !isSender || c.Part&(run.Receives|run.MarkedAsRoot) != 0 {
		gated = x.ideal
	}
	if !isSender && c.Op != run.OneToAll && c.Op != run.Scan && c.Op != run.Init {
		gated |= x.all &^ x.ideal
	}
	return gated
}

// passGate holds a call back in some lanes until the last entry into its collective up to its exit.
func (x *replayer) passGate(collective int32, gated laneSet, exit int64) {
	g := x.gates[collective]
	if g == nil {
		g = new(gate)
		g.next, g.end = x.Collectives.MembersOf(collective)
		g.inside = g.end - g.next
		x.gates[collective] = g
	}
	for ; g.next < g.end; g.next++ {
		member := x.Collectives.Members.At(g.next)
		if member.Enter > exit {
			break
		}
		g.real = max(member.Enter, x.span.From)
		var spare lanes
		for lane, time := range x.players[member.Thread].replayed(g.real, &spare) {
			g.replayed[lane] = max(g.replayed[lane], time)
		}
	}
	x.after(gated, g.real, &g.replayed)
	g.inside--
	if g.inside == 0 {
		delete(x.gates, collective)
	}
}
