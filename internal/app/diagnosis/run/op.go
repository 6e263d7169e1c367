package run

import "strings"

// An Op is a sort of call, as far as waiting goes.
type Op uint8

// The ops.
const (
	NoOp Op = iota

	Local     // an MPI call that needs no other rank
	Unhandled // an MPI call that may wait in a way that is not analysed
	Send
	SyncSend
	StartSend
	StartSyncSend
	Receive
	SendReceive
	Complete // any of the MPI_Wait family
	Test     // any of the MPI_Test family, or a probe that does not block
	Probe
	File // a read or a write that one rank makes by itself

	Barrier
	AllToAll
	OneToAll
	AllToOne
	Scan
	Uneven // an all-to-all in which a member need not exchange with every other
	Neighbours
	Fence
	Create // makes or frees a communicator or a window
	FileCollective
	Init
	Finalize

	Poll
	BurstGap

	TeamBarrier
	Join
	TaskWait
	Lock
	Park
	Block

	HostCollective   // of a library other than MPI
	DeviceCollective // a kernel that communicates
	DeviceSync       // a call to a GPU's runtime that may wait for its work
	Queue            // the time of a stream before a work
	HandOver         // a thread's wait for another of a capture's process

	numOps
)

var ops = [numOps]struct {
	activity Activity
	pattern  Pattern // of its waits, unless a need has another
	recorded bool    // the trace has the call, which is one to MPI
	// blocks is set if time in the call is not understood without its partner.
	blocks     bool
	collective bool
	// synchronizes is set if no member can leave before all have entered.
	synchronizes bool
	// anonymous is set if other tracers than ours do not say which ranks make the call together.
	anonymous bool
}{
	Local:         {activity: MPIManagement, recorded: true},
	Unhandled:     {activity: MPIManagement, recorded: true, blocks: true},
	Send:          {activity: MPIPointToPoint, recorded: true, blocks: true},
	SyncSend:      {activity: MPIPointToPoint, recorded: true, blocks: true},
	StartSend:     {activity: MPIPointToPoint, recorded: true},
	StartSyncSend: {activity: MPIPointToPoint, recorded: true},
	Receive:       {activity: MPIPointToPoint, pattern: LateSender, recorded: true, blocks: true},
	SendReceive:   {activity: MPIPointToPoint, pattern: LateSender, recorded: true, blocks: true},
	Complete:      {activity: MPIPointToPoint, pattern: LateSender, recorded: true, blocks: true},
	Test:          {activity: MPIPointToPoint, recorded: true},
	Probe:         {activity: MPIPointToPoint, pattern: LateSender, recorded: true, blocks: true},
	File:          {activity: MPIFile, recorded: true},

	Barrier:        {activity: MPIBarrier, pattern: WaitAtBarrier, recorded: true, blocks: true, collective: true, synchronizes: true},
	AllToAll:       {activity: MPICollective, pattern: WaitAtNxN, recorded: true, blocks: true, collective: true, synchronizes: true},
	OneToAll:       {activity: MPICollective, pattern: LateBroadcast, recorded: true, blocks: true, collective: true},
	AllToOne:       {activity: MPICollective, pattern: EarlyReduce, recorded: true, blocks: true, collective: true},
	Scan:           {activity: MPICollective, pattern: EarlyScan, recorded: true, blocks: true, collective: true},
	Uneven:         {activity: MPICollective, pattern: WaitAtNxN, recorded: true, blocks: true, collective: true},
	Neighbours:     {activity: MPICollective, pattern: LateNeighbour, recorded: true, blocks: true, collective: true},
	Fence:          {activity: MPIOneSided, pattern: WaitAtFence, recorded: true, collective: true, anonymous: true},
	Create:         {activity: MPIManagement, pattern: WaitAtCreate, recorded: true, collective: true, anonymous: true},
	FileCollective: {activity: MPIFile, pattern: WaitAtFile, recorded: true, collective: true, anonymous: true},
	Init:           {activity: MPISetup, recorded: true, collective: true},
	Finalize:       {activity: MPISetup, pattern: WaitAtFinalize, recorded: true, collective: true},

	Poll:     {activity: MPIPolling, pattern: PollingWait},
	BurstGap: {activity: MPIUnrecorded, pattern: BurstWait},

	TeamBarrier: {activity: InBarrier, pattern: OpenMPBarrier, synchronizes: true},
	Join:        {activity: Joining, pattern: OpenMPJoin, synchronizes: true},
	TaskWait:    {activity: InTaskWait, pattern: OpenMPTaskWait},
	Lock:        {activity: Locking, pattern: OpenMPLock},
	Park:        {activity: Parked, pattern: IdleThreads},
	Block:       {activity: Blocked, pattern: BlockedWait},

	HostCollective:   {activity: InCollective, pattern: LateRank, blocks: true, synchronizes: true},
	DeviceCollective: {activity: InDeviceCollective, pattern: LateRankOnDevice, blocks: true, synchronizes: true},
	DeviceSync:       {activity: UsingDevice, pattern: DeviceWait},
	Queue:            {activity: Queued, pattern: LaunchWait},
	HandOver:         {activity: Computing, pattern: HelperWait},
}

