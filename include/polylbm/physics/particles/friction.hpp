#pragma once

// A point particle feels friction and noise, and the fluid feels the opposite (Ahlrichs and Dünweg, 1999).

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>

#include <cmath>

namespace polylbm::detail {

/// The drag −γ (v − u) on a particle that moves at v in the flow u.
POLYLBM_HOST_DEVICE inline vec<double> drag_on_point(double friction, const vec<double>& velocity,
                                                     const vec<double>& flow) {
  return friction * (flow - velocity);
}

/// The noise's amplitude sqrt(2 γ kT/δt), for a force that acts during δt = 1/substeps.
POLYLBM_HOST_DEVICE inline double friction_noise(double friction, double kT, int substeps) {
  return std::sqrt(2 * friction * kT * substeps);
}

}  // namespace polylbm::detail
