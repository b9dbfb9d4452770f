#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/unrolled.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>
#include <cstdint>
#include <numbers>

namespace polylbm::detail {

using random_words = vec<std::uint32_t, 4>;

/// A 32-bit word in the low half of a wider one, whose high half means nothing.
struct single_word {
  using wide = std::uint64_t;

  POLYLBM_HOST_DEVICE static constexpr wide product(wide word, std::uint32_t factor) {
    return wide{static_cast<std::uint32_t>(word)} * factor;
  }
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), on one word or a pack of them. The key's low word is
/// first.
template <class Word>
POLYLBM_HOST_DEVICE constexpr void philox_rounds(typename Word::wide (&counter)[4], std::uint64_t key) {
  unrolled<10>([&](std::uint64_t round) {
    const auto first = Word::product(counter[0], 0xD2511F53U);
    const auto second = Word::product(counter[2], 0xCD9E8D57U);
    counter[0] = (second >> 32U) ^ counter[1] ^ (key + round * 0x9E3779B9U);
    counter[1] = second;
    counter[2] = (first >> 32U) ^ counter[3] ^ ((key >> 32U) + round * 0xBB67AE85U);
    counter[3] = first;
  });
}

POLYLBM_HOST_DEVICE constexpr random_words philox(const random_words& counter, std::uint64_t key) {
  std::uint64_t words[4] = {counter[0], counter[1], counter[2], counter[3]};
  philox_rounds<single_word>(words, key);
  return generate<random_words>([&](int j) { return words[j]; });
}

/// Who draws under one seed. A fluid's cell takes consecutive channels from its own.
enum channel : std::uint32_t { fluid_channel = 0, species_channel = 8, particle_channel = 15 };

/// Eight 16-bit numbers a call: variance 1 − 2⁻³², and half the work of 32-bit ones.
inline constexpr int draws_per_call = 8;

inline constexpr std::uint32_t index_mask = 0x0FFFFFFFU;

/// A counter holds three 28-bit indices, a 4-bit channel and a 40-bit step.
POLYLBM_HOST_DEVICE constexpr random_words counter_of(std::uint64_t step, std::uint32_t channel,
                                                      const vec<std::uint32_t>& index) {
  const auto pack = [](std::uint32_t low, std::uint64_t top) {
    return (low & index_mask) | (static_cast<std::uint32_t>(top) << 28U);
  };
  return {pack(index[0], channel), pack(index[1], step >> 32U), pack(index[2], step >> 36U),
          static_cast<std::uint32_t>(step)};
}

/// √12: a uniform number on an interval this wide has variance 1.
inline constexpr double uniform_width = 2 * std::numbers::sqrt3;

/// From a number that is uniform on (0, 1) to one of mean 0 and variance 1.
template <std::floating_point Real>
POLYLBM_HOST_DEVICE constexpr Real centred(Real uniform) {
  return static_cast<Real>(uniform_width) * (uniform - Real{0.5});
}

/// Number k of a block: uniform, with mean exactly 0 and variance 1.
template <std::floating_point Real>
POLYLBM_HOST_DEVICE constexpr Real unit_noise(const random_words& block, int k) {
  const auto bits = static_cast<int>((block[k / 2] >> (k % 2 == 0 ? 0U : 16U)) & 0xFFFFU);
  return (static_cast<Real>(bits) - Real{32767.5}) * static_cast<Real>(uniform_width / 65536);
}

}  // namespace polylbm::detail
