#pragma once

#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/poisson/medium.hpp>
#include <polylbm/ek/species/amounts.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/ek/transport/crossings.hpp>

#include <cmath>
#include <string_view>

namespace polylbm {
namespace detail {

/// All that an electrolyte's quantities are made from. The species is the one that the quantity names.
template <native_real Real>
struct ion_fields {
  grid numbers;
  field_in_medium<Real> electric;
  field_view<Real> charge;
  field_view<Real> potential;
  field_view<Real> permittivity;
  field_view<Real, 3> velocity;
  obstacles standing;
  field_view<Real> room;
  amounts<Real> values{};
  species_view<Real> species{};
};

template <native_real Real>
struct ion_cell {
  const ion_fields<Real>& fields;
  cell at;
};

/// What must be brought up to date before a quantity is read.
enum class needs { nothing, charge, potential };

struct ion_quantity {
  static constexpr needs needed = needs::nothing;
  static constexpr std::string_view requirement = "be finite";

  template <native_real Real, int Size>
  POLYLBM_HOST_DEVICE bool accepts(const ion_cell<Real>& /*site*/, const vec<double, Size>& /*value*/) const {
    return true;
  }
};

struct species_quantity : ion_quantity {
  species of;
};

struct species_density_tag : species_quantity {
  static constexpr std::string_view name = "density";
  static constexpr dimension powers = dim::number_density;
  static constexpr std::string_view requirement = "be 0 or greater";

  template <native_real Real>
  POLYLBM_HOST_DEVICE double read(const ion_cell<Real>& site) const {
    return site.fields.values.read(site.fields.numbers.index(site.at));
  }
  template <native_real Real>
  POLYLBM_HOST_DEVICE void write(const ion_cell<Real>& site, const vec<double, 1>& value) const {
    site.fields.values.write(site.fields.numbers.index(site.at), value[0]);
  }
  template <native_real Real>
  POLYLBM_HOST_DEVICE bool accepts(const ion_cell<Real>& /*site*/, const vec<double, 1>& value) const {
    return value[0] >= 0;
  }
};

/// The fluxes depend on the electrolyte's law, which takes the place of this one.
using some_law = link_law<d3q27, double, central>;

template <any_link_law Law>
struct flux_quantity : species_quantity {
  static constexpr needs needed = needs::potential;

  Law law{};
};

template <any_link_law Law = some_law>
struct link_fluxes_tag : flux_quantity<Law> {
  static constexpr std::string_view name = "link_fluxes";
  static constexpr dimension powers = dim::rate;

  template <native_real Real>
  POLYLBM_HOST_DEVICE vec<double, law_links<Law>> read(const ion_cell<Real>& site) const {
    const link_crossings<Law> cross(this->law, site.fields.species, site.at);
    return generate<vec<double, law_links<Law>>>([&](int k) { return cross({k, true}).amount; });
  }
};

template <any_link_law Law = some_law>
struct flux_vector_tag : flux_quantity<Law> {
  static constexpr std::string_view name = "flux";
  static constexpr dimension powers = dim::flux;

  template <native_real Real>
  POLYLBM_HOST_DEVICE vec<double> read(const ion_cell<Real>& site) const {
    const link_crossings<Law> cross(this->law, site.fields.species, site.at);
    const auto flux = [&](link_side link) { return double{cross(link).amount}; };
    return sum_sides<typename Law::links_type>(flux).vector();
  }
};

/// What enters a cell from the plane below it along an axis.
template <any_link_law Law>
struct flux_from_below {
  Law law;
  species_view<law_real<Law>> view;
  int normal;

  POLYLBM_HOST_DEVICE double operator()(cell at) const {
    const link_crossings<Law> cross(law, view, at);
    double sum = 0;
    for (int k = 0; k < law_links<Law>; ++k) {
      const cell step = law_step<Law>(k);
      if (step[normal] != 0) sum += step[normal] * double{cross({k, step[normal] < 0}).amount};
    }
    return sum;
  }
};

struct charge_density_tag : ion_quantity {
  static constexpr std::string_view name = "charge_density";
  static constexpr dimension powers = dim::charge_density;
  static constexpr needs needed = needs::charge;

  template <native_real Real>
  POLYLBM_HOST_DEVICE double read(const ion_cell<Real>& site) const {
    return site.fields.charge(site.at);
  }
};

struct potential_tag : ion_quantity {
  static constexpr std::string_view name = "potential";
  static constexpr dimension powers = dim::potential;
  static constexpr needs needed = needs::potential;

  template <native_real Real>
  POLYLBM_HOST_DEVICE double read(const ion_cell<Real>& site) const {
    return site.fields.potential ? site.fields.potential(site.at) : 0;
  }
  template <native_real Real>
  POLYLBM_HOST_DEVICE void write(const ion_cell<Real>& site, const vec<double, 1>& value) const {
    store_vec(site.fields.potential, site.at, value);
  }
};

struct electric_field_tag : ion_quantity {
  static constexpr std::string_view name = "electric_field";
  static constexpr dimension powers = dim::electric_field;
  static constexpr needs needed = needs::potential;

