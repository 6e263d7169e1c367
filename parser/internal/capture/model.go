package capture

// This file has the values that a reader gives to a File. Their times are
// nanoseconds on the file's own clock, and may be negative.

// MaxTime bounds times and clock bases on both sides of 0. A record beyond it is dropped with a warning.
const MaxTime = 1<<62 - 1

// UnknownRank is the rank of a process whose file does not tell it.
const UnknownRank = -1

// A Process becomes a task, if it has records. A reader may change its fields until it returns.
type Process struct {
	// ID puts the processes of a file in order.
	ID int64
	// Rank is the process's number in its job. An unknown one is taken from the file's name, or else from the order.
	Rank int
	// Name names the task in a file that has only slices.
	Name string

	file *File  `wire:"-"`
	task int    // its row
	rows []*Row `wire:"-"` // those that have records
}

// A Row is a thread of a host, a stream of a device, or the place of a process's
// counters. It is left out if it has no records. A reader may change its fields until it returns.
type Row struct {
	Process *Process
	ID      int64 // of the thread or stream
	Device  int   // of a stream

	// Name names a thread, and is empty if it has only its ID.
	Name string
	// IsFirst marks the thread that the process began with.
	IsFirst bool
	// IsHost marks a thread that is surely the host's, in a file whose other threads may be a device's.
	IsHost bool

	kind  rowKind
	index uint32 // in its file
	lanes lanes

	records, launches, steps int
	isMain                   bool
	thread                   int // the row of its first lane in the trace
}

type rowKind uint8

// The rows of a task are in this order.
const (
	hostThread rowKind = iota
	stream
	counters
)

// A Name stands for a text that [File.Name] was given. It is valid only in that file. 0 is no name.
type Name uint32

// Arguments stands for a JSON object that [File.Arguments] was given. 0 is none.
type Arguments uint32

// A Group is the ranks that take part in some collectives. It becomes a communicator.
// A reader may change its Size and Ranks until it returns.
type Group struct {
	// Size counts all its ranks, also those that the capture lacks. It is 0 if unknown.
	Size int
	// Ranks is nil if unknown. The members then are the processes that use the group.
	Ranks []int

	key    string
	index  uint32 // in its file, from 1
	users  map[*Row]bool
	places map[*Process]int32 // nil unless members were placed
	id     int64              // of the communicator
}

// A Slice is an interval of a host's thread.
type Slice struct {
	Row        *Row
	Begin, End int64

	// Type is an event type, such as extrae.RuntimeCall, extrae.Operator or extrae.Range. A runtime
	// call inside another becomes a nested one. A type that producer.CaptureLabels lacks needs [File.Label].
	Type      uint32
	Name      Name
	Arguments Arguments

	// State is the thread's state in the slice. If it is 0, that follows from the type and the name.
	State uint8
	// IsAsync marks a slice that is no part of the thread's call stack. It goes on a lane, and has no state.
	IsAsync bool

	// Group is that of a collective, or nil.
	Group *Group

	// A slice has at most one of the following.

	// Correlation ties a call to the work of its process that has the same. 0 is none.
	Correlation int64
	// Bytes is the size of an extrae.HostCollective, or of an extrae.NCCLRange. A communication
	// kernel that is launched in such a range gets its operation, group and size, unless it has its own.
	Bytes int64
	// Step is the number of a training step, plus 1.
	Step int64
	// Value is the event's value, for a type with fixed values such as MPI's. Name is then its label.
	Value int64
}

// A Work is a kernel, a graph or a copy on a stream. Its numbers are 0 where they are unknown.
type Work struct {
	Row        *Row
	Begin, End int64

	// Type is extrae.Kernel, extrae.Graph or extrae.Copy. A kernel becomes an
	// extrae.CommunicationKernel by its name, or by having an Operation.
	Type uint32
	// Name is that of a kernel or a graph, and CopyKind the value of a copy, such as extrae.CopyToHost.
	Name      Name
	CopyKind  uint32
	Arguments Arguments

	Correlation int64
	Bytes       int64 // of a copy or a collective
	Resources

	// Operation is a collective's, in any spelling. If it is 0, the range around the launch or the kernel's name tells it.
	Operation Name
	Group     *Group
	// Number is the collective's position in its group, from 1.
	Number int64
}

// Resources are what a kernel is launched with.
type Resources struct {
	Grid, Block                                         [3]uint32
	StaticShared, DynamicShared, LocalMemory, Registers uint32
}

// A Place is a time on a row.
type Place struct {
	Row  *Row
	Time int64
}
