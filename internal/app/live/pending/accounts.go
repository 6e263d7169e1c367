package pending

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/prvlens/prvlens/internal/base/raw"
	"github.com/prvlens/prvlens/internal/base/raw/communicators"
)

// A channel has the messages that MPI keeps in order.
type channel struct {
	communicator *communicators.Communicator
	from, to     int
	tag          int64
}

func (c channel) route() communicators.Route {
	return communicators.Route{Communicator: c.communicator.Number, From: int32(c.from), To: int32(c.to), Tag: c.tag}
}

// An account counts the messages of a channel.
type account struct {
	sent, received int
	// These are of the last message.
	bytes int64
	site  site
}

// A site is where a thread has called MPI.
type site struct {
	thread *thread
	node   int
}

// name returns that of the call, without the mark of its form for large counts.
func (s site) name() string { return strings.TrimSuffix(s.thread.Nodes[s.node].Name, "_c") }

// An operation is a send, a receive, a probe or a collective that has been started and not completed.
type operation struct {
	communicators.Membership
	kind raw.Kind
	// peer is a rank of the world, anyPeer, unknownPeer or nullPeer. tag is negative if any will do.
	peer       int
	tag, bytes int64
	postedPeer int64 // as the program has given it, in its communicator
	// number counts, from 1, the sends of its channel, the receives of its rank, or the collectives of its communicator.
	number int
	site   site
}

const (
	anyPeer     = -1
	unknownPeer = -2
	nullPeer    = -3 // MPI_PROC_NULL
)

// A rank has the open operations of one process.
type rank struct {
	job     *Job
	number  int
	threads []*thread
	process *raw.Process
	handles *communicators.Handles

	requests    map[uint64][][]operation // MPI may give one handle to all sends that are already done.
	persistent  map[uint64][]operation
	receives    int
	collectives map[*communicators.Communicator]operation // the last that it has entered

	hasMoved     bool // It has entered or left a call during the last reading. Failed tests do not count.
	hasFinalized bool
}

// A thread is at its latest record.
type thread struct {
	*raw.Stream
	// call is the latest MPI call. Its node is 0 if the thread has made none.
	call       site
	isInCall   bool
	isMiss     bool // The call stands for tests that have found nothing.
	hasPolled  bool // There was such a call during the last reading.
	operations []operation
}

func newRank(j *Job, p *raw.Process, handles *communicators.Handles) *rank {
	return &rank{
		job: j, number: p.Rank, process: p, handles: handles,
		requests: map[uint64][][]operation{}, persistent: map[uint64][]operation{}, collectives: map[*communicators.Communicator]operation{},
	}
}

// apply books the record that a thread is at.
func (r *rank) apply(t *thread) error {
	switch {
	case t.Kind == raw.Summing:
		return fmt.Errorf("rank %d keeps only totals, as record's --summary or --limit has asked", r.number)
	case t.Kind == raw.Stopped:
		return fmt.Errorf("rank %d could record no more: %w", r.number, syscall.Errno(t.Numbers[0]))
	case t.Kind == raw.Enter && t.Nodes[t.Node].Class == raw.MPI:
		t.call = site{t, t.Node}
		t.isInCall = true
		t.isMiss = false
		t.operations = t.operations[:0]
		r.hasMoved = r.hasMoved || !isTest(t.call.name())
	case !t.isInCall:
	case t.Kind == raw.Leave:
		t.isInCall = false
		r.hasMoved = r.hasMoved || !t.isMiss
		r.hasFinalized = r.hasFinalized || t.call.name() == "MPI_Finalize"
	case t.Kind == raw.Misses:
		t.isMiss = true
		t.hasPolled = true
	case t.Kind.IsDetail():
		r.hasMoved = true
		r.applyDetail(t)
	}
	return nil
}

// isTest reports whether a call returns at once, with or without a result.
func isTest(call string) bool {
	return strings.HasPrefix(call, "MPI_Test") || strings.HasPrefix(call, "MPI_Request_get_status") ||
		slices.Contains([]string{"MPI_Iprobe", "MPI_Improbe", "MPI_Parrived", "MPI_Win_test"}, call)
}

func (r *rank) applyDetail(t *thread) {
	switch t.Kind {
	case raw.Send, raw.Receive, raw.Probe, raw.Collective:
		r.start(t, r.operationOf(t))
	case raw.Received:
		r.complete(t.operations, &t.Record)
	case raw.Request:
		r.addRequest(t)
	case raw.Persistent:
		r.persistent[t.Request] = slices.Clone(t.operations)
		r.undo(t.operations)
	case raw.Replaced:
		r.persistent[t.Request] = r.persistent[t.FormerRequest]
		delete(r.persistent, t.FormerRequest)
	case raw.Start:
		for _, o := range r.persistent[t.Request] {
			r.start(t, o)
		}
		r.addRequest(t)
	case raw.Take:
		t.operations = append(t.operations, r.takeRequest(t.Request)...)
	case raw.Completed:
		r.complete(r.takeRequest(t.Request), &t.Record)
	case raw.Cancelled:
		r.undo(r.takeRequest(t.Request))
	case raw.Freed:
		r.free(t.Request)
	case raw.Failed:
		r.undo(t.operations)
	case raw.Members, raw.Communicator:
		r.handles.Apply(&t.Record)
	}
}

