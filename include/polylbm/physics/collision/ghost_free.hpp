#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>

#include <concepts>
#include <string_view>

namespace polylbm {

/// Keeps the shear and bulk rates of a collision in rate form, and relaxes its ghost modes fully, as
/// `regularized` does. The fluid's `collision` option holds the constants of `Collision` itself.
template <detail::kernel_value Collision>
struct ghost_free : Collision {
  template <real_or_pack Real>
    requires rate_collision<Collision, Real>
  [[nodiscard]] POLYLBM_HOST_DEVICE four_rates<Real> rates(const cell_state<Real>& state) const {
    const four_rates<Real> own = detail::all_four(Collision::rates(state));
    return {.shear = own.shear, .bulk = own.bulk, .odd = 1, .even = 1};
  }
};

namespace detail {

template <class C>
struct adaptor<ghost_free<C>> {
  using inner = C;
  static constexpr std::string_view prefix = "ghost_free_";
};

template <class C>
concept sets_ghost_rates_to_one =
    std::same_as<C, regularized> || std::same_as<C, ghost_free<typename adaptor<C>::inner>>;

/// Whether a collision is known to need no more of a cell than its moments.
template <class C>
concept erases_ghosts =
    sets_ghost_rates_to_one<C> || (is_thermal<C> && sets_ghost_rates_to_one<typename adaptor<C>::inner>);

}  // namespace detail
}  // namespace polylbm
