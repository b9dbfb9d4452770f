#pragma once

#include <polylbm/coupling/bodies/solutes.hpp>
#include <polylbm/coupling/bodies/suspension.hpp>
#include <polylbm/coupling/solvent.hpp>
#include <polylbm/ek/basic_electrolyte.hpp>
#include <polylbm/ek/solution_definitions.hpp>
#include <polylbm/lb/basic_fluid.hpp>

#include <concepts>
#include <cstdint>
#include <variant>

namespace polylbm {

namespace detail {

/// Empties planes into a field of another precision, or with other ghosts.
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
  for (int id = 1; id <= ions.count_species() && ions.options().kT == 0; ++id) {
    if (const species_options each = ions.options_of({id}); each.friction) {
      fail("the electrolyte's kT is 0; it must be greater than 0 for ", label_of(each),
           " to push the fluid. Set it, or switch the species' friction off");
    }
  }
}

/// The friction goes straight into the fluid's queue, or through planes of the ions' own.
template <native_real Real, backend Backend>
class friction_route {
 public:
  friction_route(solvent& fluid, solution<Real, Backend>& ions) : fluid_(fluid), ions_(ions) {
    const solvent::force_field queue = fluid.queued_force();
    const auto* const same = std::get_if<field_view<Real, 3>>(&queue);
    const bool is_direct = same != nullptr && same->stored() == ions.numbers().stored();
    for (int a = 0; a < dimensions_ && !is_direct; ++a)
      own_[a] =
          ions.scratch_memory().template reserve<Real>(scratch::friction, ions.numbers().size(), false, a);
    fluid.expect_new_queue(is_direct && ions.pushes());
  }
  friction_route(const friction_route&) = delete;
  friction_route& operator=(const friction_route&) = delete;
  ~friction_route() { fluid_.expect_new_queue(false); }

  [[nodiscard]] vec<Real*> planes() const {
    if (own_[0] != nullptr) return own_;
    const auto queue = std::get<field_view<Real, 3>>(fluid_.queued_force());
    return generate<vec<Real*>>([&](int a) { return a < dimensions_ ? plane_of(queue, a) : nullptr; });
  }

  void hand_over() const {
    const auto into = [&]<native_real To>(const field_view<To, 3>& queue) {
      for_each_cell(ions_.backend(), ions_.parts().own(),
                    hand_over_force<Real, To>{ions_.numbers(), own_, queue});
    };
    if (own_[0] != nullptr) std::visit(into, fluid_.queued_force());
  }

 private:
  solvent& fluid_;
  solution<Real, Backend>& ions_;
  int dimensions_ = fluid_.now().dimensions;
  vec<Real*> own_{};
};

/// What differs between a coupled step with bodies and one without.
struct coupled_phases {
  function_ref<void()> place_bodies;
  function_ref<void()> step_fluid;
  function_ref<void()> push_bodies;
};

template <native_real Real, backend Backend>
void step_in_phases(solvent& fluid, solution<Real, Backend>& ions, std::int64_t count,
                    const coupled_phases& phases) {
  const solvent::properties water = fluid.now();
  require_match(water, ions);
  ions.meet_fluid(
      {water.walls, water.wall_layout, water.density, water.viscosity, water.shear, water.has_bodies});
  static_cast<void>(ions.velocity_to_write());

  const friction_route<Real, Backend> friction(fluid, ions);

  fluid.write_offset(ions.offset_to_write());
  if (count == 0) phases.place_bodies();
  for (std::int64_t k = 0; k < count; ++k) {
    phases.place_bodies();
    ions.solve();  // first, so that if it throws neither has stepped
    phases.step_fluid();
    fluid.write_velocity(ions.velocity_to_write());
    ions.advance_in_flow(friction.planes(), [&] { return fluid.is_confined(); });
    friction.hand_over();
    phases.push_bodies();
    fluid.write_offset(ions.offset_to_write());
    ions.watch_advection();
    ions.watch_open_ends();
  }
}

template <native_real Real, backend Backend>
void step_together(solvent& fluid, solution<Real, Backend>& ions, std::int64_t count) {
  ions.parts().ranks().require_same("a coupled step ", count);
  require_steps(count);
  if (fluid.now().has_bodies)
    fail("this fluid has free bodies, which must displace the ions; call step(fluid, suspension, ions, count)");
  step_in_phases(fluid, ions, count, {[] {}, [&] { fluid.step(); }, [] {}});
}

template <native_real Real, backend Backend>
void step_together(solvent& fluid, suspension_interface& bodies, solution<Real, Backend>& ions,
                   std::int64_t count) {
  if (bodies.size() == 0) return step_together(fluid, ions, count);
  ions.parts().ranks().require_same("a coupled step with bodies ", count);
  require_steps(count);
  const body_lists all = bodies.ready_for_solutes();
  if (all.largest_charge > 0) ions.require_room_for_charge(all.largest_charge);
  bodies_in_solution<Real, Backend> immersed(ions);
  step_in_phases(
      fluid, ions, count,
      {[&] { immersed.place(bodies.ready_for_solutes()); }, [&] { bodies.step(1); }, [&] { immersed.push(); }});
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

/// The same with free bodies, which displace the ions and carry their `charge`. What the ions and the field
/// give a body acts in its next step.
template <detail::fluid_solver Fluid, detail::ion_solver Ions>
void step(Fluid& fluid, suspension& bodies, Ions& ions, std::int64_t count = 1) {
  static_assert(detail::may_share_backend<Fluid, Ions>,
                "polylbm::step: the fluid and the electrolyte must have the same backend");
  auto&& water = solvent_of(core_of(fluid));
  step_together(water, *bodies_in(fluid, bodies), core_of(ions), count);
}

}  // namespace polylbm
