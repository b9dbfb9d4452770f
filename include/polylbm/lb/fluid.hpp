#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/geometry/labels.hpp>
#include <polylbm/geometry/rasterise.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/options.hpp>
#include <polylbm/lb/forces.hpp>
#include <polylbm/storage/populations/halo.hpp>
#include <polylbm/lb/checks/health.hpp>
#include <polylbm/lb/shear/drive.hpp>
#include <polylbm/lb/quantities/view.hpp>
#include <polylbm/lb/checks/resolution.hpp>
#include <polylbm/storage/populations/streaming.hpp>
#include <polylbm/storage/populations/thread_sweep.hpp>
#include <polylbm/backend/timeline.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/backend/workspace.hpp>
#include <polylbm/grid/communicator.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/field/quantity_operations.hpp>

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
template <any_fluid Fluid>
class fluid_state;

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

  /// Starts at rest with the body force counted, so that k steps give ρu = kF. With a communicator the box is
  /// split among its ranks, and every call that changes or reads the flow is collective.
  explicit fluid(const options& given, backend_type backend = {}, const communicator& among = {})
      : options_(given),
        backend_(backend),
        parts_(detail::checked_domain<stencil_type, precision_type, collision_type>(given, among)),
        populations_(ranks().agreed([&] { return storage(backend, parts_.part(), given.density); })),
        halo_(ranks().agreed([&] { return halo(backend, parts_); })),
        forces_(backend, parts_.part(), given.body_force),
        walls_(backend, parts_, detail::least_speed<precision_type>(given.density)),
        shear_(backend, parts_),
        time_(backend, parts_.is_split()),
        workspace_(backend) {
    for_each_cell(backend_, parts_.own(), detail::start_flow<view>{lattice(), {{given.density}}, {}});
  }

  /// On GPUs each rank first makes a device of its node the current one.
  fluid(const options& given, const communicator& among)
      : fluid(given, detail::on_own_device<backend_type>(among), among) {}

  /// Collides and streams `count` times. On one GPU this only queues the work, and the caller's graph can
  /// capture an even number of steps.
  void step(std::int64_t count = 1) {
    ranks().require_same("step ", count);
    if (parts_.is_split()) time_.require_no_capture();
    detail::require_steps(count);
    for (std::int64_t k = 0; k < count; ++k) advance();
  }

  /// Waits until the queued steps are done. Reading a quantity waits by itself.
  void synchronize() const {
    wait(backend_);
    time_.throw_any_fault();
  }

  /// Throws `std::runtime_error`, with the first such cell and the likely cause, if the run has blown up.
  /// It also throws if the flow has become so fast that its rounding spoils the temperature or the body force.
  void check() const {
    ranks().require_same("check");
    time_.throw_any_fault();
    detail::check_health(backend_, parts_, lattice(), {walls_.fastest(), shear().velocity, steps()});
    detail::check_resolution(backend_, parts_, lattice());
  }

  [[nodiscard]] backend_type backend() const { return backend_; }
  [[nodiscard]] std::uint64_t steps() const { return time_.steps(); }
  [[nodiscard]] double kT() const { return options_.kT; }
  [[nodiscard]] double viscosity() const { return options_.viscosity; }
  [[nodiscard]] Eigen::Vector3d body_force() const { return detail::to_result(forces_.body()); }
  /// The memory that this rank holds on the backend.
  [[nodiscard]] std::size_t bytes() const {
    return populations_.bytes() + halo_.bytes() + forces_.bytes() + walls_.bytes() + shear_.bytes() +
           workspace_.bytes();
  }

  void set_viscosity(double value) {
    begin_change("set_viscosity ", value);
    detail::require_positive<real>("viscosity", value);
    options_.viscosity = value;
  }

  void set_kT(double value) {
    begin_change("set_kT ", value);
    detail::require_temperature<real, collision_type>(value);
    detail::require_resolved_kT<precision_type>(value, options_.density);
    options_.kT = value;
  }

  /// Acts from the next step on. Until then the velocity counts the force last applied.
  void set_body_force(const vector3& value) {
    begin_change("set_body_force ", value);
    detail::require_body_force<stencil_type, precision_type>(value);
    forces_.set_body(value);
  }

  /// Makes the shape's cells a wall, with half-way bounce-back. Where walls overlap, the later one owns the
  /// cell.
  template <shape Shape>
  wall add_wall(const Shape& solid, const vector3& wall_velocity = {}) {
    return add_shape(solid, wall_velocity);
  }

  /// The velocity is a function of position. It is sampled now, at the centres of the wall's cells; those that
  /// wrapped through a face are passed where the shape put them.
  template <shape Shape, detail::function_of_position<3> Function>
  wall add_wall(const Shape& solid, const Function& wall_velocity) {
    return add_shape(solid, wall_velocity);
  }

  void set_wall_velocity(wall handle, const vector3& wall_velocity) { move_wall(handle, wall_velocity); }

  template <detail::function_of_position<3> Function>
  void set_wall_velocity(wall handle, const Function& wall_velocity) {
    move_wall(handle, wall_velocity);
  }

  /// Cells that no other wall covers become fluid at equilibrium, with the first density and the wall's
  /// velocity.
  void remove_wall(wall handle) {
    begin_change("remove_wall ", handle.id);
    walls_.remove(handle, lattice());
  }

  /// The momentum that the wall took from the fluid in the last step, pressure and particles included.
  [[nodiscard]] Eigen::Vector3d force_on(wall handle) const { return load_on(handle, {}).template head<3>(); }

  /// The torque of that force about a point, given in the same periodic image as the wall's shape.
  [[nodiscard]] Eigen::Vector3d torque_on(wall handle, const vector3& about) const {
    return load_on(handle, about).template tail<3>();
  }

  /// Starts or changes Lees-Edwards shear, with its time at 0. No wall may have a cell in the rows at the
  /// plane.
  template <shear_protocol Protocol>
  void set_shear(shear_axes axes, Protocol protocol) {
    begin_change("set_shear along axis ", static_cast<int>(axes.flow), " with normal ",
                 static_cast<int>(axes.normal), std::invocable<Protocol&, double> ? ", by a function" : "");
    const detail::shear_plane plane = detail::checked_plane<stencil_type>(axes);
    if (!shear_.is_across(plane))
      shear_.require_clear(plane, [&](const box& row) { return walls_.touch(row); });
    shear_.set(plane, std::move(protocol), steps(), detail::least_speed<precision_type>(options_.density));
  }

  /// The box is plainly periodic again, with no offset. `steady_shear{0}` would keep the offset.
  void stop_shear() {
    begin_change("stop_shear");
    shear_.stop();
  }

  /// The offset and the velocity that the last step used, or that have been set since; zero without shear.
  [[nodiscard]] shear_state shear() const { return shear_.state(steps()); }

 private:
  using real = detail::compute_t<precision_type>;
  using view = detail::streaming_view<stencil_type, precision_type>;
  using storage = detail::population_storage<stencil_type, precision_type, backend_type>;
  using halo = detail::halo_pass<stencil_type, precision_type, backend_type>;
  using site = detail::fluid_cell<view>;
  friend detail::quantity_operations<fluid, site>;
  template <detail::any_fluid Fluid>
  friend class detail::particle_batch;
  template <detail::any_fluid Fluid>
  friend class detail::solvent;
  template <detail::any_fluid Fluid>
  friend class detail::fluid_state;

  [[nodiscard]] const detail::team& ranks() const { return parts_.ranks(); }

  template <detail::printable... Parts>
  void begin_change(const Parts&... call) {
    ranks().require_same(call...);
    ranks().agree([&] { time_.require_no_capture(); });
  }

  /// The plane is gathered before the walls' pass and scattered after it, as that reads what the sweep sent.
  void advance() {
    shear_.prepare(time_);
    walls_.prepare();
    const detail::noise_for<stencil_type, real, collision_type> noise{options_.seed};
    forces_.apply([&](const auto& force) {
      halo_.around(
          [&](const box& region) {
            detail::collide_cells(backend_, lattice(), region, collision(), force, noise);
          },
          populations_.view(!time_.odd()));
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

  template <shape Shape, detail::wall_velocity Motion>
  wall add_shape(const Shape& solid, const Motion& wall_velocity) {
    begin_change("add_wall ", detail::label_of_shape(solid), detail::label_of_motion(wall_velocity));
    const detail::cell_set cells = ranks().agreed([&] {
      detail::cell_set found = detail::rasterise(solid, parts_.part());
      shear_.require_clear(
          [&](const box& row) { return found.touches(detail::intersection(row, parts_.own())); });
      return found;
    });
    return walls_.add(cells, wall_velocity);
  }

  template <detail::wall_velocity Motion>
  void move_wall(wall handle, const Motion& wall_velocity) {
    begin_change("set_wall_velocity ", handle.id, detail::label_of_motion(wall_velocity));
    walls_.set_velocity(handle, wall_velocity);
  }

  void allocate_forces(detail::force_kind kind) {
    ranks().agree([&] { forces_.allocate(kind); });
  }

  template <detail::quantity_of<site> Q>
  [[nodiscard]] auto reader(Q which) const {
    time_.throw_any_fault();
    return detail::view_quantity(lattice(), which, options_.collision);
  }

  template <detail::quantity_of<site> Q>
  [[nodiscard]] auto local_reader(Q which) const {
    return reader(which);
  }

  template <detail::writable_quantity_of<site> Q>
  [[nodiscard]] auto writer(Q which) {
    if constexpr (detail::is_force<Q>) allocate_forces(Q::kind);
    return reader(which);
  }

  [[nodiscard]] auto load_on(wall handle, const vector3& pivot) const {
    ranks().require_same("the load on wall ", handle.id, " about ", pivot);
    detail::require_finite("the torque's point", pivot);
    time_.throw_any_fault();
    return detail::to_result(walls_.load_on(handle, pivot, options_.density, steps()));
  }

  options options_;
  backend_type backend_;
  detail::domain parts_;
  storage populations_;
  halo halo_;
  detail::forces<real, backend_type> forces_;
  detail::walls<stencil_type, real, backend_type> walls_;
  detail::lees_edwards<view, backend_type> shear_;
  mutable detail::timeline<backend_type> time_;  // a call that only reads may still be captured
  mutable detail::workspace<backend_type> workspace_;
  std::uint32_t couplings_ = 0;  ///< since the last step
};

}  // namespace polylbm
