#pragma once

#include "machine.hpp"
#include "solvers.hpp"

#include <polylbm/polylbm.hpp>

#include <chrono>
#include <cmath>
#include <numbers>
#include <random>

namespace bench {

/// Overlapping spheres of radius 8, each a wall of its own, that leave a porosity of 0.3.
inline void add_grains(plbm::any_fluid& fluid) {
  constexpr double radius = 8;
  const double count = -std::log(0.3) * static_cast<double>(fluid.bounds().volume()) /
                       (4 * std::numbers::pi / 3 * std::pow(radius, 3));
  std::mt19937_64 generator(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): the same medium in every run
  std::uniform_real_distribution<double> place(0, side());
  for (int k = 0; k < count; ++k)
    fluid.add_wall(
        plbm::sphere{.center = {place(generator), place(generator), place(generator)}, .radius = radius});
  fluid.step();  // finds the links
  fluid.synchronize();
}

inline measurement time_porous(const model& kind) {
  plbm::any_fluid fluid = stirred(kind);
  add_grains(fluid);
  return time_steps(kind, std::move(fluid));
}

/// From nothing to the end of the first step, on a device that is awake.
inline measurement time_porous_setup(const model& kind) {
  plbm::detail::wait(backend{});
  const auto start = std::chrono::steady_clock::now();
  plbm::any_fluid fluid = make_fluid(kind, {.cells = cube(), .viscosity = 0.1});
  add_grains(fluid);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  measurement result = measure(fluid, kind.cell_bytes(), 2, [] {});
  result.turns = {seconds.count()};
  return result;
}

}  // namespace bench
