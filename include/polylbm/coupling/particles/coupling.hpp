#pragma once

#include <polylbm/core/errors.hpp>
#include <polylbm/core/units.hpp>
#include <polylbm/lb/fluid.hpp>
#include <polylbm/lb/quantities/tags.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/batch.hpp>
#include <polylbm/coupling/particles/forces.hpp>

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
  particle_ids
      ids{};  ///< they key the noise; without them a particle's id is its index, counted through the ranks
};

namespace detail {

template <any_fluid Fluid, int Size>
void interpolate_flow(const Fluid& fluid, dimension powers, const particle_vectors& positions,
                      const particle_array<double, Size>& results, const particle_options& options) {
  require_same_call(domain_of(fluid), options, "interpolate ", Size == 1 ? "density" : "velocity");
  particle_batch<const Fluid> batch(fluid, positions, options);
  const double unit = options.units.of(powers);
  const auto target = batch.bring("results", results);
  if (batch.total() == 0) return;
  const auto values = batch.template sample<Size>(ignore_node{});
  for_each_index(fluid.backend(), positions.count(),
                 store_interpolated<Size>{values, target, unit, batch.finder().clock.faults});
  batch.finish(target, results);
}

}  // namespace detail

/// Writes the fluid's velocity at each position. A wall's cells give the wall's velocity.
template <detail::any_fluid Fluid>
void interpolate(const Fluid& fluid, detail::velocity_tag /*which*/, const particle_vectors& positions,
                 const writable_particle_vectors& results, const particle_options& options = {}) {
  detail::interpolate_flow(fluid, dim::velocity, positions, results, options);
}

/// Writes the fluid's density at each position. A wall's cells give the fluid's first density.
template <detail::any_fluid Fluid>
void interpolate(const Fluid& fluid, detail::density_tag /*which*/, const particle_vectors& positions,
                 const writable_particle_scalars& results, const particle_options& options = {}) {
  detail::interpolate_flow(fluid, dim::density, positions, results, options);
}

/// Adds point forces, each acting for one substep, to the queued force. What lands on a wall counts on that
/// wall in the next step. The result repeats bit for bit, in any order of the particles.
template <detail::any_fluid Fluid>
void spread(Fluid& fluid, const particle_vectors& positions, const particle_vectors& forces,
            const particle_options& options = {}) {
  detail::require_same_call(domain_of(fluid), options, "spread");
  detail::particle_batch<Fluid> batch(fluid, positions, options);
  const detail::given_forces given{batch.bring("forces", forces),
                                   1 / (options.units.of(dim::force) * options.substeps),
                                   dimensions<typename Fluid::stencil_type>};
  if (batch.total() == 0) return;
  for_each_index(fluid.backend(), batch.finder().size(),
                 detail::bound_given_forces{batch.finder(), given, batch.prepare_spread()});
  batch.spread(given);
  batch.finish();
}

/// Adds the friction −γ (v − u) and its noise, at the fluid's kT, to each particle's force, and spreads the
/// opposite. Call it once in each of the caller's steps; each call has fresh noise.
template <detail::any_fluid Fluid>
void couple(Fluid& fluid, const particles& beads, const particle_options& options = {}) {
  detail::require_same_call(domain_of(fluid), options, "couple");
  domain_of(fluid).ranks().agree([&] { detail::require_non_negative("friction", beads.friction.common); });
  detail::particle_batch<Fluid> batch(fluid, beads.positions, options);
  const detail::friction_law law{
      .velocities = batch.bring("velocities", beads.velocities),
      .frictions = batch.bring("frictions", beads.friction.each, beads.friction.individual),
      .friction = beads.friction.common,
      .per_speed_unit = 1 / options.units.of(dim::velocity),
      .per_friction_unit = 1 / options.units.of(dim::friction),
      .kT = fluid.kT(),
      .substeps = options.substeps,
      .dimensions = dimensions<typename Fluid::stencil_type>};
  const double force_unit = options.units.of(dim::force);
  const auto forces = batch.bring("forces", beads.forces);
  const auto ids = batch.bring("ids", beads.ids, !beads.ids.absent());
  if (batch.total() == 0) return;

  const auto flow = batch.template sample<3>(detail::bound_friction{law, batch.prepare_spread()});
  batch.spread(detail::friction_forces{law, flow, forces, ids, batch.first(), force_unit, batch.seed(),
                                       batch.substep(), batch.finder().clock});
  batch.finish(forces, beads.forces);
  batch.count_substep();
}

}  // namespace polylbm
