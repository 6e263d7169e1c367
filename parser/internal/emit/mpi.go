package emit

import (
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

const mpiPrefix = "MPI_"

// Package producer knows two types that tell more of a call by these labels.
const (
	RequestAgeLabel = "Age of a request that the call completes (ns)"
	PartnersLabel   = "Partners of the call"
)

// extraeCalls has Extrae's event for each call that Extrae knows, since cfgs rely on Extrae's numbers.
var extraeCalls = func() map[string]extrae.MPICall {
	calls := map[string]extrae.MPICall{}
	for _, call := range extrae.MPICalls {
		calls[call.Name] = call
	}
	calls["MPI_Init_thread"] = calls["MPI_Init"] // Extrae records both as MPI_Init.
	return calls
}()

// An mpiFamily is the calls that share a state.
type mpiFamily struct {
	// names matches the part of a call's name after "MPI_".
	names *regexp.Regexp
	// eventType is the event type for the calls that Extrae does not know.
	eventType int64
	state     uint32
}

// mpiFamilies is searched in order, and the first family that matches counts.
var mpiFamilies = []mpiFamily{
	{regexp.MustCompile(`^(Recv|Mrecv)$`), extrae.PointToPoint, extrae.StateReceiving},
	{regexp.MustCompile(`^(Send|[BRS]send)$`), extrae.PointToPoint, extrae.StateSending},
	{regexp.MustCompile(`^Sendrecv(_replace)?$`), extrae.PointToPoint, extrae.StateSendReceive},
	{regexp.MustCompile(`^I([brs]?send|sendrecv(_replace)?)$`), extrae.PointToPoint, extrae.StateImmediateSend},
	{regexp.MustCompile(`^Im?recv$`), extrae.PointToPoint, extrae.StateImmediateReceive},
	{regexp.MustCompile(`^Wait(all|any|some)?$`), extrae.PointToPoint, extrae.StateWaiting},
	{regexp.MustCompile(`^(Test(all|any|some)?|Probe|Mprobe|Im?probe)$`), extrae.PointToPoint, extrae.StateProbing},
	{
		regexp.MustCompile(`(?i)^i?(barrier|bcast|(all)?reduce|reduce_scatter(_block)?|(ex)?scan|gatherv?|scatterv?|(neighbor_)?all(gatherv?|toall[vw]?))$`),
		extrae.Collective, extrae.StateGroupCommunication,
	},
	{
		regexp.MustCompile(`(?i)^(win_.*|r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap)$`),
		extrae.OneSided, extrae.StateRemoteAccess,
	},
	{regexp.MustCompile(`^File_`), extrae.FileCall, extrae.StateIO},
}

func familyOf(name string) mpiFamily {
	for _, family := range mpiFamilies {
		if family.names.MatchString(name[len(mpiPrefix):]) {
			return family
		}
	}
	return mpiFamily{eventType: extrae.OtherCall, state: extrae.StateOthers}
}

// mpiName spells a call as C does: Fortran's mpi_send_ is MPI_Send, and so is MPI_Send_c.
func mpiName(name string) string {
	rest := strings.ToLower(name[len(mpiPrefix):])
	rest = strings.TrimRight(rest, "_")
	rest = strings.TrimSuffix(rest, "_c")
	if rest == "" {
		return name
	}
	return mpiPrefix + strings.ToUpper(rest[:1]) + rest[1:]
}

// IsMPI reports whether a region is an MPI call. It goes by the name too, since
// EZTrace marks MPI's calls as user functions. A program's own mpi_setup is no call.
func IsMPI(name string, markedAsMPI bool) bool {
	if len(name) <= len(mpiPrefix) || !strings.EqualFold(name[:len(mpiPrefix)], mpiPrefix) {
		return false
	}
	_, known := extraeCalls[mpiName(name)]
	return markedAsMPI || known || name == mpiName(name)
}

// MPICall returns the event and the state of a call, and labels its value.
// The calls that Extrae does not know get their values from unlisted.
func MPICall(labels *trace.Labels, name string, unlisted *Numbering) (call extrae.MPICall, state uint32) {
	name = strings.ToValidUTF8(mpiName(name), "?")
	family := familyOf(name)
	call, known := extraeCalls[name]
	if !known {
		call = extrae.MPICall{Name: name, Type: uint32(family.eventType), Value: unlisted.Of(name)}
	}
	labels.Types[call.Type].Values[call.Value] = call.Name
	return call, family.state
}
