#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/quantities/tags.hpp>
#include <polylbm/storage/blocks.hpp>

#include <concepts>

// The velocity of all cells at the speed of memory, in the fluid's own precision.

namespace polylbm::detail {

template <std::floating_point Real, std::floating_point Target>
struct store_flow {
  conditions<Real> shared;
  vec<Real> body_force;
  raw_view<Real, true> applied_force;
  raw_view<Target, true> velocity;

  template <cell_or_pack Cells, cell_contents Contents>
  POLYLBM_HOST_DEVICE void operator()(const Cells& at, const Contents& contents) const {
    const auto force =
        convert<typename Contents::value_type>(body_force) + load_vec<Real, 3>(applied_force, at);
    store_vec(velocity, at, state_of(contents, force, at, shared).velocity);
  }
};

template <std::floating_point Target>
struct store_wall_flow {
  wall_map walls;
  raw_view<Target, true> velocity;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (walls.is_wall(at)) store_vec(velocity, at, walls.velocity(at));
  }
};

/// The fluid must have its force fields.
template <backend Backend, population_view View, std::floating_point Target>
void write_flow(Backend backend, const lattice_view<View>& lattice, const field_view<Target, 3>& velocity) {
  using Real = real_of<View>;
  read_cells<Real>(backend, lattice.populations,
                   store_flow<Real, Target>{
                       conditions_of<Real>(lattice, 0), convert<Real>(lattice.forces.applied_everywhere),
                       unchecked<true>(lattice.forces.applied), unchecked<true>(velocity)});
  if (lattice.walls.has_any())
    for_each_cell(backend, velocity.cells(), store_wall_flow<Target>{lattice.walls, unchecked<true>(velocity)});
}

}  // namespace polylbm::detail
