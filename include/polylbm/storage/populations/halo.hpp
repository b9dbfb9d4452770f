#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/storage/populations/streaming.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/exchange.hpp>

#include <concepts>
#include <cstddef>
#include <vector>

namespace polylbm::detail {

/// Brings a rank the populations that its neighbours' cells have sent it, and only those. They travel while the
/// interior is swept.
template <stencil S, precision P, backend Backend>
class halo_pass {
  using view = streaming_view<S, P>;

 public:
  halo_pass(Backend backend, const domain& parts) : interior_(parts.own()), exchange_(backend, parts.ranks()) {
    if (!parts.is_split()) return;
    const cell ghosts = parts.part().ghosts();
    const auto along_cuts = [&](cell step) {
      return cell{step.x * ghosts.x, step.y * ghosts.y, step.z * ghosts.z};
    };
    exchange_.follow(
        plan_route(parts.ranks(), parts.whole().size(), directions<S>, arrays::same, [&](int rank, int i) {
          const box slots = moved(parts.own_of(rank), along_cuts(view::shift(i)));
          return claim{moved(slots, along_cuts(velocity_of<S>(i))), slots, i};
        }));
    constexpr int whole_lanes = 32;  // a thinner shell across x would leave most of a warp or a vector idle
    for (const int a : {2, 1, 0}) {
      if (ghosts[a] > 0) peel(a, a == 0 ? whole_lanes : 1);
    }
  }

  /// Calls `sweep(box)` for boxes that make up the rank's cells. `after` is the storage as the sweep leaves it.
  template <std::invocable<box> Sweep>
  void around(const Sweep& sweep, const view& after) {
    if (shell_.empty()) return sweep(interior_);
    plane_set<storage_t<P>> slots{{}, after.outer.lower, {1, after.row_pitch, after.slab_pitch}};
    for (int i = 0; i < directions<S>; ++i) slots.planes[i] = after.planes[i];
    for (const box& each : shell_) sweep(each);
    exchange_.start(slots);
    sweep(interior_);
    exchange_.finish(slots);
  }

  [[nodiscard]] std::size_t bytes() const { return exchange_.bytes(); }

 private:
  void peel(int a, int thickness) {
    box low = interior_;
    box high = interior_;
    if (interior_.size()[a] <= 2 * thickness) {
      interior_.upper[a] = interior_.lower[a];
      return shell_.push_back(low);
    }
    interior_.lower[a] = low.upper[a] = low.lower[a] + thickness;
    interior_.upper[a] = high.lower[a] = high.upper[a] - thickness;
    shell_.insert(shell_.end(), {low, high});
  }

  box interior_;
  std::vector<box> shell_;
  exchange<storage_t<P>, Backend> exchange_;
};

}  // namespace polylbm::detail
