// The program's MPI library. It may be loaded late, as by Python, so all of it is found at run time.
#pragma once

#define OMPI_OMIT_MPI1_COMPAT_DECLS 1
#include <mpi.h>

#include "next.h"

#if MPI_VERSION < 3
#error "prvlens records only MPI 3 or later"
#endif

// Open MPI 5 has the calls of MPI 4 but for those with large counts, and so still says that its MPI is 3.1.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4_CALLS
#endif
#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
#define HAS_MPI_4_1_CALLS
#endif

// These are the functions that the recorder calls for itself. None of them sends or waits.
#define EACH_HELPER(f)                                                                                                           \
    f(Comm_group) f(Comm_rank) f(Comm_remote_group) f(Comm_remote_size) f(Comm_size) f(Comm_test_inter) f(Get_library_version)    \
    f(Error_class) f(Group_free) f(Group_size) f(Group_translate_ranks) f(Query_thread) f(Request_get_status) f(Test_cancelled)  \
    f(Type_size_x)
#define DECLARE_HELPER(name) __typeof__(PMPI_##name) *(name);

struct mpi {
    EACH_HELPER(DECLARE_HELPER)
    MPI_Comm world, self, no_comm;
    MPI_Datatype no_type;
    MPI_Request no_request;
    bool is_loaded;
};

extern struct mpi mpi;

// mpi_load fills mpi in from the library that has a function. It ends the job if that is another
// MPI than the recorder was built for, whose handles the wrappers would damage.
void mpi_load(function in_library);
