#pragma once

// Contacts are stiff, so their forces are found for the bodies' mean motions, which depend on them. In each
// round every contact solves its own equation, as though it had only a share of each body's inertia (Tonge and
// others, 2012). That is exact for a single contact, and never gains energy in a cluster.

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/philox.hpp>
#include <polylbm/coupling/bodies/motion.hpp>
#include <polylbm/lb/walls/map.hpp>
#include <polylbm/physics/bodies/contact.hpp>

#include <cmath>
#include <cstdint>

namespace polylbm::detail {

/// One of the two that touch.
struct contact_side {
  int body = -1;  ///< or −1 for a wall
  vec<double> lever{};
  double curvature = 0;
};

struct contact {
  contact_side first;
  contact_side second;
  separation between;
  vec<double> drift;  ///< what the second's surface has beyond its body's motion, less the first's
  bool is_lubricated;
  cell wall_cell{};
  vec<double> wall_lever{};  ///< from that cell's centre

  contact_law law{};
  repulsion apart{};
  double stiffness = 0;
  vec<vec<double>> gain{};  ///< the rows of the matrix that turns a residual into a change of the force
  vec<double> force{};      ///< on the first
};

/// The contacts of a step, in an order that changes from run to run.
struct contact_list {
  body_arrays all;
  body_solution* solutions;
  contact* contacts;
  atomic_word* count;
  std::int64_t room;
  quantised scale;

  double viscosity;  ///< dynamic, or 0 without lubrication
  double repulsion_range;
  double density;
  double kT;
  std::uint64_t seed;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool has(std::int64_t index) const {
    return static_cast<atomic_word>(index) < *count;
  }

  /// The widest gap across which anything acts on a body.
  [[nodiscard]] POLYLBM_HOST_DEVICE double range_of(const body_state& state) const {
    return math::max(squeezing_range, repulsion_range * state.least_radius());
  }

  POLYLBM_HOST_DEVICE void add(contact found) const {
    const body_state& first = all.states[found.first.body];
    const body_state& second = all.states[found.second.body < 0 ? found.first.body : found.second.body];
    const double radius = math::min(first.least_radius(), second.least_radius());
    const double mass = math::min(inertial_mass(first), inertial_mass(second));
    const gap_friction film =
        lubrication(all.frame.dimensions, found.is_lubricated ? viscosity : 0, found.first.curvature,
                    found.second.curvature, math::max(found.between.gap, thinnest_film * radius));
    found.apart = repulsion::of(mass / 4, repulsion_range * radius, found.between.gap);
    found.stiffness = std::ceil(16 * std::sqrt((film.squeezing + found.apart.stiffness) / density));
    if (!(found.stiffness > 0)) return;
    found.law = contact_law::of(found.between.normal, film, found.apart, kT,
                                noise_of(first.id, second.id, found.between.normal));

    const atomic_word index = atomic_add(*count, 1);
    if (index >= static_cast<atomic_word>(room)) return all.frame.clock.faults.report(fault::crowding);
    contacts[index] = found;
    for_each_side(found, [&](const contact_side& side, double /*sign*/) {
      atomic_add(solutions[side.body].ledger.stiffness, static_cast<atomic_word>(found.stiffness));
    });
  }

  /// Calls `visit(side, sign)` for the sides that are bodies. The sign is that with which they get the force.
  template <std::invocable<contact_side, double> Visit>
  POLYLBM_HOST_DEVICE static void for_each_side(const contact& own, Visit visit) {
    visit(own.first, 1.0);
    if (own.second.body >= 0) visit(own.second, -1.0);
  }

  /// The velocity of the first side's surface relative to the second side's.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> relative_velocity(const contact& own) const {
    vec<double> velocity = -1.0 * own.drift;
    for_each_side(own, [&](const contact_side& side, double sign) {
      velocity = velocity + sign * velocity_at(solutions[side.body].mean, side.lever);
    });
    return velocity;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE double inertial_mass(const body_state& state) const {
    return math::max(state.mass, density * state.volume);
  }

