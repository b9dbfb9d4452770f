#pragma once

// Free bodies among ions. Before a step each body writes its distance and its charge into the cells around it.
// After it, it takes the field's force on that charge, and what its surface has withheld from the fluid of the
// ions' friction. Together with the fluid's part that is the force of whole links on all charges, which adds up
// to the external field's on the net charge.

#include <polylbm/backend/backend.hpp>
#include <polylbm/coupling/bodies/core.hpp>
#include <polylbm/coupling/bodies/window.hpp>
#include <polylbm/ek/solution.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

namespace polylbm::detail {

/// The cells whose links a body changes: those within √3 of one that it cuts.
struct body_shell {
  static constexpr double depth = 2.25;

  body_window window;
  cell size;
  symmetric3 form;
  double outermost;  ///< of r·form(r)
  double charge;     ///< for each unit of weight

  /// The charge lies within a cell of the surface.
  POLYLBM_HOST_DEVICE static double weight(double distance) { return math::max(1 - std::abs(distance), 0.0); }

  /// Calls `visit(cell, lever, distance)` for this lane's share, also for the cells of other ranks. The
  /// distance is exact for a sphere, and for an ellipsoid near its surface.
  template <std::invocable<cell, vec<double>, double> Visit>
  POLYLBM_HOST_DEVICE void for_each_cell(const body_batch& batch, batch_lane own, Visit visit) const {
    batch.share(own, size.x * size.y * size.z, [&](int k) {
      const int row = k / size.x;
      const cell local{k - row * size.x, row % size.y, row / size.y};
      const vec<double> lever = window.point(local).lever;
      const vec<double> slope = form(lever);
      const double square = dot(lever, slope);
      if (square > outermost) return;
      const double distance = square > 0 ? (square - std::sqrt(square)) / length_of(slope) : -2.0 * size.x;
      visit(window.at(local), lever, distance);
    });
  }
};

/// What all passes share.
struct shell_work {
  body_lists bodies;
  body_shell* shells;
  vec6* batch_sums;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool owns(const body_shell& shell, cell at) const {
    return shell.window.is_own() || bodies.all.frame.part.own.contains(at);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec6 total_of(std::int64_t body) const {
    vec6 sum{};
    for (int k = bodies.first_batches[body]; k < bodies.first_batches[body + 1]; ++k) sum = sum + batch_sums[k];
    return sum;
  }
};

struct plan_shell : shell_work {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const body_state& state = bodies.all.states[index];
    const body_box& frame = bodies.all.frame;
    const int side = static_cast<int>(2 * (state.reach() + body_shell::depth)) + 1;
    const cell whole = frame.part.whole.upper;
    const cell size{math::min(side, whole.x), math::min(side, whole.y), math::min(side, whole.z)};
    const double grown = 1 + body_shell::depth / (state.least_radius() - 0.05);
    const auto inverse_squares = generate<vec<double>>([&](int a) {
      // Fractions that are linear in the distance would add this much to a curved body.
      const double radius = state.radii[a] - (frame.dimensions - 1) / (24 * state.radii[a]);
      return 1 / (radius * radius);
    });
    shells[index] = {{frame.images(), state.centre(frame.dimensions), size, frame.part},
                     size,
                     state.orientation.of_diagonal(inverse_squares),
                     grown * grown,
                     0};
  }
};

/// Sums the weights of the charge too.
struct mark_room : shell_work {
  body_imprint imprint;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE vec<double, 1> operator()(int number, batch_lane own) const {
    const body_batch batch = bodies.all.batches[number];
    at_hand<body_shell> shell = shells[batch.body];
    vec<double, 1> weights{};
    shell.for_each_cell(batch, own, [&](cell at, const vec<double>& /*lever*/, double distance) {
      weights[0] += body_shell::weight(distance);
      if (owns(shell, at)) imprint.mark(at, batch.body + 1, 0.5 + distance);
    });
    return weights;
  }

  POLYLBM_HOST_DEVICE void finish(int number, const vec<double, 1>& weights) const {
    batch_sums[bodies.all.batches[number].number] = {weights[0]};
  }
};

struct share_out_charge : shell_work {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    shells[index].charge = bodies.all.states[index].charge / total_of(index)[0];
  }
};

struct spread_charge : shell_work {
  body_imprint imprint;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(int number, batch_lane own) const {
    const body_batch batch = bodies.all.batches[number];
    at_hand<body_shell> shell = shells[batch.body];
    if (shell.charge == 0) return;
    shell.for_each_cell(batch, own, [&](cell at, const vec<double>& /*lever*/, double distance) {
      if (body_shell::weight(distance) > 0 && owns(shell, at))
        imprint.add_charge(at, shell.charge * body_shell::weight(distance));
    });
  }
};

