#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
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

constexpr std::ptrdiff_t distance_of(cell step, const strides& between) {
  return step.x * between.x + step.y * between.y + step.z * between.z;
}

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

/// Spare lanes repeat the last value.
template <is_pack Pack>
POLYLBM_OUT_OF_LINE Pack gather_lanes(const scalar_of<Pack>* first, std::ptrdiff_t stride, int count) {
  return from_lanes<Pack>([&](int lane) { return first[math::min(lane, count - 1) * stride]; });
}

template <is_pack Pack, std::floating_point T>
POLYLBM_OUT_OF_LINE void scatter_lanes(Pack values, T* first, std::ptrdiff_t stride, int count) {
  for (int lane = 0; lane < count; ++lane) first[lane * stride] = static_cast<T>(values.lanes[lane]);
}

template <class Real, int Size, plain_data T, bool UnitStride, int Lanes>
POLYLBM_CELL_CODE vec<pack<Real, Lanes>, Size> load_vec(const raw_view<T, UnitStride>& view,
                                                        const cell_pack<Lanes>& cells) {
  using stored = pack<std::remove_const_t<T>, Lanes>;
  const std::ptrdiff_t stride = distance_of(cells.step, view.step);
  return generate<vec<pack<Real, Lanes>, Size>>([&](int k) {
    const T* const first = &view(cells.first, k);
    return stride == 1 && cells.length == Lanes ? stored::load(first)
                                                : gather_lanes<stored>(first, stride, cells.length);
  });
}

template <plain_data T, bool UnitStride, int Lanes, class Real, int Size>
POLYLBM_CELL_CODE void store_vec(const raw_view<T, UnitStride>& view, const cell_pack<Lanes>& cells,
                                 const vec<Real, Size>& value) {
  const std::ptrdiff_t stride = distance_of(cells.step, view.step);
  unrolled<Size>([&](int k) {
    T* const first = &view(cells.first, k);
    if constexpr (sizeof(T) <= sizeof(scalar_of<Real>)) {  // a pack of wider values would not fit a register
      if (stride == 1 && cells.length == Lanes) return static_cast<pack<T, Lanes>>(value[k]).store(first);
    }
    scatter_lanes(value[k], first, stride, cells.length);
  });
}

}  // namespace detail

}  // namespace polylbm
