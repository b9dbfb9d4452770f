#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/cpu.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/disjoint_sets.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/core/strided.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>
#include <polylbm/grid/ghost_exchange.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

namespace polylbm::detail {

/// The fluid cells that a stencil's links join form a chamber. Its number is the same on all ranks.
using chamber = disjoint_sets::member;

/// Finds the chambers on the host, from a copy of the cells' owners.
template <on_demand = void>
class chambers {
 public:
  /// Collective.
  template <backend Backend>
  chambers(Backend backend, const domain& parts, const link_search& search)
      : part_(parts.part()), stencil_(search.stencil), step_(search.solids.owners.step) {
    parts.ranks().agree([&] {
      labels_.resize(step_.z * part_.stored.size().z);
      copy(backend, labels_.data(), search.solids.owners.data, labels_.size() * sizeof(solid_slot));
    });
    find(parts);
  }

  /// That of one of this rank's fluid cells.
  [[nodiscard]] chamber of(cell at) const { return chambers_[labels_[index(at)]]; }

 private:
  static constexpr chamber solid = std::numeric_limits<chamber>::max();

  void find(const domain& parts);

  [[nodiscard]] std::ptrdiff_t index(cell at) const { return distance_of(at - part_.stored.lower, step_); }

  /// Labels each run of fluid cells along x with its number.
  void label_runs() {
    for_each_row([&](cell first, chamber* row, int length) {
      for (int x = 0; x < length; ++x) {
        const bool is_fluid = row[x] == no_solid;
        if (is_fluid && (x == 0 || row[x - 1] == solid)) starts_.push_back(first + cell{x, 0, 0});
        row[x] = is_fluid ? static_cast<chamber>(starts_.size() - 1) : solid;
      }
    });
  }

  /// Visits the labels at both ends of links, inside the rank's cells or out of them. Where two runs touch, a
  /// link leads from the start of one into the other, so no other cell need be asked.
  template <std::invocable<chamber, chamber> Visit>
  void for_each_contact(bool inside, const Visit& visit) const {
    for (const cell start : starts_) {
      for (int i = 0; i < stencil_.directions; ++i) {
        const cell there = neighbour(part_.stored, start, stencil_.velocity[i]);
        if (part_.own.contains(there) == inside && labels_[index(there)] != solid)
          visit(labels_[index(start)], labels_[index(there)]);
      }
    }
  }

  /// Gives the chambers within each rank numbers that no other rank has, and joins those that touch.
  void join_ranks(const domain& parts) {
    const team& ranks = parts.ranks();
    const std::vector<chamber> counts = ranks.gather(chambers_.empty() ? 0 : std::ranges::max(chambers_) + 1);
    const chamber first = std::accumulate(counts.begin(), counts.begin() + ranks.rank(), chamber{0});
    for_each_row([&](cell /*first*/, chamber* row, int length) {
      std::transform(row, row + length, row,
                     [&](chamber run) { return run == solid ? solid : first + chambers_[run]; });
    });

    exchange<chamber, cpu> ghosts({}, ranks);
    ranks.agree([&] { ghosts.follow(route_of_ghosts(parts, 1)); });
    const plane_set<chamber> plane{{labels_.data()}, part_.stored.lower, step_};
    ghosts.run(plane, plane);

    std::set<std::array<chamber, 2>> contacts;
    for_each_contact(false, [&](chamber own, chamber other) { contacts.insert({own, other}); });
    disjoint_sets joined(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
    for (const auto& [one, other] : ranks.gather_lists(std::vector(contacts.begin(), contacts.end())))
      joined.join(one, other);
    chambers_ = joined.numbers();
  }

  template <std::invocable<cell, chamber*, int> Visit>
  void for_each_row(const Visit& visit) {
    for (std::int64_t row = 0; row < count_rows(part_.own); ++row) {
      const cell first = first_of_row(part_.own, row);
      visit(first, &labels_[index(first)], part_.own.size().x);
    }
  }

  box_part part_;
  velocity_set stencil_;
  strides step_;
  std::vector<chamber> labels_;    ///< of the stored cells, whose owners it holds at first
  std::vector<cell> starts_;       ///< of the runs
  std::vector<chamber> chambers_;  ///< by label
};

template <on_demand Dummy>
void chambers<Dummy>::find(const domain& parts) {
  parts.ranks().agree([&] {
    label_runs();
    disjoint_sets joined(starts_.size());
    for_each_contact(true, [&](chamber one, chamber other) { joined.join(one, other); });
    chambers_ = joined.numbers();
  });
  if (parts.is_split()) join_ranks(parts);
}

}  // namespace polylbm::detail
