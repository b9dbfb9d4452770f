#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/physics/collision/policy.hpp>

#include <cmath>
#include <stdexcept>

// Refuses a flow that has become too fast for its precision.

namespace polylbm::detail {

template <population_view View>
struct squared_speed {
  lattice_view<View> lattice;

  POLYLBM_HOST_DEVICE double operator()(cell at) const {
    if (lattice.walls.is_wall(at)) return 0;
    const vec<double> velocity = fluid_cell<View>(lattice, at).state().velocity;
    return dot(velocity, velocity);
  }
};

/// Rounding grows with the speed. It heats a thermal fluid, and unless it is random it swallows a weak force.
template <backend Backend, population_view View>
void check_resolution(Backend backend, const domain& parts, const lattice_view<View>& lattice) {
  using P = typename View::precision_type;
  const double spacing = format_of<P>.spacing;
  const double density = lattice.populations.reference_density();
  const double force = length_of(lattice.forces.applied_everywhere);
  if (lattice.kT == 0 && (force == 0 || rounds_at_random<P>)) return;

  // Rounding adds heating × (spacing × speed)²/ω(2 − ω) to the variance of the velocity.
  const double heating = keeps_moments<View> ? 0.15 : 0.015;
  // A force below this many last digits of the momentum may be lost. Populations are smaller, so theirs are
  // finer.
  const double least_force = keeps_moments<View> ? 2 : 0.25;
  const double rate = rate_for(lattice.viscosity);
  const double allowed = lattice.kT > 0
                             ? std::sqrt(0.05 / heating * lattice.kT / density * rate * (2 - rate)) / spacing
                             : force / (least_force * density * spacing);
  if (allowed >= 1) return;
  const double speed =
      std::sqrt(parts.total(backend, parts.whole(), 0.0, squared_speed<View>{lattice}, greater_of{}));
  if (speed <= allowed) return;
  fail<std::runtime_error>(
      "the flow has reached a speed of ", text_to(2, speed), "; above ", text_to(2, allowed),
      lattice.kT > 0 ? ", rounding adds heat to a kT of " : ", rounding swallows a force of ",
      lattice.kT > 0 ? lattice.kT : force, wider_precision);
}

}  // namespace polylbm::detail
