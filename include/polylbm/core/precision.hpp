#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/pack.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace polylbm {
namespace detail {

template <class Real>
concept native_real = std::same_as<Real, float> || std::same_as<Real, double>;

template <real_or_pack Real>
using bits_of =
    lanes_like<Real, std::conditional_t<sizeof(scalar_of<Real>) == 4, std::uint32_t, std::uint64_t>>;

/// What a stored number can hold.
struct number_format {
  double spacing;  ///< between 1 and the next number
  double finest;   ///< the spacing near 0
  double largest;
};

template <native_real Real>
inline constexpr number_format format_of_real{std::numeric_limits<Real>::epsilon(),
                                              std::numeric_limits<Real>::denorm_min(),
                                              std::numeric_limits<Real>::max()};

template <real_or_pack Real>
struct native_precision {
  using storage_type = Real;
  using compute_type = Real;
  POLYLBM_HOST_DEVICE static constexpr Real load(Real stored) { return stored; }
  POLYLBM_HOST_DEVICE static constexpr Real store(Real value) { return value; }
};

template <class P>
concept converts_storage =
    native_real<typename P::compute_type> && std::is_trivially_copyable_v<typename P::storage_type> &&
    requires(typename P::storage_type stored, typename P::compute_type value) {
      { P::load(stored) } -> std::same_as<typename P::compute_type>;
      { P::store(value) } -> std::same_as<typename P::storage_type>;
    };

}  // namespace detail

/// How populations are kept and computed: `float`, `double`, or a type with a `storage_type`, a `compute_type`
/// (`float` or `double`), and static functions `load` and `store` between the two. If it also has a
/// `store(value, dither)`, a step calls that, with a number that is uniform between −1/2 and 1/2.
template <class P>
concept precision = detail::native_real<P> || detail::converts_storage<P>;

namespace detail {

template <precision P>
struct precision_policy {
  using type = P;
};

template <precision P>
  requires native_real<P>
struct precision_policy<P> {
  using type = native_precision<P>;
};

template <precision P>
using codec = typename precision_policy<P>::type;
template <precision P>
using storage_t = typename codec<P>::storage_type;
template <precision P>
using compute_t = typename codec<P>::compute_type;

template <class P>
concept rounds_at_random = precision<P> && requires(compute_t<P> value) {
  { P::store(value, value) } -> std::same_as<storage_t<P>>;
};

/// Converts whole packs. A user's precision has none.
template <precision P, is_pack Real>
struct pack_codec {};

template <precision P, is_pack Real>
  requires native_real<P>
struct pack_codec<P, Real> : native_precision<Real> {};

template <native_real P>
inline constexpr bool ships_with_packs<P> = true;

/// The value of `stored`, or for a pack the values from there on.
template <precision P, real_or_pack Real>
POLYLBM_HOST_DEVICE Real decode(const storage_t<P>& stored) {
  using computed = lanes_like<Real, compute_t<P>>;
  if constexpr (!is_pack<Real>) {
    return static_cast<Real>(codec<P>::load(stored));
  } else if constexpr (ships_with_packs<P>) {
    return static_cast<Real>(pack_codec<P, computed>::load(lanes_like<Real, storage_t<P>>::load(&stored)));
  } else {
    return from_lanes<Real>([&](int lane) { return P::load((&stored)[lane]); });
  }
}

/// The way back, with a dither or without.
template <precision P, real_or_pack Real, std::same_as<Real>... Dither>
POLYLBM_HOST_DEVICE void encode(storage_t<P>& stored, Real value, Dither... dither) {
  if constexpr (is_pack<Real>) {
    pack_codec<P, Real>::store(value, dither...).store(&stored);
  } else {
    stored = codec<P>::store(value, dither...);
  }
}

/// A user's storage is taken to hold all that it is given.
template <precision P>
inline constexpr number_format format_of = format_of_real<compute_t<P>>;

}  // namespace detail
}  // namespace polylbm
