#pragma once

#include <polylbm/core/config.hpp>

#include <bit>
#include <cstdint>

namespace polylbm {

/// IEEE 754's 16-bit number, for storage. Like `std::byte`, it has no arithmetic: see `mixed`.
enum class float16 : std::uint16_t {};

namespace detail {

// On the host these are straight-line integer code, which g++ vectorises for any processor, and which meets no
// subnormal float. Its own `_Float16` is converted one value at a time.

inline constexpr std::uint32_t float16_infinity = 0x7C00;
inline constexpr std::uint32_t float16_sign = 0x8000;
inline constexpr std::uint32_t dropped_bits = 13;
inline constexpr std::uint32_t exponent_offset = (127U - 15U) << 23U;
inline constexpr std::uint32_t exponent_bits = 0x7F800000;

/// For numbers below 2³¹. g++ would make a branch of a comparison.
constexpr std::uint32_t ones_if_above(std::uint32_t number, std::uint32_t limit) {
  return 0U - ((limit - number) >> 31U);
}

POLYLBM_HOST_DEVICE inline float widened(float16 value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(static_cast<std::uint16_t>(value)));
  return result;
#else
  const auto bits = static_cast<std::uint32_t>(value);
  const std::uint32_t size = bits & (float16_sign - 1);
  const std::uint32_t normal = (size << dropped_bits) + exponent_offset;
  // Read as a normal number, a subnormal m·2⁻¹⁴ is (1 + m)·2⁻¹⁵. Only then is this the smaller one.
  const auto subnormal = std::bit_cast<std::uint32_t>(2 * std::bit_cast<float>(normal) - 0x1p-14F);
  const std::uint32_t finite = subnormal < normal ? subnormal : normal;
  return std::bit_cast<float>(finite | (ones_if_above(size, float16_infinity - 1) & exponent_bits) |
                              (bits & float16_sign) << 16U);
#endif
}

/// To the nearest, ties to even.
POLYLBM_HOST_DEVICE inline float16 narrowed(float value) {
#ifdef __CUDA_ARCH__
  std::uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return float16{bits};
#else
  constexpr std::uint32_t smallest_normal = exponent_offset + (1U << 23U);
  constexpr auto too_large = std::bit_cast<std::uint32_t>(65536.0F);
  const auto whole = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t size = whole & 0x7FFFFFFFU;
  const std::uint32_t capped = size < too_large ? size : too_large;
  const std::uint32_t exponent = capped & exponent_bits;
  const std::uint32_t binade = exponent > smallest_normal ? exponent : smallest_normal;
  // Adding 2¹³ times the binade leaves the rounded digits at the low end of the sum.
  const std::uint32_t shifter = binade + (dropped_bits << 23U);
  const std::uint32_t digits =
      std::bit_cast<std::uint32_t>(std::bit_cast<float>(capped) + std::bit_cast<float>(shifter)) - shifter;
  return static_cast<float16>((((binade - smallest_normal) >> dropped_bits) + digits) |
                              (ones_if_above(size, exponent_bits) & 0x200U) | (whole >> 16U & float16_sign));
#endif
}

}  // namespace detail
}  // namespace polylbm
