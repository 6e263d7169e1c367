// The calls that make communicators. The reader tells which handles of different ranks are one
// communicator from its parent, its members and the order of creation, so the recorder sends nothing.
// No such call may be left out: MPI uses a freed handle again, and the reader would take it for the old communicator.
#include <stdlib.h>

#include "mpi_call.h"

void note_derived(struct thread *t, uint64_t handle, MPI_Comm parent, enum origin origin) {
    uint64_t own_field = COMMUNICATOR_FIELD(t, handle);
    uint64_t parent_field = COMMUNICATOR_FIELD(t, HANDLE(parent));
    DETAIL(t, KIND_COMMUNICATOR, own_field, parent_field, origin);
}

// note_runs records ranks as runs that have one stride. A process of another job has a negative rank.
static void note_runs(struct thread *t, int side, const int *ranks, int size) {
    for (int first = 0, end; first < size; first = end) {
        bool has_stride = first + 1 < size && ranks[first] >= 0 && ranks[first + 1] >= 0;
        int stride = has_stride ? ranks[first + 1] - ranks[first] : 0;
        for (end = first + 1; has_stride && end < size && ranks[end] >= 0 && ranks[end] - ranks[end - 1] == stride;) {
            end++;
        }
        uint64_t first_field = ranks[first] < 0 ? 0 : (uint64_t)ranks[first] + 1;
        DETAIL(t, KIND_MEMBERS, (uint64_t)side, first_field, zigzag((uint64_t)stride), (uint64_t)(end - first));
    }
}

// note_group records the world ranks of a group, and frees it.
static void note_group(struct thread *t, int side, MPI_Group group) {
    int size = 0;
    mpi.Group_size(group, &size);
    int *ranks = calloc(2 * (size_t)size + 1, sizeof *ranks);
    MPI_Group world;
    if (ranks != NULL && mpi.Comm_group(mpi.world, &world) == MPI_SUCCESS) {
        int *world_ranks = ranks + size;
        for (int i = 0; i < size; i++) {
            ranks[i] = i;
        }
        if (group == world) { // Translating takes some libraries the square of the size.
            note_runs(t, side, ranks, size);
        } else if (mpi.Group_translate_ranks(group, size, ranks, world, world_ranks) == MPI_SUCCESS) {
            note_runs(t, side, world_ranks, size);
        }
        mpi.Group_free(&world);
    }
    free(ranks);
    mpi.Group_free(&group);
}

void note_members(struct thread *t, MPI_Comm comm, MPI_Comm parent, enum origin origin) {
    if (comm == mpi.no_comm) {
        return;
    }
    MPI_Group group;
    if (mpi.Comm_group(comm, &group) == MPI_SUCCESS) {
        note_group(t, 0, group);
    }
    int is_inter = false;
    mpi.Comm_test_inter(comm, &is_inter);
    if (is_inter && mpi.Comm_remote_group(comm, &group) == MPI_SUCCESS) {
        note_group(t, 1, group);
    }
    note_derived(t, HANDLE(comm), parent, origin);
}

#define MADE (MPI_Comm *, made)
#define GROUP (MPI_Group, group)
#define REORDER (int, reorder)
#define LIST(name) (const int *, name)
#define ROOT_AND_COMM (int, root), COMM

#define JOINS (note_joint(t, HANDLE(comm)))
#define HAS_COPIED (note_derived(t, HANDLE(*made), comm, ORIGIN_DUPLICATE))
#define HAS_MADE (note_members(t, *made, comm, ORIGIN_LISTED))
#define HAS_MADE_ORPHAN (note_members(t, *made, mpi.no_comm, ORIGIN_ORPHAN))
#define WILL_COPY (UNPACK HAS_COPIED; UNPACK HAS_STARTED)

CALL(Comm_dup, (COMM, MADE), JOINS, HAS_COPIED)
CALL(Comm_dup_with_info, (COMM, INFO, MADE), JOINS, HAS_COPIED)
CALL(Comm_idup, (COMM, MADE, REQUEST), (), WILL_COPY)
CALL(Comm_create, (COMM, GROUP, MADE), JOINS, HAS_MADE)
CALL(Comm_create_group, (COMM, GROUP, (int, tag), MADE), (), HAS_MADE)
CALL(Comm_split, (COMM, (int, color), (int, key), MADE), JOINS, HAS_MADE)
CALL(Comm_split_type, (COMM, (int, type), (int, key), INFO, MADE), JOINS, HAS_MADE)
CALL(Cart_create, (COMM, (int, dimensions), LIST(sizes), LIST(periods), REORDER, MADE), JOINS, HAS_MADE)
CALL(Cart_sub, (COMM, LIST(remaining), MADE), JOINS, HAS_MADE)
CALL(Graph_create, (COMM, (int, nodes), LIST(index), LIST(edges), REORDER, MADE), JOINS, HAS_MADE)
CALL(Dist_graph_create, (COMM, (int, count), LIST(nodes), LIST(degrees), LIST(targets), LIST(weights), INFO, REORDER, MADE), JOINS, HAS_MADE)
CALL(Dist_graph_create_adjacent,
     (COMM, (int, in), LIST(sources), LIST(in_weights), (int, out), LIST(targets), LIST(out_weights), INFO, REORDER, MADE), JOINS, HAS_MADE)
CALL(Intercomm_create, (COMM, (int, leader), (MPI_Comm, bridge), (int, other_leader), (int, tag), MADE), (), HAS_MADE_ORPHAN)
CALL(Intercomm_merge, (COMM, (int, is_high), MADE), JOINS, HAS_MADE)
PLAIN_CALL(Comm_free, ((MPI_Comm *, comm)))

#ifdef HAS_MPI_4_CALLS
CALL(Comm_idup_with_info, (COMM, INFO, MADE, REQUEST), (), WILL_COPY)
CALL(Comm_create_from_group, (GROUP, (const char *, tag), INFO, (MPI_Errhandler, handler), MADE), (), HAS_MADE_ORPHAN)
CALL(Intercomm_create_from_groups,
     (GROUP, (int, leader), (MPI_Group, other), (int, other_leader), (const char *, tag), INFO, (MPI_Errhandler, handler), MADE), (),
     HAS_MADE_ORPHAN)
#endif

// The processes at the other end of these are of another job, which is not in the trace.
CALL(Comm_spawn, ((const char *, command), (char **, argv), (int, count), INFO, ROOT_AND_COMM, MADE, (int *, errors)), (), HAS_MADE_ORPHAN)
CALL(Comm_spawn_multiple,
     ((int, count), (char **, commands), (char ***, argvs), LIST(counts), (const MPI_Info *, infos), ROOT_AND_COMM, MADE, (int *, errors)), (),
     HAS_MADE_ORPHAN)
CALL(Comm_accept, ((const char *, port), INFO, ROOT_AND_COMM, MADE), (), HAS_MADE_ORPHAN)
CALL(Comm_connect, ((const char *, port), INFO, ROOT_AND_COMM, MADE), (), HAS_MADE_ORPHAN)
CALL(Comm_join, ((int, socket), MADE), (), HAS_MADE_ORPHAN)
PLAIN_CALL(Comm_disconnect, ((MPI_Comm *, comm)))
