#pragma once

#include <polylbm/core/values.hpp>
#include <polylbm/coupling/bodies/pass.hpp>
#include <polylbm/lb/basic_fluid.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace polylbm {

/// Rigid bodies that move and turn with a fluid. It refers to the fluid, which can have one suspension at a
/// time, and it takes its bodies out again when it ends. Arrays have a column for each body, in the order of
/// adding. On several ranks all hold all bodies, and make the same calls.
class suspension {
 public:
  template <detail::fluid_solver Fluid>
  explicit suspension(Fluid& fluid, const suspension_options& given = {})
      : core_(new_suspension(core_of(fluid), given)) {}

  suspension(suspension&&) noexcept = default;
  suspension& operator=(suspension&& other) noexcept {
    suspension ending(std::move(other));
    std::swap(core_, ending.core_);
    return *this;
  }

  ~suspension() {
    try {
      if (const auto core = core_.lock()) core->leave();
    } catch (const std::exception&) {  // the GPU has failed, which the fluid's next call will say
    }
  }

  /// The body's cells leave the fluid, as a wall's do. It may touch walls and other bodies, but not overlap
  /// them.
  body add(const body_options& given) { return core()->add(given); }

  /// Its cells become fluid at equilibrium, with the first density and its velocity.
  void remove(body handle) { core()->remove(handle); }

  [[nodiscard]] std::size_t size() const { return core()->size(); }

  [[nodiscard]] std::vector<body> bodies() const {
    std::vector<body> all;
    for (const detail::body_state& each : core()->census().states) all.push_back({each.id});
    return all;
  }

  [[nodiscard]] suspension_options options() const { return core()->options(); }
  void set_options(const suspension_options& given) { core()->set_options(given); }

  [[nodiscard]] Eigen::Vector3d get(detail::body_quantity wanted, body handle) const {
    return detail::to_result(value_in(core()->state_of(handle), wanted.which, core()->images()));
  }

  [[nodiscard]] Eigen::Matrix3Xd get(detail::body_quantity wanted) const {
    Eigen::Matrix3Xd all(3, size());
    get(wanted, all);
    return all;
  }

  /// Fills the caller's array. On the GPU it only queues the work if that lies in device memory, as `set` does.
  void get(detail::body_quantity wanted, const writable_particle_vectors& results) const {
    core()->get(wanted.which, results);
  }

  /// A new position is not checked for overlaps, and the next step covers and frees cells as though the body
  /// had moved there.
  void set(detail::writable_body_quantity changed, body handle, const vector3& value) {
    core()->set(changed.which, handle, value);
  }

  void set(detail::writable_body_quantity changed, const particle_vectors& given) {
    core()->set(changed.which, given);
  }

  [[nodiscard]] double mass(body handle) const { return core()->state_of(handle).mass; }

  /// Turns x, y and z into the body's axes.
  [[nodiscard]] Eigen::Quaterniond orientation(body handle) const {
    const detail::rotation turn = core()->state_of(handle).orientation;
    return {turn[0], turn[1], turn[2], turn[3]};
  }

  /// This is how steps and files reach the core. It refuses a fluid that is not the suspension's.
  template <detail::fluid_solver Fluid>
  friend std::shared_ptr<detail::suspension_interface> bodies_in(const Fluid& fluid, const suspension& bodies) {
    if (&bodies.core()->parts() != &core_of(fluid).parts())
      detail::fail("this suspension belongs to another fluid; pass the one that it was made with");
    return bodies.core();
  }

  friend std::shared_ptr<detail::suspension_interface> bodies_in(const suspension& bodies) {
    return bodies.core();
  }

 private:
  [[nodiscard]] std::shared_ptr<detail::suspension_interface> core() const {
    auto core = core_.lock();
    if (!core) detail::fail<std::logic_error>("this suspension has been moved from, or has outlived its fluid");
    return core;
  }

  std::weak_ptr<detail::suspension_interface> core_;
};

/// Steps a fluid with its bodies. On one GPU this only queues the work.
template <detail::fluid_solver Fluid>
void step(Fluid& fluid, suspension& bodies, std::int64_t count = 1) {
  bodies_in(fluid, bodies)->step(count);
}

/// The stress of fluid and bodies together in the last step, without the resting pressure, as a mean over the
/// cells that no wall has. Under a shear rate γ, σ_xy/γ is the suspension's dynamic viscosity.
template <detail::fluid_solver Fluid>
Eigen::Matrix3d mean_stress(const Fluid& fluid, const suspension& bodies) {
  const auto core = bodies_in(fluid, bodies);
  const detail::body_census all = core->census();
  detail::symmetric3 carried{};
  for (const detail::body_state& each : all.states) {
    const vec<double> moving = detail::linear_part(each.footing.motion);
    carried = carried + each.virial + each.mass * detail::outer(moving, moving);
  }
  const auto flux = fluid.sum(pressure_tensor);
  const double cells =
      static_cast<double>(fluid.bounds().volume()) - Eigen::Matrix<double, 1, 1>(fluid.sum(is_wall))[0];
  const double resting = cells * core->fluid_options().density / 3;
  const double volume = core->open_cells();
  Eigen::Matrix3d stress;
  for (int k = 0; k < 9; ++k)
    stress.data()[k] =
        ((k % 4 == 0 && k / 4 < all.dimensions ? resting : 0) - flux.data()[k] - carried(k / 3, k % 3)) /
        volume;
  return stress;
}

}  // namespace polylbm
