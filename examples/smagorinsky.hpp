#pragma once

#include <polylbm/polylbm.hpp>

/// ν = ν₀ + C² |S|, solved for the relaxation time, since the strain rate S follows from the stress and the
/// rate.
struct smagorinsky {
  static constexpr bool takes_packs = true;

  float constant = 0.17F;

  template <polylbm::real_or_pack Real>
  POLYLBM_HOST_DEVICE Real rates(const polylbm::cell_state<Real>& cell) const {
    using polylbm::math::sqrt;
    const Real time = 1 / polylbm::rate_for(cell.viscosity);
    const Real stress = sqrt(2 * dot(cell.stress, cell.stress)) / cell.density;
    return 2 / (time + sqrt(time * time + 18 * constant * constant * stress));
  }
};
