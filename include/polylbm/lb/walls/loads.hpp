#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/lb/walls/link_speed.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// The resting fluid's pressure dwarfs the rest, and cancels around a body. With few digits it sums exactly.
struct split_load {
  wall_load coarse{};
  wall_load fine{};

  POLYLBM_HOST_DEVICE friend split_load operator+(const split_load& left, const split_load& right) {
    return {left.coarse + right.coarse, left.fine + right.fine};
  }
};

/// The load of one member of the list on its wall, about the corner of that wall's frame.
template <std::floating_point Real>
struct link_load {
  velocity_set stencil;
  link_view list;
  const solid_row* rows;
  const Real* exchanged;
  double reference_density;

  POLYLBM_HOST_DEVICE split_load operator()(std::int64_t member) const {
    const link_index index = list.members[member];
    const link path = list.links[index];
    const cell step = stencil.velocity[path.direction];
    const placement& where = rows[path.owner].where;
    const vec<double> lever = centre_of<double>(where.unwrapped(path.from + step) - where.frame.lower);
    const vec<double> pressure = link_force(step, stencil.weight[path.direction], 0, reference_density);
    const auto coarse = generate<vec<double>>([&](int a) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(pressure[a]) & ~std::uint64_t{0xFFFFFFFF});
    });
    return {load_of(coarse, lever),
            load_of(pressure - coarse + link_force(step, 0, exchanged[index], 0), lever)};
  }
};

using link_tally = vec<double, 5>;

/// What one member of the list pushes into the fluid: a volume for each component of the solid's velocity, and
/// the volume at the velocity that it has. Last comes a 1, which counts it.
struct link_inflow : link_search {
  link_view list;

  POLYLBM_HOST_DEVICE link_tally operator()(std::int64_t member) const {
    const link_index index = list.members[member];
    const cell step = stencil.velocity[list.links[index].direction];
    const double weight = stencil.weight[list.links[index].direction];
    const vec<double> area = link_area(step, weight);
    return {area[0], area[1], area[2],
            pushed_volume(weight, link_speed(solids, part.stored, list, index, step)), 1};
  }
};

/// The speed of a wall across one of its faces: with its sign, without it, and again unless the face lies at a
/// convex edge.
struct link_crossflow : link_search {
  link_view list;

  POLYLBM_HOST_DEVICE link_tally operator()(std::int64_t member) const {
    const link_index index = list.members[member];
    const cell from = list.links[index].from;
    const cell step = stencil.velocity[list.links[index].direction];
    if (axes_crossed(step) > 1) return {};
    const auto is_fluid = [&](cell by) { return !solids.is_solid(neighbour(part.stored, from, by)); };
    bool is_flat = true;
    for_each_face([&](int a, int /*sign*/, cell beside) {
      if (step[a] == 0 && is_fluid(beside) && is_fluid(beside + step)) is_flat = false;
    });
    const double speed = link_speed(solids, part.stored, list, index, step);
    return {speed, std::abs(speed), is_flat ? std::abs(speed) : 0};
  }

  /// A staircase that slides along its surface crosses its faces too. But that nearly cancels, and at least
  /// half of it is at the edges of the steps.
  static bool is_porous(const link_tally& sums, double top_speed) {
    const double rounding = 1e-6 * top_speed;
    return std::abs(sums[0]) > 0.05 * sums[1] + rounding || sums[2] > 0.6 * sums[1] + rounding;
  }
};

template <std::floating_point Real>
struct link_loss {
  link_view list;
  const Real* lost;

  POLYLBM_HOST_DEVICE link_tally operator()(std::int64_t member) const { return {lost[list.members[member]]}; }
};

}  // namespace polylbm::detail
