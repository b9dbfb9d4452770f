#pragma once

#include <polylbm/geometry/forms/combinations.hpp>
#include <polylbm/geometry/shapes.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <ostream>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

namespace polylbm::detail {

// Ranks compare these texts to find that they were given different shapes.

inline void print_shape(std::ostream& out, const plane& solid) {
  out << "a plane at " << solid.point << " with normal " << solid.normal;
}

inline void print_shape(std::ostream& out, const sphere& solid) {
  out << "a sphere at " << solid.center << " of radius " << solid.radius;
}

inline void print_shape(std::ostream& out, const cylinder& solid) {
  out << "a cylinder at " << solid.center << " along " << solid.axis << " of radius " << solid.radius
      << " and length " << solid.length;
}

inline void print_shape(std::ostream& out, const cuboid& solid) {
  out << "a cuboid from " << solid.lower << " to " << solid.upper;
}

inline void print_shape(std::ostream& out, const ellipsoid& solid) {
  out << "an ellipsoid at " << solid.center << " of radii " << solid.radii << " along " << solid.first_axis;
  if (solid.second_axis) out << " and " << *solid.second_axis;
}

inline void print_shape(std::ostream& out, const cone& solid) {
  out << "a cone from " << solid.base << " to " << solid.tip << " of radii " << solid.radius << " and "
      << solid.tip_radius;
}

template <number T>
std::size_t hash_of(const T* values, std::size_t count) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(values), count * sizeof(T)});
}

template <number T>
void print_samples(std::ostream& out, std::string_view noun, std::span<const T> samples, array_order order,
                   const std::optional<extents>& cells, cell offset) {
  out << samples.size() << noun << " in order " << static_cast<int>(order) << " with checksum "
      << hash_of(samples.data(), samples.size());
  if (cells) out << " over " << *cells << " cells";
  if (offset != cell{}) out << " from " << offset;
}

inline void print_shape(std::ostream& out, const voxel_mask& solid) {
  print_samples(out, " voxels", solid.voxels, solid.order, solid.cells, solid.offset);
}

inline void print_shape(std::ostream& out, const sampled_distance& solid) {
  print_samples(out, " distances", solid.values, solid.order, solid.cells, solid.offset);
}

inline void print_shape(std::ostream& out, const triangle_mesh& solid) {
  out << "a mesh of " << solid.triangles.cols() << " triangles with checksum "
      << (hash_of(solid.vertices.data(), solid.vertices.size()) ^
          hash_of(solid.triangles.data(), solid.triangles.size()));
}

/// Lets a shape print its parts, whatever the order in which these functions are declared.
template <shape Shape>
struct printed_shape {
  const Shape& solid;
};

template <shape Shape>
void print_shape(std::ostream& out, const Shape& /*solid*/) {
  out << "a shape of the user's";
}

template <shape... Shapes>
void print_parts(std::ostream& out, std::string_view noun, const Shapes&... parts) {
  std::string_view separator = noun;
  ((out << std::exchange(separator, " and ") << printed_shape<Shapes>{parts}), ...);
}

template <shape Shape>
void print_shape(std::ostream& out, const complement<Shape>& solid) {
  print_parts(out, "the complement of ", solid.shape);
}

template <shape Shape>
void print_shape(std::ostream& out, const smooth<Shape>& solid) {
  print_parts(out, "the smooth form of ", solid.shape);
}

template <shape... Shapes>
void print_shape(std::ostream& out, const union_of<Shapes...>& solid) {
  std::apply([&](const Shapes&... parts) { print_parts(out, "the union of ", parts...); }, solid.parts);
}

template <shape... Shapes>
void print_shape(std::ostream& out, const intersection_of<Shapes...>& solid) {
  std::apply([&](const Shapes&... parts) { print_parts(out, "the intersection of ", parts...); }, solid.parts);
}

template <shape Kept, shape Removed>
void print_shape(std::ostream& out, const difference_of<Kept, Removed>& solid) {
  print_parts(out, "the difference of ", solid.kept, solid.removed);
}

template <shape Shape>
std::ostream& operator<<(std::ostream& out, const printed_shape<Shape>& given) {
  print_shape(out, given.solid);
  return out;
}

}  // namespace polylbm::detail
