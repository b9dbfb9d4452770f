#pragma once

#include <polylbm/core/philox.hpp>
#include <polylbm/kernel/ions/solute.hpp>
#include <polylbm/kernel/sweep.hpp>
#include <polylbm/physics/ions/rate_law.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

// A species' step is: `diffusive_flux`, `advective_flux` and `fix_fluxes`, ghosts included; `friction`;
// `continuity`; `fix_densities`; `react`.

namespace polylbm {
namespace kernel {

template <detail::native_real Real>
struct reactant {
  field_view<Real> density{};
  double stoichiometry = 0;
  double order = 0;
};

}  // namespace kernel

namespace detail {

template <any_link_law Law>
struct write_diffusive : checked_solute<Law> {
  using Real = law_real<Law>;

  field_view<const Real, law_links<Law>> uniforms{};

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(cell at) const {
    store_vec(this->flux, at, generate<vec<Real, law_links<Law>>>([&](int k) {
                return this->link(at, k).diffusive([&] {
                  return uniforms ? centred(uniforms(at, k)) : this->view.draw(at, k, law_step<Law>(k));
                });
              }));
  }
};

template <any_link_law Law>
struct add_advective : checked_solute<Law> {
  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(cell at) const {
    store_vec(this->flux, at, generate<vec<law_real<Law>, law_links<Law>>>([&](int k) {
                return this->flux(at, k) + this->link(at, k).advective();
              }));
  }
};

template <any_link_law Law>
struct write_fixed : checked_solute<Law> {
  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    for (int k = 0; k < law_links<Law>; ++k) {
      if (const auto link = this->link(at, k); !link.open()) this->flux(at, k) = link.fixed();
    }
  }
};

template <any_link_law Law>
struct add_friction : checked_solute<Law> {
  field_view<law_real<Law>, 3> force;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (this->view.closed(at)) return;
    const auto push = [&](cell owner, int k) { return this->link(owner, k).push(); };
    const auto sums = sum_links<typename Law::links_type>(this->view.density.stored(), at, push);
    store_vec(force, at, load_vec<law_real<Law>, 3>(force, at) + sums.vector());
  }
};

template <any_link_law Law>
struct add_gain : checked_solute<Law> {
  field_view<law_real<Law>> density;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (!this->view.closed(at)) density(at) += this->stored_sums(at).gain.value;
  }
};

template <any_link_law Law>
struct flux_vector_view : checked_solute<Law> {
  using value_type = vec<double>;

  [[nodiscard]] POLYLBM_HOST_DEVICE box cells() const { return this->view.density.cells(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE box stored() const { return cells(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool counts(cell at) const { return !this->view.closed(at); }
  [[nodiscard]] POLYLBM_HOST_DEVICE value_type read(cell at) const {
    return convert<double>(this->stored_sums(at).vector());
  }
};

template <native_real Real>
struct hold_density {
  field_view<Real> density;
  field_view<const std::uint8_t> mask;
  field_view<const Real> held;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (mask(at) != 0) density(at) = held(at);
  }
};

template <native_real Real>
struct react_viewed {
  rate_law<Real> law;
  field_view<const std::uint8_t> mask;
  raw_view<Real, false> densities[most_reactants];

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (mask && mask(at) == 0) return;
    law([&](int k) { return densities[k](at); }, [&](int k, Real change) { densities[k](at) += change; });
  }
};

template <template <class> class Body, any_link_law Law, plain_data... Others>
auto link_sweep(const checked_solute<Law>& checked, const Others&... others) {
  return cell_sweep(checked.view.density.cells(), checked.view.density.stored(), Body<Law>{checked, others...});
}

/// For a body that needs all links of a cell, which a ghost does not have.
template <template <class> class Body, any_link_law Law, plain_data... Others>
auto balance_sweep(const checked_solute<Law>& checked, const Others&... others) {
  return cell_sweep(checked.view.density.cells(), checked.view.density.cells(), Body<Law>{checked, others...});
}

}  // namespace detail

namespace kernel {

/// Writes diffusion, migration and noise into the flux.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto diffusive_flux(const solute<Links, Real, Scheme>& given) {
  return detail::link_sweep<detail::write_diffusive>(detail::check_solute(given));
}

/// The same with noise from the caller's numbers, one for each link, uniform on (0, 1).
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto diffusive_flux_with_noise(
    solute<Links, Real, Scheme> given,
    const std::type_identity_t<field_view<const Real, links<Links>>>& uniforms) {
  given.noise = true;
  detail::require_view("uniforms", uniforms, given.density.stored());
  return detail::link_sweep<detail::write_diffusive>(detail::check_solute(given), uniforms);
}

/// Adds what the velocity carries to the flux.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto advective_flux(const solute<Links, Real, Scheme>& given) {
  detail::require_view("velocity", given.velocity, given.density.stored());
  return detail::link_sweep<detail::add_advective>(detail::check_solute(given));
}

