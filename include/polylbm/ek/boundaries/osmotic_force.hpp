#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/ek/boundaries/obstacles.hpp>
#include <polylbm/ek/transport/crossings.hpp>
#include <polylbm/geometry/patch.hpp>
#include <polylbm/physics/ions/link_law.hpp>

namespace polylbm::detail {

struct pressed_solid {
  double kT;
  obstacles standing;
  prescribed smooth_values;  ///< none on a staircase
};

/// What one species presses on a closed cell with: the friction force of each link that the cell closes, as if
/// it were open and the cell empty. That is −kT n from the ions' pressure, and the field's force on the half of
/// the link that holds ions. With the open links' force on the fluid, it balances the field's on all ions.
///
/// In the open cells at a smooth solid, it is what the fluid does not get of the force of whole links.
template <any_link_law Law>
struct osmotic_load {
  using Real = law_real<Law>;

  Law law;
  species_view<Real> species;
  pressed_solid solid;

  POLYLBM_HOST_DEVICE vec<double> operator()(patch_cell here) const {
    vec<double> force{};
    const bool is_smooth = solid.smooth_values.each != nullptr;
    if (!species.closed(here.at)) return is_smooth ? withheld(here.at) : force;
    if (is_smooth && solid.smooth_values(here)[1] < 0.5) return force;
    const link_end<Real> own = species.end(here.at);
    for (int k = 0; k < law_links<Law>; ++k) {
      for (const int sign : {1, -1}) {
        const cell step = sign > 0 ? law_step<Law>(k) : -law_step<Law>(k);
        const cell there = species.next(here.at, step);
        if (species.closed(there)) continue;
        force = force + solid.kT * law.osmotic_push(k, step, species.mover, own.potential, species.end(there)) *
                            to_vec<double>(step);
      }
    }
    return force;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> withheld(cell at) const {
    const link_crossings<Law> cross(law, species, at);
    const bool in_fluid = solid.standing.any(at, obstacles::fluid_wall) == 0;
    const auto missed = [&](link_side link) {
      const crossing<Real> found = cross(link);
      return double{found.whole_drift} - (in_fluid ? found.drift : 0);
    };
    return solid.kT * sum_sides<typename Law::links_type>(missed).vector();
  }
};

}  // namespace polylbm::detail
