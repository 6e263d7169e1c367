package producer

import (
	"regexp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// stackLevels is how many types Extrae sets aside for the levels of a stack.
const stackLevels = 99

// These are the stages of a lock or an ordered section, in each of Extrae's OpenMP libraries.
var (
	oldLock = map[int64]Detail{3: LockRequest, 6: LockHeld, 5: LockRelease}
	newLock = map[int64]Detail{38: LockRequest, 39: LockHeld, 40: LockRelease, 41: LockRequest, 42: LockHeld, 43: LockRelease}
)

// translatedDeviceCalls has the values of a call that is named by the function around it.
var translatedDeviceCalls = map[int64]Detail{extrae.DeviceWait: AwaitsDevice, extrae.DeviceTransfer: StartsCopy}

func function(role trace.Role, detail Detail, lineType uint32) Type {
	return Type{Role: role, Detail: detail, Nesting: trace.Nested, LineType: lineType}
}

func construct(values map[int64]Detail) Type {
	return Type{Role: trace.RoleOpenMP, Nesting: trace.Nested, Values: values}
}

func call(role trace.Role) Type { return Type{Role: role, Nesting: trace.Replacing} }

func argument(detail Detail) Type { return Type{Role: trace.RoleArgument, Detail: detail} }

func statistic(detail Detail) Type {
	return Type{Role: trace.RoleArgument, Detail: detail, Nesting: trace.Instant}
}

var sourceLine = Type{Role: trace.RoleSourceLine}

// timeOutside matches the label that older Extraes give to the type that now has the time inside polls.
var timeOutside = regexp.MustCompile(`(?i)outside`)

// extraeRules covers the generations from 2.x to 5.x. Translated OTF2 archives use the same numbers.
var extraeRules = []rule{
	// MPI.
	{first: extrae.PointToPoint, last: extrae.FileCall, means: call(trace.RoleMPICall)},
	{first: extrae.BytesSent, means: argument(BytesSent)},
	{first: extrae.BytesReceived, means: argument(BytesReceived)},
	{first: extrae.IsRoot, means: argument(RootFlag)},
	{first: extrae.Communicator, means: argument(Communicator)},
	{first: 50000300, means: statistic(FailedPolls)},
	{first: 50000302, means: statistic(FailedPolls)},
	{first: 50000304, means: statistic(FailedPolls)},
	{first: 50000306, means: statistic(FailedPolls)},
	{first: 50000301, last: 50000307, unless: timeOutside, means: argument(TimeInPolls)},
	{first: 54000009, means: statistic(TimeInMPI)},

	// Functions and stacks.
	{first: extrae.UserFunction, means: function(trace.RoleFunction, UserFunction, 60000119)},
	{first: extrae.ThreadFunction, means: function(trace.RoleFunction, ThreadFunction, 60000120)},
	{first: 60000118, last: 60000120, means: sourceLine},
	{first: 60000123, last: 60000124, means: sourceLine},
	{first: extrae.Caller, last: extrae.Caller + stackLevels - 1, means: Type{Role: trace.RoleCaller, Detail: CallerLevel, LineType: extrae.CallerLine}},
	{first: extrae.CallerLine, last: extrae.CallerLine + stackLevels - 1, means: Type{Role: trace.RoleSourceLine, Detail: CallerLevel}},
	{first: extrae.Sample, last: extrae.Sample + stackLevels - 1, means: Type{Role: trace.RoleSample, Detail: SampleLevel, LineType: extrae.SampleLine}},
	{first: extrae.SampleLine, last: extrae.SampleLine + stackLevels - 1, means: Type{Role: trace.RoleSourceLine, Detail: SampleLevel}},

	// The old OpenMP library.
	{first: extrae.Region, means: Type{Role: trace.RoleOpenMP, Detail: ParallelRegion, Nesting: trace.Nested}},
	{first: extrae.RegionFunction, means: function(trace.RoleFunction, RegionFunction, 60000118)},
	{first: extrae.TaskFunction, means: function(trace.RoleTask, OpenMPTask, 60000123)},
	{first: extrae.TaskCreate, means: Type{Role: trace.RoleOpenMP, Detail: TaskCreation, Nesting: trace.Instant}},
	{first: extrae.Barrier, means: Type{Role: trace.RoleOpenMP, Detail: Barrier, Nesting: trace.Nested}},
	{first: extrae.Join, means: construct(map[int64]Detail{extrae.JoinWithWait: Barrier})},
	{first: 60000022, means: Type{Role: trace.RoleOpenMP, Detail: TaskWait, Nesting: trace.Nested}},
	{first: 60000025, means: construct(map[int64]Detail{2: TaskWait})},
	{first: extrae.NamedLock, last: extrae.UnnamedLock, means: Type{Role: trace.RoleOpenMP, Nesting: trace.Instant, Values: oldLock}},
	{first: 60000033, means: Type{Role: trace.RoleOpenMP, Nesting: trace.Instant, Values: oldLock}}, // ordered sections

	// The new OpenMP library. Users give such small numbers to events of their own too.
	{first: 60002, label: newOpenMP, means: construct(map[int64]Detail{1: ParallelRegion, 3: ParallelRegion, 5: ParallelRegion, 7: ParallelRegion})},
	{first: 60004, label: newOpenMP, means: construct(map[int64]Detail{26: Barrier, 27: Barrier, 33: TaskWait, 34: TaskWait})},
	{first: 60005, label: newOpenMP, means: Type{Role: trace.RoleOpenMP, Nesting: trace.Instant, Values: newLock}},
	{first: 60007, label: newOpenMP, means: Type{Role: trace.RoleOpenMP, Nesting: trace.Instant, Values: newLock}},
	{first: 60012, label: newOpenMP, means: function(trace.RoleFunction, RegionFunction, 60013)},
	{first: 60015, label: newOpenMP, means: Type{Role: trace.RoleOpenMP, Detail: TaskCreation, Nesting: trace.Instant}},
	{first: 60018, label: newOpenMP, means: function(trace.RoleTask, OpenMPTask, 60019)},
	{first: 60013, label: newOpenMP, means: sourceLine},
	{first: 60019, label: newOpenMP, means: sourceLine},

	// Threads and files.
	{first: extrae.ThreadCall, means: call(trace.RoleThreadCall)},
	{first: extrae.SystemFileCall, means: call(trace.RoleFileCall)},

	// CUDA, now and before 2022; then HIP, OpenCL and OpenACC.
	{first: 63000000, means: call(trace.RoleDeviceCall)},
	{first: 63000001, label: regexp.MustCompile(`(?i)library call`), means: call(trace.RoleDeviceCall)},
	{first: 63000001, means: call(trace.RoleCopy)},
	{first: 63000006, means: call(trace.RoleKernel)},
	{first: 63000019, means: call(trace.RoleKernel)},
	{first: 63500000, means: call(trace.RoleDeviceCall)},
	{first: 63500001, means: call(trace.RoleCopy)},
	{first: 63500006, means: call(trace.RoleKernel)},
	{first: extrae.DeviceCall, means: Type{Role: trace.RoleDeviceCall, Nesting: trace.Nested, Values: translatedDeviceCalls}},
	{first: 64000000, means: call(trace.RoleDeviceCall)},
	{first: 64200000, means: call(trace.RoleKernel)},
	{first: 66000000, last: 66000002, means: Type{Role: trace.RoleDeviceCall, Nesting: trace.Nested}},

	// The tracer.
	{first: 40000002, means: Type{Role: trace.RoleTracer, Detail: TracerStart, Nesting: trace.Replacing}},
	{first: 40000003, means: Type{Role: trace.RoleTracer, Detail: Flush, Nesting: trace.Replacing}},
	{first: 40000018, means: Type{Role: trace.RoleTracer, Nesting: trace.Instant, Values: map[int64]Detail{1: DetailedMode, 2: BurstMode}}},

	// Hardware counters. PAPI has renumbered them, so a label goes before a number.
	{first: 42009999, means: argument(NoDetail)}, // the active set of counters, in older Extraes
	{first: 42000000, last: 42999999, label: regexp.MustCompile(`(?i)PAPI_TOT_INS|^Instructions completed`), means: counter(Instructions)},
	{first: 42000000, last: 42999999, label: regexp.MustCompile(`(?i)PAPI_TOT_CYC|^Total cycles`), means: counter(Cycles)},
	{first: extrae.Instructions, label: unlabelled, means: counter(Instructions)},
	{first: extrae.Cycles, label: unlabelled, means: counter(Cycles)},
	{first: 42000000, last: 42999999, means: counter(NoDetail)},
	// Native and uncore counters share their ranges with other events.
	{first: 44000000, last: 44999999, label: nativeCounter, means: counter(NoDetail)},
	{first: 46000000, last: 46999999, label: nativeCounter, means: counter(NoDetail)},
	{first: 48000000, last: 48999999, label: nativeCounter, means: counter(NoDetail)},
}

var (
	unlabelled = regexp.MustCompile(`^$`)
	// nativeCounter matches labels such as "LONGEST_LAT_CACHE:MISS" and "perf::cycles".
	nativeCounter = regexp.MustCompile(`^(\w+::|[A-Z][A-Z0-9]*_[A-Z0-9_]+[:. ])`)
	// newOpenMP also matches a missing label, and one that only repeats the number.
	newOpenMP = regexp.MustCompile(`(?i)^$|openmp|\bomp\b|\b600\d\d\b`)
)

func counter(detail Detail) Type { return Type{Role: trace.RoleCounter, Detail: detail} }

// extraeTaskTag is the tag of the messages that lead from the creation of an OpenMP task to its start.
const extraeTaskTag = 60000000
