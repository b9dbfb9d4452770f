#pragma once

// A body's links are where the masks of two rows meet. They are listed in each step, direction by direction, so
// that the lanes of a batch get equally many, and neighbouring ones.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/window.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// A direction, and a cell of a window.
template <int Dimensions>
struct packed_link {
  static constexpr unsigned bits = 27 / Dimensions;  ///< of each coordinate
  static constexpr unsigned most = (1U << bits) - 1;

  std::uint32_t word;

  POLYLBM_HOST_DEVICE static packed_link of(int direction, cell local) {
    return {static_cast<std::uint32_t>(direction) << 27U | (local.z << bits | local.y) << bits | local.x};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE int direction() const { return static_cast<int>(word >> 27U); }
  [[nodiscard]] POLYLBM_HOST_DEVICE cell local() const {
    return {static_cast<int>(word & most), static_cast<int>(word >> bits & most),
            Dimensions == 3 ? static_cast<int>(word >> 2 * bits & most) : 0};
  }
};

/// The largest radius whose window those coordinates reach.
constexpr int largest_body_radius(int dimensions) {
  return static_cast<int>(dimensions == 3 ? packed_link<3>::most : packed_link<2>::most) / 2 - 1;
}

/// A batch's links. Those that start at this rank's fluid cells come first, and name their start. The others
/// come from a wall or another body into this rank's covered cells, and name their end.
struct link_span {
  std::uint32_t* links;
  vec<int, 2> counts;
};

/// The spans lie in one pool, in an order that changes from run to run. Links across the shear plane are left
/// out.
struct body_link_list {
  link_span* spans;
  std::uint32_t* pool;
  atomic_word* used;
  atomic_word room;
};

struct list_body_links {
  body_arrays all;
  body_link_list list;
  velocity_set stencil;

  /// Counts both kinds of links, and this rank's covered cells.
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE vec<int> operator()(int number, batch_lane own) const {
    const body_batch& batch = all.batches[number];
    vec<int> counts{};
    for_each_row(number, own, [&](int /*i*/, int /*row*/, unsigned from_fluid, unsigned from_solid) {
      counts = counts + vec<int>{count_bits(from_fluid), count_bits(from_solid), 0};
    });
    batch.share(own, batch.plan.rows(),
                [&](int row) { counts[2] += count_bits(batch.masks[row].covered & batch.masks[row].owned); });
    return counts;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE link_span open(int number, const vec<int>& counts) const {
    all.sums_of(number).links.cells = counts[2];
    const auto size = static_cast<atomic_word>(counts[0]) + counts[1];
    const atomic_word first = atomic_add(*list.used, size);
    if (first + size > list.room) all.frame.clock.faults.report(fault::crowding);
    return list.spans[number] =
               first + size > list.room ? link_span{} : link_span{list.pool + first, {counts[0], counts[1]}};
  }

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void write(int number, batch_lane own, const link_span& span,
                                                 const vec<int>& before) const {
    if (span.links == nullptr) return;
    const window_plan plan = all.batches[number].plan;
    std::uint32_t* fluid = span.links + before[0];
    std::uint32_t* solid = span.links + span.counts[0] + before[1];
    for_each_row(number, own, [&](int i, int row, unsigned from_fluid, unsigned from_solid) {
      if ((from_fluid | from_solid) == 0) return;
      const auto word_of = [&](cell local) {
        return stencil.dimensions == 3 ? packed_link<3>::of(i, local).word : packed_link<2>::of(i, local).word;
      };
      const cell first = plan.start_of(row);
      const std::uint32_t end = word_of(first);
      const std::uint32_t start = word_of(first + cell{1, 0, 0} - stencil.velocity[i]) - 1;
      for_each_bit(from_fluid, [&](int bit) { *fluid++ = start + bit; });
      for_each_bit(from_solid, [&](int bit) { *solid++ = end + bit; });
    });
  }

 private:
  /// Calls `visit(i, row, from_fluid, from_solid)` with the bits at which links along i end.
  template <std::invocable<int, int, unsigned, unsigned> Visit>
  POLYLBM_HOST_DEVICE void for_each_row(int number, batch_lane own, Visit visit) const {
    const body_batch batch = all.batches[number];
    const body_window& window = all.windows[batch.body];
    const bool crosses = window.crosses_plane();
    const int margin = batch.plan.rows_along(batch.plan.core().lower);
    const int rows = batch.plan.rows() - 2 * margin;
    const int end = batch.start_of({own.lane + 1, own.lanes}, rows * stencil.directions);
    for (int item = batch.start_of(own, rows * stencil.directions); item < end;) {
      const int i = item / rows;
      const cell c = stencil.velocity[i];
      const int back = batch.plan.rows_along(c);
      for (const int stop = math::min(end, (i + 1) * rows); item < stop; ++item) {
        const int row = margin + item - i * rows;
        const row_masks here = batch.masks[row];
        if (here.covered == 0) continue;
        const row_masks behind = batch.masks[row - back];
        const unsigned ends = crosses ? here.covered & window.uncut(batch.plan.start_of(row), c) : here.covered;
        const auto reached = [&](unsigned starts) { return ends & (c.x < 0 ? starts >> 1U : starts << c.x); };
        visit(i, row, reached(behind.fluid), reached(behind.blocked) & here.owned);
      }
    }
  }
};

}  // namespace polylbm::detail
