#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/select.hpp>

#include <cmath>
#include <concepts>
#include <iterator>
#include <vector>

namespace polylbm::detail {

/// A reaction reaches a kernel as an argument, so its size is bounded.
inline constexpr int most_reactants = 16;

/// One explicit step of a reaction in one cell, by the law of mass action: R = rate·Π n^order, and each n gains
/// its stoichiometry times R.
template <native_real Real>
struct rate_law {
  Real rate = 0;
  int count = 0;
  Real stoichiometry[most_reactants]{};
  Real order[most_reactants]{};

  /// Reads every `density(k)` before it calls any `add(k, change)`. Both are amounts in the cell's open
  /// `fraction`.
  template <std::invocable<int> Density, std::invocable<int, Real> Add>
  POLYLBM_HOST_DEVICE void operator()(Density density, Add add, Real fraction = 1) const {
    Real events = rate;
    for (int k = 0; k < count; ++k) events *= power(density(k), order[k]);
    if (fraction != 1) events = in_cut_cell(events, density, fraction);
    for (int k = 0; k < count; ++k) add(k, stoichiometry[k] * events);
  }

 private:
  /// φ Π (n/φ)^order is φ^(1 − Σ order) Π n^order. What a body has yet to push out of a small cell would react
  /// faster than a step can follow, so such a cell loses at most half of a species.
  template <std::invocable<int> Density>
  [[nodiscard]] POLYLBM_HOST_DEVICE Real in_cut_cell(Real events, Density density, Real fraction) const {
    Real exponent = 1;
    for (int k = 0; k < count; ++k) exponent -= order[k];
    if (exponent >= 0) return events * power(fraction, exponent);
    if (fraction == 0) return 0;
    events *= power(fraction, exponent);
    for (int k = 0; k < count; ++k) {
      if (stoichiometry[k] < 0) events = math::min(events, density(k) / (-2 * stoichiometry[k]));
    }
    return positive_part(events);
  }

  /// Noise can make a density negative, which has no fractional power.
  POLYLBM_HOST_DEVICE static Real power(Real density, Real exponent) {
    if (exponent == 0) return 1;
    if (exponent == 1) return density;
    if (exponent == 2) return density * density;
    return std::pow(exponent == std::floor(exponent) ? density : positive_part(density), exponent);
  }
};

template <class Term>
concept reaction_term = requires(const Term& term) {
  { term.stoichiometry } -> std::convertible_to<double>;
  { term.order } -> std::convertible_to<double>;
};

template <native_real Real, reaction_term Term>
rate_law<Real> checked_rate_law(double rate, const std::vector<Term>& terms) {
  require_non_negative("the reaction's rate", rate);
  require_finite<Real>("the reaction's rate", rate);
  if (terms.empty() || std::ssize(terms) > most_reactants)
    fail("the reaction has ", terms.size(), " reactants; it must have from 1 to ", most_reactants);
  rate_law<Real> law{static_cast<Real>(rate)};
  for (const Term& each : terms) {
    require_finite<Real>("a reactant's stoichiometry", each.stoichiometry);
    require_finite<Real>("a reactant's order", each.order);
    law.stoichiometry[law.count] = static_cast<Real>(each.stoichiometry);
    law.order[law.count++] = static_cast<Real>(each.order);
  }
  return law;
}

}  // namespace polylbm::detail
