#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/field/finding.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/fluid_cell.hpp>

#include <cmath>
#include <cstdint>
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
  box whole;

  POLYLBM_HOST_DEVICE finding<symptoms> operator()(cell at) const {
    if (lattice.walls.is_wall(at)) return {};
    const cell_state<double> state = fluid_cell<View>(lattice, at).state();
    const bool sound = state.density > 0 && state.density <= std::numeric_limits<double>::max() &&
                       dot(state.velocity, state.velocity) < 1.0 / 3;
    if (sound) return {};
    return {flat_index(whole, at), {state.density, state.velocity, state.force}};
  }
};

/// The settings of a run that are known to blow a fluid up.
struct run_settings {
  double fastest_wall;
  double fastest_inflow;
  double shear_velocity;
  double viscosity;
  double kT;
  double density;
  std::uint64_t steps;
};

template <on_demand = void>
std::string likely_cause(const symptoms& seen, const run_settings& run) {
  constexpr double safe_speed = 0.2;
  constexpr double safe_viscosity = 0.01;
  constexpr double safe_kT = 2e-3;
  constexpr const char* slower = "; keep speeds below about 0.1";
  const double force = length_of(seen.force);

  if (run.fastest_wall > safe_speed) return text("a wall moves at ", run.fastest_wall, slower);
  if (run.fastest_inflow > safe_speed) return text("an inflow has the speed ", run.fastest_inflow, slower);
  if (std::abs(run.shear_velocity) > 2 * safe_speed)
    return text("the shear's velocity is ", run.shear_velocity, slower);
  if (run.kT > safe_kT * run.density)
    return text("kT is ", run.kT, "; keep it below about 0.001 times the density");
  if (force * static_cast<double>(run.steps) > safe_speed * run.density)
    return text("a force of ", force, " has driven the flow too fast", slower);
  if (run.viscosity < safe_viscosity && run.steps > 0) {
    return text("the viscosity, ", run.viscosity,
                ", is too low for this flow; use more cells or a slower flow");
  }
  return text("a velocity, density or force that was set is too large", slower);
}

template <backend Backend, population_view View>
void check_health(Backend backend, const domain& parts, const lattice_view<View>& lattice,
                  const run_settings& run) {
  const box& cells = parts.whole();
  const auto found =
      parts.total(backend, cells, finding<symptoms>{}, find_blown_up<View>{lattice, cells}, earlier{});
  if (!found) return;
  fail<std::runtime_error>("the fluid has blown up by step ", run.steps, ": cell ", cell_at(cells, found.index),
                           " has density ", found.value.density, " and velocity ", found.value.velocity,
                           ". Likely cause: ", likely_cause(found.value, run));
}

}  // namespace polylbm::detail
