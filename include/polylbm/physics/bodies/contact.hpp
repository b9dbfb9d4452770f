#pragma once

// What acts across a gap that is too thin for the lattice.

#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/matrix.hpp>
#include <polylbm/core/vec.hpp>

#include <cmath>
#include <numbers>

namespace polylbm::detail {

/// The lattice resolves the flow in wider gaps than these.
inline constexpr double squeezing_range = 2.0 / 3;
inline constexpr double sliding_range = 0.5;

/// In radii: lubrication grows no further in thinner gaps.
inline constexpr double thinnest_film = 0.002;

struct gap_friction {
  double squeezing = 0;
  double sliding = 0;
};

/// The leading terms of lubrication, less their values where the lattice takes over (Nguyen and Ladd, 2002).
/// The curvatures are those of the two surfaces, and η is the dynamic viscosity.
POLYLBM_HOST_DEVICE inline gap_friction lubrication(int dimensions, double eta, double curvature,
                                                    double other_curvature, double gap) {
  using std::numbers::pi;
  const double radius = 1 / (curvature + other_curvature);
  const auto missing = [&](double range, auto law) { return gap < range ? law(gap) - law(range) : 0; };
  if (dimensions == 2) {
    const auto root = [&](double h) { return std::sqrt(radius / h); };
    const double scale = std::numbers::sqrt2 * pi * eta;
    return {3 * scale * missing(squeezing_range, [&](double h) { return radius / h * root(h); }),
            scale * missing(sliding_range, root)};
  }
  const double likeness = curvature * other_curvature * radius * radius;
  const double scale = 6 * pi * eta * radius;
  return {scale * missing(squeezing_range, [&](double h) { return radius / h; }),
          scale * 4 / 15 * (2 - 3 * likeness) * missing(sliding_range, [](double h) { return -std::log(h); })};
}

/// F = kr (r/h − 1) in gaps h below the range r, which goes on along its tangent below r/10.
struct repulsion {
  double force = 0;
  double stiffness = 0;  ///< −dF/dh

  POLYLBM_HOST_DEVICE static repulsion of(double k, double range, double gap) {
    if (!(gap < range) || range == 0) return {};
    const double h = math::max(gap, range / 10);
    const double slope = k * range * range / (h * h);
    return {k * range * (range / h - 1) + slope * math::min(h - gap, range), slope};
  }
};

/// The first of two gets the force `push` − `friction` u, where u is its surface's velocity against the
/// other's.
struct contact_law {
  vec<double> push;
  symmetric3 friction;

  /// The repulsion is taken at the step's end, where its stiffness acts as a friction. `noise` has unit
  /// variance, and gets 2kT times the lubrication's friction.
  POLYLBM_HOST_DEVICE static contact_law of(const vec<double>& normal, const gap_friction& film,
                                            const repulsion& apart, double kT, const vec<double>& noise) {
    const symmetric3 amplitude =
        axial(normal, std::sqrt(2 * kT * film.squeezing), std::sqrt(2 * kT * film.sliding));
    return {amplitude(noise) - apart.force * normal,
            axial(normal, film.squeezing + apart.stiffness, film.sliding)};
  }
};

}  // namespace polylbm::detail
