package translate

import (
	"github.com/prvlens/prvlens/parser/internal/emit"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

func (l *location) applyMessage() {
	switch l.Kind {
	case otf2.Send, otf2.Recv:
		e := l.post()
		l.describe(e)
		e.Final = true
	case otf2.Isend:
		l.describe(l.postRequest())
	case otf2.IrecvRequest:
		l.postRequest().Logical = l.now
	case otf2.Irecv:
		l.completeReceive()
	case otf2.IsendComplete:
		if e := l.takeRequest(); e != nil {
			e.Final = true
		}
	case otf2.RequestCancelled:
		if e := l.takeRequest(); e != nil {
			e.Final = true
			e.HasChannel = false
		}
	}
	l.posted.Match(&l.matcher)
}

func (l *location) post() *emit.Endpoint {
	return l.posted.Post(l.callTime())
}

// postRequest posts an endpoint under the event's request id.
func (l *location) postRequest() *emit.Endpoint {
	// If the id is still in use, its earlier request has ended without a record.
	if earlier := l.takeRequest(); earlier != nil {
		earlier.Final = true
		if !earlier.Outgoing {
			l.warnings.incomplete++
		}
	}
	if l.requests == nil {
		l.requests = map[uint64]*emit.Endpoint{}
	}
	e := l.post()
	l.requests[l.Request] = e
	return e
}

// takeRequest removes the open request with the event's id, and returns it or nil.
func (l *location) takeRequest() *emit.Endpoint {
	e := l.requests[l.Request]
	delete(l.requests, l.Request)
	return e
}

func (l *location) completeReceive() {
	e := l.takeRequest()
	if e == nil || e.Outgoing { // The receive was posted while measurement was off.
		e = l.post()
	}
	l.describe(e)
	l.matcher.Complete(e)
}

// describe fills an endpoint in from the event.
func (l *location) describe(e *emit.Endpoint) {
	self, peer := noMember, noMember
	if c := l.communicators[l.ID]; c != nil {
		self = c.memberFor(l.thread)
		peer = c.peer(self, l.Peer)
	}
	e.Outgoing = l.Kind == otf2.Send || l.Kind == otf2.Isend
	e.Channel = emit.Channel{Communicator: l.ID, Tag: l.Tag, From: int32(peer), To: int32(self)}
	if e.Outgoing {
		e.From, e.To = e.To, e.From
	}
	e.Physical = l.now
	e.Size = int64(l.Bytes)
	e.Thread = int32(l.Number)
	e.CPU = l.CPU
	e.Number = l.endpoints
	l.endpoints++
	e.HasChannel = peer != noMember
	if !e.HasChannel {
		l.warnings.unknownPeers++
	}
}
