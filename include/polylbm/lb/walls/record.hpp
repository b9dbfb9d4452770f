#pragma once

// What a fluid keeps of one wall or opening.

#include <polylbm/backend/buffer.hpp>
#include <polylbm/geometry/cuts.hpp>
#include <polylbm/geometry/owners.hpp>
#include <polylbm/geometry/solids.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/checks/precision_limits.hpp>
#include <polylbm/lb/walls/conditions.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>
#include <polylbm/physics/fluid/equilibrium.hpp>
#include <polylbm/physics/fluid/link_rules.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>
#include <vector>

namespace polylbm::detail {

/// What a checkpoint knew of the last step. It stands in for the links until the next one.
struct restored_step {
  wall_load resting_load{};
  double flow = 0;
};

template <backend Backend>
struct wall_role {
  solid_slot slot = no_solid;
  link_rule rule{};
  buffer<cut_point, Backend> cuts{};
  double top_speed = 0;
  vec<double> area{};  ///< of all its links, once the walls are surveyed
  double pushed = 0;   ///< the volume that they bring into the fluid in each step
  restored_step restored{};

  [[nodiscard]] std::vector<cut_point> cuts_on_host() const {
    std::vector<cut_point> all(cuts.size());
    cuts.download(all);
    return all;
  }
};

template <backend Backend>
using wall_record = solid<wall_role<Backend>, Backend>;

/// What a fluid's stencil and precision allow.
struct wall_limits {
  int dimensions;
  double least_speed;  ///< of a wall that does not rest
  double most_density;

  template <stencil S, precision P>
  static wall_limits of(double first_density) {
    return {polylbm::dimensions<S>, detail::least_speed<P>(first_density),
            first_density + format_of<P>.largest};
  }

  POLYLBM_OUT_OF_LINE void require(link_rule rule, double speed) const {
    if (rule.kind == link_kind::slipping && !(rule.parameter >= 0))
      fail("the slip length is ", rule.parameter, "; it must be 0 or greater");
    if (is_outlet(rule.kind)) {
      require_positive("the opening's density", rule.parameter);
      if (rule.parameter > most_density)
        fail("the opening's density is ", rule.parameter, "; this precision holds no more than ", most_density);
    }
    // An inflow may be ramped up from nothing.
    if (rule.kind != link_kind::inflow) return require_at_least("the wall's speed", speed, least_speed);
    if (speed >= sound_speed) {
      fail("the inflow's speed is ", speed, "; it must be below that of sound, ", text_to(3, sound_speed),
           ", and is best below 0.1");
    }
  }
};

/// Gives the cuts the speeds of a velocity that varies.
template <std::floating_point Real>
void sample_speeds(std::vector<cut_point>& cuts, const spatial<3>& velocity, const placement& where,
                   const box& whole) {
  if (!velocity.function) return;
  sample_cuts(cuts, where, whole, [&](const vec<double>& point) {
    const vec<double> value = velocity.function(to_result(point));
    require_finite<Real>("the wall's velocity", value);
    return value;
  });
}

/// Without new `cuts`, those that it has take the new speeds. Collective, and changes nothing if it throws.
template <std::floating_point Real, backend Backend>
POLYLBM_OUT_OF_LINE void set_condition(wall_record<Backend>& solid, const solid_condition& given,
                                       Backend backend, const domain& parts, const wall_limits& limits,
                                       const std::vector<cut_point>* cuts) {
  const char* const name = is_opening(given.rule.kind) ? "the inflow's velocity" : "the wall's velocity";
  double fastest = 0;
  patch_values<Backend> sampled;
  buffer<cut_point, Backend> new_cuts;
  parts.ranks().agree([&] {
    sampled = solid.cells.sample(given.velocity, [&](const vec<double>& value) {
      require_vector<Real>(name, value, limits.dimensions);
      fastest = std::max(fastest, length_of(value));
    });
    if (cuts != nullptr) {
      new_cuts = {backend, *cuts};
    } else if (given.velocity.function) {
      std::vector<cut_point> own = solid.role.cuts_on_host();
      sample_speeds<Real>(own, given.velocity, solid.cells.where(), parts.whole());
      new_cuts = {backend, own};
    }
  });
  fastest = parts.ranks().combine(fastest, std::ranges::max);
  limits.require(given.rule, fastest);
  solid.values = std::move(sampled);
  if (new_cuts.size() > 0) solid.role.cuts = std::move(new_cuts);
  solid.role.rule = given.rule;
  solid.role.top_speed = fastest;
}

}  // namespace polylbm::detail