// Pattern returns that of the waits of such a call.
func (op Op) Pattern() Pattern { return ops[op].pattern }

// IsMPI reports whether such a call is time in MPI.
func (op Op) IsMPI() bool { return ops[op].activity.IsMPI() }

// Synchronizes reports whether no member can leave the call before all have entered.
func (op Op) Synchronizes() bool { return ops[op].synchronizes }

// mpiCalls has the calls that are not local, in lower case and without their prefix.
// The non-blocking collectives follow from the blocking ones.
var mpiCalls = map[Op]string{
	Send:          "send rsend",
	SyncSend:      "ssend",
	StartSend:     "isend irsend start startall isendrecv isendrecv_replace",
	StartSyncSend: "issend",
	Receive:       "recv mrecv",
	SendReceive:   "sendrecv sendrecv_replace",
	Complete:      "wait waitall waitany waitsome",
	Test:          "test testall testany testsome iprobe improbe request_get_status",
	Probe:         "probe mprobe",
	Barrier:       "barrier",
	AllToAll:      "allreduce alltoall allgather allgatherv reduce_scatter reduce_scatter_block",
	OneToAll:      "bcast scatter scatterv",
	AllToOne:      "reduce gather gatherv",
	Scan:          "scan exscan",
	Uneven:        "alltoallv alltoallw",
	Neighbours:    "neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv neighbor_alltoallw",
	Fence:         "win_fence",
	Create: `comm_create comm_create_group comm_dup comm_dup_with_info comm_split comm_split_type cart_create cart_sub
		graph_create dist_graph_create dist_graph_create_adjacent intercomm_create intercomm_merge
		win_create win_create_dynamic win_allocate win_allocate_shared win_free`,
	FileCollective: `file_open file_close file_set_view file_set_size file_sync file_preallocate
		file_read_all file_read_at_all file_read_ordered file_write_all file_write_at_all file_write_ordered
		file_read_all_begin file_read_at_all_begin file_read_ordered_begin
		file_write_all_begin file_write_at_all_begin file_write_ordered_begin`,
	Init:     "init init_thread",
	Finalize: "finalize",
	Unhandled: `win_start win_complete win_wait win_lock win_lock_all win_unlock win_unlock_all
		win_flush win_flush_all win_flush_local win_flush_local_all buffer_detach buffer_flush
		comm_detach_buffer comm_flush_buffer session_detach_buffer session_flush_buffer session_init session_finalize
		comm_create_from_group intercomm_create_from_groups
		comm_spawn comm_spawn_multiple comm_accept comm_connect comm_join comm_disconnect`,
}

var opOfCall = func() map[string]Op {
	byName := map[string]Op{}
	for op, names := range mpiCalls {
		for name := range strings.FieldsSeq(names) {
			byName[name] = op
		}
	}
	return byName
}()

// activityOfPrefix sorts the calls whose op does not tell.
var activityOfPrefix = []struct {
	prefix   string
	activity Activity
}{
	{"win_", MPIOneSided}, {"put", MPIOneSided}, {"rput", MPIOneSided}, {"rget", MPIOneSided}, {"accumulate", MPIOneSided},
	{"raccumulate", MPIOneSided}, {"get_accumulate", MPIOneSided}, {"fetch_and_op", MPIOneSided}, {"compare_and_swap", MPIOneSided},
	{"irecv", MPIPointToPoint}, {"imrecv", MPIPointToPoint}, {"bsend", MPIPointToPoint}, {"ibsend", MPIPointToPoint},
}

// A callKind is what the name of an MPI call says of it.
type callKind struct {
	name        string
	op          Op
	activity    Activity
	nonBlocking bool // of a collective
}

func kindOf(name string) callKind {
	kind := callKind{name: name}
	short, isNamed := strings.CutPrefix(strings.ToLower(name), "mpi_")
	short = strings.TrimSuffix(short, "_c") // the variants with large counts
	blocking := opOfCall[strings.TrimPrefix(short, "i")]
	switch {
	case opOfCall[short] != NoOp:
		kind.op = opOfCall[short]
	case ops[blocking].collective:
		kind.op = blocking
		kind.nonBlocking = true
	case strings.HasPrefix(short, "file_"):
		kind.op = File
	case isNamed:
		kind.op = Local
	default:
		kind.op = Unhandled
	}
	kind.activity = ops[kind.op].activity
	for _, known := range activityOfPrefix {
		if strings.HasPrefix(short, known.prefix) {
			kind.activity = known.activity
		}
	}
	if short == "get" {
		kind.activity = MPIOneSided
	}
	return kind
}
