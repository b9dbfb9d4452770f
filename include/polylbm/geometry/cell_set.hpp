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
/// body across a face of the box is in one piece here.
struct placement {
  box frame;   ///< one whole period, around the shape
  box window;  ///< the part of the frame that holds the cells

  /// The image of a cell that lies in the frame.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell unwrapped(cell at) const { return wrapped(frame, at); }

  /// Where a cell of the window stands in an array over it, x fastest.
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t index(cell at) const {
    const cell local = at - window.lower;
    return (std::int64_t{local.z} * window.size().y + local.y) * window.size().x + local.x;
  }

  /// Whether the windows share a cell, in any of their images.
  [[nodiscard]] bool overlaps(const placement& other) const {
    const cell gap = wrapped(box(frame.size()), other.window.lower - window.lower);
    for (int a = 0; a < 3; ++a) {
      if (gap[a] >= window.size()[a] && gap[a] + other.window.size()[a] <= frame.size()[a]) return false;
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

/// The cells of a shape, as data.
class cell_set {
 public:
  /// The cells of `candidates`, a part of `frame`, for which `inside` holds.
  template <std::predicate<cell> Inside>
  cell_set(const box& frame, const box& candidates, const Inside& inside) : where_{frame, candidates} {
    mask_.reserve(candidates.volume());
    box tight{candidates.upper, candidates.lower};
    in_memory_order(candidates, [&](cell at) {
      mask_.push_back(inside(at) ? 1 : 0);
      if (mask_.back() == 0) return;
      for (int a = 0; a < 3; ++a) {
        tight.lower[a] = std::min(tight.lower[a], at[a]);
        tight.upper[a] = std::max(tight.upper[a], at[a] + 1);
      }
    });
    crop(tight.empty() ? box{frame.lower, frame.lower} : tight);
  }

  [[nodiscard]] const placement& where() const { return where_; }
  [[nodiscard]] const std::vector<std::uint8_t>& mask() const { return mask_; }

  /// For a cell of the frame.
  [[nodiscard]] bool contains(cell at) const {
    return where_.window.contains(at) && mask_[where_.index(at)] != 0;
  }

  /// For a box of the periodic box's own cells.
  [[nodiscard]] bool touches(const box& region) const {
    bool found = false;
    if (where_.overlaps({where_.frame, region})) {
      in_memory_order(region, [&](cell at) { found = found || contains(where_.unwrapped(at)); });
    }
    return found;
  }

 private:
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
