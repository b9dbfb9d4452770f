#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/select.hpp>
#include <polylbm/core/unrolled.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>

namespace polylbm {

/// Diffusion and migration over one link, for D = 1 and a link weight of 1: `flux(from, to, drop)` is the
/// amount that moves from the first density to the second, where `drop` is ψ = z (Δφ + E·d)/kT, the energy that
/// an ion loses on the way. Swapping the ends and the sign of ψ must change the sign of the flux.
template <class Scheme, class Real>
concept flux_scheme_for = std::is_trivially_copyable_v<Scheme> && std::default_initializable<Scheme> &&
                          requires(const Scheme& scheme, Real value) {
                            { scheme.flux(value, value, value) } -> std::same_as<Real>;
                          };

/// n − n′ + ψ (n + n′)/2, as in ESPResSo. Densities stay positive only while |ψ| ≤ 2 on every link.
struct central {
  static constexpr std::string_view name = "central";

  template <real_or_pack Real>
  POLYLBM_HOST_DEVICE Real flux(Real from, Real to, Real drop) const {
    return (from - to) + drop * (from / 2 + to / 2);
  }
};

namespace detail {

/// x/(eˣ − 1) for x ≥ 0, from sums and products alone, so that it vectorises and has no hole at 0. With
/// g(x) = (eˣ − 1)/x, a series gives g(x/32), and g(2y) = g(y)(1 + y g(y)/2) doubles it five times.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real bernoulli(Real x) {
  constexpr int degree = sizeof(scalar_of<Real>) == 4 ? 5 : 11;
  constexpr int doublings = 5;
  Real y = x * static_cast<Real>(1.0 / (1U << doublings));
  Real g = 1;
  unrolled<degree>([&](int k) { g = 1 + g * (y * static_cast<Real>(1.0 / (degree + 1 - k))); });
  unrolled<doublings>([&](int /*k*/) {
    g *= 1 + Real{0.5} * y * g;
    y *= 2;
  });
  return 1 / g;
}

}  // namespace detail

/// B(−ψ) n − B(ψ) n′ with B(x) = x/(eˣ − 1) (Scharfetter and Gummel, 1969). Boltzmann's distribution is at rest
/// in any potential, so prefer it where the potential changes by kT/z or more from cell to cell.
struct scharfetter_gummel {
  static constexpr std::string_view name = "scharfetter_gummel";

  /// B(−ψ) = B(ψ) + ψ, so the flux is B(|ψ|)(n − n′) plus ψ times the density upstream.
  template <real_or_pack Real>
  POLYLBM_HOST_DEVICE Real flux(Real from, Real to, Real drop) const {
    return detail::bernoulli(math::abs(drop)) * (from - to) +
           (detail::positive_part(drop) * from - detail::positive_part(-drop) * to);
  }
};

template <>
inline constexpr bool detail::ships_with_packs<central> = true;
template <>
inline constexpr bool detail::ships_with_packs<scharfetter_gummel> = true;

}  // namespace polylbm
