// Heat spreads along a rod that is cut into one piece for each rank. The first part of the rod also
// reacts, which costs more, so the ranks that own it hold up the others.
//
//     mpicc -g -O2 heat.c -o heat -lm
//     prvlens record -o heat.prv -- mpirun -n 2 ./heat
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { CELLS = 400000, STEPS = 200 };

static double heat[CELLS + 2], next[CELLS + 2];

static void exchange(int rank, int size, int cells) {
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(&heat[1], 1, MPI_DOUBLE, left, 0, &heat[cells + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&heat[cells], 1, MPI_DOUBLE, right, 1, &heat[0], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void diffuse(int cells) {
    for (int i = 1; i <= cells; i++) {
        next[i] = heat[i] + 0.25 * (heat[i - 1] - 2 * heat[i] + heat[i + 1]);
    }
    for (int i = 1; i <= cells; i++) {
        heat[i] = next[i];
    }
}

static void react(int first, int cells) {
    for (int i = 1; i <= cells && first + i <= CELLS / 2; i++) {
        heat[i] += 0.001 * exp(-pow(heat[i], 1.5));
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int cells = CELLS / size;

    for (int step = 0; step < STEPS; step++) {
        exchange(rank, size, cells);
        diffuse(cells);
        react(rank * cells, cells);
    }

    double own = 0;
    double total = 0;
    for (int i = 1; i <= cells; i++) {
        own += heat[i];
    }
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("total heat %.6f\n", total);
    }
    MPI_Finalize();
    return 0;
}
