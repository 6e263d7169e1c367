// The collectives. Their sizes are taken only from the arguments that MPI reads on this rank.
#include "mpi_call.h"

// A part is the place of this rank in a collective.
struct part {
    int rank, size; // in its own group
    int peers; // the size of the communicator, or of the other side of an intercommunicator
    bool is_root;
    bool is_leaf; // It sends to the root, or receives from it.
};

enum { NO_ROOT = INT_MIN };

static struct part part_in(MPI_Comm comm, int root) {
    struct part part = {0};
    if (comm == mpi.no_comm || HANDLE(comm) == 0) {
        return part;
    }
    int is_inter = false;
    mpi.Comm_test_inter(comm, &is_inter);
    mpi.Comm_rank(comm, &part.rank);
    mpi.Comm_size(comm, &part.size);
    part.peers = part.size;
    if (is_inter) {
        mpi.Comm_remote_size(comm, &part.peers);
    }
    part.is_root = root == (is_inter ? MPI_ROOT : part.rank);
    part.is_leaf = root >= 0 && !part.is_root;
    return part;
}

static uint64_t bytes_of_each(int peers, const count_type *counts, MPI_Datatype type) {
    MPI_Count total = 0;
    for (int i = 0; i < peers && counts != NULL; i++) {
        total += counts[i];
    }
    return bytes_of(total, type);
}

static uint64_t bytes_of_types(int peers, const count_type *counts, const MPI_Datatype *types) {
    uint64_t total = 0;
    for (int i = 0; i < peers && counts != NULL && types != NULL; i++) {
        total += bytes_of(counts[i], types[i]);
    }
    return total;
}

#define ROOT (int, root)
#define BUFFERS (const void *, send_buffer), (void *, receive_buffer)
#define SENT (const void *, send_buffer), (count_type, send_count), (MPI_Datatype, send_type)
#define RECEIVED (void *, receive_buffer), (count_type, receive_count), (MPI_Datatype, receive_type)
#define SEND_COUNTS (const void *, send_buffer), (const count_type *, send_counts)
#define RECEIVE_COUNTS (void *, receive_buffer), (const count_type *, receive_counts)
#define SENT_V SEND_COUNTS, (const displacement_type *, send_places), (MPI_Datatype, send_type)
#define RECEIVED_V RECEIVE_COUNTS, (const displacement_type *, receive_places), (MPI_Datatype, receive_type)
#define SENT_W(place_type) SEND_COUNTS, (const place_type *, send_places), (const MPI_Datatype *, send_types)
#define RECEIVED_W(place_type) RECEIVE_COUNTS, (const place_type *, receive_places), (const MPI_Datatype *, receive_types)

// These are sizes in bytes: of one block, of a block for each peer, and of blocks that differ.
#define DATA bytes_of(count, type)
#define SENT_ONE bytes_of(send_count, send_type)
#define SENT_ALL ((uint64_t)part.peers * SENT_ONE)
#define SENT_EACH bytes_of_each(part.peers, send_counts, send_type)
#define SENT_TYPES bytes_of_types(part.peers, send_counts, send_types)
#define RECEIVED_ONE bytes_of(receive_count, receive_type)
#define RECEIVED_ALL ((uint64_t)part.peers * RECEIVED_ONE)
#define RECEIVED_EACH bytes_of_each(part.peers, receive_counts, receive_type)
#define RECEIVED_TYPES bytes_of_types(part.peers, receive_counts, receive_types)
#define OWN_BLOCK(counts, type) ((counts) == NULL ? 0 : bytes_of((counts)[part.rank], type))
#define UNLESS_IN_PLACE(sent, in_place) (send_buffer == MPI_IN_PLACE ? (in_place) : (sent))

#define NOTE_SIZES(root, sent, received)                                                                                         \
    (if (!t->summing) {                                                                                                          \
        struct part part = part_in(comm, root);                                                                                  \
        PUT(&t->stream, KIND_COLLECTIVE, COMMUNICATOR_FIELD(t, HANDLE(comm)), part.is_root, (sent) + 1, (received) + 1);          \
    })

