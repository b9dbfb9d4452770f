#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/core/exact_sum.hpp>
#include <polylbm/lb/fluid_cell.hpp>
#include <polylbm/lb/walls/link_speed.hpp>
#include <polylbm/lb/walls/passes/context.hpp>
#include <polylbm/lb/walls/passes/plain.hpp>
#include <polylbm/lb/walls/passes/solid_means.hpp>
#include <polylbm/physics/fluid/link_rules.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <vector>

namespace polylbm::detail {

/// Until the links are settled, their records hold what would come back, and the interpolation's part of that.
template <in_flight_view View>
struct interpolate_link {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  lattice_view<View> lattice;
  recorded_links<Real> list;
  keyed<1>* bends;
  const double* wall_density;
  box whole;
  bool is_sheared;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const View& populations = lattice.populations;
    list.look_ahead(populations, index);
    const cell at = list.links[index].from;
    const int i = list.links[index].direction;
    const cell step = velocity_of<S>(i);
    const Real out = populations.sent(at, i);
    const Real plain =
        returning(populations, at, i, out, link_speed(lattice.walls, populations.stored(), list, index, step),
                  *wall_density);
    Real added = 0;
    if (has_fluid_behind(at, step)) {
      link_flows flows{populations.received(at, i) - populations.sent(at, opposite_of<S>(i)), 0, out - plain,
                       list.cuts[index].fraction};
      double& bend = bends[index].values[0];
      if (std::isnan(bend)) bend = 0;
      added = static_cast<Real>(flows.added(bend));
      if (flows.is_near()) {
        const vec<double> force = fluid_cell<View>(lattice, at).force(force_kind::applied);
        flows.at_cell = 6 * weight_of<S>(i) * speed_along<S>(i, momentum_sent(populations, at) - 0.5 * force);
        bend = flows.next_bend(bend);
      }
    }
    list.exchanged[index] = plain + added;
    list.lost[index] = added;
  }

 private:
  /// What crosses the shear plane has not arrived yet.
  [[nodiscard]] POLYLBM_HOST_DEVICE bool has_fluid_behind(cell at, cell step) const {
    const int normal = lattice.shear.plane.normal;
    if (is_sheared && !whole.contains(replaced(at, normal, (at - step)[normal]))) return false;
    return !lattice.walls.is_wall(neighbour(lattice.populations.stored(), at, -step));
  }
};

template <stencil S, std::floating_point Real>
struct link_leak {
  recorded_links<Real> list;
  double reference_density;

  POLYLBM_HOST_DEVICE weighted_density operator()(std::int64_t member) const {
    const link_index index = list.members[member];
    return {exact_sum::of(list.lost[index] / reference_density),
            exact_sum::of(weight_of<S, double>(list.links[index].direction))};
  }
};

/// Takes each wall's leak back, in proportion to its links' weights.
template <in_flight_view View>
struct settle_smooth_link {
  View populations;
  recorded_links<real_of<View>> list;
  const weighted_density* leaks;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t index) const {
    const link path = list.links[index];
    const double share = weight_of<stencil_of<View>>(path.direction) * leaks[path.owner].mean();
    list.settle(populations, index,
                static_cast<real_of<View>>(list.exchanged[index] - share * populations.reference_density()));
  }
};

/// Collective.
inline void warn_of_smooth_noise(double kT, const team& ranks, warning_log& warnings) {
  if (kT == 0) return;
  warnings.once(doubt::noisy_smooth_wall, ranks,
                "with noise, a smooth wall does not keep kT in the layer of fluid beside it, which it may "
                "heat by 40 % or nearly freeze. A wall that is not smooth keeps kT");
}

/// Bounce-back from the true surfaces of smooth walls.
template <in_flight_view View, backend Backend>
class smooth_pass final : public pass<View> {
 public:
  explicit smooth_pass(const wall_context<View, Backend>& fluid) : fluid_(fluid) {}

  void prepare(const lattice_view<View>& /*lattice*/) override {
    auto& solids = fluid_.solids;
    if (solids.has(link_group::smooth)) warn_of_smooth_noise(fluid_.options.kT, ranks(), fluid_.warnings);
    if (layout_ == solids.layout()) return;
    ranks().agree([&] {
      leaks_ = {fluid_.backend, solids.links(link_group::smooth), solids.map().slots};
      std::vector<link_key> keys;
      for (const link& path : links_on_host(fluid_.backend, solids.links(link_group::smooth)))
        keys.push_back(
            key_of_link(fluid_.parts.whole(), path.from, velocity_of<stencil_of<View>>(path.direction)));
      solids.bends().cover(fluid_.backend, keys);
    });
    layout_ = solids.layout();
  }

  void write(const lattice_view<View>& lattice) override {
    if (!fluid_.solids.has(link_group::smooth)) return;
    const recorded_links<real_of<View>> list = fluid_.solids.links(link_group::smooth);
    const View& populations = lattice.populations;
    for_each_index(fluid_.backend, list.room,
                   interpolate_link<View>{lattice, list, fluid_.solids.bends().data(),
                                          fluid_.solids.balance().wall_density(), fluid_.parts.whole(),
                                          fluid_.passes.has(pass_order::shear)});
    const weighted_density* const leaks =
        leaks_.sum(ranks(), link_leak<stencil_of<View>, real_of<View>>{list, populations.reference_density()});
    for_each_index(fluid_.backend, list.room, settle_smooth_link<View>{populations, list, leaks});
  }

 private:
  [[nodiscard]] const team& ranks() const { return fluid_.parts.ranks(); }

  wall_context<View, Backend> fluid_;
  solid_means<Backend> leaks_;
  std::uint64_t layout_ = 0;
};

}  // namespace polylbm::detail
