#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/lb/walls/dead_ends.hpp>
#include <polylbm/lb/walls/passes/mirror.hpp>
#include <polylbm/lb/walls/passes/solid_means.hpp>
#include <polylbm/physics/fluid/link_rules.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <iterator>

namespace polylbm::detail {

/// An inflow bounces its links back as a moving wall does. So does an outlet where a wall takes the partner's
/// place, except for the share that this wall mirrors. Until the links are settled, those of an outflow record
/// their weight, and that times their raised density over the reference one.
template <in_flight_view View>
struct offer_at_opening : mirror_kernel<View> {
  using S = stencil_of<View>;
  using Real = real_of<View>;

  keyed<1>* mean_outflows;
  double column;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t site) const {
    const mirror_view<Real>& plan = this->plan;
    const cell at = this->list.links[plan.members[plan.starts[site]]].from;
    vec<double> momentum{};
    bool summed = false;
    outgoing_wave wave;
    for (link_index member = plan.starts[site]; member < plan.starts[site + 1]; ++member) {
      this->list.look_ahead(this->populations, member, plan.members);
      const link_index k = plan.members[member];
      const link path = this->list.links[k];
      const link_rule rule = this->solids.rows[path.owner].rule;
      const Real out = this->populations.sent(at, path.direction);
      const double open = openness(k);
      const double kick = open > 0 && open < 1 ? this->noise_of_mixing(path, open) : 0;
      plan.kept[k] =
          open < 1 ? static_cast<Real>((1 - open) * this->bounced_at(closing_speed(k), path, out) + kick) : 0;
      plan.offers[k] = this->list.exchanged[k] = this->list.lost[k] = 0;
      if (open == 0) continue;
      if (!summed) momentum = momentum_sent(this->populations, at);
      summed = true;
      const double even =
          even_equilibrium<S>(path.direction, rule.parameter, this->populations.reference_density(), momentum);
      plan.offers[k] = static_cast<Real>(open * (2 * even - out) + kick);
      if (rule.kind != link_kind::outflow) continue;
      this->list.exchanged[k] = static_cast<Real>(open * weight_of<S>(path.direction));
      wave.weight += this->list.exchanged[k];
      wave.excess += open * (out - even);
    }
    double& mean = mean_outflows[site].values[0];
    mean =
        wave.weight > 0 ? absorb(site, at, wave, std::isnan(mean) ? wave.unraised_mass() : mean) : no_mean_yet;
  }

 private:
  [[nodiscard]] POLYLBM_HOST_DEVICE cell cell_along_face(link_index k) const {
    return this->beside(this->list.links[k].from, this->plan.mirrors[k].tangent);
  }

  /// The share of a link that follows the outlet's rule.
  [[nodiscard]] POLYLBM_HOST_DEVICE double openness(link_index k) const {
    const mirror_link mirror = this->plan.mirrors[k];
    if (!mirror.is_mirrored) return 0;
    return mirror.is_turned
               ? mirrored_share(this->solids.rule_at(cell_along_face(k)).parameter, this->viscosity)
               : 1;
  }

  [[nodiscard]] POLYLBM_HOST_DEVICE double closing_speed(link_index k) const {
    const link path = this->list.links[k];
    if (!is_outlet(this->solids.rows[path.owner].rule.kind)) return this->own_speed(k);
    const cell there = cell_along_face(k);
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
      const double weighted = this->list.exchanged[k] * raised;
      plan.offers[k] += static_cast<Real>(2 * weighted);
      this->list.lost[k] = static_cast<Real>(weighted / this->populations.reference_density());
    }
    return mean + gained_outflow(wave.weight * raised, column);
  }
};

template <std::floating_point Real>
struct raised_density {
  recorded_links<Real> list;

  POLYLBM_HOST_DEVICE weighted_density operator()(std::int64_t member) const {
    const link_index k = list.members[member];
    return {exact_sum::of(list.lost[k]), exact_sum::of(list.exchanged[k])};
  }
};

/// Lets a cell's mean follow the part of its raised density that the rest of its outflow does not share.
template <std::floating_point Real>
struct even_out_outflow {
  recorded_links<Real> list;
  mirror_view<Real> plan;
  const weighted_density* raised;
  keyed<1>* mean_outflows;
  double reference_density;

  POLYLBM_HOST_DEVICE void operator()(std::int64_t site) const {
    for (link_index member = plan.starts[site]; member < plan.starts[site + 1]; ++member) {
      const link_index k = plan.members[member];
      if (list.exchanged[k] == 0) continue;
      const double uneven = list.lost[k] - list.exchanged[k] * raised[list.links[k].owner].mean();
      mean_outflows[site].values[0] += gained_outflow(reference_density * uneven, eddy_column);
    }
  }
};

template <in_flight_view View, backend Backend>
class opening_pass final : public mirror_pass<View, Backend> {
  using Real = real_of<View>;
  using mirror_pass<View, Backend>::fluid;

 public:
  explicit opening_pass(const wall_context<View, Backend>& context)
      : mirror_pass<View, Backend>(context, link_group::open) {}

  void prepare(const lattice_view<View>& lattice) override {
    mirror_pass<View, Backend>::prepare(lattice);
    dead_ends_.warn_if_fed(fluid.backend, fluid.parts, fluid.solids, fluid.warnings);
  }

 private:
  void follow_plan() override {
    fluid.solids.outflows().cover(fluid.backend, this->plan.cells());
    raised_ = {fluid.backend, fluid.solids.links(link_group::open), fluid.solids.map().slots};
  }

  void make_offers(const mirror_kernel<View>& shared) override {
    const std::int64_t sites = std::ssize(this->plan.cells());
    const extents cells = fluid.options.cells;
    keyed<1>* const means = fluid.solids.outflows().data();
    for_each_index(fluid.backend, sites,
                   offer_at_opening<View>{shared, means, sound_column(std::max({cells.x, cells.y, cells.z}))});
    if (!fluid.solids.has(link_kind::outflow)) return;
    for_each_index(fluid.backend, sites,
                   even_out_outflow<Real>{shared.list, shared.plan,
                                          raised_.sum(fluid.parts.ranks(), raised_density<Real>{shared.list}),
                                          means, shared.populations.reference_density()});
  }

  solid_means<Backend> raised_;
  dead_ends<Real, Backend> dead_ends_;
};

}  // namespace polylbm::detail
