#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/batch.hpp>
#include <polylbm/coupling/particles/forces.hpp>
#include <polylbm/coupling/particles/repeated_ids.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/lb/quantities/tags.hpp>

#include <concepts>

// Batched calls on the caller's arrays. Positions may lie any number of boxes away. With device arrays a call
// only queues its work: a bad particle then makes it do nothing, and the next call of the fluid that waits
// throws.
//
// On several ranks the calls are collective and wait. Each particle is passed by one rank, which gets its
// result. Any rank will do, but the one that holds the particle is the fastest.

namespace polylbm {

/// One friction coefficient for all particles, or an array with one for each.
struct particle_friction {
  double common = 0;
  particle_scalars each{};
  bool individual = false;

  particle_friction(double coefficient = 0) : common(coefficient) {}

  template <class First, class... Rest>
    requires std::constructible_from<particle_scalars, First, Rest...>
  particle_friction(First&& first, Rest... rest) : each(first, rest...), individual(true) {}
};

struct particles {
  particle_vectors positions{};
  particle_vectors velocities{};
  writable_particle_vectors forces{};  ///< added to
  particle_friction friction{};
  /// They key the noise. Without them a particle's id is its index, counted through the ranks.
  particle_ids ids{};
};

namespace detail {

/// The calls on particles, compiled once for a core.
template <class Core>
struct point_coupling {
  static void velocity(Core& fluid, const particle_vectors& positions, const writable_particle_vectors& results,
                       const particle_options& options);
  static void density(Core& fluid, const particle_vectors& positions, const writable_particle_scalars& results,
                      const particle_options& options);
  static void spread(Core& fluid, const particle_vectors& positions, const particle_vectors& forces,
                     const particle_options& options);
  static void couple(Core& fluid, const particles& beads, const particle_options& options);
};

template <flow_core Flow, int Size>
void interpolate_flow(Flow& fluid, dimension powers, const particle_vectors& positions,
                      const particle_array<double, Size>& results, const particle_options& options) {
  require_same_call(fluid.parts(), options, "interpolate ", Size == 1 ? "density" : "velocity");
  particle_batch<Flow> batch(fluid, positions, options);
  const double unit = options.units.of(powers);
  const auto target = batch.bring("results", results);
  if (batch.total() == 0) return;
  const auto values = batch.template sample<Size>(ignore_node{});
  for_each_index(fluid.backend(), positions.count(),
                 store_interpolated<Size>{values, target, unit, batch.finder().clock.faults});
  batch.finish(target, results);
}

template <class Core>
void point_coupling<Core>::velocity(Core& fluid, const particle_vectors& positions,
                                    const writable_particle_vectors& results, const particle_options& options) {
  interpolate_flow(fluid, dim::velocity, positions, results, options);
}

template <class Core>
void point_coupling<Core>::density(Core& fluid, const particle_vectors& positions,
                                   const writable_particle_scalars& results, const particle_options& options) {
  interpolate_flow(fluid, dim::density, positions, results, options);
}

template <class Core>
void point_coupling<Core>::spread(Core& fluid, const particle_vectors& positions,
                                  const particle_vectors& forces, const particle_options& options) {
  require_same_call(fluid.parts(), options, "spread");
  particle_batch<Core> batch(fluid, positions, options);
  const given_forces given{batch.bring("forces", forces), 1 / (options.units.of(dim::force) * options.substeps),
                           dimensions<typename Core::stencil_type>};
  if (batch.total() == 0) return;
  for_each_index(fluid.backend(), batch.finder().size(),
                 bound_given_forces{batch.finder(), given, batch.prepare_spread()});
  batch.spread(given);
  batch.finish();
}

template <class Core>
void point_coupling<Core>::couple(Core& fluid, const particles& beads, const particle_options& options) {
  require_same_call(fluid.parts(), options, "couple");
  fluid.parts().ranks().agree([&] { require_non_negative("friction", beads.friction.common); });
  particle_batch<Core> batch(fluid, beads.positions, options);
  const friction_law law{.velocities = batch.bring("velocities", beads.velocities),
                         .frictions = batch.bring("frictions", beads.friction.each, beads.friction.individual),
                         .friction = beads.friction.common,
                         .per_speed_unit = 1 / options.units.of(dim::velocity),
                         .per_friction_unit = 1 / options.units.of(dim::friction),
                         .kT = fluid.options().kT,
                         .substeps = options.substeps,
                         .dimensions = dimensions<typename Core::stencil_type>};
  const double force_unit = options.units.of(dim::force);
  const auto forces = batch.bring("forces", beads.forces);
  const auto ids = batch.bring("ids", beads.ids, !beads.ids.absent());
  if (batch.total() == 0) return;

  if (law.kT > 0 && fluid.warnings().is_open(doubt::repeated_ids)) {
    const bool on_host = !replayable<typename Core::backend_type> || ids.address() != beads.ids.address();
    warn_of_repeated_ids(fluid.parts().ranks(), fluid.warnings(), on_host ? beads.ids : particle_ids{});
  }
  const auto flow = batch.template sample<3>(bound_friction{law, ids, batch.prepare_spread()});
  batch.spread(friction_forces{law, flow, forces, ids, batch.first(), force_unit, fluid.options().seed,
                               fluid.couplings(), batch.finder().clock});
  batch.finish(forces, beads.forces);
  fluid.count_coupling();
}

template <fluid_solver Fluid>
using points_on = point_coupling<core_t<Fluid>>;

}  // namespace detail

/// Writes the fluid's velocity at each position. A wall's cells give the wall's velocity.
template <detail::fluid_solver Fluid>
void interpolate(const Fluid& fluid, detail::velocity_tag /*which*/, const particle_vectors& positions,
                 const writable_particle_vectors& results, const particle_options& options = {}) {
  detail::points_on<Fluid>::velocity(core_of(fluid), positions, results, options);
}

/// Writes the fluid's density at each position. A wall's cells give the fluid's first density.
template <detail::fluid_solver Fluid>
void interpolate(const Fluid& fluid, detail::density_tag /*which*/, const particle_vectors& positions,
                 const writable_particle_scalars& results, const particle_options& options = {}) {
  detail::points_on<Fluid>::density(core_of(fluid), positions, results, options);
}

/// Adds point forces, each acting for one substep, to the queued force. What lands on a wall counts on that
/// wall in the next step. The result repeats bit for bit, in any order of the particles.
template <detail::fluid_solver Fluid>
void spread(Fluid& fluid, const particle_vectors& positions, const particle_vectors& forces,
            const particle_options& options = {}) {
  detail::points_on<Fluid>::spread(core_of(fluid), positions, forces, options);
}

/// Adds the friction −γ (v − u) and its noise, at the fluid's kT, to each particle's force, and spreads the
/// opposite. Call it once in each of the caller's steps; each call has fresh noise.
template <detail::fluid_solver Fluid>
void couple(Fluid& fluid, const particles& beads, const particle_options& options = {}) {
  detail::points_on<Fluid>::couple(core_of(fluid), beads, options);
}

}  // namespace polylbm
