#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/ek/species/view.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/physics/ions/link_law.hpp>

namespace polylbm::detail {

/// What one species presses on a closed cell with: the friction force of each link that the cell closes, as if
/// it were open and the cell empty. That is −kT n from the ions' pressure, and the field's force on the half of
/// the link that holds ions. With the open links' force on the fluid, it balances the field's on all ions.
template <any_link_law Law>
struct osmotic_load {
  using Real = law_real<Law>;

  Law law;
  species_view<Real> species;
  double kT;

  POLYLBM_HOST_DEVICE vec<double> operator()(patch_cell here) const {
    vec<double> force{};
    if (!species.closed(here.at)) return force;
    const link_end<Real> own = species.end(here.at);
    for (int k = 0; k < law_links<Law>; ++k) {
      for (const int sign : {1, -1}) {
        const cell step = sign > 0 ? law_step<Law>(k) : -law_step<Law>(k);
        const cell there = species.next(here.at, step);
        if (species.closed(there)) continue;
        force = force + kT * law.osmotic_push(k, step, species.mover, own.potential, species.end(there)) *
                            to_vec<double>(step);
      }
    }
    return force;
  }
};

}  // namespace polylbm::detail
