package replay

import (
	"sort"

	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/trace"
)

// A stage plays cues.
type stage struct {
	*setting
	players     []player
	erased      [][]erasures    // by thread
	gates       map[int32]*gate // of the collectives that some members are still in
	historySize int
}

// A player is how far one thread has come.
type player struct {
	// now is the stay in the call that is to be replayed, or else an empty one after the last.
	now     stay
	history []stay // of the calls before it
	isDone  bool
}

// A stay is a call's part of the span, with the time of its entry in the replay.
type stay struct {
	trace.Span
	entry lanes
}

// A gate is how far the replay has come in a collective.
type gate struct {
	next, end int   // the positions of the members that have not entered
	inside    int   // the number of members that have not left
	lastEntry lanes // in the replay
}

func newStage(x *setting) *stage {
	const allStays, least, most = 1 << 20, 16, 1 << 12
	threads := len(x.Threads)
	return &stage{
		setting: x, players: make([]player, threads), erased: make([][]erasures, threads), gates: map[int32]*gate{},
		historySize: max(least, min(most, allStays/max(1, threads))),
	}
}

func (st *stage) start(thread int, first cue, erased []erasures) {
	st.erased[thread] = erased
	p := &st.players[thread]
	t := &st.Threads[thread]
	calls := t.CallAfter(st.span.To) - t.CallAfter(st.span.From) + 1
	p.history = make([]stay, 0, min(calls, st.historySize)) // Growing it would hold up the one core that plays.
	for lane := range p.now.entry {
		p.now.entry[lane] = st.span.From
	}
	p.follow(&first, &p.now.entry)
}

// follow goes to the next call, from the times at which nothing held the last one back.
func (p *player) follow(c *cue, ready *lanes) {
	for lane := range ready {
		p.now.entry[lane] = ready[lane] + c.advance[lane]
	}
	p.now.Span = c.next
	p.isDone = c.isLast
}

// remember adds the current stay to the history. A full history forgets every other
// stay of its older half, so a message that has been under way for so long is timed
// by a call of its sender that is a little later.
func (p *player) remember(historySize int) {
	if len(p.history) == historySize {
		older := historySize / 4
		for i := range older {
			p.history[i] = p.history[2*i+1]
		}
		p.history = append(p.history[:older], p.history[2*older:]...)
	}
	p.history = append(p.history, p.now)
}

func (st *stage) play(s *scene) {
	// The cues lie scattered. Fetched in a loop of their own, the processor waits for many at once.
	var batch [64]cue
	for order := s.order; len(order) > 0; {
		places := order[:min(len(order), len(batch))]
		order = order[len(places):]
		for i, at := range places {
			batch[i] = s.scripts[at.script].cues[at.position]
		}
		for i, at := range places {
			c := &batch[i]
			st.playCue(c, s.scripts[at.script].moments[c.firstMoment:][:c.moments])
		}
	}
}

func (st *stage) playCue(c *cue, moments []moment) {
	p := &st.players[c.thread]
	ready := p.now.entry
	var spare lanes
	for _, m := range moments {
		ready.raise(m.in, st.replayed(m.thread, m.time, &spare))
	}
	if c.collective != run.None {
		ready.raise(c.gated, st.passGate(c.collective, p.now.To))
	}
	p.remember(st.historySize)
	p.follow(c, &ready)
}

// passGate returns the last entry into a collective up to a member's exit.
func (st *stage) passGate(collective int32, exit int64) *lanes {
	g := st.gates[collective]
	if g == nil {
		g = new(gate)
		g.next, g.end = st.Collectives.MembersOf(collective)
		g.inside = g.end - g.next
		st.gates[collective] = g
	}
	var spare lanes
	for ; g.next < g.end; g.next++ {
		member := st.Collectives.Members.At(g.next)
		if member.Enter > exit {
			break
		}
		g.lastEntry.raise(st.all, st.replayed(member.Thread, max(member.Enter, st.span.From), &spare))
	}
	g.inside--
	if g.inside == 0 {
		delete(st.gates, collective)
	}
	return &g.lastEntry
}

// replayed returns the times at which a thread reaches a moment in the replay, perhaps in spare.
// If that lies in a call which has not been replayed yet, all that is known is the call's entry.
func (st *stage) replayed(thread int32, time int64, spare *lanes) *lanes {
	p := &st.players[thread]
	if time == p.now.From || time > p.now.From && !p.isDone {
		return &p.now.entry
	}
	s := p.stayAfter(time)
	if time == s.From {
		return &s.entry
	}
	for lane := range spare {
		spare[lane] = s.entry[lane] + time - s.From
	}
	for _, e := range st.erased[thread] {
		spare[e.lane] -= e.before(time) - e.before(s.From)
	}
	return spare
}

// stayAfter returns the first stay that ends after a time, or else the current one.
func (p *player) stayAfter(time int64) *stay {
	// Most moments are recent, so the search starts from the end, in growing strides.
	low, high := len(p.history), len(p.history)
	for stride := 1; low > 0 && p.history[low-1].To > time; stride *= 2 {
		high = low - 1
		low = max(0, high-stride)
	}
	low += sort.Search(high-low, func(i int) bool { return p.history[low+i].To > time })
	if low == len(p.history) {
		return &p.now
	}
	return &p.history[low]
}

// lengths returns the time at which the last thread ends, of those that each lane says something about.
func (st *stage) lengths() (lengths lanes) {
	for _, thread := range st.Waiters() {
		t := &st.Threads[thread]
		var takesPart laneSet
		if t.CallsMPI() {
			takesPart = st.ideal
		}
		if t.Calls.Len() > 0 {
			takesPart |= st.all &^ st.ideal
		}
		for _, e := range st.erased[thread] {
			takesPart |= 1 << e.lane
		}
		var spare lanes
		lengths.raise(takesPart, st.replayed(int32(thread), min(t.Life().To, st.span.To), &spare))
	}
	for lane := range lengths {
		lengths[lane] = max(0, lengths[lane]-st.span.From)
	}
	return lengths
}
