#pragma once

// Where the Lees-Edwards plane lies, and how the images of the box across it are shifted.

#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/shear.hpp>

#include <cmath>
#include <concepts>

namespace polylbm::detail {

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

}  // namespace polylbm::detail
