#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/accessor.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace polylbm::detail {

/// A flat array over a box, in the backend's memory.
template <int Components>
struct flat_view {
  double* data;
  box region;

  POLYLBM_HOST_DEVICE double& operator()(cell at, int component) const {
    return data[flat_index(region, at) * Components + component];
  }
};

template <int Components>
std::int64_t flat_size(const box& region) {
  require_ordered(region);
  require_addressable(region, Components * sizeof(double));
  return region.volume() * Components;
}

template <int Components>
Eigen::VectorXd zeros_over(const box& region) {
  const std::int64_t size = flat_size<Components>(region);
  require_host_memory(size * sizeof(double));
  return Eigen::VectorXd::Zero(size);
}

/// Consecutive planes across x, which are one stretch of a flat array.
template <int Components>
struct slab {
  box region;
  flat_view<Components> view;
  std::size_t offset;

  template <real_element T>
  [[nodiscard]] std::span<T> part_of(std::span<T> whole) const {
    return whole.subspan(offset, region.volume() * Components);
  }
};

/// Calls `visit(slab, staging)` for slabs of `region`, so that moving a flat array takes little memory beside
/// it.
template <int Components, backend Backend, std::invocable<slab<Components>, buffer<double, Backend>&> Visit>
void for_each_slab(Backend backend, const box& region, Visit visit) {
  if (region.empty()) return;
  constexpr std::int64_t staged_values = std::int64_t{1} << 23;
  const std::int64_t plane = region.volume() / region.size().x * Components;
  const auto planes = static_cast<int>(std::clamp<std::int64_t>(staged_values / plane, 1, region.size().x));
  buffer<double, Backend> staging(backend, planes * plane);
  for (box part = region; part.lower.x < region.upper.x; part.lower.x = part.upper.x) {
    part.upper.x = part.lower.x + std::min(planes, region.upper.x - part.lower.x);
    const auto offset = static_cast<std::size_t>((part.lower.x - region.lower.x) * plane);
    visit(slab<Components>{part, {staging.data(), part}, offset}, staging);
  }
}

/// The caller's values for a box, as doubles on the host. An array of doubles is used where it lies.
template <int Components>
class box_values {
 public:
  template <flat_array Array>
  box_values(const box& region, const box& /*needed*/, const Array& array) : region_(region) {
    const std::int64_t size = flat_size<Components>(region);
    if (static_cast<std::int64_t>(array.size()) != size) {
      fail("the array has ", array.size(), " values; box ", region, " needs ", size, ", ", Components,
           " a cell");
    }
    if constexpr (requires { array.innerStride(); }) {  // Eigen's data() ignores a block's or a map's strides
      if (array.rows() != 1 && array.cols() != 1) {
        fail("the array is a ", array.rows(), " x ", array.cols(), " matrix; it must be a flat vector");
      }
      copy_ = array.template cast<double>().reshaped();
    } else if constexpr (std::convertible_to<decltype(array.data()), const double*>) {
      borrowed_ = array.data();
    } else {
      copy_ = zeros_over<Components>(region);
      std::copy_n(array.data(), size, copy_.data());
    }
    size_ = size;
  }

  /// The function is called on this thread, for the cells of `needed` only.
  template <function_of_position<Components> Function>
  box_values(const box& /*region*/, const box& needed, const Function& function)
      : region_(needed.empty() ? box{} : needed), copy_(zeros_over<Components>(region_)), size_(copy_.size()) {
    const flat_view<Components> target{copy_.data(), region_};
    in_flat_order(needed,
                  [&](cell at) { store_vec(target, at, values<Components>(function(position_of(at)))); });
  }

  /// What `span` runs over.
  [[nodiscard]] const box& region() const { return region_; }
  [[nodiscard]] std::span<const double> span() const { return {borrowed_ ? borrowed_ : copy_.data(), size_}; }

 private:
  box region_;
  Eigen::VectorXd copy_;
  const double* borrowed_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace polylbm::detail
