#pragma once

// Each shape has a `form_of`, which checks it and says which points it holds. All else is made from that.

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/geometry/surface.hpp>

#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

namespace polylbm::detail {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// How far a shape reaches from its centre along each axis.
struct reach {
  vec<double> half_width{unbounded, unbounded, unbounded};
  /// Whether the shape holds a point's nearest image if it holds any, as a convex and symmetric one does.
  vec<bool> nearest_suffices{true, true, true};
};

/// What is known of a shape without asking about points.
struct bounds {
  surface outline{};
  reach extent{};
  bool has_voxels = false;

  /// Of a shape that lies between two corners.
  static bounds between(const vec<double>& lower, const vec<double>& upper, bool nearest_suffices) {
    return {{.centre = 0.5 * (lower + upper)},
            {0.5 * (upper - lower), {nearest_suffices, nearest_suffices, nearest_suffices}}};
  }
};

/// One image of a shape. It may refer to the shape.
template <std::predicate<vec<double>> Holds>
struct form {
  bounds known;
  Holds holds;
};

template <std::predicate<vec<double>> Holds>
form(bounds, Holds) -> form<Holds>;

using point_test = std::function<bool(const vec<double>&)>;
using any_form = form<point_test>;

/// The outline with its periods and the number of its images.
POLYLBM_OUT_OF_LINE inline surface outline_in(extents cells, const bounds& known) {
  constexpr double most_images = 1000;
  surface outline = known.outline;
  double images = 1;
  for (int a = 0; a < 3; ++a) {
    const double half_width = known.extent.half_width[a];
    if (std::isinf(half_width)) continue;
    if (std::abs(outline.centre[a]) > largest_coordinate)
      fail("the shape's center is ", outline.centre, "; it must be within ±", largest_coordinate);
    const double lengths = known.extent.nearest_suffices[a] ? 0 : std::floor(half_width / cells[a] + 0.5);
    images *= 2 * lengths + 1;
    if (images > most_images)
      fail("the shape reaches into ", images, " images of the box; at most ", most_images);
    outline.period[a] = cells[a];
    outline.farthest[a] = static_cast<int>(lengths);
  }
  return outline;
}

inline vec<double> shift_of(cell image, extents cells) {
  return {1.0 * image.x * cells.x, 1.0 * image.y * cells.y, 1.0 * image.z * cells.z};
}

/// The shape with all its images. Where it is unbounded, the part that lies in the box repeats.
template <std::predicate<vec<double>> Holds>
any_form periodic(form<Holds> own, extents cells) {
  const surface outline = outline_in(cells, own.known);
  bounds known = own.known;
  known.extent.nearest_suffices = {true, true, true};
  return {known, [outline, cells, holds = std::move(own.holds)](const vec<double>& point) {
            const auto nearest = generate<vec<double>>([&](int a) {
              const double start = outline.period[a] == 0 ? 0 : outline.centre[a] - 0.5 * cells[a];
              return point[a] - cells[a] * std::floor((point[a] - start) / cells[a]);
            });
            bool found = false;
            in_flat_order(grown(only({}), outline.farthest),
                          [&](cell image) { found = found || holds(nearest + shift_of(image, cells)); });
            return found;
          }};
}

POLYLBM_OUT_OF_LINE inline vec<double> unit_vector(std::string_view name, const vec<double>& vector) {
  require_finite(name, vector);
  const double length = std::hypot(vector[0], vector[1], vector[2]);
  if (length == 0) fail(name, " is ", vector, "; it must not be zero");
  return {vector[0] / length, vector[1] / length, vector[2] / length};
}

}  // namespace polylbm::detail
