#pragma once

// How much of each cell a smooth shape fills. Only the host can ask a user's shape.

#include <polylbm/core/box.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/forms/form.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/route.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// The cells of all ranks that a set's window has, in the shape's own coordinates. Collective.
template <on_demand = void>
box whole_window(const placement& where, const team& ranks) {
  box window{where.frame.lower, where.frame.lower};
  for_each_overlap(where.frame.size(), where.window, claim{{}, where.frame},
                   [&](const box& /*from*/, const box& to) { window = enclosing{}(window, to); });
  return ranks.combine(window, enclosing{});
}

template <on_demand = void>
class filled_fractions {
 public:
  /// `inside` are the cells whose centres the shape holds. Collective.
  filled_fractions(const cell_set& inside, const domain& parts, point_test holds)
      : frame_(inside.where().frame),
        near_(whole_window(inside.where(), parts.ranks())),
        holds_(std::move(holds)) {
    if (!near_.empty()) near_ = grown(near_, {3, 3, 3});
    for (int a = 0; a < 3; ++a) {
      if (near_.lower[a] >= frame_.lower[a] && near_.upper[a] <= frame_.upper[a]) continue;
      near_.lower[a] = frame_.lower[a];
      near_.upper[a] = frame_.upper[a];
    }
    sheets_.resize(near_.size().z);
  }

  /// The part of a cell that the shape fills. The cell may lie in any periodic image.
  double operator()(cell image) {
    const cell at = frame_.contains(image) ? image : wrapped(frame_, image);
    if (!near_.contains(at)) return 0;
    std::vector<float>& sheet = sheets_[at.z - near_.lower.z];
    if (sheet.empty()) sheet.assign(sheet_of(near_, 2, at.z).volume(), -1);
    float& known = sheet[memory_index(sheet_of(near_, 2, at.z), at)];
    if (known < 0) known = measure(at);
    return known;
  }

  /// The cells that the shape reaches into, and their neighbours.
  [[nodiscard]] cell_set touched(const box_part& part, const surface& outline) {
    const auto is_touched = [this](cell at) {
      bool found = (*this)(at) > 0;
      for (int k = 0; k < 27 && !found; ++k)
        found = (*this)(at + cell{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}) > 0;
      return found;
    };
    return {part, frame_, near_, marking(is_touched), outline};
  }

 private:
  /// A cell whose corners agree with its centre is whole. Any other is counted on a lattice of points, no two
  /// of which share a coordinate.
  [[nodiscard]] float measure(cell at) const {
    constexpr double almost_half = 0.5 - 1e-6;
    const vec<double> centre = centre_of<double>(at);
    const bool is_inside = holds_(centre);
    bool is_whole = true;
    for (int k = 0; k < 8 && is_whole; ++k) {
      const cell corner{k % 2 * 2 - 1, k / 2 % 2 * 2 - 1, k / 4 * 2 - 1};
      is_whole = holds_(centre + almost_half * to_vec<double>(corner)) == is_inside;
    }
    if (is_whole) return is_inside ? 1 : 0;
    constexpr int points = 512;
    int held = 0;
    for (int k = 0; k < points; ++k) {
      const cell point{k, k * 149 % points, k * 115 % points};
      held += holds_(to_vec<double>(at) + 1.0 / points * centre_of<double>(point)) ? 1 : 0;
    }
    return static_cast<float>(held) / points;
  }

  box frame_;
  box near_;
  point_test holds_;
  std::vector<std::vector<float>> sheets_;  ///< made when first needed, since a rank needs only its own
};

}  // namespace polylbm::detail
