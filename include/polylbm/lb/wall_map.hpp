#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/geometry/cell_set.hpp>

#include <cstdint>

namespace polylbm::detail {

/// A wall's row in the table of motions. Rows are reused, unlike handles.
using wall_slot = std::uint32_t;
inline constexpr wall_slot no_wall = 0;

/// One velocity, or one for each cell of the wall's window.
struct wall_motion {
  const vec<double>* velocities = nullptr;
  vec<double> velocity{};
  placement where{};

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> at(cell solid) const {
    return velocities != nullptr ? velocities[where.index(where.unwrapped(solid))] : velocity;
  }
};

/// Which wall owns each cell, and how it moves. A default map has no walls.
struct wall_map {
  raw_view<wall_slot, true> owners{};
  const wall_motion* motions = nullptr;

  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_wall(cell at) const {
    return owners.data != nullptr && owners(at) != no_wall;
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> velocity(cell solid) const {
    return motions[owners(solid)].at(solid);
  }
};

}  // namespace polylbm::detail
