#pragma once

// A body's work is done in a window of cells around it, whose rows are bit masks.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/state.hpp>
#include <polylbm/lb/walls/cover.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>

namespace polylbm::detail {

POLYLBM_HOST_DEVICE inline unsigned bit_if(bool is_set, int bit) { return (is_set ? 1U : 0U) << bit; }

/// Maps a window's coordinates to the box. Where it crosses the shear plane it has two sheets, each of which
/// is centred on the body in its own image.
class body_window {
 public:
  body_window() = default;

  /// No side of `size` may pass the box's by more than one.
  POLYLBM_HOST_DEVICE body_window(const periodic_images& images, const vec<double>& centre, cell size,
                                  const box_part& part)
      : sides_(part.whole.upper), end_(part.stored.lower + sides_), normal_(images.normal) {
    const auto corner_for = [&](const vec<double>& point) {
      return generate<vec<double>>([&](int a) { return std::ceil(point[a] - 0.5 * size[a] - 0.5); });
    };
    const auto sheet_in = [&](double image) {
      const vec<double> point = centre - image * images.across();
      const vec<double> first = corner_for(point);
      const cell corner{static_cast<int>(first[0]), static_cast<int>(first[1]), static_cast<int>(first[2])};
      return sheet{wrapped({part.stored.lower, end_}, corner), first - point + vec<double>{0.5, 0.5, 0.5},
                   image};
    };
    const double lowest = normal_ < 0 ? 0 : part_along(normal_, corner_for(centre));
    first_ = second_ = sheet_in(lowest < 0 ? -1 : 0);
    const box cells{first_.corner, first_.corner + size};
    is_own_ = intersection(cells, part.own) == cells;
    if (normal_ < 0) return;
    split_ = static_cast<int>(lowest < 0 ? -lowest : sides_[normal_] - lowest);
    if (split_ < size[normal_]) {
      second_ = sheet_in(first_.image + 1);
    } else {
      normal_ = -1;
    }
  }

  /// Whether it lies among this rank's cells in one piece, as most do.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_own() const { return is_own_; }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool crosses_plane() const { return normal_ >= 0; }

  /// The first coordinate along the normal that lies beyond the plane.
  [[nodiscard]] POLYLBM_HOST_DEVICE int split() const { return split_; }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_beyond(cell local) const {
    return crosses_plane() && local[normal_] >= split_;
  }

  /// The bits of a row whose cells can be reached by this step without crossing the plane.
  [[nodiscard]] POLYLBM_HOST_DEVICE unsigned uncut(cell start, cell step) const {
    if (!crosses_plane() || step[normal_] == 0) return ~0U;
    const int cut = split_ - (step[normal_] < 0 ? 1 : 0) - start[normal_];
    if (normal_ != 0) return cut == 0 ? 0 : ~0U;
    return cut >= 0 && cut < 32 ? ~(1U << cut) : ~0U;
  }

  /// Turns a cell of the window into this rank's coordinates. The rank must store that cell to use it.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell at(cell local) const {
    if (is_own_) return first_.corner + local;
    const cell ahead = (is_beyond(local) ? second_.corner : first_.corner) + local;
    return {ahead.x < end_.x ? ahead.x : ahead.x - sides_.x, ahead.y < end_.y ? ahead.y : ahead.y - sides_.y,
            ahead.z < end_.z ? ahead.z : ahead.z - sides_.z};
  }

  /// From the body's centre to the cell's.
  [[nodiscard]] POLYLBM_HOST_DEVICE image_point point(cell local) const {
    return is_beyond(local) ? image_point{second_.origin + to_vec<double>(local), second_.image}
                            : image_point{first_.origin + to_vec<double>(local), first_.image};
  }

