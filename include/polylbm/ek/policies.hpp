#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/ek/options.hpp>
#include <polylbm/ek/poisson/policy.hpp>
#include <polylbm/ek/quantities/tags.hpp>
#include <polylbm/ek/quantities/view.hpp>
#include <polylbm/physics/ions/flux_schemes.hpp>
#include <polylbm/stencil/links.hpp>

#include <any>
#include <concepts>
#include <type_traits>

namespace polylbm::detail {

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

/// Gives the fluxes the electrolyte's links and scheme.
template <link_stencil Links, native_real Real, flux_scheme_for<Real> Scheme>
struct bind_law {
  template <class Solution, std::derived_from<ion_quantity> Q>
  static auto bind(const Solution& core, Q which) {
    const solution_options& options = core.options();
    return under_law(which, link_law<Links, Real, Scheme>{std::any_cast<constants_of<Scheme>>(options.scheme),
                                                          convert<Real>(options.external_field)});
  }
};

}  // namespace polylbm::detail
