#pragma once

// The shapes that have a value for each cell.

#include <polylbm/core/errors.hpp>
#include <polylbm/geometry/forms/form.hpp>
#include <polylbm/geometry/shapes.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace polylbm::detail {

/// The cells that an array of samples covers.
POLYLBM_OUT_OF_LINE inline box sampled_cells(std::string_view name, std::size_t count,
                                             const std::optional<extents>& given, cell offset,
                                             const box& whole) {
  const extents size = given.value_or(whole.size());
  for (int a = 0; a < 3; ++a) {
    if (size[a] < 1 || size[a] > whole.size()[a])
      fail(name, " has ", size, " cells; each side must be from 1 to the box's, ", whole.size());
    if (std::abs(1.0 * offset[a]) > largest_coordinate)
      fail("the offset of ", name, " is ", offset, "; it must be within ±", largest_coordinate);
  }
  const box region = moved(box(size), offset);
  if (static_cast<std::int64_t>(count) != region.volume())
    fail(name, " has ", count, " values; ", size, " cells need ", region.volume());
  return region;
}

inline bounds bounds_of(const box& region) {
  return bounds::between(to_vec<double>(region.lower), to_vec<double>(region.upper), true);
}

inline cell cell_holding(const vec<double>& point) {
  return {static_cast<int>(std::floor(point[0])), static_cast<int>(std::floor(point[1])),
          static_cast<int>(std::floor(point[2]))};
}

inline auto form_of(const voxel_mask& solid, const box_part& part) {
  const box region =
      sampled_cells("the voxel mask", solid.voxels.size(), solid.cells, solid.offset, part.whole);
  bounds known = bounds_of(region);
  known.has_voxels = true;
  return form{known, [solid, region](const vec<double>& point) {
                const cell at = cell_holding(point);
                return region.contains(at) && solid.voxels[index_in(solid.order, region, at)] != 0;
              }};
}

/// Catmull and Rom's cubic through samples at the centres of a row's cells, which go on straight past its ends.
template <std::invocable<int> Sample>
double cubic_through(const Sample& sample, int lower, int upper, double position) {
  const int before = static_cast<int>(std::floor(position - 0.5));
  const double t = position - 0.5 - before;
  const auto extended = [&](int k) -> double {
    const int end = std::clamp(k, lower, upper - 1);
    return k == end || upper - lower == 1
               ? sample(end)
               : sample(end) + std::abs(k - end) * (sample(end) - sample(k < end ? end + 1 : end - 1));
  };
  if (t == 0) return extended(before);
  const double weights[4] = {t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2, t * (t * (4 - 3 * t) + 1),
                             t * t * (t - 1)};
  double sum = 0;
  for (int k = 0; k < 4; ++k) sum += weights[k] / 2 * extended(before - 1 + k);
  return sum;
}

/// Interpolates along the axes from `a` on. Linear interpolation would shrink a sphere of radius 4 by 1 %.
POLYLBM_OUT_OF_LINE inline double distance_at(const sampled_distance& solid, const box& region,
                                              const vec<double>& point, int a = 0, cell at = {}) {
  if (a == 3) return solid.values[index_in(solid.order, region, at)];
  return cubic_through([&](int k) { return distance_at(solid, region, point, a + 1, replaced(at, a, k)); },
                       region.lower[a], region.upper[a], point[a]);
}

inline auto form_of(const sampled_distance& solid, const box_part& part) {
  const box region =
      sampled_cells("the sampled distance", solid.values.size(), solid.cells, solid.offset, part.whole);
  for (std::size_t k = 0; k < solid.values.size(); ++k) {
    if (!std::isfinite(solid.values[k]))
      fail("value ", k, " of the sampled distance is ", solid.values[k], "; it must be finite");
  }
  return form{bounds_of(region), [solid, region](const vec<double>& point) {
                return region.contains(cell_holding(point)) && distance_at(solid, region, point) < 0;
              }};
}

}  // namespace polylbm::detail
