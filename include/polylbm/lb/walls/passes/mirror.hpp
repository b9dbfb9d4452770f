#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/lb/walls/link_speed.hpp>
#include <polylbm/lb/walls/passes/context.hpp>
#include <polylbm/lb/walls/passes/mirror_plan.hpp>
#include <polylbm/lb/walls/passes/plain.hpp>
#include <polylbm/physics/fluid/link_rules.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>

namespace polylbm::detail {

/// What the kernels share that make the offers of one cell's links.
template <in_flight_view View>
struct mirror_kernel {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  View populations;
  owner_map solids;
  link_view list;
  mirror_view<Real> plan;
  const double* wall_density;
  double viscosity;
  double kT;
  std::uint64_t seed;
  step_clock clock;
  keyed<1>* mean_outflows;
  double box_length;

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

/// Each link of a pair hands the other a share of what it sends in the wall's frame, and bounces the rest back.
template <in_flight_view View>
struct offer_at_slip_wall : mirror_kernel<View> {
  static constexpr link_group group = link_group::slip;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t site) const {
    const mirror_view<real_of<View>>& plan = this->plan;
    for (link_index member = plan.starts[site]; member < plan.starts[site + 1]; ++member) {
      const link_index k = plan.members[member];
      const link path = this->list.links[k];
      const real_of<View> out = this->populations.sent(path.from, path.direction);
      const real_of<View> plain = this->bounced_at(this->own_speed(k), path, out);
      plan.offers[k] = 0;
      if (plan.partners[k] != k) {
        const cell normal = velocity_of<stencil_of<View>>(path.direction) - plan.mirrors[k].tangent;
        const double length = std::fmin(this->solids.rows[path.owner].rule.parameter,
                                        this->solids.rule_at(this->beside(path.from, normal)).parameter);
        const double share = mirrored_share(length, this->viscosity);
        plan.offers[k] =
            static_cast<real_of<View>>(share * (out + plain) / 2 + this->noise_of_mixing(path, share));
      }
      plan.kept[k] = plain - plan.offers[k];
    }
  }
};

/// An inflow bounces its links back as a moving wall does. So does an outlet where a wall takes the partner's
/// place, except for the share that this wall mirrors.
template <in_flight_view View>
struct offer_at_opening : mirror_kernel<View> {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  static constexpr link_group group = link_group::open;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t site) const {
    const mirror_view<Real>& plan = this->plan;
    const cell at = this->list.links[plan.members[plan.starts[site]]].from;
    vec<double> momentum{};
    bool summed = false;
    outgoing_wave wave;
    for (link_index member = plan.starts[site]; member < plan.starts[site + 1]; ++member) {
      const link_index k = plan.members[member];
      const link path = this->list.links[k];
      const link_rule rule = this->solids.rows[path.owner].rule;
      const Real out = this->populations.sent(at, path.direction);
      const double open = openness(k);
      plan.kept[k] = plan.offers[k] = 0;
      if (open < 1) {
        const double plain = this->bounced_at(closing_speed(k), path, out);
        plan.kept[k] =
            static_cast<Real>((1 - open) * plain + (open > 0 ? 2 * this->noise_of_mixing(path, open) : 0));
      }
      if (open == 0) continue;
      if (!summed) momentum = momentum_sent(this->populations, at);
      summed = true;
      const double even =
          even_equilibrium<S>(path.direction, rule.parameter, this->populations.reference_density(), momentum);
      plan.offers[k] = static_cast<Real>(open * (2 * even - out));
      if (rule.kind != link_kind::outflow) continue;
      wave.weight += open * weight_of<S, double>(path.direction);
      wave.excess += open * (out - even);
    }
    double& mean = this->mean_outflows[site].values[0];
    mean =
        wave.weight > 0 ? absorb(site, at, wave, std::isnan(mean) ? wave.unraised_mass() : mean) : no_mean_yet;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE cell partner_cell(link_index k) const {
    return this->beside(this->list.links[k].from, this->plan.mirrors[k].tangent);
  }

