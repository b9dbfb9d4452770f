#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/number_type.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A checkpoint is a tree of plain arrays, each in one stretch of the file. `docs/checkpoint-format.md` lists
// them.

namespace polylbm::detail {

inline constexpr std::string_view checkpoint_format = "polylbm checkpoint";
inline constexpr int checkpoint_version = 1;

/// Empty for a single value.
using array_shape = std::vector<std::uint64_t>;

struct dataset {
  number_type type;
  array_shape shape{};
  std::uint64_t offset = 0;  ///< in the file

  [[nodiscard]] std::uint64_t count() const {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies{});
  }
  [[nodiscard]] std::uint64_t bytes() const { return count() * type.bytes; }
};

/// By their paths.
using catalogue = std::map<std::string, dataset>;

inline std::string checksum_path(const std::string& name) { return "checksums/" + name; }

/// A field of one component has no axis for it.
inline array_shape shape_of_field(extents cells, int components) {
  array_shape shape(3);
  for (int a = 0; a < 3; ++a) shape[a] = cells[a];
  if (components > 1) shape.push_back(components);
  return shape;
}

template <std::unsigned_integral Bits>
std::uint64_t checksum_over(std::span<const std::byte> bytes, std::uint64_t first) {
  const auto count = static_cast<std::int64_t>(bytes.size() / sizeof(Bits));
  std::uint64_t sum = 0;
#pragma omp parallel for simd reduction(+ : sum) if (parallel : count > 64 * cells_worth_threads)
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
