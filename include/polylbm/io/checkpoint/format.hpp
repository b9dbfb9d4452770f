#pragma once

// What a checkpoint file adds to a solver's state: its marks, and a checksum for each array.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/number_type.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace polylbm::detail {

inline constexpr std::string_view checkpoint_format = "polylbm checkpoint";
inline constexpr int checkpoint_version = 2;

inline std::string checksum_path(const std::string& name) { return "checksums/" + name; }

template <std::unsigned_integral Bits>
std::uint64_t checksum_over(std::span<const std::byte> bytes, std::uint64_t first) {
  const auto count = static_cast<std::int64_t>(bytes.size() / sizeof(Bits));
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > 64 * cells_worth_threads)
  for (std::int64_t k = 0; k < count; ++k) {
    const std::uint64_t bits{element_of<Bits>(bytes, k)};
    sum += (2 * (first + k) + 1) * (bits ^ bits >> 32U);
  }
  return sum;
}

/// Of a stretch that starts `offset` bytes into an array. The stretches' sums add up to the array's, in any
/// order.
inline std::uint64_t checksum_of(number_type type, std::span<const std::byte> bytes, std::uint64_t offset = 0) {
  const std::size_t size = type.kind == number_type::family::text ? 1 : type.bytes;
  const auto sum = size == 1   ? checksum_over<std::uint8_t>
                   : size == 2 ? checksum_over<std::uint16_t>
                   : size == 4 ? checksum_over<std::uint32_t>
                               : checksum_over<std::uint64_t>;
  return sum(bytes, offset / size);
}

}  // namespace polylbm::detail
