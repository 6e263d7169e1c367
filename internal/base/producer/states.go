package producer

// A State is the meaning of one of Paraver's states, which all producers share.
type State uint8

// The meanings of states.
const (
	OtherState State = iota
	Idle
	Running
	Blocked // on a lock or another thread
	Scheduling
	InputOutput
	NotTraced
	TracerOverhead
	Allocating
	UsingDevice
)

// states lacks those of MPI, which say nothing without their calls.
var states = map[uint32]State{
	0:  Idle,
	1:  Running,
	2:  Idle, // Not created
	5:  Blocked,
	7:  Scheduling,
	9:  Blocked,
	12: InputOutput,
	14: NotTraced,
	18: TracerOverhead, // Profiling
	19: TracerOverhead, // On-line analysis
	24: Scheduling,     // Overhead
	30: Allocating,
	31: Allocating,
	32: UsingDevice,
}

// StateOf returns the meaning of a state's number.
func StateOf(state uint32) State { return states[state] }
