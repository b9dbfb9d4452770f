#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/exact_sum.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/storage/view.hpp>

namespace polylbm::detail {

struct mass_tally {
  exact_sum excess;  ///< over the reference density, and in units of it
  double cells = 0;

  POLYLBM_HOST_DEVICE friend mass_tally operator+(const mass_tally& left, const mass_tally& right) {
    return {left.excess + right.excess, left.cells + right.cells};
  }
};

template <population_view View>
struct tally_mass {
  View populations;
  wall_map walls;

  POLYLBM_HOST_DEVICE mass_tally operator()(cell at) const {
    if (walls.is_wall(at)) return {};
    return {
        exact_sum::of(zeroth_moment(populations.template load<double>(at)) / populations.reference_density()),
        1};
  }
};

/// Measures the fluid's mean density, if a moving wall needs it. Collective.
template <population_view View, backend Backend>
void measure_density(Backend backend, const domain& parts, const lattice_view<View>& lattice,
                     walls<real_of<View>, Backend>& solids, const timeline<Backend>& time) {
  const View& populations = lattice.populations;
  if (!solids.have_moved() || solids.balance().is_measured()) return;
  const mass_tally all =
      parts.total(backend, parts.whole(), mass_tally{}, tally_mass<View>{populations, lattice.walls});
  solids.balance().measure({populations.reference_density() * (1 + all.excess.value() / all.cells), all.cells},
                           time.steps());
}

/// A graph cannot measure, so its walls push with each cell's own density meanwhile.
inline void warn_of_unmeasured_density(const team& ranks, warning_log& warnings) {
  warnings.once(doubt::unmeasured_density, ranks,
                "a graph's moving walls may not conserve mass after densities were written. Call "
                "synchronize() after writing them");
}

}  // namespace polylbm::detail
