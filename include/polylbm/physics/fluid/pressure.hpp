#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/collision/relax.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/collision/thermal.hpp>

#include <concepts>

namespace polylbm::detail {

/// The rates at which a collision relaxes the traceless stress and its trace.
struct stress_rates {
  double shear = 1;
  double bulk = 1;
};

/// The physical momentum flux ρ/3 + ρuu + (1 − ω/2) Π^neq, with the bulk rate for the trace. The factor makes
/// it the mean of the stress before and after the collision (Dünweg and Ladd, 2009).
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE tensor<Real> momentum_flux(const cell_state<Real>& state, stress_rates rates) {
  const tensor<Real> viscous = scale_stress<S, Real>(state.stress, 1 - 0.5 * rates.shear, 1 - 0.5 * rates.bulk);
  return plus_isotropic<S>(symmetric_product(state.velocity, 0.5 * state.momentum) + viscous,
                           state.density / 3);
}

template <std::floating_point Real, rate_collision<Real> Collision>
POLYLBM_HOST_DEVICE stress_rates stress_rates_of(const Collision& collision, const cell_state<Real>& state) {
  const four_rates<Real> rates = all_four(collision.rates(state));
  return {rates.shear, rates.bulk};
}

/// A user's rates may depend on anything in the cell. The shipped ones depend on the viscosity alone.
template <class C, class Real>
concept rates_vary = rate_collision<C, Real> && !shipped_collision<constants_of<C>>;

/// The rates of all cells, unless they vary. A collision of the general form is taken to relax at ω(ν).
template <std::floating_point Real, kernel_value Collision>
stress_rates uniform_stress_rates([[maybe_unused]] const Collision& collision, double viscosity) {
  if constexpr (shipped_collision<constants_of<Collision>>) {
    cell_state<Real> any_cell{};
    any_cell.viscosity = static_cast<Real>(viscosity);
    return stress_rates_of(collision, any_cell);
  } else {
    const auto rate = static_cast<Real>(rate_for(viscosity));
    return {rate, rate};
  }
}

}  // namespace polylbm::detail
