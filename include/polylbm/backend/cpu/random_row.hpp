#pragma once

#include <polylbm/core/philox.hpp>

#include <cstdint>
#include <cstring>

#if defined(__AVX2__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

// Philox for a row of cells on the CPU. g++ does not find x86's 32 × 32 → 64 bit vector product by itself, and
// is then half as fast. The results are the same on every path.

namespace polylbm::detail {

/// Counters side by side, each in the low half of a 64-bit lane. Each width is its own type, so that files that
/// are built for different processors can be linked.
template <int Lanes>
struct word_pack;

template <>
struct word_pack<1> : single_word {
  static constexpr int lanes = 1;
  static constexpr wide offsets = 0;
  static std::uint32_t low_halves(wide words) { return static_cast<std::uint32_t>(words); }
};

// NOLINTBEGIN(portability-simd-intrinsics)
#if defined(__AVX512F__) && !defined(__CUDACC__)

template <>
struct word_pack<8> {
  using wide = std::uint64_t __attribute__((vector_size(64)));
  using narrow = std::uint32_t __attribute__((vector_size(32)));
  static constexpr int lanes = 8;
  static constexpr wide offsets{0, 1, 2, 3, 4, 5, 6, 7};
  static narrow low_halves(wide words) { return __builtin_convertvector(words, narrow); }
  static wide product(wide words, std::uint32_t factor) {
    return reinterpret_cast<wide>(
        _mm512_maskz_mul_epu32(0xFF, reinterpret_cast<__m512i>(words), _mm512_set1_epi64(factor)));
  }
};
using native_pack = word_pack<8>;

#elif defined(__AVX2__) && !defined(__CUDACC__)

template <>
struct word_pack<4> {
  using wide = std::uint64_t __attribute__((vector_size(32)));
  using narrow = std::uint32_t __attribute__((vector_size(16)));
  static constexpr int lanes = 4;
  static constexpr wide offsets{0, 1, 2, 3};
  static narrow low_halves(wide words) { return __builtin_convertvector(words, narrow); }
  static wide product(wide words, std::uint32_t factor) {
    return reinterpret_cast<wide>(
        _mm256_mul_epu32(reinterpret_cast<__m256i>(words), _mm256_set1_epi64x(factor)));
  }
};
using native_pack = word_pack<4>;

#else

using native_pack = word_pack<1>;

#endif
// NOLINTEND(portability-simd-intrinsics)

/// Word j of the block of lane l goes to `words[j][l]`. The lanes, a multiple of 8, count up the first index.
template <class Pack = native_pack, int Capacity>
void random_row(const random_words& first, std::uint64_t seed, int lanes, std::uint32_t (*words)[Capacity]) {
  using wide = typename Pack::wide;
  const std::uint64_t channel_bits = first[0] & ~index_mask;
  for (int lane = 0; lane < lanes; lane += Pack::lanes) {
    wide counter[4] = {
        ((Pack::offsets + (std::uint64_t{first[0]} + lane)) & std::uint64_t{index_mask}) | channel_bits,
        wide{} + first[1], wide{} + first[2], wide{} + first[3]};
    philox_rounds<Pack>(counter, seed);
    unrolled<4>([&](int j) {
      const auto halves = Pack::low_halves(counter[j]);
      std::memcpy(&words[j][lane], &halves, sizeof halves);
    });
  }
}

}  // namespace polylbm::detail
