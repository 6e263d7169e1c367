package translate

import (
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A channel is a sequence of messages that MPI keeps in order.
type channel struct {
	communicator, tag uint32
	// from and to are members of the communicator.
	from, to int32
}

// An endpoint is the send or the receive of a message.
type endpoint struct {
	channel
	logical, physical, size int64
	thread                  int32
	cpu                     uint32

	outgoing   bool
	hasChannel bool // A request to receive learns its channel only as it completes.
	final      bool // The endpoint will neither change nor be cancelled.
	overtaken  bool // Later endpoints have been matched ahead of this endpoint.
}

// maxPosted is how many endpoints may wait behind a request that stays open.
const maxPosted = 1 << 14

func (l *location) applyMessage() {
	switch l.Kind {
	case otf2.Send, otf2.Recv:
		e := l.post()
		l.describe(e)
		e.final = true
	case otf2.Isend:
		l.describe(l.postRequest())
	case otf2.IrecvRequest:
		l.postRequest().logical = l.now
	case otf2.Irecv:
		l.completeReceive()
	case otf2.IsendComplete:
		if e := l.takeRequest(); e != nil {
			e.final = true
		}
	case otf2.RequestCancelled:
		if e := l.takeRequest(); e != nil {
			e.final = true
			e.hasChannel = false
		}
	}
	l.matchPosted(maxPosted)
}

func (l *location) post() *endpoint {
	e := &endpoint{logical: l.callTime()}
	l.posted = append(l.posted, e)
	return e
}

// postRequest posts an endpoint under the event's request id.
func (l *location) postRequest() *endpoint {
	// If the id is still in use, its earlier request has ended without a record.
	if earlier := l.takeRequest(); earlier != nil {
		earlier.final = true
		if !earlier.outgoing {
			l.warnings.incomplete++
		}
	}
	if l.requests == nil {
		l.requests = map[uint64]*endpoint{}
	}
	e := l.post()
	l.requests[l.Request] = e
	return e
}

// takeRequest removes the open request with the event's id, and returns it or nil.
func (l *location) takeRequest() *endpoint {
	e := l.requests[l.Request]
	delete(l.requests, l.Request)
	return e
}

func (l *location) completeReceive() {
	e := l.takeRequest()
	if e == nil || e.outgoing { // The receive was posted while measurement was off.
		e = l.post()
	}
	l.describe(e)
	e.final = true
	if e.overtaken {
		l.match(e)
	}
}

// describe fills an endpoint in from the event.
func (l *location) describe(e *endpoint) {
	self, peer := noMember, noMember
	if c := l.communicators[l.ID]; c != nil {
		self = c.memberFor(l.thread)
		peer = c.peer(self, l.Peer)
	}
	e.outgoing = l.Kind == otf2.Send || l.Kind == otf2.Isend
	e.channel = channel{communicator: l.ID, tag: l.Tag, from: int32(peer), to: int32(self)}
	if e.outgoing {
		e.from, e.to = e.to, e.from
	}
	e.physical = l.now
	e.size = int64(l.Bytes)
	e.thread = int32(l.row)
	e.cpu = l.cpu
	e.hasChannel = peer != noMember
	if !e.hasChannel {
		l.warnings.unknownPeers++
	}
}

// matchPosted matches endpoints in the order in which they were posted, as MPI
// does. It stops at an open request, unless more than maxWaiting would then wait.
func (p *process) matchPosted(maxWaiting int) {
	for len(p.posted) > 0 && (p.posted[0].final || len(p.posted) > maxWaiting) {
		e := p.posted[0]
		p.posted[0] = nil
		p.posted = p.posted[1:]
		e.overtaken = true
		p.match(e)
	}
}

// match writes the message of an endpoint, or keeps the endpoint until its other one comes.
func (t *translation) match(e *endpoint) {
	if !e.hasChannel {
		return
	}
	queue := t.unmatched[e.channel]
	if len(queue) == 0 || queue[0].outgoing == e.outgoing {
		t.unmatched[e.channel] = append(queue, e)
		return
	}
	if len(queue) == 1 {
		delete(t.unmatched, e.channel)
	} else {
		t.unmatched[e.channel] = queue[1:]
	}
	send, receive := queue[0], e
	if e.outgoing {
		send, receive = receive, send
	}
	t.out.Message(&store.Message{
		From: send.thread, FromCPU: send.cpu, LogicalSend: send.logical, PhysicalSend: send.physical,
		To: receive.thread, ToCPU: receive.cpu, LogicalRecv: receive.logical, PhysicalRecv: receive.physical,
		Size: send.size, Tag: int64(int32(e.tag)),
	})
}
