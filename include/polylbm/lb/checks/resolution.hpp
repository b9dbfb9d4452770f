#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/grid/domain.hpp>

#include <cmath>
#include <stdexcept>
#include <string_view>

// Refuses what a precision would get wrong in silence. The factors come from `./run compare`, and lie where the
// error passes about 1 %, or 5 % of the temperature.

namespace polylbm::detail {

inline constexpr const char* wider_precision = "; use a wider precision";

/// Below this momentum density, the populations' last digit shows in the flow.
template <precision P>
inline constexpr double least_momentum = 2000 * format_of<P>.finest;

template <precision P>
double least_speed(double density) {
  return least_momentum<P> / density;
}

inline void require_at_least(std::string_view name, double size, double least) {
  if (size != 0 && size < least)
    fail(name, " is ", size, "; this precision resolves no less than ", text_to(2, least), wider_precision);
}

template <precision P>
void require_resolved_density(double density) {
  require_at_least("density", density, least_momentum<P> / 1e-5);  // so that speeds of 1e-5 are resolved
  if (density / 4 > format_of<P>.largest) {
    fail("density is ", density, "; this precision holds no more than ", text_to(3, 4 * format_of<P>.largest),
         "; choose a larger unit of mass");
  }
}

/// In a channel 30 cells wide, a force drives a hundred times its size.
template <precision P>
void require_resolved_force(const vec<double>& force) {
  require_at_least("the size of body_force", length_of(force), least_momentum<P> / 100);
}

template <precision P>
void require_resolved_kT(double kT, double density) {
  require_at_least("kT", kT, least_momentum<P> * least_speed<P>(density));
}

template <population_view View>
struct squared_speed {
  lattice_view<View> lattice;

  POLYLBM_HOST_DEVICE double operator()(cell at) const {
    if (lattice.walls.is_wall(at)) return 0;
    const vec<double> velocity = fluid_cell<View>(lattice, at).state().velocity;
    return dot(velocity, velocity);
  }
};

struct larger {
  POLYLBM_HOST_DEVICE double operator()(double left, double right) const { return left < right ? right : left; }
};

/// Rounding grows with the speed. It heats a thermal fluid, and unless it is random it swallows a weak force.
template <backend Backend, population_view View>
void check_resolution(Backend backend, const domain& parts, const lattice_view<View>& lattice) {
  using P = typename View::precision_type;
  const double spacing = format_of<P>.spacing;
  const double density = lattice.populations.reference_density();
  const double force = length_of(lattice.forces.applied_everywhere);
  if (lattice.kT == 0 && (force == 0 || rounds_at_random<P>)) return;

  // Rounding adds 0.015 (spacing × speed)²/ω(2 − ω) to the variance of the velocity.
  const double rate = rate_for(lattice.viscosity);
  const double allowed = lattice.kT > 0
                             ? std::sqrt(0.05 / 0.015 * lattice.kT / density * rate * (2 - rate)) / spacing
                             : 4 * force / (density * spacing);
  if (allowed >= 1) return;
  const double speed =
      std::sqrt(parts.total(backend, parts.whole(), 0.0, squared_speed<View>{lattice}, larger{}));
  if (speed <= allowed) return;
  fail<std::runtime_error>(
      "the flow has reached a speed of ", text_to(2, speed), "; above ", text_to(2, allowed),
      lattice.kT > 0 ? ", rounding adds heat to a kT of " : ", rounding swallows a force of ",
      lattice.kT > 0 ? lattice.kT : force, wider_precision);
}

}  // namespace polylbm::detail
