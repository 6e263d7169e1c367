package run

// A Pattern is a way to wait. Its number is the value that timelines show, and
// saved views keep it, so new patterns go at the end.
type Pattern uint8

// The patterns.
const (
	NoWait Pattern = iota
	LateSender
	WrongOrder // a late sender, while another message could have been received
	LateReceiver
	WaitAtBarrier
	WaitAtNxN
	LateBroadcast
	EarlyReduce
	EarlyScan
	WaitAtFinalize
	OpenMPBarrier
	OpenMPJoin
	OpenMPLock
	IdleThreads

	// NumPatterns is the length of an array indexed by Pattern.
	NumPatterns
)

var patterns = [NumPatterns]struct{ key, title string }{
	NoWait:         {"none", "Not waiting"},
	LateSender:     {"late-sender", "Late sender"},
	WrongOrder:     {"wrong-order", "Late sender, wrong order"},
	LateReceiver:   {"late-receiver", "Late receiver"},
	WaitAtBarrier:  {"wait-at-barrier", "Wait at barrier"},
	WaitAtNxN:      {"wait-at-nxn", "Wait at N x N"},
	LateBroadcast:  {"late-broadcast", "Late broadcast"},
	EarlyReduce:    {"early-reduce", "Early reduce"},
	EarlyScan:      {"early-scan", "Early scan"},
	WaitAtFinalize: {"wait-at-finalize", "Wait at finalize"},
	OpenMPBarrier:  {"omp-barrier", "OpenMP barrier"},
	OpenMPJoin:     {"omp-join", "OpenMP end of region"},
	OpenMPLock:     {"omp-lock", "OpenMP lock"},
	IdleThreads:    {"idle-threads", "Idle threads"},
}

// Key returns the pattern's name for scripts.
func (p Pattern) Key() string { return patterns[p].key }

// String returns its name for people.
func (p Pattern) String() string { return patterns[p].title }
