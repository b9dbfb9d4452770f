#pragma once

#include <polylbm/backend/backend.hpp>
#include <polylbm/backend/neighbourhood.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/precision.hpp>
#include <polylbm/field/planar_array.hpp>

#include <array>

namespace polylbm::detail {

/// The operator −∇·ε∇ as a network of conductances: from each cell to the next along each axis, and to the
/// electrodes beside it. An electrode's own cells have none.
template <native_real Real>
struct network {
  vec<Real*> forward;
  Real* to_ground;

  template <backend Backend>
  explicit network(const planar_array<Real, 4, Backend>& planes)
      : forward{planes.plane(0), planes.plane(1), planes.plane(2)}, to_ground(planes.plane(3)) {}

  [[nodiscard]] std::array<Real*, 4> planes() const { return {forward[0], forward[1], forward[2], to_ground}; }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real conductance(const neighbourhood& around, int a, cell step) const {
    return forward[a][step[a] > 0 ? around.here : around(step)];
  }

  /// From differences, so that a large and smooth potential loses no digits.
  [[nodiscard]] POLYLBM_HOST_DEVICE Real outflow(const Real* potential, const neighbourhood& around) const {
    const Real own = potential[around.here];
    Real sum = to_ground[around.here] * own;
    for_each_face([&](int a, int /*sign*/, cell step) {
      sum += conductance(around, a, step) * (own - potential[around(step)]);
    });
    return sum;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real diagonal(const neighbourhood& around) const {
    Real sum = to_ground[around.here];
    for_each_face([&](int a, int /*sign*/, cell step) { sum += conductance(around, a, step); });
    return sum;
  }
};

}  // namespace polylbm::detail
