// The calls that start and end MPI. They are never summed, since the focus lies between them.
#include "facts.h"
#include "mpi_call.h"

static void note_start(struct thread *t) {
    int rank = 0;
    int size = 0;
    mpi.Comm_rank(mpi.world, &rank);
    mpi.Comm_size(mpi.world, &size);
    facts_put("rank", "%d %d", rank, size);

    int level = MPI_THREAD_SINGLE;
    mpi.Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE) {
        facts_put("threads", "multiple");
    }

    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    mpi.Get_library_version(version, &length);
    facts_put("mpi", "%s", version);

    facts_put_cores("cores"); // MPI may have bound the rank.
    facts_put_load("load_before");
    note_members(t, mpi.world, mpi.no_comm, ORIGIN_ORPHAN);
    note_members(t, mpi.self, mpi.no_comm, ORIGIN_ORPHAN);
}

#define DEFINE_SETUP(symbol, call, list, before, after)                                                                          \
    WRAPPER(int, symbol, list) {                                                                                                 \
        static const struct site site = {.class = CLASS_MPI, .name = "MPI_" #call, .never_summed = true};                        \
        FIND_REAL(PMPI_##call, symbol);                                                                                          \
        UNPACK before;                                                                                                           \
        struct thread *t = call_enter(&site, CALLER, FRAME);                                                                     \
        if (t == NULL) {                                                                                                         \
            return real ARGUMENTS(list);                                                                                         \
        }                                                                                                                        \
        end_writing(t);                                                                                                          \
        int result = real ARGUMENTS(list);                                                                                       \
        if (call_resume(t, result)) {                                                                                            \
            UNPACK after;                                                                                                        \
            t->call_time = now(); /* Writing the facts is no computation of the program. */                                      \
        }                                                                                                                        \
        call_leave(t);                                                                                                           \
        return result;                                                                                                           \
    }

#define COMMAND_LINE (int *, argc), (char ***, argv)
#define START (mpi_load((function)real); process_start())

BOTH_NAMES(DEFINE_SETUP, Init, (COMMAND_LINE), START, (note_start(t)))
BOTH_NAMES(DEFINE_SETUP, Init_thread, (COMMAND_LINE, (int, required), (int *, provided)), START, (note_start(t)))
BOTH_NAMES(DEFINE_SETUP, Finalize, NO_PARAMETERS, (), (facts_put_load("load_after")))
BOTH_NAMES(DEFINE_SETUP, Abort, (COMM, (int, code)), (), ())
