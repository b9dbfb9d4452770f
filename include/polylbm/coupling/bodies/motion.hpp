#pragma once

// From the sums over a body's links to its next position.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/window.hpp>
#include <polylbm/physics/bodies/rigid.hpp>

#include <cmath>
#include <cstdint>

namespace polylbm::detail {

/// What contacts give a body, as whole quanta. Such sums do not depend on their order, and what one body gains
/// the other loses exactly.
struct contact_ledger {
  atomic_word load[6];
  atomic_word repulsion[6];  ///< its part of the load
  atomic_word virial[6];
  atomic_word stiffness;  ///< by which its contacts share its inertia
};

struct quantised {
  double quantum;  ///< a power of two
  double per_quantum = 1 / quantum;

  POLYLBM_HOST_DEVICE double operator()(double value) const { return quantum * std::rint(value * per_quantum); }

  POLYLBM_HOST_DEVICE double read(atomic_word sum) const {
    return quantum * static_cast<double>(static_cast<std::int64_t>(sum));
  }

  POLYLBM_HOST_DEVICE vec6 read(const atomic_word (&sums)[6]) const {
    return generate<vec6>([&](int k) { return read(sums[k]); });
  }

  POLYLBM_HOST_DEVICE void add(atomic_word& sum, double value) const {
    if (value != 0) atomic_add(sum, static_cast<atomic_word>(std::llrint(value * per_quantum)));
  }

  POLYLBM_HOST_DEVICE void add(atomic_word (&sums)[6], const vec6& values) const {
    unrolled<6>([&](int k) { add(sums[k], values[k]); });
  }
};

/// A body within a step. Its mean motion is `alone` + `response`(what its contacts give it).
struct body_solution {
  vec6 alone;
  symmetric6 response;
  vec6 mean;
  contact_ledger ledger;
};

/// Adds up `count` of each body's numbers over its batches, from number `first` on.
struct gather_batches {
  body_arrays all;
  const int* first_batches;
  int first;
  int count;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const auto number_in = [&](body_sums& sums) -> double& {
      return reinterpret_cast<double*>(&sums)[first + index % count];
    };
    double sum = 0;
    for (int batch = first_batches[index / count]; batch < first_batches[index / count + 1]; ++batch) {
      sum += number_in(all.batch_sums[batch]);
      number_in(all.batch_sums[batch]) = 0;
    }
    number_in(all.totals[index / count]) = sum;
  }
};

struct add_link_virial {
  body_arrays all;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    all.states[index].virial = all.states[index].virial + all.totals[index].virial;
  }
};

POLYLBM_HOST_DEVICE inline vec<double> buoyant_weight(const body_state& state, double fluid_density,
                                                      const vec<double>& gravity) {
  return (state.mass - fluid_density * state.volume) * gravity;
}

struct solve_alone {
  body_arrays all;
  body_solution* solutions;
  double density;
  vec<double> gravity;
  vec<double> force_on_cells;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const body_state& state = all.states[index];
    drag_sums<double>& sums = all.totals[index].links;
    sums.mass += state.mass_owed;
    body_solution found{state.motion, {}, {}, {}};
    if (state.driven == 0) {
      const fluid_drag drag = fluid_drag::of(sums, state.density_around);
      const vec<double> pull = buoyant_weight(state, density, gravity) + sums.cells * force_on_cells;
      found.response = response_of(mass_matrix(state.mass, state.inertia(all.frame.dimensions)), drag);
      found.alone = state.motion +
                    found.response(drag(state.motion) + state.external + state.solute_load + joined(pull, {}));
    }
    found.mean = found.alone;
    solutions[index] = found;
  }
};

struct follow_contacts {
  body_solution* solutions;
  quantised scale;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    body_solution& own = solutions[index];
    if (own.ledger.stiffness != 0) own.mean = own.alone + own.response(scale.read(own.ledger.load));
  }
};

/// Tells the links how to bounce, and moves the body. One that is too fast stays where it is, so that its cells
/// can still be found.
struct move_body {
  body_arrays all;
  const body_solution* solutions;
  quantised scale;
  double density;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    body_state& state = all.states[index];
    const drag_sums<double>& sums = all.totals[index].links;
    const contact_ledger& ledger = solutions[index].ledger;
    const vec6 mean = solutions[index].mean;
    all.placed[index].motion = state.footing.motion = mean;
    all.placed[index].returned = sums.weight > 0 ? returned_mass(sums, state.density_around, mean) : 0;

    state.hydrodynamic = fluid_drag::of(sums, state.density_around)(mean) + scale.read(ledger.load) -
                         scale.read(ledger.repulsion);
    state.solute_load = {};
    state.virial = {scale.read(ledger.virial)};
    state.mass_owed = sums.weight > 0 ? 0 : sums.mass;
    if (sums.weight > 0)  // slowly, or it would feed the flicker back
      state.density_around += 0.05 * (density + sums.arriving / sums.weight - state.density_around);
    if (!(state.speed_with(mean) <= top_body_speed))
      return all.frame.clock.faults.report(fault::body_speed, state.id);

    state.motion = 2.0 * mean - state.motion;
    const vec<double> angular_momentum = state.inertia(all.frame.dimensions)(angular_part(state.motion));
    state.position = state.position + linear_part(mean);
    state.orientation = state.orientation.then(angular_part(mean));
    if (state.driven == 0 && state.reach() != state.least_radius()) {
      state.motion =
          joined(linear_part(state.motion), inverse_of(state.inertia(all.frame.dimensions))(angular_momentum));
    }
    state.fold_into(all.frame.images());
  }
};

}  // namespace polylbm::detail
