#pragma once

// The one way in which the CPU goes along a line of populations, to sweep it or to read it.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/blocks.hpp>
#include <polylbm/storage/populations/slots.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <utility>

namespace polylbm::detail {

template <slot_layout Slots>
using slot_pointers = vec<stored_of<Slots>*, directions<stencil_of<Slots>>>;

template <slot_layout Slots>
POLYLBM_CELL_CODE slot_pointers<Slots> slots_of(const Slots& layout, cell at) {
  return generate<slot_pointers<Slots>>([&](int i) { return &layout.slot(at, i); });
}

/// Cells whose slots are consecutive in memory, up to a whole number of blocks.
template <slot_layout Slots>
struct run {
  slot_pointers<Slots> slots;
  cell_line cells;
};

template <slot_layout Slots>
using run_visitor = function_ref<void(const run<Slots>&)>;

enum class line_access { read, update };

/// Visits cells on a copy of the planes in which their slots are not whole, consecutive blocks: all planes if
/// they are strided or end within a block, else those in which the first or the last slot has wrapped.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void visit_copy(const Slots& layout, const cell_line& cells, line_access access,
                                      run_visitor<Slots> visit) {
  using S = stencil_of<Slots>;
  alignas(cache_line) stored_of<Slots> copies[directions<S>][run_lanes];
  const int last = cells.length - 1;
  const slot_pointers<Slots> firsts = slots_of(layout, cells.first);
  const slot_pointers<Slots> seconds = slots_of(layout, cells.in_lane(1));
  const slot_pointers<Slots> lasts = slots_of(layout, cells.at(last));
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

/// Visits cells whose slots follow `firsts` in memory.
template <slot_layout Slots>
POLYLBM_CELL_CODE void visit_in_place(const slot_pointers<Slots>& firsts, const cell_line& cells,
                                      run_visitor<Slots> visit) {
  for (int from = 0; from < cells.length; from += run_lanes) {
    visit(
        {generate<slot_pointers<Slots>>([&](int i) { return firsts[i] + from; }), cells.part(from, run_lanes)});
  }
}

/// Cuts any line into runs, and touches no other line's slots.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void walk_line(const Slots& layout, const cell_line& line, line_access access,
                                     run_visitor<Slots> visit) {
  const int a = line.axis();
  // No slot lies behind its cell along x. Along the other axes some do, so the first cell wraps too.
  const int start = a != 0 && line.first[a] == layout.outer.lower[a] ? block_lanes : 0;
  const int before_wrap = std::min(line.length, layout.outer.upper[a] - 1 - line.first[a]);
  const int in_place = (before_wrap - start) / block_lanes * block_lanes;
  int done = 0;
  if (layout.stride(line.step) == 1 && in_place > 0) {
    if (start > 0) visit_copy(layout, line.part(0, start), access, visit);
    visit_in_place<Slots>(slots_of(layout, line.at(start)), line.part(start, in_place), visit);
    done = start + in_place;
  }
  for (; done < line.length; done += run_lanes) visit_copy(layout, line.part(done, run_lanes), access, visit);
}

/// Updates a whole row in place. It borrows the block that follows the row in memory, and gives it back as it
/// was: the slots that wrap around x lie there for the while, and so do the spare lanes.
template <slot_layout Slots>
POLYLBM_COMPILED_ONCE void walk_into_next_rows(const Slots& layout, const cell_line& line,
                                               run_visitor<Slots> visit) {
  using S = stencil_of<Slots>;
  const slot_pointers<Slots> row = slots_of(layout, line.first);
  const int end = line.length;
  const auto trade_places = [&] {
    for_each_direction<S>([&](int i) {
      if (Slots::shift(i).x != 0) std::swap(row[i][-1], row[i][end - 1]);
    });
  };
  const bool overruns = end % block_lanes != 0;
  alignas(cache_line) stored_of<Slots> borrowed[directions<S>][block_lanes];

  if (overruns)
    for_each_direction<S>([&](int i) { std::memcpy(borrowed[i], row[i] + end, sizeof(*borrowed)); });
  trade_places();
  POLYLBM_UNROLL
  for (int i = 0; i < directions<S>; ++i) {
    if (Slots::shift(i).x != 0) __builtin_prefetch(row[i] + end + (end - 1), 1);  // for the next row's trade
  }
  visit_in_place<Slots>(row, line, visit);
  trade_places();
  if (overruns)
    for_each_direction<S>([&](int i) { std::memcpy(row[i] + end, borrowed[i], sizeof(*borrowed)); });
}

/// Calls `body(cells, deviations)` for each pack of a line.
template <std::floating_point Real, slot_layout Slots, std::copy_constructible Body>
void read_packs(const population_values<Slots>& view, const cell_line& line, const Body& body) {
  walk_line<Slots>(view.slots, line, line_access::read, [&](const run<Slots>& next) {
    read_run<Real, population_values<Slots>>(next.slots, next.cells, body);
  });
}

}  // namespace polylbm::detail
