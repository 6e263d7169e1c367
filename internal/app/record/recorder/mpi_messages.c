// The calls that send and receive.
#include "mpi_call.h"

static inline void note_send(struct thread *t, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
    DETAIL(t, KIND_SEND, COMMUNICATOR_FIELD(t, HANDLE(comm)), peer_field(peer), tag_field(tag), bytes_of(count, type));
}

static inline void note_source(struct thread *t, enum kind kind, int peer, int tag, MPI_Comm comm) {
    DETAIL(t, kind, COMMUNICATOR_FIELD(t, HANDLE(comm)), peer_field(peer), tag_field(tag));
}

static inline void note_received(struct thread *t, const MPI_Status *status) {
    DETAIL(t, KIND_RECEIVED, peer_field(status->MPI_SOURCE), tag_field(status->MPI_TAG));
}

#define TO (int, destination), (int, send_tag)
#define SOURCE (int, source), (int, tag)
#define SECOND_BUFFER (void *, receive_buffer), (count_type, receive_count), (MPI_Datatype, receive_type)
#define MESSAGE (MPI_Message *, message)

#define SENDS note_send(t, count, type, destination, send_tag, comm)
#define RECEIVES note_source(t, KIND_RECEIVE, source, tag, comm)
#define HAS_RECEIVED (note_received(t, status))
#define HAS_PREPARED (note_request(t, KIND_PERSISTENT, HANDLE(*request)))

#define SEND_MODE(blocking, immediate, persistent)                                                                               \
    CALL(COUNTED(blocking), (FROM, TO, COMM), (SENDS), ())                                                                       \
    CALL(COUNTED(immediate), (FROM, TO, COMM, REQUEST), (SENDS), HAS_STARTED)                                                    \
    CALL(COUNTED(persistent), (FROM, TO, COMM, REQUEST), (SENDS), HAS_PREPARED)

SEND_MODE(Send, Isend, Send_init)
SEND_MODE(Bsend, Ibsend, Bsend_init)
SEND_MODE(Rsend, Irsend, Rsend_init)
SEND_MODE(Ssend, Issend, Ssend_init)

CALL(COUNTED(Recv), (INTO, SOURCE, COMM, STATUS), (KEEP_STATUS; RECEIVES), HAS_RECEIVED)
CALL(COUNTED(Irecv), (INTO, SOURCE, COMM, REQUEST), (RECEIVES), HAS_STARTED)
CALL(COUNTED(Recv_init), (INTO, SOURCE, COMM, REQUEST), (RECEIVES), HAS_PREPARED)
CALL(COUNTED(Sendrecv), (FROM, TO, SECOND_BUFFER, SOURCE, COMM, STATUS), (KEEP_STATUS; SENDS; RECEIVES), HAS_RECEIVED)
CALL(COUNTED(Sendrecv_replace), (INTO, TO, SOURCE, COMM, STATUS), (KEEP_STATUS; SENDS; RECEIVES), HAS_RECEIVED)

#ifdef HAS_MPI_4_CALLS
CALL(COUNTED(Isendrecv), (FROM, TO, SECOND_BUFFER, SOURCE, COMM, REQUEST), (SENDS; RECEIVES), HAS_STARTED)
CALL(COUNTED(Isendrecv_replace), (INTO, TO, SOURCE, COMM, REQUEST), (SENDS; RECEIVES), HAS_STARTED)
#endif

// A matched probe posts the receive, and its message stands in for the request.
CALL(COUNTED(Mrecv), (INTO, MESSAGE, STATUS), (KEEP_STATUS; uint64_t matched = HANDLE(*message)), (note_completed(t, matched, status)))
CALL(COUNTED(Imrecv), (INTO, MESSAGE, REQUEST), (note_request(t, KIND_TAKE, HANDLE(*message))), HAS_STARTED)

#define BUFFER_AND_SIZE (void *, buffer), (count_type *, size)

PLAIN_CALL(COUNTED(Buffer_detach), (BUFFER_AND_SIZE))
#ifdef HAS_MPI_4_1_CALLS
PLAIN_CALL(COUNTED(Comm_detach_buffer), (COMM, BUFFER_AND_SIZE))
#endif

#ifndef LARGE_COUNTS
#define FLAG (int *, flag)
#define PROBES note_source(t, KIND_PROBE, source, tag, comm)
#define POSTS_MATCH note_source(t, KIND_RECEIVE, status->MPI_SOURCE, status->MPI_TAG, comm)
#define HAS_MATCHED (POSTS_MATCH; note_request(t, KIND_REQUEST, HANDLE(*message)))

CALL(Probe, (SOURCE, COMM, STATUS), (PROBES), ())
POLL(Iprobe, (SOURCE, COMM, FLAG, STATUS), (), *flag, ())
CALL(Mprobe, (SOURCE, COMM, MESSAGE, STATUS), (KEEP_STATUS; PROBES), HAS_MATCHED)
POLL(Improbe, (SOURCE, COMM, FLAG, MESSAGE, STATUS), (KEEP_STATUS), *flag, HAS_MATCHED)

#ifdef HAS_MPI_4_CALLS
POLL(Parrived, ((MPI_Request, request), (int, partition), FLAG), (), *flag, ())
#endif

#ifdef HAS_MPI_4_1_CALLS
PLAIN_CALL(Buffer_flush, NO_PARAMETERS)
PLAIN_CALL(Comm_flush_buffer, (COMM))
STARTING_CALL(Buffer_iflush, (REQUEST))
STARTING_CALL(Comm_iflush_buffer, (COMM, REQUEST))
#endif
#endif
