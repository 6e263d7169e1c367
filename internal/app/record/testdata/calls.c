// Three ranks make every sort of call, and rank 0 prints a sum of all that they have received, and
// how many messages they have sent. Arguments that MPI does not read on a rank are not valid there.
#include <mpi.h>
#include <stdio.h>

enum { RANKS = 3 };

static int rank, left, right, messages;
static long sum;
static int out[RANKS] = {1, 2, 3}, in[RANKS];
static const int ones[RANKS] = {1, 1, 1}, places[RANKS] = {0, 1, 2};

static void take(int sent) {
    messages += sent;
    sum = sum * 3 % 1000003 + in[0] + in[1] + in[2];
    out[0] = (int)(sum % 1000) + rank;
}

static void ring(MPI_Comm comm) {
    int own = 0;
    int size = 0;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, 1, MPI_INT, (own + 1) % size, 5, in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    take(1);
}

static void completions(void) {
    for (int way = 0; way < 8; way++) {
        MPI_Request r[4] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        MPI_Irecv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, way, MPI_COMM_WORLD, &r[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, left, way, MPI_COMM_WORLD, &r[1]);
        MPI_Isend(&out[0], 1, MPI_INT, right, way, MPI_COMM_WORLD, &r[2]);
        MPI_Issend(&out[1], 1, MPI_INT, right, way, MPI_COMM_WORLD, &r[3]);
        int index[4];
        int flag = 0;
        int count = 0;
        for (int turn = 3, open = 4; open > 0; turn = (turn + 3) % 4) {
            switch (way) {
            case 0: MPI_Wait(&r[turn], MPI_STATUS_IGNORE); break;
            case 1: MPI_Waitall(4, r, MPI_STATUSES_IGNORE); break;
            case 2: MPI_Waitany(4, r, index, MPI_STATUS_IGNORE); break;
            case 3: MPI_Waitsome(4, r, &count, index, MPI_STATUSES_IGNORE); break;
            case 4: MPI_Test(&r[turn], &flag, MPI_STATUS_IGNORE); break;
            case 5: MPI_Testall(4, r, &flag, MPI_STATUSES_IGNORE); break;
            case 6: MPI_Testany(4, r, index, &flag, MPI_STATUS_IGNORE); break;
            default: MPI_Testsome(4, r, &count, index, MPI_STATUSES_IGNORE);
            }
            open = 0;
            for (int i = 0; i < 4; i++) {
                open += r[i] != MPI_REQUEST_NULL;
            }
        }
        take(2);
    }
}

