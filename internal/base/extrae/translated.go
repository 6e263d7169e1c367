package extrae

// This file has what a trace that was translated from OTF2 adds to Extrae's numbers.

// The names of rows that are no host threads begin with these prefixes.
const (
	StreamPrefix  = "STREAM "  // The row is a stream of an accelerator.
	MetricsPrefix = "METRICS " // The row has only metrics, and no states.
)

// DeviceCall is the event type that marks a host's call to the runtime of an
// accelerator. The call's name is the UserFunction of the same time.
const DeviceCall = 63900001

// Values of DeviceCall. A call ends with 0.
const (
	DeviceWait     = 1
	DeviceTransfer = 2
	DeviceOther    = 3
)

// The first event type of each kind of measured value.
const (
	FirstIncrement = 42001000 // A value is the amount since the event before.
	FirstReading   = 43001000 // A value holds until the next event.
	FirstParameter = 44001000
)

// FirstUnlistedCall is the value of the first MPI call that [MPICalls] lacks.
const FirstUnlistedCall = 300
