#pragma once

// What a wall or an opening does to the fluid.

#include <polylbm/core/errors.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/spatial.hpp>

#include <cstdint>
#include <optional>
#include <ostream>
#include <string_view>
#include <variant>

namespace polylbm {

/// Names a wall of one fluid, until it is removed. A default handle names none.
struct wall {
  std::uint64_t id = 0;

  friend bool operator==(const wall&, const wall&) = default;
};

/// Names an opening in the same way.
struct opening {
  std::uint64_t id = 0;

  friend bool operator==(const opening&, const opening&) = default;
};

/// The flow, continued in a straight line, reaches the wall's velocity this far inside the wall. An infinite
/// length is free slip.
struct slip {
  double length = 0;
  detail::spatial<3> velocity{};
};

/// Fluid enters or leaves at this velocity: a vector, or a function of position.
struct inflow {
  detail::spatial<3> velocity{};
};

/// Holds the pressure at density/3, by default with the fluid's first density. It reflects sound.
struct fixed_pressure {
  std::optional<double> density{};
};

/// Lets sound and vortices leave, and holds that pressure only on average.
struct outflow {
  std::optional<double> density{};
};

using opening_condition = std::variant<inflow, fixed_pressure, outflow>;

namespace detail {

enum class resting_pressure { counted, left_out };

/// Any of these, as the fluid's core takes it.
struct solid_condition {
  link_rule rule{};
  spatial<3> velocity{};

  static solid_condition of(const opening_condition& given, double first_density) {
    if (const auto* const fed = std::get_if<inflow>(&given)) return {{link_kind::inflow}, fed->velocity};
    if (const auto* const held = std::get_if<fixed_pressure>(&given))
      return {{link_kind::fixed_pressure, held->density.value_or(first_density)}};
    return {{link_kind::outflow, std::get<outflow>(given).density.value_or(first_density)}};
  }

  /// Ranks compare this text.
  friend std::ostream& operator<<(std::ostream& out, const solid_condition& given) {
    if (given.rule.kind > link_kind::on_surface)
      out << " of kind " << static_cast<int>(given.rule.kind) << " with " << given.rule.parameter;
    return out << " moving at " << given.velocity.uniform;
  }
};

constexpr bool is_opening(link_kind kind) { return group_of(kind) == link_group::open; }
constexpr std::string_view noun_of(link_kind kind) { return is_opening(kind) ? "opening" : "wall"; }

}  // namespace detail
}  // namespace polylbm
