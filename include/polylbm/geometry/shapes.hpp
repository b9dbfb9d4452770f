#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/values.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

// A cell belongs to a shape if its centre is inside. Bounded shapes wrap through the periodic faces of the box.

namespace polylbm {

/// The half-space behind a plane: `normal` points out of the solid. It does not wrap.
struct plane {
  vector3 point{};
  vector3 normal{};
};

struct sphere {
  vector3 center{};
  double radius = 0;
};

/// Endless unless it is given a length. It wraps in each direction in which it is bounded.
struct cylinder {
  vector3 center{};
  vector3 axis{0, 0, 1};
  double radius = 0;
  double length = std::numeric_limits<double>::infinity();
};

/// The points from `lower` up to, but not including, `upper`.
struct cuboid {
  vector3 lower{};
  vector3 upper{};
};

/// Its three radii lie along `first_axis`, along the part of `second_axis` across that, and across both. By
/// default the second axis is z × the first, or x if that is zero.
struct ellipsoid {
  vector3 center{};
  vector3 radii{};
  vector3 first_axis{1, 0, 0};
  std::optional<vector3> second_axis{};
};

/// Its radius changes linearly from the centre of its `base` to its `tip`, which may be blunt.
struct cone {
  vector3 base{};
  vector3 tip{};
  double radius = 0;
  double tip_radius = 0;
};

/// One byte for each cell; the cells that are not 0 are solid. It covers the box, or that many `cells` from the
/// `offset` on. The bytes are read when the shape is used, and not kept.
struct voxel_mask {
  std::span<const std::uint8_t> voxels{};
  array_order order = array_order::x_slowest;
  std::optional<extents> cells{};
  cell offset{};
};

/// Distances at the cells' centres, which are negative in the solid, laid out as a `voxel_mask` is.
struct sampled_distance {
  std::span<const double> values{};
  array_order order = array_order::x_slowest;
  std::optional<extents> cells{};
  cell offset{};
};

/// A function of position that is negative in the solid. Only its sign matters. It does not wrap.
template <std::copy_constructible Function>
struct signed_distance {
  Function function;
};

template <std::copy_constructible Function>
signed_distance(Function) -> signed_distance<Function>;

/// What a closed surface of triangles encloses. Each column of `triangles` names three columns of `vertices`,
/// in any order.
struct triangle_mesh {
  Eigen::Matrix3Xd vertices{};
  Eigen::Matrix3Xi triangles{};
};

// Each part of a combination wraps as it would alone.

template <std::copy_constructible... Shapes>
struct union_of {
  std::tuple<Shapes...> parts;

  explicit union_of(Shapes... given) : parts(std::move(given)...) {}
};

template <std::copy_constructible... Shapes>
struct intersection_of {
  std::tuple<Shapes...> parts;

  explicit intersection_of(Shapes... given) : parts(std::move(given)...) {}
};

template <std::copy_constructible Kept, std::copy_constructible Removed>
struct difference_of {
  Kept kept;
  Removed removed;
};

template <std::copy_constructible Kept, std::copy_constructible Removed>
difference_of(Kept, Removed) -> difference_of<Kept, Removed>;

/// It has the same cells, but its wall lies on its true surface and not on the cells' faces. A combination is
/// smooth if any part is.
template <std::copy_constructible Shape>
struct smooth {
  Shape shape;
};

template <std::copy_constructible Shape>
smooth(Shape) -> smooth<Shape>;

/// All cells that are not in a shape or its periodic images: a pipe is `complement{cylinder{...}}`.
template <std::copy_constructible Shape>
struct complement {
  Shape shape;
};

template <std::copy_constructible Shape>
complement(Shape) -> complement<Shape>;

template <std::copy_constructible Shape>
complement(complement<Shape>) -> complement<complement<Shape>>;

/// A shape of the user's own: a function that says whether a point is solid. It is asked about each cell's
/// centre, on the calling thread.
template <class Function>
concept shape_function = !requires { typename Function::Scalar; } &&
                         requires(const Function& function, const Eigen::Vector3d& position) {
                           { function(position) } -> std::same_as<bool>;
                         };

}  // namespace polylbm
