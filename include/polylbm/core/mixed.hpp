#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/float16.hpp>
#include <polylbm/core/precision.hpp>

#include <bit>
#include <concepts>
#include <limits>
#include <string_view>

namespace polylbm {
namespace detail {

/// The power of two at or below |value|, and no less than `floor`.
template <native_real Real>
POLYLBM_HOST_DEVICE Real binade_of(Real value, Real floor) {
  using bits = bits_of<Real>;
  const bits own = std::bit_cast<bits>(value) & std::bit_cast<bits>(std::numeric_limits<Real>::infinity());
  const auto least = std::bit_cast<bits>(floor);
  return std::bit_cast<Real>(own > least ? own : least);
}

/// Rounds to one of the two nearest numbers of the format, so that the mean over `dither` is the value.
template <native_real Real>
POLYLBM_HOST_DEVICE Real rounded_at_random(Real value, Real dither, const number_format& format) {
  const auto spacing = static_cast<Real>(format.spacing);
  const Real binade = binade_of(value, static_cast<Real>(format.finest / format.spacing));
  // Beside this much, the sum keeps only the format's digits, also where the dither leaves the binade.
  const Real shifter = Real{1.5} * spacing / std::numeric_limits<Real>::epsilon();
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

}  // namespace detail

/// Computes in `Compute`, and keeps the populations in half its bytes: `mixed<float16, float>` or
/// `mixed<float, double>`. A step rounds at random, so that changes below the last digit still add up.
template <class Storage, class Compute>
  requires detail::narrower_than<Storage, Compute>
class mixed {
  static constexpr bool halves = std::same_as<Storage, float16>;

 public:
  using storage_type = Storage;
  using compute_type = Compute;

  static constexpr std::string_view name = halves ? "float16_float" : "float_double";

  POLYLBM_HOST_DEVICE static Compute load(Storage stored) {
    if constexpr (halves) {
      return detail::widened(stored) * (1 / detail::half_scale);
    } else {
      return stored;
    }
  }

  POLYLBM_HOST_DEVICE static Storage store(Compute value) {
    if constexpr (halves) {
      return detail::narrowed(value * detail::half_scale);
    } else {
      return static_cast<Storage>(value);
    }
  }

  POLYLBM_HOST_DEVICE static Storage store(Compute value, Compute dither) {
    constexpr detail::number_format kept = detail::format_of_storage<Storage>;
    return store(detail::rounded_at_random(value, dither, kept));
  }
};

namespace detail {

template <class Storage, class Compute>
inline constexpr number_format format_of<mixed<Storage, Compute>> = format_of_storage<Storage>;

}  // namespace detail
}  // namespace polylbm
