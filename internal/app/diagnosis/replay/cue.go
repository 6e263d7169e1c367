package replay

import (
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/app/diagnosis/waits"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A cue takes a thread from the entry of one call to that of its next.
type cue struct {
	// advance is the time from when nothing holds the call back until that next entry.
	advance lanes
	// next is the next call's part of the span. After the last call, it is empty and isLast is set.
	next   trace.Span
	thread int32

	// The call depends on some moments in its script's list, and in the gated lanes on its collective.
	firstMoment, moments int32
	collective           int32
	gated                laneSet
	isLast               bool
}

// A moment is a time that another thread must have reached, in some lanes.
type moment struct {
	time   int64
	thread int32
	in     laneSet
}

// A prompter makes the cues of one thread.
type prompter struct {
	*setting
	thread int32
	call   *run.Call  // whose cue is next, or nil
	stay   trace.Span // its part of the span
	erased []erasedLane

	// These are what is still to come.
	calls paged.Cursor[run.Call]
	needs paged.Cursor[run.Need]
	waits paged.Cursor[waits.Wait]
}

// start returns the cue that takes the thread from the begin of the span to its first call.
func (p *prompter) start(x *setting, thread int, erased []erasures) cue {
	t := &x.Threads[thread]
	first := t.CallAfter(x.span.From)
	*p = prompter{
		setting: x, thread: int32(thread), calls: t.Calls.From(first), needs: t.Needs.From(t.Needs.Search(int64(first))),
		waits: x.Waits[thread].From(x.After(thread, x.span.From)),
	}
	for _, e := range erased {
		p.erased = append(p.erased, erasedLane{lane: e.lane, later: e.list.From(0)})
	}
	var c cue
	var begin lanes
	for lane := range begin {
		begin[lane] = x.span.From
	}
	p.goOn(&c, x.span.From, &begin)
	return c
}

// goOn moves to the next call, from the exit of the one before. It sets the advance
// of a cue from the times at which nothing held that one back.
func (p *prompter) goOn(c *cue, exit int64, ready *lanes) {
	p.stay = trace.Span{From: exit, To: exit}
	p.call = p.calls.Peek()
	if p.call != nil && p.call.Enter >= p.span.To {
		p.call = nil
	}
	if p.call != nil {
		p.stay = trace.Span{From: max(exit, p.call.Enter), To: min(p.call.Exit, p.span.To)}
	}
	c.next = p.stay
	c.isLast = p.call == nil
	for lane := range c.advance {
		c.advance[lane] = p.stay.From - ready[lane]
	}
	for i := range p.erased {
		e := &p.erased[i]
		untilReady := e.before(ready[e.lane])
		c.advance[e.lane] -= e.before(p.stay.From) - untilReady
	}
}

// A prompt is a cue that is being made.
type prompt struct {
	cue
	script *script
	ready  lanes // the real times from which nothing holds the call back
}

// holdUntil holds the call back in some lanes until a real time.
func (c *prompt) holdUntil(in laneSet, time int64) {
	for lane := range c.ready {
		if in.has(lane) {
			c.ready[lane] = max(c.ready[lane], time)
		}
	}
}

// await holds the call back until a moment.
func (c *prompt) await(m moment) {
	const maxCompared = 4 // A wait mostly repeats one of its call's few needs.
	if m.in == 0 {
		return
	}
	c.holdUntil(m.in, m.time)
	known := c.script.moments[c.firstMoment:]
	for i := range known[:min(len(known), maxCompared)] {
		if known[i].time == m.time && known[i].thread == m.thread {
			known[i].in |= m.in
			return
		}
	}
	c.script.moments = append(c.script.moments, m)
	c.moments++
}

// addCue adds the cue of the next call to a script.
func (p *prompter) addCue(s *script) {
	call := p.call
	exit := p.stay.To
	c := prompt{cue: cue{thread: p.thread, firstMoment: int32(len(s.moments)), collective: run.None}, script: s}
	for lane := range c.ready {
		c.ready[lane] = p.stay.From
	}
	// The ideal network changes nothing of the calls outside MPI.
	depending := p.all
	if !call.Op.IsMPI() {
		depending &^= p.ideal
	}
	p.addNeeds(&c, depending)
	waited := p.addWaits(&c)
	if call.Collective != run.None && call.Part&run.NonBlocking == 0 {
		c.collective = call.Collective
		c.gated = p.gatedLanes(call, waited) & depending
		c.holdUntil(c.gated, p.lastEntry(call.Collective, exit))
	}
	// No network makes a disk faster.
	if call.Op != run.File && call.Op != run.FileCollective {
		c.holdUntil(depending&p.ideal, exit)
	}
	p.calls.Drop()
	p.goOn(&c.cue, exit, &c.ready)
	s.cues = append(s.cues, c.cue)
	s.exits = append(s.exits, exit)
}

func (p *prompter) addNeeds(c *prompt, depending laneSet) {
	for need := p.needs.Peek(); need != nil && need.Call <= int64(p.calls.Position()); need = p.needs.Peek() {
		p.needs.Drop()
		held := depending
		if !need.IsMessage {
			held &= p.keeping[need.Pattern]
		}
		if !need.Inherent {
			held &^= p.ideal
		}
		if need.Time <= p.stay.To && need.From != run.None {
			c.await(moment{time: max(need.Time, p.span.From), thread: need.From, in: held})
		}
	}
}

// addWaits reports whether the call has any.
func (p *prompter) addWaits(c *prompt) (waited bool) {
	onRealNetwork := p.all &^ p.ideal
	for w := p.waits.Peek(); w != nil && w.From < p.stay.To; w = p.waits.Peek() {
		p.waits.Drop()
		waited = true
		end := min(w.To, p.stay.To)
		c.holdUntil(onRealNetwork&^p.keeping[w.Pattern], end)
		if w.Cause != run.None {
			c.await(moment{time: end, thread: w.Cause, in: onRealNetwork & p.keeping[w.Pattern]})
		}
	}
	return waited
}

// gatedLanes returns those in which a call depends on all the members that entered its
// collective before it left. POP's tools assume so of all but the senders of a reduction.
func (x *setting) gatedLanes(c *run.Call, waited bool) (gated laneSet) {
	isSender := c.Op == run.AllToOne && !waited
	if !isSender || c.Part&(run.Receives|run.MarkedAsRoot) != 0 {
		gated = x.ideal
	}
	if !isSender && c.Op != run.OneToAll && c.Op != run.Scan && c.Op != run.Init {
		gated |= x.all &^ x.ideal
	}
	return gated
}

// lastEntry returns the last entry into a collective up to a member's exit.
func (x *setting) lastEntry(collective int32, exit int64) int64 {
	members := x.Collectives.Members
	first, end := x.Collectives.MembersOf(collective)
	if members.At(end-1).Enter > exit {
		end = first + sort.Search(end-first, func(i int) bool { return members.At(first+i).Enter > exit })
	}
	return members.At(end - 1).Enter
}
