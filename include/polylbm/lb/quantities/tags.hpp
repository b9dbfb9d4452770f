#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/lb/forces.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/physics/fluid/pressure.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <string_view>

namespace polylbm {
namespace detail {

template <class Cell>
concept fluid_site = stencil<typename Cell::stencil_type> && requires(const Cell& site) { site.state(); };

/// What a quantity is in a wall cell, where the populations mean nothing.
enum class in_walls { zero, moving, defined, summed };

/// Vectors have no part along an axis that the stencil lacks.
struct vector_quantity {
  static constexpr std::string_view requirement = "be 0 along the axes that the stencil lacks";
  static constexpr in_walls walls = in_walls::defined;

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE bool accepts(const Cell& /*site*/, const vec<double>& value) const {
    return within_dimensions(value, dimensions<typename Cell::stencil_type>);
  }
};

struct populations_tag {
  static constexpr std::string_view name = "populations";
  static constexpr dimension powers = dim::density;
  static constexpr std::string_view requirement = "sum to a density greater than 0";

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    return site.populations();
  }
  template <fluid_site Cell, int Q>
  POLYLBM_HOST_DEVICE void write(const Cell& site, const vec<double, Q>& value) const {
    site.set_populations({value});
  }
  template <fluid_site Cell, int Q>
  POLYLBM_HOST_DEVICE bool accepts(const Cell& /*site*/, const vec<double, Q>& value) const {
    return zeroth_moment(distribution<typename Cell::stencil_type, double>{value}) > 0;
  }
};

struct density_tag {
  static constexpr std::string_view name = "density";
  static constexpr dimension powers = dim::density;
  static constexpr std::string_view requirement = "be greater than 0";

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    return site.state().density;
  }
  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE void write(const Cell& site, const vec<double, 1>& value) const {
    const cell_state<double> old = site.state();
    site.set_equilibrium(value[0] - old.reference_density,
                         (1 / old.density) * (old.momentum - 0.5 * old.force));
  }
  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE bool accepts(const Cell& /*site*/, const vec<double, 1>& value) const {
    return value[0] > 0;
  }
};

struct velocity_tag : vector_quantity {
  static constexpr std::string_view name = "velocity";
  static constexpr dimension powers = dim::velocity;
  static constexpr in_walls walls = in_walls::moving;

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    return site.state().velocity;
  }
  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE void write(const Cell& site, const vec<double>& value) const {
    site.set_flow(site.state().excess_density, value);
  }
};

struct momentum_density_tag : vector_quantity {
  static constexpr std::string_view name = "momentum_density";
  static constexpr dimension powers = dim::momentum_density;
  static constexpr in_walls walls = in_walls::zero;

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    return site.state().momentum;
  }
  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE void write(const Cell& site, const vec<double>& value) const {
    const cell_state<double> old = site.state();
    site.set_flow(old.excess_density, (1 / old.density) * value);
  }
};

struct scalar_pressure_tag {
  static constexpr std::string_view name = "pressure";
  static constexpr dimension powers = dim::pressure;

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    return site.state().excess_density * (1.0 / 3);
  }
};

struct raw_pressure_tag {
  static constexpr std::string_view name = "raw_pressure_tensor";
  static constexpr dimension powers = dim::pressure;

  template <fluid_site Cell>
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    return second_moment(site.populations());
  }
};

/// The viscous part depends on the collision. `Rates` is that collision if its rates vary from cell to cell,
/// and otherwise just the `stress_rates`, so that such collisions share the kernels.
template <kernel_value Rates = stress_rates>
struct pressure_tag {
  static constexpr std::string_view name = "pressure_tensor";
  static constexpr dimension powers = dim::pressure;

  Rates rates{};

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE auto read(const Cell& site) const {
    using S = typename Cell::stencil_type;
    if constexpr (std::same_as<Rates, stress_rates>) {
      return momentum_flux<S>(site.state(), rates);
    } else {
      return momentum_flux<S>(site.state(),
                              stress_rates_of(rates, site.template state<typename Cell::real_type>()));
    }
  }
};

template <force_kind Kind>
struct force_tag : vector_quantity {
  static constexpr force_kind kind = Kind;
  static constexpr std::string_view name = Kind == force_kind::lasting  ? "lasting_force"
                                           : Kind == force_kind::queued ? "queued_force"
                                                                        : "applied_force";
  static constexpr dimension powers = dim::force_density;

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE vec<double> read(const Cell& site) const {
    return site.force(Kind);
  }
  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE void write(const Cell& site, const vec<double>& value) const {
    site.set_force(Kind, value);
  }
};

template <class Q>
concept is_force = std::same_as<Q, force_tag<Q::kind>>;

template <class Q>
concept keeps_density = std::derived_from<Q, vector_quantity>;

struct is_wall_tag {
  static constexpr std::string_view name = "is_wall";
  static constexpr dimension powers = dim::none;
  static constexpr in_walls walls = in_walls::summed;

  template <fluid_site Cell>
  POLYLBM_HOST_DEVICE double read(const Cell& site) const {
    return site.is_wall() ? 1 : 0;
  }
};

template <class Q>
  requires std::same_as<Q, populations_tag> || std::same_as<Q, density_tag> || std::same_as<Q, velocity_tag> ||
               std::same_as<Q, momentum_density_tag> || std::same_as<Q, raw_pressure_tag> ||
               std::same_as<Q, pressure_tag<>> || std::same_as<Q, scalar_pressure_tag>
inline constexpr bool ships_with_packs<Q> = true;

}  // namespace detail

// A wall cell reads 0, except for its velocity and the forces. Writing its flow has no effect.

/// The whole populations f_i, in the stencil's order, after streaming and before the next collision.
inline constexpr detail::populations_tag populations{};

/// ρ = Σ f_i. Writing it keeps Σ f_i c_i / ρ and discards the non-equilibrium part.
inline constexpr detail::density_tag density{};

/// u, with ρu = Σ f_i c_i + F/2 for the force last applied; in a wall, the wall's velocity.
/// Writing it keeps ρ and discards the non-equilibrium part.
inline constexpr detail::velocity_tag velocity{};

/// ρu. It is written like the velocity.
inline constexpr detail::momentum_density_tag momentum_density{};

/// (ρ − ρ₀)/3, the pressure over that of the fluid's first density.
inline constexpr detail::scalar_pressure_tag pressure{};

/// Π = Σ f_i c_i c_i, which holds a lattice artefact in its viscous part.
inline constexpr detail::raw_pressure_tag raw_pressure_tensor{};

/// The physical momentum flux ρ/3 + ρuu + (1 − ω/2)(Π − ρ/3 − ρuu + (uF + Fu)/2), with the bulk rate for the
/// trace.
inline constexpr detail::pressure_tag<> pressure_tensor{};

/// A force on the cell that acts in every step, beside the body force.
inline constexpr detail::force_tag<detail::force_kind::lasting> lasting_force{};

/// A force on the cell that acts in the next step only.
inline constexpr detail::force_tag<detail::force_kind::queued> queued_force{};

/// The whole force of the last step, half of which the velocity holds. Writing it changes the velocity, and
/// neither the populations nor any later step.
inline constexpr detail::force_tag<detail::force_kind::applied> applied_force{};

/// 1 in a wall, else 0. Its sum is the number of wall cells.
inline constexpr detail::is_wall_tag is_wall{};

}  // namespace polylbm
