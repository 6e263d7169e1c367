package translate

import (
	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/parser/internal/otf2"
)

// A channel is what MPI keeps messages in order within.
type channel struct {
	communicator, tag uint32
	from, to          int32 // tasks
}

// An end is the send or the receive of a message.
type end struct {
	channel
	logical, physical, size int64
	thread                  int32
	cpu                     uint32

	outgoing bool
	known    bool // its channel is, which for a request to receive comes with its completion
	settled  bool // it will neither change nor be cancelled
	passed   bool // later ones have gone ahead of it
}

// mostPosted is how many ends may wait behind a request that stays open.
const mostPosted = 1 << 14

func (l *location) applyMessage() {
	var e *end
	if l.Kind != otf2.Send && l.Kind != otf2.Recv {
		e = l.requests[l.Request]
		delete(l.requests, l.Request)
	}
	switch l.Kind {
	case otf2.Send, otf2.Recv:
		e = l.post()
		l.describe(e)
		e.settled = true
	case otf2.Isend, otf2.IrecvRequest:
		if e != nil { // the id serves again, so its request has ended unrecorded
			if e.settled = true; !e.outgoing {
				l.flaws.incomplete++
			}
		}
		if l.requests == nil {
			l.requests = map[uint64]*end{}
		}
		e = l.post()
		if l.requests[l.Request] = e; l.Kind == otf2.Isend {
			l.describe(e)
		} else {
			e.logical = l.now
		}
	case otf2.Irecv:
		if e == nil || e.outgoing { // it was posted while measurement was off
			e = l.post()
		}
		l.describe(e)
		if e.settled = true; e.passed {
			l.match(e)
		}
	default:
		if e != nil {
			e.settled, e.known = true, e.known && l.Kind != otf2.RequestCancelled
		}
	}
	l.release(mostPosted)
}

func (l *location) post() *end {
	e := &end{logical: l.callTime()}
	l.posted = append(l.posted, e)
	return e
}

// describe fills an end in from the event.
func (l *location) describe(e *end) {
	peer := l.communicators[l.ID].peer(l.task, l.Peer)
	e.channel = channel{l.ID, l.Tag, int32(peer), int32(l.task)}
	if e.outgoing = l.Kind == otf2.Send || l.Kind == otf2.Isend; e.outgoing {
		e.from, e.to = e.to, e.from
	}
	e.physical, e.size, e.thread, e.cpu = l.now, int64(l.Bytes), int32(l.row), l.cpu
	if e.known = peer >= 0; !e.known {
		l.flaws.strangers++
	}
}

// release matches ends in the order in which they were posted, as MPI does,
// and leaves no more than some waiting.
func (p *process) release(keep int) {
	for len(p.posted) > 0 && (p.posted[0].settled || len(p.posted) > keep) {
		e := p.posted[0]
		p.posted[0], p.posted, e.passed = nil, p.posted[1:], true
		p.match(e)
	}
}

// A matcher holds the ends that wait for their other one. Those of a channel are all of one side.
type matcher map[channel][]*end

func (t *translation) match(e *end) {
	if !e.known {
		return
	}
	queue := t.matcher[e.channel]
	if len(queue) == 0 || queue[0].outgoing == e.outgoing {
		t.matcher[e.channel] = append(queue, e)
		return
	}
	if len(queue) == 1 {
		delete(t.matcher, e.channel)
	} else {
		t.matcher[e.channel] = queue[1:]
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