  template <native_real Real>
  POLYLBM_HOST_DEVICE vec<double> read(const ion_cell<Real>& site) const {
    return site.fields.electric.field(site.at);
  }
};

struct permittivity_tag : ion_quantity {
  static constexpr std::string_view name = "permittivity";
  static constexpr dimension powers = dim::permittivity;
  static constexpr std::string_view requirement = "be greater than 0, and within a factor of 1e6 of the option";

  template <native_real Real>
  POLYLBM_HOST_DEVICE double read(const ion_cell<Real>& site) const {
    return site.fields.electric.permittivity(site.at);
  }
  template <native_real Real>
  POLYLBM_HOST_DEVICE void write(const ion_cell<Real>& site, const vec<double, 1>& value) const {
    store_vec(site.fields.permittivity, site.at, value);
  }
  /// The preconditioner holds the ratio in float.
  template <native_real Real>
  POLYLBM_HOST_DEVICE bool accepts(const ion_cell<Real>& site, const vec<double, 1>& value) const {
    const double ratio = value[0] / site.fields.electric.uniform_permittivity;
    return 1e-6 <= ratio && ratio <= 1e6;
  }
};

struct solvent_velocity_tag : ion_quantity {
  static constexpr std::string_view name = "solvent_velocity";
  static constexpr dimension powers = dim::velocity;
  static constexpr std::string_view requirement = "have |u_x| + |u_y| + |u_z| of at most 1 cell a step";

  template <native_real Real>
  POLYLBM_HOST_DEVICE vec<double> read(const ion_cell<Real>& site) const {
    return site.fields.velocity ? load_vec<double, 3>(site.fields.velocity, site.at) : vec<double>{};
  }
  template <native_real Real>
  POLYLBM_HOST_DEVICE void write(const ion_cell<Real>& site, const vec<double>& value) const {
    store_vec(site.fields.velocity, site.at, value);
  }
  template <native_real Real>
  POLYLBM_HOST_DEVICE bool accepts(const ion_cell<Real>& /*site*/, const vec<double>& value) const {
    return std::abs(value[0]) + std::abs(value[1]) + std::abs(value[2]) <= 1;
  }
};

struct is_solid_tag : ion_quantity {
  static constexpr std::string_view name = "is_solid";
  static constexpr dimension powers = dim::none;

  template <native_real Real>
  POLYLBM_HOST_DEVICE double read(const ion_cell<Real>& site) const {
    return site.fields.standing.is_taken(site.at) ? 1 : 0;
  }
};

struct open_fraction_tag : ion_quantity {
  static constexpr std::string_view name = "open_fraction";
  static constexpr dimension powers = dim::none;

  template <native_real Real>
  POLYLBM_HOST_DEVICE double read(const ion_cell<Real>& site) const {
    if (site.fields.standing.closes(site.at, true)) return 0;
    return site.fields.room ? fraction_of(site.fields.room(site.at)) : 1;
  }
};

}  // namespace detail

// Quantities follow from the densities as they are now, so the fluxes are those that the next step will move.

/// Particles in each cell. It is 0 in the cells that are closed to the species, where writing has no effect.
constexpr detail::species_density_tag density_of(species which) { return {{{}, which}}; }

/// j_k, the amount that goes from the cell to the one `link_of(k)` away in a step, with noise and advection.
constexpr detail::link_fluxes_tag<> link_fluxes_of(species which) { return {{{{}, which}}}; }

/// The flux vector ½ Σ d_k (j_k(x) + j_k(x − d_k)).
constexpr detail::flux_vector_tag<> flux_of(species which) { return {{{{}, which}}}; }

/// Of the ions, the boundaries, the free bodies and the point charges, without what is induced on electrodes.
inline constexpr detail::charge_density_tag charge_density{};

/// φ, without the external field's part. It can be written only under `no_poisson`.
inline constexpr detail::potential_tag potential{};

/// E − ∇φ, the external field included.
inline constexpr detail::electric_field_tag electric_field{};

/// ε. Writing it needs `iterative_poisson`.
inline constexpr detail::permittivity_tag permittivity{};

/// The flow that carries the species. A coupled step overwrites it with the fluid's.
inline constexpr detail::solvent_velocity_tag solvent_velocity{};

/// 1 in a solid boundary or a wall of the coupled fluid, else 0.
inline constexpr detail::is_solid_tag is_solid{};

/// The part of a cell that solids, walls and free bodies leave to the ions.
inline constexpr detail::open_fraction_tag open_fraction{};

}  // namespace polylbm
