package run

// A Share is one of the parts that all time of all threads is split into.
type Share uint8

// The shares.
const (
	Useful Share = iota
	Setup
	Waiting
	Transfer
	Polling
	InputOutput
	Tracing
	Runtime
	Idle
	Device
	Unknown

	// NumShares is the length of an array indexed by Share.
	NumShares
)

var shares = [NumShares]struct{ key, title string }{
	Useful:      {"useful", "Computing"},
	Setup:       {"setup", "Starting and ending MPI"},
	Waiting:     {"waiting", "Waiting"},
	Transfer:    {"transfer", "MPI, without waiting"},
	Polling:     {"polling", "Polling"},
	InputOutput: {"io", "File I/O"},
	Tracing:     {"tracing", "Tracer at work, or off"},
	Runtime:     {"runtime", "Runtime overhead"},
	Idle:        {"idle", "Idle"},
	Device:      {"device", "Calls to a GPU"},
	Unknown:     {"unknown", "Not understood"},
}

// Key returns the share's name for scripts.
func (s Share) Key() string { return shares[s].key }

// String returns its name for people.
func (s Share) String() string { return shares[s].title }

// An Activity is a sort of thing that a thread does.
type Activity uint8

// The activities.
const (
	Absent Activity = iota // not created, or idle
	Computing
	Scheduling
	Blocked
	Parked // a worker of OpenMP, between its regions
	InBarrier
	Joining // after its share of a parallel region
	InTaskWait
	Locking
	UsingFiles
	UsingDevice
	Flushing
	TracerStarting
	Untraced
	Other

	InCollective // of a library other than MPI

	// These are a stream's.
	Queued // between two works
	InKernel
	InGraph
	InDeviceCollective
	Copying

	MPISetup
	MPIManagement
	MPIBarrier
	MPIPointToPoint
	MPIPolling // in tests that fail, which the tracer only sums up
	MPICollective
	MPIOneSided
	MPIFile
	MPIUnrecorded // between two bursts, in burst mode

	// NumActivities is the length of an array indexed by Activity.
	NumActivities
)

var activities = [NumActivities]struct {
	title  string
	share  Share  // of the time in which it does not wait
	metric string // its key in a profile
	isMPI  bool
	// stay is the op of the call that a stretch of the activity makes, if the trace has no call for it.
	stay Op
}{
	Absent:         {title: "Not running", share: Idle},
	Computing:      {title: "Computing", share: Useful, metric: "computation"},
	Scheduling:     {title: "Scheduling", share: Runtime, metric: "scheduling"},
	Blocked:        {title: "Synchronizing", share: Runtime, metric: "synchronization", stay: Block},
	Parked:         {title: "Starting a region", share: Runtime, metric: "scheduling", stay: Park},
	InBarrier:      {title: "In a barrier", share: Runtime, metric: "synchronization", stay: TeamBarrier},
	Joining:        {title: "Ending a region", share: Runtime, metric: "scheduling", stay: Join},
	InTaskWait:     {title: "In a taskwait", share: Runtime, metric: "synchronization", stay: TaskWait},
	Locking:        {title: "Taking a lock", share: Runtime, metric: "synchronization", stay: Lock},
	UsingFiles:     {title: "In I/O", share: InputOutput, metric: "io"},
	UsingDevice:    {title: "In a call to a GPU", share: Device, metric: "device"},
	Flushing:       {title: "Flushing the trace", share: Tracing, metric: "tracing"},
	TracerStarting: {title: "In the tracer", share: Tracing, metric: "tracing"},
	Untraced:       {title: "Not traced", share: Tracing, metric: "tracing"},
	Other:          {title: "In another state", share: Unknown, metric: "other"},
	InCollective:   {title: "In a collective", share: Transfer, metric: "collective"},

	Queued:             {title: "Idle", share: Idle},
	InKernel:           {title: "In a kernel", share: Useful, metric: "gpu-computation"},
	InGraph:            {title: "In a graph", share: Useful, metric: "gpu-computation"},
	InDeviceCollective: {title: "Communicating", share: Transfer, metric: "gpu-communication"},
	Copying:            {title: "Copying", share: Device, metric: "gpu-copy"},

	MPISetup:        {title: "In MPI", share: Setup, metric: "mpi-management", isMPI: true},
	MPIManagement:   {title: "In MPI", share: Transfer, metric: "mpi-management", isMPI: true},
	MPIBarrier:      {title: "In MPI", share: Transfer, metric: "mpi-barrier", isMPI: true},
	MPIPointToPoint: {title: "In MPI", share: Transfer, metric: "mpi-point-to-point", isMPI: true},
	MPIPolling:      {title: "Polling", share: Polling, metric: "mpi-point-to-point", isMPI: true, stay: Poll},
	MPICollective:   {title: "In MPI", share: Transfer, metric: "mpi-collective", isMPI: true},
	MPIOneSided:     {title: "In MPI", share: Transfer, metric: "mpi-one-sided", isMPI: true},
	MPIFile:         {title: "In MPI", share: InputOutput, metric: "mpi-io", isMPI: true},
	MPIUnrecorded:   {title: "In MPI", share: Unknown, metric: "mpi", isMPI: true, stay: BurstGap},
}

// String says what a thread with the activity is doing.
func (a Activity) String() string { return activities[a].title }

// Share returns what the activity counts for, unless it waits.
func (a Activity) Share() Share { return activities[a].share }

// Metric returns the key of the activity's metric in a profile. [Absent] and [Queued] have none.
func (a Activity) Metric() string { return activities[a].metric }

// IsMPI reports whether it is inside MPI.
func (a Activity) IsMPI() bool { return activities[a].isMPI }

// Communicates reports whether it is inside MPI or a collective of another library.
func (a Activity) Communicates() bool {
	return a.IsMPI() || a == InCollective || a == InDeviceCollective
}

// IsUseful reports whether it is the program's own computation, on a host.
func (a Activity) IsUseful() bool { return a == Computing }
