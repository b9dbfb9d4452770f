#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>

namespace polylbm {
namespace detail {

/// The coefficient of w_i ρ u_a² that the textbook equilibrium lacks.
///
/// With H_a = c_a² − 1/3, a Maxwellian has ⟨H_x H_y⟩ = 0 to second order in u, but the textbook polynomial
/// gives (9/2) h ρ u_z², h = Σ w H_x H_y H_z. The ghost modes e_z = H_x H_y − (9/2) h H_z, and likewise e_x and
/// e_y, cancel that without touching lower moments. h vanishes on D3Q27; on D3Q15 the three modes coincide and
/// cannot.
template <stencil S>
constexpr double ghost_coefficient(int direction, int a) {
  const double h = weight_moment<S>({2, 2, 2}) - 1.0 / 27;
  const double norm = 4.0 / 81 - 4.5 * h * h;  // ⟨e_a e_a⟩
  const double overlap = h / 3;                // ⟨e_a e_b⟩
  if (dimensions<S> < 3 || negligible(norm - overlap)) return 0;

  const cell c = listed_velocity<S>(direction);
  const auto hermite = [&](int b) { return c[b % 3] * c[b % 3] - 1.0 / 3; };
  const auto mode = [&](int b) { return hermite(b + 1) * hermite(b + 2) - 4.5 * h * hermite(b); };
  const double shared = overlap / (norm + 2 * overlap) * (mode(0) + mode(1) + mode(2));
  const double coefficient = -4.5 * h * (mode(a) - shared) / (norm - overlap);
  return negligible(coefficient) ? 0 : coefficient;
}

template <stencil S>
struct ghost_table {
  double coefficient[directions<S>][3]{};

  constexpr ghost_table() {
    for (int i = 0; i < directions<S>; ++i) {
      for (int a = 0; a < 3; ++a) coefficient[i][a] = ghost_coefficient<S>(i, a);
    }
  }
};

/// The distribution w_i [m + 3 c·j + (9/2)(cc − 1/3):M + ghosts] with the moments m, j and M.
template <stencil S, real_or_pack Real>
struct expansion {
  Real zeroth;
  vec<Real> first;
  tensor<Real> second;
  vec<Real> squares;  ///< ρ u_a², which the ghost modes multiply

  // Each weight goes into the coefficients, where directions of one kind share the products.

  /// The part that direction i shares with its opposite.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real even(int i) const {
    const cell c = velocity_of<S>(i);
    const double w = weight_of<S>(i);
    sparse_sum<Real> traced;
    unrolled<dimensions<S>>([&](int a) { traced.add(1, second(a, a)); });
    sparse_sum<Real> sum;
    sum.add(w, zeroth - Real{1.5} * traced.value);
    unrolled<dimensions<S>>([&](int a) {
      sum.add(4.5 * w * c[a] * c[a], second(a, a));
      sum.add(w * constants<ghost_table<S>>().coefficient[i][a], squares[a]);
    });
    sum.add(9 * w * c.x * c.y, second(0, 1));
    sum.add(9 * w * c.x * c.z, second(0, 2));
    sum.add(9 * w * c.y * c.z, second(1, 2));
    return sum.value;
  }

  /// The part that changes sign with the direction.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real odd(int i) const {
    return project(velocity_of<S>(i), static_cast<Real>(3 * weight_of<S>(i)) * first);
  }
};

template <real_or_pack Real>
POLYLBM_HOST_DEVICE vec<Real> elementwise_product(const vec<Real>& a, const vec<Real>& b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}

/// f_i^eq(ρ, u) − w_i ρ₀, given ρ and ρ − ρ₀.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE distribution<S, Real> equilibrium_deviations(Real density, Real excess,
                                                                 const vec<Real>& velocity) {
  const vec<Real> momentum = density * velocity;
  const expansion<S, Real> terms{excess, momentum, symmetric_product(velocity, Real{0.5} * momentum),
                                 elementwise_product(velocity, momentum)};
  return generate<distribution<S, Real>>([&](int i) { return terms.even(i) + terms.odd(i); });
}

POLYLBM_HOST_DEVICE inline bool within_dimensions(const vec<double>& vector, int dimensions) {
  return (dimensions > 1 || vector[1] == 0) && (dimensions > 2 || vector[2] == 0);
}

/// A force or velocity must be finite, and have no part along an axis that the stencil lacks.
template <std::floating_point Real>
POLYLBM_OUT_OF_LINE void require_vector(text_part name, const vec<double>& vector, int dimensions) {
  require_finite<Real>(name, vector);
  if (!within_dimensions(vector, dimensions))
    fail(name, " is ", vector, "; with a ", dimensions, "D stencil its other components must be 0");
}

}  // namespace detail

/// The equilibrium populations of a density and a velocity. They match the moments of the Maxwellian to second
/// order in u, which on D3Q19 differs from the textbook polynomial (Bauer and Rüde, arXiv:1803.04937).
template <stencil S>
Eigen::Matrix<double, directions<S>, 1> equilibrium(double density, const vector3& velocity) {
  detail::require_positive("density", density);
  detail::require_vector<double>("velocity", velocity, dimensions<S>);
  return detail::to_result(detail::equilibrium_deviations<S, double>(density, density, velocity));
}

}  // namespace polylbm
