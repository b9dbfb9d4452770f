#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/lb/forces.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/shear.hpp>
#include <polylbm/storage/view.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// All that a fluid's quantities are made from, at either level.
template <population_view View>
struct lattice_view {
  View populations;
  force_views<real_of<View>> forces{};
  wall_map walls{};
  field_view<real_of<View>, 3> velocity{};  ///< the caller's copy, which setters keep fresh
  double viscosity = 0;
  double kT = 0;
  step_clock clock{};
  shear_view shear{};
};

template <std::floating_point Real, population_view View>
POLYLBM_HOST_DEVICE conditions<Real> conditions_of(const lattice_view<View>& lattice, std::uint64_t step) {
  return {static_cast<Real>(lattice.viscosity), static_cast<Real>(lattice.populations.reference_density()),
          static_cast<Real>(lattice.kT), step};
}

template <population_view View>
POLYLBM_HOST_DEVICE shear_state shear_of(const lattice_view<View>& lattice) {
  return lattice.shear.schedule.at(lattice.clock.step());
}

}  // namespace polylbm::detail
