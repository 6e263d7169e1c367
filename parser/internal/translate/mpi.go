package translate

import (
	"regexp"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
)

// mpiNumbers has the values that Extrae gives to MPI calls, which cfgs rely on.
var mpiNumbers = func() map[string]int64 {
	const fromOne = `Send Recv Isend Irecv Wait Waitall Bcast Barrier Reduce Allreduce
		Alltoall Alltoallv Gather Gatherv Scatter Scatterv Allgather Allgatherv Comm_rank Comm_size
		Comm_create Comm_dup Comm_split Comm_group Comm_free Comm_remote_group Comm_remote_size Comm_test_inter Comm_compare Scan
		Init Finalize Bsend Ssend Rsend Ibsend Issend Irsend Test Cancel
		Sendrecv Sendrecv_replace Cart_create Cart_shift Cart_coords Cart_get Cart_map Cart_rank Cart_sub Cartdim_get
		Dims_create Graph_get Graph_map Graph_create Graph_neighbors Graphdims_get Graph_neighbors_count Topo_test Waitany Waitsome
		Probe Iprobe Win_create Win_free Put Get Accumulate Win_fence Win_complete Win_start
		Win_post Win_wait Win_test Win_lock Win_unlock Pack Unpack Op_create Op_free Reduce_scatter
		Attr_delete Attr_get Attr_put Group_difference Group_excl Group_free Group_incl Group_intersection Group_rank Group_range_excl
		Group_range_incl Group_size Group_translate_ranks Group_union Group_compare Intercomm_create Intercomm_merge Keyval_free Keyval_create Abort
		Error_class Errhandler_create Errhandler_free Errhandler_get Error_string Errhandler_set Get_processor_name Initialized Wtick Wtime
		Address Bsend_init Buffer_attach Buffer_detach Request_free Recv_init Send_init Get_count Get_elements Pack_size
		Rsend_init Ssend_init Start Startall Testall Testany Test_cancelled Testsome`
	numbers := map[string]int64{}
	for i, name := range strings.Fields(fromOne) {
		numbers["MPI_"+name] = int64(i + 1)
	}
	return numbers
}()

// firstOwnCall is the value of the first call that has none in mpiNumbers.
const firstOwnCall = 300

// mpiKinds sorts calls by their name after "MPI_". The first that matches counts.
var mpiKinds = []struct {
	names     *regexp.Regexp
	eventType int64
	state     uint32
}{
	{regexp.MustCompile(`^(Recv|Mrecv)$`), extrae.PointToPoint, receiving},
	{regexp.MustCompile(`^(Send|[BRS]send)$`), extrae.PointToPoint, sending},
	{regexp.MustCompile(`^Sendrecv(_replace)?$`), extrae.PointToPoint, sendReceive},
	{regexp.MustCompile(`^I([brs]?send|sendrecv(_replace)?)$`), extrae.PointToPoint, immediateSend},
	{regexp.MustCompile(`^Im?recv$`), extrae.PointToPoint, immediateReceive},
	{regexp.MustCompile(`^Wait(all|any|some)?$`), extrae.PointToPoint, waiting},
	{regexp.MustCompile(`^(Test(all|any|some)?|Probe|Mprobe|Im?probe)$`), extrae.PointToPoint, probing},
	{regexp.MustCompile(`^Cancel$`), extrae.PointToPoint, others},
	{
		regexp.MustCompile(`(?i)^i?(barrier|bcast|(all)?reduce|reduce_scatter(_block)?|(ex)?scan|gatherv?|scatterv?|(neighbor_)?all(gatherv?|toall[vw]?))$`),
		extrae.Collective, groupCommunication,
	},
	{regexp.MustCompile(`(?i)^(win_.*|r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap)$`), extrae.OneSided, remoteAccess},
	{regexp.MustCompile(`^File_`), extrae.FileCall, inputOutput},
	{regexp.MustCompile(``), extrae.OtherCall, others},
}

// mpiName spells a call as C does: Fortran's mpi_send_ is MPI_Send, and so is MPI_Send_c.
func mpiName(name string) string {
	rest := strings.TrimSuffix(strings.TrimRight(strings.ToLower(name[len("MPI_"):]), "_"), "_c")
	if rest == "" {
		return name
	}
	return "MPI_" + strings.ToUpper(rest[:1]) + rest[1:]
}

// isMPI goes by the name too, since EZTrace marks MPI's calls as user functions.
// A program's own mpi_setup is none.
func isMPI(name string, marked bool) bool {
	if len(name) <= len("MPI_") || !strings.EqualFold(name[:len("MPI_")], "MPI_") {
		return false
	}
	return marked || mpiNumbers[mpiName(name)] != 0 || name == mpiName(name)
}

func (p *Plan) mpiCall(name string, own *numbering) *region {
	name = strings.ToValidUTF8(mpiName(name), "?")
	r := &region{name: name, isCall: true, value: mpiNumbers[name]}
	if r.value == 0 {
		r.value = own.of(name)
	}
	for _, kind := range mpiKinds {
		if kind.names.MatchString(name[len("MPI_"):]) {
			r.eventType, r.state = kind.eventType, kind.state
			break
		}
	}
	p.Info.Labels.Types[uint32(r.eventType)].Values[r.value] = name
	return r
}
