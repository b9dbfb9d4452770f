#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/physics/collision/relax.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/stencil/stencil.hpp>
#include <polylbm/storage/populations/slots.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// Uniform between −1/2 and 1/2, from the global cell and the step. It only decides roundings, so a hash does
/// (with Wellons' constants), in far fewer instructions than Philox.
template <real_or_pack Real, cell_or_pack Cells>
POLYLBM_HOST_DEVICE Real dither_of(const Cells& at, std::uint64_t step) {
  using word = each_of<Cells, std::uint32_t>;
  word hash = word(at[0]) * 0x9E3779B1U + word(at[1]) * 0x85EBCA77U + word(at[2]) * 0xC2B2AE3DU +
              word(step) * 0x27D4EB2FU;
  hash = (hash ^ hash >> 16U) * 0x7FEB352DU;
  hash = (hash ^ hash >> 15U) * 0x846CA68BU;
  return (static_cast<Real>(static_cast<each_of<Cells, int>>(hash >> 8U)) - Real{0x1p23 - 0.5}) * Real{0x1p-24};
}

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
