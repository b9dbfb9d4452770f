#pragma once

#include <polylbm/core/config.hpp>
#include <polylbm/lb/walls/passes/mirror.hpp>
#include <polylbm/physics/fluid/link_rules.hpp>

#include <cmath>
#include <cstdint>
#include <iterator>

namespace polylbm::detail {

/// Each link of a pair hands the other a share of what it sends in the wall's frame, and bounces the rest back.
template <in_flight_view View>
struct offer_at_slip_wall : mirror_kernel<View> {
  POLYLBM_HOST_DEVICE void operator()(std::int64_t site) const {
    const mirror_view<real_of<View>>& plan = this->plan;
    for (link_index member = plan.starts[site]; member < plan.starts[site + 1]; ++member) {
      this->list.look_ahead(this->populations, member, plan.members);
      const link_index k = plan.members[member];
      const link path = this->list.links[k];
      const real_of<View> out = this->populations.sent(path.from, path.direction);
      const double speed = this->own_speed(k);
      const real_of<View> plain = this->bounced_at(speed, path, out);
      plan.offers[k] = 0;
      if (plan.partners[k] != k) {
        const cell normal = velocity_of<stencil_of<View>>(path.direction) - plan.mirrors[k].to_partner;
        const double length = std::fmin(this->solids.rows[path.owner].rule.parameter,
                                        this->solids.rule_at(this->beside(path.from, normal)).parameter);
        const double share = mirrored_share(length, this->viscosity);
        plan.offers[k] = static_cast<real_of<View>>(share * in_frame_of_wall(out, out - plain, speed) +
                                                    this->noise_of_mixing(path, share));
      }
      plan.kept[k] = plain - plan.offers[k];
    }
  }
};

template <in_flight_view View, backend Backend>
class slip_pass final : public mirror_pass<View, Backend> {
 public:
  explicit slip_pass(const wall_context<View, Backend>& context)
      : mirror_pass<View, Backend>(context, link_group::slip) {}

 private:
  void make_offers(const mirror_kernel<View>& shared) override {
    for_each_index(this->fluid.backend, std::ssize(this->plan.cells()), offer_at_slip_wall<View>{shared});
  }
};

}  // namespace polylbm::detail
