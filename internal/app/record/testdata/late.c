// Rank 1 is late for rank 0 in each of some steps, in the way that the argument names.
// The line in which rank 0 then waits has that name in a comment.
#include <mpi.h>
#include <string.h>
#include <unistd.h>

static int rank;
static char data[1 << 20];

static void be_late(void) { usleep(rank == 1 ? 40000 : 0); }

static void in_receive(void) {
    be_late();
    if (rank == 1) {
        MPI_Send(data, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(data, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // receive
    }
}

static void in_poll(void) {
    be_late();
    if (rank == 1) {
        MPI_Send(data, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE); // poll
    }
}

// Rank 0 has two requests open, and waits for the second first.
static void in_request(void) {
    MPI_Request barrier;
    MPI_Request send;
    be_late();
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    if (rank == 1) {
        MPI_Wait(&barrier, MPI_STATUS_IGNORE);
        be_late();
        be_late();
        MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Issend(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &send);
    MPI_Wait(&send, MPI_STATUS_IGNORE); // request
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
}

static void for_ever(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 && write(STDOUT_FILENO, "ready\n", 6) > 0) {
        MPI_Recv(data, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // hang
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*step)(void);
    } ways[] = {{"receive", in_receive}, {"poll", in_poll}, {"request", in_request}, {"hang", for_ever}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t way = 0; way < sizeof ways / sizeof ways[0]; way++) {
        for (int i = 0; i < 6 && strcmp(argv[1], ways[way].name) == 0; i++) {
            MPI_Barrier(MPI_COMM_WORLD);
            ways[way].step();
        }
    }
    MPI_Finalize();
    return 0;
}