template <native_real Real>
struct sum_solute_load : shell_work {
  solute_forces<Real> forces;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE vec6 operator()(int number, batch_lane own) const {
    const body_batch batch = bodies.all.batches[number];
    at_hand<body_shell> shell = shells[batch.body];
    vec6 load{};
    shell.for_each_cell(batch, own, [&](cell at, const vec<double>& lever, double distance) {
      if (!owns(shell, at)) return;
      const int index = forces.numbers.index(at);
      vec<double> force{};
      if (forces.withheld[0] != nullptr) {  // the loads do not wait for each other
        const auto withheld = generate<vec<Real>>([&](int a) { return forces.withheld[a][index]; });
        const bool is_own = forces.owners[index] == batch.body + 1U;
        force = generate<vec<double>>([&](int a) { return keep_if(is_own, withheld[a]); });
      }
      if (const double charge = shell.charge * body_shell::weight(distance); charge != 0)
        force = force + charge * field_at(at);
      load = load + arm_of(force, lever);
    });
    return load;
  }

  POLYLBM_HOST_DEVICE void finish(int number, const vec6& load) const {
    batch_sums[bodies.all.batches[number].number] = load;
  }

 private:
  /// With the gradient that the ions' links take, so that action and reaction are equal.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> field_at(cell at) const {
    const field_in_medium<Real>& electric = forces.electric;
    if (!electric.potential) return electric.external_field;
    const neighbourhood around = forces.numbers.around(at);
    const bool at_plane =
        electric.shear.is_beyond(at - cell{1, 1, 1}) || electric.shear.is_beyond(at + cell{1, 1, 1});
    const Real* const potential = electric.potential.data();
    if (at_plane) return field_at_plane(at);
    sparse_sum<Real> field[3];
    unrolled<links<d3q27>>([&](int k) {
      const cell step = link_of<d3q27>(k);
      const Real drop =
          static_cast<Real>(forces.links.weights[k]) * (potential[around(-step)] - potential[around(step)]);
      unrolled<3>([&](int a) { field[a].add(step[a], drop); });
    });
    return electric.external_field + 0.5 * vec<double>{field[0].value, field[1].value, field[2].value};
  }

  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE vec<double> field_at_plane(cell at) const {
    vec<double> field = forces.electric.external_field;
    for (int k = 0; k < forces.links.links; ++k) {
      const cell step = link_of<d3q27>(k);
      const double drop = forces.electric.potential_at(at, -step) - forces.electric.potential_at(at, step);
      field = field + forces.links.weights[k] * drop / 2 * to_vec<double>(step);
    }
    return field;
  }
};

/// A disc moves in its plane.
struct queue_solute_load : shell_work {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const vec6 load = total_of(index);
    bodies.all.states[index].solute_load =
        bodies.all.frame.dimensions == 3 ? load : vec6{load[0], load[1], 0, 0, 0, load[5]};
  }
};

/// Lives for one call of `step`. Its memory is the electrolyte's.
template <native_real Real, backend Backend>
class bodies_in_solution {
 public:
  explicit bodies_in_solution(solution<Real, Backend>& ions) : ions_(ions) {}

  void place(const body_lists& bodies) {
    const Backend backend = ions_.backend();
    const bool pinned = ions_.time().was_captured();
    ions_.parts().ranks().agree([&] {
      work_ = {bodies,
               ions_.scratch_memory().template reserve<body_shell>(scratch::body_shells, bodies.count, pinned),
               ions_.scratch_memory().template reserve<vec6>(scratch::body_sums, bodies.batches, pinned)};
    });
    const body_imprint imprint = ions_.imprint_to_write(bodies.largest_charge);
    for_each_index(backend, bodies.count, plan_shell{work_});
    sum_batches(backend, bodies.batches, mark_room{work_, imprint});
    if (imprint.charges != nullptr) {
      for_each_index(backend, bodies.count, share_out_charge{work_});
      for_each_batch(backend, bodies.batches, spread_charge{work_, imprint});
    }
    ions_.take_imprint(imprint);
  }

  void push() const {
    const Backend backend = ions_.backend();
    sum_batches(backend, work_.bodies.batches, sum_solute_load<Real>{work_, ions_.forces_on_bodies()});
    if (const team& ranks = ions_.parts().ranks(); !ranks.alone()) {
      std::vector<vec6> sums(work_.bodies.batches);
      copy(backend, sums.data(), work_.batch_sums, sums.size() * sizeof(vec6));
      ranks.add_up(as_numbers(std::span(sums)));
      send(backend, work_.batch_sums, sums.data(), sums.size() * sizeof(vec6));
    }
    for_each_index(backend, work_.bodies.count, queue_solute_load{work_});
  }

 private:
  solution<Real, Backend>& ions_;
  shell_work work_{};
};

}  // namespace polylbm::detail
