#pragma once

// Where the Lees-Edwards plane lies, and how the images of the box across it are shifted.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/matrix.hpp>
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

/// The box's lowest and highest row along the normal, with 0 and 1 as their coordinates.
POLYLBM_HOST_DEVICE inline box rows_at_plane(const box& whole, int normal) {
  return {whole.lower, replaced(whole.upper, normal, 2)};
}

/// The cells of those rows that lie in a part of the box.
inline box faces_of(const box& whole, const box& part, int normal) {
  return {replaced(part.lower, normal, part.lower[normal] == 0 ? 0 : 1),
          replaced(part.upper, normal, part.upper[normal] == whole.upper[normal] ? 2 : 1)};
}

/// The two cells that a step across the plane leads to, from a cell of those rows.
struct cells_across {
  vec<cell, 2> cells;
  vec<double, 2> shares;

  POLYLBM_HOST_DEVICE cells_across(const box& rows, const shear_plane& plane, double offset, cell at,
                                   cell step) {
    const int length = rows.size()[plane.flow];
    const row_shift shift(-step[plane.normal] * offset, length);
    const cell ahead = neighbour(rows, at, step);
    const int moved = ahead[plane.flow] + shift.cells;
    cells[0] = replaced(ahead, plane.flow, moved < length ? moved : moved - length);
    cells[1] = neighbour(rows, cells[0], replaced({}, plane.flow, 1));
    shares = {1 - shift.fraction, shift.fraction};
  }
};

/// A point, in the image of the box that lies `image` boxes away along the shear's normal.
struct image_point {
  vec<double> lever;
  double image;
};

/// How the box repeats at one time.
struct periodic_images {
  vec<double> sides;
  int normal;  ///< of the shear plane; it is −1 without shear
  int flow;
  double offset;     ///< within one period
  double turns;      ///< the whole periods that the shear's own offset has beyond that
  vec<double> jump;  ///< the velocity of the next image along the normal

  POLYLBM_HOST_DEVICE static periodic_images of(extents cells) {
    return {to_vec<double>(box(cells).upper), -1, 0, 0, 0, {}};
  }

  POLYLBM_HOST_DEVICE static periodic_images of(extents cells, const shear_plane& plane,
                                                const shear_state& now) {
    const double length = cells[plane.flow];
    const double turns = std::floor(now.offset / length);
    return {of(cells).sides, plane.normal,
            plane.flow,      now.offset - length * turns,
            turns,           along_axis(plane.flow, now.velocity)};
  }

  /// From a point to its image in the next box along the normal.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> across() const {
    return along_axis(normal, part_along(normal, sides)) + along_axis(flow, offset);
  }

  /// The shortest image of the way between two points of the box.
  [[nodiscard]] POLYLBM_HOST_DEVICE image_point nearest(const vec<double>& way) const {
    const auto periods = [](double length, double side) {
      return length > 1.5 * side    ? -2
             : length > side / 2    ? -1
             : length < -1.5 * side ? 2
             : length < -side / 2   ? 1
                                    : 0;
    };
    const double image = normal < 0 ? 0 : periods(part_along(normal, way), part_along(normal, sides));
    const vec<double> moved = way + image * across();
    return {generate<vec<double>>([&](int a) { return moved[a] + sides[a] * periods(moved[a], sides[a]); }),
            image};
  }
};

}  // namespace polylbm::detail
