package producer

// A Detail tells apart the event types of one role, or the values of one type.
type Detail uint8

// The details, by role.
const (
	NoDetail Detail = iota

	// Functions:

	UserFunction
	RegionFunction // a thread's share of an OpenMP parallel region
	ThreadFunction // what a POSIX thread was created to run
	Operator       // of a framework, such as aten::mm

	// Tasks:

	OpenMPTask
	RuntimeTask // of a task runtime, whose workers are idle outside tasks

	// OpenMP:

	ParallelRegion // on the master, from the fork to the join
	Barrier
	TaskWait // a taskwait or a taskgroup
	TaskCreation
	LockRequest
	LockHeld
	LockRelease

	// Calls to a GPU:

	Launches
	StartsCopy
	AwaitsCopy // starts a copy, and returns when that is done
	AwaitsDevice

	// Kernels:

	Communication // of NCCL or the like
	Graph         // many kernels as one slice

	// Callers, samples and their lines:

	CallerLevel
	SampleLevel

	// Counters:

	Instructions
	Cycles
	TimeInMPI   // nanoseconds since the previous reading, in burst mode
	FailedPolls // 0 at the first of some tests that fail, and their number at the one that succeeds
	TimeInPolls // nanoseconds in those tests

	// Arguments:

	BytesSent
	BytesReceived
	RootFlag
	Communicator
	RequestAge      // nanoseconds since the entry of the call whose request this one completes
	Awaited         // a task that a call which never returned may wait for
	NoPartner       // of a call that needs no other rank
	UnknownPartners // of a call whose partners are not in the trace
	CopyBytes
	LaunchOperator
	LaunchRange
	CollectiveName
	GroupSize
	CollectiveNumber
	Text // the number of a string in the index

	// The tracer:

	Flush
	TracerStart
	BurstMode
	DetailedMode
	Summing // From here on the trace has only totals, until the value is 0.
)
