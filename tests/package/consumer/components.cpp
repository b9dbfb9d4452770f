// Only has to link.

#include <polylbm/checkpoint.hpp>
#include <polylbm/mpi.hpp>
#include <polylbm/png.hpp>

// Files without the native flags have this layout too.
struct mixed_record {
  double first;
  Eigen::Vector4d second;
};
static_assert(sizeof(mixed_record) == 48);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = polylbm::communicator(MPI_COMM_WORLD).size();
  MPI_Finalize();

  polylbm::checkpoint state("ranks.h5");
  state.keep_common("ranks", ranks);
  state.save();
  const polylbm::field_view<double, 1> nothing;
  polylbm::write_png("nothing.png", {polylbm::cpu{}, nothing, "nothing"});
}
