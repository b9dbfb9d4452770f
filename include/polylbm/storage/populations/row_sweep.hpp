#pragma once

// How the CPU takes a row of cells through `cell_update` in SIMD lanes.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/cpu/random_row.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/populations/cell_update.hpp>
#include <polylbm/storage/populations/row_walk.hpp>
#include <polylbm/storage/populations/slots.hpp>
#include <polylbm/storage/step.hpp>
#include <polylbm/storage/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace polylbm::detail {

/// The forces and the random numbers of a run.
template <slot_layout Slots>
struct run_inputs {
  alignas(cache_line) real_of<Slots> force[3][run_lanes];
  alignas(cache_line) real_of<Slots> noise[relaxing_modes<stencil_of<Slots>>][run_lanes];
};

/// Spare lanes repeat the last cell.
constexpr cell cell_of_lane(cell first, int lane, int last) {
  return first + cell{lane < last ? lane : last, 0, 0};
}

template <slot_layout Slots, noise_source<real_of<Slots>> Noise>
POLYLBM_COMPILED_ONCE void gather_noise(const run<Slots>& next, run_inputs<Slots>& inputs, const Noise source,
                                        std::uint64_t step) {
  const cell first = next.first;
  const int last = next.cells - 1;
  for_each_lane(next.lanes(), [&](int lane) {
    source(cell_of_lane(first, lane, last), step,
           [&](int k, real_of<Slots> number) { inputs.noise[k][lane] = number; });
  });
}

/// Philox vectorises badly inside a collision, and well by itself.
template <slot_layout Slots, int Count>
POLYLBM_COMPILED_ONCE void gather_noise(const run<Slots>& next, run_inputs<Slots>& inputs,
                                        const drawn_noise<real_of<Slots>, Count> source, std::uint64_t step) {
  constexpr int calls = decltype(source)::calls;
  alignas(cache_line) std::uint32_t words[calls][4][run_lanes];
  for (int call = 0; call < calls; ++call)
    random_row(source.counter(next.first, step, call), source.seed, next.lanes(), words[call]);
  for_each_lane(next.lanes(), [&](int lane) {
    source.unpack([&](int call) { return generate<random_words>([&](int j) { return words[call][j][lane]; }); },
                  [&](int k, real_of<Slots> number) { inputs.noise[k][lane] = number; });
  });
}

/// The only copy of a collision on the CPU, so a cell's result does not depend on its place in a row or box.
template <slot_layout Slots, kernel_value Collision>
POLYLBM_COMPILED_ONCE void collide_blocks(const run<Slots>& next, const run_inputs<Slots>& inputs,
                                          const cell_update<Slots, Collision>& shared) {
  // No store can alias local copies, so they stay in registers.
  const cell_update<Slots, Collision> update = shared;
  const slot_pointers<Slots> slots = next.slots;
  const cell first = next.first;
  const int last = next.cells - 1;
  for (int block = 0; block <= last; block += block_lanes) {
    for_each_direction<stencil_of<Slots>>([&](int i) { fetch_ahead<block_lanes>(slots[i] + block); });
    for_each_lane(block_lanes, [&](int within) {
      const int lane = block + within;
      update(
          cell_of_lane(first, lane, last),
          {inputs.force[0][lane], inputs.force[1][lane], inputs.force[2][lane]},
          [&](int k) { return inputs.noise[k][lane]; }, [&](int i) -> auto& { return slots[i][lane]; });
    });
  }
}

/// All that the CPU compiles for a collision.
template <slot_layout Slots, kernel_value Collision, noise_source<real_of<Slots>> Noise>
void collide_run(const run<Slots>& next, run_inputs<Slots>& inputs, const cell_update<Slots, Collision>& update,
                 [[maybe_unused]] const Noise& noise) {
  if constexpr (Noise::count > 0) gather_noise(next, inputs, noise, update.shared.step);
  collide_blocks(next, inputs, update);
}

template <slot_layout Slots, force_source<real_of<Slots>> Force>
POLYLBM_COMPILED_ONCE void gather_force(const run<Slots>& next, run_inputs<Slots>& inputs, const Force source) {
  const cell first = next.first;
  const auto put = [&](int lane, const vec<real_of<Slots>>& force) {
    unrolled<3>([&](int a) { inputs.force[a][lane] = force[a]; });
  };
  const int last_block = next.lanes() - block_lanes;
  if (next.cells % block_lanes != 0) for_each_lane(block_lanes, [&](int lane) { put(last_block + lane, {}); });
  for_each_lane(next.cells, [&](int lane) {
    const vec<real_of<Slots>> own = source.own(first + cell{lane, 0, 0});
    source.record(first + cell{lane, 0, 0}, own);
    put(lane, source.everywhere + own);
  });
}

/// A thread for each batch of rows. `collide` hides the collision's type.
template <slot_layout Slots, force_source<real_of<Slots>> Force>
void collide_rows(const Slots& slots, const box& region, const Force& force,
                  std::type_identity_t<function_ref<void(const run<Slots>&, run_inputs<Slots>&)>> collide) {
  const box stored = slots.outer;
  const int length = region.size().x;
  const bool wraps_in_block = slots.x_stride() == 1 && length == stored.size().x && length % block_lanes == 0;
  row_batches(region).share([&](std::int64_t /*batch*/, std::int64_t row, std::int64_t end) {
    run_inputs<Slots> inputs;
    for (int a = 0; a < 3; ++a) std::fill_n(inputs.force[a], run_lanes, force.everywhere[a]);
    const auto visit = [&](const run<Slots>& next) {
      if constexpr (!std::same_as<Force, uniform_force<real_of<Slots>>>) gather_force(next, inputs, force);
      collide(next, inputs);
    };
    for (; row < end; ++row) {
      const cell first = first_of_row(region, row);
      // Near a face, the next row in memory belongs to cells elsewhere.
      const bool owns_next = row + 1 < end && first.y > stored.lower.y &&
                             first.y + 1 < std::min(region.upper.y, stored.upper.y - 1);
      walk_row<Slots>(slots, first, length,
                      wraps_in_block && owns_next ? row_access::borrow : row_access::update, visit);
    }
  });
}

/// Sweeps a box in place, with a SIMD lane for each cell. Disjoint boxes may be swept in any order.
template <slot_layout Slots, kernel_value Collision, force_source<real_of<Slots>> Force,
          noise_source<real_of<Slots>> Noise>
void collide_cells(cpu /*backend*/, const Slots& slots, const box& region, cell_update<Slots, Collision> update,
                   const Force& force, const Noise& noise, const step_clock& clock) {
  update.shared.step = clock.step();
  collide_rows(slots, region, force, [&](const run<Slots>& next, run_inputs<Slots>& inputs) {
    collide_run(next, inputs, update, noise);
  });
}

}  // namespace polylbm::detail
