// Package extrae has the numbers under which the tracer Extrae records MPI,
// OpenMP and call stacks. The diagnosis reads them, and OTF2 is translated to them.
package extrae

// Event types.
const (
	PointToPoint = 50000001
	Collective   = 50000002
	OtherCall    = 50000003
	OneSided     = 50000004
	FileCall     = 50000005

	BytesSent     = 50100001
	BytesReceived = 50100002
	IsRoot        = 50100003
	Communicator  = 50100004

	Region      = 60000001
	Barrier     = 60000005
	NamedLock   = 60000006
	UnnamedLock = 60000007
	Join        = 60000016

	// Each of these has the function's first line in the type that is ToLine further.
	RegionFunction = 60000018
	UserFunction   = 60000019
	ThreadFunction = 60000020
	TaskFunction   = 60000023
	ToLine         = 100

	// Each of these is followed by a type for each level of the stack.
	Sample     = 30000000
	SampleLine = 30000100
	Caller     = 70000001
	CallerLine = 80000001
)

// Values of the OpenMP types.
const (
	ParallelRegion = 3
	JoinWithWait   = 1
	LockAsked      = 3
	LockReleased   = 5
	LockHeld       = 6
)
