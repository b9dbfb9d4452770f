#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/field/field_view.hpp>
#include <polylbm/geometry/cell_set.hpp>

#include <cstdint>

namespace polylbm::detail {

/// A wall's row in the fluid's table. Rows are reused, unlike handles.
using wall_slot = std::uint32_t;
inline constexpr wall_slot no_wall = 0;

/// One velocity, or one for each cell of the wall's window.
struct wall_motion {
  const vec<double>* velocities = nullptr;
  vec<double> velocity{};
  placement where{};

  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> at(cell solid) const {
    return velocities != nullptr ? velocities[where.index(where.image_of(solid))] : velocity;
  }
};

/// Force, then torque.
using wall_load = vec<double, 6>;

/// What particles have spread on a wall, with the torque about its frame's corner. Each amount carries the step
/// in which it counts, so no pass has to clear it; the last step's and the next one's are both kept.
struct wall_receipts {
  atomic_word sums[6];
  wall_load amounts[2];
  std::uint64_t steps[2];

  [[nodiscard]] POLYLBM_HOST_DEVICE wall_load in(std::uint64_t step) const {
    return steps[step % 2] == step ? amounts[step % 2] : wall_load{};
  }
  POLYLBM_HOST_DEVICE void add(std::uint64_t step, const wall_load& load) {
    amounts[step % 2] = in(step) + load;
    steps[step % 2] = step;
  }
};

struct wall_row {
  wall_motion motion{};
  wall_receipts receipts{};
};

/// Which wall owns each cell, and how it moves. A default map has no walls.
struct wall_map {
  raw_view<wall_slot, true> owners{};
  wall_row* rows = nullptr;
  std::int64_t slots = 0;

  [[nodiscard]] POLYLBM_HOST_DEVICE wall_slot owner(cell at) const {
    return owners.data != nullptr ? owners(at) : no_wall;
  }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_wall(cell at) const { return owner(at) != no_wall; }
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> velocity(cell solid) const {
    return rows[owners(solid)].motion.at(solid);
  }
};

}  // namespace polylbm::detail
