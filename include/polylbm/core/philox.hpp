#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/pack.hpp>
#include <polylbm/core/pack_instructions.hpp>
#include <polylbm/core/unrolled.hpp>
#include <polylbm/core/vec.hpp>

#include <concepts>
#include <cstdint>
#include <numbers>

namespace polylbm::detail {

template <class Word>
concept word_or_pack = std::same_as<scalar_of<Word>, std::uint32_t>;

using random_words = vec<std::uint32_t, 4>;

POLYLBM_HOST_DEVICE constexpr std::uint64_t low_products(std::uint64_t word, std::uint32_t factor) {
  return std::uint64_t{static_cast<std::uint32_t>(word)} * factor;
}

/// A round of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Each word lies in the low half of a wider
/// one, whose high half means nothing. The key's low word is first.
template <class Wide>
  requires std::same_as<scalar_of<Wide>, std::uint64_t>
POLYLBM_HOST_DEVICE constexpr void philox_round(vec<Wide, 4>& counter, std::uint64_t key, std::uint64_t round) {
  const Wide first = low_products(counter[0], 0xD2511F53U);
  const Wide second = low_products(counter[2], 0xCD9E8D57U);
  counter[0] = (second >> 32U) ^ counter[1] ^ (key + round * 0x9E3779B9U);
  counter[1] = second;
  counter[2] = (first >> 32U) ^ counter[3] ^ ((key >> 32U) + round * 0xBB67AE85U);
  counter[3] = first;
}

inline constexpr int philox_rounds = 10;

POLYLBM_HOST_DEVICE constexpr random_words philox(const random_words& counter, std::uint64_t key) {
  auto words = convert<std::uint64_t>(counter);
  unrolled<philox_rounds>([&](int round) { philox_round(words, key, round); });
  return convert<std::uint32_t>(words);
}

/// The even lanes and the odd ones each fill a pack of wider words. They take turns, since a round waits for
/// the one before.
template <int Lanes>
POLYLBM_CELL_CODE vec<pack<std::uint32_t, Lanes>, 4> philox(const vec<pack<std::uint32_t, Lanes>, 4>& counter,
                                                            std::uint64_t key) {
  using wide = pack<std::uint64_t, Lanes / 2>;
  auto even = generate<vec<wide, 4>>([&](int j) { return same_bits<wide>(counter[j]); });
  auto odd = generate<vec<wide, 4>>([&](int j) { return even[j] >> 32U; });
  unrolled<philox_rounds>([&](int round) {
    philox_round(even, key, round);
    philox_round(odd, key, round);
  });
  return generate<vec<pack<std::uint32_t, Lanes>, 4>>(
      [&](int j) { return same_bits<pack<std::uint32_t, Lanes>>((even[j] & 0xFFFFFFFFU) | odd[j] << 32U); });
}

/// Who draws under one seed. A fluid's cell and its links take consecutive channels from their own.
enum channel : std::uint32_t {
  fluid_channel = 0,
  boundary_channel = 4,
  species_channel = 8,
  sheared_species_channel = 9,
  refill_channel = 10,
  contact_channel = 14,
  particle_channel = 15
};

/// Eight 16-bit numbers a call: variance 1 − 2⁻³², and half the work of 32-bit ones.
inline constexpr int draws_per_call = 8;

inline constexpr std::uint32_t index_mask = 0x0FFFFFFFU;

/// A counter holds three 28-bit indices, a 4-bit channel and a 40-bit step.
template <word_or_pack Word = std::uint32_t>
POLYLBM_HOST_DEVICE constexpr vec<Word, 4> counter_of(std::uint64_t step, std::uint32_t channel,
                                                      const vec<Word>& index) {
  const auto joined = [](Word low, std::uint64_t top) -> Word {
    return (low & index_mask) | (static_cast<std::uint32_t>(top) << 28U);
  };
  return {joined(index[0], channel), joined(index[1], step >> 32U), joined(index[2], step >> 36U),
          static_cast<std::uint32_t>(step)};
}

/// √12: a uniform number on an interval this wide has variance 1.
inline constexpr double uniform_width = 2 * std::numbers::sqrt3;

/// From a number that is uniform on (0, 1) to one of mean 0 and variance 1.
template <std::floating_point Real>
POLYLBM_HOST_DEVICE constexpr Real centred(Real uniform) {
  return static_cast<Real>(uniform_width) * (uniform - Real{0.5});
}

/// Number k of a block, from its word k/2: uniform, with mean exactly 0 and variance 1.
template <real_or_pack Real>
POLYLBM_HOST_DEVICE constexpr Real unit_noise(lanes_like<Real, std::uint32_t> word, int k) {
  const auto bits = static_cast<lanes_like<Real, int>>((word >> (k % 2 == 0 ? 0U : 16U)) & 0xFFFFU);
  return (static_cast<Real>(bits) - Real{32767.5}) * static_cast<Real>(uniform_width / 65536);
}

}  // namespace polylbm::detail
