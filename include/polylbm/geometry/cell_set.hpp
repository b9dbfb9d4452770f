#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/placement.hpp>
#include <polylbm/geometry/surface.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// Sets the byte of each cell of a shape to 1, in a stretch of a row that starts at the given cell.
using row_marker = function_ref<void(cell, std::span<std::uint8_t>)>;

/// A `row_marker` from a test of one cell.
template <std::predicate<cell> Inside>
auto marking(Inside inside) {
  return [inside](cell first, std::span<std::uint8_t> marks) {
    // No store can alias a local copy, so the loop vectorises.
    const Inside test = inside;  // NOLINT(performance-unnecessary-copy-initialization)
    for (int x = 0; x < static_cast<int>(marks.size()); ++x) marks[x] |= test(first + cell{x, 0, 0}) ? 1U : 0U;
  };
}

/// The cells of a shape that a rank stores, and the shape's surface if it is known.
class cell_set {
 public:
  /// Asks `mark` about the cells of `candidates`, which are a part of `frame`.
  POLYLBM_OUT_OF_LINE cell_set(const box_part& part, const box& frame, const box& candidates, row_marker mark,
                               const surface& outline = {})
      : where_(place(part, frame, candidates)), outline_(outline), mask_(where_.window.volume()) {
    for_each_mask_row([&](cell at, std::span<std::uint8_t> row) {
      while (!row.empty()) {  // a window along a split axis may pass the frame's end
        const cell own = where_.unwrapped(at);
        const int length = std::min(static_cast<int>(row.size()), frame.upper.x - own.x);
        const box asked = intersection({own, own + cell{length, 1, 1}}, candidates);
        if (!asked.empty()) mark(asked.lower, row.subspan(asked.lower.x - own.x, asked.size().x));
        row = row.subspan(length);
        at.x += length;
      }
    });
    crop();
  }

  /// All other cells.
  [[nodiscard]] POLYLBM_OUT_OF_LINE cell_set inverted() const {
    cell_set others = *this;
    others.where_.window = where_.period;
    others.outline_.inverted = !outline_.inverted;
    others.mask_.assign(where_.period.volume(), 1);
    in_memory_order(where_.window,
                    [&](cell at) { others.mask_[others.where_.index(at)] -= mask_[where_.index(at)]; });
    others.crop();
    return others;
  }

  [[nodiscard]] const placement& where() const { return where_; }
  [[nodiscard]] const surface& outline() const { return outline_; }
  [[nodiscard]] const std::vector<std::uint8_t>& mask() const { return mask_; }

  /// Whether a cell of the period is in the set.
  [[nodiscard]] bool contains(cell at) const {
    return where_.window.contains(at) && mask_[where_.index(at)] != 0;
  }

  /// Whether a box of stored cells has one of the set.
  [[nodiscard]] bool touches(const box& region) const {
    bool found = false;
    if (where_.overlaps(region)) {
      in_memory_order(region, [&](cell at) { found = found || contains(where_.image_of(at)); });
    }
    return found;
  }

 private:
  static placement place(const box_part& part, const box& frame, const box& candidates) {
    placement where{frame, frame, candidates};
    for (int a = 0; a < 3; ++a) {
      if (part.ghosts()[a] == 0) continue;
      const auto is_candidate = [&](int row) {
        const int own = wrapped(frame, replaced(frame.lower, a, row))[a];
        return candidates.lower[a] <= own && own < candidates.upper[a];
      };
      int& lower = where.window.lower[a] = where.period.lower[a] = part.stored.lower[a];
      int& upper = where.window.upper[a] = where.period.upper[a] = part.stored.upper[a];
      while (lower < upper && !is_candidate(lower)) ++lower;
      while (lower < upper && !is_candidate(upper - 1)) --upper;
    }
    return where;
  }

  POLYLBM_OUT_OF_LINE void for_each_mask_row(row_marker visit) {
    const box& window = where_.window;
    if (window.empty()) return;
    const auto length = static_cast<std::size_t>(window.size().x);
    std::uint8_t* row = mask_.data();
    for (int z = window.lower.z; z < window.upper.z; ++z) {
      for (int y = window.lower.y; y < window.upper.y; ++y, row += length)
        visit({window.lower.x, y, z}, {row, length});
    }
  }

  /// Shrinks the window to the cells that are marked.
  POLYLBM_OUT_OF_LINE void crop() {
    box tight;
    for_each_mask_row([&](cell at, std::span<std::uint8_t> row) {
      const std::string_view marks(reinterpret_cast<const char*>(row.data()), row.size());
      if (const std::size_t first = marks.find('\1'); first != std::string_view::npos) {
        const auto last = static_cast<int>(marks.rfind('\1'));
        tight = enclosing{}(tight, {at + cell{static_cast<int>(first), 0, 0}, at + cell{last + 1, 1, 1}});
      }
    });
    if (tight.empty()) tight = {where_.period.lower, where_.period.lower};
    if (tight == where_.window) return;
    const placement wide = where_;
    const std::vector<std::uint8_t> all = std::exchange(mask_, std::vector<std::uint8_t>(tight.volume()));
    where_.window = tight;
    for_each_mask_row([&](cell at, std::span<std::uint8_t> row) {
      std::copy_n(&all[wide.index(at)], row.size(), row.begin());
    });
  }

  placement where_;
  surface outline_;
  std::vector<std::uint8_t> mask_;
};

}  // namespace polylbm::detail
