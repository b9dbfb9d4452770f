#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/stencil/modes.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <string_view>

namespace polylbm {

/// Adds thermal noise at the fluid's kT to every relaxing mode of a collision in rate form, in balance with
/// that mode's rate. The fluid's `collision` option holds the constants of `Collision` itself.
template <detail::kernel_value Collision>
struct thermal : Collision {};

namespace detail {

template <class C>
struct adaptor<thermal<C>> {
  using inner = C;
  static constexpr std::string_view prefix = "thermal_";
};

template <class C>
concept is_thermal = std::same_as<C, thermal<typename adaptor<C>::inner>>;

/// Whether an adaptor hides a `thermal` within it, whose noise would be lost.
template <class C>
inline constexpr bool hides_noise = false;

template <is_adaptor C>
inline constexpr bool hides_noise<C> =
    is_thermal<typename adaptor<C>::inner> || hides_noise<typename adaptor<C>::inner>;

/// An adaptor needs rates to work on, and `thermal` must be the outermost.
template <class C, class Real>
concept adaptors_fit = !is_adaptor<C> || (rate_collision<C, Real> && !hides_noise<C>);

struct no_noise {
  template <real_or_pack Real>
  POLYLBM_HOST_DEVICE void add_to(Real& /*even*/, Real& /*odd*/, int /*i*/) const {}
};

/// Mode k gets sqrt(3 kT ρ ω_k (2 − ω_k)) times a number of unit variance (Dünweg, Schiller and Ladd, 2007).
template <stencil S, real_or_pack Real>
class mode_noise {
 public:
  template <std::invocable<int> Draw>
  POLYLBM_HOST_DEVICE mode_noise(Real density_times_kT, const four_rates<Real>& rates, Draw draw) {
    // The compiler can see that an absolute value sets no errno, so the root does not stop the vectoriser.
    const auto root = [](Real square) { return math::sqrt(math::abs(square)); };
    const auto amplitude = [&](Real rate) { return root(3 * density_times_kT) * root(rate * (2 - rate)); };
    const Real by_group[] = {0, amplitude(rates.shear), amplitude(rates.bulk), amplitude(rates.odd),
                             amplitude(rates.even)};
    unrolled<relaxing_modes<S>>(
        [&](int k) { kicks_[k] = by_group[static_cast<int>(table().group[k])] * draw(k); });
  }

  /// Adds the even and the odd part of direction i's share.
  POLYLBM_HOST_DEVICE void add_to(Real& even, Real& odd, int i) const {
    sparse_sum<Real> parts[2] = {{even}, {odd}};
    unrolled<relaxing_modes<S>>([&](int k) {
      parts[table().group[k] == mode_group::odd ? 1 : 0].add(table().weighted[k][i], kicks_[k]);
    });
    even = parts[0].value;
    odd = parts[1].value;
  }

 private:
  POLYLBM_HOST_DEVICE static const mode_table<S>& table() { return constants<mode_table<S>>(); }

  vec<Real, relaxing_modes<S>> kicks_{};
};

}  // namespace detail
}  // namespace polylbm
