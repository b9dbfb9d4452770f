#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/coupling/particles/fixed_point.hpp>
#include <polylbm/coupling/particles/nodes.hpp>
#include <polylbm/coupling/particles/routing.hpp>
#include <polylbm/lb/walls/map.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>

// Forces are summed as 64-bit integers, whose sum does not depend on the order. That takes three passes: one
// finds a bound on the forces, which sets the integers' scale; one adds them up; one turns the sums into
// forces.

namespace polylbm::detail {

struct spread_ledger {
  atomic_word bound;  ///< the bits of a double, which order as integers do
  double quantum;     ///< the force that 1 stands for
};

/// What the three passes share. The integers, three for each cell and six for each wall, are 0 between calls.
struct spread_target : node_numbering {
  std::int64_t all_particles;  ///< of all ranks
  extents cells;
  box own;
  step_clock clock;
  spread_ledger* ledger;
  node* found;  ///< the particles' nodes, and then the guests
  atomic_word* cell_sums;
  wall_map walls;

  /// The first pass calls this for each node. At some node of a particle, `force` plus `margin` must bound its
  /// force.
  POLYLBM_HOST_DEVICE void note(std::int64_t index, const node& here, const vec<double>& force,
                                double margin = 0) const {
    found[index] = here;
    const double size = std::abs(force[0]) + std::abs(force[1]) + std::abs(force[2]) + margin;
    if (!raise_bound(ledger->bound, size)) clock.faults.report(fault::force, particle_of(index));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE atomic_word* sums_of(cell at) const {
    return cell_sums + 3 * memory_index(own, at);
  }

  /// Torques are divided by a length that no lever arm reaches, so that they fit wherever the forces do.
  [[nodiscard]] POLYLBM_HOST_DEVICE double lever() const { return 1.0 * cells.x + cells.y + cells.z; }

  [[nodiscard]] POLYLBM_HOST_DEVICE fixed_point scale() const { return {ledger->bound, all_particles}; }

  /// The second pass calls this for each node on this rank. The share is in quanta.
  POLYLBM_HOST_DEVICE void add(const node& here, const vec<double>& share) const {
    const auto add_to = [](atomic_word* sums, const vec<double>& amount) {
      unrolled<3>([&](int a) { add_quanta(sums[a], amount[a]); });
    };
    if (here.owner == no_solid) return add_to(sums_of(here.at), share);
    atomic_raise(walls.receipts[here.owner].touched, 1);
    atomic_word* const sums = walls.receipts[here.owner].sums;
    const placement& where = walls.rows[here.owner].where;
    add_to(sums, share);
    add_to(sums + 3,
           cross((1 / lever()) * centre_of<double>(where.unwrapped(here.at) - where.frame.lower), share));
  }
};

/// `force(particle, first)` is the force on the fluid. It is asked at each node, and `first` is true for one of
/// them.
template <std::invocable<std::int64_t, bool> Force>
struct sum_forces {
  spread_target target;
  Force force;
  by_foreign_node<vec<double>> outbox;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const node here = target.found[index];
    const fixed_point scale = target.scale();
    if (target.clock.faults) return;
    if (index == 0) target.ledger->quantum = scale.quantum();

    const std::int64_t particle = target.particle_of(index);
    const vec<double> share =
        here.weight * scale.per_quantum() * force(particle, index == particle * target.nodes());
    if (target.own.contains(here.at)) return target.add(here, share);
    outbox[index] = share;
  }
};

struct sum_guest_force {
  spread_target target;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t guest, cell at, const vec<double>& share) const {
    if (guest == 0) target.ledger->quantum = target.scale().quantum();
    target.add(target.found[target.size() + guest] = {at, target.walls.owner(at)}, share);
  }
};

/// Runs over some walls and then some nodes, or over cells. Of those that share a sum, exactly one takes it,
/// so nothing else needs to be atomic.
template <std::floating_point Real>
struct deposit_forces {
  spread_target target;
  std::int64_t wall_slots;  ///< at least 1: slot 0 is no wall's, and clears the ledger instead
  raw_view<Real, true> queued;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (index == 0) {
      target.ledger->bound = 0;
    } else if (index < wall_slots) {
      deposit(target.walls.receipts[index]);
    } else if (!target.clock.faults) {
      const node here = target.found[index - wall_slots];
      if (target.own.contains(here.at))
        here.owner == no_solid ? deposit(here.at) : deposit(target.walls.receipts[here.owner]);
    }
  }

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    const atomic_word* const sums = target.sums_of(at);
    if ((sums[0] | sums[1] | sums[2]) != 0) deposit(at);
  }

 private:
  POLYLBM_HOST_DEVICE double take(atomic_word& sum) const {
    return static_cast<double>(static_cast<std::int64_t>(atomic_take(sum))) * target.ledger->quantum;
  }

  POLYLBM_HOST_DEVICE void deposit(wall_receipts& receipts) const {
    if (atomic_take(receipts.touched) == 0) return;
    receipts.add(target.clock.step() + 1, generate<wall_load>([&](int k) {
                   return take(receipts.sums[k]) * (k < 3 ? 1 : target.lever());
                 }));
  }

  POLYLBM_HOST_DEVICE void deposit(cell at) const {
    const auto amounts = generate<vec<double>>([&](int a) { return take(target.sums_of(at)[a]); });
    unrolled<3>([&](int a) {
      if (amounts[a] != 0) queued(at, a) = static_cast<Real>(queued(at, a) + amounts[a]);
    });
  }
};

}  // namespace polylbm::detail
