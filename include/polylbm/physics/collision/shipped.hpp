#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>

#include <concepts>
#include <string_view>

namespace polylbm {

/// One rate for every mode (Bhatnagar, Gross and Krook, 1954). Where its walls lie depends on the viscosity, so
/// prefer `trt` near walls.
struct bgk {
  static constexpr std::string_view name = "bgk";

  template <real_or_pack Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE Real rates(const cell_state<Real>& state) const {
    return rate_for(state.viscosity);
  }
};

/// Two rates, tied by (1/ω − 1/2)(1/ω_odd − 1/2) = `magic` (Ginzburg, Verhaeghe and d'Humières, 2008). Steady
/// Stokes flow then scales exactly with the viscosity, and 3/16 puts a flat wall exactly half-way between two
/// cells. The usual choice.
struct trt {
  static constexpr std::string_view name = "trt";

  double magic = 3.0 / 16;

  template <real_or_pack Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE two_rates<Real> rates(const cell_state<Real>& state) const {
    const Real viscosity = state.viscosity;
    return {rate_for(viscosity), 6 * viscosity / (2 * static_cast<Real>(magic) + 3 * viscosity)};
  }

  void validate() const { detail::require_positive<float>("trt's magic number", magic); }
};

/// Four rates (d'Humières, 1992). The viscosity sets the shear rate; a rate that is left at 0 is the one that
/// `trt` would use.
struct mrt {
  static constexpr std::string_view name = "mrt";

  double bulk_rate = 0;
  double odd_rate = 0;
  double even_rate = 0;

  template <real_or_pack Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE four_rates<Real> rates(const cell_state<Real>& state) const {
    const two_rates<Real> usual = trt{}.rates(state);
    const auto chosen = [](double rate, Real otherwise) {
      const auto given = static_cast<detail::scalar_of<Real>>(rate);
      return given + static_cast<Real>(given == 0) * otherwise;  // a branch would stop the vectoriser
    };
    return {usual.even, chosen(bulk_rate, usual.even), chosen(odd_rate, usual.odd),
            chosen(even_rate, usual.even)};
  }

  void validate() const {
    const auto require_stable = [](std::string_view which, double rate) {
      if (!(rate >= 0 && rate < 2)) {
        detail::fail("mrt's ", which, " is ", rate, "; it must lie between 0 and 2, or be left at 0");
      }
    };
    require_stable("bulk_rate", bulk_rate);
    require_stable("odd_rate", odd_rate);
    require_stable("even_rate", even_rate);
  }
};

/// Relaxes the stress and erases the ghost modes in every step, which helps stability at low viscosity (Latt
/// and Chopard, 2006).
struct regularized {
  static constexpr std::string_view name = "regularized";

  template <real_or_pack Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE four_rates<Real> rates(const cell_state<Real>& state) const {
    const Real rate = rate_for(state.viscosity);
    return {.shear = rate, .bulk = rate, .odd = 1, .even = 1};
  }
};

namespace detail {

template <class C>
concept shipped_collision =
    std::same_as<C, bgk> || std::same_as<C, trt> || std::same_as<C, mrt> || std::same_as<C, regularized>;

template <shipped_collision C>
inline constexpr bool ships_with_packs<C> = true;

}  // namespace detail
}  // namespace polylbm
