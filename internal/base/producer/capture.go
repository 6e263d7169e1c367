package producer

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// CaptureLabels has the label of each type that is imported from a profiler's capture. They are nsys2prv's where it has the type.
var CaptureLabels = map[uint32]string{
	extrae.Kernel:              "CUDA kernel",
	extrae.CommunicationKernel: "NCCL kernel",
	extrae.Graph:               "CUDA Graphs Exec name",
	extrae.Copy:                "CUDA memcpy kernel",

	extrae.RuntimeCall:       "CUDA library call",
	extrae.NestedRuntimeCall: "CUDA driver call",
	extrae.Operator:          "Operator",
	extrae.HostCollective:    "Collective on the host",
	extrae.LibraryCall:       "OS Runtime Calls",
	extrae.Range:             "NVTX ranges",
	extrae.NCCLRange:         "NVTX ranges of NCCL",
	extrae.UserFunction:      "User function",

	extrae.CopyBytes:          "Memcopy size",
	extrae.FirstDimension:     "Kernel GrdX",
	extrae.FirstDimension + 1: "Kernel GrdY",
	extrae.FirstDimension + 2: "Kernel GrdZ",
	extrae.FirstDimension + 3: "Kernel BlkX",
	extrae.FirstDimension + 4: "Kernel BlkY",
	extrae.FirstDimension + 5: "Kernel BlkZ",
	extrae.StaticShared:       "Kernel Static Shared Memory",
	extrae.DynamicShared:      "Kernel Dynamic Shared Memory",
	extrae.LocalMemory:        "Kernel Local memory reserved for kernel",
	extrae.Registers:          "Kernel Registers/Thread",
	extrae.Correlation:        "Correlation ID",
	extrae.LaunchOperator:     "Operator that launched it",
	extrae.LaunchRange:        "Range that launched it",
	extrae.CollectiveName:     "Collective operation",
	extrae.GroupSize:          "Ranks in the group",
	extrae.CollectiveNumber:   "Number of the collective",
	extrae.Arguments:          "Arguments",
	extrae.Step:               "Step",
	extrae.Instant:            "Instant",
}

// captured returns the rule for a type that only an imported capture has. Others may use the same number, so its label decides.
func captured(eventType uint32, means Type) rule {
	return rule{first: eventType, label: regexp.MustCompile("^" + regexp.QuoteMeta(CaptureLabels[eventType]) + "$"), means: means}
}

var captureRules = []rule{
	captured(extrae.NestedRuntimeCall, Type{Role: trace.RoleDeviceCall, Nesting: trace.Nested}),
	captured(extrae.Operator, function(trace.RoleFunction, Operator, 0)),
	captured(extrae.LibraryCall, function(trace.RoleFunction, UserFunction, 0)),
	captured(extrae.HostCollective, Type{Role: trace.RoleCollective, Nesting: trace.Nested}),
	captured(extrae.LaunchOperator, argument(LaunchOperator)),
	captured(extrae.LaunchRange, argument(LaunchRange)),
	captured(extrae.CollectiveName, argument(CollectiveName)),
	captured(extrae.GroupSize, argument(GroupSize)),
	captured(extrae.CollectiveNumber, argument(CollectiveNumber)),
	captured(extrae.Arguments, argument(Text)),
}

// The names below are all that says what a capture's rows are, so that a .prv that was made from one still knows.

// CaptureName returns the name of the application in a profiler's capture. The run had
// some ranks, of which the capture may lack a few; 0 says that their number is not known.
func CaptureName(ranks int) string {
	if ranks <= 1 {
		return "Profiler's capture"
	}
	return fmt.Sprintf("Profiler's capture of %d ranks", ranks)
}

// SlicesName is the name of the application in a trace of slices whose meaning is not known, such as a browser's.
const SlicesName = "Slices"

// RankName returns the name of a capture's task.
func RankName(rank int) string { return fmt.Sprint("rank ", rank) }

// HostThreadName returns the name of a task's thread. The main thread must be the first of its task.
func HostThreadName(task, thread string) string { return task + ", " + thread }

// StreamName returns the name of a task's stream.
func StreamName(task string, device int, stream int64) string {
	return fmt.Sprintf("%s, GPU %d stream %d", task, device, stream)
}

// CountersName returns the name of the row with a task's counters.
func CountersName(task string) string { return task + ", counters" }

// LaneName returns the name of a further row, from 2, for the slices that cross others of a thread or stream.
func LaneName(row string, lane int) string { return fmt.Sprintf("%s, lane %d", row, lane) }

var (
	captureName = regexp.MustCompile(`^Profiler's capture(?: of (\d+) ranks)?$`)
	rankName    = regexp.MustCompile(`^rank (\d+)$`)
	laneName    = regexp.MustCompile(`, lane \d+$`)
)

// Capture reports whether a trace is a profiler's capture, and how many ranks its run had, or 0.
func Capture(objects *trace.Objects) (ranks int, isCapture bool) {
	match := captureName.FindStringSubmatch(objects.Name(trace.Application, 0))
	if match == nil {
		return 0, false
	}
	ranks, _ = strconv.Atoi(match[1]) // A name without a number gives 0.
	return ranks, true
}

// HasOnlySlices reports whether a trace is one of slices whose meaning is not known.
func HasOnlySlices(objects *trace.Objects) bool {
	return objects.Name(trace.Application, 0) == SlicesName
}

// RankOf returns the rank of a task. It is the task's row, unless a capture lacks some ranks.
func RankOf(objects *trace.Objects, task int) int {
	if names := objects.Names[trace.Task]; task < len(names) {
		if match := rankName.FindStringSubmatch(names[task]); match != nil {
			if rank, err := strconv.Atoi(match[1]); err == nil {
				return rank
			}
		}
	}
	return task
}

// IsLane reports whether a row has only the slices that cross others of the thread or stream before it.
func IsLane(objects *trace.Objects, thread int) bool {
	names := objects.Names[trace.Thread]
	return thread < len(names) && laneName.MatchString(names[thread])
}

func isImported(objects *trace.Objects) bool {
	_, isCapture := Capture(objects)
	return isCapture || HasOnlySlices(objects)
}
