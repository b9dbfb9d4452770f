#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/ek/electrolyte.hpp>
#include <polylbm/lb/quantities/flow_field.hpp>
#include <polylbm/lb/fluid.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm {
namespace detail {

/// What an electrolyte needs of a fluid.
template <any_fluid Fluid>
class solvent {
 public:
  using real = typename Fluid::real;

  explicit solvent(Fluid& fluid) : fluid_(fluid) {}

  [[nodiscard]] bool sheared() const { return fluid_.shear_.active(); }
  [[nodiscard]] double most_pressure() const {
    return bearable_pressure(fluid_.options_.density, fluid_.viscosity());
  }
  [[nodiscard]] wall_map walls() const { return fluid_.walls_.map(); }
  [[nodiscard]] std::uint64_t wall_layout() const { return fluid_.walls_.layout(); }

  /// Allocates it on the first call.
  [[nodiscard]] field_view<real, 3> queued_force() const {
    fluid_.allocate_forces(force_kind::queued);
    return fluid_.forces_.views().queued;
  }

  template <std::floating_point Target>
  void write_velocity(const field_view<Target, 3>& velocity) const {
    write_flow(fluid_.backend(), fluid_.lattice(), velocity);
  }

 private:
  Fluid& fluid_;
};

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

struct fluid_coupling {
  template <any_fluid Fluid, any_electrolyte Ions>
  static void run(Fluid& fluid, Ions& ions, std::int64_t count) {
    using Real = typename Ions::precision_type;
    using FluidReal = typename solvent<Fluid>::real;
    const solvent<Fluid> water(fluid);
    ions.ranks().require_same("a coupled step ", count);
    require_steps(count);
    require_match(fluid, ions);
    ions.settle();
    ions.allocate_velocity();
    const field_view<FluidReal, 3> queue = water.queued_force();
    vec<Real*> force{};
    for (int a = 0; a < dimensions<typename Fluid::stencil_type>; ++a) {
      if constexpr (std::same_as<Real, FluidReal>) {
        force[a] = plane_of(queue, a);
      } else {
        force[a] = ions.workspace_.template reserve<Real>(scratch::friction, ions.numbers_.size(), false, a);
      }
    }
    if (!ions.boundaries_.recognise_walls(water.walls(), water.wall_layout())) {
      refuse_if_any(ions.beyond_limits(water.most_pressure(), water.walls()));  // before any ions are lost
      ions.boundaries_.take_walls(water.walls(), water.wall_layout());
      ions.layout_changed();
    }
    ions.prepare(water.most_pressure());

    for (std::int64_t k = 0; k < count; ++k) {
      ions.solve();  // first, so that if it throws neither has stepped
      fluid.step();
      water.write_velocity(ions.velocity_.view());
      ions.ghosts_filled_ = false;
      ions.advance(force);
      if constexpr (!std::same_as<Real, FluidReal>)
        for_each_cell(ions.backend(), ions.local_bounds(),
                      hand_over_force<Real, FluidReal>{ions.numbers_, force, queue});
    }
  }

 private:
  template <any_fluid Fluid, any_electrolyte Ions>
  static void require_match(Fluid& fluid, const Ions& ions) {
    if (fluid.cells() != ions.cells())
      fail("the fluid has ", fluid.cells(), " cells and the electrolyte ", ions.cells(),
           "; they must be the same");
    ions.ranks().agree([&] {
      if (fluid.local_bounds() != ions.local_bounds())
        fail("the fluid and the electrolyte are split differently; give both the same communicator");
      if (fluid.backend() != ions.backend())
        fail("the fluid and the electrolyte are on different streams; give both the same backend value");
    });
    if (solvent<Fluid>(fluid).sheared())
      fail(
          "an electrolyte cannot be coupled to a fluid under Lees-Edwards shear; call stop_shear(), or shear "
          "it with moving walls");
    for (const auto& each : ions.mixture_.list()) {
      if (each.options.friction && ions.kT() == 0) {
        fail("the electrolyte's kT is 0; it must be greater than 0 for ", label_of(each.options),
             " to push the fluid. Set it, or switch the species' friction off");
      }
    }
  }
};

}  // namespace detail

/// Steps both. The fluid goes first, under the force that the last step queued. The species then move in its
/// new velocity, and queue their friction: kT times their flux vector for each unit of D, without noise.
///
/// The electrolyte first takes over the fluid's walls, whose cells lose their ions. A count of 0 does only
/// that, and checks the limits.
template <detail::any_fluid Fluid, detail::any_electrolyte Ions>
void step(Fluid& fluid, Ions& ions, std::int64_t count = 1) {
  constexpr bool together = std::same_as<typename Fluid::backend_type, typename Ions::backend_type>;
  static_assert(together, "polylbm::step: the fluid and the electrolyte must have the same backend");
  if constexpr (together) detail::fluid_coupling::run(fluid, ions, count);
}

}  // namespace polylbm
