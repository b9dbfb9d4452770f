#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/pack.hpp>
#include <polylbm/core/pack_instructions.hpp>
#include <polylbm/core/precision.hpp>

#include <cmath>
#include <concepts>
#include <type_traits>

/// Functions of a plain number or of a pack alike, on the host and on the device.
namespace polylbm::math {

/// `condition ? yes : no`, where the condition may compare packs. Both sides are computed.
template <class Yes, std::common_with<Yes> No>
POLYLBM_INLINE POLYLBM_HOST_DEVICE constexpr std::common_type_t<Yes, No> select(bool condition, Yes yes,
                                                                                No no) {
  return condition ? yes : no;
}

template <detail::number T, int Lanes>
POLYLBM_INLINE detail::pack<T, Lanes> select(detail::pack_mask<T, Lanes> condition,
                                             std::type_identity_t<detail::pack<T, Lanes>> yes,
                                             std::type_identity_t<detail::pack<T, Lanes>> no) {
  return condition.lanes ? yes.lanes : no.lanes;
}

template <class A, std::common_with<A> B, class Both = std::common_type_t<A, B>>
POLYLBM_INLINE POLYLBM_HOST_DEVICE constexpr Both min(A a, B b) {
  const auto left = detail::bare<Both>(a);
  const auto right = detail::bare<Both>(b);
  return left < right ? left : right;
}

template <class A, std::common_with<A> B, class Both = std::common_type_t<A, B>>
POLYLBM_INLINE POLYLBM_HOST_DEVICE constexpr Both max(A a, B b) {
  const auto left = detail::bare<Both>(a);
  const auto right = detail::bare<Both>(b);
  return left > right ? left : right;
}

template <real_or_pack Real>
POLYLBM_INLINE POLYLBM_HOST_DEVICE Real abs(Real x) {
  if constexpr (detail::is_pack<Real>) {
    using bits = detail::bits_of<Real>;
    return detail::same_bits<Real>(detail::same_bits<bits>(x) & (~detail::scalar_of<bits>{0} >> 1U));
  } else {
    return std::abs(x);
  }
}

template <real_or_pack Real>
POLYLBM_INLINE POLYLBM_HOST_DEVICE Real sqrt(Real x) {
  if constexpr (detail::is_pack<Real>) {
    return detail::square_roots(x);
  } else {
    return std::sqrt(x);
  }
}

/// Calls a function of plain numbers for each lane in turn. It serves for all that is missing here, and is as
/// slow as scalar code.
template <class Function, real_or_pack Real, std::same_as<Real>... More>
POLYLBM_HOST_DEVICE Real each_lane(Function function, Real x, More... more) {
  if constexpr (detail::is_pack<Real>) {
    return detail::from_lanes<Real>([&](int lane) { return function(x.lanes[lane], more.lanes[lane]...); });
  } else {
    return static_cast<Real>(function(x, more...));
  }
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real exp(Real x) {
  return each_lane([](detail::scalar_of<Real> one) { return std::exp(one); }, x);
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real log(Real x) {
  return each_lane([](detail::scalar_of<Real> one) { return std::log(one); }, x);
}

template <real_or_pack Real>
POLYLBM_HOST_DEVICE Real pow(Real base, std::type_identity_t<Real> exponent) {
  using scalar = detail::scalar_of<Real>;
  return each_lane([](scalar one, scalar power) { return std::pow(one, power); }, base, exponent);
}

}  // namespace polylbm::math
