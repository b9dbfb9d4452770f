#pragma once

#include <polylbm/coupling/solvent.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/solution_definitions.hpp>
#include <polylbm/lb/basic_fluid.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <variant>

namespace polylbm {

namespace detail {

/// Empties the planes of one precision into a field of another.
template <native_real From, native_real To>
struct hand_over_force {
  grid numbers;
  vec<From*> from;
  field_view<To, 3> to;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    for (int a = 0; a < 3 && from[a]; ++a) {
      to(at, a) += static_cast<To>(from[a][numbers.index(at)]);
      from[a][numbers.index(at)] = 0;
    }
  }
};

template <native_real Real, backend Backend>
void require_match(const solvent::properties& fluid, const solution<Real, Backend>& ions) {
  const extents cells = fluid.parts.whole().size();
  if (cells != ions.options().cells)
    fail("the fluid has ", cells, " cells and the electrolyte ", ions.options().cells,
         "; they must be the same");
  ions.parts().ranks().agree([&] {
    if (fluid.parts.own() != ions.parts().own())
      fail("the fluid and the electrolyte are split differently; give both the same communicator");
    if (fluid.backend != Backend::name)
      fail("the fluid is on the ", fluid.backend, " and the electrolyte on the ", Backend::name,
           "; give both the same backend");
    if (fluid.queue != queue_id(ions.backend()))
      fail("the fluid and the electrolyte are on different streams; give both the same backend value");
  });
  if (fluid.sheared)
    fail(
        "an electrolyte cannot be coupled to a fluid under Lees-Edwards shear; call stop_shear(), or shear "
        "it with moving walls");
  if (fluid.has_bodies)
    fail("an electrolyte cannot be coupled to a fluid with free bodies, which would not displace its ions");
  for (int id = 1; id <= ions.count_species() && ions.options().kT == 0; ++id) {
    if (const species_options each = ions.options_of({id}); each.friction) {
      fail("the electrolyte's kT is 0; it must be greater than 0 for ", label_of(each),
           " to push the fluid. Set it, or switch the species' friction off");
    }
  }
}

template <native_real Real, backend Backend>
void step_together(solvent& fluid, solution<Real, Backend>& ions, std::int64_t count) {
  using other_real = std::conditional_t<std::same_as<Real, float>, double, float>;
  const solvent::properties water = fluid.now();
  ions.parts().ranks().require_same("a coupled step ", count);
  require_steps(count);
  require_match(water, ions);

  ions.settle();
  static_cast<void>(ions.velocity_to_write());
  // The friction goes straight into the fluid's queue, or through planes of the ions' own precision.
  const solvent::force_field queue = fluid.queued_force();
  const auto* const other = std::get_if<field_view<other_real, 3>>(&queue);
  vec<Real*> force{};
  for (int a = 0; a < water.dimensions; ++a) {
    force[a] =
        other ? ions.scratch_memory().template reserve<Real>(scratch::friction, ions.numbers().size(), false, a)
              : plane_of(std::get<field_view<Real, 3>>(queue), a);
  }
  ions.meet_fluid(water.walls, water.wall_layout, water.density, water.viscosity);

  for (std::int64_t k = 0; k < count; ++k) {
    ions.solve();  // first, so that if it throws neither has stepped
    fluid.step();
    fluid.write_velocity(ions.velocity_to_write());
    ions.advance(force);
    if (other)
      for_each_cell(ions.backend(), ions.parts().own(),
                    hand_over_force<Real, other_real>{ions.numbers(), force, *other});
    ions.watch_advection();
  }
}

/// False only if both backends are known at compile time, and differ.
template <class Fluid, class Ions>
concept may_share_backend =
    !requires { requires !std::same_as<typename Fluid::backend_type, typename Ions::backend_type>; };

}  // namespace detail

/// Steps both. The fluid goes first, under the force that the last step queued. The species then move in its
/// new velocity, and queue their friction: kT times their flux vector for each unit of D, without noise.
///
/// The electrolyte first takes over the fluid's walls, whose cells lose their ions. A count of 0 does only
/// that, and checks the limits.
template <detail::fluid_solver Fluid, detail::ion_solver Ions>
void step(Fluid& fluid, Ions& ions, std::int64_t count = 1) {
  static_assert(detail::may_share_backend<Fluid, Ions>,
                "polylbm::step: the fluid and the electrolyte must have the same backend");
  auto&& water = solvent_of(core_of(fluid));
  step_together(water, core_of(ions), count);
}

}  // namespace polylbm
