#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/select.hpp>

#include <concepts>

namespace polylbm::detail {

/// In float each cell also keeps what rounding took from its density. Otherwise a change below half the last
/// digit is lost, in the same direction in every step.
template <native_real Real>
inline constexpr bool keeps_remainder = std::same_as<Real, float>;

/// The density of one species, by a `grid`'s index. It is `vacant` in the cells that are closed to the species,
/// so a sweep needs no flags.
template <native_real Real>
struct amounts {
  Real* density = nullptr;
  Real* remainder = nullptr;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool closed(int index) const { return density[index] == vacant<Real>; }

  [[nodiscard]] POLYLBM_HOST_DEVICE double read(int index) const {
    if (closed(index)) return 0;
    return keeps_remainder<Real> ? double{density[index]} + remainder[index] : density[index];
  }

  POLYLBM_HOST_DEVICE void write(int index, double value) const {
    density[index] = static_cast<Real>(value);
    if constexpr (keeps_remainder<Real>) remainder[index] = static_cast<Real>(value - density[index]);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real owed(int index) const {
    return keeps_remainder<Real> ? remainder[index] : -Real{0};
  }

  /// Stores `before + change`, where the change includes what was `owed`.
  POLYLBM_HOST_DEVICE void store(int index, Real before, Real change) const {
    const Real after = before + change;
    density[index] = after;
    if constexpr (keeps_remainder<Real>) remainder[index] = change - (after - before);
  }

  POLYLBM_HOST_DEVICE void add(int index, Real change) const {
    store(index, density[index], owed(index) + change);
  }
};

}  // namespace polylbm::detail
