#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>

namespace polylbm::detail {

/// c_i·U.
template <stencil S>
POLYLBM_HOST_DEVICE double speed_along(int i, const vec<double>& wall_velocity) {
  return dot(to_vec<double>(velocity_of<S>(i)), wall_velocity);
}

/// Half-way bounce-back from a moving wall (Ladd, 1994): what returns is f_ī = f*_i − 6 w_i ρ c_i·U.
template <stencil S, std::floating_point Real>
POLYLBM_HOST_DEVICE Real bounced(int i, Real sent, Real density, Real wall_speed) {
  return sent - 6 * weight_of<S, Real>(i) * density * wall_speed;
}

/// By that rule a link pushes this volume into the fluid in each step.
POLYLBM_HOST_DEVICE inline double pushed_volume(double weight, double wall_speed) {
  return -6 * weight * wall_speed;
}

/// The vector A for which that volume is A·U.
POLYLBM_HOST_DEVICE inline vec<double> link_area(cell velocity, double weight) {
  return pushed_volume(weight, 1) * to_vec<double>(velocity);
}

/// Momentum exchange (Ladd, 1994): a link gives its wall (f*_i + f_ī) c_i. `exchanged` is the deviations' part
/// of that sum, and the resting fluid's pressure is put back in.
POLYLBM_HOST_DEVICE inline vec<double> link_force(cell velocity, double weight, double exchanged,
                                                  double reference_density) {
  return (exchanged + 2 * weight * reference_density) * to_vec<double>(velocity);
}

/// A force, and then its torque.
using wall_load = vec<double, 6>;

POLYLBM_HOST_DEVICE inline wall_load load_of(const vec<double>& force, const vec<double>& lever) {
  const vec<double> torque = cross(lever, force);
  return {force[0], force[1], force[2], torque[0], torque[1], torque[2]};
}

}  // namespace polylbm::detail
