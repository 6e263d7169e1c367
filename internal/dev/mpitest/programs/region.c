// Two threads share a parallel region, with a factor from the standard input.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

int main(int argc, char **argv) {
	int provided = 0, factor = 0, shares[2] = {0};
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
	if (scanf("%d", &factor) != 1) {
		return 1;
	}
#pragma omp parallel num_threads(2)
	{
		int thread = omp_get_thread_num();
		shares[thread] = factor * thread; // share
	}
	printf("%d\n", shares[0] + shares[1]);
	MPI_Finalize();
	return 0;
}