  /// The share of a link that follows the outlet's rule.
  [[nodiscard]] POLYLBM_HOST_DEVICE double openness(link_index k) const {
    if (this->plan.mirrors[k].is_mirrored) return 1;
    if (!is_outlet(this->solids.rows[this->list.links[k].owner].rule.kind)) return 0;
    const link_rule in_the_way = this->solids.rule_at(partner_cell(k));
    return in_the_way.kind == link_kind::slipping ? mirrored_share(in_the_way.parameter, this->viscosity) : 0;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double closing_speed(link_index k) const {
    const link path = this->list.links[k];
    if (!is_outlet(this->solids.rows[path.owner].rule.kind)) return this->own_speed(k);
    const cell there = partner_cell(k);
    return this->solids.is_solid(there) ? speed_along<S>(path.direction, this->solids.value_at(there)) : 0;
  }

  /// Raises the density of the cell's outflow links, and returns the new mean.
  [[nodiscard]] POLYLBM_HOST_DEVICE double absorb(std::int64_t site, cell at, const outgoing_wave& wave,
                                                  double mean) const {
    const mirror_view<Real>& plan = this->plan;
    const double density = this->kT > 0 ? density_sent(this->populations, at) : 0;
    const double raised = wave.absorbing(mean, resting_variance(wave.weight, density, this->kT),
                                         this->noise(at, rest_direction<S>));
    for (link_index member = plan.starts[site]; member < plan.starts[site + 1]; ++member) {
      const link_index k = plan.members[member];
      const link path = this->list.links[k];
      if (this->solids.rows[path.owner].rule.kind == link_kind::outflow)
        plan.offers[k] += static_cast<Real>(2 * openness(k) * weight_of<S, double>(path.direction) * raised);
    }
    return wave.next_mean(mean, raised, this->box_length);
  }
};

template <in_flight_view View>
struct settle_mirror_link {
  View populations;
  recorded_links<real_of<View>> list;
  mirror_view<real_of<View>> plan;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t k) const {
    list.settle(populations, k, plan.kept[k] + plan.offers[plan.partners[k]]);
  }
};

/// The links make their offers, ranks trade those of split pairs, and each link takes its partner's.
template <in_flight_view View, backend Backend, template <in_flight_view> class Offer>
class mirror_pass final : public pass<View> {
  static constexpr link_group group = Offer<View>::group;

 public:
  explicit mirror_pass(const wall_context<View, Backend>& fluid) : fluid_(fluid) {}

  void prepare(const View& /*populations*/) override {
    auto& solids = fluid_.solids;
    if (layout_ == solids.layout()) return;
    fluid_.parts.ranks().agree([&] {
      plan_ = {fluid_.backend, fluid_.parts, solids.search(group), solids.links(group)};
      if (group == link_group::open) solids.outflows().cover(fluid_.backend, plan_.cells());
    });
    layout_ = solids.layout();
  }

  void write(const lattice_view<View>& lattice) override {
    auto& solids = fluid_.solids;
    const recorded_links<real_of<View>> list = solids.links(group);
    const extents cells = fluid_.options.cells;
    for_each_index(
        fluid_.backend, std::ssize(plan_.cells()),
        Offer<View>{{lattice.populations, lattice.walls, list, plan_.view(), solids.balance().wall_density(),
                     lattice.viscosity, lattice.kT, fluid_.options.seed, lattice.clock,
                     solids.outflows().data(), 1.0 * std::max({cells.x, cells.y, cells.z})}});
    plan_.trade_offers();
    for_each_index(fluid_.backend, list.room,
                   settle_mirror_link<View>{lattice.populations, list, plan_.view()});
  }

 private:
  wall_context<View, Backend> fluid_;
  mirror_plan<real_of<View>, Backend> plan_;
  std::uint64_t layout_ = 0;
};

template <in_flight_view View, backend Backend>
using slip_pass = mirror_pass<View, Backend, offer_at_slip_wall>;

template <in_flight_view View, backend Backend>
using opening_pass = mirror_pass<View, Backend, offer_at_opening>;

}  // namespace polylbm::detail