  /// The normal tells apart a body's contacts with walls, and with two images of another.
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> noise_of(std::uint64_t first, std::uint64_t second,
                                                         const vec<double>& normal) const {
    if (kT == 0) return {};
    std::uint32_t way = 0;
    unrolled<3>([&](int a) { way = 8 * way + static_cast<std::uint32_t>(3.9 * normal[a] + 4.3) % 8; });
    const vec<std::uint32_t> index{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second), way};
    const random_words block = philox(counter_of(all.frame.clock.step(), contact_channel, index), seed);
    return generate<vec<double>>(
        [&](int a) { return a < all.frame.dimensions ? unit_noise<double>(block[a / 2], a) : 0; });
  }
};

/// The gain is (1 + ζK)⁻¹, where K turns a force into the velocity that the contact's share of inertia gives.
struct share_inertia : contact_list {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (!has(index)) return;
    contact& own = contacts[index];
    vec<vec<double>> columns;
    unrolled<3>([&](int a) {
      vec<double> velocity{};
      for_each_side(own, [&](const contact_side& side, double /*sign*/) {
        const body_solution& body = solutions[side.body];
        const vec6 motion = body.response(arm_of(along_axis(a, 1), side.lever));
        velocity = velocity +
                   static_cast<double>(body.ledger.stiffness) / own.stiffness * velocity_at(motion, side.lever);
      });
      columns[a] = along_axis(a, 1) + own.law.friction(velocity);
    });
    const double determinant = dot(columns[0], cross(columns[1], columns[2]));
    unrolled<3>(
        [&](int a) { own.gain[a] = 1 / determinant * cross(columns[(a + 1) % 3], columns[(a + 2) % 3]); });
  }
};

struct relax_contact : contact_list {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (!has(index)) return;
    contact& own = contacts[index];
    const vec<double> residual = own.law.push - own.law.friction(relative_velocity(own)) - own.force;
    const auto change = generate<vec<double>>([&](int a) { return scale(dot(own.gain[a], residual)); });
    own.force = own.force + change;
    for_each_side(own, [&](const contact_side& side, double sign) {
      scale.add(solutions[side.body].ledger.load, arm_of(sign * change, side.lever));
    });
  }
};

/// A wall sums the torques of many bodies on long levers, so those take coarser quanta.
inline constexpr double wall_lever_unit = 1024;

/// Books what the forces mean for the stress, for the hydrodynamic loads and for the walls.
struct record_contact : contact_list {
  wall_map walls;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    if (!has(index)) return;
    const contact& own = contacts[index];
    const vec<double>& normal = own.between.normal;
    const double pressing = own.apart.force + own.apart.stiffness * dot(relative_velocity(own), normal);
    for_each_side(own, [&](const contact_side& side, double sign) {
      contact_ledger& ledger = solutions[side.body].ledger;
      scale.add(ledger.repulsion, arm_of(-sign * pressing * normal, side.lever));
      scale.add(ledger.virial, outer(-sign * own.force, side.lever));
    });
    if (own.second.body >= 0 || !all.frame.part.own.contains(own.wall_cell)) return;
    const solid_slot slot = walls.owner(own.wall_cell);
    const placement& where = walls.rows[slot].where;
    const vec<double> lever =
        centre_of<double>(where.unwrapped(own.wall_cell) - where.frame.lower) + own.wall_lever;
    scale.add(walls.receipts[slot].sums, load_of(-1.0 * own.force, 1 / wall_lever_unit * lever));
  }
};

struct hand_to_walls {
  wall_receipts* receipts;
  quantised scale;
  step_clock clock;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t slot) const {
    const vec6 load = scale.read(receipts[slot].sums);
    if (dot(load, load) == 0) return;
    receipts[slot].add(clock.step(), joined(linear_part(load), wall_lever_unit * angular_part(load)));
    for (atomic_word& sum : receipts[slot].sums) sum = 0;
  }
};

}  // namespace polylbm::detail
