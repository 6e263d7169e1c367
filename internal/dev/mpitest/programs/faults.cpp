// Rank 1 throws an exception that nothing catches.
#include <mpi.h>

#include <string>
#include <vector>

namespace mesh {
struct Row {
	std::string name;
	std::vector<double> cells;

	double at(int i) const {
		return cells.at(i); // throw
	}
};
} // namespace mesh

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	int rank = 0;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	mesh::Row row{"north", {1.5, 2.5, 3.5}};
	double value = row.at(rank == 1 ? 7 : 0); // read
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return value < 0;
}
