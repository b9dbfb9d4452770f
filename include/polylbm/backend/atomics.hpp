#pragma once

#include <polylbm/core/config.hpp>

#include <atomic>
#include <bit>
#include <concepts>
#include <type_traits>

// Operations on shared values, for bodies on either backend. On words the outcome does not depend on their
// order.

namespace polylbm::detail {

using atomic_word = unsigned long long;  // NOLINT(google-runtime-int): the type that CUDA's atomics take

template <class Word>
concept word_for_atomics = std::same_as<Word, atomic_word> || std::same_as<Word, unsigned>;

#ifdef __CUDA_ARCH__

POLYLBM_HOST_DEVICE inline atomic_word atomic_add(atomic_word& target, atomic_word value) {
  return atomicAdd(&target, value);
}
POLYLBM_HOST_DEVICE inline atomic_word atomic_take(atomic_word& target) { return atomicExch(&target, 0); }
POLYLBM_HOST_DEVICE inline void atomic_set_bits(unsigned& target, unsigned bits) { atomicOr(&target, bits); }
POLYLBM_HOST_DEVICE inline int count_bits(unsigned word) { return __popc(word); }
POLYLBM_HOST_DEVICE inline int lowest_bit(unsigned word) { return __ffs(static_cast<int>(word)) - 1; }

/// For a word that others may change meanwhile.
POLYLBM_HOST_DEVICE inline unsigned atomic_read(unsigned& target) { return target; }
POLYLBM_HOST_DEVICE inline unsigned atomic_swap(unsigned& target, unsigned value) {
  return atomicExch(&target, value);
}

template <word_for_atomics Word>
POLYLBM_HOST_DEVICE void atomic_raise(Word& target, std::type_identity_t<Word> value) {
  if (value > *static_cast<volatile Word*>(&target)) atomicMax(&target, value);  // most threads need not queue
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

POLYLBM_HOST_DEVICE inline void atomic_set_bits(unsigned& target, unsigned bits) {
  std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
}

POLYLBM_HOST_DEVICE inline int count_bits(unsigned word) { return std::popcount(word); }
POLYLBM_HOST_DEVICE inline int lowest_bit(unsigned word) { return std::countr_zero(word); }

POLYLBM_HOST_DEVICE inline unsigned atomic_read(unsigned& target) {
  return std::atomic_ref(target).load(std::memory_order_relaxed);
}

POLYLBM_HOST_DEVICE inline unsigned atomic_swap(unsigned& target, unsigned value) {
  return std::atomic_ref(target).exchange(value, std::memory_order_relaxed);
}

template <word_for_atomics Word>
POLYLBM_HOST_DEVICE void atomic_raise(Word& target, std::type_identity_t<Word> value) {
  const std::atomic_ref shared(target);
  Word seen = shared.load(std::memory_order_relaxed);
  while (value > seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

#endif

}  // namespace polylbm::detail
