#pragma once

#include <polylbm/core/values.hpp>
#include <polylbm/field/solver_handle.hpp>
#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/geometry/shape_ref.hpp>
#include <polylbm/lb/shear/drive.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/physics/fluid/shear.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

namespace polylbm::detail {

/// What `fluid` and `any_fluid` offer, apart from their quantities.
template <class Core>
class basic_fluid : public solver_handle<Core> {
 public:
  using solver_handle<Core>::solver_handle;

  /// Collides and streams `count` times. On one GPU this only queues the work, and the caller's graph can
  /// capture an even number of steps.
  void step(std::int64_t count = 1) { this->core().step(count); }

  /// Throws `std::runtime_error`, with the first such cell and the likely cause, if the run has blown up.
  /// It also throws if the flow has become so fast that its rounding spoils the temperature or the body force,
  /// or if moving walls have pumped a fifth of the mass in or out.
  void check() const { this->core().check(); }

  /// Removes the momentum that alternates from cell to cell and from step to step, which nothing damps. A rough
  /// start or a force on one plane excites it. Beside openings, smooth walls or slip it needs a step first.
  void remove_flicker() { this->core().remove_flicker(); }

  [[nodiscard]] double kT() const { return this->core().options().kT; }
  [[nodiscard]] double viscosity() const { return this->core().options().viscosity; }
  [[nodiscard]] Eigen::Vector3d body_force() const { return to_result(this->core().options().body_force); }

  void set_viscosity(double value) { this->core().set_viscosity(value); }
  void set_kT(double value) { this->core().set_kT(value); }

  /// Acts from the next step on. Until then the velocity counts the force last applied.
  void set_body_force(const vector3& value) { this->core().set_body_force(value); }

  /// Makes the shape's cells a wall, with half-way bounce-back unless the shape is `smooth`. Where walls and
  /// openings overlap, the later one owns the cell.
  template <shape Shape>
  wall add_wall(const Shape& solid, const vector3& wall_velocity = {}) {
    return add_moving(solid, wall_velocity);
  }

  /// The velocity is a function of position. It is sampled now, at the centres of the wall's cells and on a
  /// smooth surface; points that wrapped through a face are passed where the shape put them.
  template <shape Shape, function_of_position<3> Function>
  wall add_wall(const Shape& solid, const Function& wall_velocity) {
    return add_moving(solid, std::cref(wall_velocity));
  }

  /// Its faces must lie along the axes. As a template it leaves a braced velocity unambiguous.
  template <shape Shape, std::same_as<slip> Slip>
  wall add_wall(const Shape& solid, const Slip& given) {
    return this->core().add_slip_wall(shape_ref(solid), given);
  }

  void set_wall_velocity(wall handle, const vector3& wall_velocity) {
    this->core().set_wall_velocity(handle, wall_velocity);
  }

  template <function_of_position<3> Function>
  void set_wall_velocity(wall handle, const Function& wall_velocity) {
    this->core().set_wall_velocity(handle, std::cref(wall_velocity));
  }

  /// Cells that no other wall covers become fluid at equilibrium, with the first density and the wall's
  /// velocity.
  void remove_wall(wall handle) { this->core().remove_wall(handle); }

  /// The momentum that the wall took from the fluid in the last step, pressure and particles included.
  [[nodiscard]] Eigen::Vector3d force_on(wall handle) const {
    return force_in(this->core().load_on(handle, {}, resting_pressure::counted));
  }

  /// The torque of that force about a point, given in the same periodic image as the wall's shape.
  [[nodiscard]] Eigen::Vector3d torque_on(wall handle, const vector3& about) const {
    return torque_in(this->core().load_on(handle, about, resting_pressure::counted));
  }

  /// Without the pressure of the fluid at rest, which does not cancel on a wall that is wetted only in part.
  [[nodiscard]] Eigen::Vector3d gauge_force_on(wall handle) const {
    return force_in(this->core().load_on(handle, {}, resting_pressure::left_out));
  }

  [[nodiscard]] Eigen::Vector3d gauge_torque_on(wall handle, const vector3& about) const {
    return torque_in(this->core().load_on(handle, about, resting_pressure::left_out));
  }

  /// The shape's cells leave the fluid, as a wall's do, and the condition holds on the faces between.
  template <shape Shape>
  opening add_opening(const Shape& solid, const opening_condition& condition) {
    return this->core().add_opening(shape_ref(solid), condition);
  }

  /// It finds no links again, unless an inflow becomes an outlet or the reverse.
  void set_opening(opening handle, const opening_condition& condition) {
    this->core().set_opening(handle, condition);
  }

  void remove_opening(opening handle) { this->core().remove_opening(handle); }

  /// The mass that left the fluid there in the last step. It is negative where fluid enters.
  [[nodiscard]] double flow_through(opening handle) const { return this->core().flow_through(handle); }

  /// Starts or changes Lees-Edwards shear, with its time at 0. No wall may have a cell in the rows at the
  /// plane.
  template <shear_protocol Protocol>
  void set_shear(shear_axes axes, Protocol protocol) {
    if constexpr (std::invocable<Protocol&, double>) {
      this->core().set_shear(axes, shear_function(std::move(protocol)));
    } else {
      this->core().set_shear(axes, protocol);
    }
  }

  /// The box is plainly periodic again, with no offset. `steady_shear{0}` would keep the offset.
  void stop_shear() { this->core().stop_shear(); }

  /// The offset and the velocity that the last step used, or that have been set since; zero without shear.
  [[nodiscard]] shear_state shear() const { return this->core().shear(); }

 private:
  template <shape Shape>
  wall add_moving(const Shape& solid, const spatial<3>& motion) {
    if constexpr (shape_traits<Shape>::is_smooth) {
      return this->core().add_smooth_wall(shape_ref(solid), motion);
    } else {
      return this->core().add_wall(shape_ref(solid), motion);
    }
  }

  static Eigen::Vector3d force_in(const wall_load& load) { return {load[0], load[1], load[2]}; }
  static Eigen::Vector3d torque_in(const wall_load& load) { return {load[3], load[4], load[5]}; }
};

template <class T>
concept fluid_solver = solver<T> && std::derived_from<std::remove_const_t<T>, basic_fluid<core_t<T>>>;

}  // namespace polylbm::detail
