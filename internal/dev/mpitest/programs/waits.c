// Three ranks wait in the way that the argument names.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *way;
static int is(const char *name) { return strcmp(way, name) == 0; }

// These belong to a request that is never completed.
static int query(void *state, MPI_Status *status) { return MPI_SUCCESS; }
static int release(void *state) { return MPI_SUCCESS; }
static int cancel(void *state, int is_complete) { return MPI_SUCCESS; }

static void *send_late(void *unused) {
    sleep(1000);
    MPI_Send(NULL, 0, MPI_INT, 2, 8, MPI_COMM_WORLD);
    return unused;
}

int main(int argc, char **argv) {
    int rank, data[2] = {0}, flag = 0;
    MPI_Comm world = MPI_COMM_WORLD, reversed;
    MPI_Request requests[3];
    way = argv[1];
    int level;
    MPI_Init_thread(&argc, &argv, is("unseen") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(world, &rank);
    int next = (rank + 1) % 3, previous = (rank + 2) % 3;

    // This traffic all completes, and must leave nothing pending.
    MPI_Comm_split(world, 0, -rank, &reversed);
    MPI_Send_init(data, 1, MPI_INT, next, 1, world, &requests[0]);
    MPI_Recv_init(data + 1, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Irecv(data, 1, MPI_INT, next, 99, world, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Barrier(world);
    puts("ready");
    fflush(stdout);

    if (is("ring"))
        MPI_Ssend(data, 1, MPI_INT, next, 5, world);
    if (is("collectives") && rank == 0)
        MPI_Barrier(reversed);
    if (is("collectives"))
        MPI_Allreduce(data, data + 1, 1, MPI_INT, MPI_SUM, reversed);
    if (is("finalize") && rank == 0)
        MPI_Recv(data, 1, MPI_INT, 0, 3, reversed, MPI_STATUS_IGNORE);
    if (is("requests")) {
        MPI_Irecv(data, 1, MPI_INT, previous, 2, world, &requests[0]);
        MPI_Irecv(data + 1, 1, MPI_INT, next, 3, world, &requests[1]);
        MPI_Send(&rank, 1, MPI_INT, next, 2, world);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Message message;
    if (is("probes") && rank == 0)
        MPI_Probe(1, 7, world, MPI_STATUS_IGNORE);
    if (is("probes") && rank == 1) {
        MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 7, world, &requests[0]);
        MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 7, world, &requests[1]);
        MPI_Irecv(data + 1, 1, MPI_INT, 2, 7, world, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
    if (is("probes") && rank == 2)
        MPI_Mprobe(0, MPI_ANY_TAG, world, &message, MPI_STATUS_IGNORE);
    // These waits could end by something that is no rank: a request like that of a file, and a thread that has not called MPI yet.
    if (is("unseen") && rank == 0) {
        MPI_Irecv(data, 1, MPI_INT, 1, 8, world, &requests[0]);
        MPI_Grequest_start(query, release, cancel, NULL, &requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    if (is("unseen") && rank == 1)
        MPI_Recv(data, 1, MPI_INT, 0, 8, world, MPI_STATUS_IGNORE);
    if (is("unseen") && rank == 2) {
        pthread_t sender;
        pthread_create(&sender, NULL, send_late, NULL);
        MPI_Recv(data, 1, MPI_INT, 2, 8, world, MPI_STATUS_IGNORE);
    }
    // Rank 2 could still end the waits of the others.
    if (is("slow") && rank == 0)
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 4, world, MPI_STATUS_IGNORE);
    if (is("slow") && rank == 1)
        MPI_Recv(data, 1, MPI_INT, 0, 4, world, MPI_STATUS_IGNORE);
    if (is("slow") && rank == 2)
        for (;;)
            sleep(100);
    if (is("poll")) {
        MPI_Irecv(data, 1, MPI_INT, next, 6, world, &requests[0]);
        while (!flag)
            MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
    }
    for (long step = 0; is("repeat"); step++)
        MPI_Allreduce(data, data + 1, 1, MPI_INT, MPI_SUM, world);
    while (is("healthy")) {
        MPI_Sendrecv(data, 1, MPI_INT, next, 0, data + 1, 1, MPI_INT, previous, 0, world, MPI_STATUS_IGNORE);
        usleep(1000);
    }
    MPI_Finalize();
}
