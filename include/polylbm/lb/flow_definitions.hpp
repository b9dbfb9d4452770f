#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/lb/checks/health.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>
#include <polylbm/lb/checks/resolution.hpp>
#include <polylbm/lb/flicker.hpp>
#include <polylbm/lb/flow.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/options.hpp>
#include <polylbm/lb/pass.hpp>
#include <polylbm/lb/policies.hpp>
#include <polylbm/lb/quantities/line_reader.hpp>
#include <polylbm/lb/shear/drive.hpp>
#include <polylbm/lb/shear/pass.hpp>
#include <polylbm/lb/walls/flow_members.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/physics/fluid/shear.hpp>
#include <polylbm/storage/policy.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

// The members of a fluid's core.

namespace polylbm::detail {

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
flow<S, P, Backend, Storage>::flow(const flow_options& given, const collision_model<kernel>& collision,
                                   Backend backend)
    : flow(given, collision, backend, domain(checked(given, collision).cells)) {}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
flow<S, P, Backend, Storage>::flow(const flow_options& given, const collision_model<kernel>& collision,
                                   Backend backend, const communicator& among)
    : flow(given, collision, backend, checked_domain(given, collision, among)) {
  if (!parts_.is_split()) return;
  order_ = sweep_order::for_halos(parts_.part());
  ranks().agree([&] {
    passes_.put(pass_order::halo,
                std::make_unique<halo_pass<view, typename store::halo_type>>(backend_, parts_));
  });
  note_new_claims();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
flow<S, P, Backend, Storage>::flow(const flow_options& given, const collision_model<kernel>& collision,
                                   Backend backend, domain parts)
    : backend_(counted_in(backend, &bytes_)),
      parts_(std::move(parts)),
      options_(given),
      collision_(collision),
      kernel_(collision.kernel(given.collision, given.seed)),
      store_(ranks().agreed([&] { return store(backend_, parts_.part(), given.compact); })),
      order_{parts_.own()},
      forces_(backend_, parts_.part(), given.body_force),
      walls_(backend_, parts_, velocity_set_of<S>, wall_limits::of<S, P>(given.density)),
      time_(backend_, parts_.is_split()),
      workspace_(backend_) {
  for_each_cell(backend_, parts_.own(), start_flow<view>{lattice(), {{given.density}}, {}});
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
flow<S, P, Backend, Storage>::~flow() = default;

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
const flow_options& flow<S, P, Backend, Storage>::checked(const flow_options& given,
                                                          const collision_model<kernel>& collision) {
  require_options<P>(given, dimensions<S>, collision.thermal);
  if constexpr (keeps_moments<view>) require_room_for_moments<P>(given.density);
  collision.validate(given.collision);
  return given;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
domain flow<S, P, Backend, Storage>::checked_domain(const flow_options& given,
                                                    const collision_model<kernel>& collision,
                                                    const communicator& among) {
  ranks_of(among).require_same("a fluid of ", with_commas(listed_options(given, all_digits)), ", policies ",
                               collision.signature());
  return {checked(given, collision).cells, among};
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
auto flow<S, P, Backend, Storage>::lattice() const -> lattice_view<view> {
  const step_clock clock = time_.clock();
  wall_map solid_cells = walls_.map();
  if (has_bodies()) solid_cells.cover = bodies_->cover();
  return {.populations = store_.view(time_.odd(), options_.density),
          .forces = forces_.views(),
          .walls = solid_cells,
          .viscosity = options_.viscosity,
          .kT = options_.kT,
          .clock = clock,
          .shear = shear_.view(clock)};
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::step(std::int64_t count) {
  if (has_bodies()) {
    fail<std::logic_error>(
        "this fluid has free bodies, and cannot step without them; call step(fluid, suspension, count)");
  }
  step_with_bodies(count);
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::step_with_bodies(std::int64_t count) {
  ranks().require_same("step ", count);
  if (parts_.is_split()) time_.require_no_capture();
  require_steps(count);
  for (std::int64_t k = 0; k < count; ++k) advance();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::advance() {
  if (bodies_) bodies_->admit_step(lattice());
  passes_.run(&pass<view>::prepare, lattice());
  renew_claims();
  vec<double> body_force = options_.body_force;
  if (has_bodies()) {
    body_force = body_force + bodies_->counterforce();
    bodies_->move_cover(lattice());
    store_.hold_moving([&] { bodies_->claim_moving(lattice().populations); }, time_.clock().faults);
  }
  const conditions<real> shared{static_cast<real>(options_.viscosity), static_cast<real>(options_.density),
                                static_cast<real>(options_.kT), 0};
  // A graph holds the arrays' addresses.
  const bool swaps_forces = queue_is_rewritten_ && !time_.capturing() && !time_.was_captured();
  std::optional<lattice_view<view>> swept;
  store_.step(
      kernel_, {shared, time_.clock(), forces_.source(body_force, swaps_forces), passes_.left_to_sweep()},
      {.order = order_,
       .after_rim = [&] { passes_.run(&pass<view>::after_rim, store_.view(!time_.odd(), options_.density)); },
       .after_sweep =
           [&] {
             forces_.note_step(body_force);
             time_.count_step();
             couplings_ = 0;
             swept = lattice();
           },
       .read = [&] { passes_.run(&pass<view>::read, *swept); },
       .write = [&] { passes_.run(&pass<view>::write, *swept); }});
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::renew_claims() {
  if (!claims_stale_) return;
  ranks().agree([&] {
    store_.hold(passes_.claims());
    passes_.run(&pass<view>::locate, store_.view(time_.odd(), options_.density));
  });
  claims_stale_ = false;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_bodies(std::shared_ptr<free_bodies<view>> bodies) {
  bodies_ = bodies.get();
  passes_.put(pass_order::bodies, std::move(bodies));
  claims_stale_ = true;
}

/// The next step may be captured, and so cannot allocate, unless it must find links anyway.
template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::note_new_claims() {
  claims_stale_ = true;
  if (!walls_.links_are_stale()) renew_claims();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::synchronize() {
  if (replayable<Backend> && !parts_.is_split()) measure_for_walls();  // for a graph, which cannot
  wait(backend_);
  time_.throw_any_fault();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::check() {
  ranks().require_same("check");
  time_.throw_any_fault();
  measure_for_walls();
  walls_.balance().check(steps());
  check_health(backend_, parts_, lattice(),
               {walls_.top_speed(false), walls_.top_speed(true), shear().velocity, options_.viscosity,
                options_.kT, options_.density, steps()});
  check_resolution(backend_, parts_, lattice());
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::remove_flicker() {
  begin_change({"remove_flicker"});
  if (has_bodies())
    fail<std::logic_error>("flicker cannot be removed beside free bodies, since it would take their momentum");
  time_.throw_any_fault();
  measure_for_walls();
  const double* const wall_density =
      walls_.have_moved(link_group::plain) ? walls_.balance().wall_density() : nullptr;
  take_out_flicker(backend_, parts_,
                   tally_flicker<view>{lattice(), options_.body_force, wall_density, parts_.whole()}, walls_,
                   is_sheared() ? shear_.planned().plane.flow : -1);
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::expect_new_density() {
  if (walls_.have_moved() && !walls_.balance().is_held() && time_.was_captured())
    warn_of_unmeasured_density(ranks(), warnings_);
  walls_.balance().forget_density();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::measure_for_walls() {
  measure_density(backend_, parts_, lattice(), walls_, time_);
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
POLYLBM_OUT_OF_LINE void flow<S, P, Backend, Storage>::begin_change(text_parts call) {
  if (parts_.is_split()) ranks().wire().require_same(call);
  ranks().agree([&] { time_.require_no_capture(); });
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_viscosity(double value) {
  begin_change({"set_viscosity ", value});
  require_positive<real>("viscosity", value);
  options_.viscosity = value;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_kT(double value) {
  begin_change({"set_kT ", value});
  require_temperature<real>(value, collision_.thermal);
  require_resolved_kT<P>(value, options_.density);
  options_.kT = value;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_body_force(const vector3& value) {
  begin_change({"set_body_force ", value});
  require_body_force<P>(value, dimensions<S>);
  options_.body_force = value;
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::allocate_forces(force_kind kind) {
  ranks().agree([&] { forces_.allocate(kind); });
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
auto flow<S, P, Backend, Storage>::new_shear_pass(const shear_plane& plane) -> std::unique_ptr<pass<view>> {
  return ranks().agreed(
      [&] { return std::make_unique<shear_pass<view, Backend>>(backend_, parts_, plane, shear_, time_); });
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::set_shear(shear_axes axes, any_shear_protocol protocol) {
  begin_change({"set_shear along axis ", static_cast<int>(axes.flow), " with normal ",
                static_cast<int>(axes.normal),
                std::holds_alternative<shear_function>(protocol) ? ", by a function" : ""});
  const shear_plane plane = checked_plane<S>(axes);
  const bool continues = is_sheared() && plane == shear_.planned().plane;
  if (!continues) require_clear_plane(parts_.whole(), plane, [&](const box& row) { return walls_.touch(row); });
  auto drive = shear_drive<real>::start(ranks(), plane, std::move(protocol), continues ? shear().offset : 0,
                                        steps(), least_speed<P>(options_.density));
  if (!continues) passes_.put(pass_order::shear, new_shear_pass(plane));
  shear_ = std::move(drive);
  if (!continues) note_new_claims();
}

template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
void flow<S, P, Backend, Storage>::stop_shear() {
  begin_change({"stop_shear"});
  passes_.put(pass_order::shear, nullptr);
  shear_ = {};
  note_new_claims();
}

}  // namespace polylbm::detail
