#pragma once

#include <polylbm/ek/boundaries/boundaries.hpp>
#include <polylbm/ek/checks/limits.hpp>
#include <polylbm/ek/options.hpp>
#include <polylbm/ek/species/list.hpp>
#include <polylbm/grid/domain.hpp>

#include <cmath>
#include <string>

namespace polylbm::detail {

template <native_real Real>
struct speed_peak {
  field_view<Real, 3> velocity;
  obstacles standing;

  POLYLBM_HOST_DEVICE peak operator()(cell at) const {
    const vec<double> u = load_vec<double, 3>(velocity, at);
    return {standing.is_taken(at) ? 0 : std::sqrt(dot(u, u)), 0};
  }
};

/// Upwind advection adds a diffusion of about |u|/2. Describes the first species for which that passes a fifth
/// of its own. Collective.
template <native_real Real, backend Backend>
std::string smearing(Backend backend, const domain& parts, const field_view<Real, 3>& velocity,
                     const obstacles& standing, const species_list<Real, Backend>& ions) {
  const double added =
      parts.total(backend, parts.whole(), peak{}, speed_peak<Real>{velocity, standing}, higher{}).value / 2;
  for (const auto& each : ions) {
    if (!each.options.advection || !(added > each.options.diffusion / 5)) continue;
    return text_to(3, "the flow adds a numerical diffusion |u|/2 of up to ", added, " to ",
                   label_of(each.options), ", whose D is ", each.options.diffusion,
                   ". Wrap the scheme in second_order, or use smaller cells or a slower flow, until that is "
                   "less than a fifth of D");
  }
  return {};
}

}  // namespace polylbm::detail
