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
	PollingWait
	LateMember
	LateNeighbour
	WaitAtFence
	WaitAtCreate
	WaitAtFile
	OpenMPTaskWait
	BurstWait
	BlockedWait
	LateRankOnDevice
	LateRank
	DeviceWait
	LaunchWait
	StreamWait
	HelperWait
	IdleHelper

	// NumPatterns is the length of an array indexed by Pattern.
	NumPatterns
)

var patterns = [NumPatterns]struct {
	key, title string
	share      Share
	// where introduces the place of a wait in a sentence.
	where string
	// pairwise is set if one thread waits for one other, and not a group for its last.
	pairwise bool
	// ownCause is set if the wait is the fault itself, and not the sign of another thread's delay.
	ownCause bool
	// inTeam is set if the threads of one process wait for one another.
	inTeam bool
	// handsOver is set if the rank's work only goes on elsewhere, on its GPU or another of its threads.
	handsOver bool
}{
	NoWait:         {key: "none", title: "Not waiting"},
	LateSender:     {key: "late-sender", title: "Late sender", share: Waiting, where: "in", pairwise: true},
	WrongOrder:     {key: "wrong-order", title: "Late sender, wrong order", share: Waiting, where: "in", pairwise: true},
	LateReceiver:   {key: "late-receiver", title: "Late receiver", share: Waiting, where: "in", pairwise: true},
	WaitAtBarrier:  {key: "wait-at-barrier", title: "Wait at barrier", share: Waiting, where: "in"},
	WaitAtNxN:      {key: "wait-at-nxn", title: "Wait at N x N", share: Waiting, where: "in"},
	LateBroadcast:  {key: "late-broadcast", title: "Late broadcast", share: Waiting, where: "in"},
	EarlyReduce:    {key: "early-reduce", title: "Early reduce", share: Waiting, where: "in"},
	EarlyScan:      {key: "early-scan", title: "Early scan", share: Waiting, where: "in"},
	WaitAtFinalize: {key: "wait-at-finalize", title: "Wait at finalize", share: Setup, where: "in"},
	OpenMPBarrier:  {key: "omp-barrier", title: "OpenMP barrier", share: Waiting, where: "at a barrier in", inTeam: true},
	OpenMPJoin:     {key: "omp-join", title: "OpenMP end of region", share: Waiting, where: "at the end of", inTeam: true},
	OpenMPLock:     {key: "omp-lock", title: "OpenMP lock", share: Waiting, where: "for a lock in", ownCause: true, inTeam: true},
	IdleThreads:    {key: "idle-threads", title: "Idle threads", share: Idle, where: "in", inTeam: true},
	PollingWait:    {key: "polling", title: "Polling", share: Polling, where: "in", pairwise: true},
	LateMember:     {key: "late-member", title: "Late member of a collective", share: Waiting, where: "in"},
	LateNeighbour:  {key: "late-neighbour", title: "Late neighbour", share: Waiting, where: "in"},
	WaitAtFence:    {key: "wait-at-fence", title: "Wait at fence", share: Waiting, where: "in"},
	WaitAtCreate:   {key: "wait-at-create", title: "Wait to create or free", share: Waiting, where: "in"},
	WaitAtFile:     {key: "wait-at-file", title: "Wait at collective I/O", share: Waiting, where: "in"},
	OpenMPTaskWait: {key: "omp-taskwait", title: "OpenMP taskwait", share: Waiting, where: "for tasks in", inTeam: true},
	BurstWait:      {key: "burst-wait", title: "Wait between bursts", share: Waiting, where: "in"},
	BlockedWait:    {key: "blocked", title: "Blocked", share: Waiting, where: "in", inTeam: true},

	LateRankOnDevice: {key: "late-rank-gpu", title: "Late rank, on the GPU", share: Waiting, where: "in"},
	LateRank:         {key: "late-rank", title: "Late rank", share: Waiting, where: "in"},
	DeviceWait:       {key: "wait-for-gpu", title: "Waiting for the GPU", share: Device, where: "in", inTeam: true, handsOver: true},
	LaunchWait:       {key: "wait-for-launch", title: "Waiting for a launch", share: Idle, where: "before", inTeam: true, handsOver: true},
	StreamWait:       {key: "wait-for-stream", title: "Waiting for another stream", share: Idle, where: "before", inTeam: true, handsOver: true},
	HelperWait:       {key: "wait-for-helper", title: "Waiting for a helper thread", share: Idle, where: "in", inTeam: true, handsOver: true},
	IdleHelper:       {key: "idle-helper", title: "Helper thread without work", share: Idle, where: "in", inTeam: true, handsOver: true},
}

// Key returns the pattern's name for scripts.
func (p Pattern) Key() string { return patterns[p].key }

// String returns its name for people.
func (p Pattern) String() string { return patterns[p].title }

// Share returns what its time counts for.
func (p Pattern) Share() Share { return patterns[p].share }

// Where returns the words that introduce the place of such a wait, such as "at the end of".
func (p Pattern) Where() string { return patterns[p].where }

// IsPairwise reports whether one thread waits for one other.
func (p Pattern) IsPairwise() bool { return patterns[p].pairwise }

// IsOwnCause reports whether the wait is the fault itself, as contention for a lock is.
func (p Pattern) IsOwnCause() bool { return patterns[p].ownCause }

// IsOfMPI reports whether ranks wait for one another, and not the threads of one.
func (p Pattern) IsOfMPI() bool { return !patterns[p].inTeam }

// HandsOver reports whether the rank's work goes on elsewhere meanwhile, so that the wait is no loss in itself.
func (p Pattern) HandsOver() bool { return patterns[p].handsOver }

// CountsAsWaiting is false for workers that have no work, and for ranks that have finished theirs.
func (p Pattern) CountsAsWaiting() bool { return p.Share() == Waiting || p.Share() == Polling }
