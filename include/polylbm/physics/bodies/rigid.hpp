#pragma once

// A rigid body that the fluid bounces from (Ladd, 1994; Nguyen and Ladd, 2002).

#include <polylbm/core/config.hpp>
#include <polylbm/core/matrix.hpp>
#include <polylbm/core/vec.hpp>

#include <cmath>
#include <concepts>

namespace polylbm::detail {

/// A velocity and then an angular velocity, or a force and then a torque.
using vec6 = vec<double, 6>;
using symmetric6 = symmetric<double, 6>;

template <std::floating_point Real>
POLYLBM_HOST_DEVICE vec<Real, 6> joined(const vec<Real>& linear, const vec<Real>& angular) {
  return {linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]};
}

POLYLBM_HOST_DEVICE inline vec<double> linear_part(const vec6& both) { return {both[0], both[1], both[2]}; }
POLYLBM_HOST_DEVICE inline vec<double> angular_part(const vec6& both) { return {both[3], both[4], both[5]}; }

/// g = (c, r × c). A force c at the lever r is the load g, and a motion V has the speed g·V along c there.
template <std::floating_point Real>
POLYLBM_HOST_DEVICE vec<Real, 6> arm_of(const vec<Real>& direction, const vec<Real>& lever) {
  return joined(direction, cross(lever, direction));
}

POLYLBM_HOST_DEVICE inline vec<double> velocity_at(const vec6& motion, const vec<double>& lever) {
  return linear_part(motion) + cross(angular_part(motion), lever);
}

/// A unit quaternion, with its real part first.
struct rotation : vec<double, 4> {
  POLYLBM_HOST_DEVICE vec<double> operator()(const vec<double>& vector) const {
    const vec<double> turned = 2.0 * cross(imaginary(), vector);
    return vector + elements[0] * turned + cross(imaginary(), turned);
  }

  /// Followed by a turn about a vector, through an angle of its length.
  [[nodiscard]] POLYLBM_HOST_DEVICE rotation then(const vec<double>& turn) const {
    const double angle = length_of(turn);
    if (angle == 0) return *this;
    const double real = std::cos(angle / 2);
    const vec<double> axis = std::sin(angle / 2) / angle * turn;
    const vec<double> rest = real * imaginary() + elements[0] * axis + cross(axis, imaginary());
    const rotation product{{real * elements[0] - dot(axis, imaginary()), rest[0], rest[1], rest[2]}};
    return 1 / std::sqrt(dot(product, product)) * product;
  }

  /// The tensor that has these values along the turned axes.
  [[nodiscard]] POLYLBM_HOST_DEVICE symmetric3 of_diagonal(const vec<double>& values) const {
    // Only the differences are turned, so that a sphere's tensor has no rounding.
    const vec<double> second = (*this)({0, 1, 0});
    const vec<double> third = (*this)({0, 0, 1});
    return axial(second, values[1], values[0]) + (values[2] - values[0]) * outer(third, third);
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> imaginary() const {
    return {elements[1], elements[2], elements[3]};
  }
};

/// The inertia of a solid ellipsoid. A disc has 0 as its third radius.
POLYLBM_HOST_DEVICE inline symmetric3 inertia_of(double mass, const vec<double>& radii, const rotation& turn) {
  const double scale = mass / (radii[2] == 0 ? 4 : 5);
  return turn.of_diagonal(
      generate<vec<double>>([&](int a) { return scale * (dot(radii, radii) - radii[a] * radii[a]); }));
}

POLYLBM_HOST_DEVICE inline symmetric6 mass_matrix(double mass, const symmetric3& inertia) {
  return symmetric6::of([&](int row, int column) {
    return column >= 3 ? inertia(row - 3, column - 3) : row == column ? mass : 0;
  });
}

/// A squirmer's surface slips by B₁ sin ϑ + B₂ sin ϑ cos ϑ, towards its rear (Lighthill, 1952; Blake, 1971).
POLYLBM_HOST_DEVICE inline vec<double> squirming(double b1, double b2, const vec<double>& heading,
                                                 const vec<double>& normal) {
  const double cosine = dot(heading, normal);
  return (b1 + b2 * cosine) * (cosine * normal - heading);
}

/// What a body gets from the fluid in a step is linear in the motion V that its links bounce with.
///
/// A link that brings f returns f − 6wρ (g·V + s) + wm, where s is the speed of any slip along it. With m the
/// links give back all the mass that they take, so a body that lacks links near a contact pumps none.
template <std::floating_point Real>
struct drag_sums {
  vec<Real, 6> load;           ///< on the body if V and m were 0
  symmetric<Real, 6> squares;  ///< Σ w g gᵀ
  vec<Real, 6> arms;           ///< Σ w g
  Real weight;                 ///< Σ w
  Real mass;                   ///< what the body has taken if V is 0, over the first density's in each cell
  Real arriving;               ///< Σ f, over the first density's
  Real cells;                  ///< that the body covers

  /// `pushed` is 6wρs, and `share` the part of the link that meets the body.
  POLYLBM_HOST_DEVICE void add_link(const vec<Real, 6>& arm, Real w, Real sent, Real pushed, Real share) {
    add_exchange(share * (2 * sent - pushed) * arm, share * pushed);
    const vec<Real, 6> weighted = share * w * arm;
    squares =
        squares + symmetric<Real, 6>::of([&](int row, int column) { return weighted[row] * arm[column]; });
    arms = arms + weighted;
    weight += share * w;
    arriving += share * sent;
  }

  POLYLBM_HOST_DEVICE void add_exchange(const vec<Real, 6>& given, Real taken) {
    load = load + given;
    mass += taken;
  }
};

/// The fluid's load on a body is `at_rest` − Z V.
struct fluid_drag {
  vec6 at_rest;
  symmetric6 friction;  ///< Z

  POLYLBM_HOST_DEVICE static fluid_drag of(const drag_sums<double>& sums, double density) {
    if (sums.weight == 0) return {sums.load, {}};
    const vec6 mean_arm = 1 / sums.weight * sums.arms;
    return {sums.load + sums.mass * mean_arm, 6 * density * (sums.squares - outer(sums.arms, mean_arm))};
  }

  POLYLBM_HOST_DEVICE vec6 operator()(const vec6& motion) const { return at_rest - friction(motion); }
};

/// The m of a body that has links.
POLYLBM_HOST_DEVICE inline double returned_mass(const drag_sums<double>& sums, double density,
                                                const vec6& motion) {
  return (sums.mass + 6 * density * dot(sums.arms, motion)) / sums.weight;
}

/// The links bounce with the mean of the motions before and after the step. Of all weights only that one keeps
/// the thermal energy, and it is stable for any mass. A load L then adds (2M + Z)⁻¹ L to that mean.
POLYLBM_HOST_DEVICE inline symmetric6 response_of(const symmetric6& mass, const fluid_drag& drag) {
  return inverse_of(2.0 * mass + drag.friction);
}

}  // namespace polylbm::detail