  /// A bit for each of a row's first cells that the body holds, if their levers are `moved`.
  [[nodiscard]] POLYLBM_HOST_DEVICE unsigned held_by(const placed_body& body, cell start, int count,
                                                     const vec<double>& moved = {}) const {
    unsigned bits = 0;
    if (normal_ == 0) {
      for (int bit = 0; bit < count; ++bit)
        bits |= bit_if(body.holds(point(start + cell{bit, 0, 0}).lever + moved), bit);
      return bits;
    }
    // Along the row, r·form(r) is a parabola.
    const vec<double> first = point(start).lever + moved;
    const vec<double> slope = body.form(first);
    const double height = dot(first, slope);
    for (int bit = 0; bit < count; ++bit)
      bits |= bit_if(height + bit * (2 * slope[0] + bit * body.form(0, 0)) < 1, bit);
    return bits;
  }

 private:
  struct sheet {
    cell corner;
    vec<double> origin;
    double image;
  };

  sheet first_{};
  sheet second_{};
  cell sides_;
  cell end_;
  int normal_ = -1;
  int split_ = 0;
  bool is_own_ = false;
};

/// A stretch of a window's row, with a bit for each cell. The first bit and the last repeat its neighbours'.
struct alignas(16) row_masks {
  unsigned covered;  ///< by this body, without those two bits
  unsigned fluid;    ///< this rank's fluid cells
  unsigned blocked;  ///< by a wall or another body
  unsigned owned;    ///< by this rank

  static constexpr int width = 30;
};

template <std::invocable<int> Visit>
POLYLBM_HOST_DEVICE void for_each_bit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(lowest_bit(bits));
}

/// A body's window, which holds its cells and one more on each side.
struct window_plan {
  cell size;
  int stretches;  ///< of each row

  POLYLBM_HOST_DEVICE static window_plan of(double reach, int dimensions) {
    const int side = static_cast<int>(2 * (reach - staircase_excess) + 1e-6) + 3;
    return {{side, side, dimensions == 3 ? side : 1}, (side - 2 + row_masks::width - 1) / row_masks::width};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int rows() const { return stretches * size.y * size.z; }
  [[nodiscard]] POLYLBM_HOST_DEVICE box core() const {
    return grown({{}, size}, {-1, -1, size.z == 1 ? 0 : -1});
  }

  /// The cell of bit 0.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell start_of(int row) const {
    const int line = stretches == 1 ? row : row / stretches;
    return {(row - line * stretches) * row_masks::width, line % size.y, line / size.y};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int bits_from(cell start) const {
    return math::min(size.x - start.x, row_masks::width + 2);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int rows_along(cell step) const {
    return (step.y + step.z * size.y) * stretches;
  }
};

/// One of the parts in which a body's rows are shared out.
struct body_batch {
  int number;  ///< a body's batches have consecutive ones
  int body;
  int part;
  int parts;
  window_plan plan;
  row_masks* masks;  ///< of the body's first row

  /// Where this lane's share starts if the body's `count` items are cut into stretches.
  [[nodiscard]] POLYLBM_HOST_DEVICE int start_of(batch_lane own, int count) const {
    const int each = (count + parts * own.lanes - 1) / (parts * own.lanes);
    return math::min(count, each * (part * own.lanes + own.lane));
  }

  /// Calls `visit(k)` for this lane's share of those items, if the lanes take turns.
  template <std::invocable<int> Visit>
  POLYLBM_HOST_DEVICE void share(batch_lane own, int count, Visit visit) const {
    const int each = parts == 1 ? count : (count + parts - 1) / parts;
    const int end = math::min(count, (part + 1) * each);
    for (int k = part * each + own.lane; k < end; k += own.lanes) visit(k);
  }
};

/// What a batch has summed over its cells and links, or a body over its batches and the ranks.
struct body_sums {
  drag_sums<double> links;
  symmetric3 virial;

  static constexpr int numbers = (sizeof links + sizeof virial) / sizeof(double);
};

/// The arrays that kernels share. All ranks hold all bodies, and each deals with its own cells.
struct body_arrays {
  body_box frame;
  body_state* states;
  placed_body* placed;
  body_window* windows;
  const body_batch* batches;  ///< in the order of the box, so that neighbours meet in the cache
  body_sums* batch_sums;      ///< by their numbers
  body_sums* totals;

  [[nodiscard]] POLYLBM_HOST_DEVICE body_sums& sums_of(int batch) const {
    return batch_sums[batches[batch].number];
  }
};

}  // namespace polylbm::detail
