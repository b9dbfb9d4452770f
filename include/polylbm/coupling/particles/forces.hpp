#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/philox.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/coupling/particles/sampling.hpp>
#include <polylbm/coupling/particles/spreading.hpp>
#include <polylbm/physics/particles/friction.hpp>

#include <cstdint>
#include <limits>

namespace polylbm::detail {

/// A fluid neither takes nor gives force along an axis that its stencil lacks.
POLYLBM_HOST_DEVICE inline vec<double> within(int dimensions, const vec<double>& force) {
  return {force[0], dimensions > 1 ? force[1] : 0, dimensions > 2 ? force[2] : 0};
}

/// The caller's own forces, for `spread`.
struct given_forces {
  particle_vectors forces;
  double to_fluid;
  int dimensions;

  POLYLBM_HOST_DEVICE vec<double> operator()(std::int64_t particle, bool /*first*/) const {
    return within(dimensions, to_fluid * forces.load(particle));
  }
};

struct bound_given_forces {
  node_finder finder;
  given_forces given;
  spread_target target;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t particle = finder.particle_of(index);
    if (finder.placed(particle))
      target.note(index, finder(index, finder.shear_now().offset), given(particle, false));
  }
};

/// The friction on the caller's particles, in lattice units.
struct friction_law {
  particle_vectors velocities;
  particle_scalars frictions;  ///< absent if all have `friction`
  double friction;
  double per_speed_unit;
  double per_friction_unit;
  double kT;
  int substeps;
  int dimensions;

  [[nodiscard]] POLYLBM_HOST_DEVICE double friction_of(std::int64_t particle) const {
    return (frictions.count() > 0 ? frictions.load(particle)[0] : friction) * per_friction_unit;
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE double noise_amplitude(double gamma) const {
    return friction_noise(gamma, kT, substeps);
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> drag(std::int64_t particle, double gamma,
                                                     const vec<double>& flow) const {
    return within(dimensions, drag_on_point(gamma, per_speed_unit * velocities.load(particle), flow));
  }
};

/// Weights are positive and sum to 1, so the drag in the fastest node's flow bounds that in the interpolated
/// one.
struct bound_friction {
  friction_law law;
  particle_ids ids;
  spread_target target;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index, const node& here, const vec<double>& flow) const {
    const std::int64_t particle = target.particle_of(index);
    const double gamma = law.friction_of(particle);
    if (!(gamma >= 0 && gamma <= std::numeric_limits<double>::max()))
      return target.clock.faults.report(fault::friction, particle);
    if (ids.count() > 0 && ids.is_negative(particle)) return target.clock.faults.report(fault::id, particle);
    target.note(index, here, law.drag(particle, gamma, flow),
                3 * uniform_width / 2 * law.noise_amplitude(gamma));
  }
};

/// Adds the force to the particle, and gives the fluid the opposite, for the share of its step that it lasts.
struct friction_forces {
  friction_law law;
  node_values<3> flow;
  writable_particle_vectors forces;
  particle_ids ids;
  std::int64_t first_id;  ///< of this rank, if the caller gives no ids
  double force_unit;
  std::uint64_t seed;
  std::uint32_t substep;
  step_clock clock;

  POLYLBM_HOST_DEVICE vec<double> operator()(std::int64_t particle, bool first) const {
    const double gamma = law.friction_of(particle);
    vec<double> force = law.drag(particle, gamma, flow.at_particle(particle));
    if (law.kT > 0) {
      const auto id = static_cast<std::uint64_t>(ids.count() > 0 ? ids.load(particle)[0] : first_id + particle);
      const vec<std::uint32_t> index{static_cast<std::uint32_t>(id), static_cast<std::uint32_t>(id >> 28U),
                                     substep};
      const random_words block = philox(counter_of(clock.step(), particle_channel, index), seed);
      const auto noise = generate<vec<double>>([&](int a) { return unit_noise<double>(block[a / 2], a); });
      force = force + law.noise_amplitude(gamma) * within(law.dimensions, noise);
    }
    if (first) forces.store(particle, forces.load(particle) + force_unit * force);
    return (-1.0 / law.substeps) * force;
  }
};

}  // namespace polylbm::detail
