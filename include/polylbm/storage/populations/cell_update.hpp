#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/collision/relax.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/dither.hpp>
#include <polylbm/storage/populations/slots.hpp>

#include <concepts>

namespace polylbm::detail {

/// The cell body of both backends and both levels: load, collide, store.
template <slot_layout Slots, collision_for<stencil_of<Slots>, real_of<Slots>> Collision>
struct cell_update {
  using S = stencil_of<Slots>;
  using P = typename Slots::precision_type;

  Collision collision;
  conditions<real_of<Slots>> shared;

  /// `slot(i)` is the cell's slot of direction i, and `draw(k)` its random number for mode k. The slots of a
  /// pack's other cells follow the first one's.
  template <cell_or_pack Cells, real_or_pack Real, std::invocable<int> Draw, std::invocable<int> Slot>
  POLYLBM_HOST_DEVICE void operator()(const Cells& at, const vec<Real>& force, Draw draw, Slot slot) const {
    auto f = generate<distribution<S, Real>>([&](int i) { return decode<P, Real>(slot(i)); });
    collide_cell(collision, state_of(f, force, at, shared), f, Real{shared.kT}, draw);
    if constexpr (rounds_at_random<P>) {
      // Opposite directions round alike, and the pairs in turn up and down, so much of the error cancels.
      const Real dither = dither_of<Real>(at, shared.step);
      const auto store = [&](int i, Real own) { encode<P>(slot(Slots::outlet(i)), f[i], own); };
      store(rest_direction<S>, -dither);
      unrolled<pairs<S>>([&](int pair) {
        store(leader_of<S>(pair), pair % 2 == 0 ? dither : -dither);
        store(opposite_of<S>(leader_of<S>(pair)), pair % 2 == 0 ? dither : -dither);
      });
    } else {
      for_each_direction<S>([&](int i) { encode<P>(slot(Slots::outlet(i)), f[i]); });
    }
  }
};

}  // namespace polylbm::detail
