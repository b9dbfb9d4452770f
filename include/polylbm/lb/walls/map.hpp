#pragma once

#include <polylbm/backend/atomics.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/lb/walls/cover.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>

#include <cstdint>

namespace polylbm::detail {

/// What particles have spread on a wall, with the torque about its frame's corner. Each amount carries the step
/// in which it counts, so no pass has to clear it; the last step's and the next one's are both kept.
struct wall_receipts {
  atomic_word sums[6];
  atomic_word touched;  ///< 1 while the sums hold something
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

/// Which wall owns each cell, how it moves, and what it has received. A default map has no walls. To all
/// but the walls' own links, a cell that a free body covers is a wall too.
struct wall_map : owner_map {
  wall_receipts* receipts = nullptr;  ///< by slot
  cover_map cover{};

  [[nodiscard]] bool has_any() const { return slots > 0 || cover.bodies.data != nullptr; }
  [[nodiscard]] POLYLBM_HOST_DEVICE bool is_wall(cell at) const { return is_solid(at) || cover.covers(at); }
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> velocity(cell solid) const {
    return is_solid(solid) ? value_at(solid) : cover.velocity(solid);
  }
};

}  // namespace polylbm::detail
