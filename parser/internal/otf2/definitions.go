package otf2

// Definitions has the global definitions of an archive. Ids are sparse, and a reference may lead nowhere.
type Definitions struct {
	TicksPerSecond, Offset uint64
	// Epoch is the time of the tick Offset in nanoseconds since 1970, or 0 if unknown.
	Epoch uint64

	Strings   map[Text]string
	Nodes     map[uint32]Node
	Processes map[uint32]Process
	Locations []Location
	Regions   map[uint32]Region
	Groups    map[uint32]Group
	// Ranks has the location of each rank of a paradigm.
	Ranks         map[Paradigm][]uint64
	Communicators map[uint32]Communicator
	// Windows has the communicator of each window for one-sided transfers.
	Windows map[uint32]uint32

	Members map[uint32]Member
	// Classes has the members of each metric class.
	Classes    map[uint32][]uint32
	Instances  map[uint32]Instance // Instances and classes share their ids.
	Parameters map[uint32]Text
	Sources    map[uint32]Source
	Contexts   map[uint32]Context
}

// A Text is the id of a string.
type Text uint32

// A Node is a node of the system tree.
type Node struct{ Name Text }

// A Process is a location group: a process, or an accelerator's context.
type Process struct {
	Name          Text
	Node, Creator uint32
}

// A Location has one stream of events.
type Location struct {
	ID      uint64
	Name    Text
	Type    byte
	Events  uint64 // This count can be trusted only as to whether it is 0.
	Process uint32
	// IsSampler marks a location that is defined as a thread or a stream, yet records only metrics.
	IsSampler bool
}

// Types of location.
const (
	CPUThread   = 1
	Accelerator = 2
	MetricsOnly = 3
)

// A Region is a function or another piece of code.
type Region struct {
	Name     Text
	Source   Source
	Role     Role
	Paradigm Paradigm
}

// A Source is a line of a file.
type Source struct {
	File Text
	Line uint32
}

// A Context is a frame of an unwound stack.
type Context struct{ Region, Source, Parent uint32 }

// A Paradigm is a programming model.
type Paradigm byte

// These are the paradigms that the translation tells apart.
const (
	Compiler Paradigm = 2
	OpenMP   Paradigm = 3
	MPI      Paradigm = 4
	CUDA     Paradigm = 5
	Pthread  Paradigm = 7
	SHMEM    Paradigm = 13
	OpenACC  Paradigm = 18
	OpenCL   Paradigm = 19
	HIP      Paradigm = 23
)

// A Role is what a region does in its paradigm.
type Role byte

// These are the roles that the translation tells apart.
const (
	Wrapper         Role = 2
	Parallel        Role = 5
	Critical        Role = 12
	Atomic          Role = 14
	Barrier         Role = 15
	ImplicitBarrier Role = 16
	MemoryFlush     Role = 17
	Ordered         Role = 18
	OrderedBlock    Role = 19
	Task            Role = 20
	TaskCreate      Role = 21
	TaskWait        Role = 22
	FileIO          Role = 27
	DataTransfer    Role = 30
	Artificial      Role = 31
	ThreadCreate    Role = 32
	ThreadWait      Role = 33
	UntiedTask      Role = 34
	Allocate        Role = 35
	Deallocate      Role = 36
	Reallocate      Role = 37
	FileMetadata    Role = 38
)

// A Group is the members of a communicator.
type Group struct {
	// Members holds positions among the paradigm's ranks, unless OfLocations is set.
	Members  []uint64
	Paradigm Paradigm
	Self     bool // The group's only member is the caller, as in MPI_COMM_SELF.
	Global   bool // Events give ranks of the paradigm, not of the group.
	// OfLocations says that the members are ids of locations.
	OfLocations bool
}

// A Communicator has a second group if it is an intercommunicator.
type Communicator struct {
	Name         Text
	Group, Other uint32
}

// A Member is one value of a metric.
type Member struct {
	Name, Description, Unit Text
	Mode                    Mode
	Type                    byte
	Decimal                 bool // The base of the exponent is 10, not 2.
	Exponent                int64
}

// A Mode says what a metric's value is, and which time it describes.
type Mode byte

// A Timing is the time that a metric's value describes.
type Timing byte

// A value describes the time since the start, an instant, or the time between two samples.
const (
	SinceStart Timing = 0
	AtPoint    Timing = 1
	SinceLast  Timing = 2
	UntilNext  Timing = 3
)

// Timing returns the time that a value describes.
func (m Mode) Timing() Timing { return Timing(m >> 4) }

// The low bits of a mode say whether a value is accumulated, absolute or relative.
const (
	valueMask   = 0x0f
	accumulated = 0
	absolute    = 1
)

// IsAbsolute reports whether a value is a level, such as a power.
func (m Mode) IsAbsolute() bool { return m&valueMask == absolute }

// IsAccumulated reports whether a value is a sum that only grows, such as an energy.
func (m Mode) IsAccumulated() bool { return m&valueMask == accumulated }

// Double is the type of a member whose values are the bits of a float64.
const Double = 10

// An Instance is a metric class as one location records it for others.
type Instance struct {
	Class    uint32
	Recorder uint64
}
