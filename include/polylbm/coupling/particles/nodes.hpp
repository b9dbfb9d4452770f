#pragma once

#include <polylbm/backend/timeline.hpp>
#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/vec.hpp>
#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/grid/shear_plane.hpp>
#include <polylbm/physics/fluid/shear.hpp>
#include <polylbm/physics/particles/interpolation.hpp>

#include <cmath>
#include <cstdint>

namespace polylbm::detail {

/// One of the cells that a particle touches.
struct node {
  cell at;
  solid_slot owner = no_solid;
  double weight = 1;
};

/// Kernels run one index for each particle and node.
struct node_numbering {
  std::int64_t particles;
  int width;  ///< nodes along each axis

  [[nodiscard]] POLYLBM_HOST_DEVICE int nodes() const { return width * width * width; }
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t size() const { return particles * nodes(); }
  [[nodiscard]] POLYLBM_HOST_DEVICE std::int64_t particle_of(std::int64_t index) const {
    return width == 2 ? index / 8 : index / 27;
  }

  /// Which of the rows along each axis a particle's node k lies in.
  [[nodiscard]] POLYLBM_HOST_DEVICE cell digits_of(int k) const {
    return width == 2 ? cell{k % 2, k / 2 % 2, k / 4} : cell{k % 3, k / 3 % 3, k / 9};
  }
};

/// Finds the nodes of the caller's particles.
struct node_finder : node_numbering {
  /// The node lies in the image of the box that is `image` boxes away along the shear's normal.
  struct found_node : node {
    double image = 0;
  };

  particle_vectors positions;
  double cells_per_length;
  extents cells;
  box own;  ///< the cells that this rank owns
  owner_map walls;
  shear_view shear;
  step_clock clock;

  [[nodiscard]] POLYLBM_HOST_DEVICE shear_state shear_now() const { return shear.schedule.at(clock.step()); }

  /// Reports a position that no cell can be found for.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool placed(std::int64_t particle) const {
    constexpr double farthest = 1e15;
    const vec<double> r = cells_per_length * positions.load(particle);
    const bool fine = std::abs(r[0]) <= farthest && std::abs(r[1]) <= farthest && std::abs(r[2]) <= farthest;
    if (!fine) clock.faults.report(fault::position, particle);
    return fine;
  }

  /// Each row along the normal lies in some image of the box, and sees the particle shifted by that image's
  /// offset. So a particle across the plane, or many boxes away, needs no folding of its own.
  [[nodiscard]] POLYLBM_HOST_DEVICE found_node operator()(std::int64_t index, double offset) const {
    const std::int64_t particle = particle_of(index);
    const auto k = static_cast<int>(index - particle * nodes());
    const cell digits = digits_of(k);
    const vec<double> r = cells_per_length * positions.load(particle);
    found_node found;
    const auto place = [&](int a, double shift) {
      const row_share part = share_of(width, (a == 0 ? r[0] : a == 1 ? r[1] : r[2]) - shift, digits[a]);
      const periodic_index row = fold(part.row, cells[a]);
      found.at = replaced(found.at, a, row.index);
      found.weight *= part.weight;
      return row.image;
    };
    found.image = place(shear.plane.normal, 0);
    place(shear.plane.flow, found.image * offset);
    place(3 - shear.plane.normal - shear.plane.flow, 0);
    if (own.contains(found.at)) found.owner = walls.owner(found.at);
    return found;
  }
};

}  // namespace polylbm::detail
