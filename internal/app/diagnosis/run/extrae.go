package run

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// stackLevels is how many types follow that of a sample or a caller.
const stackLevels = 99

func isCall(t uint32) bool { return extrae.PointToPoint <= t && t <= extrae.FileCall }

func isFunction(t uint32) bool {
	return t == extrae.UserFunction || t == extrae.RegionFunction || t == extrae.ThreadFunction || t == extrae.TaskFunction
}

func isLevel(t, first uint32) bool { return first <= t && t < first+stackLevels }

func isWanted(t uint32) bool {
	switch t {
	case extrae.Region, extrae.Barrier, extrae.NamedLock, extrae.UnnamedLock, extrae.Join:
		return true
	}
	return isCall(t) || extrae.BytesSent <= t && t <= extrae.Communicator || isFunction(t) || isFunction(t-extrae.ToLine) ||
		isLevel(t, extrae.Sample) || isLevel(t, extrae.SampleLine) || isLevel(t, extrae.Caller) || isLevel(t, extrae.CallerLine)
}

// activityOf sorts Paraver's states.
func activityOf(state float64) Activity {
	switch state {
	case 0, 2:
		return Absent
	case 1:
		return Computing
	case 5:
		return Synchronizing
	case 7:
		return Scheduling
	case 12:
		return InputOutput
	case 14:
		return Untraced
	}
	return Other
}

// An Op is a sort of MPI call, as far as waiting goes.
type Op uint8

// The sorts of call. Those from Barrier on are collectives.
const (
	OtherOp Op = iota
	Send
	SyncSend
	Receive // or a wait for requests
	SendReceive

	Barrier
	AllToAll
	OneToAll
	AllToOne
	Scan
	Uneven // a collective whose members need not wait for one another
	Init
	Finalize
)

// Synchronizes reports whether no member can leave the call before all have entered.
func (op Op) Synchronizes() bool { return op == Barrier || op == AllToAll }

// mpiCalls has the calls that matter, with Extrae's numbers for a trace without labels.
var mpiCalls = []struct {
	name   string
	number int64
	op     Op
}{
	{"MPI_Send", 1, Send}, {"MPI_Ssend", 34, SyncSend}, {"MPI_Recv", 2, Receive}, {"MPI_Mrecv", -1, Receive},
	{"MPI_Isend", 3, OtherOp}, {"MPI_Irecv", 4, OtherOp},
	{"MPI_Wait", 5, Receive}, {"MPI_Waitall", 6, Receive}, {"MPI_Waitany", 59, Receive}, {"MPI_Waitsome", 60, Receive},
	{"MPI_Sendrecv", 41, SendReceive}, {"MPI_Sendrecv_replace", 42, SendReceive},
	{"MPI_Barrier", 8, Barrier}, {"MPI_Allreduce", 10, AllToAll}, {"MPI_Alltoall", 11, AllToAll},
	{"MPI_Allgather", 17, AllToAll}, {"MPI_Allgatherv", 18, AllToAll},
	{"MPI_Reduce_scatter", 80, AllToAll}, {"MPI_Reduce_scatter_block", -1, AllToAll},
	{"MPI_Bcast", 7, OneToAll}, {"MPI_Scatter", 15, OneToAll}, {"MPI_Scatterv", 16, OneToAll},
	{"MPI_Reduce", 9, AllToOne}, {"MPI_Gather", 13, AllToOne}, {"MPI_Gatherv", 14, AllToOne},
	{"MPI_Scan", 30, Scan}, {"MPI_Exscan", -1, Scan}, {"MPI_Alltoallv", 12, Uneven}, {"MPI_Alltoallw", -1, Uneven},
	{"MPI_Init", 31, Init}, {"MPI_Init_thread", -1, Init}, {"MPI_Finalize", 32, Finalize},
}

// A callKind is what an event that enters a call says of it.
type callKind struct {
	name     string
	op       Op
	activity Activity
}

func kindOf(labels *trace.Labels, eventType uint32, value int64) callKind {
	k := callKind{
		name:     fullLabel(labels, eventType, value),
		activity: [...]Activity{MPIPointToPoint, MPICollective, MPIManagement, MPIOneSided, MPIFile}[eventType-extrae.PointToPoint],
	}
	for _, c := range mpiCalls {
		if strings.EqualFold(k.name, c.name) || k.name == "" && value == c.number && value > 0 {
			k.name, k.op = c.name, c.op
		}
	}
	if k.name = cmp.Or(k.name, fmt.Sprint("MPI call ", value)); k.op == Barrier {
		k.activity = MPIBarrier
	}
	return k
}

var (
	shortened = regexp.MustCompile(`^.*?\.\..*? \[(.+)\]$`)
	lineLabel = regexp.MustCompile(`^(\d+) \(([^,()]+)`)
)

// fullLabel returns a value's label, or of one like "short..ned [in full]" the full part.
func fullLabel(labels *trace.Labels, eventType uint32, value int64) string {
	label := strings.TrimSpace(labels.Types[eventType].Values[value])
	if m := shortened.FindStringSubmatch(label); m != nil {
		return m[1]
	}
	return label
}

// functionOf returns the name of a function, and whether the tracer could tell it.
func functionOf(labels *trace.Labels, eventType uint32, value int64) (name string, resolved bool) {
	name = cmp.Or(fullLabel(labels, eventType, value), fmt.Sprint("function ", value))
	return name, value != 0 && name != "Unresolved" && name != "_NOT_Found"
}

// lineOf reads a label such as "24 (solve.c, program)".
func lineOf(labels *trace.Labels, eventType uint32, value int64) Line {
	if m := lineLabel.FindStringSubmatch(fullLabel(labels, eventType, value)); m != nil {
		if n, err := strconv.Atoi(m[1]); err == nil && n > 0 {
			return Line{strings.TrimSpace(m[2]), n}
		}
	}
	return Line{}
}

// rootName is that of the function that all stacks start from, if they tell.
func rootName(labels *trace.Labels) string {
	for _, eventType := range []uint32{extrae.Caller, extrae.Sample, extrae.UserFunction} {
		for _, name := range labels.Types[eventType].Values {
			if strings.TrimSpace(name) == "main" {
				return "main"
			}
		}
	}
	return "program"
}

// CanWait reports whether a trace has MPI calls or OpenMP regions.
func CanWait(info *trace.Info) bool {
	return slices.ContainsFunc(info.EventTypes, func(t uint32) bool { return isCall(t) || t == extrae.Region })
}
