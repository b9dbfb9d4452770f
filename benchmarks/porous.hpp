#pragma once

#include "machine.hpp"
#include "stirred.hpp"

#include <polylbm/polylbm.hpp>

#include <chrono>
#include <cmath>
#include <numbers>
#include <random>

namespace bench {

/// Overlapping spheres of radius 8, each a wall of its own, that leave a porosity of 0.3.
template <plbm::detail::any_fluid Fluid>
void add_grains(Fluid& fluid) {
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

template <plbm::precision P>
measurement time_porous() {
  auto fluid = stirred<plbm::d3q19, P, plbm::trt>();
  add_grains(fluid);
  return measure(fluid, 2, [&] { fluid.step(); });
}

/// From nothing to the end of the first step.
template <plbm::precision P>
measurement time_porous_setup() {
  const auto start = std::chrono::steady_clock::now();
  plbm::fluid<plbm::d3q19, P, plbm::trt, backend> fluid({.cells = cube(), .viscosity = 0.1});
  add_grains(fluid);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  measurement result = measure(fluid, 2, [] {});
  result.turns = {seconds.count()};
  return result;
}

}  // namespace bench
