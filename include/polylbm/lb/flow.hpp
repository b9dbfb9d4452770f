#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/field/quantity.hpp>
#include <polylbm/geometry/shape_ref.hpp>
#include <polylbm/geometry/spatial.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/options.hpp>
#include <polylbm/lb/pass.hpp>
#include <polylbm/lb/policies.hpp>
#include <polylbm/lb/quantities/view.hpp>
#include <polylbm/lb/shear/drive.hpp>
#include <polylbm/lb/walls/passes/context.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace polylbm::detail {

/// The core of a fluid: all of its state and its work, for every collision. `basic_fluid` documents the calls.
///
/// Its members are defined apart from it, so that `polylbm::prebuilt` can compile them once. It does not move,
/// since passes and buffers refer to it.
template <stencil S, precision P, backend Backend, storage_for<S, P, Backend> Storage>
class flow {
  using store = typename Storage::template type<S, P, Backend>;  // nvcc 12.6 cannot see through `store_of` here

 public:
  using stencil_type = S;
  using precision_type = P;
  using backend_type = Backend;
  using real = compute_t<P>;
  using view = typename store::view_type;
  using site = fluid_cell<view>;
  using kernel = typename store::kernel_type;

  flow(const flow_options& given, const collision_model<kernel>& collision, Backend backend);
  flow(const flow_options& given, const collision_model<kernel>& collision, Backend backend,
       const communicator& among);
  flow(const flow&) = delete;
  flow& operator=(const flow&) = delete;
  ~flow();

  void step(std::int64_t count);
  void synchronize();
  void check();
  void remove_flicker();

  void set_viscosity(double value);
  void set_kT(double value);
  void set_body_force(const vector3& value);

  wall add_wall(const shape_ref& solid, const spatial<3>& velocity);
  wall add_smooth_wall(const shape_ref& solid, const spatial<3>& velocity);
  wall add_slip_wall(const shape_ref& solid, const slip& given);
  void set_wall_velocity(wall handle, const spatial<3>& velocity);
  void remove_wall(wall handle);
  [[nodiscard]] wall_load load_on(wall handle, const vector3& pivot, resting_pressure part);

  opening add_opening(const shape_ref& solid, const opening_condition& given);
  void set_opening(opening handle, const opening_condition& given);
  void remove_opening(opening handle);
  [[nodiscard]] double flow_through(opening handle);

  void set_shear(shear_axes axes, any_shear_protocol protocol);
  void stop_shear();
  [[nodiscard]] shear_state shear() const { return shear_.state(steps()); }

  [[nodiscard]] const flow_options& options() const { return options_; }
  [[nodiscard]] const domain& parts() const { return parts_; }
  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] std::uint64_t steps() const { return time_.steps(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  void wait_for_backend() const { wait(backend_); }

  // Quantities.

  [[nodiscard]] lattice_view<view> lattice() const;
  [[nodiscard]] stress_rates uniform_rates() const {
    return collision_.rates(options_.collision, options_.viscosity);
  }

  template <quantity_of<site> Q>
  [[nodiscard]] quantity_view<view, Q> reader(Q which) const {
    time_.throw_any_fault();
    return {which, lattice()};
  }

  template <quantity_of<site> Q>
  [[nodiscard]] quantity_view<view, Q> local_reader(Q which) const {
    return reader(which);
  }

  template <writable_quantity_of<site> Q>
  [[nodiscard]] quantity_view<view, Q> writer(Q which) {
    if constexpr (is_force<Q>) allocate_forces(Q::kind);
    if constexpr (!is_force<Q>) record_links();
    if constexpr (!keeps_density<Q>) expect_new_density();
    return reader(which);
  }

  // What particles and ions need.

  void allocate_forces(force_kind kind);
  /// While this is on, the caller writes the whole queue after each step.
  void expect_new_queue(bool is_on) { queue_is_rewritten_ = is_on; }
  [[nodiscard]] timeline<Backend>& time() { return time_; }
  [[nodiscard]] workspace<Backend>& scratch_memory() { return workspace_; }
  [[nodiscard]] warning_log& warnings() { return warnings_; }
  [[nodiscard]] bool is_sheared() const { return passes_.has(pass_order::shear); }
  [[nodiscard]] std::uint64_t wall_layout() const { return walls_.layout(); }
  [[nodiscard]] bool has_porous_wall() { return walls_.has_porous_wall(time_.capturing()); }

  /// The calls of `couple` since the last step, each of which has fresh noise.
  [[nodiscard]] std::uint32_t couplings() const { return couplings_; }
  void count_coupling() { ++couplings_; }

  // What free bodies need.

  [[nodiscard]] bool has_suspension() const { return bodies_ != nullptr; }
  [[nodiscard]] bool has_bodies() const { return bodies_ != nullptr && !bodies_->is_empty(); }
  /// A null pointer takes them away.
  void set_bodies(std::shared_ptr<free_bodies<view>> bodies);
  void step_with_bodies(std::int64_t count);
  void note_new_claims();

  // What a checkpoint needs. `lb/saving.hpp` defines these.

  void describe(state_writer& out);
  void admit(const state_reader& in) const;
  [[nodiscard]] std::function<void()> prepare(const state_reader& in);

 private:
  flow(const flow_options& given, const collision_model<kernel>& collision, Backend backend, domain parts);

  static const flow_options& checked(const flow_options& given, const collision_model<kernel>& collision);
  static domain checked_domain(const flow_options& given, const collision_model<kernel>& collision,
                               const communicator& among);

  [[nodiscard]] const team& ranks() const { return parts_.ranks(); }
  void begin_change(text_parts call);
  void expect_new_density();
  void measure_for_walls();
  void record_links();
  void advance();
  void renew_claims();
  [[nodiscard]] cell_set cells_for(const shape_ref& solid, const solid_condition& given);
  std::uint64_t add_solid(const cell_set& cells, const solid_condition& given,
                          const std::vector<cut_point>& cuts = {});
  void set_solid(std::uint64_t id, const solid_condition& given);
  void remove_solid(std::uint64_t id);

  template <std::derived_from<pass<view>> Pass>
  void need_pass(pass_order place) {
    if (passes_.has(place)) return;
    passes_.put(place, std::make_unique<Pass>(wall_context<view, Backend>{
                           backend_, parts_, walls_, time_, warnings_, options_, passes_, store::reflects}));
  }

  [[nodiscard]] std::unique_ptr<pass<view>> new_shear_pass(const shear_plane& plane);

  std::size_t bytes_ = 0;
  Backend backend_;
  domain parts_;
  flow_options options_;
  const collision_model<kernel>& collision_;
  kernel kernel_;
  store store_;
  sweep_order order_;
  forces<real, Backend> forces_;
  walls<real, Backend> walls_;
  shear_drive<real> shear_;
  timeline<Backend> time_;
  workspace<Backend> workspace_;
  warning_log warnings_;
  pass_list<view> passes_;
  free_bodies<view>* bodies_ = nullptr;  ///< one of the passes
  bool claims_stale_ = false;            ///< whether the storage has yet to learn which cells the passes touch
  bool queue_is_rewritten_ = false;
  std::uint32_t couplings_ = 0;
};

/// A `flow` of any policies.
template <class Core>
concept flow_core = in_flight_view<typename Core::view> && backend<typename Core::backend_type>;

}  // namespace polylbm::detail
