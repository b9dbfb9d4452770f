#pragma once

// How fields other than the populations reach across the Lees-Edwards plane. A step across it leads to two
// cells, with the shares of a linear interpolation. That is symmetric, so what is exchanged is conserved.

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/buffer.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/grid/shear_plane.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// A default one is not sheared.
struct sheared_box {
  shear_plane plane{};
  int height = 0;
  const double* offset = nullptr;  ///< in the backend's memory, so that a graph can replay it
  double scale = 1;                ///< of the offset, on a coarser grid

  POLYLBM_HOST_DEVICE explicit operator bool() const { return offset != nullptr; }

  /// For a cell whose coordinates have not been wrapped.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_beyond(cell at) const {
    return offset != nullptr && (at[plane.normal] < 0 || at[plane.normal] >= height);
  }
};

/// Copies of the two rows at the plane, along the whole flow axis. The box's highest row is row −1 here.
template <plain_data T>
struct window_view : sheared_box {
  box rows{};
  raw_view<const T, true> values{};

  [[nodiscard]] POLYLBM_HOST_DEVICE cell in_rows(cell at) const {
    return replaced(at, plane.normal, at[plane.normal] == 0 ? 0 : -1);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE cell in_box(cell in_window) const {
    return replaced(in_window, plane.normal, in_window[plane.normal] == 0 ? 0 : height - 1);
  }

  /// Where a step across the plane leads, among the rows.
  [[nodiscard]] POLYLBM_HOST_DEVICE cells_across across(cell at, cell step) const {
    return {rows, plane, *offset * scale, in_rows(at), step};
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE double blended(cell at, cell step) const {
    const cells_across found = across(at, step);
    return found.shares[0] * values(found.cells[0]) + found.shares[1] * values(found.cells[1]);
  }
};

/// Fetches those rows for the ranks at the plane. Its routes do not depend on the offset.
template <plain_data T, backend Backend>
class shear_window {
 public:
  shear_window() = default;

  /// Collective.
  shear_window(Backend backend, const domain& parts, const sheared_box& shear, int planes) : planes_(planes) {
    const int normal = shear.plane.normal;
    const auto rows_of = [&](int rank) {
      const box own = parts.own_of(rank);
      if (faces_of(parts.whole(), own, normal).empty()) return box{};
      const box stored = grown(own, parts.part().ghosts());
      const int flow = shear.plane.flow;
      return box{replaced(replaced(stored.lower, normal, -1), flow, 0),
                 replaced(replaced(stored.upper, normal, 1), flow, parts.whole().upper[flow])};
    };
    const grid numbers(backend, parts.part());
    const box rows = rows_of(parts.ranks().rank());
    const box faces = faces_of(parts.whole(), parts.own(), normal);
    own_ = moved(faces, replaced({}, normal, faces.size()[normal] == 2 ? -1 : -2 * faces.lower[normal]));
    source_ = {{}, numbers.stored().lower, {1, numbers.row(), numbers.slab()}};
    parts.ranks().agree([&] {
      values_ = {backend, static_cast<std::size_t>(rows.volume() * planes)};
      for (int first = 0; first < planes; first += source_.capacity) {
        exchanges_.emplace_back(backend, parts.ranks())
            .follow(plan_route(parts.ranks(), parts.whole().size(), std::min(planes - first, source_.capacity),
                               arrays::different, [&](int rank, int k) {
                                 return claim{parts.own_of(rank), rows_of(rank), k};
                               }));
      }
    });
    const std::ptrdiff_t row = rows.size().x;
    view_ = {shear, rows, {values_.data(), rows.lower, {1, row, row * rows.size().y, rows.volume()}}};
  }

  [[nodiscard]] const window_view<T>& view() const { return view_; }
  [[nodiscard]] int planes() const { return planes_; }

  /// This rank's cells in the rows.
  [[nodiscard]] const box& own() const { return own_; }

  /// Takes planes that a `grid` over the domain numbers. The rows of a null one hold another's values.
  /// Collective.
  void fetch(std::span<T* const> planes) {
    const auto some = std::ranges::find_if(planes, [](T* plane) { return plane != nullptr; });
    if (some == planes.end()) return;
    plane_set<T> target{{}, view_.values.origin, view_.values.step};
    for (int first = 0; first < planes_; first += source_.capacity) {
      for (int k = 0; k < std::min(planes_ - first, source_.capacity); ++k) {
        source_.planes[k] = planes[first + k] != nullptr ? planes[first + k] : *some;
        target.planes[k] = values_.data() + (first + k) * target.step.component;
      }
      exchanges_[first / source_.capacity].run(source_, target);
    }
  }

 private:
  int planes_ = 0;
  box own_;
  plane_set<T> source_;
  buffer<T, Backend> values_;
  std::vector<exchange<T, Backend>> exchanges_;
  window_view<T> view_;
};

}  // namespace polylbm::detail
