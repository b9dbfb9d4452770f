#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/float16.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/precision.hpp>

#include <bit>
#include <concepts>
#include <limits>
#include <string_view>

namespace polylbm {
namespace detail {

/// The power of two at or below |value|, and no less than `floor`.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real binade_of(Real value, scalar_of<Real> floor) {
  using one = scalar_of<Real>;
  const auto own =
      same_bits<bits_of<Real>>(value) & same_bits<bits_of<one>>(std::numeric_limits<one>::infinity());
  return same_bits<Real>(math::max(own, same_bits<bits_of<one>>(floor)));
}

/// Rounds to one of the two nearest numbers of the format, so that the mean over `dither` is the value.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real rounded_at_random(Real value, Real dither, const number_format& format) {
  using one = scalar_of<Real>;
  const auto spacing = static_cast<one>(format.spacing);
  const Real binade = binade_of(value, static_cast<one>(format.finest / format.spacing));
  // Beside this much, the sum keeps only the format's digits, also where the dither leaves the binade.
  const one shifter = one{1.5} * spacing / std::numeric_limits<one>::epsilon();
  return (value + binade * (spacing * dither) + binade * shifter) - binade * shifter;
}

/// Moves the range of 16 bits from ±65504 to ±8, where deviations lie.
inline constexpr float half_scale = 0x1p13F;

template <class Storage>
inline constexpr number_format format_of_storage =
    std::same_as<Storage, float16> ? number_format{0x1p-10, 0x1p-24 / half_scale, 65504 / half_scale}
                                   : format_of_real<float>;

template <class Storage, class Compute>
concept narrower_than = (std::same_as<Storage, float16> && std::same_as<Compute, float>) ||
                        (std::same_as<Storage, float> && std::same_as<Compute, double>);

/// The conversions of `mixed`, for one value or a pack.
template <class Storage, real_or_pack Real>
struct narrow_codec {
  using stored_type = lanes_like<Real, Storage>;

  POLYLBM_HOST_DEVICE static Real load(stored_type stored) {
    if constexpr (std::same_as<Storage, float16>) {
      return widened(stored) * (1 / half_scale);
    } else {
      return static_cast<Real>(stored);
    }
  }

  POLYLBM_HOST_DEVICE static stored_type store(Real value) {
    if constexpr (std::same_as<Storage, float16>) {
      return narrowed(value * half_scale);
    } else {
      return static_cast<stored_type>(value);
    }
  }

  POLYLBM_HOST_DEVICE static stored_type store(Real value, Real dither) {
    constexpr number_format kept = format_of_storage<Storage>;
    return store(rounded_at_random(value, dither, kept));
  }
};

}  // namespace detail

/// Computes in `Compute`, and keeps the populations in half its bytes: `mixed<float16, float>` or
/// `mixed<float, double>`. A step rounds at random, so that changes below the last digit still add up.
template <class Storage, class Compute>
  requires detail::narrower_than<Storage, Compute>
class mixed {
  static constexpr bool halves = std::same_as<Storage, float16>;
  using codec = detail::narrow_codec<Storage, Compute>;

 public:
  using storage_type = Storage;
  using compute_type = Compute;

  static constexpr std::string_view name = halves ? "float16_float" : "float_double";

  POLYLBM_HOST_DEVICE static Compute load(Storage stored) { return codec::load(stored); }
  POLYLBM_HOST_DEVICE static Storage store(Compute value) { return codec::store(value); }
  POLYLBM_HOST_DEVICE static Storage store(Compute value, Compute dither) {
    return codec::store(value, dither);
  }
};

namespace detail {

template <class Storage, class Compute>
inline constexpr number_format format_of<mixed<Storage, Compute>> = format_of_storage<Storage>;

template <class Storage, class Compute>
inline constexpr bool ships_with_packs<mixed<Storage, Compute>> = true;

template <class Storage, class Compute, is_pack Real>
struct pack_codec<mixed<Storage, Compute>, Real> : narrow_codec<Storage, Real> {};

}  // namespace detail
}  // namespace polylbm
