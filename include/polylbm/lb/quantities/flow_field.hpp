#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/storage/populations/row_sweep.hpp>

#include <concepts>

// The velocity of all cells at the speed of memory, in the fluid's own precision.

namespace polylbm::detail {

template <sweepable_view View, std::floating_point Target>
struct store_flow {
  using Real = real_of<View>;

  View populations;
  conditions<Real> shared;
  vec<Real> body_force;
  raw_view<Real, true> applied_force;
  raw_view<Target, true> velocity;

  template <std::invocable<int> Slot>
  POLYLBM_HOST_DEVICE void from(cell at, Slot slot) const {
    const auto f =
        generate<distribution<stencil_of<View>, Real>>([&](int i) { return codec_of<View>::load(slot(i)); });
    store_vec(velocity, at,
              state_of(f, body_force + load_vec<Real, 3>(applied_force, at), at, shared).velocity);
  }

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    from(at, [&](int i) { return populations.slot(at, i); });
  }
};

template <backend Backend, sweepable_view View, std::floating_point Target>
void launch_flow(Backend backend, const store_flow<View, Target>& body) {
  for_each_cell(backend, body.populations.cells(), body);
}

/// Only the last cell of a row has slots that wrap.
template <sweepable_view View, std::floating_point Target>
POLYLBM_COMPILED_ONCE void store_flow_row(const store_flow<View, Target> body, cell first) {
  const int last = body.populations.cells().size().x - 1;
  const auto row = generate<slot_pointers<View>>([&](int i) { return &body.populations.slot(first, i); });
  for_each_lane(last, [&](int lane) {
    body.from(first + cell{lane, 0, 0}, [&](int i) { return row[i][lane]; });
  });
  body(first + cell{last, 0, 0});
}

template <sweepable_view View, std::floating_point Target>
void launch_flow(cpu backend, const store_flow<View, Target>& body) {
  for_each_row(backend, body.populations.cells(), [&](cell first) { store_flow_row(body, first); });
}

template <std::floating_point Target>
struct store_wall_flow {
  wall_map walls;
  raw_view<Target, true> velocity;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (walls.is_wall(at)) store_vec(velocity, at, walls.velocity(at));
  }
};

/// For a fluid that has its force fields.
template <backend Backend, sweepable_view View, std::floating_point Target>
void write_flow(Backend backend, const lattice_view<View>& lattice, const field_view<Target, 3>& velocity) {
  using Real = real_of<View>;
  launch_flow(backend,
              store_flow<View, Target>{lattice.populations, conditions_of<Real>(lattice, 0),
                                       convert<Real>(lattice.forces.applied_everywhere),
                                       unchecked<true>(lattice.forces.applied), unchecked<true>(velocity)});
  if (lattice.walls.slots > 0)
    for_each_cell(backend, velocity.cells(), store_wall_flow<Target>{lattice.walls, unchecked<true>(velocity)});
}

}  // namespace polylbm::detail
