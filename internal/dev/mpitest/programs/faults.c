// A ring of ranks with one planted fault, which the first argument chooses.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { cells = 200 };

struct grid {
	int size;
	double spacing;
	double *field;
};

static const char *fault = "none";

static int has(const char *name) { return strcmp(fault, name) == 0; }

static void fill(struct grid *grid, int rank) {
	double scale = has("value") && rank == 2 ? -0.5 : 0.5; // scale
	for (int i = 0; i < grid->size; i++) {
		grid->field[i] = scale * i; // cell
	}
}

static double exchange(int rank, int size) {
	double mine = rank, theirs = 0;
	int left = (rank + size - 1) % size;
	if (has("deadlock") && rank == 1) {
		MPI_Recv(&theirs, 1, MPI_DOUBLE, left, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // stuck
	}
	MPI_Allreduce(&mine, &theirs, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // reduce
	return theirs;
}

static void fail(struct grid *grid) {
	if (has("crash")) {
		grid->field = NULL;
		grid->field[3] = 1; // crash
	}
	if (has("abort")) {
		MPI_Abort(MPI_COMM_WORLD, 3); // abort
	}
	if (has("misuse")) {
		MPI_Send(grid, 1, MPI_INT, 999, 0, MPI_COMM_WORLD); // misuse
	}
	if (has("assert")) {
		abort(); // assert
	}
}

int main(int argc, char **argv) {
	int rank = -1, size = 0; // first
	MPI_Init(&argc, &argv); // init
	MPI_Comm_rank(MPI_COMM_WORLD, &rank); // rank
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	fault = argc > 1 ? argv[1] : fault;
	printf("rank %d of %d is ready\n", rank, size);
	int counts[4] = {1, 2, 3, size};
	struct grid grid = {cells, 0.25, calloc(cells, sizeof(double))}; // grid
	fill(&grid, rank); // fill
	double last = grid.field[cells - 1]; // last
	if (rank == 1) { // filled
		fail(&grid);
	}
	signal(SIGUSR1, SIG_IGN);
	raise(SIGUSR1);
	double sum = exchange(rank, size); // exchange
	// The loop ends when the file of the second argument appears.
	for (long turn = 0; has("loop") && access(argv[2], F_OK) != 0; turn++) {
		fflush(stdout);
		usleep(1000); // loop
	}
	if (has("loop")) { // Each rank adds a byte to the file, to show that it has come this far.
		FILE *end = fopen(argv[2], "a");
		fputc('.', end);
		fclose(end);
	}
	fprintf(stderr, "sum %g, last %g, count %d\n", sum, last, counts[3]);
	free(grid.field);
	MPI_Finalize();
	return 0;
}
