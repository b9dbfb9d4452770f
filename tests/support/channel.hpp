#pragma once

#include <support/each_variant.hpp>

#include <limits>
#include <memory>
#include <vector>

namespace test {

inline constexpr plbm::extents channel_cells{13, 11, 9};

/// A flow with every kind of wall and opening, which meet each other.
struct busy_channel {
  explicit busy_channel(const variant& kind) {
    setup options = awkward_setup(kind, channel_cells);
    options.kT = kind.thermal ? 1e-5 : 0;
    fluid = random_fluid(kind, options);
    fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}}, plbm::slip{1.5, kind.vector(0.01, 0, 0.02)});
    fluid->add_wall(plbm::cuboid{{5, 0, 3}, {8, 2, 7}}, plbm::slip{std::numeric_limits<double>::infinity()});
    fluid->add_wall(plbm::smooth{plbm::ellipsoid{{6.3, 6.1, 0.4}, {3.1, 1.9, 2.2}, {1, 1, 0}}},
                    [](const Eigen::Vector3d& at) {
                      return plbm::vector3{0.01 * std::sin(at.y()), 0.002 * at.x()};
                    });
    fluid->add_wall(plbm::plane{{0, 10, 0}, {0, -1, 0}}, {-0.01, 0});
    fluid->add_opening(plbm::plane{{1, 0, 0}, {1, 0, 0}}, plbm::inflow{[](const Eigen::Vector3d& at) {
                         return plbm::vector3{0.003 * at.y(), 0.001 * at.z()};
                       }});
    fluid->add_opening(plbm::plane{{12, 0, 0}, {-1, 0, 0}}, plbm::outflow{});
    fluid->add_opening(plbm::cuboid{{3, 10, -2}, {9, 11, 3}}, plbm::fixed_pressure{1.31});
  }

  [[nodiscard]] std::vector<array> observed() const {
    return {fluid->get(plbm::velocity),
            fluid->get(plbm::pressure),
            fluid->force_on(floor),
            fluid->gauge_force_on(floor),
            fluid->force_on(egg),
            fluid->gauge_torque_on(egg, {6, 6, 0}),
            flat(fluid->flow_through(inlet)),
            flat(fluid->flow_through(outlet)),
            flat(fluid->flow_through(vent))};
  }

  /// With new drives, and new links.
  std::vector<array> changed_and_observed() const {  // NOLINT(modernize-use-nodiscard)
    fluid->step(2);
    fluid->set_opening(vent, plbm::fixed_pressure{1.29});
    fluid->set_wall_velocity(egg, [](const Eigen::Vector3d& at) {
      return plbm::vector3{0, 0.01 * std::cos(at.x())};
    });
    fluid->add_wall(plbm::cuboid{{10, 4, 0}, {11, 5, 1}});
    fluid->step(3);
    fluid->remove_flicker();
    return observed();
  }

  static constexpr plbm::wall floor{1};
  static constexpr plbm::wall egg{3};
  static constexpr plbm::opening inlet{5};
  static constexpr plbm::opening outlet{6};
  static constexpr plbm::opening vent{7};

  std::unique_ptr<tested_fluid> fluid;
};

}  // namespace test
