#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/populations/cell_update.hpp>
#include <polylbm/storage/populations/line_sweep.hpp>

#include <concepts>
#include <cstdint>

// How the GPU takes cells through `cell_update`.

namespace polylbm::detail {

/// What a thread of the GPU does.
template <slot_layout Slots, kernel_value Collision, force_source<real_of<Slots>> Force,
          noise_source<real_of<Slots>> Noise>
struct thread_update {
  using Real = real_of<Slots>;
  using Stored = stored_of<Slots>;

  /// 16-bit values fill the memory bus only if a thread moves two at once.
  static constexpr bool paired = sizeof(Stored) == 2;

  Slots slots;
  cell_update<Slots, Collision> frozen;
  Force force;
  Noise noise;
  step_clock clock;
  box region;
  wall_marks walls;

  /// Pairs are counted from the start of the stored row.
  [[nodiscard]] box threads() const {
    box all = region;
    if (paired && !region.empty()) {
      all.lower.x = (region.lower.x - slots.outer.lower.x) / 2;
      all.upper.x = (region.upper.x - slots.outer.lower.x + 1) / 2;
    }
    return all;
  }

  POLYLBM_HOST_DEVICE void operator()(cell thread) const {
    const std::uint64_t step = clock.step();
    if constexpr (paired) {
      const cell left{slots.outer.lower.x + 2 * thread.x, thread.y, thread.z};
      update_pair(left, step, left.x >= region.lower.x, left.x + 1 < region.upper.x);
      if (left.x <= region.lower.x && left.y == region.lower.y && left.z == region.lower.z) clock.tick();
    } else {
      const std::uint32_t marks = walls.data != nullptr ? walls(thread) : 0;
      const vec<Real> own = force.own(thread);
      if (marks != all_solid) update_cell(thread, step, own, marks);
      force.record(thread, own);  // last: a store to a line that is still loading stalls a GPU
      if (thread == region.lower) clock.tick();
    }
  }

 private:
  struct alignas(2 * sizeof(Stored)) two_slots {
    Stored left;
    Stored right;
  };

  using drawn = vec<Real, Noise::count + 1>;

  [[nodiscard]] POLYLBM_HOST_DEVICE drawn draw(cell at, std::uint64_t step) const {
    return all_numbers<Real>(noise, at, step);
  }

  template <std::invocable<int> Slot>
  POLYLBM_HOST_DEVICE void collide(cell at, std::uint64_t step, const drawn& numbers, const vec<Real>& own,
                                   Slot slot) const {
    cell_update<Slots, Collision> update = frozen;
    update.shared.step = step;
    update(
        at, force.everywhere + own, [&](int k) { return numbers[k]; }, slot);
  }

  /// Before the planes change names, the slot that is called `sent` is that of a link's way back. It belongs to
  /// the wall's cell, which is not swept.
  POLYLBM_HOST_DEVICE void update_cell(cell at, std::uint64_t step, const vec<Real>& own,
                                       std::uint32_t marks) const {
    using S = stencil_of<Slots>;
    collide(at, step, draw(at, step), own, [&](int i) -> auto& { return slots.slot(at, i); });
    if (marks == 0) return;
    for_each_direction<S>([&](int i) {
      if ((marks >> i & 1U) != 0) slots.sent(at, i) = slots.slot(at, Slots::outlet(i));
    });
  }

  /// Where the region cuts a pair, the cell outside is loaded and collided too, but not stored.
  POLYLBM_HOST_DEVICE void update_pair(cell left, std::uint64_t step, bool has_left, bool has_right) const {
    using S = stencil_of<Slots>;
    const cell right = left + cell{1, 0, 0};
    const cell last = has_right ? right : left;
    const auto word = [&](int i) -> auto& { return reinterpret_cast<two_slots&>(slots.slot(left, i)); };
    vec<two_slots, directions<S>> f;
    for_each_direction<S>([&](int i) {
      f[i] = Slots::shift(i).x == 0 ? word(i) : two_slots{slots.slot(left, i), slots.slot(last, i)};
    });
    const vec<Real> own[2] = {force.own(has_left ? left : right), force.own(last)};
    collide(left, step, draw(left, step), own[0], [&](int i) -> auto& { return f[i].left; });
    collide(right, step, draw(right, step), own[1], [&](int i) -> auto& { return f[i].right; });
    if (has_left && has_right) {
      for_each_direction<S>([&](int i) {
        if (Slots::shift(i).x == 0) return void(word(i) = f[i]);
        slots.slot(left, i) = f[i].left;
        slots.slot(last, i) = f[i].right;
      });
    } else {
      for_each_direction<S>(
          [&](int i) { slots.slot(has_left ? left : right, i) = has_left ? f[i].left : f[i].right; });
    }
    if (has_left) force.record(left, own[0]);
    if (has_right) force.record(right, own[1]);
  }
};

/// A thread for each cell, or for each two. Odd steps run backwards, and so begin with what the cache still
/// holds.
template <backend Backend, slot_layout Slots, kernel_value Collision, force_source<real_of<Slots>> Force,
          noise_source<real_of<Slots>> Noise>
void collide_cells(Backend backend, const Slots& slots, const box& region,
                   const cell_update<Slots, Collision>& update, const Force& force, const Noise& noise,
                   const step_clock& clock, const wall_marks& walls = {}) {
  const thread_update<Slots, Collision, Force, Noise> thread{slots, update, force, noise, clock, region, walls};
  sweep_cells(backend, thread.threads(), thread, clock.odd());
}

}  // namespace polylbm::detail
