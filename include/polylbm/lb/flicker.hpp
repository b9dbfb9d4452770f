#pragma once

#include <polylbm/core/exact_sum.hpp>
#include <polylbm/grid/domain.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/lattice.hpp>
#include <polylbm/lb/walls/walls.hpp>
#include <polylbm/physics/fluid/bounce_back.hpp>

#include <cmath>

// Streaming and bounce-back both turn the sum J = Σ (−1)^x j_x into its negative, and likewise along y and z. A
// collision conserves momentum, so nothing damps it, and the flow flickers from step to step for ever.

namespace polylbm::detail {

/// (−1)^x along each axis.
POLYLBM_HOST_DEVICE inline vec<double> alternating_signs(cell at) {
  return generate<vec<double>>([&](int a) { return at[a] % 2 == 0 ? 1.0 : -1.0; });
}

struct flicker_tally {
  exact_sum momentum[3];  ///< in units of the reference density
  double cells = 0;
  vec<double> in_first_plane{};
  vec<double> in_last_plane{};

  POLYLBM_HOST_DEVICE friend flicker_tally operator+(const flicker_tally& left, const flicker_tally& right) {
    return {{left.momentum[0] + right.momentum[0], left.momentum[1] + right.momentum[1],
             left.momentum[2] + right.momentum[2]},
            left.cells + right.cells,
            left.in_first_plane + right.in_first_plane,
            left.in_last_plane + right.in_last_plane};
  }
};

/// A step takes J to W − J − F, where F is that sum of the coming force and W of what the solids add to resting
/// bounce-back. So the
/// part that flickers is J + (F − W)/2.
template <population_view View>
struct tally_flicker {
  using S = stencil_of<View>;

  lattice_view<View> lattice;
  vec<double> body_force;
  const double* wall_density;  ///< null while all plain walls rest
  box whole;

  POLYLBM_HOST_DEVICE flicker_tally operator()(cell at) const {
    if (lattice.walls.is_wall(at)) return {};
    const fluid_cell<View> site(lattice, at);
    const vec<double> momentum =
        site.state().momentum +
        0.5 * (body_force + site.force(force_kind::lasting) + site.force(force_kind::queued) -
               site.force(force_kind::applied) - wall_push(at));
    flicker_tally found{.momentum = {}, .cells = 1};
    for (int a = 0; a < 3; ++a) {
      found.momentum[a] = exact_sum::of(alternating_signs(at)[a] * momentum[a] / site.reference_density());
      found.in_first_plane[a] = at[a] == 0 ? 1 : 0;
      found.in_last_plane[a] = at[a] == whole.upper[a] - 1 ? 1 : 0;
    }
    return found;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE vec<double> wall_push(cell at) const {
    vec<double> push{};
    for (int i = 0; i < directions<S> && wall_density != nullptr; ++i) {
      const cell step = velocity_of<S>(i);
      const cell there = neighbour(lattice.populations.stored(), at, step);
      if (!lattice.walls.is_wall(there) || lattice.walls.rule_at(there).kind != link_kind::halfway) continue;
      const double inflow = dot(link_area(step, weight_of<S, double>(i)), lattice.walls.velocity(there));
      push = push - *wall_density * inflow * to_vec<double>(step);
    }
    return push;
  }
};

/// The part of −W/2 from a link that is not plain. It depends on the flow, so the last step stands for the
/// next.
template <stencil S, std::floating_point Real>
struct tally_link_push {
  recorded_links<Real> list;
  double reference_density;

  POLYLBM_HOST_DEVICE flicker_tally operator()(cell place) const {
    const link path = list.links[place.x];
    flicker_tally found{};
    for (int a = 0; a < 3; ++a) {
      const double push = list.lost[place.x] * velocity_of<S>(path.direction)[a];
      found.momentum[a] = exact_sum::of(-0.5 * alternating_signs(path.from)[a] * push / reference_density);
    }
    return found;
  }
};

/// The mode is f_i = 3 w_i Σ_a c_ia (−1)^x_a A_a.
template <population_view View>
struct subtract_flicker {
  using S = stencil_of<View>;

  View populations;
  wall_map walls;
  vec<double> amplitude;

  POLYLBM_HOST_DEVICE void operator()(cell at) const {
    if (walls.is_wall(at)) return;
    const auto momentum = generate<vec<double>>([&](int a) { return alternating_signs(at)[a] * amplitude[a]; });
    const double density = populations.reference_density();
    distribution<S, double> f = deviations_of(populations.template load<double>(at), density);
    for_each_direction<S>([&](int i) { f[i] -= 3 * weight_of<S, double>(i) * speed_along<S>(i, momentum); });
    populations.store(at, kept_as<contents_of<View, double>>(f, density));
  }
};

/// The mode lives along an axis of even length, or one that a wall closes at a face of the box. Shear damps it
/// along `sheared_axis`, which is −1 without shear. Collective.
template <population_view View, backend Backend>
void take_out_flicker(Backend backend, const domain& parts, const tally_flicker<View>& tally,
                      const walls<real_of<View>, Backend>& solids, int sheared_axis) {
  const View& populations = tally.lattice.populations;
  flicker_tally own = reduce(backend, parts.own(), flicker_tally{}, tally, plus{});
  for (const link_group group : {link_group::smooth, link_group::slip, link_group::open}) {
    if (!solids.has(group)) continue;
    if (solids.links_are_stale()) return;
    const tally_link_push<stencil_of<View>, real_of<View>> push{solids.links(group),
                                                                populations.reference_density()};
    own = own + reduce(backend, box(extents{static_cast<int>(push.list.room)}), flicker_tally{}, push, plus{});
  }
  const flicker_tally all = parts.ranks().combine(own);
  vec<double> amplitude{};
  for (int a = 0; a < dimensions<stencil_of<View>> && all.cells > 0; ++a) {
    const bool lives =
        parts.whole().size()[a] % 2 == 0 || all.in_first_plane[a] == 0 || all.in_last_plane[a] == 0;
    if (lives && a != sheared_axis)
      amplitude[a] = populations.reference_density() * all.momentum[a].value() / all.cells;
  }
  // A fluid that has blown up stays as it is, so that `check` can say where.
  if (const double size = length_of(amplitude); size > 0 && std::isfinite(size))
    for_each_cell(backend, parts.own(), subtract_flicker<View>{populations, tally.lattice.walls, amplitude});
}

}  // namespace polylbm::detail
