#pragma once

// The two halves of a cell's update, for both backends. Between them the populations stream.

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/cell_line.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/physics/collision/relax.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/moments.hpp>
#include <polylbm/storage/dither.hpp>
#include <polylbm/storage/moments/view.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// All that a sweep needs but the collision. On the CPU `before` and `after` are one grid.
template <stencil S, precision P>
struct moment_step {
  moment_view<S, P> before;
  raw_view<storage_t<P>, true> after;
  conditions<compute_t<P>> shared;  ///< without the step, which the clock tells
  step_clock clock;
  vec<compute_t<P>> body_force;
  raw_view<compute_t<P>, true> own_force;  ///< its data is null if there is none
};

/// Loads and collides. `stored(k)` is moment k, and `draw(k)` the random number for mode k. The values of a
/// pack's other cells follow the first one's.
template <stencil S, precision P, erases_ghosts Collision, cell_or_pack Cells, real_or_pack Real,
          std::invocable<int> Draw, std::invocable<int> Stored>
POLYLBM_HOST_DEVICE distribution<S, Real> sent_by(const Cells& at, const Collision& collision,
                                                  const conditions<compute_t<P>>& shared,
                                                  const vec<Real>& force, Draw draw, Stored stored) {
  const auto before = generate<moments<S, Real>>([&](int k) { return decode<P, Real>(stored(k)); });
  return collide_moments(collision, state_of(before, force, at, shared), before, Real{shared.kT}, draw);
}

/// Stores the sums of what a cell has received.
template <precision P, stencil S, real_or_pack Real, cell_or_pack Cells, std::invocable<int> Stored>
POLYLBM_HOST_DEVICE void put_moments(const moments<S, Real>& sums, [[maybe_unused]] const Cells& at,
                                     [[maybe_unused]] std::uint64_t step, Stored stored) {
  if constexpr (rounds_at_random<P>) {
    const Real dither = dither_of<Real>(at, step);
    unrolled<moment_count<S>>([&](int k) { encode<P>(stored(k), sums[k], dither); });
  } else {
    unrolled<moment_count<S>>([&](int k) { encode<P>(stored(k), sums[k]); });
  }
}

/// Sums a held cell again, after the passes. If they changed nothing, it gets the bits that the sweep gave it.
template <stencil S, precision P>
struct settle_held {
  held_view<S, compute_t<P>> held;
  const held_cell* list;
  raw_view<storage_t<P>, true> after;
  step_clock clock;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t slot) const {
    if (!list[slot]) return;
    const cell at = list[slot].at;
    const auto f = generate<distribution<S, compute_t<P>>>([&](int i) { return held.received(slot, i); });
    put_moments<P>(moments_of(f), at, clock.step(), [&](int k) -> auto& { return after(at, k); });
  }
};

}  // namespace polylbm::detail