static void requests(void) {
    MPI_Request r[2];
    MPI_Recv_init(in, 1, MPI_INT, left, 20, MPI_COMM_WORLD, &r[0]);
    MPI_Send_init(out, 1, MPI_INT, right, 20, MPI_COMM_WORLD, &r[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, r);
        MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
        take(1);
    }
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);

    MPI_Irecv(in, 1, MPI_INT, left, 21, MPI_COMM_WORLD, &r[0]);
    MPI_Cancel(&r[0]);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    MPI_Irecv(in, 1, MPI_INT, left, 21, MPI_COMM_WORLD, &r[0]);
    MPI_Cancel(&r[0]);
    MPI_Request_free(&r[0]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Sendrecv(out, 1, MPI_INT, right, 21, in, 1, MPI_INT, left, 21, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    take(1);

    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &r[0]);
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Open MPI gives a persistent request a new handle, if it is started while its last message is still in the buffer.
static void buffered(void) {
    enum { TIMES = 3, SIZE = 1 << 18 };
    static char buffer[TIMES * (SIZE + MPI_BSEND_OVERHEAD)];
    static char data[SIZE];
    MPI_Request request;
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend_init(data, SIZE, MPI_CHAR, right, 22, MPI_COMM_WORLD, &request);
    for (int i = 0; i < TIMES; i++) {
        if (i % 2 == 0) {
            MPI_Start(&request);
        } else {
            MPI_Startall(1, &request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < TIMES; i++) {
        MPI_Recv(data, SIZE, MPI_CHAR, left, 22, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    void *detached = NULL;
    int size = 0;
    MPI_Buffer_detach(&detached, &size);
    take(TIMES);
}

static void probes(void) {
    MPI_Request r[2];
    MPI_Message message;
    MPI_Isend(&out[0], 1, MPI_INT, right, 30, MPI_COMM_WORLD, &r[0]);
    MPI_Isend(&out[1], 1, MPI_INT, right, 30, MPI_COMM_WORLD, &r[1]);
    MPI_Mprobe(MPI_ANY_SOURCE, 30, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&in[0], 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    for (int found = 0; !found;) {
        MPI_Improbe(left, 30, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE);
    }
    MPI_Request receive;
    MPI_Imrecv(&in[1], 1, MPI_INT, &message, &receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
    take(2);
    MPI_Sendrecv_replace(in, 2, MPI_INT, right, 31, left, 31, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    take(1);
#if MPI_VERSION >= 4
    MPI_Sendrecv_c(out, 1, MPI_INT, right, 32, in, 1, MPI_INT, left, 32, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    take(1);
#endif
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Isendrecv(out, 1, MPI_INT, right, 33, in, 1, MPI_INT, left, 33, MPI_COMM_WORLD, &receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    take(1);
#endif
}

static void collectives(MPI_Comm comm) {
    int is_root = rank == 1;
    MPI_Datatype at_root = is_root ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Bcast(out, 2, MPI_INT, 1, comm);
    MPI_Gather(out, 1, MPI_INT, in, 1, at_root, 1, comm);
    MPI_Gatherv(out, 1, MPI_INT, in, is_root ? ones : NULL, is_root ? places : NULL, at_root, 1, comm);
    take(0);
    MPI_Scatterv(out, is_root ? ones : NULL, is_root ? places : NULL, at_root, in, 1, MPI_INT, 1, comm);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, MPI_INT, comm);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, ones, places, MPI_INT, comm);
    take(0);
    MPI_Reduce_scatter(out, in, ones, MPI_INT, MPI_SUM, comm);
    MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, comm);
    take(0);
    MPI_Request request;
    MPI_Iallreduce(out, in, 3, MPI_INT, MPI_MAX, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    take(0);
}

static void communicators(void) {
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    collectives(copy);
    for (int alone = 0; alone < RANKS; alone++) { // The handles come again, with other members.
        MPI_Comm part;
        MPI_Comm between;
        MPI_Comm merged;
        MPI_Comm_split(copy, rank == alone, -rank, &part);
        ring(part);
        int other_leader = alone == RANKS - 1 ? RANKS - 2 : RANKS - 1;
        MPI_Intercomm_create(part, 0, copy, rank == alone ? other_leader : alone, 9, &between);
        if (rank == alone) {
            MPI_Send(out, 1, MPI_INT, 0, 0, between);
            MPI_Send(out, 1, MPI_INT, 1, 0, between);
        } else {
            MPI_Recv(in, 1, MPI_INT, 0, 0, between, MPI_STATUS_IGNORE);
        }
        take(rank == alone ? 2 : 0);
        MPI_Intercomm_merge(between, rank == alone, &merged);
        ring(merged);
        MPI_Comm_free(&merged);
        MPI_Comm_free(&between);
        MPI_Comm_free(&part);
    }
    MPI_Comm_free(&copy);
    ring(MPI_COMM_SELF);
}

static void windows_and_files(void) {
    int *memory = NULL;
    MPI_Win window;
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 1, MPI_INT, right, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    in[0] = memory[0];
    MPI_Win_free(&window);
    take(0);

    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "calls.data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof(int), out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_read_at(file, 0, in, RANKS, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    take(0);
}

static void failures(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    sum += MPI_Send(out, 1, MPI_INT, right, -5, MPI_COMM_WORLD) != MPI_SUCCESS; // It sends nothing.

    // A receive that is too short fails, but has taken its message.
    MPI_Request r[2];
    int scrap[2];
    sum += MPI_Sendrecv(out, 2, MPI_INT, right, 40, scrap, 1, MPI_INT, MPI_ANY_SOURCE, 40, MPI_COMM_WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS;
    MPI_Irecv(&scrap[0], 1, MPI_INT, left, 40, MPI_COMM_WORLD, &r[0]);
    MPI_Irecv(&scrap[1], 1, MPI_INT, MPI_ANY_SOURCE, 40, MPI_COMM_WORLD, &r[1]);
    MPI_Send(out, 2, MPI_INT, right, 40, MPI_COMM_WORLD);
    MPI_Send(out, 1, MPI_INT, right, 40, MPI_COMM_WORLD);
    sum += MPI_Waitall(2, r, MPI_STATUSES_IGNORE) != MPI_SUCCESS;
    MPI_Wait(&r[1], MPI_STATUS_IGNORE);
    take(3);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    completions();
    requests();
    buffered();
    probes();
    communicators();
    windows_and_files();
    failures();

    long own[2] = {sum, messages};
    long all[2];
    MPI_Reduce(own, all, 2, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("sum %ld, messages %ld\n", all[0], all[1]);
    }
    MPI_Finalize();
    return 0;
}
