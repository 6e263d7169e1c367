package recording

import (
	"slices"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
	"github.com/prvlens/prvlens/parser/internal/emit"
)

// A call is one to MPI, with what follows from its details.
type call struct {
	site        int
	enter, exit int64
	isOpen      bool // It has not returned.
	details     []raw.Record

	collective   *raw.Record
	communicator *communicators.Communicator // of the collective; nil if it is not known
	misses       int64
	// started has the entries of the calls of this thread whose sends or collectives this one completes.
	started []int64

	// These say what is known of the ranks that the call may depend on.
	hasPartner, lacksPartner bool
	// These say whether it completes a receive whose message is known, and one whose message is not.
	hasMessage, lacksMessage bool

	endpoints []*emit.Endpoint // that it has posted
	peers     []int32          // the task at the other end of each, or noTask for any
}

// awaited returns the tasks that a call which has not returned may wait for, or none if that could be any.
// Which requests a wait was given is recorded only as it returns, so all that are open count.
func (p *process) awaited(c *call, isWait bool) []int32 {
	tasks := slices.Clone(c.peers)
	for _, queue := range p.requests {
		for _, r := range queue {
			if isWait && (r.isJoint || r.lacksPartner) {
				return nil
			}
			if isWait {
				tasks = append(tasks, r.peers...)
			}
		}
	}
	if slices.Contains(tasks, noTask) {
		return nil
	}
	slices.Sort(tasks)
	return slices.Compact(tasks)
}

// partners returns the call's value of [extrae.Partners], or 0 if it needs none.
func (c *call) partners() int64 {
	switch {
	case c.lacksMessage && !c.hasMessage:
		return extrae.UnknownPartners
	case c.hasPartner:
		return 0
	case c.lacksPartner:
		return extrae.UnknownPartners
	}
	return extrae.NoPartner
}

// A posting is a send or a receive, as the program has asked for it.
type posting struct {
	communicators.Membership
	outgoing        bool
	peer, tag, size int64
	isLost          bool // Its status will not tell what it has left open.
}

// routeTo returns the route of a receive of some task.
func (p posting) routeTo(task int) communicators.Route {
	return communicators.Route{Communicator: p.Communicator.Number, From: p.TaskOf(p.peer), To: int32(task), Tag: p.tag}
}

// A request stands for what a call has started.
type request struct {
	thread    *thread
	started   int64
	endpoints []*emit.Endpoint
	peers     []int32
	receiver  posting // of the receive among them
	// isJoint marks a collective, and lacksPartner a request whose partners are not known.
	isJoint, lacksPartner bool
}

// readCall reads the call whose entry the thread is at.
func (t *thread) readCall() error {
	c := &t.current
	*c = call{site: t.Node, enter: t.time(), isOpen: true, details: c.details[:0], started: c.started[:0], endpoints: c.endpoints[:0], peers: c.peers[:0]}
	for c.isOpen {
		if err := t.advance(); err != nil {
			return err
		}
		c.exit = t.time()
		switch {
		case t.hasMore && t.Kind.IsDetail():
			c.details = append(c.details, t.Record)
		case t.hasMore && t.Kind == raw.Leave:
			c.isOpen = false
		case !t.hasMore || t.Kind != raw.Alive:
			return nil
		}
	}
	return t.advance()
}

// A linking is the work on the details of one call.
type linking struct {
	*process
	thread *thread
	*call
	receiver posting
}

// link posts, completes and matches what a call does.
func (p *process) link(t *thread, c *call) {
	has := func(kind raw.Kind) bool {
		return slices.ContainsFunc(c.details, func(r raw.Record) bool { return r.Kind == kind })
	}
	if has(raw.Failed) {
		c.lacksPartner = true
		return
	}
	l := linking{process: p, thread: t, call: c}
	if has(raw.Persistent) {
		l.prepare()
		return
	}
	for i := range c.details {
		l.apply(&c.details[i])
	}
	for _, e := range c.endpoints { // No request has taken these, so they end with the call.
		e.Final = true
	}
	p.posted.Match(&p.matcher)
}

func (l *linking) postingOf(r *raw.Record) posting {
	return posting{Membership: l.handles.Of(r.Communicator), outgoing: r.Kind == raw.Send, peer: r.Peer, tag: r.Tag, size: r.Numbers[0]}
}

// prepare keeps what a persistent request will post at each start.
func (l *linking) prepare() {
	var postings []posting
	for i := range l.details {
		switch r := &l.details[i]; r.Kind {
		case raw.Send, raw.Receive:
			postings = append(postings, l.postingOf(r))
		case raw.Persistent:
			l.persistent[r.Request] = postings
		}
	}
}

func (l *linking) apply(r *raw.Record) {
	switch r.Kind {
	case raw.Send, raw.Receive:
		l.post(l.postingOf(r))
	case raw.Probe:
		if l.isOpen { // It posts nothing, and only tells whom a job that hangs waits for.
			l.peers = append(l.peers, l.handles.Of(r.Communicator).TaskOf(r.Peer))
		}
	case raw.Received:
		l.receive(l.endpoints, l.receiver, r)
	case raw.Collective:
		l.join(r)
	case raw.Request:
		l.addRequest(r.Request)
	case raw.Replaced:
		if postings, isKnown := l.persistent[r.FormerRequest]; isKnown {
			delete(l.persistent, r.FormerRequest)
			l.persistent[r.Request] = postings
		}
	case raw.Start:
		l.start(r.Request)
	case raw.Take:
		matched, _ := l.takeRequest(r.Request)
		l.endpoints = append(l.endpoints, matched.endpoints...)
		l.receiver = matched.receiver
	case raw.Completed:
		l.complete(r)
	case raw.Cancelled, raw.Freed:
		l.drop(r)
	case raw.Misses:
		l.misses = r.Numbers[0]
	case raw.Members, raw.Communicator:
		l.handles.Apply(r)
	}
}

