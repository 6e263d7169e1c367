package emit

import "github.com/prvlens/prvlens/internal/base/store"

// A Channel is a sequence of messages that MPI keeps in order.
type Channel struct {
	Communicator, Tag uint32
	From, To          int32
}

// An Endpoint is the send or the receive of a message.
type Endpoint struct {
	Channel
	Logical, Physical, Size int64
	Thread                  int32
	CPU                     uint32
	Number                  uint32 // among the endpoints of its thread

	Outgoing   bool
	HasChannel bool // A request to receive learns its channel only as it completes.
	Final      bool // The endpoint will neither change nor be cancelled.
	overtaken  bool // Later endpoints have been matched ahead of this endpoint.
}

// A Queue has the endpoints of one process that wait to be matched, in the order of posting.
type Queue struct{ posted []*Endpoint }

// Post adds an endpoint, which the caller fills in.
func (q *Queue) Post(logical int64) *Endpoint {
	e := &Endpoint{Logical: logical}
	q.posted = append(q.posted, e)
	return e
}

// maxPosted is how many endpoints may wait behind a request that stays open.
const maxPosted = 1 << 14

// Match matches endpoints in the order in which they were posted, as MPI does.
// It stops at an open request, unless too many would then wait.
func (q *Queue) Match(m *Matcher) { q.match(m, maxPosted) }

// MatchAll matches the rest, once the process has ended.
func (q *Queue) MatchAll(m *Matcher) { q.match(m, 0) }

func (q *Queue) match(m *Matcher, maxWaiting int) {
	for len(q.posted) > 0 && (q.posted[0].Final || len(q.posted) > maxWaiting) {
		e := q.posted[0]
		q.posted[0] = nil
		q.posted = q.posted[1:]
		e.overtaken = true
		m.match(e)
	}
}

// A Matcher pairs the endpoints of all processes.
type Matcher struct {
	// Deliver takes each message, which is valid only during the call.
	Deliver func(m *store.Message, send, receive *Endpoint)
	// Divert, if set, takes each endpoint that is ready to be matched, and none is matched here.
	Divert func(*Endpoint)

	// unmatched holds the endpoints that wait for the other end of their message.
	// A channel has only sends waiting or only receives, never both.
	unmatched map[Channel][]*Endpoint
	message   store.Message
}

// Complete ends a receive whose channel has just become known.
func (m *Matcher) Complete(receive *Endpoint) {
	receive.Final = true
	if receive.overtaken {
		m.match(receive)
	}
}

// match delivers the message of an endpoint, or keeps the endpoint until its other one comes.
func (m *Matcher) match(e *Endpoint) {
	if !e.HasChannel {
		return
	}
	if m.Divert != nil {
		m.Divert(e)
		return
	}
	if m.unmatched == nil {
		m.unmatched = map[Channel][]*Endpoint{}
	}
	queue := m.unmatched[e.Channel]
	if len(queue) == 0 || queue[0].Outgoing == e.Outgoing {
		m.unmatched[e.Channel] = append(queue, e)
		return
	}
	if len(queue) == 1 {
		delete(m.unmatched, e.Channel)
	} else {
		m.unmatched[e.Channel] = queue[1:]
	}
	send, receive := queue[0], e
	if e.Outgoing {
		send, receive = receive, send
	}
	m.message = store.Message{
		From: send.Thread, FromCPU: send.CPU, LogicalSend: send.Logical, PhysicalSend: send.Physical,
		To: receive.Thread, ToCPU: receive.CPU, LogicalRecv: receive.Logical, PhysicalRecv: receive.Physical,
		Size: send.Size, Tag: int64(int32(e.Tag)),
	}
	m.Deliver(&m.message, send, receive)
}

// Unmatched counts the endpoints whose other one has not come.
func (m *Matcher) Unmatched() (sends, receives int) {
	for _, queue := range m.unmatched {
		if queue[0].Outgoing {
			sends += len(queue)
		} else {
			receives += len(queue)
		}
	}
	return sends, receives
}
