#pragma once

#include "machine.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <numbers>
#include <vector>

namespace bench {

namespace plbm = polylbm;

inline constexpr double wave_speed = 0.01;
inline constexpr double stirred_viscosity = 0.1;
inline constexpr plbm::vector3 stirred_force{1e-6, 0, 0};

/// Starts a flow that differs from cell to cell: memory full of zeros would flatter the machine. A box that is
/// one cell deep gets a planar one.
template <plbm::detail::fluid_solver Fluid>
Fluid stirred(Fluid fluid) {
  const int period = side();
  const bool planar = fluid.cells().z == 1;
  std::vector<double> wave(period);
  for (int k = 0; k < period; ++k) wave[k] = wave_speed * std::sin(2 * std::numbers::pi * (k + 0.5) / period);
  fluid.set(plbm::velocity, [&](const Eigen::Vector3d& position) {
    const Eigen::Vector3i at = position.cast<int>();
    const double across = wave[at.x() % period];
    return planar ? plbm::vector3{wave[at.y() % period], across}
                  : plbm::vector3{wave[at.y() % period], wave[at.z() % period], across};
  });
  return fluid;
}

}  // namespace bench
