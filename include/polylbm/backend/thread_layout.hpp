#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>

#include <bit>
#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// Rounds a row up to whole warps where that wastes at most an eighth, so that each warp reads whole cache
/// lines.
constexpr int padded_to_warps(int cells) {
  constexpr int warp = 32;
  const int padded = (cells + warp - 1) / warp * warp;
  return padded - cells <= cells / 8 ? padded : cells;
}

/// Divides numbers below 2³¹ by a fixed one, with a multiplication and a shift (Granlund and Montgomery).
class divider {
 public:
  explicit constexpr divider(std::uint32_t divisor)
      : divisor_(divisor),
        shift_(std::bit_width(divisor - 1)),
        factor_(static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - divisor) << 32U) / divisor + 1)) {}

  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr std::uint32_t divisor() const { return divisor_; }
  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr std::uint32_t quotient(std::uint32_t number) const {
    return (static_cast<std::uint32_t>((std::uint64_t{number} * factor_) >> 32U) + number) >> shift_;
  }

 private:
  std::uint32_t divisor_;
  std::uint32_t shift_;
  std::uint32_t factor_;
};

/// Lays a box out on a one-dimensional grid of threads, x fastest, so that no shape meets a limit of the grid
/// and short rows share a warp.
class thread_layout {
 public:
  /// With padding, still fewer than 2³¹ threads.
  static constexpr std::int64_t most_cells = std::int64_t{1} << 30;

  explicit constexpr thread_layout(const box& region)
      : region_(region),
        row_(padded_to_warps(region.size().x)),
        slab_(region.size().y),
        threads_(row_.divisor() * slab_.divisor() * region.size().z) {}

  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr const box& region() const { return region_; }
  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr std::uint32_t threads() const { return threads_; }

  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr cell cell_of(std::uint32_t thread) const {
    const std::uint32_t row = row_.quotient(thread);
    const std::uint32_t slab = slab_.quotient(row);
    return region_.lower + cell{static_cast<int>(thread - row * row_.divisor()),
                                static_cast<int>(row - slab * slab_.divisor()), static_cast<int>(slab)};
  }

  /// False for the threads that pad a row or the last block.
  [[nodiscard]] POLYLBM_HOST_DEVICE constexpr bool has(cell at) const {
    return at.x < region_.upper.x && at.z < region_.upper.z;
  }

 private:
  box region_;
  divider row_;
  divider slab_;
  std::uint32_t threads_;
};

/// Cuts a box into parts whose threads can be numbered in 32 bits, and visits them in memory order.
template <std::invocable<thread_layout> Launch>
void for_each_launch(const box& region, const Launch& launch) {
  if (region.empty()) return;
  if (region.volume() <= thread_layout::most_cells) return launch(thread_layout(region));
  const extents size = region.size();
  const int cut = size.z > 1 ? 2 : size.y > 1 ? 1 : 0;
  box first = region;
  box second = region;
  first.upper[cut] = second.lower[cut] = region.lower[cut] + size[cut] / 2;
  for_each_launch(first, launch);
  for_each_launch(second, launch);
}

}  // namespace polylbm::detail
