#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/math.hpp>
#include <polylbm/core/precision.hpp>

#include <bit>
#include <limits>
#include <type_traits>

namespace polylbm::detail {

/// The value, or 0 even if it is not finite. g++ turns a `?:` into a branch around the arithmetic before it,
/// and then vectorises the loop only with AVX-512.
template <native_real Real>
POLYLBM_HOST_DEVICE Real keep_if(bool condition, Real value) {
#ifdef __CUDA_ARCH__
  return condition ? value : 0;
#else
  using bits = bits_of<Real>;
  return std::bit_cast<Real>(std::bit_cast<bits>(value) & (condition ? ~bits{0} : 0));
#endif
}

template <native_real Real, int Lanes>
POLYLBM_INLINE pack<Real, Lanes> keep_if(pack_mask<Real, Lanes> condition, pack<Real, Lanes> value) {
  return math::select(condition, value, 0);
}

/// max(value, 0).
template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real positive_part(Real value) {
#ifdef __CUDA_ARCH__
  return fmax(value, Real{0});
#else
  // As signed integers the order of the bits is the same, and there g++ finds the one instruction too.
  using whole = lanes_like<Real, std::make_signed_t<bits_of<scalar_of<Real>>>>;
  return same_bits<Real>(math::max(same_bits<whole>(value), 0));
#endif
}

// In float a GPU takes these from one instruction, which drops a NaN. A comparison and a choice are two.

template <real_or_pack Real>
POLYLBM_INLINE POLYLBM_HOST_DEVICE Real quick_min(Real one, std::type_identity_t<Real> other) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>)
    return fminf(one, other);
  else
#endif
    return math::min(one, other);
}

template <real_or_pack Real>
POLYLBM_INLINE POLYLBM_HOST_DEVICE Real quick_max(Real one, std::type_identity_t<Real> other) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>)
    return fmaxf(one, other);
  else
#endif
    return math::max(one, other);
}

// In float a GPU takes these from one instruction, which may be two roundings off. The exact ones take ten.

template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real quick_quotient(Real top, Real bottom) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(bottom));
    return top * bottom;
  } else
#endif
    return top / bottom;
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real quick_root(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  } else
#endif
    return math::sqrt(value);
}

/// Marks a cell that has no value. It is finite, so that it survives `-ffast-math` and no overflow makes it.
template <native_real Real>
inline constexpr Real vacant = std::numeric_limits<Real>::lowest();

}  // namespace polylbm::detail
