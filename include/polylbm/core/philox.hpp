#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/unrolled.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>
#include <cstdint>
#include <numbers>

namespace polylbm::detail {

using random_words = vec<std::uint32_t, 4>;

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key's low word comes first.
POLYLBM_HOST_DEVICE constexpr random_words philox(random_words counter, std::uint64_t key) {
  const auto low = [](std::uint64_t both) { return static_cast<std::uint32_t>(both); };
  const auto high = [](std::uint64_t both) { return static_cast<std::uint32_t>(both >> 32U); };
  unrolled<10>([&](std::uint32_t round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53U} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57U} * counter[2];
    counter = {high(second) ^ counter[1] ^ (low(key) + round * 0x9E3779B9U), low(second),
               high(first) ^ counter[3] ^ (high(key) + round * 0xBB67AE85U), low(first)};
  });
  return counter;
}

/// Who draws under one seed. A fluid's cell takes consecutive channels from its own.
enum channel : std::uint32_t { fluid_channel = 0, particle_channel = 15 };

/// Eight 16-bit numbers a call: variance 1 − 2⁻³², and half the work of 32-bit ones.
inline constexpr int draws_per_call = 8;

/// The counter holds three 28-bit indices, a 4-bit channel and a 40-bit step.
POLYLBM_HOST_DEVICE constexpr random_words random_block(std::uint64_t seed, std::uint64_t step,
                                                        std::uint32_t channel,
                                                        const vec<std::uint32_t>& index) {
  const auto pack = [](std::uint32_t low, std::uint64_t top) {
    return (low & 0x0FFFFFFFU) | (static_cast<std::uint32_t>(top) << 28U);
  };
  return philox({pack(index[0], channel), pack(index[1], step >> 32U), pack(index[2], step >> 36U),
                 static_cast<std::uint32_t>(step)},
                seed);
}

/// √12: a uniform number on an interval this wide has variance 1.
inline constexpr double uniform_width = 2 * std::numbers::sqrt3;

/// Number k of a block: uniform, with mean exactly 0 and variance 1.
template <std::floating_point Real>
POLYLBM_HOST_DEVICE constexpr Real unit_noise(const random_words& block, int k) {
  const auto bits = static_cast<int>((block[k / 2] >> (k % 2 == 0 ? 0U : 16U)) & 0xFFFFU);
  return (static_cast<Real>(bits) - Real{32767.5}) * static_cast<Real>(uniform_width / 65536);
}

}  // namespace polylbm::detail
