package extrae

// This file has what prvlens's own recorder adds to Extrae's numbers.

// Event types that tell more of an MPI call, at its entry.
const (
	// RequestAge comes once for each call whose sends or collective this one completes.
	// Its value is how many nanoseconds earlier that call was entered.
	RequestAge = 50100101
	// Partners marks a call that has no message or collective in the trace, and says why.
	Partners = 50100102
	// CallCount is the number of calls that one stands for: tests that have failed, or a total.
	CallCount = 50100103
	// Awaited comes once for each task, counted from 1, that a call which never returned may be waiting for.
	Awaited = 50100104
)

// Values of Partners.
const (
	NoPartner       = 1
	UnknownPartners = 2
)

// Summing is the event type that says from when a thread has only totals. Their order
// within a window of time is then made up. Its values are Begin and 0.
const Summing = 40000101

// Event types of measurements. The first is a level, and the others are amounts since the event before.
const (
	ResidentMemory = 45100001
	BytesRead      = 42100001
	BytesWritten   = 42100002
	TaskClock      = 42100003
	PageFaults     = 42100004
)
