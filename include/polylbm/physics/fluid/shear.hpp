#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <optional>

// Lees-Edwards shear. The image of the box above it along the normal is displaced by `offset` along the flow
// axis, and moves with `velocity`. The time t is the number of steps since the shear was set. Step k uses the
// values at t = k, and those are what the fluid reports after it.

namespace polylbm {

struct shear_axes {
  axis flow = axis::x;
  axis normal = axis::y;
};

/// As a protocol, it holds both values until they are set again.
struct shear_state {
  double offset = 0;
  double velocity = 0;
};

/// offset(t) = offset + velocity·t. An offset that is left out continues from the present one.
struct steady_shear {
  double velocity = 0;
  std::optional<double> offset{};
};

/// offset(t) = offset + amplitude·sin(2πt/period), and the velocity is its derivative.
struct oscillating_shear {
  double amplitude = 0;
  double period = 0;
  std::optional<double> offset{};
};

/// One of the three above, or a function from the time to a `shear_state`.
template <class Protocol>
concept shear_protocol = std::same_as<Protocol, shear_state> || std::same_as<Protocol, steady_shear> ||
                         std::same_as<Protocol, oscillating_shear> || requires(Protocol& function) {
                           { function(1.0) } -> std::same_as<shear_state>;
                         };

namespace detail {

/// The axes as indices.
struct shear_plane {
  int flow = 0;
  int normal = 1;

  friend bool operator==(const shear_plane&, const shear_plane&) = default;
};

template <stencil S>
shear_plane checked_plane(shear_axes axes) {
  const shear_plane indices{index_of(axes.flow), index_of(axes.normal)};
  if (indices.flow == indices.normal || indices.flow >= dimensions<S> || indices.normal >= dimensions<S>) {
    fail("the shear's flow axis is ", "xyz"[indices.flow], " and its normal ", "xyz"[indices.normal],
         "; they must be two different axes of the ", dimensions<S>, "D stencil");
  }
  return indices;
}

/// Every protocol that a kernel can follow by itself.
struct shear_schedule {
  std::uint64_t first_step = 0;
  shear_state start{};
  double drift = 0;
  double amplitude = 0;
  double period = 1;

  [[nodiscard]] POLYLBM_HOST_DEVICE shear_state at(std::uint64_t step) const {
    const auto time = static_cast<double>(step - first_step);
    shear_state state{start.offset + drift * time, start.velocity};
    if (amplitude != 0) {
      constexpr double turn = 2 * std::numbers::pi;
      const double phase = turn * (time / period - std::floor(time / period));
      state.offset += amplitude * std::sin(phase);
      state.velocity += amplitude * turn / period * std::cos(phase);
    }
    return state;
  }
};

/// The shear as kernels see it. The default is a plain periodic box.
struct shear_view {
  shear_plane plane{};
  shear_schedule schedule{};
};

/// A whole number as a cell of a periodic row, and the number of periods that it lies away.
struct periodic_index {
  int index;
  double image;
};

POLYLBM_HOST_DEVICE inline periodic_index fold(double whole, int length) {
  if (whole >= 0 && whole < length) return {static_cast<int>(whole), 0};
  const double image = std::floor(whole / length);
  const double rest = whole - image * length;
  return {rest >= 0 && rest < length ? static_cast<int>(rest) : 0,
          image};  // beyond 2⁵³ no cell is the right one
}

/// A shift along a periodic row. Both parts come from one number, so a shift just below a whole one is no
/// exception.
struct row_shift {
  int cells;
  double fraction;

  POLYLBM_HOST_DEVICE row_shift(double shift, int length)
      : cells(fold(std::floor(shift), length).index), fraction(shift - std::floor(shift)) {}

  /// From the values `cells` away and one further.
  template <std::floating_point Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE Real between(Real near, Real far) const {
    return near + static_cast<Real>(fraction) * (far - near);
  }
};

}  // namespace detail
}  // namespace polylbm
