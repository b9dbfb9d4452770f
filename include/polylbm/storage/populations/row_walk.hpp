#pragma once

// The one way in which the CPU goes along a row of populations, to sweep it or to read it.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/populations/slots.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>

namespace polylbm::detail {

/// The CPU works on whole blocks of this many SIMD lanes, a run of blocks at a time.
inline constexpr int block_lanes = 16;
inline constexpr int run_lanes = 8 * block_lanes;

template <slot_layout Slots>
using slot_pointers = vec<stored_of<Slots>*, directions<stencil_of<Slots>>>;

/// Cells of a row whose slots are consecutive in memory, up to a whole number of blocks.
template <slot_layout Slots>
struct run {
  slot_pointers<Slots> slots;
  cell first;
  int cells;

  [[nodiscard]] int lanes() const { return (cells + block_lanes - 1) & -block_lanes; }
};

template <slot_layout Slots>
using run_visitor = function_ref<void(const run<Slots>&)>;

/// What a walk may do with a row. One that may `borrow` also has the first slots of the next row to itself.
enum class row_access { read, update, borrow };

/// Visits one block on a copy of the planes in which its slots are not a whole, consecutive block: all planes
/// if it is short or strided, else those in which the row's last cell wraps to the row's start.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void visit_copy(run<Slots>& next, const Slots& layout, row_access access,
                                      run_visitor<Slots> visit) {
  using S = stencil_of<Slots>;
  alignas(cache_line) stored_of<Slots> copies[directions<S>][block_lanes];
  const slot_pointers<Slots> slots = next.slots;
  const std::ptrdiff_t stride = layout.x_stride();
  const int last = next.cells - 1;
  const bool whole = next.cells == block_lanes && stride == 1;
  const int wrap = next.first.x + next.cells == layout.outer.upper.x ? layout.outer.size().x : 0;
  const auto last_slot = [&](int i) -> auto& { return slots[i][(last - Slots::shift(i).x * wrap) * stride]; };

  for (int i = 0; i < directions<S>; ++i) {
    if (whole && Slots::shift(i).x == 0) continue;
    const stored_of<Slots> spare = last_slot(i);
    for_each_lane(block_lanes,
                  [&](int lane) { copies[i][lane] = lane < last ? slots[i][lane * stride] : spare; });
    next.slots[i] = copies[i];
  }
  visit(next);
  for (int i = 0; i < directions<S> && access != row_access::read; ++i) {
    if (whole && Slots::shift(i).x == 0) continue;
    for_each_lane(block_lanes, [&](int lane) {
      if (lane < last) slots[i][lane * stride] = copies[i][lane];
    });
    last_slot(i) = copies[i][last];
  }
}

/// Cuts a stretch of a row into runs. If it may borrow, the slots that wrap around x change places with the
/// next row's first ones for the while, and the row is then consecutive to its end.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void walk_row(const Slots& layout, cell first, int length, row_access access,
                                    run_visitor<Slots> visit) {
  const bool borrows = access == row_access::borrow;
  const int period = layout.outer.size().x;
  const int before_wrap = layout.outer.upper.x - 1 - first.x;
  const auto row = generate<slot_pointers<Slots>>(  // as if x did not wrap
      [&](int i) { return &layout.slot(first, i) + (before_wrap == 0 ? Slots::shift(i).x * period : 0); });
  const auto trade_places = [&] {
    for_each_direction<stencil_of<Slots>>([&](int i) {
      if (Slots::shift(i).x != 0) std::swap(row[i][-1], row[i][period - 1]);
    });
  };

  if (borrows) trade_places();
  const int consecutive = borrows ? length : layout.x_stride() == 1 ? std::min(length, before_wrap) : 0;
  run<Slots> next;
  for (int done = 0; done < length; done += next.cells) {
    const int blocks = std::min(consecutive - done, run_lanes) / block_lanes;
    next.first = first + cell{done, 0, 0};
    next.cells = blocks > 0 ? blocks * block_lanes : std::min(block_lanes, length - done);
    next.slots = generate<slot_pointers<Slots>>([&](int i) { return row[i] + done * layout.x_stride(); });
    blocks > 0 ? visit(next) : visit_copy(next, layout, access, visit);
  }
  if (borrows) trade_places();
}

/// Calls `body(cell, deviations)` in SIMD lanes.
template <std::floating_point Real, slot_layout Slots,
          std::invocable<cell, distribution<stencil_of<Slots>, Real>> Body>
POLYLBM_COMPILED_ONCE void read_run(const run<Slots>& shared, const Body& shared_body) {
  // No store can alias local copies, so they stay in registers.
  const run<Slots> next = shared;
  const Body body = shared_body;
  for_each_lane(next.cells, [&](int lane) {
    body(next.first + cell{lane, 0, 0}, generate<distribution<stencil_of<Slots>, Real>>(
                                            [&](int i) { return codec_of<Slots>::load(next.slots[i][lane]); }));
  });
}

/// The same for a stretch of a row.
template <std::floating_point Real, slot_layout Slots,
          std::invocable<cell, distribution<stencil_of<Slots>, Real>> Body>
void read_lanes(const population_values<Slots>& view, cell first, int length, const Body& body) {
  walk_row<Slots>(view.slots, first, length, row_access::read,
                  [&](const run<Slots>& next) { read_run<Real>(next, body); });
}

template <std::floating_point Real, slot_layout Slots,
          std::invocable<cell, distribution<stencil_of<Slots>, Real>> Body>
void read_cells(cpu backend, const population_values<Slots>& view, const Body& body) {
  for_each_row(backend, view.cells(),
               [&](cell first) { read_lanes<Real>(view, first, view.cells().size().x, body); });
}

}  // namespace polylbm::detail
