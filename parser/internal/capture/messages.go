package capture

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/base/minheap"
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/paged"
)

// This file pairs the ends of MPI's messages, which may lie in different files.
// A profiler may not tell which message a wildcard has received. So the ends of
// all files are played in the order of time, against the two queues that MPI keeps.

// Any is the peer or the tag of a receive that takes any.
const Any = -1

// An Endpoint is the send or the receive of a message.
type Endpoint struct {
	Row   *Row
	Group *Group
	// Peer is a rank within the group, as [Group.Place] has given them.
	Peer, Tag int32
	Size      int64
	// Posted is the entry of the call that asks for it. Done is the exit of that
	// call for a send, and of the call that completes it for a receive.
	Posted, Done int64

	IsSend bool
	// IsOpen marks a receive that never completes. It takes a message, which is not shown.
	IsOpen bool
}

// An endpoint is an [Endpoint] in a scratch list.
type endpoint struct {
	posted, done, size int64
	row, group         uint32
	peer, tag          int32
	isSend, isOpen     bool
}

// AddEndpoint adds one end of a message. Its thread must have a slice for the call.
func (f *File) AddEndpoint(e Endpoint) {
	if !f.takeTimes(e.Posted, e.Done) {
		return
	}
	if f.unsortedEndpoints == nil {
		f.unsortedEndpoints = paged.NewSorter[endpoint](f.Scratch(), nil)
	}
	f.unsortedEndpoints.Add(endpoint{
		posted: e.Posted, done: e.Done, size: e.Size, row: e.Row.index, group: e.Group.index,
		peer: e.Peer, tag: e.Tag, isSend: e.IsSend, isOpen: e.IsOpen,
	})
}

func (f *File) listEndpoints() {
	if f.unsortedEndpoints != nil {
		f.endpoints = f.unsortedEndpoints.List(f.run.lists)
		f.unsortedEndpoints = nil
	}
}

// Place gives a process its rank within a group, for a file that does not list the group's ranks.
func (g *Group) Place(p *Process, rank int32) {
	if g.places == nil {
		g.places = map[*Process]int32{}
	}
	g.places[p] = rank
}

// placeMembers lists the ranks of each group whose members have been placed, as far as the capture has them.
// It returns the process at each place, by the group's key.
func (r *run) placeMembers() map[string]map[int32]*Process {
	members := map[string]map[int32]*Process{}
	representatives := map[string]*Group{}
	for _, f := range r.files {
		for _, group := range f.groups {
			if members[group.key] == nil && group.places != nil {
				members[group.key] = map[int32]*Process{}
				representatives[group.key] = group
			}
			for _, p := range f.processes {
				if place, isMember := group.places[p]; isMember {
					members[group.key][place] = p
				}
			}
		}
	}
	for key, group := range representatives {
		group.Ranks = nil
		for _, place := range slices.Sorted(maps.Keys(members[key])) {
			group.Ranks = append(group.Ranks, members[key][place].Rank)
		}
	}
	return members
}

// A posting is an endpoint that waits for its other one.
type posting struct {
	endpoint
	file  *File
	order int // among all postings
}

// An address is a process as the receiver on one group.
type address struct {
	group    int64
	receiver *Process
}

// An envelope is what a receive asks for, and what a send has.
type envelope struct{ source, tag int32 }

func (asked envelope) takes(sent envelope) bool {
	return (asked.source == Any || asked.source == sent.source) && (asked.tag == Any || asked.tag == sent.tag)
}

// postings has queues, none of which is empty.
type postings map[envelope][]posting

// earlier returns whichever envelope has the first posting. The second need have none.
func (p postings) earlier(best *envelope, other envelope) *envelope {
	if queue := p[other]; len(queue) > 0 && (best == nil || queue[0].order < p[*best][0].order) {
		return &other
	}
	return best
}

func (p postings) take(e envelope) posting {
	queue := p[e]
	if len(queue) == 1 {
		delete(p, e)
	} else {
		p[e] = queue[1:]
	}
	return queue[0]
}

// A mailbox has the sends that have come early, and the receives that wait.
type mailbox struct{ sends, receives postings }

// A matching is the pass over all endpoints.
type matching struct {
	*run
	writer    *store.Writer
	mailboxes map[address]*mailbox
	count     int

	// These fields count the endpoints that get a warning.
	strangers, wildcards, lone int
}

