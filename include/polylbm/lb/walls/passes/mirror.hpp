#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/lb/walls/link_speed.hpp>
#include <polylbm/lb/walls/passes/context.hpp>
#include <polylbm/lb/walls/passes/mirror_plan.hpp>
#include <polylbm/lb/walls/passes/plain.hpp>
#include <polylbm/physics/fluid/link_rules.hpp>

#include <cstdint>

namespace polylbm::detail {

/// What the kernels share that make the offers of one cell's links.
template <in_flight_view View>
struct mirror_kernel {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  View populations;
  owner_map solids;
  recorded_links<Real> list;
  mirror_view<Real> plan;
  const double* wall_density;
  double viscosity;
  double kT;
  std::uint64_t seed;
  step_clock clock;

  [[nodiscard]] POLYLBM_HOST_DEVICE cell beside(cell at, cell step) const {
    return neighbour(populations.stored(), at, step);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double own_speed(link_index k) const {
    return link_speed(solids, populations.stored(), list, k, velocity_of<S>(list.links[k].direction));
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE Real bounced_at(double speed, const link& path, Real out) const {
    return returning(populations, path.from, path.direction, out, speed, *wall_density);
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double noise(cell at, int direction) const {
    return kT > 0 ? boundary_noise(seed, clock.step(), at, direction) : 0;
  }

  /// For a link that mixes in this share of another population.
  [[nodiscard]] POLYLBM_HOST_DEVICE double noise_of_mixing(const link& path, double share) const {
    if (kT == 0) return 0;
    const double weight = weight_of<S, double>(path.direction);
    return mixing_noise(share, resting_variance(weight, density_sent(populations, path.from), kT)) *
           noise(path.from, path.direction);
  }
};

template <in_flight_view View>
struct settle_mirror_link {
  View populations;
  recorded_links<real_of<View>> list;
  mirror_view<real_of<View>> plan;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const {
    list.look_ahead(populations, k);
    list.settle(populations, k, plan.kept[k] + plan.offers[plan.partners[k]]);
  }
};

/// The links make their offers, ranks trade those of split pairs, and each link takes its partner's.
template <in_flight_view View, backend Backend>
class mirror_pass : public pass<View> {
 public:
  mirror_pass(const wall_context<View, Backend>& context, link_group group) : fluid(context), group_(group) {}

  void prepare(const lattice_view<View>& /*lattice*/) override {
    if (layout_ == fluid.solids.layout()) return;
    fluid.parts.ranks().agree([&] {
      plan = {fluid.backend, fluid.parts, fluid.solids.search(group_), fluid.solids.links(group_)};
      follow_plan();
    });
    layout_ = fluid.solids.layout();
  }

  void write(const lattice_view<View>& lattice) final {
    const recorded_links<real_of<View>> list = fluid.solids.links(group_);
    make_offers({lattice.populations, lattice.walls, list, plan.view(), fluid.solids.balance().wall_density(),
                 lattice.viscosity, lattice.kT, fluid.options.seed, lattice.clock});
    plan.trade_offers();
    for_each_index(fluid.backend, list.room, settle_mirror_link<View>{lattice.populations, list, plan.view()});
  }

 protected:
  virtual void follow_plan() {}
  virtual void make_offers(const mirror_kernel<View>& shared) = 0;

  wall_context<View, Backend> fluid;
  mirror_plan<real_of<View>, Backend> plan;

 private:
  link_group group_;
  std::uint64_t layout_ = 0;
};

}  // namespace polylbm::detail
