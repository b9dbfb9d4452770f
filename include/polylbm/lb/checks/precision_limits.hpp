#pragma once

// Refuses what a precision would get wrong in silence. The factors come from `./run compare`, and lie where the
// error passes about 1 %, or 5 % of the temperature.

#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>

#include <string_view>

namespace polylbm::detail {

inline constexpr const char* wider_precision = "; use a wider precision";

/// Below this momentum density, the populations' last digit shows in the flow.
template <precision P>
inline constexpr double least_momentum = 2000 * format_of<P>.finest;

template <precision P>
double least_speed(double density) {
  return least_momentum<P> / density;
}

POLYLBM_OUT_OF_LINE inline void require_at_least(std::string_view name, double size, double least) {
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

/// A momentum is several times the populations' deviations, and must fit at any stable speed.
template <precision P>
void require_room_for_moments(double density) {
  if (density > format_of<P>.largest) {
    fail("density is ", density, "; as moments, this precision holds no more than ",
         text_to(3, format_of<P>.largest), "; choose a larger unit of mass");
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

}  // namespace polylbm::detail
