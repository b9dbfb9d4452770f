#pragma once

// The shapes that are made of others.

#include <polylbm/core/errors.hpp>
#include <polylbm/geometry/forms/form.hpp>
#include <polylbm/geometry/forms/functions.hpp>
#include <polylbm/geometry/forms/mesh.hpp>
#include <polylbm/geometry/forms/primitives.hpp>
#include <polylbm/geometry/forms/samples.hpp>
#include <polylbm/geometry/shapes.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace polylbm {
namespace detail {

template <class Shape>
struct shape_traits {
  static constexpr bool is_shape = requires(const Shape& solid) { form_of(solid, box_part{}); };
  static constexpr bool is_smooth = false;
};

template <class... Parts>
struct made_of {
  static constexpr bool is_shape = sizeof...(Parts) > 0 && (shape_traits<Parts>::is_shape && ...);
  static constexpr bool is_smooth = (shape_traits<Parts>::is_smooth || ...);
};

template <class Shape>
struct shape_traits<complement<Shape>> : made_of<Shape> {};

template <class... Shapes>
struct shape_traits<union_of<Shapes...>> : made_of<Shapes...> {};

template <class... Shapes>
struct shape_traits<intersection_of<Shapes...>> : made_of<Shapes...> {};

template <class Kept, class Removed>
struct shape_traits<difference_of<Kept, Removed>> : made_of<Kept, Removed> {};

template <class Shape>
struct shape_traits<smooth<Shape>> : made_of<Shape> {
  static constexpr bool is_smooth = true;
};

}  // namespace detail

/// One of the shapes of `geometry/shapes.hpp`, or a `shape_function`.
template <class Shape>
concept shape = detail::shape_traits<Shape>::is_shape;

namespace detail {

template <shape Shape>
any_form periodic_form_of(const Shape& solid, const box_part& part) {
  return periodic(form_of(solid, part), part.whole.size());
}

inline any_form outside(any_form own) {
  return {{{.along_axes = own.known.outline.along_axes}, {}, own.known.has_voxels},
          [holds = std::move(own.holds)](const vec<double>& point) { return !holds(point); }};
}

enum class joint { either, both };

/// A union reaches as far as both parts, and an intersection as the narrower one, since that may meet any image
/// of the other.
inline any_form joined(joint kind, any_form left, any_form right) {
  bounds known{{.along_axes = left.known.outline.along_axes && right.known.outline.along_axes},
               {},
               left.known.has_voxels || right.known.has_voxels};
  for (int a = 0; a < 3; ++a) {
    const auto end_of = [a](const any_form& own, double sign) {
      return sign * own.known.outline.centre[a] + own.known.extent.half_width[a];
    };
    const any_form& narrower =
        left.known.extent.half_width[a] <= right.known.extent.half_width[a] ? left : right;
    const auto end = [&](double sign) {
      return kind == joint::both ? end_of(narrower, sign) : std::max(end_of(left, sign), end_of(right, sign));
    };
    known.extent.half_width[a] = (end(1) + end(-1)) / 2;
    if (std::isfinite(end(1))) known.outline.centre[a] = (end(1) - end(-1)) / 2;
  }
  return {known,
          [kind, first = std::move(left.holds), second = std::move(right.holds)](const vec<double>& point) {
            return kind == joint::both ? first(point) && second(point) : first(point) || second(point);
          }};
}

template <shape... Shapes>
any_form all_joined(joint kind, const std::tuple<Shapes...>& solids, const box_part& part) {
  return std::apply(
      [&](const auto& first, const auto&... others) {
        any_form all = periodic_form_of(first, part);
        ((all = joined(kind, std::move(all), periodic_form_of(others, part))), ...);
        return all;
      },
      solids);
}

template <shape Shape>
any_form form_of(const complement<Shape>& solid, const box_part& part) {
  return outside(periodic_form_of(solid.shape, part));
}

template <shape... Shapes>
any_form form_of(const union_of<Shapes...>& solid, const box_part& part) {
  return all_joined(joint::either, solid.parts, part);
}

template <shape... Shapes>
any_form form_of(const intersection_of<Shapes...>& solid, const box_part& part) {
  return all_joined(joint::both, solid.parts, part);
}

template <shape Kept, shape Removed>
any_form form_of(const difference_of<Kept, Removed>& solid, const box_part& part) {
  return joined(joint::both, periodic_form_of(solid.kept, part),
                outside(periodic_form_of(solid.removed, part)));
}

template <shape Shape>
auto form_of(const smooth<Shape>& solid, const box_part& part) {
  auto own = form_of(solid.shape, part);
  if (own.known.has_voxels)
    fail(
        "a voxel mask cannot be smooth, since it has no surface but its cells' faces; give a sampled_distance");
  return own;
}

}  // namespace detail
}  // namespace polylbm
