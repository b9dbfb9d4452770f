#pragma once

// How the CPU takes a line of cells through `cell_update`.

#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/noise.hpp>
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

/// The random numbers of one block of cells.
template <std::floating_point Real, noise_source<Real> Noise>
class block_noise {
 public:
  POLYLBM_CELL_CODE block_noise(const Noise& source, const cell_line& cells, std::uint64_t step) {
    for_each_lane(block_lanes, [&](int lane) {
      source(cells.in_lane(lane), step, [&](int k, Real number) { numbers_[k][lane] = number; });
    });
  }

  template <real_or_pack Number>
  [[nodiscard]] POLYLBM_CELL_CODE Number at(int lane, int k) const {
    return load_lanes<Number>(numbers_[k] + lane);
  }

 private:
  Real numbers_[Noise::count + 1][block_lanes];
};

/// Philox runs on packs of its own width, whatever the collision runs on.
template <std::floating_point Real, int Count>
class block_noise<Real, drawn_noise<Real, Count>> {
  using noise = drawn_noise<Real, Count>;

 public:
  POLYLBM_CELL_CODE block_noise(const noise& source, const cell_line& cells, std::uint64_t step) {
    for_each_pack<std::uint32_t>(cells.with_length(block_lanes), [&](int lane, const auto& some) {
      unrolled<noise::calls>([&](int call) {
        const auto words = source.block(some, step, call);
        unrolled<4>([&](int j) { words[j].store(words_[4 * call + j] + lane); });
      });
    });
  }

  template <real_or_pack Number>
  [[nodiscard]] POLYLBM_CELL_CODE Number at(int lane, int k) const {
    return unit_noise<Number>(load_lanes<lanes_like<Number, std::uint32_t>>(words_[k / 2] + lane), k);
  }

 private:
  alignas(cache_line) std::uint32_t words_[4 * noise::calls + 1][block_lanes];
};

/// All that the CPU compiles for a collision. It is the only copy, so a cell's result does not depend on its
/// place in a line or box. A policy that does not take packs leaves it to the compiler's vectoriser.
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
    const cell_line block = cells.part(start, block_lanes);
    const block_noise<Real, Noise> noise(source, block, update.shared.step);
    const auto collide = [&]<cell_or_pack Cells>(int lane, const Cells& at) {
      using number = each_of<Cells, Real>;
      constexpr bool fits = collision_for<Collision, stencil_of<Slots>, number>;
      static_assert(fits, "polylbm: the collision takes packs, so its Real must be a polylbm::real_or_pack");
      if constexpr (fits) {
        update(
            at, forces.template at<number>(start + lane),
            [&](int k) { return noise.template at<number>(lane, k); },
            [&](int i) -> auto& { return slots[i][start + lane]; });
      }
    };
    if constexpr (takes_packs<Collision> && ships_with_packs<typename Slots::precision_type>) {
      for_each_pack<Real>(block, collide);
    } else {
      for_each_lane(block_lanes, [&](int lane) { collide(lane, block.in_lane(lane)); });
    }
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
