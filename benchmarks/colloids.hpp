#pragma once

#include "../examples/packing.hpp"
#include "machine.hpp"
#include "solvers.hpp"

#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bench {

/// Spheres of radius 4 at random, at this volume fraction; there is at least one.
inline void add_spheres(plbm::suspension& colloids, double fraction, double charge = 0) {
  constexpr double radius = 4;
  const double count = fraction * std::pow(side() / radius, 3) / (4 * std::numbers::pi / 3);
  const packing spheres(3, side(), std::max(static_cast<int>(count), 1), radius, 1, 5);
  for (const auto& centre : spheres.centres().colwise())
    colloids.add(
        {.shape = plbm::sphere{centre, radius}, .charge = colloids.size() % 2 == 0 ? charge : -charge});
}

inline measurement time_colloids(const model& kind, double fraction) {
  plbm::any_fluid fluid = stirred(kind);
  plbm::suspension colloids(fluid);
  add_spheres(colloids, fraction);
  plbm::step(fluid, colloids);
  return measure(fluid, kind.cell_bytes(), 2, [&] { plbm::step(fluid, colloids); });
}

}  // namespace bench
