package extrae

// This file has the numbers of runs on GPUs. A profiler's capture gets those of
// nsys2prv where it has one, so that its cfgs work. Each begins with a value and ends with 0.

// Event types of a stream's work.
const (
	Kernel              = 63000006
	CommunicationKernel = 63000007
	Graph               = 63000008 // a graph whose kernels were not recorded one by one
	Copy                = 63000001
)

// Values of Copy.
const (
	CopyWithinDevice = 3
	CopyToHost       = 4
	CopyToDevice     = 5
	MemorySet        = 6
	CopyToPeer       = 7
	CopyOther        = 8
)

// Event types of a host's slices. Any other slice is a UserFunction.
const (
	RuntimeCall       = 63000000 // to CUDA or HIP
	NestedRuntimeCall = 63100001 // inside a RuntimeCall, as the driver's calls are
	Operator          = 63100002 // of a framework, such as aten::mm
	HostCollective    = 63100003 // of a library that communicates on the host, such as gloo
	LibraryCall       = 66400000 // to the C library
	Range             = 9600     // that the program marked; further NVTX domains follow in steps of RangeStep
	RangeStep         = 100
	NCCLRange         = 9500
)

// Event types of OpenACC's runtime on the host.
const (
	OpenACCCall   = 66000000
	OpenACCData   = 66000001
	OpenACCLaunch = 66000002
)

// Event types that come with the entry of a slice.
const (
	CopyBytes      = 63000002 // also those of a collective
	FirstDimension = 9101     // the grid's x, y and z, then the block's
	StaticShared   = 9107
	DynamicShared  = 9108
	LocalMemory    = 9109
	Registers      = 9110
	Correlation    = 9200

	// LaunchOperator and LaunchRange name the innermost Operator and Range around a work's launch. They end with the work.
	LaunchOperator = 63100010
	LaunchRange    = 63100011

	// CollectiveName is labelled with the operation, such as allreduce. Its group is a Communicator.
	CollectiveName = 63100020
	// GroupSize counts all ranks of that group, also those that the capture lacks.
	GroupSize = 63100021
	// CollectiveNumber is the collective's position in its group, from 1.
	CollectiveNumber = 63100022

	// Arguments has the number of a string in the index: the slice's other arguments, as a JSON object.
	Arguments = 63100030
)

// Event types that are no slices.
const (
	Step    = 63100040 // begins a training step, with its number plus 1; 0 ends the last
	Instant = 63100041 // is labelled with its name
)

// FirstCaptureCounter is the first type of a capture's counters, such as the memory in use. A value holds until the next.
const FirstCaptureCounter = 63200000

// Tags of the links from a call to the work that it starts.
const (
	KernelLaunchTag = 55001
	CopyLaunchTag   = 55002
	// FlowTag marks any other arrow that a profiler has drawn.
	FlowTag = 55099
)

// StateLaunching is that of a host in a call to a GPU that neither waits nor copies.
const StateLaunching = 32
