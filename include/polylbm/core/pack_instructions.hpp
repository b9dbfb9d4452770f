#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/float16.hpp>
#include <polylbm/core/pack.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>

#if defined(__AVX__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(__CUDACC__)
#include <arm_neon.h>
#endif

// All that depends on the processor: the width of a pack, and the three operations that the vector extensions
// lack. Each has a version for any processor, and overloads that give the same bits in one instruction.

namespace polylbm::detail {

#if defined(__AVX512F__)
constexpr int pack_bytes = 64;
#elif defined(__AVX__)
constexpr int pack_bytes = 32;
#else
constexpr int pack_bytes = 16;
#endif

/// The widest pack. Each width is a type of its own, so files that are built for different processors link.
template <lane_value T>
using full_pack = pack<T, pack_bytes / sizeof(T)>;

template <std::floating_point Real, int Lanes>
POLYLBM_INLINE pack<Real, Lanes> square_roots(pack<Real, Lanes> x) {
  return from_lanes<pack<Real, Lanes>>([&](int lane) { return std::sqrt(x.lanes[lane]); });
}

/// The whole products of each lane's low 32 bits with a factor.
template <int Lanes>
POLYLBM_INLINE pack<std::uint64_t, Lanes> low_products(pack<std::uint64_t, Lanes> words, std::uint32_t factor) {
  return (words & 0xFFFFFFFFU) * factor;
}

template <int Lanes>
POLYLBM_INLINE pack<float, Lanes> widened(pack<float16, Lanes> x) {
  return from_lanes<pack<float, Lanes>>([&](int lane) { return widened(float16{x.lanes[lane]}); });
}

template <int Lanes>
POLYLBM_INLINE pack<float16, Lanes> narrowed(pack<float, Lanes> x) {
  return from_lanes<pack<float16, Lanes>>([&](int lane) { return narrowed(x.lanes[lane]); });
}

#ifndef __CUDA_ARCH__

template <is_pack Pack, class Register>
POLYLBM_INLINE Pack from_register(Register x) {
  return reinterpret_cast<typename Pack::native>(x);
}

#if defined(__AVX512F__)

// g++ 12 warns of an undefined value in the forms without a mask.

POLYLBM_INLINE pack<float, 16> square_roots(pack<float, 16> x) { return _mm512_maskz_sqrt_ps(0xFFFF, x.lanes); }
POLYLBM_INLINE pack<double, 8> square_roots(pack<double, 8> x) { return _mm512_maskz_sqrt_pd(0xFF, x.lanes); }

POLYLBM_INLINE pack<std::uint64_t, 8> low_products(pack<std::uint64_t, 8> words, std::uint32_t factor) {
  return from_register<decltype(words)>(
      _mm512_maskz_mul_epu32(0xFF, reinterpret_cast<__m512i>(words.lanes), _mm512_set1_epi64(factor)));
}

POLYLBM_INLINE pack<float, 16> widened(pack<float16, 16> x) {
  return _mm512_maskz_cvtph_ps(0xFFFF, reinterpret_cast<__m256i>(x.lanes));
}
POLYLBM_INLINE pack<float16, 16> narrowed(pack<float, 16> x) {
  return from_register<pack<float16, 16>>(_mm512_maskz_cvtps_ph(0xFFFF, x.lanes, _MM_FROUND_TO_NEAREST_INT));
}

#elif defined(__AVX__)

POLYLBM_INLINE pack<float, 8> square_roots(pack<float, 8> x) { return _mm256_sqrt_ps(x.lanes); }
POLYLBM_INLINE pack<double, 4> square_roots(pack<double, 4> x) { return _mm256_sqrt_pd(x.lanes); }

#if defined(__AVX2__)
POLYLBM_INLINE pack<std::uint64_t, 4> low_products(pack<std::uint64_t, 4> words, std::uint32_t factor) {
  return from_register<decltype(words)>(
      _mm256_mul_epu32(reinterpret_cast<__m256i>(words.lanes), _mm256_set1_epi64x(factor)));
}
#endif

#elif defined(__SSE2__)

POLYLBM_INLINE pack<float, 4> square_roots(pack<float, 4> x) { return _mm_sqrt_ps(x.lanes); }
POLYLBM_INLINE pack<double, 2> square_roots(pack<double, 2> x) { return _mm_sqrt_pd(x.lanes); }

POLYLBM_INLINE pack<std::uint64_t, 2> low_products(pack<std::uint64_t, 2> words, std::uint32_t factor) {
  return from_register<decltype(words)>(
      _mm_mul_epu32(reinterpret_cast<__m128i>(words.lanes), _mm_set1_epi64x(factor)));
}

#elif defined(__aarch64__) && !defined(__CUDACC__)

POLYLBM_INLINE pack<float, 4> square_roots(pack<float, 4> x) { return vsqrtq_f32(x.lanes); }
POLYLBM_INLINE pack<double, 2> square_roots(pack<double, 2> x) { return vsqrtq_f64(x.lanes); }

POLYLBM_INLINE pack<std::uint64_t, 2> low_products(pack<std::uint64_t, 2> words, std::uint32_t factor) {
  return vmull_n_u32(vmovn_u64(words.lanes), factor);
}

POLYLBM_INLINE pack<float, 4> widened(pack<float16, 4> x) {
  return vcvt_f32_f16(vreinterpret_f16_u16(x.lanes));
}
POLYLBM_INLINE pack<float16, 4> narrowed(pack<float, 4> x) {
  return vreinterpret_u16_f16(vcvt_f16_f32(x.lanes));
}

#endif

#if defined(__F16C__)

POLYLBM_INLINE pack<float, 8> widened(pack<float16, 8> x) {
  return _mm256_cvtph_ps(reinterpret_cast<__m128i>(x.lanes));
}
POLYLBM_INLINE pack<float16, 8> narrowed(pack<float, 8> x) {
  return from_register<pack<float16, 8>>(_mm256_cvtps_ph(x.lanes, _MM_FROUND_TO_NEAREST_INT));
}

#endif
#endif

}  // namespace polylbm::detail
