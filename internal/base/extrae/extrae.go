// Package extrae has the numbers under which the tracer Extrae records states,
// MPI, OpenMP, counters and call stacks. The diagnosis reads them, and OTF2 and
// our own recordings are translated to them.
package extrae

// Event types of the tracer itself.
const (
	Application = 40000001
	Flush       = 40000003
	Tracing     = 40000012
)

// Begin is the value with which Application, Flush, Barrier and TaskWait begin. They end with 0.
const Begin = 1

// Values of Tracing.
const (
	TracingDisabled = 0
	TracingEnabled  = 1
)

// Event types of MPI calls. [MPICalls] has their values.
const (
	PointToPoint = 50000001
	Collective   = 50000002
	OtherCall    = 50000003
	OneSided     = 50000004
	FileCall     = 50000005
)

// Event types that describe a collective, at its entry.
const (
	BytesSent     = 50100001
	BytesReceived = 50100002
	IsRoot        = 50100003
	Communicator  = 50100004
)

// Event types of OpenMP.
const (
	Region      = 60000001
	Barrier     = 60000005
	NamedLock   = 60000006
	UnnamedLock = 60000007
	Join        = 60000016
	TaskWait    = 60000022
	TaskCreate  = 60000024
	TaskGroup   = 60000025
	Ordered     = 60000033
)

// Values of the OpenMP types.
const (
	ParallelRegion = 3
	JoinWithWait   = 1
	LockAsked      = 3
	LockReleased   = 5
	LockHeld       = 6
	TaskGroupEnd   = 2
	OrderedWaiting = 3
	OrderedInside  = 6
)

// Event types of functions. Adding ToLine to one gives the type of the function's first line.
const (
	RegionFunction = 60000018
	UserFunction   = 60000019
	ThreadFunction = 60000020
	TaskFunction   = 60000023
	ToLine         = 100
)

// FirstFunction is the first value that names a function or a line. Lower
// values say that Extrae found no name.
const FirstFunction = 3

// Event types of call stacks. Each is followed by a type for each further level of the stack.
const (
	Sample     = 30000000
	SampleLine = 30000100
	Caller     = 70000001
	CallerLine = 80000001
)

// Event types of calls to the system, whose values are the functions.
const (
	SystemFileCall = 40000004
	ThreadCall     = 61000000
)

// Event types of PAPI's preset counters, which follow the first by their codes.
const (
	FirstPreset  = 42000000
	Instructions = FirstPreset + 50
	Cycles       = FirstPreset + 59
)
