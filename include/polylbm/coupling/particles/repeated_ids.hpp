#pragma once

#include <polylbm/coupling/particles/arrays.hpp>
#include <polylbm/grid/team.hpp>
#include <polylbm/grid/warning_log.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

/// Particles with one id get the same noise. Only a fluid's first thermal coupling is checked, which is cheap:
/// the ids of each rank that lie on the host, and each rank's least id against the others'. Collective.
template <on_demand = void>
void warn_of_repeated_ids(const team& ranks, warning_log& warnings, const particle_ids& on_host) {
  constexpr std::int64_t none = -1;
  const auto first_repeated = [&](std::vector<std::int64_t> ids) {
    std::erase(ids, none);
    std::ranges::sort(ids);
    const auto found = std::ranges::adjacent_find(ids);
    return found == ids.end() ? none : *found;
  };
  std::vector<std::int64_t> own(on_host.count());
  for (std::int64_t particle = 0; particle < on_host.count(); ++particle)
    own[particle] = on_host.load(particle)[0];
  std::vector<std::int64_t> found = ranks.gather(first_repeated(own));
  found.push_back(first_repeated(ranks.gather(own.empty() ? none : std::ranges::min(own))));
  std::erase(found, none);
  if (!found.empty()) {
    warnings.once(doubt::repeated_ids, ranks, "several particles have the id ", found[0],
                  ", so they get the same noise. Give each its own id, across all ranks");
  }
  warnings.close(doubt::repeated_ids);
}

}  // namespace polylbm::detail
