// The one-sided calls. Their time is recorded, and who takes part in a fence, but not their transfers.
#include "mpi_call.h"

#define WINDOW (MPI_Win, window)
#define MADE (MPI_Win *, made)
#define SIZE (MPI_Aint, size), (displacement_type, unit)
#define PLACE (int, rank), (MPI_Aint, place)
#define TARGET PLACE, (count_type, target_count), (MPI_Datatype, target_type)
#define RESULT (void *, result_buffer), (count_type, result_count), (MPI_Datatype, result_type)

#define JOINS (note_joint(t, HANDLE(comm)))
#define HAS_MADE (note_derived(t, HANDLE(*made), comm, ORIGIN_ALIAS))

CALL(COUNTED(Win_create), ((void *, base), SIZE, INFO, COMM, MADE), JOINS, HAS_MADE)
CALL(COUNTED(Win_allocate), (SIZE, INFO, COMM, (void *, base), MADE), JOINS, HAS_MADE)
CALL(COUNTED(Win_allocate_shared), (SIZE, INFO, COMM, (void *, base), MADE), JOINS, HAS_MADE)

#define TRANSFER(name, with_request, list)                                                                                       \
    PLAIN_CALL(COUNTED(name), list)                                                                                              \
    STARTING_CALL(COUNTED(with_request), (UNPACK list, REQUEST))

TRANSFER(Put, Rput, (FROM, TARGET, WINDOW))
TRANSFER(Get, Rget, (INTO, TARGET, WINDOW))
TRANSFER(Accumulate, Raccumulate, (FROM, TARGET, OP, WINDOW))
TRANSFER(Get_accumulate, Rget_accumulate, (FROM, RESULT, TARGET, OP, WINDOW))

#ifndef LARGE_COUNTS
#define ASSERTION (int, assertion)
#define RANK (int, rank)
#define ONE_RESULT (void *, result_buffer), (MPI_Datatype, type)

CALL(Win_create_dynamic, (INFO, COMM, MADE), JOINS, HAS_MADE)
CALL(Win_free, ((MPI_Win *, window)), (note_joint(t, window == NULL ? 0 : HANDLE(*window))), ())
CALL(Win_fence, (ASSERTION, WINDOW), (note_joint(t, HANDLE(window))), ())
PLAIN_CALL(Fetch_and_op, ((const void *, buffer), ONE_RESULT, PLACE, OP, WINDOW))
PLAIN_CALL(Compare_and_swap, ((const void *, buffer), (const void *, expected), ONE_RESULT, PLACE, WINDOW))
PLAIN_CALL(Win_post, ((MPI_Group, group), ASSERTION, WINDOW))
PLAIN_CALL(Win_start, ((MPI_Group, group), ASSERTION, WINDOW))
PLAIN_CALL(Win_complete, (WINDOW))
PLAIN_CALL(Win_wait, (WINDOW))
POLL(Win_test, (WINDOW, (int *, flag)), (), *flag, ())
PLAIN_CALL(Win_lock, ((int, type), RANK, ASSERTION, WINDOW))
PLAIN_CALL(Win_lock_all, (ASSERTION, WINDOW))
PLAIN_CALL(Win_unlock, (RANK, WINDOW))
PLAIN_CALL(Win_unlock_all, (WINDOW))
PLAIN_CALL(Win_flush, (RANK, WINDOW))
PLAIN_CALL(Win_flush_all, (WINDOW))
PLAIN_CALL(Win_flush_local, (RANK, WINDOW))
PLAIN_CALL(Win_flush_local_all, (WINDOW))
#endif
