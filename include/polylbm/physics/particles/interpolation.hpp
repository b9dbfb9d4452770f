#pragma once

#include <polylbm/core/config.hpp>

#include <cmath>

namespace polylbm {

/// How a point is shared among the cells around it.
enum class interpolation {
  trilinear,   ///< 8 cells
  three_point  ///< 27 cells (Roma, Peskin and Berger, 1999); a particle's mobility then varies less over a
               ///< cell
};

namespace detail {

constexpr int width_of(interpolation kernel) { return kernel == interpolation::trilinear ? 2 : 3; }

struct row_share {
  double row;
  double weight;
};

/// One of the `width` rows that a coordinate is shared among, along one axis. At a distance r from a row's
/// centre the linear weight is 1 − r. The three-point weight is (1 + √(1 − 3r²))/3 up to r = 1/2, and then (5 −
/// 3r − √(1 − 3(1 − r)²))/6.
POLYLBM_HOST_DEVICE inline row_share share_of(int width, double coordinate, int digit) {
  if (width == 2) {
    const double below = std::floor(coordinate - 0.5);
    const double beyond = coordinate - 0.5 - below;
    return {below + digit, digit == 0 ? 1 - beyond : beyond};
  }
  const double own = std::floor(coordinate);
  const double off_centre = coordinate - own - 0.5;
  const double root = std::sqrt(1 - 3 * off_centre * off_centre);
  return {own + digit - 1, digit == 1 ? (1 + root) / 3 : (2 + 3 * (digit - 1) * off_centre - root) / 6};
}

}  // namespace detail

}  // namespace polylbm
