// Each of three ranks gets a message from the one before it through MPI_Isendrecv with a wildcard, and then others through MPI_Sendrecv.
#include <mpi.h>

int main(int argc, char **argv) {
    int rank = 0;
    int in = 0;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int left = (rank + 2) % 3;
    int right = (rank + 1) % 3;
    MPI_Isendrecv(&rank, 1, MPI_INT, right, 1, &in, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int tag = 1; tag <= 2; tag++) {
        MPI_Sendrecv(&rank, 1, MPI_INT, right, tag, &in, 1, MPI_INT, left, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
