#include <support/each_variant.hpp>
#include <support/warnings.hpp>

#include <stdexcept>

namespace test {
namespace {

double mean_density(const tested_fluid& fluid) {
  return fluid.sum(plbm::density)[0] /
         (static_cast<double>(fluid.bounds().volume()) - fluid.sum(plbm::is_wall)[0]);
}

variant in_double() { return variants({.precision = "double", .collision = "trt"}).at(0); }

TEST_CASE("walls/motions that push no net volume in keep the mass, and pass in silence") {
  warning_trap warnings;
  for_each_variant([](const variant& kind) {
    const auto cavity = kind.make({.cells = {16, 16, 1}, .viscosity = 0.1});
    cavity->add_wall(plbm::plane{{0, 15, 0}, {0, -1, 0}}, {0.05, 0});
    cavity->add_wall(plbm::plane{{1, 0, 0}, {1, 0, 0}});
    cavity->add_wall(plbm::plane{{15, 0, 0}, {-1, 0, 0}});
    cavity->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});

    const auto channel = kind.make({.cells = {20, 8, 1}, .viscosity = 0.1, .density = 1.7});
    channel->add_wall(plbm::plane{{1, 0, 0}, {1, 0, 0}}, {0.01, 0});
    channel->add_wall(plbm::plane{{19, 0, 0}, {-1, 0, 0}}, {0.01, 0});
    channel->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
    channel->add_wall(plbm::cylinder{.center = {9.2, 4.4, 0}, .radius = 1.9}, [](const Eigen::Vector3d& at) {
      return Eigen::Vector3d(0, 0, 0.01).cross(at - Eigen::Vector3d(9, 4, 0.5));
    });

    for (tested_fluid* const each : {cavity.get(), channel.get()}) {
      const double before = mean_density(*each);
      each->step(600);
      each->check();
      CHECK(distance(mean_density(*each), before) <= kind.rounding());
    }
  });
  warnings.check({});
}

TEST_CASE("walls/Couette flow stays exact at a density that was set later") {
  const auto fluid = in_double().make({.cells = {2, 8, 1}, .viscosity = 0.3});
  fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
  fluid->add_wall(plbm::plane{{0, 7, 0}, {0, -1, 0}}, {0.03, 0});
  for (const double density : {2.5, 0.4}) {
    fluid->fill(plbm::density, density);
    fluid->step(600);
    for (int y = 1; y < 7; ++y)
      CHECK(distance(fluid->get(plbm::velocity, plbm::cell{0, y, 0})[0], 0.03 * (y - 0.5) / 6) < 1e-13);
  }
}

TEST_CASE("walls/one that pumps is named at the first step, and by check at a fifth of the mass") {
  for (const double speed : {0.001, -0.001}) {
    warning_trap warnings;
    const auto fluid = in_double().make({.cells = {3, 18, 1}, .viscosity = 0.1});
    fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
    const plbm::wall plate = fluid->add_wall(plbm::plane{{0, 17, 0}, {0, -1, 0}});
    fluid->step(10);
    fluid->set_wall_velocity(plate, {0, speed});
    warnings.check({});
    fluid->step(1);
    warnings.check({"wall 2", "normal", "outlet"});
    fluid->step(1599);
    fluid->set_wall_velocity(plate, {0, 0});
    fluid->step(2000);
    fluid->set_wall_velocity(plate, [&](const Eigen::Vector3d& /*at*/) { return plbm::vector3{0, speed}; });
    fluid->step(1500);
    fluid->check();
    fluid->step(300);
    check_refused<std::runtime_error>([&] { fluid->check(); },
                                      {"wall 2", "% of the fluid's mass", speed > 0 ? "out" : "in"});
    warnings.check({});
  }
}

TEST_CASE("walls/setters, new walls and an outlet of setters do not count as pumping") {
  const warning_trap silence;
  const auto fluid = in_double().make({.cells = {3, 18, 1}, .viscosity = 0.1});
  fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}}, {0, 0.001});
  fluid->add_wall(plbm::plane{{0, 17, 0}, {0, -1, 0}});
  for (int round = 0; round < 10; ++round) {
    fluid->step(1000);
    CHECK_NOTHROW(fluid->check());
    fluid->fill(plbm::density, 1);
  }
  fluid->fill(plbm::density, 3);
  const plbm::wall lid = fluid->add_wall(plbm::plane{{0, 9, 0}, {0, -1, 0}});
  fluid->step(2);
  CHECK_NOTHROW(fluid->check());
  fluid->remove_wall(lid);
  CHECK_NOTHROW(fluid->check());
}

}  // namespace
}  // namespace test
