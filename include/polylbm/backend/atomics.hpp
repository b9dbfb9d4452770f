#pragma once

#include <polylbm/core/config.hpp>

#include <atomic>
#include <bit>
#include <concepts>

// Operations on shared values, for bodies on either backend. On words the outcome does not depend on their
// order.

namespace polylbm::detail {

using atomic_word = unsigned long long;  // NOLINT(google-runtime-int): the type that CUDA's atomics take

#ifdef __CUDA_ARCH__

POLYLBM_HOST_DEVICE inline atomic_word atomic_add(atomic_word& target, atomic_word value) {
  return atomicAdd(&target, value);
}
POLYLBM_HOST_DEVICE inline atomic_word atomic_take(atomic_word& target) { return atomicExch(&target, 0); }
POLYLBM_HOST_DEVICE inline void atomic_set_bits(atomic_word& target, atomic_word bits) {
  atomicOr(&target, bits);
}
POLYLBM_HOST_DEVICE inline int count_bits(atomic_word word) { return __popcll(word); }

POLYLBM_HOST_DEVICE inline void atomic_raise(atomic_word& target, atomic_word value) {
  if (value > *static_cast<volatile atomic_word*>(&target))
    atomicMax(&target, value);  // most threads need not queue
}

template <std::floating_point Real>
POLYLBM_HOST_DEVICE void add_in_turn(Real& target, Real value) {
  atomicAdd(&target, value);
}

#else

/// For a body of `for_each_turn`.
template <std::floating_point Real>
POLYLBM_HOST_DEVICE void add_in_turn(Real& target, Real value) {
  target += value;
}

/// Returns the value before.
POLYLBM_HOST_DEVICE inline atomic_word atomic_add(atomic_word& target, atomic_word value) {
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
}

POLYLBM_HOST_DEVICE inline atomic_word atomic_take(atomic_word& target) {
  return std::atomic_ref(target).exchange(0, std::memory_order_relaxed);
}

POLYLBM_HOST_DEVICE inline void atomic_set_bits(atomic_word& target, atomic_word bits) {
  std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
}

POLYLBM_HOST_DEVICE inline int count_bits(atomic_word word) { return std::popcount(word); }

POLYLBM_HOST_DEVICE inline void atomic_raise(atomic_word& target, atomic_word value) {
  const std::atomic_ref shared(target);
  atomic_word seen = shared.load(std::memory_order_relaxed);
  while (value > seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

#endif

}  // namespace polylbm::detail
