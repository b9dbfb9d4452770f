#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/lb/cell_update.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/noise.hpp>
#include <polylbm/lb/row_sweep.hpp>
#include <polylbm/lb/timeline.hpp>

// The two launchers of `cell_update`. Both sweep `region` in place; disjoint boxes may be swept in any order.

namespace polylbm::detail {

template <sweepable_view View, kernel_value Collision, force_source<real_of<View>> Force,
          noise_source<real_of<View>> Noise>
struct update_one_cell {
  View view;
  cell_update<View, Collision> frozen;
  Force force;
  Noise noise;
  step_clock clock;
  cell timekeeper;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    cell_update<View, Collision> update = frozen;
    update.shared.step = clock.step();
    vec<real_of<View>, Noise::count + 1> numbers{};
    noise(at, update.shared.step, [&](int k, real_of<View> number) { numbers[k] = number; });
    const vec<real_of<View>> own = force.own(at);
    update(
        at, force.everywhere + own, [&](int k) { return numbers[k]; },
        [&](int i) -> auto& { return view.slot(at, i); });
    force.record(at, own);  // last: a store to a line that is still loading stalls a GPU
    if (at == timekeeper) clock.tick();
  }
};

/// A thread for each cell.
template <backend Backend, sweepable_view View, kernel_value Collision, force_source<real_of<View>> Force,
          noise_source<real_of<View>> Noise>
void collide_cells(Backend backend, const lattice_view<View>& lattice, const box& region,
                   const Collision& collision, const Force& force, const Noise& noise) {
  const cell_update<View, Collision> update{collision, conditions_of<real_of<View>>(lattice, 0)};
  sweep_cells(backend, region,
              update_one_cell<View, Collision, Force, Noise>{lattice.populations, update, force, noise,
                                                             lattice.clock, region.lower});
}

/// A thread for each row, and a SIMD lane for each cell.
template <sweepable_view View, kernel_value Collision, force_source<real_of<View>> Force,
          noise_source<real_of<View>> Noise>
void collide_cells(cpu backend, const lattice_view<View>& lattice, const box& region,
                   const Collision& collision, const Force& force, const Noise& noise) {
  const cell_update<View, Collision> update{collision,
                                            conditions_of<real_of<View>>(lattice, lattice.clock.step())};
  const run_collider<View> collide = [&](run<View>& next) {
    if constexpr (Noise::count > 0) gather_noise(next, noise, update.shared.step);
    collide_run(next, update);
  };
  for_each_row(backend, region,
               [&](cell first) { collide_row(lattice.populations, first, region.size().x, force, collide); });
}

}  // namespace polylbm::detail
