#pragma once

// A body's vectors, as users read and write them: unfolded, and one at a time or in arrays.

#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/options.hpp>
#include <polylbm/coupling/bodies/state.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>

#include <cstdint>

namespace polylbm::detail {

POLYLBM_HOST_DEVICE inline vec<double> value_in(const body_state& state, body_value which,
                                                const periodic_images& images) {
  switch (which) {
    case body_value::position:
      return state.unfolded(images);
    case body_value::velocity:
      return linear_part(state.motion) + state.image(images) * images.jump;
    case body_value::angular_velocity:
      return angular_part(state.motion);
    case body_value::external_force:
      return linear_part(state.external);
    case body_value::external_torque:
      return angular_part(state.external);
    case body_value::heading:
      return state.orientation(state.own_heading);
    case body_value::hydrodynamic_force:
      return linear_part(state.hydrodynamic);
    case body_value::electrokinetic_force:
      return linear_part(state.solute_load);
    default:
      return angular_part(state.hydrodynamic);
  }
}

POLYLBM_HOST_DEVICE inline void put_value(body_state& state, body_value which, const vec<double>& value,
                                          const periodic_images& images) {
  switch (which) {
    case body_value::position:
      state.motion = state.motion + joined(state.image(images) * images.jump, {});
      state.position = value;
      state.periods = {};
      return state.fold_into(images);
    case body_value::velocity:
      state.motion = joined(value - state.image(images) * images.jump, angular_part(state.motion));
      return;
    case body_value::angular_velocity:
      state.motion = joined(linear_part(state.motion), value);
      return;
    case body_value::external_force:
      state.external = joined(value, angular_part(state.external));
      return;
    default:
      state.external = joined(linear_part(state.external), value);
  }
}

/// Finite, and in two dimensions within the plane, or normal to it if it turns.
POLYLBM_HOST_DEVICE inline bool is_in_range(body_value which, const vec<double>& value, int dimensions) {
  if (!(dot(value, value) < 1e24)) return false;
  if (dimensions == 3 || which == body_value::position) return true;
  const bool turns = which == body_value::angular_velocity || which == body_value::external_torque;
  return turns ? value[0] == 0 && value[1] == 0 : value[2] == 0;
}

POLYLBM_HOST_DEVICE inline bool accepts_value(body_state state, body_value which, const vec<double>& value,
                                              const body_box& frame) {
  if (!is_in_range(which, value, frame.dimensions)) return false;
  put_value(state, which, value, frame.images());
  const bool moves = which != body_value::external_force && which != body_value::external_torque;
  return !moves || state.speed_with(state.motion) <= top_body_speed;
}

struct read_body_values {
  body_box frame;
  const body_state* states;
  body_value which;
  writable_particle_vectors results;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    results.store(index, value_in(states[index], which, frame.images()));
  }
};

/// It runs twice: first it only checks, so that a refusal changes nothing.
struct write_body_values {
  body_box frame;
  body_state* states;
  body_value which;
  particle_vectors given;
  bool checks;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const fault_record& faults = frame.clock.faults;
    if (checks && !accepts_value(states[index], which, given.load(index), frame))
      faults.report(fault::body_value, states[index].id);
    if (!checks && !faults) put_value(states[index], which, given.load(index), frame.images());
  }
};

}  // namespace polylbm::detail