func (r *rank) operationOf(t *thread) operation {
	o := operation{Membership: r.handles.Of(t.Communicator), kind: t.Kind, peer: unknownPeer, postedPeer: t.Peer, tag: t.Tag, bytes: t.Numbers[0]}
	switch task := o.TaskOf(t.Peer); {
	case o.Communicator == nil, t.Kind == raw.Collective:
	case t.Peer == raw.NoPeer:
		o.peer = nullPeer
	case t.Peer == raw.AnyPeer:
		o.peer = anyPeer
	case task != communicators.NoTask:
		o.peer = int(task)
	}
	return o
}

func (r *rank) start(t *thread, o operation) {
	o.site = t.call
	switch o.kind {
	case raw.Send:
		a := r.job.accountOf(r.channelOf(o))
		a.sent++
		a.bytes = o.bytes
		a.site = o.site
		o.number = a.sent
	case raw.Receive:
		r.receives++
		o.number = r.receives
	case raw.Collective:
		o.number = r.collectives[o.Communicator].number + 1
		r.collectives[o.Communicator] = o
	}
	t.operations = append(t.operations, o)
}

// channelOf returns that of a send.
func (r *rank) channelOf(send operation) channel {
	return channel{communicator: send.Communicator, from: r.number, to: send.peer, tag: send.tag}
}

func (j *Job) accountOf(c channel) *account {
	a := j.accounts[c]
	if a == nil {
		a = new(account)
		j.accounts[c] = a
	}
	return a
}

// undo takes back the sends among some operations, which have not happened after all.
func (r *rank) undo(operations []operation) {
	for _, o := range operations {
		if o.kind == raw.Send {
			r.job.accountOf(r.channelOf(o)).sent--
		}
	}
}

// complete books the receive among some operations, with the status that it has ended with.
func (r *rank) complete(operations []operation, status *raw.Record) {
	for _, o := range operations {
		switch {
		case o.kind != raw.Receive:
		case r.process.LacksStatus(o.site.name()):
			r.bookWithoutStatus(o)
		default:
			peer, tag := status.Source(o.postedPeer, o.tag)
			r.job.accountOf(channel{communicator: o.Communicator, from: int(o.TaskOf(peer)), to: r.number, tag: tag}).received++
		}
	}
}

// bookWithoutStatus books a receive by what it was posted for. With a wildcard, that may be any of several channels.
func (r *rank) bookWithoutStatus(o operation) {
	c := channel{communicator: o.Communicator, from: o.peer, to: r.number, tag: o.tag}
	switch {
	case o.peer == unknownPeer || o.peer == nullPeer:
	case o.peer == anyPeer || o.tag < 0:
		r.job.lost.Add(c.route(), 0)
	default:
		r.job.accountOf(c).received++
	}
}

// isInDoubt reports whether a channel may have received more than its account says.
func (j *Job) isInDoubt(c channel) bool { return j.lost.MayHaveTaken(c.route(), 0) }

// free ends a request that nobody will wait for. Its receive still takes a message.
func (r *rank) free(handle uint64) {
	delete(r.persistent, handle)
	for _, o := range r.takeRequest(handle) {
		if o.kind == raw.Receive {
			r.bookWithoutStatus(o)
		}
	}
}

func (r *rank) addRequest(t *thread) {
	isProbe := func(o operation) bool { return o.kind == raw.Probe } // It has ended, and a matched one has left a receive.
	r.requests[t.Request] = append(r.requests[t.Request], slices.DeleteFunc(slices.Clone(t.operations), isProbe))
	t.operations = t.operations[:0]
}

func (r *rank) takeRequest(handle uint64) []operation {
	queue := r.requests[handle]
	if len(queue) == 0 {
		return nil
	}
	r.requests[handle] = queue[1:]
	if len(queue) == 1 {
		delete(r.requests, handle)
	}
	return queue[0]
}

// withoutNullPeers leaves out the operations with MPI_PROC_NULL, which end at once.
func withoutNullPeers(operations []operation) []operation {
	return slices.DeleteFunc(slices.Clone(operations), func(o operation) bool { return o.peer == nullPeer })
}

// requested returns the operations that the rank's open requests may wait for, and whether those of each request are recorded.
func (r *rank) requested() (operations []operation, areAllKnown bool) {
	areAllKnown = true
	for _, queue := range r.requests {
		for _, request := range queue {
			operations = append(operations, withoutNullPeers(request)...)
			areAllKnown = areAllKnown && len(request) > 0
		}
	}
	return operations, areAllKnown
}
