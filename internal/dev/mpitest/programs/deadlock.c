// The last rank waits for a message that rank 0 never sends, while the others wait for it in a reduction.
#include <mpi.h>
#include <stdio.h>

static void exchange(int rank, int size) {
    int halo = rank;
    if (rank == 0)
        MPI_Send(&halo, 1, MPI_INT, size - 1, 8, MPI_COMM_WORLD); // send
    puts("ready");
    fflush(stdout);
    if (rank == size - 1)
        MPI_Recv(&halo, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // receive
}

static double reduce(double part) {
    double sum;
    MPI_Allreduce(&part, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // reduce
    return sum;
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    exchange(rank, size); // call of exchange
    printf("%g\n", reduce(rank)); // call of reduce
    MPI_Finalize();
}
