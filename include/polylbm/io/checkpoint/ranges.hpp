#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/number_type.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace polylbm::detail {

struct real_range {
  double largest = 0;  ///< size, of the finite ones
  bool finite = true;
};

/// The sizes of reals order as their bits do, and integers vectorise.
template <std::floating_point Real, std::signed_integral Bits>
real_range range_over(std::span<const std::byte> bytes) {
  constexpr auto most = std::bit_cast<Bits>(std::numeric_limits<Real>::max());
  const auto count = static_cast<std::int64_t>(bytes.size() / sizeof(Real));
  Bits of_all = 0;
  Bits of_finite = 0;
#pragma omp parallel for reduction(max : of_all, of_finite) if (count > 64 * cells_worth_threads)
  for (std::int64_t k = 0; k < count; ++k) {
    const Bits size = element_of<Bits>(bytes, k) & std::numeric_limits<Bits>::max();
    const Bits if_finite = size <= most ? size : 0;
    of_all = size > of_all ? size : of_all;
    of_finite = if_finite > of_finite ? if_finite : of_finite;
  }
  return {std::bit_cast<Real>(of_finite), of_all <= most};
}

inline real_range range_of(number_type type, std::span<const std::byte> bytes) {
  if (type == type_of<float>) return range_over<float, std::int32_t>(bytes);
  return type == type_of<double> ? range_over<double, std::int64_t>(bytes) : real_range{};
}

}  // namespace polylbm::detail
