#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/plain_data.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>

namespace polylbm {

/// One rate for all even modes, which sets the viscosity, and one for all odd modes.
template <real_or_pack Real>
struct two_rates {
  Real even;
  Real odd;
};

/// Rates of the traceless stress, of its trace, and of the odd and even ghost modes.
template <real_or_pack Real>
struct four_rates {
  Real shear;
  Real bulk;
  Real odd;
  Real even;
};

/// The rate ω = 2/(6ν + 1) that gives a kinematic viscosity ν.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr Real rate_for(Real viscosity) {
  return 2 / (6 * viscosity + 1);
}

namespace detail {

template <class Rates, class Real>
concept rates_in =
    std::same_as<Rates, Real> || std::same_as<Rates, two_rates<Real>> || std::same_as<Rates, four_rates<Real>>;

template <class C>
concept kernel_value = plain_data<C> && std::default_initializable<C>;

}  // namespace detail

/// The usual form of a collision: `rates(cell)` returns one rate, `two_rates` or `four_rates`, in the cell's
/// own precision. The library does the equilibrium, the relaxation and the forcing.
template <class C, class Real>
concept rate_collision = detail::kernel_value<C> && requires(const C& policy, const cell_state<Real>& state) {
  { policy.rates(state) } -> detail::rates_in<Real>;
};

/// The general form: `collide(cell, f)` updates the whole populations `f` itself, the force included. With
/// `static constexpr bool on_deviations = true` it gets f_i − w_i ρ₀ instead, which keeps more digits in float.
template <class C, class S, class Real>
concept general_collision =
    detail::kernel_value<C> && requires(const C& policy, const cell_state<Real>& state,
                                        distribution<S, Real>& f) { policy.collide(state, f); };

/// A collision in either form. If it has a member `validate()`, that is called on the host before it is used.
template <class C, class S, class Real>
concept collision_for = rate_collision<C, Real> || general_collision<C, S, Real>;

namespace detail {

template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr four_rates<Real> all_four(Real rate) {
  return {rate, rate, rate, rate};
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr four_rates<Real> all_four(two_rates<Real> rates) {
  return {rates.even, rates.even, rates.odd, rates.even};
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr four_rates<Real> all_four(four_rates<Real> rates) {
  return rates;
}

}  // namespace detail
}  // namespace polylbm
