#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/plain_data.hpp>
#include <polylbm/grid/packing.hpp>

#include <cassert>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace polylbm {

/// Layers of ghost cells on both sides of each axis. One number stands for all three axes.
struct ghost_layers {
  cell width;

  constexpr ghost_layers(int layers = 0) : width{layers, layers, layers} {}
  constexpr ghost_layers(int x, int y, int z) : width{x, y, z} {}
};

/// The two common layouts without padding.
enum class layout {
  flat,   ///< x slowest, the component fastest, as in NumPy and in this library's flat arrays
  planes  ///< the component slowest, x fastest; kernels run fastest on this one
};

namespace detail {

/// The cells and their ghosts, once it is known that they can be addressed.
POLYLBM_OUT_OF_LINE inline box checked_storage(const box& cells, ghost_layers ghosts,
                                               std::size_t bytes_per_cell) {
  for (int a = 0; a < 3; ++a) {
    if (cells.lower[a] < -largest_coordinate || cells.upper[a] > largest_coordinate) {
      fail("box ", cells, " is too far out; coordinates must be within ±", largest_coordinate);
    }
    if (ghosts.width[a] < 0 || ghosts.width[a] > largest_coordinate) {
      fail("ghost layers are ", ghosts.width, "; each must be from 0 to ", largest_coordinate);
    }
  }
  require_ordered(cells);
  require_cells(cells.size());
  const box stored = grown(cells, ghosts.width);
  require_addressable(stored, bytes_per_cell);
  return stored;
}

constexpr strides strides_of(layout order, extents size, std::ptrdiff_t components) {
  const std::ptrdiff_t nx = size.x;
  if (order == layout::planes) return {1, nx, nx * size.y, nx * size.y * size.z};
  return {components * size.z * size.y, components * size.z, components, 1};
}

}  // namespace detail

/// Memory that the caller owns, on either backend, seen as `Components` values in each cell of a box.
/// Coordinates are global, so the box need not start at the origin. A default view is empty.
template <detail::plain_data T, int Components = 1>
class field_view {
  static_assert(Components > 0, "polylbm::field_view: a field needs at least one component");

 public:
  static constexpr int components = Components;

  field_view() = default;

  /// `data` points at component 0 of the lowest stored cell, which is a ghost if there are any.
  field_view(T* data, const box& cells, polylbm::strides strides, ghost_layers ghosts = {})
      : data_(data),
        cells_(cells),
        stored_(detail::checked_storage(cells, ghosts, Components * sizeof(T))),
        strides_(strides) {
    if (data == nullptr) detail::fail("a view's data is null; it must point at the caller's array");
  }

  field_view(T* data, const box& cells, layout order, ghost_layers ghosts = {})
      : field_view(data, cells, polylbm::strides{}, ghosts) {
    strides_ = detail::strides_of(order, stored_.size(), Components);
  }

  /// A view that can only read.
  template <detail::plain_data Mutable>
    requires std::same_as<const Mutable, T>
  field_view(const field_view<Mutable, Components>& other)
      : data_(other.data()), cells_(other.cells()), stored_(other.stored()), strides_(other.strides()) {}

  [[nodiscard]] POLYLBM_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& cells() const { return cells_; }
  /// The cells with their ghosts.
  [[nodiscard]] POLYLBM_HOST_DEVICE const box& stored() const { return stored_; }
  [[nodiscard]] POLYLBM_HOST_DEVICE const polylbm::strides& strides() const { return strides_; }
  POLYLBM_HOST_DEVICE explicit operator bool() const { return data_ != nullptr; }

  /// One value, from code that runs where the memory is.
  POLYLBM_HOST_DEVICE T& operator()(cell at, int component = 0) const {
    assert(stored_.contains(at) && component >= 0 && component < Components);
    return detail::raw_view<T, false>{data_, stored_.lower, strides_}(at, component);
  }

 private:
  T* data_ = nullptr;
  box cells_;
  box stored_;
  polylbm::strides strides_;
};

namespace detail {

template <bool UnitStride, plain_data T, int Components>
raw_view<T, UnitStride> unchecked(const field_view<T, Components>& view) {
  return {view.data(), view.stored().lower, view.strides()};
}

/// Null if the view is empty.
template <plain_data T, int Components>
T* plane_of(const field_view<T, Components>& view, int component) {
  return view.data() + component * view.strides().component;
}

/// For an exchange, which does not write its source.
template <plain_data T, int Components, class Value = std::remove_const_t<T>>
plane_set<Value> planes_of(const field_view<T, Components>& view) {
  plane_set<Value> all{{}, view.stored().lower, view.strides()};
  for (int k = 0; k < Components; ++k) all.planes[k] = const_cast<Value*>(plane_of(view, k));
  return all;
}

}  // namespace detail
}  // namespace polylbm
