#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/storage/populations/cell_update.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/storage/populations/row_sweep.hpp>
#include <polylbm/backend/timeline.hpp>

#include <concepts>
#include <cstdint>

// The two launchers of `cell_update`. Both sweep `region` in place; disjoint boxes may be swept in any order.

namespace polylbm::detail {

/// What a thread of the GPU does.
template <sweepable_view View, kernel_value Collision, force_source<real_of<View>> Force,
          noise_source<real_of<View>> Noise>
struct thread_update {
  using Real = real_of<View>;
  using Stored = stored_of<View>;

  /// 16-bit values fill the memory bus only if a thread moves two at once.
  static constexpr bool paired = sizeof(Stored) == 2;

  View view;
  cell_update<View, Collision> frozen;
  Force force;
  Noise noise;
  step_clock clock;
  box region;

  /// Pairs are counted from the start of the stored row.
  [[nodiscard]] box threads() const {
    box all = region;
    if (paired && !region.empty()) {
      all.lower.x = (region.lower.x - view.stored().lower.x) / 2;
      all.upper.x = (region.upper.x - view.stored().lower.x + 1) / 2;
    }
    return all;
  }

  POLYLBM_HOST_DEVICE void operator()(cell thread) const {
    const std::uint64_t step = clock.step();
    if constexpr (paired) {
      const cell left{view.stored().lower.x + 2 * thread.x, thread.y, thread.z};
      update_pair(left, step, left.x >= region.lower.x, left.x + 1 < region.upper.x);
      if (left.x <= region.lower.x && left.y == region.lower.y && left.z == region.lower.z) clock.tick();
    } else {
      const auto numbers = draw(thread, step);
      const vec<Real> own = force.own(thread);
      collide(thread, step, numbers, own, [&](int i) -> auto& { return view.slot(thread, i); });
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
    drawn numbers{};
    noise(at, step, [&](int k, Real number) { numbers[k] = number; });
    return numbers;
  }

  template <std::invocable<int> Slot>
  POLYLBM_HOST_DEVICE void collide(cell at, std::uint64_t step, const drawn& numbers, const vec<Real>& own,
                                   Slot slot) const {
    cell_update<View, Collision> update = frozen;
    update.shared.step = step;
    update(
        at, force.everywhere + own, [&](int k) { return numbers[k]; }, slot);
  }

  /// Where the region cuts a pair, the cell outside is loaded and collided too, but not stored.
  POLYLBM_HOST_DEVICE void update_pair(cell left, std::uint64_t step, bool has_left, bool has_right) const {
    using S = stencil_of<View>;
    const cell right = left + cell{1, 0, 0};
    const cell last = has_right ? right : left;
    const auto word = [&](int i) -> auto& { return reinterpret_cast<two_slots&>(view.slot(left, i)); };
    vec<two_slots, directions<S>> f;
    for_each_direction<S>([&](int i) {
      f[i] = View::shift(i).x == 0 ? word(i) : two_slots{view.slot(left, i), view.slot(last, i)};
    });
    const vec<Real> own[2] = {force.own(has_left ? left : right), force.own(last)};
    collide(left, step, draw(left, step), own[0], [&](int i) -> auto& { return f[i].left; });
    collide(right, step, draw(right, step), own[1], [&](int i) -> auto& { return f[i].right; });
    if (has_left && has_right) {
      for_each_direction<S>([&](int i) {
        if (View::shift(i).x == 0) return void(word(i) = f[i]);
        view.slot(left, i) = f[i].left;
        view.slot(last, i) = f[i].right;
      });
    } else {
      for_each_direction<S>(
          [&](int i) { view.slot(has_left ? left : right, i) = has_left ? f[i].left : f[i].right; });
    }
    if (has_left) force.record(left, own[0]);
    if (has_right) force.record(right, own[1]);
  }
};

/// A thread for each cell, or for each two. Odd steps run backwards, and so begin with what the cache still
/// holds.
template <backend Backend, sweepable_view View, kernel_value Collision, force_source<real_of<View>> Force,
          noise_source<real_of<View>> Noise>
void collide_cells(Backend backend, const lattice_view<View>& lattice, const box& region,
                   const Collision& collision, const Force& force, const Noise& noise) {
  const thread_update<View, Collision, Force, Noise> update{
      lattice.populations,
      {collision, conditions_of<real_of<View>>(lattice, 0)},
      force,
      noise,
      lattice.clock,
      region};
  sweep_cells(backend, update.threads(), update, lattice.clock.odd());
}

/// A thread for each row, and a SIMD lane for each cell.
template <sweepable_view View, kernel_value Collision, force_source<real_of<View>> Force,
          noise_source<real_of<View>> Noise>
void collide_cells(cpu /*backend*/, const lattice_view<View>& lattice, const box& region,
                   const Collision& collision, const Force& force, const Noise& noise) {
  const cell_update<View, Collision> update{collision,
                                            conditions_of<real_of<View>>(lattice, lattice.clock.step())};
  const run_collider<View> collide = [&](run<View>& next) {
    if constexpr (Noise::count > 0) gather_noise(next, noise, update.shared.step);
    collide_run(next, update);
  };
  row_batches(region).share([&](std::int64_t /*batch*/, std::int64_t row, std::int64_t end) {
    collide_rows(lattice.populations, region, row, end, force, collide);
  });
}

}  // namespace polylbm::detail
