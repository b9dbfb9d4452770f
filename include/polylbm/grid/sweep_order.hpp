#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/on_demand.hpp>

#include <vector>

namespace polylbm::detail {

/// A rank's cells, as the rim that its neighbours wait for, and the interior that is swept while they wait.
struct sweep_order {
  box interior;
  std::vector<box> rim{};

  template <on_demand = void>
  static sweep_order for_halos(const box_part& part) {
    constexpr int whole_lanes = 32;  // a thinner rim across x would leave most of a warp or a vector idle
    sweep_order order{part.own};
    for (const int a : {2, 1, 0}) {
      if (part.ghosts()[a] > 0) order.peel(a, a == 0 ? whole_lanes : part.ghosts()[a]);
    }
    return order;
  }

 private:
  template <on_demand = void>
  void peel(int a, int thickness) {
    box low = interior;
    box high = interior;
    if (interior.size()[a] <= 2 * thickness) {
      interior.upper[a] = interior.lower[a];
      return rim.push_back(low);
    }
    interior.lower[a] = low.upper[a] = low.lower[a] + thickness;
    interior.upper[a] = high.lower[a] = high.upper[a] - thickness;
    rim.insert(rim.end(), {low, high});
  }
};

}  // namespace polylbm::detail
