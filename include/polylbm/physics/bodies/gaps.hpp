#pragma once

// How far an ellipsoid is from another, and from a cell.

#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/matrix.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/bodies/rigid.hpp>

#include <cmath>

namespace polylbm::detail {

/// An ellipsoid about the origin. A disc is a sphere here, met only in its plane.
struct oval {
  symmetric3 spread;  ///< it has the squares of the radii along the axes
  double product;     ///< of the radii

  POLYLBM_HOST_DEVICE static oval of(const vec<double>& radii, const rotation& turn) {
    return {turn.of_diagonal({radii[0] * radii[0], radii[1] * radii[1], radii[2] * radii[2]}),
            radii[0] * radii[1] * radii[2]};
  }

  /// How far it reaches along a unit vector.
  [[nodiscard]] POLYLBM_HOST_DEVICE double height(const vec<double>& normal) const {
    return std::sqrt(dot(normal, spread(normal)));
  }

  /// The point that has this normal.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> tip(const vec<double>& normal) const {
    return 1 / height(normal) * spread(normal);
  }

  /// The geometric mean of the radii of curvature there.
  [[nodiscard]] POLYLBM_HOST_DEVICE double radius(const vec<double>& normal) const {
    return product / dot(normal, spread(normal));
  }

  /// How the tip moves as the normal turns.
  [[nodiscard]] POLYLBM_HOST_DEVICE symmetric3 bending(const vec<double>& normal) const {
    return 1 / height(normal) * (spread - outer(tip(normal), tip(normal)));
  }
};

struct separation {
  vec<double> normal;  ///< out of the first of the two
  double gap;          ///< negative where they overlap
};

/// The gap is the greatest of n·d − h₁(n) − h₂(n) over the unit vectors n, which Newton's method finds. Each n
/// gives a lower bound, so a step that does not gain is halved.
POLYLBM_HOST_DEVICE inline separation separation_of(const oval& first, const oval& second,
                                                    const vec<double>& apart) {
  const auto along = [&](const vec<double>& normal) {
    return separation{normal, dot(normal, apart) - first.height(normal) - second.height(normal)};
  };
  separation best = along(dot(apart, apart) > 0 ? normalised(apart) : vec<double>{1, 0, 0});
  double stride = 1;
  for (int round = 0; round < 24; ++round) {
    const vec<double> n = best.normal;
    const vec<double> slope = apart - first.tip(n) - second.tip(n) - best.gap * n;
    if (dot(slope, slope) < 1e-14) break;
    const symmetric3 bending = first.bending(n) + second.bending(n) + axial(n, 1, math::max(best.gap, 0.0));
    const separation tried = along(normalised(n + stride * inverse_of(bending)(slope)));
    stride = tried.gap > best.gap ? 1 : stride / 2;
    if (tried.gap > best.gap) best = tried;
  }
  return best;
}

/// The point of a cell that an ellipsoid would touch first if it grew.
struct cell_point {
  vec<double> lever;
  vec<int> face;  ///< ±1 along the axes on which the ellipsoid lies beyond the cell

  /// `form` is the inverse of the ellipsoid's spread, and `centre` the cell's.
  POLYLBM_HOST_DEVICE static cell_point of(const symmetric3& form, const vec<double>& centre) {
    cell_point found{centre, {}};
    for (int round = 0; round < 8; ++round) {
      const vec<double> before = found.lever;
      unrolled<3>([&](int a) {
        const double best = found.lever[a] - form(found.lever)[a] / form(a, a);
        found.face[a] = best < centre[a] - 0.500001 ? -1 : best > centre[a] + 0.500001 ? 1 : 0;
        found.lever[a] = math::max(centre[a] - 0.5, math::min(best, centre[a] + 0.5));
      });
      if (dot(found.lever - before, found.lever - before) < 1e-12) break;
    }
    return found;
  }
};

}  // namespace polylbm::detail
