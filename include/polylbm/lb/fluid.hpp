#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/quantity_operations.hpp>
#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/fluid_options.hpp>
#include <polylbm/lb/forces.hpp>
#include <polylbm/lb/health.hpp>
#include <polylbm/lb/lees_edwards.hpp>
#include <polylbm/lb/quantity_view.hpp>
#include <polylbm/lb/storage.hpp>
#include <polylbm/lb/sweep.hpp>
#include <polylbm/lb/timeline.hpp>
#include <polylbm/lb/walls.hpp>
#include <polylbm/lb/workspace.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace polylbm {

template <class Stencil, class Precision, class Collision, class Backend = cpu>
class fluid;

namespace detail {

template <class T>
inline constexpr bool is_fluid = false;
template <class... Policies>
inline constexpr bool is_fluid<fluid<Policies...>> = true;

template <class T>
concept any_fluid = is_fluid<std::remove_const_t<T>>;

template <any_fluid Fluid>
class particle_batch;
template <any_fluid Fluid>
class solvent;

template <class Policies>
using cell_of = fluid_cell<streaming_view<typename Policies::stencil_type, typename Policies::precision_type>>;

}  // namespace detail

/// A lattice-Boltzmann fluid in a box that is periodic until walls close it.
///
/// The four policies must model `stencil`, `precision`, `collision_for` and `backend`. Quantities are read and
/// written by `get`, `set`, `add`, `fill` and `sum`. A call that throws on bad input has changed nothing.
template <class Stencil, class Precision, class Collision, class Backend>
class fluid : public detail::quantity_operations<
                  fluid<Stencil, Precision, Collision, Backend>,
                  detail::cell_of<detail::checked_policies<Stencil, Precision, Collision, Backend>>> {
  using policies = detail::checked_policies<Stencil, Precision, Collision, Backend>;

 public:
  using stencil_type = typename policies::stencil_type;
  using precision_type = typename policies::precision_type;
  using collision_type = typename policies::collision_type;
  using backend_type = typename policies::backend_type;
  using options = fluid_options<detail::constants_of<collision_type>>;

  /// Starts at rest with the body force counted, so that k steps give ρu = kF.
  explicit fluid(const options& given, backend_type backend = {})
      : options_(detail::validated<stencil_type, real, collision_type>(given)),
        backend_(backend),
        populations_(backend, bounds(), given.density),
        forces_(backend, bounds(), given.body_force),
        walls_(backend, bounds()),
        shear_(backend, bounds()),
        time_(backend),
        workspace_(backend) {
    for_each_cell(backend_, bounds(), detail::start_flow<view>{lattice(), {{given.density}}, {}});
  }

  /// Collides and streams `count` times. On the GPU this only queues the work, and the caller's graph can
  /// capture an even number of steps.
  void step(std::int64_t count = 1) {
    detail::require_steps(count);
    for (std::int64_t k = 0; k < count; ++k) advance();
  }

  /// Waits until the queued steps are done. Reading a quantity waits by itself.
  void synchronize() const {
    wait(backend_);
    time_.throw_any_fault();
  }

  /// Throws `std::runtime_error`, with the first such cell and the likely cause, if the run has blown up.
  void check() const {
    time_.throw_any_fault();
    detail::check_health(backend_, lattice(), {walls_.fastest(), shear().velocity, steps()});
  }

  [[nodiscard]] extents cells() const { return options_.cells; }
  [[nodiscard]] box bounds() const { return box(options_.cells); }
  [[nodiscard]] backend_type backend() const { return backend_; }
  [[nodiscard]] std::uint64_t steps() const { return time_.steps(); }
  [[nodiscard]] double kT() const { return options_.kT; }
  [[nodiscard]] double viscosity() const { return options_.viscosity; }
  [[nodiscard]] Eigen::Vector3d body_force() const { return detail::to_result(forces_.body()); }
  /// The memory held on the backend.
  [[nodiscard]] std::size_t bytes() const {
    return populations_.bytes() + forces_.bytes() + walls_.bytes() + shear_.bytes() + workspace_.bytes();
  }

  void set_viscosity(double value) {
    time_.require_no_capture();
    detail::require_positive<real>("viscosity", value);
    options_.viscosity = value;
  }

  void set_kT(double value) {
    time_.require_no_capture();
    detail::require_temperature<real, collision_type>(value);
    options_.kT = value;
  }

  /// Acts from the next step on. Until then the velocity counts the force last applied.
  void set_body_force(const vector3& value) {
    time_.require_no_capture();
    detail::require_vector<stencil_type, real>("body_force", value);
    forces_.set_body(value);
  }

  /// Makes the shape's cells a wall, with half-way bounce-back. Where walls overlap, the later one owns the
  /// cell.
  template <shape Shape>
  wall add_wall(const Shape& solid, const vector3& wall_velocity = {}) {
    return add_cells(detail::rasterise(solid, cells()), wall_velocity);
  }

  /// The velocity is a function of position. It is sampled now, at the centres of the wall's cells; those that
  /// wrapped through a face are passed where the shape put them.
  template <shape Shape, detail::function_of_position<3> Function>
  wall add_wall(const Shape& solid, const Function& wall_velocity) {
    return add_cells(detail::rasterise(solid, cells()), wall_velocity);
  }

  void set_wall_velocity(wall handle, const vector3& wall_velocity) {
    time_.require_no_capture();
    walls_.set_velocity(handle, wall_velocity);
  }

  template <detail::function_of_position<3> Function>
  void set_wall_velocity(wall handle, const Function& wall_velocity) {
    time_.require_no_capture();
    walls_.set_velocity(handle, wall_velocity);
  }

  /// Cells that no other wall covers become fluid at equilibrium, with the first density and the wall's
  /// velocity.
  void remove_wall(wall handle) {
    time_.require_no_capture();
    walls_.remove(handle, lattice());
  }

  /// The momentum that the wall took from the fluid in the last step, pressure and particles included.
  [[nodiscard]] Eigen::Vector3d force_on(wall handle) const { return load_on(handle, {}).template head<3>(); }

  /// The torque of that force about a point, given in the same periodic image as the wall's shape.
  [[nodiscard]] Eigen::Vector3d torque_on(wall handle, const vector3& about) const {
    detail::require_finite("the torque's point", about);
    return load_on(handle, about).template tail<3>();
  }

  /// Starts or changes Lees-Edwards shear, with its time at 0. No wall may have a cell in the rows at the
  /// plane.
  template <shear_protocol Protocol>
  void set_shear(shear_axes axes, Protocol protocol) {
    time_.require_no_capture();
    const detail::shear_plane plane = detail::checked_plane<stencil_type>(axes);
    if (!shear_.is_across(plane))
      shear_.require_clear(plane, [&](const box& row) { return walls_.touch(row); });
    shear_.set(plane, std::move(protocol), steps());
  }

  /// The box is plainly periodic again, with no offset. `steady_shear{0}` would keep the offset.
  void stop_shear() {
    time_.require_no_capture();
    shear_.stop();
  }

  /// The offset and the velocity that the last step used, or that have been set since; zero without shear.
  [[nodiscard]] shear_state shear() const { return shear_.state(steps()); }

 private:
  using real = detail::compute_t<precision_type>;
  using view = detail::streaming_view<stencil_type, precision_type>;
  using site = detail::fluid_cell<view>;
  friend detail::quantity_operations<fluid, site>;
  template <detail::any_fluid Fluid>
  friend class detail::particle_batch;
  template <detail::any_fluid Fluid>
  friend class detail::solvent;

  /// The plane is gathered before the walls' pass and scattered after it, as that reads what the sweep sent.
  void advance() {
    shear_.prepare(time_);
    walls_.prepare();
    const detail::noise_for<stencil_type, real, collision_type> noise{options_.seed};
    forces_.apply([&](const auto& force) {
      detail::collide_cells(backend_, lattice(), bounds(), collision(), force, noise);
    });
    time_.count_step();
    couplings_ = 0;
    const detail::lattice_view<view> swept = lattice();
    shear_.gather(swept);
    walls_.reflect(swept.populations);
    shear_.scatter(swept);
  }

  [[nodiscard]] collision_type collision() const { return collision_type{options_.collision}; }

  [[nodiscard]] detail::lattice_view<view> lattice() const {
    const detail::step_clock clock = time_.clock();
    return {.populations = populations_.view(time_.odd()),
            .forces = forces_.views(),
            .walls = walls_.map(),
            .viscosity = options_.viscosity,
            .kT = options_.kT,
            .clock = clock,
            .shear = shear_.view(clock)};
  }

  template <detail::wall_velocity Motion>
  wall add_cells(const detail::cell_set& solid, const Motion& wall_velocity) {
    time_.require_no_capture();
    shear_.require_clear([&](const box& row) { return solid.touches(row); });
    return walls_.add(solid, wall_velocity);
  }

  template <quantity_of<site> Q>
  [[nodiscard]] auto reader(Q which) const {
    time_.throw_any_fault();
    return detail::view_quantity(lattice(), which, options_.collision);
  }

  template <writable_quantity_of<site> Q>
  [[nodiscard]] auto writer(Q which) {
    if constexpr (detail::is_force<Q>) forces_.allocate(Q::kind);
    return reader(which);
  }

  [[nodiscard]] auto load_on(wall handle, const vector3& pivot) const {
    time_.throw_any_fault();
    return detail::to_result(walls_.load_on(handle, pivot, options_.density, steps()));
  }

  options options_;
  backend_type backend_;
  detail::population_storage<stencil_type, precision_type, backend_type> populations_;
  detail::forces<real, backend_type> forces_;
  detail::walls<stencil_type, real, backend_type> walls_;
  detail::lees_edwards<view, backend_type> shear_;
  mutable detail::timeline<backend_type> time_;  // a call that only reads may still be captured
  mutable detail::workspace<backend_type> workspace_;
  std::uint32_t couplings_ = 0;  ///< since the last step
};

}  // namespace polylbm
