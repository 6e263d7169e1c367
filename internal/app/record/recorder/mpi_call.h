// The frame of every MPI wrapper, and the parameters that many share.
//
// Each wrapper has both names, MPI_X and PMPI_X. The Fortran bindings call the latter, with their
// arguments converted, so they need no wrappers of their own.
#pragma once

#include "events.h"
#include "mpi_library.h"
#include "wrapper.h"

// call_enter returns the thread, which is then writing; or NULL if the call is not to be recorded.
struct thread *call_enter(const struct site *site, const void *caller, const void *frame);
// has_taken_place reports whether a call has done its work. One that has cut a message short has still taken that message.
static inline bool has_taken_place(int result) {
    if (result == MPI_SUCCESS) {
        return true;
    }
    int class = MPI_ERR_UNKNOWN;
    mpi.Error_class(result, &class);
    return class == MPI_ERR_TRUNCATE || class == MPI_ERR_IN_STATUS;
}

// call_resume takes the time at which the real call has returned, and reports whether it has taken place.
bool call_resume(struct thread *t, int result);
void call_leave(struct thread *t);

// poll_enter is like call_enter for a call that does not block, but records nothing yet.
struct thread *poll_enter(const void *frame);
// poll_resume enters the call if it has found something, and reports whether it did. Otherwise the call is over.
bool poll_resume(struct thread *t, const struct site *site, const void *caller, bool has_found);

#define BOTH_NAMES(define, name, ...) define(CONCAT(MPI_, name), name, __VA_ARGS__) define(CONCAT(PMPI_, name), name, __VA_ARGS__)

#define DEFINE_CALL(symbol, call, list, before, after)                                                                           \
    WRAPPER(int, symbol, list) {                                                                                                 \
        static const struct site site = {.class = CLASS_MPI, .name = "MPI_" TEXT(call)};                                         \
        FIND_REAL(CONCAT(PMPI_, call), symbol);                                                                                  \
        struct thread *t = call_enter(&site, CALLER, FRAME);                                                                     \
        if (t == NULL) {                                                                                                         \
            return real ARGUMENTS(list);                                                                                         \
        }                                                                                                                        \
        UNPACK before;                                                                                                           \
        end_writing(t);                                                                                                          \
        int result = real ARGUMENTS(list);                                                                                       \
        if (call_resume(t, result)) {                                                                                            \
            UNPACK after;                                                                                                        \
        }                                                                                                                        \
        call_leave(t);                                                                                                           \
        return result;                                                                                                           \
    }

#define DEFINE_POLL(symbol, call, list, before, has_found, after)                                                                \
    WRAPPER(int, symbol, list) {                                                                                                 \
        static const struct site site = {.class = CLASS_MPI, .name = "MPI_" TEXT(call)};                                         \
        FIND_REAL(CONCAT(PMPI_, call), symbol);                                                                                  \
        struct thread *t = poll_enter(FRAME);                                                                                    \
        if (t == NULL) {                                                                                                         \
            return real ARGUMENTS(list);                                                                                         \
        }                                                                                                                        \
        UNPACK before;                                                                                                           \
        int result = real ARGUMENTS(list);                                                                                       \
        if (poll_resume(t, &site, CALLER, has_taken_place(result) && (has_found))) {                                             \
            UNPACK after;                                                                                                        \
            call_leave(t);                                                                                                       \
        }                                                                                                                        \
        return result;                                                                                                           \
    }

// A row of a table has a call's name, its parameters, and what to do before the real call and after its success.
#define CALL(name, list, before, after) BOTH_NAMES(DEFINE_CALL, name, list, before, after)
#define POLL(name, list, before, has_found, after) BOTH_NAMES(DEFINE_POLL, name, list, before, has_found, after)
#define PLAIN_CALL(name, list) CALL(name, list, (), ())

// The files whose calls have counts are compiled a second time for MPI 4, with LARGE_COUNTS.
#ifdef LARGE_COUNTS
#define COUNTED(name) name##_c
typedef MPI_Count count_type;
typedef MPI_Aint displacement_type;
#else
#define COUNTED(name) name
typedef int count_type;
typedef int displacement_type;
#endif

#define COMM (MPI_Comm, comm)
#define INFO (MPI_Info, info)
#define REQUEST (MPI_Request *, request)
#define STATUS (MPI_Status *, status)
#define OP (MPI_Op, op)
#define COUNT_AND_TYPE (count_type, count), (MPI_Datatype, type)
#define FROM (const void *, buffer), COUNT_AND_TYPE
#define INTO (void *, buffer), COUNT_AND_TYPE

// HANDLE turns one into a number, whether the library's are pointers or integers.
#define HANDLE(handle) ((uint64_t)(uintptr_t)(handle))

// relative_to returns a handle as its difference from the previous one of its sort.
static inline uint64_t relative_to(uint64_t *previous, uint64_t handle) {
    uint64_t difference = handle - *previous;
    *previous = handle;
    return zigzag(difference);
}

#define COMMUNICATOR_FIELD(t, handle) relative_to(&(t)->last_communicator, handle)
#define REQUEST_FIELD(t, handle) relative_to(&(t)->last_request, handle)

static inline uint64_t peer_field(int rank) {
    if (rank >= 0) {
        return PEER_FIRST_RANK + (uint64_t)rank;
    }
    return rank == MPI_ANY_SOURCE ? PEER_ANY : PEER_NONE;
}

static inline uint64_t tag_field(int tag) { return tag < 0 ? 0 : (uint64_t)tag + 1; }

// bytes_of asks for the size of a type only where the program must have given a valid one.
static inline uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && type != mpi.no_type && HANDLE(type) != 0) {
        mpi.Type_size_x(type, &size);
    }
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static inline void note_request(struct thread *t, enum kind kind, uint64_t request) { DETAIL(t, kind, REQUEST_FIELD(t, request)); }

// Every call that starts a request notes it, even if it posts nothing. A wait would otherwise seem to be for the other open ones.
#define HAS_STARTED (note_request(t, KIND_REQUEST, HANDLE(*request)))
#define STARTING_CALL(name, list) CALL(name, list, (), HAS_STARTED)

// note_joint notes the communicator, window or file of a collective whose sizes are not recorded.
static inline void note_joint(struct thread *t, uint64_t handle) { DETAIL(t, KIND_COLLECTIVE, COMMUNICATOR_FIELD(t, handle), 0, 0, 0); }

// note_derived notes a communicator, window or file that has the members of its parent.
void note_derived(struct thread *t, uint64_t handle, MPI_Comm parent, enum origin origin);
// note_members notes a new communicator with its members.
void note_members(struct thread *t, MPI_Comm comm, MPI_Comm parent, enum origin origin);
void note_completed(struct thread *t, uint64_t request, const MPI_Status *status);

// KEEP_STATUS gives a call a status to fill in, even if the program wants none.
#define KEEP_STATUS                                                                                                              \
    MPI_Status own_status = {0};                                                                                                 \
    status = status == MPI_STATUS_IGNORE ? &own_status : status
