#pragma once

// What a user says of free bodies, and can ask of them.

#include <polylbm/core/on_demand.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/geometry/shapes.hpp>
#include <polylbm/lb/quantities/tags.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace polylbm {

/// Names a body of one suspension, until it is removed. A default handle names none.
struct body {
  std::uint64_t id = 0;

  friend bool operator==(const body&, const body&) = default;
};

/// The surface slips by B₁ sin ϑ + B₂ sin ϑ cos ϑ, where ϑ is the angle from `direction`, which turns with the
/// body. A sphere then swims at 2B₁/3, and a disc at B₁/2. A negative B₂ makes a pusher.
struct squirmer {
  double b1 = 0;
  double b2 = 0;
  vector3 direction{1, 0, 0};
};

struct body_options {
  std::variant<sphere, ellipsoid, cylinder> shape{};  ///< a cylinder along z is a disc, for a 2D stencil
  std::optional<double> density{};                    ///< by default the fluid's
  vector3 velocity{};
  vector3 angular_velocity{};
  vector3 force{};  ///< acts in every step, as the torque does
  vector3 torque{};
  std::optional<squirmer> swimming{};
  double charge = 0;    ///< spread evenly over its surface; only an electrolyte feels it
  bool driven = false;  ///< whether it keeps its velocities, whatever acts on it
};

struct suspension_options {
  vector3 gravity{};            ///< acts on each body's mass less that of the fluid in its place
  bool balance_forces = false;  ///< spreads the opposite of the free bodies' weights and forces over the box
  double repulsion = 0.008;     ///< its range, in radii; 0 switches it off
  bool lubrication = true;
};

namespace detail {

/// Each option's name and value.
template <on_demand = void>
std::vector<std::string> listed_options(const suspension_options& given) {
  return {text("gravity ", given.gravity), text("balance_forces ", given.balance_forces),
          text("repulsion ", given.repulsion), text("lubrication ", given.lubrication)};
}

enum class body_value {
  position,
  velocity,
  angular_velocity,
  external_force,
  external_torque,
  heading,
  hydrodynamic_force,
  hydrodynamic_torque,
  electrokinetic_force
};

/// A vector that each body has.
struct body_quantity {
  body_value which;

  constexpr explicit body_quantity(body_value given) : which(given) {}
  constexpr body_quantity(velocity_tag /*of_a_fluid*/) : which(body_value::velocity) {}
};

struct writable_body_quantity : body_quantity {
  using body_quantity::body_quantity;
};

}  // namespace detail

// A body also has `velocity`.

/// Of the centre. It is never folded into the box.
inline constexpr detail::writable_body_quantity position{detail::body_value::position};
inline constexpr detail::writable_body_quantity angular_velocity{detail::body_value::angular_velocity};

/// The `force` and the `torque` of its options.
inline constexpr detail::writable_body_quantity external_force{detail::body_value::external_force};
inline constexpr detail::writable_body_quantity external_torque{detail::body_value::external_torque};

/// A swimmer's direction, or else the first axis, which for a sphere starts along x.
inline constexpr detail::body_quantity heading{detail::body_value::heading};

/// What the fluid gave it in the last step, lubrication included. The torque is about its centre.
inline constexpr detail::body_quantity hydrodynamic_force{detail::body_value::hydrodynamic_force};
inline constexpr detail::body_quantity hydrodynamic_torque{detail::body_value::hydrodynamic_torque};

/// What the field and the ions will push it with in the next step.
inline constexpr detail::body_quantity electrokinetic_force{detail::body_value::electrokinetic_force};

}  // namespace polylbm
