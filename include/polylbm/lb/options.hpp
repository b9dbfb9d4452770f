#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/errors.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/collision/shipped.hpp>
#include <polylbm/physics/collision/thermal.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/lb/checks/resolution.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/stencil/shipped.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <concepts>
#include <cstdint>
#include <ostream>
#include <type_traits>

namespace polylbm {

/// What a fluid is made from, in lattice units. `cells` and `viscosity` must be given.
template <detail::kernel_value Collision>
struct fluid_options {
  extents cells{};
  double viscosity = 0;  ///< kinematic
  double density = 1;
  vector3 body_force{};  ///< on each cell, in each step
  double kT = 0;         ///< needs a thermal collision
  std::uint64_t seed = 0;
  Collision collision{};  ///< the policy's own constants
};

namespace detail {

/// Checks a fluid's policies. A shipped one stands in for a broken one, so that its message is the only error.
template <class S, class P, class C, class B>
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

  static constexpr bool noise_fits =
      !is_thermal<C> || (rate_collision<C, compute_t<precision_type>> && !is_thermal<constants_of<C>>);
  static_assert(
      noise_fits || !collides,
      "polylbm::fluid: the noise of thermal<C> needs a C that returns rates, and is not thermal itself");

  using collision_type = std::conditional_t<collides && noise_fits, C, bgk>;
};

template <stencil S>
void require_flat_enough(extents cells) {
  for (int a = dimensions<S>; a < 3; ++a) {
    if (cells[a] != 1) {
      fail("cells is ", cells, "; a ", dimensions<S>, "D stencil needs exactly 1 cell along ", "xyz"[a]);
    }
  }
}

template <stencil S, precision P>
void require_body_force(const vec<double>& force) {
  require_vector<S, compute_t<P>>("body_force", force);
  require_resolved_force<P>(force);
}

template <std::floating_point Real, kernel_value Collision>
void require_temperature(double kT) {
  require_non_negative("kT", kT);
  if (kT == 0) return;
  if (!is_thermal<Collision>)
    fail("kT is ", kT, "; it must be 0 unless the collision is thermal, such as thermal<trt>");
  require_positive<Real>("kT", kT);
}

/// A user's constants may hold addresses, which rightly differ between ranks.
template <kernel_value Collision>
auto label_of_constants([[maybe_unused]] const Collision& given) {
  return printed_by([&](std::ostream& out) {
    if constexpr (std::same_as<Collision, trt>) out << ", magic " << given.magic;
    if constexpr (std::same_as<Collision, mrt>)
      out << ", rates " << vec<double>{given.bulk_rate, given.odd_rate, given.even_rate};
  });
}

template <stencil S, precision P, collision_for<S, compute_t<P>> Collision>
void require_options(const fluid_options<constants_of<Collision>>& options) {
  require_cells(options.cells);
  require_flat_enough<S>(options.cells);
  require_positive<compute_t<P>>("viscosity", options.viscosity);
  require_positive<compute_t<P>>("density", options.density);
  require_resolved_density<P>(options.density);
  require_body_force<S, P>(options.body_force);
  require_temperature<compute_t<P>, Collision>(options.kT);
  require_resolved_kT<P>(options.kT, options.density);
  validate(options.collision);
}

/// Checks the options, and that all ranks have the same.
template <stencil S, precision P, collision_for<S, compute_t<P>> Collision>
domain checked_domain(const fluid_options<constants_of<Collision>>& options, const communicator& among) {
  domain::ranks_of(among).require_same(
      "a fluid of cells ", options.cells, ", viscosity ", options.viscosity, ", density ", options.density,
      ", body_force ", options.body_force, ", kT ", options.kT, ", seed ", options.seed,
      label_of_constants(options.collision), label_of_policies<S, P, Collision>());
  require_options<S, P, Collision>(options);
  return {options.cells, among};
}

}  // namespace detail
}  // namespace polylbm
