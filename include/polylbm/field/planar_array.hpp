#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/field/field_view.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace polylbm::detail {

template <plain_data T>
struct clear_cell {
  raw_view<T, true> view;
  int components;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    for (int k = 0; k < components; ++k) view(at, k) = T{};
  }
};

/// Owns one plane of values for each component, with x fastest, and starts them at zero. A default one is
/// empty.
template <plain_data T, int Components, backend Backend>
class planar_array {
 public:
  planar_array() = default;

  POLYLBM_OUT_OF_LINE planar_array(Backend backend, const box& cells, ghost_layers ghosts = {}) {
    const box stored = checked_storage(cells, ghosts, Components * sizeof(T));
    constexpr bool moved_in_pairs = sizeof(T) == 2 && std::same_as<Backend, gpu>;
    const std::ptrdiff_t row = row_pitch(backend, stored.size().x + (moved_in_pairs ? stored.size().x % 2 : 0));
    const std::ptrdiff_t slab = row * stored.size().y;
    const std::ptrdiff_t plane = padded(backend, slab * stored.size().z);
    memory_ = buffer<T, Backend>(backend, static_cast<std::size_t>(plane) * Components);
    view_ = field_view<T, Components>(memory_.data(), cells, strides{1, row, slab, plane}, ghosts);
    for_each_cell(backend, stored, clear_cell<T>{unchecked<true>(view_), Components});
  }

  planar_array(Backend backend, const box_part& part)
      : planar_array(backend, part.own, {part.ghosts().x, part.ghosts().y, part.ghosts().z}) {}

  planar_array(planar_array&& other) noexcept { *this = std::move(other); }
  POLYLBM_OUT_OF_LINE planar_array& operator=(planar_array&& other) noexcept {
    memory_ = std::move(other.memory_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  [[nodiscard]] const field_view<T, Components>& view() const { return view_; }
  /// Null if the array is empty.
  [[nodiscard]] T* plane(int component = 0) const { return plane_of(view_, component); }
  explicit operator bool() const { return static_cast<bool>(view_); }

 private:
  /// Planes a power of two apart would all fall in the same cache sets, and large ones in the same memory
  /// banks.
  static std::ptrdiff_t padded(Backend backend, std::ptrdiff_t values) {
    constexpr std::ptrdiff_t page = 4096 / sizeof(T);
    const std::ptrdiff_t pages = (values + page - 1) / page;
    return Components == 1 ? values : (pages + pages / 256) * page + plane_skew(backend) / sizeof(T);
  }

  buffer<T, Backend> memory_;
  field_view<T, Components> view_;
};

}  // namespace polylbm::detail
