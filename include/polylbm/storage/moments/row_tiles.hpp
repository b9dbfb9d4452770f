#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>

namespace polylbm::detail {

/// Cuts a box into tiles of whole rows, for the CPU's sweep of moments. A tile is swept row by row `across`,
/// and sheet by sheet `onward`, with a rim of one row around it.
class row_tiles {
 public:
  row_tiles() = default;

  /// A sheet of a tile should have no more cells than `sheet_cells`.
  POLYLBM_OUT_OF_LINE row_tiles(const box_part& part, int threads, int sheet_cells)
      : own_(part.own), along_(consecutive_axis(part.stored.size())) {
    const extents size = own_.size();
    across_ = along_ == 0 ? 1 : 0;
    onward_ = along_ == 2 ? 1 : 2;
    if (size[onward_] < std::min(size[across_], least_rows)) std::swap(across_, onward_);
    for (const int a : {across_, onward_}) reach_[a] = size[a] > 1 ? 1 : 0;
    workers_ = static_cast<int>(std::clamp<std::int64_t>(own_.volume() / cells_worth_threads, 1, threads));
    choose_counts(std::max(least_rows, sheet_cells / size[along_]));
    workers_ = std::min(workers_, count());
  }

  [[nodiscard]] int along() const { return along_; }
  [[nodiscard]] int length() const { return own_.size()[along_]; }
  [[nodiscard]] int count() const { return count_across_ * count_onward_; }
  [[nodiscard]] int workers() const { return workers_; }

  /// The width of the rim. An axis of one cell needs none, since each cell is its own neighbour there.
  [[nodiscard]] cell reach() const { return reach_; }

  [[nodiscard]] box operator[](int tile) const {
    box part = own_;
    const auto cut = [&](int a, int parts, int k) {
      part.lower[a] = own_.lower[a] + static_cast<int>(even_cut(own_.size()[a], parts, k));
      part.upper[a] = own_.lower[a] + static_cast<int>(even_cut(own_.size()[a], parts, k + 1));
    };
    cut(across_, count_across_, tile % count_across_);
    cut(onward_, count_onward_, tile / count_across_);
    return part;
  }

  /// Calls `visit(place, row)` for the rows of a tile and its rim, in their order. `place` is where the row
  /// stands beside the tile, and `row` its periodic image.
  template <std::invocable<cell, cell_line> Visit>
  void for_each_row(const box& tile, const Visit& visit) const {
    const box rimmed = grown(tile, reach_);
    const cell step = replaced({}, across_, 1);
    for (int sheet = rimmed.lower[onward_]; sheet < rimmed.upper[onward_]; ++sheet) {
      cell place = replaced(rimmed.lower, onward_, sheet);
      cell image = wrapped(own_, place);
      for (; place[across_] < rimmed.upper[across_]; place = place + step, image = neighbour(own_, image, step))
        visit(place, cell_line::along(along_, image, length()));
    }
  }

  /// Whether a row may have been overwritten when its turn comes: by another tile, or by this one a period ago.
  [[nodiscard]] bool needs_copy(const box& tile, cell place, const cell_line& row) const {
    return !tile.contains(replaced(place, across_, row.first[across_]));
  }

  /// The most rows that a tile must copy.
  [[nodiscard]] std::int64_t copied_rows() const {
    const std::int64_t beside = count_across_ > 1 ? 2 * longest(onward_, count_onward_) : 0;
    return beside + 2 * reach_[onward_] * widest_sheet();
  }

  [[nodiscard]] int widest_sheet() const { return longest(across_, count_across_) + 2 * reach_[across_]; }
  [[nodiscard]] int rows_in_sheet(const box& tile) const { return tile.size()[across_] + 2 * reach_[across_]; }

  /// For how many rows a population with this velocity must wait, until its target has all the others.
  [[nodiscard]] int delay(cell velocity, int sheet_rows) const {
    return (velocity[onward_] + 1) * reach_[onward_] * sheet_rows + (velocity[across_] + 1) * reach_[across_];
  }

 private:
  /// The rim of a narrower tile would cost more than the cache saves.
  static constexpr int least_rows = 32;

  [[nodiscard]] int longest(int a, int parts) const { return (own_.size()[a] + parts - 1) / parts; }

  /// Takes the counts that leave the busiest worker the fewest rows.
  void choose_counts(int most_rows) {
    const int fewest = longest(across_, most_rows);
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (int across = fewest; across <= std::min(fewest + workers_ - 1, own_.size()[across_]); ++across) {
      for (int onward = 1; onward <= std::min(workers_, own_.size()[onward_]); ++onward) {
        const std::int64_t turns = (across * onward + workers_ - 1) / workers_;
        const std::int64_t rows = turns * (longest(across_, across) + 2) * (longest(onward_, onward) + 2);
        if (rows >= least) continue;
        least = rows;
        count_across_ = across;
        count_onward_ = onward;
      }
    }
  }

  box own_;
  int along_ = 0;
  int across_ = 1;
  int onward_ = 2;
  cell reach_;
  int workers_ = 0;
  int count_across_ = 0;
  int count_onward_ = 0;
};

}  // namespace polylbm::detail
