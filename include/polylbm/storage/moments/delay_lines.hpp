#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/blocks.hpp>
#include <polylbm/storage/moments/row_tiles.hpp>

#include <concepts>
#include <cstddef>

namespace polylbm::detail {

/// Streams the populations of a tile's rows in the cache. Each direction has a ring of rows, just long enough
/// that its oldest row is what the cells one row and one sheet back receive.
template <stencil S, std::floating_point Real>
class delay_lines {
 public:
  using rows = vec<Real*, directions<S>>;

  /// How many values the lines of any tile take.
  static std::size_t room(const row_tiles& tiles) {
    std::size_t count = 0;
    for (int i = 0; i < directions<S>; ++i) count += 1 + tiles.delay(velocity_of<S>(i), tiles.widest_sheet());
    return block_lanes + count * pitch_for(tiles.length());
  }

  delay_lines(Real* memory, const row_tiles& tiles, const box& tile)
      : length_(tiles.length()), pitch_(pitch_for(length_)) {
    memory += block_lanes;
    for (int i = 0; i < directions<S>; ++i) {
      shift_[i] = velocity_of<S>(i)[tiles.along()];
      first_[i] = next_[i] = memory;
      end_[i] = memory += (1 + tiles.delay(velocity_of<S>(i), tiles.rows_in_sheet(tile))) * pitch_;
    }
  }

  /// Where the next row puts what it sends.
  [[nodiscard]] const rows& inlets() const { return next_; }

  /// Takes that row in, and returns what comes out in its place.
  [[nodiscard]] rows advance() {
    return generate<rows>([&](int i) {
      if (shift_[i] > 0) next_[i][-1] = next_[i][length_ - 1];
      if (shift_[i] < 0) next_[i][length_] = next_[i][0];
      next_[i] = next_[i] + pitch_ == end_[i] ? first_[i] : next_[i] + pitch_;
      return next_[i] - shift_[i];
    });
  }

 private:
  /// The spare block holds the periodic images of the ends.
  static std::ptrdiff_t pitch_for(int length) {
    return (length + 2 * block_lanes - 1) / block_lanes * block_lanes;
  }

  int length_;
  std::ptrdiff_t pitch_;
  vec<int, directions<S>> shift_{};
  rows first_{};
  rows next_{};
  rows end_{};
};

}  // namespace polylbm::detail
