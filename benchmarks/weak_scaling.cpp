// `mpirun -n RANKS weak_scaling [float|double] [SIDE]` times `trt` with SIDE³ cells for each rank, in turns
// with as many fluids of that size that do not communicate. It prints one line of JSON.

#include "machine.hpp"
#include "stirred.hpp"

#include <polylbm/mpi.hpp>
#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <concepts>
#include <cstdio>
#include <exception>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

template <std::invocable Work>
double seconds_on_slowest_rank(const Work& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = seconds_for(backend{}, work);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

template <std::floating_point Real>
void compare(const plbm::communicator& ranks, int own_side) {
  int grid[3] = {};
  MPI_Dims_create(ranks.size(), 3, grid);
  const plbm::extents cells{grid[2] * own_side, grid[1] * own_side, grid[0] * own_side};
  using fluid = plbm::fluid<plbm::d3q19, Real, plbm::trt, backend>;
  typename fluid::options options{.cells = cells, .viscosity = stirred_viscosity, .body_force = stirred_force};
  fluid split = stirred(fluid(options, ranks));
  options.cells = {own_side, own_side, own_side};
  fluid apart = stirred(fluid(options));
  const std::size_t bytes = apart.bounds().volume() * plbm::directions<plbm::d3q19> * sizeof(Real);
  memory_traffic traffic(bytes);

  double best_split = std::numeric_limits<double>::infinity();
  double best_apart = best_split;
  double best_traffic = best_split;
  for (int turn = 0; turn < turns; ++turn) {
    best_traffic = std::min(best_traffic, seconds_on_slowest_rank([&] { traffic.move(); }));
    best_apart = std::min(best_apart, seconds_on_slowest_rank([&] { apart.step(); }));
    best_split = std::min(best_split, seconds_on_slowest_rank([&] { split.step(); }));
  }
  split.check();
  if (ranks.rank() > 0) return;
  const double moved = 2.0 * static_cast<double>(bytes) * ranks.size();
  std::printf(R"({"ranks": %d, "backend": "%s", "cells": %.0f, "seconds": %g, "seconds_apart": %g, )"
              R"("bytes_moved": %g, "memory_rate": %g, "bytes_held": %g})"
              "\n",
              ranks.size(), std::string(backend::name).c_str(), static_cast<double>(split.bounds().volume()),
              best_split, best_apart, moved, moved / best_traffic,
              static_cast<double>(split.bytes()) * ranks.size());
}

void run(const std::vector<std::string>& words) {
  const std::string precision = words.empty() ? "float" : words[0];
  if (words.size() > 2 || (precision != "float" && precision != "double"))
    throw std::invalid_argument("usage: weak_scaling [float|double] [SIDE]");
  const int own_side = words.size() < 2 ? 128 : std::stoi(words[1]);
  (precision == "float" ? compare<float> : compare<double>)(MPI_COMM_WORLD, own_side);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  try {
    bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
