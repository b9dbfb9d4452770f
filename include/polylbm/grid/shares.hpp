#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/grid/domain.hpp>

#include <vector>

namespace polylbm::detail {

/// A periodic box, and the cells that each rank has of it.
struct shares {
  team ranks;
  box whole;
  std::vector<box> owned;

  [[nodiscard]] const box& own() const { return owned[ranks.rank()]; }
};

POLYLBM_OUT_OF_LINE inline shares shares_of(const domain& parts) {
  shares all{parts.ranks(), parts.whole(), {}};
  for (int rank = 0; rank < parts.ranks().size(); ++rank) all.owned.push_back(parts.own_of(rank));
  return all;
}

/// Runs an action on the first rank only. If it throws, all do.
inline void on_first_rank(const team& ranks, function_ref<void()> action) {
  ranks.agree([&] {
    if (ranks.rank() == 0) action();
  });
}

}  // namespace polylbm::detail
