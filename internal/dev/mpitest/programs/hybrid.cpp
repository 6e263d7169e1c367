// On rank 1, a thread of OpenMP waits for a lock that is never given back. The other ranks wait in a barrier.
#include <mpi.h>
#include <omp.h>

#include <cstdio>
#include <mutex>

namespace mesh {
template <typename T> struct Grid {
    std::mutex guard;
    void refine() {
        guard.lock();
#pragma omp parallel num_threads(3)
        {
            if (omp_get_thread_num() == 2) {
                std::puts("ready");
                std::fflush(stdout);
                guard.lock(); // lock
            }
        }
    }
};
}

int main(int argc, char **argv) {
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mesh::Grid<double> grid;
    if (rank == 1)
        grid.refine();
    std::puts("ready");
    std::fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD); // barrier
    MPI_Finalize();
}
