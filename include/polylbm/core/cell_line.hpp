#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/pack.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace polylbm::detail {

/// Cells that follow each other along an axis.
struct cell_line {
  cell first;
  cell step;  ///< to the next cell
  int length;

  static constexpr cell_line along(int a, cell start, int cells) { return {start, replaced({}, a, 1), cells}; }

  [[nodiscard]] constexpr int axis() const { return step.y + 2 * step.z; }
  [[nodiscard]] constexpr cell at(int k) const { return first + cell{k * step.x, k * step.y, k * step.z}; }

  /// The cell of a SIMD lane. Spare lanes repeat the last cell.
  [[nodiscard]] constexpr cell in_lane(int lane) const { return at(lane < length - 1 ? lane : length - 1); }

  [[nodiscard]] constexpr cell_line with_length(int cells) const { return {first, step, cells}; }

  /// At most `most` cells, from number `from` on.
  [[nodiscard]] constexpr cell_line part(int from, int most) const {
    return {at(from), step, most < length - from ? most : length - from};
  }
};

/// The cells in the lanes of a pack. It stands where a cell body takes a `cell`.
template <int Lanes>
struct cell_pack : cell_line {
  using coordinates = pack<int, Lanes>;

  POLYLBM_INLINE coordinates operator[](int a) const {
    return first[a] + (math::min(lane_numbers<coordinates>(), length - 1) & -step[a]);
  }
};

/// A `cell` or a `cell_pack`.
template <class Cells>
concept cell_or_pack = std::same_as<Cells, cell> || std::derived_from<Cells, cell_line>;

/// A `T` for each of these cells.
template <cell_or_pack Cells, class T>
using each_of = lanes_like<std::remove_cvref_t<decltype(std::declval<const Cells&>()[0])>, T>;

template <std::floating_point Real, int Lanes>
POLYLBM_CELL_CODE vec<pack<Real, Lanes>> centre_of(const cell_pack<Lanes>& cells) {
  return generate<vec<pack<Real, Lanes>>>([&](int a) { return pack<Real, Lanes>(cells[a]) + 0.5; });
}

}  // namespace polylbm::detail
