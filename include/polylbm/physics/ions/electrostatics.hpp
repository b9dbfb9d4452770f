#pragma once

// Poisson's equation ∇·ε(E − ∇φ) = q on the cells' faces, and the stress of its field.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/select.hpp>

#include <cmath>
#include <numbers>

namespace polylbm::detail {

/// The displacement ε(E − ∇φ) out of a cell through this face is conductance·(φ − φ′) + pull.
struct cell_face {
  double conductance = 0;
  double pull = 0;  ///< of the external field
};

/// Two half cells in series, each with its 1/ε, which is 0 in a conductor. That gives the harmonic mean of ε,
/// and puts an electrode's surface on the face. `field` is the external one, along the step.
POLYLBM_HOST_DEVICE inline cell_face face_between(double elastance, double other_elastance, double field) {
  const double length = (elastance == 0 ? 0 : 0.5) + (other_elastance == 0 ? 0 : 0.5);
  if (length == 0) return {};
  const double conductance = 2 / (elastance + other_elastance);
  return {conductance, conductance * length * field};
}

/// The jump of Maxwell's stress across a face, ½(D_n² Δ(1/ε) − E_t² Δε) (Landau and Lifshitz, volume 8, § 15).
POLYLBM_HOST_DEVICE inline double maxwell_pressure(double normal_displacement, double elastance_jump,
                                                   const vec<double>& tangential_field,
                                                   double permittivity_jump) {
  return (normal_displacement * normal_displacement * elastance_jump -
          dot(tangential_field, tangential_field) * permittivity_jump) /
         2;
}

/// The eigenvalue 2 − 2 cos k of the second difference, for wave m of a line. As 4 sin²(k/2) it keeps its
/// digits in long waves.
inline double curvature_of_wave(int m, int cells) {
  return 4 * std::pow(std::sin(std::numbers::pi * m / cells), 2);
}

/// Inverts the 7-point Laplacian wave by wave: 1/(ε Σ_a (2 − 2 cos k_a)), and 0 for the uniform wave.
template <native_real Real>
struct inverse_laplacian {
  vec<const Real*> curvature;
  Real scale;

  POLYLBM_HOST_DEVICE Real operator()(cell wave) const {
    const Real sum = curvature[0][wave.x] + (curvature[1][wave.y] + curvature[2][wave.z]);
    return keep_if(sum > 0, scale / sum);
  }
};

struct complex_number {
  double real = 0;
  double imaginary = 0;

  POLYLBM_HOST_DEVICE static complex_number turn(double angle) { return {std::cos(angle), std::sin(angle)}; }
  [[nodiscard]] POLYLBM_HOST_DEVICE complex_number conjugate() const { return {real, -imaginary}; }

  POLYLBM_HOST_DEVICE friend complex_number operator+(complex_number a, complex_number b) {
    return {a.real + b.real, a.imaginary + b.imaginary};
  }
  POLYLBM_HOST_DEVICE friend complex_number operator*(complex_number a, complex_number b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }
  POLYLBM_HOST_DEVICE friend complex_number operator*(double factor, complex_number b) {
    return {factor * b.real, factor * b.imaginary};
  }
};

/// Under shear, a wave's line of cells across the plane closes on itself with a factor 1 + `twist`. That is the
/// periodic line with two more charges, twist·φ_first in its last cell and twist*·φ_last in its first
/// (Woodbury, 1950). These follow from the periodic potential there, and from that of a unit charge in its
/// `own` cell and in the `next`.
struct seam_charges {
  complex_number in_first;
  complex_number in_last;

  POLYLBM_HOST_DEVICE seam_charges(complex_number twist, complex_number first, complex_number last, double own,
                                   double next) {
    const complex_number rest = complex_number{1} + -next * twist;
    const double size = (twist * twist.conjugate()).real;
    const double per_determinant = 1 / (1 - 2 * next * twist.real + (next - own) * (next + own) * size);
    in_last = per_determinant * twist * (rest.conjugate() * first + own * twist.conjugate() * last);
    in_first = per_determinant * twist.conjugate() * (rest * last + own * twist * first);
  }
};

}  // namespace polylbm::detail
