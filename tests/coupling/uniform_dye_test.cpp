// A dye that starts at 1 everywhere shows any divergence of the flow that carries it.

#include <support/colloids.hpp>
#include <support/each_electrolyte.hpp>
#include <support/warnings.hpp>

#include <cmath>
#include <memory>

namespace test {
namespace {

const wanted_ions carriers{.scheme = "second_order_central"};

struct dyed_flow {
  dyed_flow(const ion_variant& kind, plbm::extents cells, plbm::vector3 force = {})
      : planar(variants({.stencil = "d2q9", .precision = kind.precision, .thermal = false}).at(0)),
        fluid(planar.make({.cells = cells, .viscosity = 1.0 / 6, .body_force = force})),
        bodies(*fluid),
        ions(kind.make({.cells = cells})) {}

  /// Returns the largest departure from 1 in the cells that are wholly open.
  double run(int steps, double diffusion = 0.005) {
    plbm::step(*fluid, bodies, *ions, 0);
    dye = ions->add_species({.name = "dye", .diffusion = diffusion, .density = 1, .friction = false});
    const double before = ions->amount(dye);
    plbm::step(*fluid, bodies, *ions, steps);
    CHECK(distance(ions->amount(dye), before) <= drift_of(planar));
    const Eigen::ArrayXd departure = (ions->density(dye).array() - 1).abs();
    return (ions->get(plbm::open_fraction).array() == 1).select(departure, 0).maxCoeff();
  }

  variant planar;
  std::unique_ptr<tested_fluid> fluid;
  plbm::suspension bodies;
  std::unique_ptr<tested_ions> ions;
  plbm::species dye;
};

plbm::cylinder dyed_post() { return {.center = {10.2, 10.1, 0}, .radius = 5}; }

plbm::vector3 turning_post(const Eigen::Vector3d& at) {
  return {-0.004 * (at.y() - 10.1), 0.004 * (at.x() - 10.2), 0};
}

TEST_CASE("uniform dye/it stays so past a post, around one that turns, and under a lid") {
  const warning_trap silence;
  for_each_electrolyte(carriers, [](const ion_variant& kind) {
    dyed_flow resting(kind, {20, 20, 1}, {5e-5, 0, 0});
    resting.fluid->add_wall(dyed_post());
    CHECK(resting.run(1500) < 2e-4);
    CHECK(resting.fluid->get(plbm::velocity).maxCoeff() > 0.006);

    dyed_flow stepped(kind, {20, 20, 1});
    stepped.fluid->add_wall(dyed_post(), turning_post);
    CHECK(stepped.run(1500) < 5e-3);

    dyed_flow rounded(kind, {20, 20, 1});
    rounded.fluid->add_wall(plbm::smooth{dyed_post()}, turning_post);
    rounded.ions->add_boundary(plbm::smooth{dyed_post()}, plbm::no_flux{});
    CHECK(rounded.run(4000) < 5e-3);  // the smallest cut cells take longer to settle

    dyed_flow squirming(kind, {20, 20, 1});
    squirming.fluid->add_wall(dyed_post(), [](const Eigen::Vector3d& at) {
      const Eigen::Vector2d arm = (at.head<2>() - Eigen::Vector2d(10.2, 10.1)).normalized();
      return plbm::vector3{-0.02 * arm.y() * arm.y(), 0.02 * arm.y() * arm.x(), 0};
    });
    CHECK(squirming.run(1500) < 0.01);

    dyed_flow cavity(kind, {20, 20, 1});
    cavity.fluid->add_wall(layer(0, 0, 1));
    cavity.fluid->add_wall(layer(1, 19, 20), {0.02, 0, 0});
    CHECK(cavity.run(1500) < 5e-3);
  });
}

TEST_CASE("uniform dye/it stays within a few per cent around a free body, also at the shear plane") {
  for_each_electrolyte(carriers, [](const ion_variant& kind) {
    dyed_flow carried(kind, {20, 20, 1});
    carried.fluid->fill(plbm::velocity, Eigen::Vector3d(0.005, 0.002, 0));
    carried.bodies.add({.shape = dyed_post(), .velocity = {0.005, 0.002, 0}});
    CHECK(carried.run(1000) < 0.03);

    dyed_flow sheared(kind, {20, 20, 1});
    sheared.fluid->set_shear({}, plbm::steady_shear{0.01});
    sheared.bodies.add({.shape = ball(sheared.planar, {7.3, 0.4, 0}, 4)});
    CHECK(sheared.run(1000) < 0.03);
  });
}

TEST_CASE("uniform dye/it gathers at a wall that sucks and at a sieve, as the true flow makes it") {
  constexpr double speed = 0.005;
  constexpr double diffusion = 0.05;
  const auto check_pile = [&](const ion_variant& kind, const auto& furnish) {
    dyed_flow across(kind, {3, 12, 1});
    furnish(*across.fluid, *across.ions);
    across.fluid->fill(plbm::velocity, Eigen::Vector3d(0, speed, 0));
    across.run(3000, diffusion);
    const auto in_row = [&](int y) {
      return across.ions->sum(plbm::density_of(across.dye), {{1, y, 0}, {2, y + 1, 1}})[0];
    };
    CHECK(std::abs(std::log(in_row(9) / in_row(5)) / (4 * speed / diffusion) - 1) < 0.01);
  };
  for_each_electrolyte(carriers, [&](const ion_variant& kind) {
    check_pile(kind, [&](tested_fluid& fluid, tested_ions& /*ions*/) {
      for (const int row : {0, 11}) fluid.add_wall(layer(1, row, row + 1), {0, speed, 0});
    });
    check_pile(kind, [&](tested_fluid& fluid, tested_ions& ions) {
      const plbm::wall membrane = fluid.add_wall(layer(1, 0, 1));
      plbm::step(fluid, ions);
      fluid.set_wall_velocity(membrane, {0, speed, 0});
    });
    check_pile(kind, [&](tested_fluid& fluid, tested_ions& ions) {
      fluid.add_wall(layer(0, 0, 1), {0, speed, 0});
      ions.add_boundary(plbm::smooth{plbm::cuboid{{-9, 0.1, -9}, {9, 2.9, 9}}}, plbm::no_flux{});
    });
  });
}

TEST_CASE("uniform dye/a tap that is shut stays so beside a stirred flow") {
  const ion_variant kind = ion_variants(carriers).at(0);
  const auto fluid = kind.solvent().make({.cells = {20, 20, 1}, .viscosity = 1.0 / 6});
  const auto ions = kind.make({.cells = fluid->cells()});
  fluid->add_wall(dyed_post(), turning_post);
  fluid->add_opening(layer(0, 0, 1), plbm::inflow{});
  ions->add_species({.name = "dye", .diffusion = 0.005, .density = 1, .friction = false});
  plbm::step(*fluid, *ions, 50);
  CHECK(distance(ions->get(plbm::solvent_velocity), fluid->get(plbm::velocity)) > 1e-3);
  CHECK(ions->sum(plbm::solvent_velocity, {{0, 0, 0}, {1, 20, 1}}).norm() == 0);
}

}  // namespace
}  // namespace test
