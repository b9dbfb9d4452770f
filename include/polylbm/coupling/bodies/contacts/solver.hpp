#pragma once

#include <polylbm/backend/buffer.hpp>
#include <polylbm/coupling/bodies/contacts/contact.hpp>
#include <polylbm/coupling/bodies/contacts/pairs.hpp>
#include <polylbm/coupling/bodies/contacts/walls.hpp>
#include <polylbm/coupling/bodies/options.hpp>
#include <polylbm/grid/team.hpp>
#include <polylbm/lb/options.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace polylbm::detail {

/// Lets the ranks change an array together, on the host.
template <plain_data T, backend Backend, std::invocable<std::vector<T>&> Change>
void among_ranks(Backend backend, const team& ranks, const buffer<T, Backend>& array, const Change& change) {
  if (ranks.alone()) return;
  std::vector<T> host(array.size());
  array.download(host);
  change(host);
  send(backend, array.data(), host.data(), host.size() * sizeof(T));
}

/// Replaces an array of records of doubles by its sum over the ranks.
template <plain_data T, backend Backend>
void add_over_ranks(Backend backend, const team& ranks, const buffer<T, Backend>& array) {
  among_ranks(backend, ranks, array, [&](std::vector<T>& host) { ranks.add_up(as_numbers(std::span(host))); });
}

/// Finds the contacts of a set of bodies, and their forces. A default one has no bodies.
template <backend Backend>
class contact_solver {
 public:
  contact_solver() = default;

  contact_solver(Backend backend, const std::vector<body_state>& states, extents cells, double density)
      : backend_(backend), bodies_(std::ssize(states)), next_(backend, states.size()), count_(backend, 1) {
    double least_reach = cells.x;
    double most_volume = 1;
    double room = 0;
    for (const body_state& each : states) {
      least_reach = std::min(least_reach, each.reach());
      most_volume = std::max(most_volume, each.volume);
      room += 8 * each.reach() / each.least_radius();  // close-packed spheres have 6 pairs each
    }
    scale_ = {std::exp2(std::ceil(std::log2(density * most_volume)) - 50)};
    for (int a = 0; a < 3; ++a) {
      bins_.upper[a] = std::max(static_cast<int>(cells[a] / (2 * least_reach + squeezing_range)), 1);
      per_length_[a] = 1.0 * bins_.upper[a] / cells[a];
    }
    heads_ = {backend, static_cast<std::size_t>(bins_.volume())};
    contacts_ = {backend, static_cast<std::size_t>(room) + 4 * body_sides};
  }

  [[nodiscard]] quantised scale() const { return scale_; }

  [[nodiscard]] bool expects_walls() const { return keys_.size() > 0; }

  void expect_walls() {
    touches_ = {backend_, static_cast<std::size_t>(body_sides * bodies_)};
    keys_ = {backend_, touches_.size()};
    queue_fill(backend_, keys_.data(), keys_.size(), 0);
  }

  /// Brings the solutions' mean motions and ledgers up to date. Collective.
  void solve(const body_arrays& all, int batches, body_solution* solutions, const wall_map& walls,
             const team& ranks, const flow_options& fluid, const suspension_options& options) const {
    // More rounds change the viscosity of a dense suspension by less than its scatter.
    constexpr int rounds = 10;
    const bool has_walls = walls.slots > 0;
    if ((bodies_ < 2 && !has_walls) || (!options.lubrication && options.repulsion == 0)) return;
    const auto room = static_cast<std::int64_t>(contacts_.size());
    const contact_list list{all,
                            solutions,
                            contacts_.data(),
                            count_.data(),
                            room,
                            scale_,
                            options.lubrication ? fluid.density * fluid.viscosity : 0,
                            options.repulsion,
                            fluid.density,
                            fluid.kT,
                            fluid.seed};
    queue_fill(backend_, count_.data(), 1, 0);
    if (bodies_ > 1) find_between_bodies(list, batches);
    if (has_walls) find_at_walls({list, walls, keys_.data(), touches_.data()}, batches, ranks);

    for_each_index(backend_, room, share_inertia{list});
    for (int round = 0; round < rounds; ++round) {
      for_each_index(backend_, room, relax_contact{list});
      for_each_index(backend_, bodies_, follow_contacts{solutions, scale_});
    }
    for_each_index(backend_, room, record_contact{list, walls});
    for_each_index(backend_, walls.slots, hand_to_walls{walls.receipts, scale_, all.frame.clock});
  }

 private:
  void find_between_bodies(const contact_list& list, int batches) const {
    const body_bins bins{bins_, per_length_, heads_.data(), next_.data()};
    queue_fill(backend_, heads_.data(), heads_.size(), no_body);
    for_each_index(backend_, bodies_, enter_bin{bins, list.all.placed});
    for_each_batch(backend_, batches, find_pairs{list, bins});
  }

  void find_at_walls(const wall_contact_list& list, int batches, const team& ranks) const {
    for_each_batch(backend_, batches, find_wall_cells{list});
    among_ranks(backend_, ranks, keys_, [&](std::vector<atomic_word>& keys) {
      const std::vector<atomic_word> found = ranks.gather_lists(keys);
      for (std::size_t k = 0; k < found.size(); ++k)
        keys[k % keys.size()] = std::max(keys[k % keys.size()], found[k]);
    });
    for_each_index(backend_, body_sides * bodies_, touch_walls{list});
    add_over_ranks(backend_, ranks, touches_);
    for_each_index(backend_, body_sides * bodies_, add_wall_contacts{list});
  }

  Backend backend_{};
  std::int64_t bodies_ = 0;
  quantised scale_{1};
  box bins_;
  vec<double> per_length_{};
  buffer<body_number, Backend> heads_;
  buffer<body_number, Backend> next_;
  buffer<contact, Backend> contacts_;
  buffer<atomic_word, Backend> count_;
  buffer<atomic_word, Backend> keys_;
  buffer<wall_touch, Backend> touches_;
};

}  // namespace polylbm::detail
