#pragma once

// Before each sweep the bodies free the cells that they have left, bid for those that they hold, and survey
// their windows. A body takes over the momentum of a cell that it covers and pays for one that it frees; the
// mass beyond the first density's goes out over its links. Where bodies overlap, the later one has the cell, so
// the map follows from their footings alone.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/coupling/bodies/window.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/physics/fluid/cell_state.hpp>
#include <polylbm/physics/fluid/noise.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// Marks a bid for a cell that was fluid.
inline constexpr body_number newly_covered = 1U << 31U;

/// What cells give a body: a load, a mass, and the load's virial.
struct cell_gifts : vec<double, 13> {
  POLYLBM_HOST_DEVICE void add(const vec<double>& momentum, double mass, const vec<double>& lever) {
    const vec6 load = arm_of(momentum, lever);
    const symmetric3 moment = outer(momentum, lever);
    unrolled<6>([&](int k) {
      elements[k] += load[k];
      elements[7 + k] -= moment[k];
    });
    elements[6] += mass;
  }

  POLYLBM_HOST_DEVICE void add_to(body_sums& sums) const {
    sums.links.add_exchange(generate<vec6>([&](int k) { return elements[k]; }), elements[6]);
    sums.virial = sums.virial + generate<symmetric3>([&](int k) { return elements[7 + k]; });
  }
};

/// What is in the fluid's cells.
template <population_view View>
struct swept_cells {
  using S = stencil_of<View>;

  View populations;
  force_views<real_of<View>> forces;
  double kT;
  std::uint64_t seed;

  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE low_moments<double> contents(cell at) const {
    return low_moments_of(populations.template load<double>(at));
  }

  /// Fills a cell with fluid in thermal equilibrium, and returns what it then holds.
  [[nodiscard]] POLYLBM_OUT_OF_LINE POLYLBM_HOST_DEVICE low_moments<double> refill(cell at, double density,
                                                                                   const vec<double>& velocity,
                                                                                   std::uint64_t step) const {
    const double reference = populations.reference_density();
    distribution<S, double> f = equilibrium_deviations<S>(density, density - reference, velocity);
    if (kT > 0) f = f + resting_noise<S>(density, kT, seed, step, at);
    populations.store(at, kept_as<contents_of<View, double>>(f, reference));
    return contents(at);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE bool has_forces() const { return static_cast<bool>(forces.queued); }

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> force(cell at) const {
    const vec<double> queued = load_vec<double, 3>(forces.queued, at);
    return forces.lasting ? queued + load_vec<double, 3>(forces.lasting, at) : queued;
  }
};

/// Stands for that where the map is only built again.
struct empty_cells {
  POLYLBM_HOST_DEVICE static low_moments<double> contents(cell /*at*/) { return {}; }
  POLYLBM_HOST_DEVICE static bool has_forces() { return false; }
  POLYLBM_HOST_DEVICE static vec<double> force(cell /*at*/) { return {}; }
};

template <class Cells>
concept fluid_cells_for_bodies = requires(const Cells& cells) {
  { cells.contents(cell{}) } -> std::same_as<low_moments<double>>;
  { cells.force(cell{}) } -> std::same_as<vec<double>>;
};

/// A body that `moves` first takes its present place as its footing. The windows of the step before follow the
/// present ones.
struct place_body {
  body_arrays all;
  int count;
  bool moves;
  atomic_word* links_listed;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    body_state& state = all.states[index];
    if (index == 0) *links_listed = 0;
    if (moves) state.take_footing(all.frame.images(), all.frame.dimensions);
    const placed_body placed = all.placed[index] = state.placed(all.frame.part.whole.size());
    if (moves) all.windows[count + index] = all.windows[index];
    all.windows[index] = {placed.images, placed.centre,
                          window_plan::of(state.reach(), all.frame.dimensions).size, all.frame.part};
  }
};

/// Frees the cells that a body has left. Its result starts the batch's sums.
template <population_view View>
struct free_left_cells {
  body_arrays all;
  const body_window* earlier;
  wall_map walls;
  swept_cells<View> fluid;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE cell_gifts operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    at_hand<body_window> window = earlier[batch.body];
    at_hand<placed_body> body = all.placed[batch.body];
    const box& whole = all.frame.part.whole;
    const vec<double> moved = centre_of<double>(window.at({})) - window.point({}).lever - body.centre;
    const bool is_near = window.is_own() && walls.slots == 0;
    cell_gifts gifts{};
    batch.share(own, batch.plan.rows(), [&](int row) {
      unsigned doubtful = batch.masks[row].covered;
      if (doubtful == 0) return;
      const cell start = batch.plan.start_of(row);
      // Most cells are still held as the earlier window sees them, without a search for their nearest image.
      if (is_near) doubtful &= ~window.held_by(body, start, batch.plan.bits_from(start), moved);
      for_each_bit(doubtful, [&](int bit) {
        const cell local = start + cell{bit, 0, 0};
        const cell at = window.at(local);
        if (body.holds(body.find(whole.contains(at) ? at : wrapped(whole, at)).lever) && !walls.is_solid(at))
          return;
        walls.cover.bodies(at) = no_body;
        if (walls.is_solid(at) || !all.frame.part.own.contains(at)) return;
        const image_point point = window.point(local);
        const low_moments<double> made = fluid.refill(
            at, body.density, velocity_at(body.motion, point.lever) + body.slip(point), all.frame.clock.step());
        gifts.add(-1.0 * made.first, -made.zeroth, point.lever);
      });
    });
    return gifts;
  }

  POLYLBM_HOST_DEVICE void finish(int number, const cell_gifts& gifts) const {
    body_sums sums{};
    gifts.add_to(sums);
    all.sums_of(number) = sums;
  }
};

