// One rank either makes short calls, ten frames deep, or only computes. It prints the CPU nanoseconds of one call or of all.
// A second argument limits the size of its files, once MPI has made its own.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

static volatile double sink;

static double cpu_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void call(long count) {
    double out = 1;
    double in = 0;
    for (long i = 0; i < count; i += 4) {
        MPI_Request request;
        MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void compute(void) {
    for (int i = 0; i < 100000000; i++) {
        sink = sin(i * 1e-8);
    }
}

__attribute__((noinline)) static void descend(int depth, long calls) {
    if (depth > 0) {
        descend(depth - 1, calls);
    } else if (calls > 0) {
        call(calls);
    } else {
        compute();
    }
    sink = depth;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    long calls = strtol(argv[1], NULL, 10);
    if (argc > 2) {
        rlim_t size = strtoul(argv[2], NULL, 10);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = size, .rlim_max = size});
    }
    double begin = cpu_time();
    descend(6, calls);
    printf("ns %.1f\n", (cpu_time() - begin) / (double)(calls > 0 ? calls : 1));
    MPI_Finalize();
    return 0;
}
