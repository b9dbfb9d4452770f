#pragma once

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <concepts>

/// ν = ν₀ + C² |S|, solved for the relaxation time, since the strain rate S follows from the stress and the
/// rate.
struct smagorinsky {
  float constant = 0.17F;

  template <std::floating_point Real>
  POLYLBM_HOST_DEVICE Real rates(const polylbm::cell_state<Real>& cell) const {
    const Real time = 1 / polylbm::rate_for(cell.viscosity);
    const Real stress = std::sqrt(2 * dot(cell.stress, cell.stress)) / cell.density;
    return 2 / (time + std::sqrt(time * time + 18 * constant * constant * stress));
  }
};
