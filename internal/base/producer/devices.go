package producer

import (
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// deviceCalls sorts the calls to a GPU's runtime by their names. The first pattern that matches decides.
var deviceCalls = []struct {
	name   *regexp.Regexp
	detail Detail
}{
	{regexp.MustCompile(`(?i)synchroni[sz]e|^clFinish|^clWaitForEvents|acc.*wait|^wait$|signal_wait|^(cuda|hip|cuMem)Free(_v\d+)?$`), AwaitsDevice},
	{regexp.MustCompile(`(?i)(memcpy|memset).*async`), StartsCopy},
	{regexp.MustCompile(`(?i)memcpy|^clEnqueue(Read|Write)`), AwaitsCopy},
	{regexp.MustCompile(`(?i)memset`), StartsCopy},
	{regexp.MustCompile(`(?i)launch|^clEnqueue`), Launches},
}

// DeviceCallDetail tells by its name what a call to a GPU's runtime does. It is NoDetail for one that neither starts nor awaits work.
func DeviceCallDetail(name string) Detail {
	for _, known := range deviceCalls {
		if known.name.MatchString(name) {
			return known.detail
		}
	}
	return NoDetail
}

// A Work is what a stream does in some state.
type Work uint8

// The sorts of work.
const (
	NoWork Work = iota
	KernelWork
	CommunicationWork
	CopyWork
)

// WorkOf returns the meaning of a stream's state.
func WorkOf(state uint32) Work {
	switch state {
	case extrae.StateRunning:
		return KernelWork
	case extrae.StateGroupCommunication:
		return CommunicationWork
	case extrae.StateMemoryTransfer:
		return CopyWork
	}
	return NoWork
}

// A CollectiveKind is the operation of a collective of NCCL, gloo or the like.
type CollectiveKind uint8

// The kinds. From [Broadcast] on, a member may leave before another has entered.
const (
	UnknownCollective CollectiveKind = iota // also sends and receives, of which an all-to-all is made
	AllReduce
	AllGather
	ReduceScatter
	AllToAll
	CollectiveBarrier
	Broadcast
	Reduce
	Gather
	Scatter
)

// collectiveWords is searched in order, as some words hold others.
var collectiveWords = []struct {
	word string
	kind CollectiveKind
}{
	{"allreduce", AllReduce},
	{"allgather", AllGather},
	{"reducescatter", ReduceScatter},
	{"alltoall", AllToAll},
	{"sendrecv", UnknownCollective},
	{"barrier", CollectiveBarrier},
	{"broadcast", Broadcast},
	{"reduce", Reduce},
	{"gather", Gather},
	{"scatter", Scatter},
	{"send", UnknownCollective},
	{"recv", UnknownCollective},
}

// CollectiveOf returns the operation in a name such as gloo:all_reduce, MPI_Bcast or
// ncclDevKernel_AllReduce_Sum, as one word and as its kind. The word is empty if the name has none.
func CollectiveOf(name string) (word string, _ CollectiveKind) {
	name, _, _ = strings.Cut(name, "(")
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	name = strings.ReplaceAll(name, "bcast", "broadcast")
	for _, known := range collectiveWords {
		if strings.Contains(name, known.word) {
			return known.word, known.kind
		}
	}
	return "", UnknownCollective
}

// CollectiveKindOf returns only the kind.
func CollectiveKindOf(name string) CollectiveKind {
	_, kind := CollectiveOf(name)
	return kind
}

// EndsTogether reports whether each member waits for all others.
func (k CollectiveKind) EndsTogether() bool { return k != UnknownCollective && !k.IsRooted() }

// IsRooted reports whether a member may leave before another has entered.
func (k CollectiveKind) IsRooted() bool { return k >= Broadcast }
