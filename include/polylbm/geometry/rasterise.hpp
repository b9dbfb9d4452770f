#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/shapes.hpp>
#include <polylbm/geometry/surface.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>

namespace polylbm {
namespace detail {

/// How far a shape reaches from its centre along each axis; infinity where it is unbounded.
struct reach {
  vec<double> half_width;
  /// A convex shape that is its own mirror image along an axis holds a point's nearest image if it holds any.
  vec<bool> mirrored{true, true, true};
};

/// The cells that `mark` finds in the box or in any of its images. It sets the outline's periods.
POLYLBM_OUT_OF_LINE inline cell_set rasterise_images(
    const box_part& part, surface outline, const reach& extent,
    function_ref<void(cell, std::span<std::uint8_t>, const vec<double>&)> mark) {
  const extents cells = part.whole.size();
  constexpr double most_images = 1000;
  box frame(cells);
  box candidates = frame;
  double images = 1;
  for (int a = 0; a < 3; ++a) {
    const double centre = outline.centre[a];
    const double half_width = extent.half_width[a];
    if (std::isinf(half_width)) continue;
    if (std::abs(centre) > largest_coordinate) {
      fail("the shape's center is ", outline.centre, "; it must be within ±", largest_coordinate);
    }
    frame.lower[a] = static_cast<int>(std::ceil(centre - 0.5 * cells[a] - 0.5));
    frame.upper[a] = frame.lower[a] + cells[a];
    candidates.lower[a] = static_cast<int>(std::max<double>(frame.lower[a], std::floor(centre - half_width)));
    candidates.upper[a] = static_cast<int>(std::min<double>(frame.upper[a], std::ceil(centre + half_width)));
    const double lengths = extent.mirrored[a] ? 0 : std::floor(half_width / cells[a] + 0.5);
    images *= 2 * lengths + 1;
    if (images > most_images)
      fail("the shape reaches into ", images, " images of the box; at most ", most_images);
    outline.period[a] = cells[a];
    outline.farthest[a] = static_cast<int>(lengths);
  }
  const auto in_any_image = [&](cell first, std::span<std::uint8_t> marks) {
    in_flat_order(grown(only({}), outline.farthest), [&](cell image) {
      mark(first, marks, {1.0 * image.x * cells.x, 1.0 * image.y * cells.y, 1.0 * image.z * cells.z});
    });
  };
  return {part, frame, candidates, in_any_image, outline};
}

/// The cells whose centre, or a periodic image of it, satisfies `inside`.
template <std::predicate<vec<double>> Inside>
cell_set rasterise_periodic(const box_part& part, const surface& outline, const reach& extent, Inside inside) {
  return rasterise_images(
      part, outline, extent, [&](cell first, std::span<std::uint8_t> marks, const vec<double>& shift) {
        marking([=](cell at) { return inside(centre_of<double>(at) + shift); })(first, marks);
      });
}

POLYLBM_OUT_OF_LINE inline vec<double> unit_vector(std::string_view name, const vec<double>& vector) {
  require_finite(name, vector);
  const double length = std::hypot(vector[0], vector[1], vector[2]);
  if (length == 0) fail(name, " is ", vector, "; it must not be zero");
  return {vector[0] / length, vector[1] / length, vector[2] / length};
}

inline cell_set rasterise(const plane& solid, const box_part& part) {
  require_finite("the plane's point", solid.point);
  const surface outline{.kind = surface::form::plane,
                        .centre = solid.point,
                        .along = unit_vector("the plane's normal", solid.normal)};
  // The normal as it was given decides, so that it is not rounded.
  const auto behind = [solid](cell at) {
    return dot<vec<double>>(centre_of<double>(at) - vec<double>(solid.point), solid.normal) < 0;
  };
  return {part, part.whole, part.whole, marking(behind), outline};
}

inline cell_set rasterise(const sphere& solid, const box_part& part) {
  require_finite("the sphere's center", solid.center);
  require_non_negative("the sphere's radius", solid.radius);
  const vec<double> centre = solid.center;
  const double radius = solid.radius;
  return rasterise_periodic(
      part, {.kind = surface::form::sphere, .centre = centre, .radius = radius}, {{radius, radius, radius}},
      [=](const vec<double>& point) { return dot(point - centre, point - centre) < radius * radius; });
}

inline cell_set rasterise(const cylinder& solid, const box_part& part) {
  require_finite("the cylinder's center", solid.center);
  require_non_negative("the cylinder's radius", solid.radius);
  if (!(solid.length >= 0)) require_non_negative("the cylinder's length", solid.length);
  const vec<double> along = unit_vector("the cylinder's axis", solid.axis);
  const double half_length = solid.length / 2;

  const surface outline{.kind = surface::form::cylinder,
                        .centre = solid.center,
                        .along = along,
                        .radius = solid.radius,
                        .half_length = half_length};
  reach extent{};
  for (int a = 0; a < 3; ++a) {
    const double cosine = std::abs(along[a]);
    extent.half_width[a] =
        (cosine > 0 ? cosine * half_length : 0) + solid.radius * std::sqrt(1 - cosine * cosine);
    extent.mirrored[a] = cosine == 0 || cosine == 1;
  }
  return rasterise_periodic(part, outline, extent, [&](const vec<double>& point) {
    const double height = dot(point - outline.centre, along);
    const vec<double> radial = point - outline.centre - height * along;
    return -half_length <= height && height < half_length && dot(radial, radial) < solid.radius * solid.radius;
  });
}

inline cell_set rasterise(const cuboid& solid, const box_part& part) {
  require_finite("the cuboid's lower corner", solid.lower);
  require_finite("the cuboid's upper corner", solid.upper);
  const vec<double> lower = solid.lower;
  const vec<double> upper = solid.upper;
  for (int a = 0; a < 3; ++a) {
    if (!(upper[a] > lower[a])) {
      fail("the cuboid's upper corner is ", upper, "; it must lie above the lower one, ", lower,
           ", on each axis");
    }
  }
  const surface outline{
      .kind = surface::form::cuboid, .centre = 0.5 * (lower + upper), .along = 0.5 * (upper - lower)};
  return rasterise_periodic(part, outline, {outline.along}, [&](const vec<double>& point) {
    return lower[0] <= point[0] && point[0] < upper[0] && lower[1] <= point[1] && point[1] < upper[1] &&
           lower[2] <= point[2] && point[2] < upper[2];
  });
}

inline cell_set rasterise(const voxel_mask& solid, const box_part& part) {
  const box& all = part.whole;
  if (std::ssize(solid.voxels) != all.volume()) {
    fail("the voxel mask has ", solid.voxels.size(), " values; ", all.size(), " cells need ", all.volume());
  }
  return {part, all, all, marking([&](cell at) { return solid.voxels[index_in(solid.order, all, at)] != 0; })};
}

template <shape_function Function>
cell_set rasterise(const Function& solid, const box_part& part) {
  return {part, part.whole, part.whole, marking([&](cell at) { return solid(position_of(at)); })};
}

template <class Function>
concept takes_coordinates = !requires { typename Function::Scalar; } && !shape_function<Function> &&
                            (std::invocable<const Function&, double, double, double> ||
                             std::invocable<const Function&, double, double>);

/// A common mistake gets one error, with its remedy.
template <takes_coordinates Function>
cell_set rasterise(const Function& /*solid*/, const box_part& part) {
  static_assert(
      shape_function<Function>,
      "polylbm: the shape must take one position, as in [](const Eigen::Vector3d& r) { return r.x() < 1; }");
  return rasterise(plane{}, part);
}

template <class Shape>
inline constexpr bool is_shape = requires(const Shape& solid) { rasterise(solid, box_part{}); };

template <class Shape>
inline constexpr bool is_shape<complement<Shape>> = is_shape<Shape>;

}  // namespace detail

/// A `plane`, `sphere`, `cylinder`, `cuboid` or `voxel_mask`, a `shape_function`, or the `complement` of a
/// shape.
template <class Shape>
concept shape = detail::is_shape<Shape>;

namespace detail {

template <shape Shape>
cell_set rasterise(const complement<Shape>& solid, const box_part& part) {
  return rasterise(solid.shape, part).inverted();
}

}  // namespace detail
}  // namespace polylbm
