#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/write.hpp>
#include <polylbm/lb/fluid_cell.hpp>

#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace polylbm::detail {

struct symptoms {
  double density;
  vec<double> velocity;
  vec<double> force;
};

/// A cell has blown up when its density is not positive and finite, or its speed is not below that of sound.
template <population_view View>
struct find_blown_up {
  lattice_view<View> lattice;

  POLYLBM_HOST_DEVICE finding<symptoms> operator()(cell at) const {
    if (lattice.walls.is_wall(at)) return {};
    const cell_state<double> state = fluid_cell<View>(lattice, at).state();
    const bool sound = state.density > 0 && state.density <= std::numeric_limits<double>::max() &&
                       dot(state.velocity, state.velocity) < 1.0 / 3;
    if (sound) return {};
    return {flat_index(lattice.populations.cells(), at), {state.density, state.velocity, state.force}};
  }
};

inline std::string likely_cause(const symptoms& seen, double viscosity, double fastest_wall, double steps,
                                double reference_density) {
  constexpr double safe_speed = 0.2;
  constexpr double safe_viscosity = 0.01;
  const double force = std::sqrt(dot(seen.force, seen.force));
  if (fastest_wall > safe_speed) return text("a wall moves at ", fastest_wall, "; keep speeds below about 0.1");
  if (force * steps > safe_speed * reference_density) {
    return text("a force of ", force, " has driven the flow too fast; keep speeds below about 0.1");
  }
  if (viscosity < safe_viscosity && steps > 0) {
    return text("the viscosity, ", viscosity, ", is too low for this flow; use more cells or a slower flow");
  }
  return "a velocity, density or force that was set is too large; keep speeds below about 0.1";
}

template <backend Backend, population_view View>
void check_health(Backend backend, const lattice_view<View>& lattice, double fastest_wall,
                  std::uint64_t steps) {
  const box cells = lattice.populations.cells();
  const auto found = reduce(backend, cells, finding<symptoms>{}, find_blown_up<View>{lattice}, earlier{});
  if (!found) return;
  fail<std::runtime_error>("the fluid has blown up by step ", steps, ": cell ", cell_at(cells, found.index),
                           " has density ", found.value.density, " and velocity ", found.value.velocity,
                           ". Likely cause: ",
                           likely_cause(found.value, lattice.viscosity, fastest_wall,
                                        static_cast<double>(steps), lattice.populations.reference_density()));
}

}  // namespace polylbm::detail
