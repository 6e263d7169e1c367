package pending

import (
	"cmp"
	"slices"

	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
)

// A matching pairs the messages that have not been received with the receives that are open.
// MPI may have delivered those, though the program has not yet asked.
type matching struct {
	*Job
	// incoming has, by receiver, the channels that have sent more than was received, in a fixed order.
	incoming map[int][]channel
	taken    map[channel]int // by open receives
	sources  map[receiveID]channel
	absent   map[collectiveID][]int
}

type receiveID struct{ rank, number int }

type collectiveID struct {
	communicator *communicators.Communicator
	number       int
	call         string
}

func (j *Job) match() *matching {
	m := &matching{Job: j, incoming: map[int][]channel{}, taken: map[channel]int{}, sources: map[receiveID]channel{}, absent: map[collectiveID][]int{}}
	for c, a := range j.accounts {
		if a.sent > a.received && c.to >= 0 && c.communicator != nil {
			m.incoming[c.to] = append(m.incoming[c.to], c)
		}
	}
	for _, channels := range m.incoming {
		slices.SortFunc(channels, func(a, b channel) int {
			return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.tag, b.tag), cmp.Compare(a.communicator.Number, b.communicator.Number))
		})
	}
	for _, r := range j.ranks {
		if r != nil {
			m.matchReceives(r)
		}
	}
	return m
}

func (m *matching) matchReceives(r *rank) {
	open, _ := r.requested()
	for _, t := range r.threads {
		if t.isInCall {
			open = append(open, t.operations...)
		}
	}
	open = slices.DeleteFunc(open, func(o operation) bool { return o.kind != raw.Receive })
	slices.SortFunc(open, func(a, b operation) int { return cmp.Compare(a.number, b.number) })
	for _, o := range open {
		if c, found := m.messageFor(r, o); found {
			m.taken[c]++
			m.sources[receiveID{r.number, o.number}] = c
		}
	}
}

// messageFor returns a channel that has a message left for a receive or a probe.
func (m *matching) messageFor(r *rank, o operation) (_ channel, found bool) {
	for _, c := range m.incoming[r.number] {
		if c.communicator == o.Communicator && (o.peer == anyPeer || o.peer == c.from) && (o.tag < 0 || o.tag == c.tag) && m.left(c) > 0 {
			return c, true
		}
	}
	return channel{}, false
}

// sourceOf returns the channel whose message a receive or a probe has, if any.
func (m *matching) sourceOf(r *rank, o operation) (source channel, found bool) {
	switch o.kind {
	case raw.Probe:
		source, found = m.messageFor(r, o)
	case raw.Receive:
		source, found = m.sources[receiveID{r.number, o.number}]
	}
	return source, found
}

// left returns how many messages of a channel no receive has been posted for.
func (m *matching) left(c channel) int {
	a := m.accounts[c]
	return a.sent - a.received - m.taken[c]
}

// A need says what an operation lacks of other ranks.
type need struct {
	operation
	// lacking has the ranks that have not done their part. For a receive from any rank, one of them will do.
	lacking []int
	// partners has those of an operation that lacks nothing, and so only has data to move.
	partners []int
}

// needOf returns the zero need if the operation's partners are not recorded, or the account of its channel is in doubt.
func (m *matching) needOf(r *rank, o operation) need {
	n := need{operation: o}
	source, isMatched := m.sourceOf(r, o)
	switch {
	case o.kind == raw.Collective && o.Communicator != nil && o.Communicator.IsPlain():
		n.lacking = m.absentFrom(o)
		n.partners = o.Peers()
	case o.peer == unknownPeer:
	case isMatched && m.isInDoubt(source), o.kind == raw.Send && m.isInDoubt(r.channelOf(o)):
	case o.kind == raw.Send && o.number > m.accounts[r.channelOf(o)].sent-m.left(r.channelOf(o)):
		n.lacking = []int{o.peer}
	case o.kind == raw.Send:
		n.partners = []int{o.peer}
	case isMatched:
		n.partners = []int{source.from}
	case o.peer != anyPeer:
		n.lacking = []int{o.peer}
	case !slices.Contains(o.Peers(), communicators.NoTask):
		n.lacking = slices.DeleteFunc(slices.Clone(o.Peers()), func(peer int) bool { return peer == r.number })
	}
	return n
}

// absentFrom returns the members that have not entered a collective, or have entered another in its place.
func (m *matching) absentFrom(o operation) []int {
	id := collectiveID{o.Communicator, o.number, o.site.name()}
	absent, isKnown := m.absent[id]
	if isKnown {
		return absent
	}
	for _, member := range o.Peers() {
		var last operation
		if r := m.ranks[member]; r != nil {
			last = r.collectives[o.Communicator]
		}
		if last.number < o.number || last.number == o.number && last.site.name() != id.call {
			absent = append(absent, member)
		}
	}
	m.absent[id] = absent
	return absent
}