// writeMessages writes the messages of all files.
func (r *run) writeMessages(ctx context.Context) error {
	type source struct {
		file *File
		paged.Cursor[endpoint]
	}
	var sources minheap.Heap[*source]
	for i, f := range r.files {
		if f.endpoints.Len() > 0 {
			sources.Push(f.endpoints.At(0).posted+f.shift, int64(i), &source{f, f.endpoints.From(0)})
		}
	}
	if sources.Len() == 0 {
		return nil
	}
	m := &matching{run: r, writer: r.out.Builder.NewWriter(), mailboxes: map[address]*mailbox{}}
	for sources.Len() > 0 {
		head := sources.Head()
		s := head.Value
		m.count++
		m.post(posting{endpoint: *s.Peek(), file: s.file, order: m.count})
		s.Drop()
		if next := s.Peek(); next != nil {
			sources.ReplaceHead(next.posted+s.file.shift, head.Tie)
		} else {
			sources.Pop()
		}
		if m.count%recordsPerTurn != 0 {
			continue
		}
		if err := cmp.Or(ctx.Err(), r.takeTurn(m.writer, 0)); err != nil {
			return err
		}
	}
	m.warnOfLosses()
	return r.takeTurn(m.writer, 0)
}

func (m *matching) post(p posting) {
	row := p.file.rows[p.row]
	group := p.file.groupOr(p.group, nil)
	place, isMember := group.places[row.Process]
	peer := m.placed[group.key][p.peer]
	takesAny := !p.isSend && p.peer == Any
	switch {
	case !isMember, row.records == 0, peer == nil && !takesAny:
		m.strangers++
	case p.isSend:
		m.send(m.mailboxAt(address{group.id, peer}), envelope{place, p.tag}, p)
	default:
		m.receive(m.mailboxAt(address{group.id, row.Process}), envelope{p.peer, p.tag}, p)
	}
}

func (m *matching) mailboxAt(a address) *mailbox {
	if m.mailboxes[a] == nil {
		m.mailboxes[a] = &mailbox{sends: postings{}, receives: postings{}}
	}
	return m.mailboxes[a]
}

func (m *matching) send(box *mailbox, sent envelope, send posting) {
	for {
		var first *envelope
		for _, asked := range [...]envelope{sent, {Any, sent.tag}, {sent.source, Any}, {Any, Any}} {
			first = box.receives.earlier(first, asked)
		}
		if first == nil {
			box.sends[sent] = append(box.sends[sent], send)
			return
		}
		receive := box.receives.take(*first)
		// Within a file the clock is certain. A receive that ended before the send was cancelled, or its send was not recorded.
		if receive.file != send.file || receive.isOpen || receive.done >= send.posted {
			m.deliver(&send, &receive)
			return
		}
		m.lone++
	}
}

func (m *matching) receive(box *mailbox, asked envelope, receive posting) {
	first := box.sends.earlier(nil, asked)
	if asked.source == Any || asked.tag == Any {
		for sent := range box.sends {
			if asked.takes(sent) {
				first = box.sends.earlier(first, sent)
			}
		}
	}
	if first == nil {
		box.receives[asked] = append(box.receives[asked], receive)
		return
	}
	send := box.sends.take(*first)
	m.deliver(&send, &receive)
}

func (m *matching) deliver(send, receive *posting) {
	if receive.isOpen {
		m.lone++
		return
	}
	if receive.peer == Any {
		m.wildcards++
	}
	m.writer.Message(&store.Message{
		From: send.thread(), LogicalSend: send.posted + send.file.shift, PhysicalSend: send.done + send.file.shift,
		To: receive.thread(), LogicalRecv: receive.posted + receive.file.shift, PhysicalRecv: receive.done + receive.file.shift,
		Size: send.size, Tag: int64(send.tag),
	})
}

func (p *posting) thread() int32 { return int32(p.file.rows[p.row].thread) }

func (m *matching) warnOfLosses() {
	for _, box := range m.mailboxes {
		for _, queues := range []postings{box.sends, box.receives} {
			for _, queue := range queues {
				m.lone += len(queue)
			}
		}
	}
	if m.strangers > 0 {
		m.warn("sends and receives of ranks that the capture lacks have no messages: %d", m.strangers)
	}
	if m.lone > 0 {
		m.warn("sends and receives whose other end is not recorded have no messages: %d", m.lone)
	}
	if m.wildcards > 0 {
		m.warn("receives from any source, whose sender is not recorded, are paired with the earliest send that fits: %d", m.wildcards)
	}
}
