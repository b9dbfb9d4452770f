#pragma once

#include <polylbm/coupling/bodies/pass.hpp>
#include <polylbm/coupling/particles/coupling.hpp>
#include <polylbm/coupling/particles/staging.hpp>
#include <polylbm/coupling/solvent.hpp>
#include <polylbm/lb/basic_fluid.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/lb/saving.hpp>
#include <polylbm/runtime/any_quantities.hpp>
#include <polylbm/runtime/any_solver.hpp>

#include <concepts>
#include <memory>
#include <utility>

namespace polylbm {

namespace detail {

/// A fluid's core, with its policies erased.
class flow_interface : public solver_interface<
                           one_of<populations, density, velocity, momentum_density, lasting_force, queued_force,
                                  applied_force, raw_pressure_tensor, pressure_tensor, pressure, is_wall>,
                           one_of<populations, density, velocity, momentum_density, lasting_force, queued_force,
                                  applied_force>> {
 public:
  [[nodiscard]] virtual const flow_options& options() const = 0;
  virtual void remove_flicker() = 0;
  virtual void set_viscosity(double value) = 0;
  virtual void set_kT(double value) = 0;
  virtual void set_body_force(const vector3& value) = 0;

  virtual wall add_wall(const shape_ref& solid, const spatial<3>& motion) = 0;
  virtual wall add_smooth_wall(const shape_ref& solid, const spatial<3>& motion) = 0;
  virtual wall add_slip_wall(const shape_ref& solid, const slip& given) = 0;
  virtual void set_wall_velocity(wall handle, const spatial<3>& motion) = 0;
  virtual void remove_wall(wall handle) = 0;
  [[nodiscard]] virtual wall_load load_on(wall handle, const vector3& pivot, resting_pressure part) = 0;

  virtual opening add_opening(const shape_ref& solid, const opening_condition& given) = 0;
  virtual void set_opening(opening handle, const opening_condition& given) = 0;
  virtual void remove_opening(opening handle) = 0;
  [[nodiscard]] virtual double flow_through(opening handle) = 0;

  virtual void set_shear(shear_axes axes, any_shear_protocol protocol) = 0;
  virtual void stop_shear() = 0;
  [[nodiscard]] virtual shear_state shear() const = 0;

  [[nodiscard]] virtual solvent& as_solvent() = 0;
  [[nodiscard]] virtual std::weak_ptr<suspension_interface> suspend(const suspension_options& given) = 0;

  virtual void velocity_at(const particle_vectors& positions, const writable_particle_vectors& results,
                           const particle_options& given) = 0;
  virtual void density_at(const particle_vectors& positions, const writable_particle_scalars& results,
                          const particle_options& given) = 0;
  virtual void spread(const particle_vectors& positions, const particle_vectors& forces,
                      const particle_options& given) = 0;
  virtual void couple(const particles& beads, const particle_options& given) = 0;
};

inline solvent& solvent_of(flow_interface& core) { return core.as_solvent(); }

inline std::weak_ptr<suspension_interface> new_suspension(flow_interface& core,
                                                          const suspension_options& given) {
  return core.suspend(given);
}

template <>
struct point_coupling<flow_interface> {
  static constexpr auto velocity = [](flow_interface& core, const auto&... call) { core.velocity_at(call...); };
  static constexpr auto density = [](flow_interface& core, const auto&... call) { core.density_at(call...); };
  static constexpr auto spread = [](flow_interface& core, const auto&... call) { core.spread(call...); };
  static constexpr auto couple = [](flow_interface& core, const auto&... call) { core.couple(call...); };
};

template <fluid_solver Fluid>
class erased_flow final : public erased_solver<flow_interface, Fluid> {
  using base = erased_solver<flow_interface, Fluid>;
  using base::core;
  using points = points_on<Fluid>;

 public:
  explicit erased_flow(Fluid solver) : base(std::move(solver)), solvent_(core()) {}

  [[nodiscard]] const flow_options& options() const override { return core().options(); }
  void remove_flicker() override { core().remove_flicker(); }
  void set_viscosity(double value) override { core().set_viscosity(value); }
  void set_kT(double value) override { core().set_kT(value); }
  void set_body_force(const vector3& value) override { core().set_body_force(value); }

  wall add_wall(const shape_ref& solid, const spatial<3>& motion) override {
    return core().add_wall(solid, motion);
  }
  wall add_smooth_wall(const shape_ref& solid, const spatial<3>& motion) override {
    return core().add_smooth_wall(solid, motion);
  }
  wall add_slip_wall(const shape_ref& solid, const slip& given) override {
    return core().add_slip_wall(solid, given);
  }
  void set_wall_velocity(wall handle, const spatial<3>& motion) override {
    core().set_wall_velocity(handle, motion);
  }
  void remove_wall(wall handle) override { core().remove_wall(handle); }
  [[nodiscard]] wall_load load_on(wall handle, const vector3& pivot, resting_pressure part) override {
    return core().load_on(handle, pivot, part);
  }

  opening add_opening(const shape_ref& solid, const opening_condition& given) override {
    return core().add_opening(solid, given);
  }
  void set_opening(opening handle, const opening_condition& given) override {
    core().set_opening(handle, given);
  }
  void remove_opening(opening handle) override { core().remove_opening(handle); }
  [[nodiscard]] double flow_through(opening handle) override { return core().flow_through(handle); }

  void set_shear(shear_axes axes, any_shear_protocol protocol) override {
    core().set_shear(axes, std::move(protocol));
  }
  void stop_shear() override { core().stop_shear(); }
  [[nodiscard]] shear_state shear() const override { return core().shear(); }

  [[nodiscard]] solvent& as_solvent() override { return solvent_; }
  [[nodiscard]] std::weak_ptr<suspension_interface> suspend(const suspension_options& given) override {
    return new_suspension(core(), given);
  }

  void velocity_at(const particle_vectors& positions, const writable_particle_vectors& results,
                   const particle_options& given) override {
    points::velocity(core(), positions, results, given);
  }

  void density_at(const particle_vectors& positions, const writable_particle_scalars& results,
                  const particle_options& given) override {
    points::density(core(), positions, results, given);
  }

  void spread(const particle_vectors& positions, const particle_vectors& forces,
              const particle_options& given) override {
    points::spread(core(), positions, forces, given);
  }

  void couple(const particles& beads, const particle_options& given) override {
    points::couple(core(), beads, given);
  }

 private:
  flow_solvent<core_t<Fluid>> solvent_;
};

/// Takes a fluid as its base, so that all shipped collisions share one wrapper.
template <fluid_solver Handle, std::default_initializable Binding>
std::unique_ptr<flow_interface> erase_flow(quantity_operations<Handle, Binding>&& typed) {
  return std::make_unique<erased_flow<quantity_operations<Handle, Binding>>>(std::move(typed));
}

}  // namespace detail

/// A fluid of any policies, for programs that choose them at run time. It has the calls of `fluid`, and works
/// with particles, ions, output and checkpoints. It knows the shipped quantities, whose values are flat Eigen
/// vectors.
class any_fluid : public detail::any_quantity_operations<detail::basic_fluid<detail::flow_interface>> {
 public:
  /// The members of `fluid_options`. `collision` is a `std::any`: the collision's constants, or empty for their
  /// defaults.
  using options = detail::flow_options;

  /// Takes the fluid over.
  template <class... Policies>
  any_fluid(fluid<Policies...>&& typed) : any_quantity_operations(detail::erase_flow(std::move(typed))) {}
};

}  // namespace polylbm