/// Replaces the flux on each link that touches a cell of `flux_mask`.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto fix_fluxes(const solute<Links, Real, Scheme>& given) {
  detail::require_view("flux_mask", given.flux_mask, given.density.stored());
  return detail::link_sweep<detail::write_fixed>(detail::check_solute(given));
}

/// Adds the friction force. It comes from the density and not from the flux, which holds noise and advection.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto friction(const solute<Links, Real, Scheme>& given,
                            const std::type_identity_t<field_view<Real, 3>>& force) {
  detail::require_given<Real>("kT", given.kT, "for a friction force");
  detail::require_view("force", force, given.density.cells());
  return detail::balance_sweep<detail::add_friction>(detail::check_solute(given, false), force);
}

/// Adds to the density what the flux brings, outside the flux boundaries. It needs the flux in the ghosts.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto continuity(const solute<Links, Real, Scheme>& given) {
  return detail::balance_sweep<detail::add_gain>(detail::check_solute(given), given.density);
}

/// Copies `held` into the density where the mask is not 0.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto fix_densities(const solute<Links, Real, Scheme>& given,
                                 const field_view<const std::uint8_t>& mask,
                                 const std::type_identity_t<field_view<const Real>>& held) {
  const box& cells = given.density.cells();
  detail::require_view("density", given.density, cells);
  detail::require_view("mask", mask, cells);
  detail::require_view("held density", held, cells);
  const box stored =
      detail::intersection(given.density.stored(), detail::intersection(mask.stored(), held.stored()));
  return detail::cell_sweep(cells, stored, detail::hold_density<Real>{given.density, mask, held});
}

/// One step of a `reaction`, everywhere or where the mask is not 0.
template <detail::native_real Real>
[[nodiscard]] auto react(double rate, const std::vector<reactant<Real>>& reactants,
                         const field_view<const std::uint8_t>& mask = {}) {
  detail::react_viewed<Real> body{detail::checked_rate_law<Real>(rate, reactants), mask, {}};
  const box& cells = reactants[0].density.cells();
  if (mask) detail::require_view("mask", mask, cells);
  box stored = mask ? mask.stored() : reactants[0].density.stored();
  for (int k = 0; k < body.law.count; ++k) {
    detail::require_view("reactant", reactants[k].density, cells);
    stored = detail::intersection(stored, reactants[k].density.stored());
    body.densities[k] = detail::unchecked<false>(reactants[k].density);
  }
  return detail::cell_sweep(cells, stored, body);
}

/// The flux vector of the stored flux, for `get`, `sum` and `profile`.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme>
[[nodiscard]] auto flux_vector(const solute<Links, Real, Scheme>& given) {
  return detail::flux_vector_view<detail::link_law<Links, Real, Scheme>>{detail::check_solute(given)};
}

}  // namespace kernel
}  // namespace polylbm
