#pragma once

// Finds the inflows that feed fluid which no outlet touches, as behind a plug or in a sample's blind pores.

#include <polylbm/core/box.hpp>
#include <polylbm/core/config.hpp>
#include <polylbm/core/on_demand.hpp>
#include <polylbm/geometry/chambers.hpp>
#include <polylbm/geometry/links.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/grid/warning_log.hpp>
#include <polylbm/lb/walls/walls.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// The handles of the openings that touch one chamber, and the first cell at which they do. Chambers with the
/// same openings share an entry.
using chamber_doors = std::map<std::set<std::uint64_t>, std::int64_t>;

/// `handles` has the opening for each slot. Collective.
template <on_demand Dummy = void>
chamber_doors find_doors(const domain& parts, const chambers<Dummy>& rooms, const std::vector<link>& links,
                         const std::vector<std::uint64_t>& handles) {
  struct door {
    chamber room;
    solid_slot opening;
    std::int64_t first_cell;
  };
  const auto keep_least = [](auto& map, const auto& key, std::int64_t value) {
    std::int64_t& least = map.try_emplace(key, value).first->second;
    least = std::min(least, value);
  };
  std::map<std::pair<chamber, solid_slot>, std::int64_t> own;
  for (const link& path : links)
    keep_least(own, std::pair(rooms.of(path.from), solid_slot{path.owner}),
               flat_index(parts.whole(), path.from));
  std::vector<door> doors;
  doors.reserve(own.size());
  for (const auto& [key, first] : own) doors.push_back({key.first, key.second, first});

  std::map<chamber, std::set<std::uint64_t>> openings;
  doors = parts.ranks().gather_lists(std::move(doors));
  for (const door& each : doors) openings[each.room].insert(handles[each.opening]);
  chamber_doors found;
  for (const door& each : doors) keep_least(found, openings[each.room], each.first_cell);
  return found;
}

/// The chambers whose openings are all inflows, in a fluid that has an outlet elsewhere. Without one, the
/// fluid's `mass_balance` tells whether mass piles up.
template <std::floating_point Real, backend Backend>
class dead_ends {
 public:
  /// An inflow may be at rest, or take out what another brings. The links must have been found. Collective.
  void warn_if_fed(Backend backend, const domain& parts, walls<Real, Backend>& solids, warning_log& warnings) {
    if (!warnings.is_open(doubt::no_way_out)) return;
    if (layout_ != solids.layout()) {
      sealed_ = find(backend, parts, solids);
      std::set<std::uint64_t> feeding;
      for (const auto& each : sealed_) feeding.insert(each.first.begin(), each.first.end());
      solids.watch(std::move(feeding));
      layout_ = solids.layout();
    }
    const auto pushes = [&](double sign) {
      return [&solids, sign](std::uint64_t id) {
        constexpr double rounding = 1e-9;
        const wall_role<Backend>& role = solids.all()[id].role;
        return sign * role.pushed > rounding * role.top_speed;
      };
    };
    for (const auto& [inflows, first_cell] : sealed_) {
      const auto filling = std::ranges::find_if(inflows, pushes(1));
      const auto draining = std::ranges::find_if(inflows, pushes(-1));
      if ((filling == inflows.end()) == (draining == inflows.end())) continue;
      warnings.once(doubt::no_way_out, parts.ranks(), "opening ",
                    filling != inflows.end() ? *filling : *draining, " is an inflow with no way out from cell ",
                    cell_at(parts.whole(), first_cell),
                    ", since walls seal the fluid there off from every outlet. Open a way, or leave a layer of "
                    "fluid between the inflow and a porous sample");
    }
  }

 private:
  POLYLBM_OUT_OF_LINE static chamber_doors find(Backend backend, const domain& parts,
                                                const walls<Real, Backend>& solids) {
    const bool has_outlet = solids.has(link_kind::fixed_pressure) || solids.has(link_kind::outflow);
    if (!has_outlet || !solids.has(link_kind::inflow)) return {};
    std::vector<std::uint64_t> handles(solids.map().slots);
    for (const auto& [id, each] : solids.all()) handles[each.role.slot] = id;
    chamber_doors found = find_doors(parts, chambers<>(backend, parts, solids.search()),
                                     links_on_host(backend, solids.links(link_group::open)), handles);
    const auto lets_out = [&](std::uint64_t id) { return is_outlet(solids.all()[id].role.rule.kind); };
    std::erase_if(found, [&](const auto& each) { return std::ranges::any_of(each.first, lets_out); });
    return found;
  }

  chamber_doors sealed_;
  std::uint64_t layout_ = 0;
};

}  // namespace polylbm::detail
