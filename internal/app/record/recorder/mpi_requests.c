// The calls that start, complete and free requests. MPI clears a request as it completes, so each is copied first.
#include <stdlib.h>
#include <string.h>

#include "mpi_call.h"

// has_cancelled spares most programs the question whether a request was cancelled.
static atomic_bool has_cancelled;

static bool says_cancelled(const MPI_Status *status) {
    int is_cancelled = false;
    if (atomic_load_explicit(&has_cancelled, memory_order_relaxed)) {
        mpi.Test_cancelled(status, &is_cancelled);
    }
    return is_cancelled;
}

// note_if_cancelled is for a request that is about to be freed, after which nothing would tell whether it took a message.
static void note_if_cancelled(struct thread *t, MPI_Request request) {
    if (!atomic_load_explicit(&has_cancelled, memory_order_relaxed) || request == mpi.no_request) {
        return;
    }
    int is_done = false;
    MPI_Status status = {0};
    mpi.Request_get_status(request, &is_done, &status);
    if (is_done && says_cancelled(&status)) {
        note_request(t, KIND_CANCELLED, HANDLE(request));
    }
}

void note_completed(struct thread *t, uint64_t request, const MPI_Status *status) {
    if (request == HANDLE(mpi.no_request)) {
        return;
    }
    if (says_cancelled(status)) {
        note_request(t, KIND_CANCELLED, request);
    } else {
        DETAIL(t, KIND_COMPLETED, REQUEST_FIELD(t, request), peer_field(status->MPI_SOURCE), tag_field(status->MPI_TAG));
    }
}

// Copies has the requests of a call as they were before it. Its count is 0 if there is no memory for them.
struct copies {
    int count;
    MPI_Request *requests;
};

// copy_requests also gives the call statuses to fill in, if it takes a list of them and the program wants none.
static struct copies copy_requests(struct thread *t, int count, const MPI_Request *requests, MPI_Status **statuses) {
    const struct copies none = {0};
    if (count <= 0 || requests == NULL) {
        return none;
    }
    size_t requests_size = (size_t)count * sizeof(MPI_Request);
    size_t statuses_size = (size_t)count * sizeof(MPI_Status);
    if (requests_size + statuses_size > t->scratch_size) {
        free(t->scratch);
        t->scratch = calloc(2, requests_size + statuses_size);
        t->scratch_size = t->scratch == NULL ? 0 : 2 * (requests_size + statuses_size);
    }
    if (t->scratch == NULL) {
        return none;
    }
    if (statuses != NULL && *statuses == MPI_STATUSES_IGNORE) {
        *statuses = t->scratch;
    }
    return (struct copies){.count = count, .requests = memcpy((char *)t->scratch + statuses_size, requests, requests_size)};
}

static void note_one(struct thread *t, struct copies copies, int index, const MPI_Status *status) {
    if (index >= 0 && index < copies.count) {
        note_completed(t, HANDLE(copies.requests[index]), status);
    }
}

// If one request has failed, others may still be open. Only then are the errors of the statuses set.
static void note_all(struct thread *t, struct copies copies, const MPI_Status *statuses, int result) {
    for (int i = 0; i < copies.count; i++) {
        if (result == MPI_SUCCESS || statuses[i].MPI_ERROR != MPI_ERR_PENDING) {
            note_one(t, copies, i, &statuses[i]);
        }
    }
}

static void note_some(struct thread *t, struct copies copies, int count, const int *indices, const MPI_Status *statuses) {
    for (int i = 0; i < count && copies.count > 0; i++) {
        note_one(t, copies, indices[i], &statuses[i]);
    }
}

// Open MPI gives a request a new handle if its last message has not left yet, as a buffered one may not have.
static void note_starts(struct thread *t, struct copies copies, int count, const MPI_Request *requests) {
    for (int i = 0; i < count && requests != NULL; i++) {
        if (i < copies.count && copies.requests[i] != requests[i]) {
            uint64_t former_field = REQUEST_FIELD(t, HANDLE(copies.requests[i]));
            uint64_t own_field = REQUEST_FIELD(t, HANDLE(requests[i]));
            DETAIL(t, KIND_REPLACED, former_field, own_field);
        }
        note_request(t, KIND_START, HANDLE(requests[i]));
    }
}

#define REQUESTS (int, count), (MPI_Request *, requests)
#define STATUSES (MPI_Status *, statuses)
#define FLAG (int *, flag)
#define INDEX (int *, index)
#define INDICES (int *, done), (int *, indices)

#define COPY_ONE (KEEP_STATUS; MPI_Request copy = request == NULL ? mpi.no_request : *request)
#define COPY_ANY (KEEP_STATUS; struct copies copies = copy_requests(t, count, requests, NULL))
#define COPY_ALL (struct copies copies = copy_requests(t, count, requests, &statuses))
#define ONE_IS_DONE (note_completed(t, HANDLE(copy), status))
#define ANY_IS_DONE (note_one(t, copies, *index, status))
#define ALL_ARE_DONE (note_all(t, copies, statuses, result))
#define SOME_ARE_DONE (note_some(t, copies, *done, indices, statuses))

CALL(Wait, (REQUEST, STATUS), COPY_ONE, ONE_IS_DONE)
CALL(Waitany, (REQUESTS, INDEX, STATUS), COPY_ANY, ANY_IS_DONE)
CALL(Waitall, (REQUESTS, STATUSES), COPY_ALL, ALL_ARE_DONE)
CALL(Waitsome, (REQUESTS, INDICES, STATUSES), COPY_ALL, SOME_ARE_DONE)

// A test of requests that are all null succeeds, but finds nothing.
POLL(Test, (REQUEST, FLAG, STATUS), COPY_ONE, *flag && copy != mpi.no_request, ONE_IS_DONE)
POLL(Testany, (REQUESTS, INDEX, FLAG, STATUS), COPY_ANY, *flag && *index >= 0, ANY_IS_DONE)
POLL(Testall, (REQUESTS, FLAG, STATUSES), COPY_ALL, *flag || result != MPI_SUCCESS, ALL_ARE_DONE)
POLL(Testsome, (REQUESTS, INDICES, STATUSES), COPY_ALL, *done > 0, SOME_ARE_DONE)
POLL(Request_get_status, ((MPI_Request, request), FLAG, STATUS), (), *flag, ())

#ifdef HAS_MPI_4_1_CALLS
#define KEPT_REQUESTS (int, count), (const MPI_Request *, requests)
POLL(Request_get_status_any, (KEPT_REQUESTS, INDEX, FLAG, STATUS), (), *flag, ())
POLL(Request_get_status_all, (KEPT_REQUESTS, FLAG, STATUSES), (), *flag, ())
POLL(Request_get_status_some, (KEPT_REQUESTS, INDICES, STATUSES), (), *done != 0, ())
#endif

CALL(Start, (REQUEST), (struct copies copies = copy_requests(t, 1, request, NULL)), (note_starts(t, copies, 1, request)))
CALL(Startall, (REQUESTS), (struct copies copies = copy_requests(t, count, requests, NULL)), (note_starts(t, copies, count, requests)))
STARTING_CALL(Grequest_start, ((MPI_Grequest_query_function *, query), (MPI_Grequest_free_function *, release),
                               (MPI_Grequest_cancel_function *, cancel), (void *, state), REQUEST))
CALL(Cancel, (REQUEST), (has_cancelled = true), ())
CALL(Request_free, (REQUEST), (MPI_Request freed = request == NULL ? mpi.no_request : *request; note_if_cancelled(t, freed)),
     (note_request(t, KIND_FREED, HANDLE(freed))))
