#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/policy.hpp>
#include <polylbm/core/values.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/kernel/fluid/populations.hpp>
#include <polylbm/kernel/sweep.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/options.hpp>
#include <polylbm/lb/quantities/view.hpp>
#include <polylbm/physics/collision/policy.hpp>
#include <polylbm/physics/collision/shipped.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm {
namespace kernel {

/// The caller's arrays and parameters. The force on a cell is `body_force` plus `force`, if that view is given.
/// If `velocity` is given, every setter refreshes it. Both must cover the cells of the populations.
template <caller_populations Populations,
          collision_for<typename Populations::stencil_type, typename Populations::real_type> Collision = trt>
struct lattice {
  static_assert(detail::adaptors_fit<Collision, typename Populations::real_type>,
                "polylbm::kernel::lattice: the noise of thermal<C> needs a C that returns rates, and is not "
                "thermal itself. So does ghost_free<C>; write thermal<ghost_free<C>> for both");

  Populations populations{};
  double viscosity = 0;
  vector3 body_force{};
  field_view<typename Populations::real_type, 3> force{};
  field_view<typename Populations::real_type, 3> velocity{};
  double kT = 0;
  std::uint64_t seed = 0;
  std::uint64_t step = 0;  ///< a thermal collision needs a new one each time
  Collision collision{};
};

}  // namespace kernel

namespace detail {

template <kernel::caller_populations P, kernel_value Collision>
auto view_lattice(const kernel::lattice<P, Collision>& given) {
  require_vector<typename P::real_type>("body_force", given.body_force, dimensions<typename P::stencil_type>);
  auto values = plain(given.populations);
  require_cover("force", given.force, values.slots.inner, values.slots.outer);
  require_cover("velocity", given.velocity, values.slots.inner, values.slots.outer);
  return lattice_view<decltype(values)>{
      .populations = values,
      .forces = {.applied_everywhere = given.body_force, .applied = given.force},
      .velocity = given.velocity,
      .viscosity = given.viscosity,
      .kT = given.kT,
      .clock = {.fixed = given.step}};
}

template <kernel::caller_populations P, kernel_value Collision>
void require_collision(const kernel::lattice<P, Collision>& given) {
  require_positive<typename P::real_type>("viscosity", given.viscosity);
  require_temperature<typename P::real_type>(given.kT, is_thermal<Collision>);
  validate(given.collision);
}

template <kernel::caller_populations P>
using plain_cell = fluid_cell<plain_view<typename P::stencil_type, typename P::real_type>>;

}  // namespace detail

namespace kernel {

/// One quantity of a lattice, for `get`, `set`, `add`, `fill`, `sum` and `profile`. The caller keeps its own
/// queue of forces and its own walls, so the only force here is `applied_force`, and it needs the lattice's
/// `force`.
template <caller_populations P, detail::kernel_value Collision, detail::quantity_of<detail::plain_cell<P>> Q>
[[nodiscard]] auto view(const lattice<P, Collision>& given, Q which) {
  if constexpr (detail::is_force<Q>) {
    static_assert(Q::kind == detail::force_kind::applied,
                  "polylbm::kernel::view: a lattice's only force is applied_force");
    if (!given.force) detail::fail("the lattice's force is empty; applied_force needs that view");
  }
  const auto view_of = [&]<class Bound>(Bound bound) {
    const auto cells = detail::view_lattice(given);
    return detail::quantity_view<decltype(cells.populations), Bound>{bound, cells};
  };
  if constexpr (std::same_as<Q, detail::pressure_tag<>>) {
    using Real = typename P::real_type;
    detail::require_collision(given);
    if constexpr (detail::rates_vary<Collision, Real>) {
      return view_of(detail::pressure_tag<Collision>{given.collision});
    } else {
      return view_of(
          detail::pressure_tag<>{detail::uniform_stress_rates<Real>(given.collision, given.viscosity)});
    }
  } else {
    return view_of(which);
  }
}

}  // namespace kernel
}  // namespace polylbm