struct bid_for_cells {
  body_arrays all;
  wall_map solid_cells;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE void operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    at_hand<body_window> window = all.windows[batch.body];
    at_hand<placed_body> body = all.placed[batch.body];
    at_hand<wall_map> walls = solid_cells;
    const body_number me = batch.body + 1;
    batch.share(own, batch.plan.rows(), [&](int row) {
      const cell start = batch.plan.start_of(row);
      if (!batch.plan.core().contains(start + cell{1, 0, 0})) return;
      for_each_bit(window.held_by(body, start, batch.plan.bits_from(start) - 1) & ~1U, [&](int bit) {
        const cell at = window.at(start + cell{bit, 0, 0});
        if (!window.is_own() && !all.frame.part.stored.contains(at)) return;
        const body_number before = atomic_read(walls.cover.bodies(at));
        if (before == me || walls.is_solid(at)) return;
        atomic_raise(walls.cover.bodies(at),
                     before == no_body || before > newly_covered ? me | newly_covered : me);
      });
    });
  }
};

/// Writes the masks, and takes what the covered cells give.
template <fluid_cells_for_bodies Cells>
struct survey_window {
  static constexpr int together = 5;

  body_arrays all;
  wall_map solid_cells;
  Cells fluid;

  POLYLBM_FLATTEN POLYLBM_HOST_DEVICE cell_gifts operator()(int number, batch_lane own) const {
    const body_batch batch = all.batches[number];
    at_hand<body_window> window = all.windows[batch.body];
    const box_part& part = all.frame.part;
    const body_number me = batch.body + 1;
    at_hand<wall_map> walls = solid_cells;
    cell_gifts gifts{};
    batch.share(own, batch.plan.rows(), [&](int row) {
      const cell start = batch.plan.start_of(row);
      const int bits = batch.plan.bits_from(start);
      row_masks masks{};
      unsigned fresh = 0;
      unsigned taken = 0;
      for (int first = 0; first < bits; first += together) {
        // All loads of a few cells come before their uses, and so overlap.
        vec<body_number, together> bids;
        vec<solid_slot, together> solids;
        unrolled<together>([&](int k) {
          const int bit = math::min(first + k, bits - 1);
          const cell at = window.at(start + cell{bit, 0, 0});
          const bool is_own = window.is_own() || part.own.contains(at);
          const bool is_stored = is_own || part.stored.contains(at);
          bids[k] = is_stored ? atomic_read(walls.cover.bodies(at)) : no_body;
          solids[k] = is_stored ? walls.owner(at) : no_solid;
          masks.owned |= bit_if(is_own, bit);
        });
        unrolled<together>([&](int k) {
          const int bit = math::min(first + k, bits - 1);
          fresh |= (bids[k] >> 31U) << bit;
          taken |= bit_if((bids[k] | solids[k]) != 0, bit);
          masks.covered |= bit_if((bids[k] & ~newly_covered) == me, bit);
        });
      }
      masks.fluid = masks.owned & ~taken;
      masks.blocked = taken & ~masks.covered;
      masks.covered &= batch.plan.core().contains(start + cell{1, 0, 0}) ? (1U << (bits - 1)) - 2 : 0;
      batch.masks[row] = masks;

      for_each_bit(masks.covered & (fluid.has_forces() ? ~0U : fresh), [&](int bit) {
        const cell local = start + cell{bit, 0, 0};
        const cell at = window.at(local);
        const bool is_fresh = (fresh >> bit & 1U) != 0;
        if (is_fresh) atomic_swap(walls.cover.bodies(at), me);
        if (!part.own.contains(at)) return;
        low_moments<double> found{};
        if (is_fresh) found = fluid.contents(at);
        gifts.add(fluid.has_forces() ? found.first + fluid.force(at) : found.first, found.zeroth,
                  window.point(local).lever);
      });
    });
    return gifts;
  }

  POLYLBM_HOST_DEVICE void finish(int number, const cell_gifts& gifts) const {
    if (dot(gifts, gifts) != 0) gifts.add_to(all.sums_of(number));
  }
};

/// Covers the cells of a body that has just been added, as a wall would.
struct cover_at_once {
  placed_body body;
  body_window window;
  box stored;
  wall_map walls;
  body_number me;

  POLYLBM_HOST_DEVICE void operator()(cell local) const {
    const cell at = window.at(local);
    if (body.holds(window.point(local).lever) && stored.contains(at) && !walls.is_solid(at))
      walls.cover.bodies(at) = me;
  }
};

/// Turns the cells of a body that is removed into fluid at equilibrium, with its velocity.
template <population_view View>
struct uncover_at_once {
  lattice_view<View> lattice;
  body_window window;
  body_number me;

  POLYLBM_HOST_DEVICE void operator()(cell local) const {
    const cell at = window.at(local);
    const cover_map& cover = lattice.walls.cover;
    if (!lattice.populations.stored().contains(at) || cover.bodies(at) != me) return;
    if (lattice.populations.cells().contains(at)) fluid_cell<View>(lattice, at).set_flow(0, cover.velocity(at));
    cover.bodies(at) = no_body;
  }
};

}  // namespace polylbm::detail
