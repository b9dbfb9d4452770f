#pragma once

// Turns a user's options into a body's state, or says why they will not do.

#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/coupling/bodies/link_list.hpp>
#include <polylbm/coupling/bodies/options.hpp>
#include <polylbm/coupling/bodies/state.hpp>
#include <polylbm/coupling/bodies/values.hpp>
#include <polylbm/geometry/forms/primitives.hpp>
#include <polylbm/geometry/shape_texts.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>

#include <cstdint>
#include <numbers>
#include <ostream>
#include <string>
#include <variant>

namespace polylbm::detail {

inline constexpr double least_body_radius = 2;

/// With all digits, since ranks compare it.
template <on_demand = void>
std::string label_of(const body_options& given) {
  const squirmer swim = given.swimming.value_or(squirmer{});
  return text_to(all_digits, printed_by([&](std::ostream& out) {
                   std::visit([&](const auto& solid) { print_shape(out, solid); }, given.shape);
                 }),
                 ", density ", given.density.value_or(0), ", ", given.velocity, given.angular_velocity,
                 given.force, given.torque, ", modes ", swim.b1, ' ', swim.b2, swim.direction, ", charge ",
                 given.charge, given.driven ? ", driven" : "");
}

template <on_demand = void>
void require_sound(const suspension_options& given, int dimensions) {
  if (dimensions < 2) fail("free bodies need a stencil of two or three dimensions");
  require_vector<double>("gravity", given.gravity, dimensions);
  if (!(given.repulsion >= 0 && given.repulsion <= 0.5))
    fail("the repulsion's range is ", given.repulsion, " radii; it must be from 0 to 0.5");
}

template <on_demand = void>
void require_fit(const body_state& state, const body_box& frame) {
  if (!(state.least_radius() >= least_body_radius)) {
    fail("body ", state.id, " has a radius of ", state.least_radius(),
         " cells; the lattice resolves none below ", least_body_radius,
         ". Use finer cells, or a point particle");
  }
  if (const int most = largest_body_radius(frame.dimensions); state.reach() > most)
    fail("body ", state.id, " has a radius of ", state.reach(), " cells; it can have at most ", most);
  for (int a = 0; a < frame.dimensions; ++a) {
    if (const int side = frame.part.whole.upper[a]; !(3 * state.reach() <= side + 1e-9)) {
      fail("body ", state.id, " has a radius of ", state.reach(), " cells; it must be at most a third of the ",
           side, " that the box has along ", "xyz"[a]);
    }
  }
}

template <on_demand = void>
class body_admission {
 public:
  body_admission(const body_box& frame, const periodic_images& images, std::uint64_t id)
      : frame_(frame), images_(images), name_(text("body ", id)) {
    state_.id = id;
    state_.orientation = {1, 0, 0, 0};
    state_.own_heading = {1, 0, 0};
  }

  /// `least_speed` is what the fluid's precision resolves.
  body_state operator()(const body_options& given, double fluid_density, double least_speed) {
    std::visit([&](const auto& solid) { take_shape(solid); }, given.shape);
    for (const double radius : state_.radii.elements) require_positive(text("a radius of ", name_), radius);
    require_fit(state_, frame_);
    const vec<double>& radii = state_.radii;
    state_.volume = std::numbers::pi * radii[0] * radii[1] * (frame_.dimensions == 3 ? 4 * radii[2] / 3 : 1);

    require_positive<float>("the density of " + name_, given.density.value_or(fluid_density));
    require_finite("the charge of " + name_, given.charge);
    state_.mass = given.density.value_or(fluid_density) * state_.volume;
    state_.density_around = fluid_density;
    state_.charge = given.charge;
    state_.driven = given.driven ? 1 : 0;
    take("velocity", body_value::velocity, given.velocity);
    take("angular velocity", body_value::angular_velocity, given.angular_velocity);
    take("force", body_value::external_force, given.force);
    take("torque", body_value::external_torque, given.torque);
    if (given.swimming) take_swimming(*given.swimming);

    const double speed = state_.speed_with(state_.motion);
    if (!(speed <= top_body_speed)) {
      fail(name_, " is too fast: its surface moves at up to ", speed, ", and the lattice follows no more than ",
           top_body_speed);
    }
    if (given.driven || given.swimming) require_at_least("the speed of " + name_, speed, least_speed);
    state_.take_footing(images_, frame_.dimensions);
    return state_;
  }

 private:
  void take(const char* what, body_value which, const vec<double>& value) {
    if (!is_in_range(which, value, frame_.dimensions)) {
      fail("the ", what, " of ", name_, " is ", value, "; it must be finite",
           frame_.dimensions == 3 ? "" : ", and keep the disc in its plane");
    }
    put_value(state_, which, value, images_);
  }

  void place(const vec<double>& centre, const vec<double>& radii, int dimensions) {
    if (dimensions != frame_.dimensions) {
      fail(name_, frame_.dimensions == 3 ? " is a cylinder; a 3D stencil takes spheres and ellipsoids"
                                         : " is no disc; a 2D stencil takes endless cylinders along z");
    }
    state_.radii = radii;
    take("center", body_value::position, centre);
  }

  void take_shape(const sphere& solid) { place(solid.center, {solid.radius, solid.radius, solid.radius}, 3); }

  void take_shape(const cylinder& solid) {
    const bool is_disc = solid.axis[0] == 0 && solid.axis[1] == 0 && solid.length >= 1;
    place(solid.center, {solid.radius, solid.radius, solid.radius}, is_disc ? 2 : 0);
  }

  void take_shape(const ellipsoid& solid) {
    place(solid.center, solid.radii, 3);
    const vec<vec<double>> axes = axes_of(solid);
    Eigen::Matrix3d columns;
    for (int k = 0; k < 9; ++k) columns.data()[k] = axes[k / 3][k % 3];
    const Eigen::Quaterniond turn(columns);
    state_.orientation = {turn.w(), turn.x(), turn.y(), turn.z()};
  }

  void take_swimming(const squirmer& swim) {
    state_.modes = {swim.b1, swim.b2};
    require_finite("the squirming modes of " + name_, state_.modes);
    const std::string label = "the direction of " + name_;
    require_vector<double>(label, swim.direction, frame_.dimensions);
    const rotation& turn = state_.orientation;
    state_.own_heading = rotation{turn[0], -turn[1], -turn[2], -turn[3]}(unit_vector(label, swim.direction));
  }

  body_box frame_;
  periodic_images images_;
  std::string name_;
  body_state state_{};
};

}  // namespace polylbm::detail
