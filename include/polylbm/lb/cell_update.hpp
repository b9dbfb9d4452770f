#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/lb/cell_state.hpp>
#include <polylbm/lb/collision/relax.hpp>
#include <polylbm/lb/storage.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <cstddef>

namespace polylbm::detail {

/// Populations that a sweep updates in place. A cell's slot i lies `shift(i)` away, and the result of direction
/// i goes to its slot `outlet(i)`.
template <class View>
concept sweepable_view = population_view<View> && requires(const View& view) {
  { View::shift(0) } -> std::same_as<cell>;
  { View::outlet(0) } -> std::same_as<int>;
  { view.x_stride() } -> std::same_as<std::ptrdiff_t>;
};

/// The force on a cell is `everywhere` plus its `own`. A sweep asks once for each cell, and then calls
/// `record`.
template <class Source, class Real>
concept force_source = requires(const Source& source) {
  { source.everywhere + source.own(cell{}) } -> std::same_as<vec<Real>>;
  source.record(cell{}, vec<Real>{});
};

/// The cell body of both backends and both levels: load, collide, store.
template <sweepable_view View, collision_for<stencil_of<View>, real_of<View>> Collision>
struct cell_update {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  Collision collision;
  conditions<Real> shared;

  /// `slot(i)` is the cell's slot of direction i, and `draw(k)` its random number for mode k.
  template <std::invocable<int> Draw, std::invocable<int> Slot>
  POLYLBM_HOST_DEVICE void operator()(cell at, const vec<Real>& force, Draw draw, Slot slot) const {
    auto f = generate<distribution<S, Real>>([&](int i) { return codec_of<View>::load(slot(i)); });
    collide_cell(collision, state_of(f, force, at, shared), f, shared.kT, draw);
    for_each_direction<S>([&](int i) { slot(View::outlet(i)) = codec_of<View>::store(f[i]); });
  }
};

}  // namespace polylbm::detail
