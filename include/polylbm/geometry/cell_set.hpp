#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

/// Where a set of cells lies in a periodic box. Its coordinates are those of the shape that it came from, so a
/// body across a face of the box is in one piece here. Along an axis that is split they are the rank's instead.
struct placement {
  box frame;   ///< one whole period, around the shape
  box period;  ///< the frame, or along a split axis the rank's cells and ghosts
  box window;  ///< the part of the period that holds the cells

  /// Where the shape put a cell.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell unwrapped(cell at) const {
    return frame.contains(at) ? at : wrapped(frame, at);
  }

  /// The image of a stored cell that lies in the period.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell image_of(cell at) const { return wrapped(period, at); }

  /// Where a cell of the window stands in an array over it.
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t index(cell at) const { return memory_index(window, at); }

  /// Whether the window and another share a cell, in any of their images.
  [[nodiscard]] bool overlaps(const box& other) const {
    const cell gap = wrapped(box(period.size()), other.lower - window.lower);
    for (int a = 0; a < 3; ++a) {
      if (gap[a] >= window.size()[a] && gap[a] + other.size()[a] <= period.size()[a]) return false;
    }
    return true;
  }
};

/// Visits the cells on the calling thread, in the order of `placement::index`.
template <std::invocable<cell> Visit>
void in_memory_order(const box& region, Visit visit) {
  for (std::int64_t row = 0; row < count_rows(region); ++row) {
    for (cell at = first_of_row(region, row); at.x < region.upper.x; ++at.x) visit(at);
  }
}

/// The cells of a shape that a rank stores, as data.
class cell_set {
 public:
  /// The cells of `candidates`, a part of `frame`, for which `inside` holds.
  template <std::predicate<cell> Inside>
  cell_set(const box_part& part, const box& frame, const box& candidates, const Inside& inside)
      : where_(place(part, frame, candidates)) {
    mark([&](cell at) {
      const cell own = where_.unwrapped(at);
      return candidates.contains(own) && inside(own);
    });
  }

  /// All other cells.
  [[nodiscard]] cell_set inverted() const {
    cell_set others({where_.frame, where_.period, where_.period});
    others.mark([&](cell at) { return !contains(at); });
    return others;
  }

  [[nodiscard]] const placement& where() const { return where_; }
  [[nodiscard]] const std::vector<std::uint8_t>& mask() const { return mask_; }

  /// For a cell of the period.
  [[nodiscard]] bool contains(cell at) const {
    return where_.window.contains(at) && mask_[where_.index(at)] != 0;
  }

  /// For a box of stored cells.
  [[nodiscard]] bool touches(const box& region) const {
    bool found = false;
    if (where_.overlaps(region)) {
      in_memory_order(region, [&](cell at) { found = found || contains(where_.image_of(at)); });
    }
    return found;
  }

 private:
  explicit cell_set(const placement& where) : where_(where) {}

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

  /// Fills the window, and then shrinks it to the cells found.
  template <std::predicate<cell> Inside>
  void mark(const Inside& inside) {
    mask_.reserve(where_.window.volume());
    box tight{where_.window.upper, where_.window.lower};
    in_memory_order(where_.window, [&](cell at) {
      mask_.push_back(inside(at) ? 1 : 0);
      if (mask_.back() == 0) return;
      for (int a = 0; a < 3; ++a) {
        tight.lower[a] = std::min(tight.lower[a], at[a]);
        tight.upper[a] = std::max(tight.upper[a], at[a] + 1);
      }
    });
    crop(tight.empty() ? box{where_.period.lower, where_.period.lower} : tight);
  }

  void crop(const box& window) {
    if (window == where_.window) return;
    std::vector<std::uint8_t> cropped;
    cropped.reserve(window.volume());
    in_memory_order(window, [&](cell at) { cropped.push_back(mask_[where_.index(at)]); });
    mask_ = std::move(cropped);
    where_.window = window;
  }

  placement where_;
  std::vector<std::uint8_t> mask_;
};

}  // namespace polylbm::detail
