#pragma once

#include <polylbm/core/on_demand.hpp>
#include <polylbm/coupling/bodies/state.hpp>
#include <polylbm/geometry/window_index.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// The host's list of the bodies while they are being added and removed, so that each change costs time for
/// its own body alone. One that is removed keeps its place until the list is closed.
template <on_demand Use = void>
class body_roster {
 public:
  body_roster(std::vector<body_state> states, const box& whole, int dimensions)
      : states_(std::move(states)), index_(whole), dimensions_(dimensions) {}

  [[nodiscard]] std::size_t places() const { return states_.size(); }
  [[nodiscard]] body_state& operator[](std::size_t place) { return states_[place]; }

  /// Returns `places()` if there is none.
  [[nodiscard]] std::size_t place_of(std::uint64_t id) const {
    const auto found = std::ranges::lower_bound(states_, id, {}, &body_state::id);
    return found == states_.end() || found->id != id || removed_.contains(id) ? places()
                                                                              : found - states_.begin();
  }

  void add(const body_state& state) { states_.push_back(state); }
  void remove(std::uint64_t id) { removed_.insert(id); }

  void replace(std::size_t place, const body_state& state) {
    states_[place] = state;
    if (place < indexed_) enter(place);
  }

  /// Bodies may touch, to rounding.
  void require_room_for(const body_state& added, const periodic_images& images) {
    for (; indexed_ < places(); ++indexed_) enter(indexed_);
    const vec<double> centre = added.centre(dimensions_);
    for (const double image : {0.0, -1.0, 1.0}) {
      for (const std::uint64_t place :
           index_.near(bounds_of(centre + image * images.across(), added.reach()))) {
        const body_state& other = states_[place];
        if (removed_.contains(other.id)) continue;
        const vec<double> way = images.nearest(other.centre(dimensions_) - centre).lever;
        if (const double gap = separation_of(added.outline(), other.outline(), way).gap; gap < -1e-9)
          fail("body ", added.id, " overlaps body ", other.id, " by ", text_to(3, -gap),
               " cells; they may only touch");
      }
      if (images.normal < 0) break;
    }
  }

  [[nodiscard]] std::vector<body_state> present() const {
    std::vector<body_state> all = states_;
    std::erase_if(all, [&](const body_state& each) { return removed_.contains(each.id); });
    return all;
  }

 private:
  [[nodiscard]] box bounds_of(const vec<double>& centre, double reach) const {
    box cells(extents{1, 1, 1});
    for (int a = 0; a < dimensions_; ++a) {
      cells.lower[a] = static_cast<int>(std::floor(centre[a] - reach));
      cells.upper[a] = static_cast<int>(std::floor(centre[a] + reach)) + 1;
    }
    return cells;
  }

  void enter(std::size_t place) {
    index_.insert(place, bounds_of(states_[place].position, states_[place].reach()));
  }

  std::vector<body_state> states_;  ///< in the order of their ids
  std::set<std::uint64_t> removed_;
  window_index<Use> index_;
  std::size_t indexed_ = 0;
  int dimensions_;
};

}  // namespace polylbm::detail
