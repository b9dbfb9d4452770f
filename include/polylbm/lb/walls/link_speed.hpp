#pragma once

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/geometry/links.hpp>

#include <concepts>
#include <cstdint>

namespace polylbm::detail {

/// The part of a link's step along those axes on which its cell's neighbour `belongs` to a face.
template <std::predicate<cell> Belongs>
POLYLBM_HOST_DEVICE cell normal_part(const box& stored, cell from, cell step, const Belongs& belongs) {
  cell normal{};
  for (int a = 0; a < 3; ++a) {
    if (step[a] != 0 && belongs(neighbour(stored, from, replaced({}, a, step[a])))) normal[a] = step[a];
  }
  return normal;
}

/// c·U for a link. A smooth wall has U at the cut, and an inflow where the link crosses its face, so that a
/// profile carries its true flow. Other walls have it at the solid cell's centre.
POLYLBM_HOST_DEVICE inline double link_speed(const owner_map& solids, const box& stored, const link_view& list,
                                             std::int64_t index, cell step) {
  const link path = list.links[index];
  const solid_row& solid = solids.rows[path.owner];
  const auto along = [&](const vec<double>& velocity) { return dot(to_vec<double>(step), velocity); };
  if (solid.value.each == nullptr) return along(solid.value.uniform);
  if (list.cuts != nullptr && list.cuts[index].entry < solid.cut_count)
    return solid.cuts[list.cuts[index].entry].values[1];
  const double at_centre = along(solid.value_at(path.from + step));
  if (solid.rule.kind != link_kind::inflow) return at_centre;
  const auto is_own = [&](cell at) { return solids.owners(at) == path.owner; };
  const cell normal = normal_part(stored, path.from, step, is_own);
  return is_own(neighbour(stored, path.from, normal))
             ? (at_centre + along(solid.value_at(path.from + normal))) / 2
             : at_centre;
}

}  // namespace polylbm::detail
