#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/fft/filter.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/field/planar_array.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace polylbm::detail {

inline int longest_axis(extents cells) {
  return cells.z >= std::max(cells.x, cells.y) ? 2 : cells.y >= cells.x ? 1 : 0;
}

/// The axes, from the one whose transform is real to the one that is cut into slabs.
inline cell transform_order(extents cells, int last) {
  const int low = last == 0 ? 1 : 0;
  const int high = 3 - last - low;
  return cells[low] > 1 ? cell{low, high, last} : cell{high, low, last};
}

/// The waves of a rank's lines. The cell (w, k, 0) is wave k of the line through wave w of the sheets.
template <native_real Real>
struct line_waves {
  raw_view<wave<Real>, true> values;
  box cells;
  cell order;
  int row;  ///< of a sheet's waves

  /// Along x, y and z.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell numbers_of(cell at) const {
    return replaced(replaced(replaced({}, order.x, at.x % row), order.y, at.x / row), order.z, at.y);
  }
};

/// A `fourier_filter` over several ranks. The field goes to slabs, whose sheets are transformed. Their waves go
/// to whole lines across the slabs, which are transformed and filtered. Then all goes back the same way. Ranks
/// beyond the lines' length get no slab.
template <native_real Real, backend Backend>
class split_filter {
 public:
  split_filter(Backend backend, const domain& parts, int line_axis)
      : backend_(backend),
        order_(transform_order(parts.whole().size(), line_axis)),
        sides_{parts.whole().size()[order_.x], parts.whole().size()[order_.y], parts.whole().size()[order_.z]},
        ranks_(parts.ranks().size()),
        waves_(checked_waves(sides_)),
        own_sheets_(sheets_of(parts.ranks().rank())),
        own_lines_(lines_of(parts.ranks().rank())),
        to_slabs_(backend, parts.ranks(), traffic::all_to_all),
        to_lines_(backend, parts.ranks(), traffic::all_to_all) {
    to_slabs_.follow(plan_route(parts.ranks(), parts.whole().size(), 1, arrays::different, [&](int rank, int) {
      const box sheets = sheets_of(rank);
      return claim{
          parts.own_of(rank),
          {replaced({}, order_.z, sheets.lower.y), replaced(parts.whole().upper, order_.z, sheets.upper.y)}};
    }));
    to_lines_.follow(plan_route(parts.ranks(), {waves_, sides_.z}, 1, arrays::different, [&](int rank, int) {
      return claim{sheets_of(rank), lines_of(rank)};
    }));
    if (!own_sheets_.empty()) {
      const sheet_batch batch{sides_.x, sides_.y, own_sheets_.size().y};
      slab_ = zeros<Real>(batch.real_pitch(), batch.count);
      spectra_ = zeros<wave<Real>>(batch.wave_pitch(), batch.count);
      sheets_.emplace(backend, batch, slab_.plane(), spectra_.plane());
    }
    if (!own_lines_.empty()) {
      lines_ = zeros<wave<Real>>(line_pitch(), sides_.z);
      columns_.emplace(backend, sides_.z, line_pitch(), lines_.plane());
    }
  }

  /// Collective. The ghosts of `to` are left as they were.
  void apply(const plane_set<Real>& from, const plane_set<Real>& to,
             function_ref<void(const line_waves<Real>&)> filter) {
    const sheet_batch batch{sides_.x, sides_.y, 0};
    const auto stride = [&](int a) {
      return a == order_.x ? 1 : a == order_.y ? sides_.x : batch.real_pitch();
    };
    const plane_set<Real> slab{
        {slab_.plane()}, replaced({}, order_.z, own_sheets_.lower.y), {stride(0), stride(1), stride(2)}};
    const plane_set<wave<Real>> spectra{{spectra_.plane()}, own_sheets_.lower, {1, batch.wave_pitch()}};
    const plane_set<wave<Real>> lines{{lines_.plane()}, own_lines_.lower, {1, line_pitch()}};

    to_slabs_.run(from, slab);
    if (sheets_) sheets_->forward();
    to_lines_.run(spectra, lines);
    if (columns_) {
      columns_->forward();
      filter({{lines_.plane(), lines.origin, lines.step}, own_lines_, order_, sides_.x / 2 + 1});
      columns_->backward();
    }
    to_lines_.reverse(lines, spectra);
    if (sheets_) sheets_->backward();
    to_slabs_.reverse(slab, to);
  }

 private:
  static int checked_waves(extents sides) {
    if (1.0 * sides.x * sides.y > largest_coordinate / 2.0) {
      fail<std::length_error>("the box's two sides across its lines are ", sides.x, " and ", sides.y,
                              "; a split FFT takes at most ", largest_coordinate / 2, " cells across them");
    }
    return (sides.x / 2 + 1) * sides.y;
  }

  static int start_of(int length, int ranks, int rank) {
    return static_cast<int>(even_cut(length, ranks, rank));
  }

  // Both are in the plane of a sheet's waves, as x, and the lines' axis, as y.
  [[nodiscard]] box sheets_of(int rank) const {
    return {{0, start_of(sides_.z, ranks_, rank), 0}, {waves_, start_of(sides_.z, ranks_, rank + 1), 1}};
  }
  [[nodiscard]] box lines_of(int rank) const {
    return {{start_of(waves_, ranks_, rank), 0, 0}, {start_of(waves_, ranks_, rank + 1), sides_.z, 1}};
  }

  [[nodiscard]] int line_pitch() const { return in_whole_blocks(own_lines_.size().x); }

  /// Rows of whole blocks, which no backend pads.
  template <plain_data T>
  [[nodiscard]] planar_array<T, 1, Backend> zeros(int pitch, int rows) const {
    return {backend_, box(extents{pitch, rows})};
  }

  Backend backend_;
  cell order_;
  extents sides_;  ///< in that order
  int ranks_;
  int waves_;  ///< of a sheet
  box own_sheets_;
  box own_lines_;
  exchange<Real, Backend> to_slabs_;
  exchange<wave<Real>, Backend> to_lines_;
  planar_array<Real, 1, Backend> slab_;
  planar_array<wave<Real>, 1, Backend> spectra_;
  planar_array<wave<Real>, 1, Backend> lines_;
  std::optional<sheet_transforms<Real, Backend>> sheets_;
  std::optional<column_transforms<Real, Backend>> columns_;
};

}  // namespace polylbm::detail
