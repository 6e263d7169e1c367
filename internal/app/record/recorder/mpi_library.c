#include "mpi_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

struct mpi mpi;

static const void *library;

// find_object looks in the executable first, which may hold the copy of an object that counts.
static void *find_object(const char *name) {
    void *object = dlsym(RTLD_DEFAULT, name);
    dlerror();
    return object != NULL ? object : symbol_seen_from(library, name, NULL);
}

// Open MPI's predefined handles are the addresses of objects, to which this library must not link.
#ifdef OPEN_MPI
#define BUILT_FOR_OPEN_MPI true
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, object) ((type)find_object(#object))
#else
#define BUILT_FOR_OPEN_MPI false
#endif

#define FIND_HELPER(name) mpi.name = (__typeof__(mpi.name))find_object("PMPI_" #name);

void mpi_load(function in_library) {
    library = (const void *)in_library;
    if (find_object("PMPI_Comm_rank") == NULL) {
        return; // These are the stubs of a serial build.
    }
    if ((find_object("ompi_mpi_comm_world") != NULL) != BUILT_FOR_OPEN_MPI) {
        (void)dprintf(STDERR_FILENO, "prvlens: the program uses another MPI than the recorder was built for; "
                                     "name the program's mpicc with --mpicc\n");
        _exit(1);
    }
    EACH_HELPER(FIND_HELPER)
    mpi.world = MPI_COMM_WORLD;
    mpi.self = MPI_COMM_SELF;
    mpi.no_comm = MPI_COMM_NULL;
    mpi.no_type = MPI_DATATYPE_NULL;
    mpi.no_request = MPI_REQUEST_NULL;
    mpi.is_loaded = true;
}
