#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/function_ref.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/route.hpp>
#include <polylbm/stencil/stencil.hpp>

namespace polylbm::detail {

/// The route of the populations that cross from one rank's cells to another's. What a cell receives along i is
/// in plane i, at the cell that is `shift(i)` away.
template <stencil S>
route plan_streaming(const domain& parts, function_ref<cell(int)> shift) {
  const cell ghosts = parts.part().ghosts();
  const auto along_cuts = [&](cell step) {
    return cell{step.x * ghosts.x, step.y * ghosts.y, step.z * ghosts.z};
  };
  return plan_route(parts.ranks(), parts.whole().size(), directions<S>, arrays::same, [&](int rank, int i) {
    const box own = moved(parts.own_of(rank), along_cuts(shift(i)));
    return claim{moved(own, along_cuts(velocity_of<S>(i))), own, i};
  });
}

}  // namespace polylbm::detail
