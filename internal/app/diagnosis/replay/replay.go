// Package replay says how long a span of a run would take if something were
// different. Computation keeps its length unless it is erased, and a call lasts
// until what it depends on has happened.
//
// Calls are replayed in the real order of their exits, and each depends only on
// what had really happened by then. So a replay cannot deadlock, whatever the
// clocks say or a cut has lost, and it never outlasts the run.
package replay

import (
	"context"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/trace"
)

// A Change is a loss that a replay goes without.
type Change struct {
	// Erased has, by thread, spans that take no time. They may overlap, and be in any order.
	Erased map[int][]trace.Span
	// Dropped is a pattern whose waits hold nobody back, or NoWait.
	Dropped run.Pattern
}

// Without returns how long a span would take after a change, on the network that it had.
func Without(ctx context.Context, a *waits.Analysis, s trace.Span, change Change) (int64, error) {
	x := &replayer{Analysis: a, span: s, change: change}
	return x.replay(ctx)
}

// OnIdealNetwork returns how long a span would take if MPI's calls cost nothing but their dependencies.
func OnIdealNetwork(ctx context.Context, a *waits.Analysis, s trace.Span) (int64, error) {
	x := &replayer{Analysis: a, span: s, idealNetwork: true}
	return x.replay(ctx)
}

type replayer struct {
	*waits.Analysis
	span         trace.Span
	change       Change
	idealNetwork bool

	players []player
	gates   map[int32]*gate // of the collectives that some members are still in
}

// A gate is how far the replay has come in a collective.
type gate struct {
	entered, left int // numbers of members
	ready         ready
}

// ready is the time from which nothing holds a call back: in the run, and in the replay.
type ready struct{ real, replayed int64 }

func (r *ready) after(other ready) {
	r.real = max(r.real, other.real)
	r.replayed = max(r.replayed, other.replayed)
}

func (x *replayer) replay(ctx context.Context) (int64, error) {
	x.players = make([]player, len(x.Threads))
	x.gates = map[int32]*gate{}
	var exits minheap.Heap[*player]
	for thread := range x.players {
		p := &x.players[thread]
		p.start(x.Analysis, thread, x.span, x.change.Erased[thread])
		if p.hasNext() {
			exits.Push(p.nextCall().To, int64(thread), p)
		}
	}
	for n := 0; exits.Len() > 0; n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		head := exits.Head()
		x.play(head.Value)
		if head.Value.hasNext() {
			exits.ReplaceHead(head.Value.nextCall().To, head.Tie)
		} else {
			exits.Pop()
		}
	}
	return x.length(), nil
}

// length returns the time at which the last thread ends, of those that the replay says something about.
func (x *replayer) length() int64 {
	var length int64
	for _, thread := range x.Judged {
		p := &x.players[thread]
		takesPart := p.callsMPI
		if !x.idealNetwork {
			takesPart = len(p.Calls) > 0 || len(p.erased) > 0
		}
		if takesPart {
			length = max(length, p.replayed(min(p.Life().To, x.span.To))-x.span.From)
		}
	}
	return length
}

// play replays a thread's next call.
func (x *replayer) play(p *player) {
	c := &p.Calls[p.next()]
	stay := p.nextCall()
	needs, waits := p.takeDependencies()
	if x.idealNetwork && !c.Op.IsMPI() {
		p.leave(p.replayed(stay.To))
		return
	}
	ready := ready{real: stay.From, replayed: p.replayed(stay.From)}
	for _, need := range needs {
		holds := need.From.Thread != run.None && need.Pattern != x.change.Dropped || need.IsMessage
		if need.Time <= stay.To && holds && (need.Inherent || !x.idealNetwork) {
			ready.after(x.moment(need.From.Thread, need.Time))
		}
	}
	if x.isGated(c, len(waits) > 0) {
		ready.after(x.passGate(c.Collective, stay.To))
	}
	for _, w := range waits {
		end := min(w.To, stay.To)
		switch {
		case x.idealNetwork:
		case w.Pattern == x.change.Dropped:
			ready.real = max(ready.real, end)
		case w.Cause != run.None:
			ready.after(x.moment(w.Cause, end))
		}
	}
	// No network makes a disk faster.
	if x.idealNetwork && c.Op != run.File && c.Op != run.FileCollective {
		p.leave(ready.replayed)
		return
	}
	p.leave(ready.replayed + p.withoutErased(stay.To) - p.withoutErased(ready.real))
}

// moment returns when another thread reaches a time. If that lies in a call
// which has not been replayed yet, all that is known is the call's entry.
func (x *replayer) moment(thread int32, time int64) ready {
	p := &x.players[thread]
	time = max(time, x.span.From)
	known := time
	if p.hasNext() {
		known = min(time, p.nextCall().From)
	}
	return ready{real: time, replayed: p.replayed(known)}
}

// isGated reports whether a call depends on all the members that entered its
// collective before it left. POP's tools assume so of all but the senders of a reduction.
func (x *replayer) isGated(c *run.Call, waited bool) bool {
	switch {
	case c.Collective == run.None || c.Part&run.NonBlocking != 0:
		return false
	case x.idealNetwork:
		return c.Op != run.AllToOne || c.Part&(run.Receives|run.MarkedAsRoot) != 0 || waited
	case c.Op == run.OneToAll || c.Op == run.Scan || c.Op == run.Init:
		return false
	}
	return c.Op != run.AllToOne || waited
}

// passGate returns the last entry into a collective up to some time.
func (x *replayer) passGate(collective int32, exit int64) ready {
	g := x.gates[collective]
	if g == nil {
		g = new(gate)
		x.gates[collective] = g
	}
	members := x.Collectives[collective].Calls
	for ; g.entered < len(members) && x.Call(members[g.entered]).Enter <= exit; g.entered++ {
		member := members[g.entered]
		g.ready.after(x.moment(member.Thread, x.Call(member).Enter))
	}
	g.left++
	if g.left == len(members) {
		delete(x.gates, collective)
	}
	return g.ready
}
