#pragma once

#include <polylbm/core/config.hpp>

#include <concepts>

namespace polylbm {

/// Calls `body(0)` to `body(Count - 1)` in a loop that the compiler must unroll. That leaves no inner loop to
/// stop the vectoriser, keeps small arrays in registers, and turns look-ups in a stencil's tables into
/// constants.
template <int Count, std::invocable<int> Body>
POLYLBM_HOST_DEVICE constexpr void unrolled(Body body) {
  POLYLBM_UNROLL
  for (int k = 0; k < Count; ++k) body(k);
}

}  // namespace polylbm
