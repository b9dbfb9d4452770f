#pragma once

#include <polylbm/polylbm.hpp>

/// Rabinowitsch's model of a polymer solution: ν = ν₀ / (1 + (σ / half_stress)²) at a shear stress σ.
struct shear_thinning {
  static constexpr bool takes_packs = true;

  float half_stress = 1;

  template <polylbm::real_or_pack Real>
  POLYLBM_HOST_DEVICE polylbm::two_rates<Real> rates(const polylbm::cell_state<Real>& cell) const {
    const Real load = dot(cell.stress, cell.stress) / (2 * half_stress * half_stress);
    Real viscosity = cell.viscosity;
    // σ is the cell's stress times 1 − rate/2, so it depends on the viscosity in turn.
    polylbm::unrolled<8>([&](int /*round*/) {
      const Real share = 1 - polylbm::rate_for(viscosity) / 2;
      viscosity = cell.viscosity / (1 + load * share * share);
    });
    // This odd rate keeps a wall halfway between two cells, as `trt` does.
    return {polylbm::rate_for(viscosity), 16 * viscosity / (1 + 8 * viscosity)};
  }
};
