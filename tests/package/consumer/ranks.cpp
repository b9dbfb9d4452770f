#include <polylbm/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int ranks = polylbm::communicator(MPI_COMM_WORLD).size();
  MPI_Finalize();
  return ranks > 0 ? 0 : 1;
}
