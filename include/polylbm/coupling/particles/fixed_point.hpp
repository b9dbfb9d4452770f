#pragma once

// Sums of 64-bit integers do not depend on their order, so they repeat bit for bit.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace polylbm::detail {

/// Raises a bound, held as the bits of a double, to a size. Returns false if that is not finite in float.
POLYLBM_HOST_DEVICE inline bool raise_bound(atomic_word& bound, double size) {
  if (!(size <= std::numeric_limits<float>::max())) return false;
  atomic_raise(bound, std::bit_cast<atomic_word>(size));
  return true;
}

/// The quantum is a power of two, at which all particles together stay below 2⁶².
class fixed_point {
 public:
  POLYLBM_HOST_DEVICE fixed_point(atomic_word bound, std::int64_t particles)
      : exponent_((std::bit_cast<atomic_word>(std::bit_cast<double>(bound) * static_cast<double>(particles) +
                                              0x1p-900) >>
                   52U) -
                  61) {}

  [[nodiscard]] POLYLBM_HOST_DEVICE double quantum() const { return std::bit_cast<double>(exponent_ << 52U); }
  [[nodiscard]] POLYLBM_HOST_DEVICE double per_quantum() const {
    return std::bit_cast<double>((2046 - exponent_) << 52U);
  }

 private:
  atomic_word exponent_;
};

POLYLBM_HOST_DEVICE inline void add_quanta(atomic_word& sum, double quanta) {
  atomic_add(sum, static_cast<atomic_word>(std::llrint(quanta)));
}

}  // namespace polylbm::detail
