#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>

namespace polylbm::detail {

/// The stress with its traceless part scaled by `shear` and its trace by `bulk`.
template <stencil S, real_or_pack Real>
POLYLBM_HOST_DEVICE tensor<Real> scale_stress(const tensor<Real>& stress, Real shear, Real bulk) {
  return plus_isotropic<S>(shear * stress, (bulk - shear) * Real(1.0 / dimensions<S>) * trace(stress));
}

/// What a collision adds to the populations, apart from −ω f: the equilibrium times the rates, and the force
/// (Guo, Zheng and Shi, 2002). Four rates need no transform to modes: all even modes relax at the ghosts' rate,
/// and the stress gets the rest.
template <stencil S, real_or_pack Real, rates_in<Real> Rates>
POLYLBM_HOST_DEVICE expansion<S, Real> gain(const cell_state<Real>& state, Rates chosen) {
  const four_rates<Real> rates = all_four(chosen);
  const vec<Real>& momentum = state.momentum;
  const Real half_even = rates.even / 2;
  expansion<S, Real> terms{
      .zeroth = rates.even * state.excess_density,
      .first = rates.odd * momentum + (1 - rates.odd / 2) * state.force,
      .second = symmetric_product(state.velocity, half_even * momentum + (1 - half_even) * state.force),
      .squares = elementwise_product(state.velocity, rates.even * momentum)};
  if constexpr (std::same_as<Rates, four_rates<Real>>) {
    terms.second =
        terms.second + scale_stress<S>(state.stress, rates.even - rates.shear, rates.even - rates.bulk);
  }
  return terms;
}

/// Relaxes the even and the odd part of each pair of directions.
///
/// The rest population closes the balance of mass, and the pairs along the axes close that of momentum.
/// Otherwise the rounding of the weights would act as a small source, of the same sign in every step.
template <stencil S, real_or_pack Real, rates_in<Real> Rates, class Noise = no_noise>
POLYLBM_HOST_DEVICE void relax(distribution<S, Real>& f, const cell_state<Real>& state, Rates chosen,
                               const Noise& noise = {}) {
  const four_rates<Real> rates = all_four(chosen);
  const expansion<S, Real> target = gain<S>(state, chosen);
  sparse_sum<Real> half_mass_moved;
  sparse_sum<Real> half_momentum_owed[3] = {{state.force[0] / 2}, {state.force[1] / 2}, {state.force[2] / 2}};

  unrolled<pairs<S>>([&](int k) {
    const int pair = pairs<S> - 1 - k;  // the pairs along the axes come last
    const int i = leader_of<S>(pair);
    const int back = opposite_of<S>(i);
    Real even = target.even(i) - rates.even / 2 * (f[i] + f[back]);
    Real odd = target.odd(i) - rates.odd / 2 * (f[i] - f[back]);
    noise.add_to(even, odd, i);
    if (pair < dimensions<S>) odd = half_momentum_owed[pair].value;
    const cell c = velocity_of<S>(i);
    half_momentum_owed[0].add(-c.x, odd);
    half_momentum_owed[1].add(-c.y, odd);
    half_momentum_owed[2].add(-c.z, odd);
    half_mass_moved.add(1, even);
    f[i] += even + odd;
    f[back] += even - odd;
  });
  f[rest_direction<S>] -= 2 * half_mass_moved.value;
}

/// One collision of one cell, for a policy of either form. `draw(k)` is the random number of mode k.
template <stencil S, real_or_pack Real, collision_for<S, Real> Collision, std::invocable<int> Draw>
POLYLBM_HOST_DEVICE void collide_cell(const Collision& collision, const cell_state<Real>& state,
                                      distribution<S, Real>& deviations, [[maybe_unused]] Real kT,
                                      [[maybe_unused]] Draw draw) {
  if constexpr (is_thermal<Collision>) {
    const auto rates = collision.rates(state);
    relax(deviations, state, rates, mode_noise<S, Real>(state.density * kT, all_four(rates), draw));
  } else if constexpr (rate_collision<Collision, Real>) {
    relax(deviations, state, collision.rates(state));
  } else if constexpr (requires { requires Collision::on_deviations; }) {
    collision.collide(state, deviations);
  } else {
    distribution<S, Real> whole = plus_resting(deviations, state.reference_density);
    collision.collide(state, whole);
    deviations = plus_resting(whole, -state.reference_density);
  }
}

}  // namespace polylbm::detail
