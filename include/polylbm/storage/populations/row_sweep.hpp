#pragma once

#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/cpu/random_row.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/populations/cell_update.hpp>
#include <polylbm/lb/forces.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/populations/streaming.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

// How the CPU takes a row of cells through `cell_update` in SIMD lanes.

namespace polylbm::detail {

/// The CPU collides whole blocks of this many SIMD lanes, a run of blocks at a time.
inline constexpr int block_lanes = 16;
inline constexpr int run_lanes = 8 * block_lanes;

template <sweepable_view View>
using stored_of = storage_t<typename View::precision_type>;

template <sweepable_view View>
using slot_pointers = vec<stored_of<View>*, directions<stencil_of<View>>>;

/// Cells of a row whose slots, forces and random numbers are consecutive in memory, up to a whole number of
/// blocks.
template <sweepable_view View>
struct run {
  [[nodiscard]] int lanes() const { return (cells + block_lanes - 1) & -block_lanes; }

  alignas(cache_line) real_of<View> force[3][run_lanes];
  alignas(cache_line) real_of<View> noise[relaxing_modes<stencil_of<View>>][run_lanes];
  slot_pointers<View> slots;
  cell first;
  int cells;
};

/// Spare lanes repeat the last cell.
constexpr cell cell_of_lane(cell first, int lane, int last) {
  return first + cell{lane < last ? lane : last, 0, 0};
}

template <sweepable_view View, noise_source<real_of<View>> Noise>
POLYLBM_COMPILED_ONCE void gather_noise(run<View>& next, const Noise source, std::uint64_t step) {
  const cell first = next.first;
  const int last = next.cells - 1;
  for_each_lane(next.lanes(), [&](int lane) {
    source(cell_of_lane(first, lane, last), step,
           [&](int k, real_of<View> number) { next.noise[k][lane] = number; });
  });
}

/// Philox vectorises badly inside a collision, and well by itself.
template <sweepable_view View, int Count>
POLYLBM_COMPILED_ONCE void gather_noise(run<View>& next, const drawn_noise<real_of<View>, Count> source,
                                        std::uint64_t step) {
  constexpr int calls = decltype(source)::calls;
  alignas(cache_line) std::uint32_t words[calls][4][run_lanes];
  for (int call = 0; call < calls; ++call)
    random_row(source.counter(next.first, step, call), source.seed, next.lanes(), words[call]);
  for_each_lane(next.lanes(), [&](int lane) {
    source.unpack([&](int call) { return generate<random_words>([&](int j) { return words[call][j][lane]; }); },
                  [&](int k, real_of<View> number) { next.noise[k][lane] = number; });
  });
}

/// The only copy of a collision on the CPU, so a cell's result does not depend on its place in a row or box.
template <sweepable_view View, kernel_value Collision>
POLYLBM_COMPILED_ONCE void collide_run(const run<View>& next, const cell_update<View, Collision>& shared) {
  // No store can alias local copies, so they stay in registers.
  const cell_update<View, Collision> update = shared;
  const slot_pointers<View> slots = next.slots;
  const cell first = next.first;
  const int last = next.cells - 1;
  for (int block = 0; block <= last; block += block_lanes) {
    for_each_direction<stencil_of<View>>([&](int i) { fetch_ahead<block_lanes>(slots[i] + block); });
    for_each_lane(block_lanes, [&](int within) {
      const int lane = block + within;
      update(
          cell_of_lane(first, lane, last), {next.force[0][lane], next.force[1][lane], next.force[2][lane]},
          [&](int k) { return next.noise[k][lane]; }, [&](int i) -> auto& { return slots[i][lane]; });
    });
  }
}

/// Hides the collision's type, so that the code that walks a row is compiled once for all collisions.
template <sweepable_view View>
using run_collider = std::function<void(run<View>&)>;

template <sweepable_view View, force_source<real_of<View>> Force>
void gather_force(run<View>& next, const Force source) {
  const cell first = next.first;
  const auto put = [&](int lane, const vec<real_of<View>>& force) {
    unrolled<3>([&](int a) { next.force[a][lane] = force[a]; });
  };
  const int last_block = next.lanes() - block_lanes;
  if (next.cells % block_lanes != 0) for_each_lane(block_lanes, [&](int lane) { put(last_block + lane, {}); });
  for_each_lane(next.cells, [&](int lane) {
    const vec<real_of<View>> own = source.own(first + cell{lane, 0, 0});
    source.record(first + cell{lane, 0, 0}, own);
    put(lane, source.everywhere + own);
  });
}

/// Collides one block on a copy of the planes in which its slots are not a whole, consecutive block: all planes
/// if it is short or strided, else those in which the row's last cell wraps to the row's start.
template <sweepable_view View>
POLYLBM_COMPILED_ONCE void collide_staged(run<View>& next, const View& view,
                                          const run_collider<View>& collide) {
  using S = stencil_of<View>;
  alignas(cache_line) stored_of<View> copies[directions<S>][block_lanes];
  const slot_pointers<View> slots = next.slots;
  const std::ptrdiff_t stride = view.x_stride();
  const int last = next.cells - 1;
  const bool whole = next.cells == block_lanes && stride == 1;
  const int wrap = next.first.x + next.cells == view.stored().upper.x ? view.stored().size().x : 0;
  const auto last_slot = [&](int i) -> auto& { return slots[i][(last - View::shift(i).x * wrap) * stride]; };

  for_each_direction<S>([&](int i) {
    if (whole && View::shift(i).x == 0) return;
    const stored_of<View> spare = last_slot(i);
    for_each_lane(block_lanes,
                  [&](int lane) { copies[i][lane] = lane < last ? slots[i][lane * stride] : spare; });
    next.slots[i] = copies[i];
  });
  collide(next);
  for_each_direction<S>([&](int i) {
    if (whole && View::shift(i).x == 0) return;
    for_each_lane(block_lanes, [&](int lane) {
      if (lane < last) slots[i][lane * stride] = copies[i][lane];
    });
    last_slot(i) = copies[i][last];
  });
}

/// If the thread may `borrow` the first slots of the next row, the slots that wrap around x change places with
/// those for the while, and the row is then consecutive to its end.
template <sweepable_view View, force_source<real_of<View>> Force>
void collide_row(run<View>& next, const View& view, cell first, int length, bool borrow, const Force& force,
                 const run_collider<View>& collide) {
  const int period = view.stored().size().x;
  const int before_wrap = view.stored().upper.x - 1 - first.x;
  const auto row = generate<slot_pointers<View>>(  // as if x did not wrap
      [&](int i) { return &view.slot(first, i) + (before_wrap == 0 ? View::shift(i).x * period : 0); });
  const auto trade_places = [&] {
    for_each_direction<stencil_of<View>>([&](int i) {
      if (View::shift(i).x != 0) std::swap(row[i][-1], row[i][period - 1]);
    });
  };
  if (borrow) trade_places();
  const int consecutive = borrow ? length : view.x_stride() == 1 ? std::min(length, before_wrap) : 0;
  for (int done = 0; done < length; done += next.cells) {
    const int blocks = std::min(consecutive - done, run_lanes) / block_lanes;
    next.first = first + cell{done, 0, 0};
    next.cells = blocks > 0 ? blocks * block_lanes : std::min(block_lanes, length - done);
    next.slots = generate<slot_pointers<View>>([&](int i) { return row[i] + done * view.x_stride(); });
    if constexpr (!std::same_as<Force, uniform_force<real_of<View>>>) gather_force(next, force);
    blocks > 0 ? collide(next) : collide_staged(next, view, collide);
  }
  if (borrow) trade_places();
}

template <sweepable_view View, force_source<real_of<View>> Force>
POLYLBM_COMPILED_ONCE void collide_rows(const View& view, const box& region, std::int64_t row, std::int64_t end,
                                        const Force& force, const run_collider<View>& collide) {
  const box stored = view.stored();
  const int length = region.size().x;
  const bool wraps_in_block = view.x_stride() == 1 && length == stored.size().x && length % block_lanes == 0;
  run<View> next;
  unrolled<3>([&](int a) { std::fill_n(next.force[a], run_lanes, force.everywhere[a]); });
  for (; row < end; ++row) {
    const cell first = first_of_row(region, row);
    // Near a face, the next row in memory belongs to cells elsewhere.
    const bool owns_next =
        row + 1 < end && first.y > stored.lower.y && first.y + 1 < std::min(region.upper.y, stored.upper.y - 1);
    collide_row(next, view, first, length, wraps_in_block && owns_next, force, collide);
  }
}

}  // namespace polylbm::detail
