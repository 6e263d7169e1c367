package raw

// A Kind is that of a record. The recorder's format.h has the same numbers.
type Kind uint8

// The kinds. A stream yields all but the first four.
const (
	end Kind = iota
	module
	frame
	site

	Enter
	Leave
	FunctionEnter
	FunctionLeave
	Sample
	Alive
	Counters
	Usage
	ThreadEnd
	Stopped

	Summing
	Total
	Window

	// These tell more of the MPI call that is open.

	Send
	Receive
	Received
	Collective
	Request
	Persistent
	Start
	Take
	Completed
	Cancelled
	Freed
	Misses
	Failed
	Members
	Communicator
	Probe
	Replaced

	numKinds
)

// IsDetail reports whether records of the kind tell more of an MPI call.
func (k Kind) IsDetail() bool { return k >= Send }

// A Record has the fields that its kind's layout lists. The others are zero.
type Record struct {
	Kind Kind
	// Time is that of the record, or else of the latest before it that has one.
	Time int64
	Node int

	// Communicator, Parent, Request and FormerRequest are handles, which mean something only within a process.
	Communicator, Parent, Request, FormerRequest uint64
	// Peer is a rank, NoPeer or AnyPeer. Tag is negative if any will do.
	Peer, Tag int64
	Numbers   [4]int64
}

// Source returns the peer and the tag of the message that has completed a receive. The record's status
// counts only for what the receive has left open, since some say nothing: see [Process.LacksStatus].
func (r *Record) Source(postedPeer, postedTag int64) (peer, tag int64) {
	peer, tag = postedPeer, postedTag
	if peer == AnyPeer {
		peer = r.Peer
	}
	if tag < 0 {
		tag = r.Tag
	}
	return peer, tag
}

// These are the peers that are no rank.
const (
	NoPeer  = -2
	AnyPeer = -1
)

// A field says what a number of a record stands for.
type field uint8

const (
	number field = iota
	step
	node
	communicator
	parent
	request
	formerRequest
	peer
	tag
	text
)

var layouts = [numKinds][]field{
	module: {number, number, text}, // size, time of last change, path
	frame:  {node, number, number}, // parent, module, address
	site:   {node, number, text},   // parent, class, name

	Enter:         {step, node},
	Leave:         {step},
	FunctionEnter: {step, node},
	FunctionLeave: {step, node},
	Sample:        {step, node},
	Alive:         {step},
	Counters:      {step, number, number},         // two increments
	Usage:         {step, number, number, number}, // bytes that are resident, were read and were written
	ThreadEnd:     {step},
	Stopped:       {number}, // errno

	Summing: {step},
	Total:   {node, number, number}, // count, nanoseconds
	Window:  {step},

	Send:         {communicator, peer, tag, number}, // bytes
	Receive:      {communicator, peer, tag},
	Received:     {peer, tag},
	Collective:   {communicator, number, number, number}, // 1 on the root; bytes sent and received, each plus 1 or else 0
	Request:      {request},
	Persistent:   {request},
	Start:        {request},
	Take:         {request},
	Completed:    {request, peer, tag},
	Cancelled:    {request},
	Freed:        {request},
	Misses:       {number},
	Failed:       {},
	Members:      {number, number, number, number}, // side, first world rank plus 1 or else 0, stride in zigzag, count
	Communicator: {communicator, parent, number},   // an Origin
	Probe:        {communicator, peer, tag},
	Replaced:     {formerRequest, request},
}

// A Class says what sort of thing a site stands for.
type Class uint8

// The classes.
const (
	Frame Class = iota // The node is no site.
	MPI
	File
	ThreadWait
	Region
	Share
	Barrier
	Task
	TaskCreation
	TaskWait
	Lock
	Unlock
	Sleep // It is not entered, but is the end of a sample's stack.

	numClasses
)

// An Origin says how the members of a communicator follow.
type Origin int64

// The origins.
const (
	Listed    Origin = iota // from a parent, with the members in the records before
	Orphan                  // with those members, and no parent that all of them have
	Duplicate               // with the members of its parent
	Alias                   // a window or a file, whose collectives count as the parent's
)

// A Module is an executable or a library, as its file was during the run.
type Module struct {
	Path     string
	Size     int64
	Modified int64 // in seconds since 1970
}

// A Node is a frame of a stack, or a site at its end. Node 0 is the root, and a parent comes before its children.
type Node struct {
	Parent int
	Class  Class
	Name   string // of a site

	Module  *Module // of a frame; nil if its code has no file
	Address uint64  // as the module's file counts it
}

// Zigzag undoes the encoding that keeps small numbers of either sign small.
func Zigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }
