#pragma once

// The members of a fluid's core that deal with walls and openings. Each kind of solid brings its own pass.

#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/cuts.hpp>
#include <polylbm/geometry/shape_ref.hpp>
#include <polylbm/lb/flow.hpp>
#include <polylbm/lb/shear/drive.hpp>
#include <polylbm/lb/walls/passes/openings.hpp>
#include <polylbm/lb/walls/passes/plain.hpp>
#include <polylbm/lb/walls/passes/slip.hpp>
#include <polylbm/lb/walls/passes/smooth.hpp>

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace polylbm::detail {

/// Turns a wall's cells into fluid at equilibrium, of the reference density and with the wall's velocity.
template <population_view View>
struct free_cells {
  lattice_view<View> lattice;
  solid_slot slot;

  POLYLBM_HOST_DEVICE void operator()(cell image) const {
    const cell at = wrapped(lattice.populations.stored(), image);
    if (lattice.walls.owners(at) != slot) return;
    fluid_cell<View>(lattice, at).set_flow(0, lattice.walls.velocity(at));
    lattice.walls.owners(at) = no_solid;
  }
};

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
cell_set flow<S, P, Backend, Storage>::cells_for(const shape_ref& solid, const solid_condition& given) {
  begin_change({"add_", noun_of(given.rule.kind), " ", solid, given});
  if (solid.is_smooth() && given.rule.kind != link_kind::on_surface) {
    fail(is_opening(given.rule.kind) ? "an opening" : "a slip wall",
         " cannot be smooth, since its rule holds on the cells' faces");
  }
  cell_set cells = solid.cells(parts_, warnings_);
  if (is_sheared()) {
    require_clear_plane(parts_.whole(), shear_.planned().plane, [&](const box& row) {
      return ranks().any(cells.touches(intersection(row, parts_.own())));
    });
  }
  return cells;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
std::uint64_t flow<S, P, Backend, Storage>::add_solid(const cell_set& cells, const solid_condition& given,
                                                      const std::vector<cut_point>& cuts) {
  need_pass<wall_pass<view, Backend>>(pass_order::walls);
  const std::uint64_t id = walls_.add(cells, given, cuts);
  note_new_claims();
  return id;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_solid(std::uint64_t id, const solid_condition& given) {
  walls_.set(id, given, steps());
  walls_.links_are_stale() ? note_new_claims() : measure_for_walls();  // the next step may be captured
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::remove_solid(std::uint64_t id) {
  walls_.remove(id, [&](const box& window, solid_slot slot) {
    for_each_cell(backend_, window, free_cells<view>{lattice(), slot});
  });
  if (has_bodies()) bodies_->cover_anew();
  note_new_claims();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
wall flow<S, P, Backend, Storage>::add_wall(const shape_ref& solid, const spatial<3>& velocity) {
  const solid_condition given{{link_kind::halfway}, velocity};
  return {add_solid(cells_for(solid, given), given)};
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
wall flow<S, P, Backend, Storage>::add_smooth_wall(const shape_ref& solid, const spatial<3>& velocity) {
  const solid_condition given{{link_kind::on_surface}, velocity};
  const cell_set cells = cells_for(solid, given);
  const std::vector<cut_point> cuts = ranks().agreed([&] {
    std::vector<cut_point> found =
        find_cuts(cells, parts_.part(), velocity_set_of<S>, solid.points(parts_.part()));
    sample_speeds<real>(found, velocity, cells.where(), parts_.whole());
    return found;
  });
  warn_of_smooth_noise(options_.kT, ranks(), warnings_);
  need_pass<smooth_pass<view, Backend>>(pass_order::smooth_walls);
  return {add_solid(cells, given, cuts)};
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
wall flow<S, P, Backend, Storage>::add_slip_wall(const shape_ref& solid, const slip& given) {
  const solid_condition slipping{{link_kind::slipping, given.length}, given.velocity};
  const cell_set cells = cells_for(solid, slipping);
  if (given.length > 0 && !cells.outline().along_axes && ranks().any(has_outer_edge(cells, parts_.part()))) {
    fail(solid,
         " cannot slip, since a staircase of cells would give the wrong slip length. Make the wall of "
         "cuboids, or of planes along the axes");
  }
  need_pass<slip_pass<view, Backend>>(pass_order::slip_walls);
  return {add_solid(cells, slipping)};
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_wall_velocity(wall handle, const spatial<3>& velocity) {
  begin_change({"set_wall_velocity ", handle.id, " moving at ", velocity.uniform});
  const std::uint64_t id = walls_.id_of(handle);
  set_solid(id, {walls_.all()[id].role.rule, velocity});
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::remove_wall(wall handle) {
  begin_change({"remove_wall ", handle.id});
  remove_solid(walls_.id_of(handle));
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::record_links() {
  passes_.run(&pass<view>::record, lattice().populations);
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
wall_load flow<S, P, Backend, Storage>::load_on(wall handle, const vector3& pivot, resting_pressure part) {
  const bool whole = part == resting_pressure::counted;
  ranks().require_same(whole ? "the load" : "the gauge load", " on wall ", handle.id, " about ", pivot);
  require_finite("the torque's point", pivot);
  time_.throw_any_fault();
  const std::uint64_t id = walls_.id_of(handle);
  if (!whole && !walls_.knows_resting_load(id))
    fail<std::logic_error>("a checkpoint of version 1 does not hold a wall's gauge force; take a step first");
  record_links();
  return walls_.load_on(id, pivot, whole ? options_.density : 0, steps());
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
opening flow<S, P, Backend, Storage>::add_opening(const shape_ref& solid, const opening_condition& given) {
  const solid_condition open = solid_condition::of(given, options_.density);
  const cell_set cells = cells_for(solid, open);
  need_pass<opening_pass<view, Backend>>(pass_order::openings);
  return {add_solid(cells, open)};
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_opening(opening handle, const opening_condition& given) {
  const solid_condition open = solid_condition::of(given, options_.density);
  begin_change({"set_opening ", handle.id, open});
  set_solid(walls_.id_of(handle), open);
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::remove_opening(opening handle) {
  begin_change({"remove_opening ", handle.id});
  remove_solid(walls_.id_of(handle));
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
double flow<S, P, Backend, Storage>::flow_through(opening handle) {
  ranks().require_same("the flow through opening ", handle.id);
  time_.throw_any_fault();
  return walls_.flow_through(walls_.id_of(handle));
}

}  // namespace polylbm::detail
