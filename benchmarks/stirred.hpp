#pragma once

#include "machine.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <concepts>
#include <numbers>
#include <vector>

namespace bench {

namespace plbm = polylbm;

/// A forced flow that differs from cell to cell: memory full of zeros would flatter the machine.
template <plbm::stencil S, std::floating_point Real, plbm::collision_for<S, Real> Collision>
plbm::fluid<S, Real, Collision, backend> stirred(const plbm::detail::constants_of<Collision>& collision = {},
                                                 double kT = 0, plbm::extents cells = {side, side, side},
                                                 const plbm::communicator& ranks = {}) {
  plbm::fluid<S, Real, Collision, backend> fluid(
      {.cells = cells, .viscosity = 0.1, .body_force = {1e-6, 0, 0}, .kT = kT, .collision = collision}, ranks);
  std::vector<double> wave(side);
  for (int k = 0; k < side; ++k) wave[k] = 0.01 * std::sin(2 * std::numbers::pi * (k + 0.5) / side);
  fluid.set(plbm::velocity, [&](const Eigen::Vector3d& position) {
    const Eigen::Vector3i at = position.cast<int>();
    return plbm::vector3{wave[at.y() % side], wave[at.z() % side], wave[at.x() % side]};
  });
  return fluid;
}

}  // namespace bench
