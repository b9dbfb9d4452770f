#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>

#include <cmath>

namespace polylbm::detail {

/// A term in three parts of 18 bits each. For terms of about 1, the parts' sums are exact, so they are the same
/// in any order, and on any number of ranks.
struct exact_sum {
  vec<double> parts{};

  POLYLBM_HOST_DEVICE static exact_sum of(double term) {
    const auto take = [&](double steps) {
      const double part = std::rint(term * steps) / steps;
      term -= part;
      return part;
    };
    return {{take(0x1p16), take(0x1p34), take(0x1p52)}};
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double value() const { return parts[0] + (parts[1] + parts[2]); }

  POLYLBM_HOST_DEVICE friend exact_sum operator+(const exact_sum& left, const exact_sum& right) {
    return {left.parts + right.parts};
  }
};

}  // namespace polylbm::detail
