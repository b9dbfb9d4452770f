#pragma once

#include <ostream>
#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/physics/ions/flux_schemes.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/poisson/iterative.hpp>
#include <polylbm/ek/poisson/policy.hpp>
#include <polylbm/ek/species/reactions.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/stencil/links.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace polylbm {

/// What an electrolyte is made from, in lattice units, with charge in units of the elementary one.
template <std::semiregular Scheme, std::semiregular Poisson>
struct electrolyte_options {
  extents cells{};
  double kT = 0;            ///< needed for charged species, and to push a fluid
  double permittivity = 0;  ///< needed once a solver has charges; the Bjerrum length is 1/(4π ε kT)
  vector3 external_field{};
  std::uint64_t seed = 0;
  Scheme scheme{};    ///< the policy's own constants
  Poisson poisson{};  ///< likewise
};

namespace detail {

/// Checks an electrolyte's policies. A shipped one stands in for a broken one, so that its message is the only
/// error.
template <class L, class P, class S, class Solver, class B>
struct checked_ion_policies {
  static_assert(link_stencil<L>,
                "polylbm::electrolyte: the links must be those of polylbm::d3q7, d3q19 or d3q27");
  static_assert(precision<P>,
                "polylbm::electrolyte: the precision must be float, double, or one that a fluid takes");
  static_assert(
      backend<B>,
      "polylbm::electrolyte: the backend must be polylbm::cpu, or polylbm::gpu in a file that nvcc compiles");

  using links_type = std::conditional_t<link_stencil<L>, L, d3q7>;
  /// Densities are not deviations, so they are stored as they are computed.
  using precision_type = compute_t<std::conditional_t<precision<P>, P, float>>;
  using backend_type = std::conditional_t<backend<B>, B, cpu>;

  static constexpr bool fluxes = flux_scheme_for<S, precision_type>;
  static_assert(fluxes,
                "polylbm::electrolyte: the scheme must be a plain value with a const `flux(Real from, Real to, "
                "Real drop)` that returns Real; polylbm::central is a model");
  static constexpr bool solves = poisson_for<Solver, precision_type, backend_type>;
  static_assert(solves,
                "polylbm::electrolyte: the solver must be no_poisson, or have a const `solver(backend, "
                "poisson_problem<Real>)` whose result has `solve(problem)`; it comes before the backend");

  using scheme_type = std::conditional_t<fluxes, S, central>;
  using poisson_type = std::conditional_t<solves, Solver, no_poisson>;
};

inline void refuse_if_any(const std::string& complaint) {
  if (!complaint.empty()) fail(complaint);
}

template <native_real Real>
void require_given(std::string_view name, double value, std::string_view purpose) {
  if (!(value > 0)) fail(name, " is ", value, "; it must be greater than 0 ", purpose);
  require_positive<Real>(name, value);
}

template <native_real Real, std::semiregular Scheme, std::semiregular Poisson>
void require_options(const electrolyte_options<Scheme, Poisson>& options) {
  require_cells(options.cells);
  if (options.kT != 0) require_positive<Real>("kT", options.kT);
  if (options.permittivity != 0) require_positive<Real>("permittivity", options.permittivity);
  require_finite<Real>("external_field", options.external_field);
  detail::validate(options.scheme);
  detail::validate(options.poisson);
}

/// Checks the options, and that all ranks have the same.
template <link_stencil Links, native_real Real, backend Backend, std::semiregular Scheme,
          std::semiregular Poisson>
domain checked_domain(const electrolyte_options<Scheme, Poisson>& options, const communicator& among) {
  const printed_by goal([&](std::ostream& out) {
    if constexpr (std::same_as<Poisson, iterative_poisson>)
      out << ", tolerance " << options.poisson.tolerance.value_or(0) << ", most_iterations "
          << options.poisson.most_iterations;
  });
  domain::ranks_of(among).require_same("an electrolyte of cells ", options.cells, ", kT ", options.kT,
                                       ", permittivity ", options.permittivity, ", external_field ",
                                       options.external_field, ", seed ", options.seed, goal,
                                       label_of_policies<Links, Real, Scheme, Poisson>());
  if (among.size() > 1 && !std::same_as<Poisson, no_poisson> && !poisson_on_ranks<Poisson, Real, Backend>)
    fail("a Poisson policy of one's own runs on one rank only; use iterative_poisson or fft_poisson");
  require_options<Real>(options);
  return {options.cells, among};
}

inline std::string label_of(const species_options& given) { return text("species '", given.name, "'"); }

inline auto label_of_species(const species_options& given) {
  return printed_by([&](std::ostream& out) {
    out << label_of(given) << " of diffusion " << given.diffusion << ", valency " << given.valency
        << ", density " << given.density << ", switches " << given.advection << given.friction << given.noise
        << given.blocked_by_walls;
  });
}

inline auto label_of_reaction(const reaction& given) {
  return printed_by([&](std::ostream& out) {
    out << "of rate " << given.rate;
    for (const reactant& each : given.reactants)
      out << ", species " << each.of.id << " times " << each.stoichiometry << " at order " << each.order;
  });
}

/// `name` stands for the species in messages.
template <link_stencil Links, native_real Real>
void require_species(std::string_view name, const species_options& given, double kT) {
  require_non_negative(text("the diffusion constant of ", name), given.diffusion);
  refuse_if_any(diffusion_beyond_limit<Links>(name, given.diffusion));
  require_non_negative(text("the density of ", name), given.density);
  require_finite<Real>(text("the density of ", name), given.density);
  require_finite<Real>(text("the valency of ", name), given.valency);
  if (given.valency == 0) return;
  require_given<Real>("kT", kT, text("since ", name, " is charged"));
  require_finite<Real>(text("the valency over kT of ", name), given.valency / kT);
}

}  // namespace detail
}  // namespace polylbm
