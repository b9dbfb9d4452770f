#pragma once

// The one way in which the CPU goes along a line of populations, to sweep it or to read it.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/populations/slots.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>

namespace polylbm::detail {

/// The CPU works on whole blocks of this many cells, which any pack divides, a run of blocks at a time.
inline constexpr int block_lanes = 16;
inline constexpr int run_lanes = 8 * block_lanes;

template <slot_layout Slots>
using slot_pointers = vec<stored_of<Slots>*, directions<stencil_of<Slots>>>;

/// Cells whose slots are consecutive in memory, up to a whole number of blocks.
template <slot_layout Slots>
struct run {
  slot_pointers<Slots> slots;
  cell_line cells;
};

template <slot_layout Slots>
using run_visitor = function_ref<void(const run<Slots>&)>;

/// What a walk may do with a line. One that may `borrow` is a whole row along x, and also has the first slots
/// of the next row to itself.
enum class line_access { read, update, borrow };

/// Visits cells on a copy of the planes in which their slots are not whole, consecutive blocks: all planes if
/// they are strided or end within a block, else those in which the first or the last slot has wrapped.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void visit_copy(const Slots& layout, const cell_line& cells, line_access access,
                                      run_visitor<Slots> visit) {
  using S = stencil_of<Slots>;
  alignas(cache_line) stored_of<Slots> copies[directions<S>][run_lanes];
  const int last = cells.length - 1;
  const auto slots_of = [&](int k) {
    const cell at = cells.in_lane(k);
    return generate<slot_pointers<Slots>>([&](int i) { return &layout.slot(at, i); });
  };
  const slot_pointers<Slots> firsts = slots_of(0);
  const slot_pointers<Slots> seconds = slots_of(1);
  const slot_pointers<Slots> lasts = slots_of(last);
  const std::ptrdiff_t stride = layout.stride(cells.step);
  const bool whole = stride == 1 && cells.length % block_lanes == 0;

  run<Slots> next{firsts, cells};
  for (int i = 0; i < directions<S>; ++i) {
    if (whole && lasts[i] == firsts[i] + last) continue;
    stored_of<Slots>* const copy = next.slots[i] = copies[i];
    std::fill_n(copy + (last & -block_lanes), block_lanes, *lasts[i]);
    copy_strided(seconds[i], stride, copy + 1, 1, last - 1);
    copy[0] = *firsts[i];
  }
  visit(next);
  for (int i = 0; i < directions<S> && access != line_access::read; ++i) {
    if (next.slots[i] != copies[i]) continue;
    copy_strided(copies[i] + 1, 1, seconds[i], stride, last - 1);
    *firsts[i] = copies[i][0];
    *lasts[i] = copies[i][last];
  }
}

/// Cuts a line into runs. If it may borrow, the slots that wrap around x change places with the next row's
/// first ones for the while, and the row is then consecutive to its end.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void walk_line(const Slots& layout, const cell_line& line, line_access access,
                                     run_visitor<Slots> visit) {
  const int a = line.axis();
  const bool borrows = access == line_access::borrow;
  // No slot lies behind its cell along x. Along the other axes some do, so the first cell wraps too.
  const int start = a != 0 && line.first[a] == layout.outer.lower[a] ? block_lanes : 0;
  const int before_wrap =
      borrows ? line.length : std::min(line.length, layout.outer.upper[a] - 1 - line.first[a]);
  const int end = (before_wrap - start) / block_lanes * block_lanes + start;
  int done = 0;
  if (layout.stride(line.step) == 1 && end > start) {
    if (start > 0) visit_copy(layout, line.part(0, start), access, visit);
    const cell first = line.at(start);
    const auto row = generate<slot_pointers<Slots>>([&](int i) { return &layout.slot(first, i); });
    const auto trade_places = [&] {
      for_each_direction<stencil_of<Slots>>([&](int i) {
        if (Slots::shift(i).x != 0) std::swap(row[i][-1], row[i][line.length - 1]);
      });
    };
    if (borrows) trade_places();
    for (int from = start; from < end; from += run_lanes) {
      visit({generate<slot_pointers<Slots>>([&](int i) { return row[i] + (from - start); }),
             line.part(from, std::min(run_lanes, end - from))});
    }
    if (borrows) trade_places();
    done = end;
  }
  for (; done < line.length; done += run_lanes) visit_copy(layout, line.part(done, run_lanes), access, visit);
}

/// Calls `body(cells, deviations)` for each pack.
template <std::floating_point Real, slot_layout Slots, std::copy_constructible Body>
POLYLBM_COMPILED_ONCE void read_run(const run<Slots>& shared, const Body& shared_body) {
  using S = stencil_of<Slots>;
  // No store can alias local copies, so they stay in registers.
  const run<Slots> next = shared;
  const Body body = shared_body;
  for_each_pack<Real>(next.cells, [&]<class Cells>(int k, const Cells& cells) {
    using number = each_of<Cells, Real>;
    fetch_ahead<1>(next.slots, k);
    body(cells, generate<distribution<S, number>>(
                    [&](int i) { return decode<typename Slots::precision_type, number>(next.slots[i][k]); }));
  });
}

/// The same for a line.
template <std::floating_point Real, slot_layout Slots, std::copy_constructible Body>
void read_packs(const population_values<Slots>& view, const cell_line& line, const Body& body) {
  walk_line<Slots>(view.slots, line, line_access::read,
                   [&](const run<Slots>& next) { read_run<Real>(next, body); });
}

template <std::floating_point Real, slot_layout Slots,
          std::invocable<cell, distribution<stencil_of<Slots>, Real>> Body>
void read_cells(cpu /*backend*/, const population_values<Slots>& view, const Body& body) {
  line_batches(view.cells()).for_each([&](const cell_line& line) { read_packs<Real>(view, line, body); });
}

}  // namespace polylbm::detail
