#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/ek/options.hpp>
#include <polylbm/ek/species/view.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/kernel/sweep.hpp>

#include <cstdint>

namespace polylbm {
namespace kernel {

/// One species in the caller's arrays. Neighbours are ghosts, or wrap along an axis that has none. The other
/// views may be left out until a sweep needs them, and must hold all that `density` does, ghosts included.
template <link_stencil Links, detail::native_real Real, flux_scheme_for<Real> Scheme = central>
struct solute {
  static_assert(
      !detail::is_second_order<Scheme>,
      "polylbm::kernel::solute: second_order reads two cells away, which the links of a ghost cannot; "
      "use an electrolyte");

  field_view<Real> density{};
  field_view<Real, links<Links>> flux{};  ///< j_k goes from a cell to the one `link_of(k)` away
  double diffusion = 0;
  double valency = 0;
  double kT = 0;
  vector3 external_field{};
  field_view<const Real> potential{};
  field_view<const Real, 3> velocity{};
  field_view<const std::uint8_t> flux_mask{};  ///< not 0 in the cells of flux boundaries
  field_view<const Real, 3> fixed_flux{};      ///< in those cells; without it there is no flux
  bool noise = false;
  std::uint64_t seed = 0;
  std::uint64_t step = 0;  ///< noise needs a new one each time
  int species_number = 0;  ///< from 0; it keys the noise too
  box domain{};            ///< the whole periodic box, which keys the noise; by default the density's cells
  Scheme scheme{};
};

}  // namespace kernel

namespace detail {

template <any_link_law Law>
struct checked_solute {
  Law law;
  species_view<law_real<Law>> view;
  field_view<law_real<Law>, law_links<Law>> flux;

  [[nodiscard]] POLYLBM_HOST_DEVICE species_link<Law> link(cell owner, int k) const {
    return {law, view, owner, k};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE link_sums<law_real<Law>> stored_sums(cell at) const {
    return sum_links<typename Law::links_type>(view.density.stored(), at,
                                               [&](cell owner, int k) { return flux(owner, k); });
  }
};

template <link_stencil Links, native_real Real, flux_scheme_for<Real> Scheme>
checked_solute<link_law<Links, Real, Scheme>> check_solute(const kernel::solute<Links, Real, Scheme>& given,
                                                           bool needs_flux = true) {
  const box& stored = given.density.stored();
  require_view("density", given.density, stored);
  if (needs_flux) require_view("flux", given.flux, stored);
  if (given.potential) require_view("potential", given.potential, stored);
  if (given.velocity) require_view("velocity", given.velocity, stored);
  if (given.flux_mask) require_view("flux_mask", given.flux_mask, stored);
  if (given.fixed_flux) require_view("fixed_flux", given.fixed_flux, stored);
  require_finite<Real>("external_field", given.external_field);
  if (given.kT != 0) require_positive<Real>("kT", given.kT);
  const species_options options{.diffusion = given.diffusion, .valency = given.valency, .noise = given.noise};
  require_species<Real>(limits_of<Links>, "the solute", options, given.kT);
  const link_noise noise{link_noise::key_of(given.seed, given.species_number), given.step,
                         given.domain.empty() ? given.density.cells() : given.domain};
  return {{given.scheme, convert<Real>(given.external_field)},
          {given.density, given.potential, given.velocity, given.flux_mask, given.fixed_flux,
           mobility_of<Real>(options, given.kT), noise},
          given.flux};
}

}  // namespace detail
}  // namespace polylbm
