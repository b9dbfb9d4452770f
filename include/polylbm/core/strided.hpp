#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/plain_data.hpp>

#include <cstddef>
#include <type_traits>

namespace polylbm {

/// The distance, in values, between neighbours along each axis and between two components of a cell.
struct strides {
  std::ptrdiff_t x = 0;
  std::ptrdiff_t y = 0;
  std::ptrdiff_t z = 0;
  std::ptrdiff_t component = 0;
};

namespace detail {

/// The addressing of a view and nothing else, for hot loops. Loads vectorise when the x stride is known to
/// be 1.
template <plain_data T, bool UnitStride>
struct raw_view {
  T* data;
  cell origin;
  strides step;

  POLYLBM_HOST_DEVICE T& operator()(cell at, int component = 0) const {
    const cell local = at - origin;
    return data[(UnitStride ? local.x : local.x * step.x) + local.y * step.y + local.z * step.z +
                component * step.component];
  }
};

template <class View>
concept indexed_by_cell = requires(const View& view) { view(cell{}, 0); };

template <class Real, int Size, indexed_by_cell View>
POLYLBM_HOST_DEVICE vec<Real, Size> load_vec(const View& view, cell at) {
  return generate<vec<Real, Size>>([&](int k) { return view(at, k); });
}

template <indexed_by_cell View, class Real, int Size>
POLYLBM_HOST_DEVICE void store_vec(const View& view, cell at, const vec<Real, Size>& value) {
  using element = std::remove_reference_t<decltype(view(at, 0))>;
  unrolled<Size>([&](int k) { view(at, k) = static_cast<element>(value[k]); });
}

}  // namespace detail

}  // namespace polylbm
