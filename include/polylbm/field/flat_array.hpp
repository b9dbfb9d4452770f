#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/accessor.hpp>
#include <polylbm/field/blocks.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace polylbm::detail {

inline std::int64_t flat_size(const box& region, int components) {
  require_ordered(region);
  require_addressable(region, components * sizeof(double));
  return region.volume() * components;
}

POLYLBM_OUT_OF_LINE inline Eigen::VectorXd zeros_over(const box& region, int components) {
  const std::int64_t size = flat_size(region, components);
  require_host_memory(size * sizeof(double));
  Eigen::VectorXd zeros(size);
  std::fill_n(zeros.data(), size, 0);
  return zeros;
}

/// Calls `visit(slab, offset)` for consecutive planes across x, which are one stretch of a flat array.
POLYLBM_OUT_OF_LINE inline void for_each_slab(const box& region, int components,
                                              function_ref<void(const box&, std::size_t)> visit) {
  if (region.empty()) return;
  constexpr std::int64_t staged_values = std::int64_t{1} << 23;
  const std::int64_t plane = region.volume() / region.size().x * components;
  const auto planes = static_cast<int>(std::clamp<std::int64_t>(staged_values / plane, 1, region.size().x));
  for (box slab = region; slab.lower.x < region.upper.x; slab.lower.x = slab.upper.x) {
    slab.upper.x = slab.lower.x + std::min(planes, region.upper.x - slab.lower.x);
    visit(slab, (slab.lower.x - region.lower.x) * plane);
  }
}

/// A flat array over `region`, from a source of doubles. The cells outside `held` read 0.
POLYLBM_OUT_OF_LINE inline Eigen::VectorXd read_flat(const cell_source& source, const box& held,
                                                     const box& region) {
  Eigen::VectorXd flat = zeros_over(region, source.components);
  std::vector<std::byte> clipped;
  for_each_slab(region, source.components, [&](const box& slab, std::size_t offset) {
    auto* const out = reinterpret_cast<std::byte*>(flat.data() + offset);
    const box part = intersection(slab, held);
    if (part == slab) return source.fill(slab, array_order::x_slowest, out);
    if (part.empty()) return;
    clipped.resize(part.volume() * source.cell_bytes());
    source.fill(part, array_order::x_slowest, clipped.data());
    for_each_stretch(part, slab, source.cell_bytes(),
                     [&](std::size_t in_part, std::size_t in_slab, std::size_t length) {
                       std::copy_n(&clipped[in_part], length, out + in_slab);
                     });
  });
  return flat;
}

/// The caller's values for a box, as doubles on the host. An array of doubles is used where it lies.
class box_values {
 public:
  template <flat_array Array>
  POLYLBM_OUT_OF_LINE static box_values of_array(const box& region, int components, const Array& array) {
    const std::int64_t size = flat_size(region, components);
    if (static_cast<std::int64_t>(array.size()) != size) {
      fail("the array has ", array.size(), " values; box ", region, " needs ", size, ", ", components,
           " a cell");
    }
    if constexpr (requires { array.innerStride(); }) {  // Eigen's data() ignores a block's or a map's strides
      if (array.rows() != 1 && array.cols() != 1) {
        fail("the array is a ", array.rows(), " x ", array.cols(), " matrix; it must be a flat vector");
      }
      box_values copied(region, zeros_over(region, components));
      for (std::int64_t k = 0; k < size; ++k)
        copied.copy_[k] = static_cast<double>(array.rows() == 1 ? array.coeff(0, k) : array.coeff(k, 0));
      return copied;
    } else if constexpr (std::convertible_to<decltype(array.data()), const double*>) {
      return {region, {}, array.data()};
    } else {
      box_values copied(region, zeros_over(region, components));
      std::copy_n(array.data(), size, copied.copy_.data());
      return copied;
    }
  }

  /// Calls `sample(cell, numbers)` on this thread, which must write the cell's numbers.
  POLYLBM_OUT_OF_LINE static box_values sampled(const box& region, int components,
                                                function_ref<void(cell, double*)> sample) {
    const box needed = region.empty() ? box{} : region;
    box_values all(needed, zeros_over(needed, components));
    double* next = all.copy_.data();
    in_flat_order(needed, [&](cell at) { sample(at, std::exchange(next, next + components)); });
    return all;
  }

  /// The box that the flat array at `data()` covers.
  [[nodiscard]] const box& region() const { return region_; }
  [[nodiscard]] const double* data() const { return borrowed_ ? borrowed_ : copy_.data(); }

 private:
  box_values(const box& region, Eigen::VectorXd copy, const double* borrowed = nullptr)
      : region_(region), copy_(std::move(copy)), borrowed_(borrowed) {}

  box region_;
  Eigen::VectorXd copy_;
  const double* borrowed_;
};

/// An array covers all of `region`. A function is asked only about the cells that are `needed`.
template <int Components, box_source<Components> Source>
box_values values_for(const box& region, [[maybe_unused]] const box& needed, const Source& source) {
  if constexpr (flat_array<Source>) {
    return box_values::of_array(region, Components, source);
  } else {
    return box_values::sampled(needed, Components, [&](cell at, double* out) {
      std::copy_n(values<Components>(source(position_of(at))).elements, Components, out);
    });
  }
}

}  // namespace polylbm::detail
