#pragma once

// How the CPU takes a line of cells through `cell_update`.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/blocks.hpp>
#include <polylbm/storage/populations/cell_update.hpp>
#include <polylbm/storage/populations/line_walk.hpp>
#include <polylbm/storage/populations/slots.hpp>
#include <polylbm/storage/step.hpp>
#include <polylbm/storage/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace polylbm::detail {

/// The whole force on each cell of a run.
template <std::floating_point Real>
struct run_forces {
  alignas(cache_line) Real values[3][run_lanes];

  template <real_or_pack Number>
  [[nodiscard]] POLYLBM_CELL_CODE vec<Number> at(int k) const {
    return generate<vec<Number>>([&](int a) { return load_lanes<Number>(values[a] + k); });
  }
};

/// All that the CPU compiles for a collision. It is the only copy, so a cell's result does not depend on its
/// place in a line or box.
template <slot_layout Slots, kernel_value Collision, noise_source<real_of<Slots>> Noise>
POLYLBM_LONG_KERNEL void collide_run(const run<Slots>& next, const run_forces<real_of<Slots>>& forces,
                                     const cell_update<Slots, Collision>& shared, const Noise source) {
  using Real = real_of<Slots>;
  align_stack();
  // No store can alias local copies, so they stay in registers.
  const cell_update<Slots, Collision> update = shared;
  const slot_pointers<Slots> slots = next.slots;
  const cell_line cells = next.cells;
  for (int start = 0; start < cells.length; start += block_lanes) {
    fetch_ahead<block_lanes>(slots, start);
    collide_block<stencil_of<Slots>, typename Slots::precision_type, Collision>(
        cells.part(start, block_lanes), source, update.shared.step,
        [&]<cell_or_pack Cells>(int lane, const Cells& at, const auto& draw) POLYLBM_CELL_CODE {
          update(at, forces.template at<each_of<Cells, Real>>(start + lane), draw,
                 [&](int i) -> auto& { return slots[i][start + lane]; });
        });
  }
}

template <std::floating_point Real, force_source<Real> Force>
POLYLBM_COMPILED_ONCE void gather_forces(const cell_line cells, run_forces<Real>& forces, const Force source) {
  for_each_pack<Real>(cells, [&](int k, const auto& some) {
    const auto own = source.own(some);
    source.record(some, own);
    unrolled<3>([&](int a) { (source.everywhere[a] + own[a]).store(forces.values[a] + k); });
  });
}

template <slot_layout Slots>
using run_collision =
    std::type_identity_t<function_ref<void(const run<Slots>&, const run_forces<real_of<Slots>>&)>>;

/// A thread for each batch of lines. `collide` hides the collision's type.
template <slot_layout Slots, force_source<real_of<Slots>> Force>
void collide_lines(const Slots& slots, const box& region, const Force& force, run_collision<Slots> collide) {
  const box stored = slots.outer;
  const int side = region.size().x;
  const bool whole_rows = slots.stride({1, 0, 0}) == 1 && slots.stride({0, 1, 0}) == side;
  const int borrowed_rows = side >= block_lanes ? 1 : 1 + block_lanes / std::max(side, 1);
  const line_batches batches(region);
  batches.share([&](std::int64_t batch) {
    run_forces<real_of<Slots>> forces;
    for (int a = 0; a < 3; ++a) std::fill_n(forces.values[a], run_lanes, force.everywhere[a]);
    const auto visit = [&](const run<Slots>& next) {
      if constexpr (!std::same_as<Force, uniform_force<real_of<Slots>>>)
        gather_forces(next.cells, forces, force);
      collide(next, forces);
    };
    batches.for_each_in(batch, [&](const cell_line& line, std::int64_t following) {
      // Near a face, the next rows in memory belong to cells elsewhere.
      const bool owns_next = following >= borrowed_rows && line.first.y > stored.lower.y &&
                             line.first.y + borrowed_rows < std::min(region.upper.y, stored.upper.y - 1);
      if (whole_rows && line.axis() == 0 && owns_next) return walk_into_next_rows<Slots>(slots, line, visit);
      walk_line<Slots>(slots, line, line_access::update, visit);
    });
  });
}

/// Sweeps a box in place. Disjoint boxes may be swept in any order.
template <slot_layout Slots, kernel_value Collision, force_source<real_of<Slots>> Force,
          noise_source<real_of<Slots>> Noise>
void collide_cells(cpu /*backend*/, const Slots& slots, const box& region, cell_update<Slots, Collision> update,
                   const Force& force, const Noise& noise, const step_clock& clock) {
  update.shared.step = clock.step();
  collide_lines(slots, region, force, [&](const run<Slots>& next, const run_forces<real_of<Slots>>& forces) {
    collide_run(next, forces, update, noise);
  });
}

}  // namespace polylbm::detail