func (l *linking) post(p posting) {
	if p.peer == raw.NoPeer {
		return
	}
	to := p.TaskOf(p.peer)
	if p.Communicator == nil || p.peer != raw.AnyPeer && to == noTask {
		l.lacksPartner = true
		l.unknownPeers++
		return
	}
	l.hasPartner = true
	e := l.posted.Post(l.enter)
	e.Thread = int32(l.thread.row)
	e.CPU = l.cpus[l.thread.row]
	l.endpoints = append(l.endpoints, e)
	l.peers = append(l.peers, to)
	if !p.outgoing {
		hasWildcard := p.peer == raw.AnyPeer || p.tag < 0
		p.isLost = hasWildcard && l.ranks[l.task].LacksStatus(l.thread.Nodes[l.site].Name)
		if p.isLost {
			l.lost.Add(p.routeTo(l.task), l.enter)
			l.withoutStatus++
		}
		l.receiver = p
		return
	}
	e.Channel = emit.Channel{Communicator: p.Communicator.Number, Tag: uint32(p.tag), From: int32(l.task), To: to}
	e.Outgoing = true
	e.HasChannel = to != noTask
	e.Physical = l.exit
	e.Size = p.size
}

// receive gives the receive among some endpoints its channel, from the status that it has ended with.
func (l *linking) receive(endpoints []*emit.Endpoint, receiver posting, status *raw.Record) {
	i := slices.IndexFunc(endpoints, func(e *emit.Endpoint) bool { return !e.Outgoing && !e.Final })
	if i < 0 {
		return
	}
	e := endpoints[i]
	peer, tag := status.Source(receiver.peer, receiver.tag)
	switch from := receiver.TaskOf(peer); {
	case receiver.isLost:
	case from == noTask:
		l.unknownPeers++
	default:
		e.Channel = emit.Channel{Communicator: receiver.Communicator.Number, Tag: uint32(tag), From: from, To: int32(l.task)}
		e.HasChannel = true
	}
	if e.HasChannel && !l.isAmbiguous(e) {
		l.hasMessage = true
	} else {
		l.lacksMessage = true
	}
	e.Physical = l.exit
	e.Thread = int32(l.thread.row)
	e.CPU = l.cpus[l.thread.row]
	l.matcher.Complete(e)
}

// join notes a collective. One between two groups has no place in a trace, whose members all wait for each other.
func (l *linking) join(r *raw.Record) {
	l.collective = r
	if c := l.handles.Of(r.Communicator).Communicator; c != nil && c.IsPlain() {
		l.communicator = c
		l.hasPartner = true
	} else {
		l.lacksPartner = true
	}
}

func (l *linking) addRequest(handle uint64) {
	// A request for a file, a window or a new communicator has no record of what it posts.
	first := l.details[0].Kind
	isOpaque := first == raw.Request || first == raw.Communicator
	r := request{
		thread: l.thread, started: l.enter, endpoints: slices.Clone(l.endpoints), peers: slices.Clone(l.peers), receiver: l.receiver,
		isJoint: l.communicator != nil, lacksPartner: l.lacksPartner || isOpaque,
	}
	l.requests[handle] = append(l.requests[handle], r)
	l.endpoints = l.endpoints[:0]
	l.peers = l.peers[:0]
}

func (l *linking) start(handle uint64) {
	postings, isKnown := l.persistent[handle]
	l.lacksPartner = !isKnown
	for _, p := range postings {
		l.post(p)
	}
	l.addRequest(handle)
}

func (p *process) takeRequest(handle uint64) (_ request, found bool) {
	queue := p.requests[handle]
	if len(queue) == 0 {
		return request{}, false
	}
	if len(queue) == 1 {
		delete(p.requests, handle)
	} else {
		p.requests[handle] = queue[1:]
	}
	return queue[0], true
}

func (l *linking) complete(status *raw.Record) {
	r, found := l.takeRequest(status.Request)
	_, isIdle := l.persistent[status.Request]
	l.lacksPartner = l.lacksPartner || r.lacksPartner || !found && !isIdle
	l.hasPartner = l.hasPartner || r.isJoint || len(r.endpoints) > 0
	l.receive(r.endpoints, r.receiver, status)
	sends := false
	for _, e := range r.endpoints {
		e.Final = true
		sends = sends || e.Outgoing
	}
	isRepeat := len(l.started) > 0 && l.started[len(l.started)-1] == r.started
	if (sends || r.isJoint) && r.thread == l.thread && !isRepeat {
		l.started = append(l.started, r.started)
	}
}

// drop ends a request that is cancelled or freed. A send that is freed still goes out.
func (l *linking) drop(record *raw.Record) {
	r, _ := l.takeRequest(record.Request)
	for _, e := range r.endpoints {
		e.Final = true
		if record.Kind == raw.Cancelled {
			e.HasChannel = false
		}
	}
	if record.Kind == raw.Freed {
		l.abandon(r)
		delete(l.persistent, record.Request)
	}
}

// abandon notes a request that is not seen to complete. Its receive may still take a message.
func (p *process) abandon(r request) {
	for _, e := range r.endpoints {
		if !e.Outgoing {
			p.lost.Add(r.receiver.routeTo(p.task), e.Logical)
		}
	}
}

// finish matches what is left at the end of the process's records.
func (p *process) finish() {
	for _, queue := range p.requests {
		for _, r := range queue {
			p.abandon(r)
		}
	}
	p.posted.MatchAll(&p.matcher)
}
