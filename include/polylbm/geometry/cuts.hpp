#pragma once

// Where the links into a smooth shape meet its surface. Only the host can ask a user's shape, so it finds these
// once, and the backend looks them up.

#include <polylbm/core/box.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/geometry/cell_set.hpp>
#include <polylbm/geometry/link_table.hpp>
#include <polylbm/geometry/placement.hpp>
#include <polylbm/geometry/surface.hpp>
#include <polylbm/stencil/stencil.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

/// The share of a link at which the solid begins, and c·U there if the solid's vector U varies.
using cut_point = keyed<2>;

/// Finds where the surface cuts each link from one of the rank's cells into the set, sorted by key.
template <on_demand = void>
std::vector<cut_point> find_cuts(const cell_set& cells, const box_part& part, const velocity_set& stencil,
                                 function_ref<bool(const vec<double>&)> holds) {
  const placement& where = cells.where();
  const box core = grown(where.window, {-1, -1, stencil.dimensions < 3 ? 0 : -1});
  std::vector<cut_point> found;
  in_memory_order(where.window, [&](cell at) {
    if (!cells.contains(at)) return;
    for (int i = 0; i < stencil.directions; ++i) {
      const cell step = stencil.velocity[i];
      if (core.contains(at) && cells.mask()[where.index(at - step)] != 0) continue;
      const cell from = neighbour(part.stored, wrapped(part.stored, at), -step);
      if (!part.own.contains(from) || cells.contains(where.image_of(from))) continue;
      const cell inside = where.unwrapped(at);
      found.push_back({key_of_link(part.whole, from, step),
                       {crossing_of(holds, centre_of<double>(inside - step), centre_of<double>(inside)), 0}});
    }
  });
  std::ranges::sort(found, {}, &cut_point::key);
  return found;
}

/// Takes a vector at each cut, in the shape's own coordinates.
template <on_demand = void>
void sample_cuts(std::vector<cut_point>& cuts, const placement& where, const box& whole,
                 function_ref<vec<double>(const vec<double>&)> vector_at) {
  for (auto& [key, values] : cuts) {
    const vec<double> step = to_vec<double>(step_of(key));
    const vec<double> inside = centre_of<double>(where.unwrapped(start_of(key, whole) + step_of(key)));
    values[1] = dot(step, vector_at(inside - (1 - values[0]) * step));
  }
}

/// Whether one of the rank's cells in the set is bare along two axes, as those of a staircase are.
template <on_demand = void>
bool has_outer_edge(const cell_set& cells, const box_part& part) {
  const placement& where = cells.where();
  bool found = false;
  in_memory_order(intersection(where.window, grown(where.period, -part.ghosts())), [&](cell at) {
    const auto is_bare = [&](int a) {
      const cell step = replaced({}, a, 1);
      return !cells.contains(neighbour(where.period, at, step)) ||
             !cells.contains(neighbour(where.period, at, -step));
    };
    found = found || (cells.contains(at) && (is_bare(0) ? is_bare(1) || is_bare(2) : is_bare(1) && is_bare(2)));
  });
  return found;
}

}  // namespace polylbm::detail