#define AMONG_ALL(sent, received) NOTE_SIZES(NO_ROOT, sent, received)
#define FROM_ROOT(sent, received) NOTE_SIZES(root, part.is_root ? (sent) : 0, part.is_leaf ? (received) : 0)
#define TO_ROOT(sent, received) NOTE_SIZES(root, part.is_leaf ? (sent) : 0, part.is_root ? (received) : 0)
#define WITHOUT_SIZES (note_joint(t, HANDLE(comm)))

#define COLLECTIVE(blocking, immediate, list, before)                                                                            \
    CALL(COUNTED(blocking), list, before, ())                                                                                    \
    CALL(COUNTED(immediate), (UNPACK list, REQUEST), before, HAS_STARTED)

#ifndef LARGE_COUNTS
COLLECTIVE(Barrier, Ibarrier, (COMM), WITHOUT_SIZES)
#endif

COLLECTIVE(Bcast, Ibcast, (INTO, ROOT, COMM), FROM_ROOT(DATA, DATA))
COLLECTIVE(Scatter, Iscatter, (SENT, RECEIVED, ROOT, COMM), FROM_ROOT(SENT_ALL, RECEIVED_ONE))
COLLECTIVE(Scatterv, Iscatterv, (SENT_V, RECEIVED, ROOT, COMM), FROM_ROOT(SENT_EACH, RECEIVED_ONE))

COLLECTIVE(Reduce, Ireduce, (BUFFERS, COUNT_AND_TYPE, OP, ROOT, COMM), TO_ROOT(DATA, DATA))
COLLECTIVE(Gather, Igather, (SENT, RECEIVED, ROOT, COMM), TO_ROOT(SENT_ONE, RECEIVED_ALL))
COLLECTIVE(Gatherv, Igatherv, (SENT, RECEIVED_V, ROOT, COMM), TO_ROOT(SENT_ONE, RECEIVED_EACH))

COLLECTIVE(Allreduce, Iallreduce, (BUFFERS, COUNT_AND_TYPE, OP, COMM), AMONG_ALL(DATA, DATA))
COLLECTIVE(Scan, Iscan, (BUFFERS, COUNT_AND_TYPE, OP, COMM), AMONG_ALL(DATA, DATA))
COLLECTIVE(Exscan, Iexscan, (BUFFERS, COUNT_AND_TYPE, OP, COMM), AMONG_ALL(DATA, DATA))
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, (BUFFERS, COUNT_AND_TYPE, OP, COMM), AMONG_ALL((uint64_t)part.size * DATA, DATA))
COLLECTIVE(Reduce_scatter, Ireduce_scatter, (BUFFERS, (const count_type *, counts), (MPI_Datatype, type), OP, COMM),
           AMONG_ALL(bytes_of_each(part.size, counts, type), OWN_BLOCK(counts, type)))
COLLECTIVE(Allgather, Iallgather, (SENT, RECEIVED, COMM), AMONG_ALL(UNLESS_IN_PLACE(SENT_ONE, RECEIVED_ONE), RECEIVED_ALL))
COLLECTIVE(Allgatherv, Iallgatherv, (SENT, RECEIVED_V, COMM),
           AMONG_ALL(UNLESS_IN_PLACE(SENT_ONE, OWN_BLOCK(receive_counts, receive_type)), RECEIVED_EACH))
COLLECTIVE(Alltoall, Ialltoall, (SENT, RECEIVED, COMM), AMONG_ALL(UNLESS_IN_PLACE(SENT_ALL, RECEIVED_ALL), RECEIVED_ALL))
COLLECTIVE(Alltoallv, Ialltoallv, (SENT_V, RECEIVED_V, COMM), AMONG_ALL(UNLESS_IN_PLACE(SENT_EACH, RECEIVED_EACH), RECEIVED_EACH))
COLLECTIVE(Alltoallw, Ialltoallw, (SENT_W(displacement_type), RECEIVED_W(displacement_type), COMM),
           AMONG_ALL(UNLESS_IN_PLACE(SENT_TYPES, RECEIVED_TYPES), RECEIVED_TYPES))

COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, (SENT, RECEIVED, COMM), WITHOUT_SIZES)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, (SENT, RECEIVED_V, COMM), WITHOUT_SIZES)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, (SENT, RECEIVED, COMM), WITHOUT_SIZES)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, (SENT_V, RECEIVED_V, COMM), WITHOUT_SIZES)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, (SENT_W(MPI_Aint), RECEIVED_W(MPI_Aint), COMM), WITHOUT_SIZES)
