#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>

#include <concepts>
#include <cstdint>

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

}  // namespace polylbm::detail
