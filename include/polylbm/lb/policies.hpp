#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/lb/quantities/tags.hpp>
#include <polylbm/physics/collision/ghost_free.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/physics/fluid/noise.hpp>
#include <polylbm/physics/fluid/pressure.hpp>
#include <polylbm/stencil/shipped.hpp>
#include <polylbm/storage/moments/storage.hpp>
#include <polylbm/storage/policy.hpp>
#include <polylbm/storage/populations/storage.hpp>

#include <any>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace polylbm::detail {

/// Checks a fluid's policies. A shipped one stands in for a broken one, so that its message is the only error.
template <class S, class P, class C, class B, class Store>
struct checked_policies {
  static_assert(
      stencil<S>,
      "polylbm::fluid: the stencil needs static `velocities` (components -1, 0 or 1, in opposite pairs) and "
      "as many `weights`, isotropic to fourth order; polylbm::d3q19 is a model");
  static_assert(precision<P>,
                "polylbm::fluid: the precision must be float, double, mixed<>, or a type with "
                "storage_type, compute_type, load and store");
  static_assert(
      backend<B>,
      "polylbm::fluid: the backend must be polylbm::cpu, or polylbm::gpu in a file that nvcc compiles");

  using stencil_type = std::conditional_t<stencil<S>, S, d3q19>;
  using precision_type = std::conditional_t<precision<P>, P, float>;
  using backend_type = std::conditional_t<backend<B>, B, cpu>;

  static constexpr bool collides = collision_for<C, stencil_type, compute_t<precision_type>>;
  static_assert(
      collides || !stencil<S> || !precision<P>,
      "polylbm::fluid: the collision must be a plain value with a const `rates(cell_state<Real>)` that "
      "returns Real, two_rates<Real> or four_rates<Real>, or a const `collide(cell_state<Real>, "
      "distribution&)`; polylbm::bgk is a model");

  static constexpr bool adapts = adaptors_fit<C, compute_t<precision_type>>;
  static_assert(adapts || !collides,
                "polylbm::fluid: the noise of thermal<C> needs a C that returns rates, and is not thermal "
                "itself. So does ghost_free<C>; write thermal<ghost_free<C>> for both");

  using collision_type = std::conditional_t<collides && adapts, C, regularized>;

  static constexpr bool stores = storage_for<Store, stencil_type, precision_type, backend_type>;
  static_assert(stores,
                "polylbm::fluid: the storage must be polylbm::store_populations or polylbm::store_moments; it "
                "comes after the backend");

  static constexpr bool suffices = !std::same_as<Store, store_moments> || erases_ghosts<collision_type>;
  static_assert(suffices,
                "polylbm::fluid: the moments of store_moments suffice only for a collision that erases the "
                "ghost modes: regularized, ghost_free<C> for any C that returns rates, or thermal<> of either");

  using storage_type = std::conditional_t<stores && suffices, Store, store_populations>;
};

/// All that a fluid's core knows of its collision. Each function takes the collision's constants.
template <std::movable Kernel>
struct collision_model {
  std::string_view name;
  bool thermal;
  const char* (*signature)();  ///< of all the fluid's policies
  void (*validate)(const std::any&);
  Kernel (*kernel)(const std::any&, std::uint64_t seed);
  stress_rates (*rates)(const std::any&, double viscosity);  ///< if they are the same in all cells
};

template <stencil S, precision P, collision_for<S, compute_t<P>> Collision, std::movable Kernel>
struct collision_functions {
  using constants = constants_of<Collision>;

  static const constants& in(const std::any& given) { return *std::any_cast<constants>(&given); }

  static void check(const std::any& given) { validate(in(given)); }

  static Kernel kernel(const std::any& given, std::uint64_t seed) {
    return {Collision{in(given)}, noise_for<S, compute_t<P>, Collision>{seed}};
  }

  static stress_rates rates(const std::any& given, double viscosity) {
    return uniform_stress_rates<compute_t<P>>(in(given), viscosity);
  }

  static constexpr collision_model<Kernel> model{own_name<constants>(),
                                                 is_thermal<Collision>,
                                                 &signature_of<S, P, Collision, Kernel>,
                                                 &check,
                                                 &kernel,
                                                 &rates};
};

/// Gives the pressure the collision's rates. `Rates` is as in `pressure_tag`.
template <kernel_value Rates>
struct bind_pressure {
  template <class Flow, plain_data Q>
  static auto bind([[maybe_unused]] const Flow& core, [[maybe_unused]] Q which) {
    if constexpr (!std::same_as<Q, pressure_tag<>>) {
      return which;
    } else if constexpr (std::same_as<Rates, stress_rates>) {
      return pressure_tag<>{core.uniform_rates()};
    } else {
      return pressure_tag<Rates>{std::any_cast<Rates>(core.options().collision)};
    }
  }
};

}  // namespace polylbm::detail
