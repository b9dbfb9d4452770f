#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/collision/ghost_free.hpp>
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

/// The part of a population that it shares with its opposite, and the part that changes sign.
template <real_or_pack Real>
struct pair_parts {
  Real even;
  Real odd;
};

/// Takes the `parts(i, opposite)` of each pair of directions, adds their noise, and calls `put(pair, parts)`.
///
/// The pairs along the axes are made to close the balance of momentum, so that all carry `momentum` together.
/// The mass that they carry is returned, for the rest population to close its balance. Otherwise the rounding
/// of the weights would act as a small source, of the same sign in every step.
template <stencil S, real_or_pack Real, class Noise, std::invocable<int, int> Parts,
          std::invocable<int, pair_parts<Real>> Put>
POLYLBM_HOST_DEVICE Real hand_out(const vec<Real>& momentum, const Noise& noise, Parts parts, Put put) {
  sparse_sum<Real> half_mass;
  sparse_sum<Real> half_momentum_owed[3] = {{momentum[0] / 2}, {momentum[1] / 2}, {momentum[2] / 2}};

  unrolled<pairs<S>>([&](int k) {
    const int pair = pairs<S> - 1 - k;  // the pairs along the axes come last
    const int i = leader_of<S>(pair);
    pair_parts<Real> share = parts(i, opposite_of<S>(i));
    noise.add_to(share.even, share.odd, i);
    if (pair < dimensions<S>) share.odd = half_momentum_owed[pair].value;
    const cell c = velocity_of<S>(i);
    half_momentum_owed[0].add(-c.x, share.odd);
    half_momentum_owed[1].add(-c.y, share.odd);
    half_momentum_owed[2].add(-c.z, share.odd);
    half_mass.add(1, share.even);
    put(pair, share);
  });
  return 2 * half_mass.value;
}

/// Relaxes the even and the odd part of each pair of directions.
template <stencil S, real_or_pack Real, rates_in<Real> Rates, class Noise>
POLYLBM_HOST_DEVICE void relax(distribution<S, Real>& f, const cell_state<Real>& state, Rates chosen,
                               const Noise& noise) {
  const four_rates<Real> rates = all_four(chosen);
  const expansion<S, Real> target = gain<S>(state, chosen);
  f[rest_direction<S>] -= hand_out<S>(
      state.force, noise,
      [&](int i, int back) POLYLBM_CELL_CODE {
        return pair_parts<Real>{target.even(i) - rates.even / 2 * (f[i] + f[back]),
                                target.odd(i) - rates.odd / 2 * (f[i] - f[back])};
      },
      [&](int pair, const pair_parts<Real>& change) {
        f[leader_of<S>(pair)] += change.even + change.odd;
        f[opposite_of<S>(leader_of<S>(pair))] += change.even - change.odd;
      });
}

/// The same where the ghosts' rates are 1. Nothing of the old populations is left then, so their moments
/// suffice.
template <stencil S, real_or_pack Real, class Noise>
POLYLBM_HOST_DEVICE distribution<S, Real> relaxed(const moments<S, Real>& before, const cell_state<Real>& state,
                                                  const four_rates<Real>& rates, const Noise& noise) {
  const expansion<S, Real> target = gain<S>(state, rates);
  distribution<S, Real> f;
  const Real moving = hand_out<S>(
      first_moment(before), noise,
      [&](int i, int /*back*/) POLYLBM_CELL_CODE {
        return pair_parts<Real>{target.even(i), target.odd(i)};
      },
      [&](int pair, const pair_parts<Real>& share) {
        // Added to the momentum itself, a steady force would be rounded the same way in every cell and step.
        const bool pushed = pair < dimensions<S>;
        const int i = leader_of<S>(pair);
        f[i] = (pushed ? share.even + state.force[pair] / 2 : share.even) + share.odd;
        f[opposite_of<S>(i)] = (pushed ? share.even - state.force[pair] / 2 : share.even) - share.odd;
      });
  f[rest_direction<S>] = zeroth_moment(before) - moving;
  return f;
}

/// `draw(k)` is the random number of mode k.
template <stencil S, kernel_value Collision, real_or_pack Real, std::invocable<int> Draw>
POLYLBM_HOST_DEVICE auto noise_of([[maybe_unused]] const cell_state<Real>& state,
                                  [[maybe_unused]] const four_rates<Real>& rates, [[maybe_unused]] Real kT,
                                  [[maybe_unused]] Draw draw) {
  if constexpr (is_thermal<Collision>) {
    return mode_noise<S, Real>(state.density * kT, rates, draw);
  } else {
    return no_noise{};
  }
}

/// One collision of one cell, for a policy of either form.
template <stencil S, real_or_pack Real, collision_for<S, Real> Collision, std::invocable<int> Draw>
POLYLBM_HOST_DEVICE void collide_cell(const Collision& collision, const cell_state<Real>& state,
                                      distribution<S, Real>& deviations, [[maybe_unused]] Real kT,
                                      [[maybe_unused]] Draw draw) {
  if constexpr (rate_collision<Collision, Real>) {
    const auto rates = collision.rates(state);
    relax(deviations, state, rates, noise_of<S, Collision>(state, all_four(rates), kT, draw));
  } else if constexpr (requires { requires Collision::on_deviations; }) {
    collision.collide(state, deviations);
  } else {
    distribution<S, Real> whole = plus_resting(deviations, state.reference_density);
    collision.collide(state, whole);
    deviations = plus_resting(whole, -state.reference_density);
  }
}

/// What a cell sends, from its moments alone.
template <stencil S, real_or_pack Real, erases_ghosts Collision, std::invocable<int> Draw>
POLYLBM_HOST_DEVICE distribution<S, Real> collide_moments(const Collision& collision,
                                                          const cell_state<Real>& state,
                                                          const moments<S, Real>& before, Real kT, Draw draw) {
  const four_rates<Real> rates = collision.rates(state);
  return relaxed(before, state, rates, noise_of<S, Collision>(state, rates, kT, draw));
}

}  // namespace polylbm::detail
