// One program for one process or many: `./cluster`, or `mpirun -n 4 ./cluster`. Beads settle through a fluid
// between two plates. Whatever the number of ranks, it prints the same, and the plates end up bearing the
// beads.

#include "backend.hpp"

#include <polylbm/mpi.hpp>
#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <vector>

namespace plbm = polylbm;

namespace {

bool run(const plbm::communicator& ranks) {
  plbm::fluid<plbm::d3q19, double, plbm::trt, example_backend> fluid({.cells = {18, 24, 30}, .viscosity = 0.5},
                                                                     ranks);
  const plbm::wall plates = fluid.add_wall(plbm::cuboid{{-1, 0, 0}, {1, 24, 30}});

  // Each bead is passed by one rank. Any would do; this is the one that holds it at the start.
  constexpr int beads = 10;
  const Eigen::Vector3d weight{0, 0, -1e-3};
  std::vector<Eigen::Vector3d> positions;
  for (int k = 0; k < beads; ++k) {
    const plbm::cell start{4 + k, 7 * k % 24, 3 * k};
    if (fluid.local_bounds().contains(start)) positions.emplace_back(start.x, start.y, start.z);
  }
  std::vector<Eigen::Vector3d> velocities(positions.size(), Eigen::Vector3d::Zero());

  for (int step = 0; step < 800; ++step) {
    std::vector<Eigen::Vector3d> forces(positions.size(), weight);
    plbm::couple(fluid, {.positions = positions, .velocities = velocities, .forces = forces, .friction = 0.5});
    fluid.step();
    for (std::size_t k = 0; k < positions.size(); ++k) {
      velocities[k] += forces[k] / 5;  // the mass
      positions[k] += velocities[k];
    }
  }

  // All ranks make these calls, and all get the answers.
  const double borne = fluid.force_on(plates).z();
  const double mean_flow = fluid.sum(plbm::velocity).z() / fluid.sum(plbm::density);
  plbm::write_vtk("cluster.vti", {{fluid, plbm::velocity}});  // on several ranks, cluster.pvti
  plbm::write_png("cluster.png", {fluid, plbm::velocity}, {.normal = plbm::axis::y, .at = 7, .component = 2});
  if (ranks.rank() == 0) {
    std::printf("mean flow %.9e\n", mean_flow);
    std::printf("force on the plates %.9e; the beads weigh %.1e\n", borne, beads * weight.z());
  }
  return std::abs(borne / (beads * weight.z()) - 1) < 1e-2;
}

}  // namespace

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  bool fine = false;
  try {
    fine = run(MPI_COMM_WORLD);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return fine ? 0 : 1;
}
