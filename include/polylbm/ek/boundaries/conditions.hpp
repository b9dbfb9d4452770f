#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/geometry/spatial.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string_view>
#include <variant>

// What a boundary does. A solid is closed to all species, unless a condition for one of them covers it too. Of
// the conditions for a species, and of electrodes, the later one owns a cell; charges add up.

namespace polylbm {

/// Names a boundary of one electrolyte, until it is removed. A default handle names none.
struct boundary {
  std::uint64_t id = 0;

  friend bool operator==(const boundary&, const boundary&) = default;
};

/// Closed to one species or, if none is named, a solid.
struct no_flux {
  std::optional<species> of{};
};

/// Closed, except that each link across its surface carries its share of this flux vector.
struct fixed_flux {
  species of{};
  detail::spatial<3> flux{};
};

/// Open, and reset to this density at once and after each step.
struct fixed_density {
  species of{};
  detail::spatial<1> density{};
};

/// A solid with charge on its wetted faces, which are those that touch no other solid or wall. A curved
/// staircase has up to 1.7 times as many faces as its area; on a smooth shape the charge goes by the true area.
struct surface_charge {
  detail::spatial<1> per_face{};
  double total = 0;  ///< shared evenly among the wetted faces, on top of `per_face`
};

/// A solid, or if `permeable` a gel, with charge in each cell.
struct volume_charge {
  detail::spatial<1> per_cell{};
  bool permeable = false;
};

/// A solid whose surface, on the cells' faces, is held at a potential.
struct electrode {
  detail::spatial<1> potential{};
};

using boundary_condition =
    std::variant<no_flux, fixed_flux, fixed_density, surface_charge, volume_charge, electrode>;

namespace detail {

enum class condition_kind { no_flux, fixed_flux, fixed_density, surface_charge, volume_charge, electrode };

/// A condition without its values.
struct rule {
  condition_kind kind;
  std::optional<species> of{};
  bool solid = false;
  double total = 0;
  bool is_smooth =
      false;  ///< if so its cells reach past the solid, and their second value is the part it fills

  [[nodiscard]] bool can_be_smooth() const { return solid && kind != condition_kind::electrode; }
  [[nodiscard]] bool is_charge() const {
    return kind == condition_kind::surface_charge || kind == condition_kind::volume_charge;
  }
  [[nodiscard]] bool is_electric() const { return is_charge() || kind == condition_kind::electrode; }
  [[nodiscard]] bool governs(species which) const {
    return !is_electric() && !is_smooth && of.value_or(which) == which;
  }
};

/// Any condition in one form. A single value is the first of three.
struct described_condition {
  detail::rule rule;
  std::string_view name{};
  spatial<3> value{};

  template <native_real Real>
  void check(const vec<double>& given) const {
    if (rule.kind == condition_kind::fixed_density) require_non_negative(name, given[0]);
    for (const double number : given.elements) require_finite<Real>(name, number);
  }

  friend std::ostream& operator<<(std::ostream& out, const described_condition& given) {
    return out << "condition " << static_cast<int>(given.rule.kind) << " for species "
               << given.rule.of.value_or(species{}).id << (given.rule.solid ? ", solid," : ",") << " of value "
               << given.value.uniform << " and total " << given.rule.total;
  }
};

template <on_demand = void>
spatial<3> padded(const spatial<1>& single) {
  if (!single.function) return {single.uniform[0], 0, 0};
  return [function = single.function](const Eigen::Vector3d& at) { return vector3{function(at)[0], 0, 0}; };
}

/// The condition on a smooth solid, which fills `fraction(cell)` of each cell.
template <on_demand = void>
described_condition smoothed(described_condition given, const std::function<double(cell)>& fraction) {
  given.rule.is_smooth = true;
  given.value = [value = given.value, fraction](const Eigen::Vector3d& centre) {
    const Eigen::Vector3i at = centre.array().floor().cast<int>();
    return vector3{value.function ? value.function(centre)[0] : value.uniform[0],
                   fraction({at.x(), at.y(), at.z()}), 0};
  };
  return given;
}

template <on_demand = void>
struct describe_condition {
  described_condition operator()(const no_flux& given) const {
    return {{condition_kind::no_flux, given.of, !given.of}};
  }
  described_condition operator()(const fixed_flux& given) const {
    return {{condition_kind::fixed_flux, given.of}, "the fixed flux", given.flux};
  }
  described_condition operator()(const fixed_density& given) const {
    return {{condition_kind::fixed_density, given.of}, "the fixed density", padded(given.density)};
  }
  described_condition operator()(const surface_charge& given) const {
    return {
        {condition_kind::surface_charge, {}, true, given.total}, "the surface charge", padded(given.per_face)};
  }
  described_condition operator()(const volume_charge& given) const {
    return {{condition_kind::volume_charge, {}, !given.permeable}, "the volume charge", padded(given.per_cell)};
  }
  described_condition operator()(const electrode& given) const {
    return {{condition_kind::electrode, {}, true}, "the electrode's potential", padded(given.potential)};
  }
};

}  // namespace detail
}  // namespace polylbm
