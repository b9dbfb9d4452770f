#include <support/channel.hpp>
#include <support/warnings.hpp>

#include <limits>
#include <stdexcept>

namespace test {
namespace {

variant exact_trt() { return variants({.precision = "double", .collision = "trt"}).at(0); }

/// The first or the last layer across an axis.
plbm::plane end_of(const tested_fluid& fluid, int axis, bool last) {
  const Eigen::Vector3d along = Eigen::Vector3d::Unit(axis);
  return {(last ? fluid.cells()[axis] - 1 : 1) * along, (last ? -1 : 1) * along};
}

TEST_CASE("openings/the mass changes by what flows through them") {
  const warning_trap silence;
  const auto check = [](const variant& kind) {
    const busy_channel run(kind);
    run.fluid->set_wall_velocity(busy_channel::egg, {0.01, 0.02});
    run.fluid->set_wall_velocity(busy_channel::floor, {0, 0});
    run.fluid->set_wall_velocity({4}, {0, 0});
    for (int step = 0; step < 3; ++step) {
      double mass = run.fluid->sum(plbm::density)[0];
      run.fluid->step(1);
      for (const plbm::opening each : {busy_channel::inlet, busy_channel::outlet, busy_channel::vent})
        mass -= run.fluid->flow_through(each);
      CHECK(distance(run.fluid->sum(plbm::density)[0], mass) <= kind.rounding());
    }
  };
  for_each_variant(check);
  for_each_thermal_variant(check);
  for_each_mixed_variant(check);
}

TEST_CASE("openings/a uniform flow passes unchanged, on any face and between free-slip walls") {
  for_each_lattice([](const variant& kind) {
    for (int face = 0; face < 2 * kind.dimensions; ++face) {
      const int axis = face / 2;
      const bool backwards = face % 2 == 1;
      const array flow = (backwards ? -0.04 : 0.04) * Eigen::Vector3d::Unit(axis);
      const auto fluid = kind.make({.cells = kind.cells(6, 6, 6), .viscosity = 0.1, .density = 1.3});
      fluid->fill(plbm::velocity, flow);
      fluid->add_wall(end_of(*fluid, (axis + 1) % kind.dimensions, false),
                      plbm::slip{std::numeric_limits<double>::infinity()});
      const plbm::opening in = fluid->add_opening(end_of(*fluid, axis, backwards), plbm::inflow{flow});
      const plbm::opening out = fluid->add_opening(end_of(*fluid, axis, !backwards), plbm::fixed_pressure{});
      for (int round = 0; round < 2; ++round) {
        fluid->step(6);
        const double cells = static_cast<double>(fluid->bounds().volume()) - fluid->sum(plbm::is_wall)[0];
        CHECK(distance(fluid->sum(plbm::velocity) / cells, flow) <= kind.rounding());
        CHECK(fluid->get(plbm::pressure).lpNorm<Eigen::Infinity>() <= kind.rounding());
        CHECK(distance(fluid->flow_through(out), 1.3 * 0.04 * cells / 4) <= kind.rounding());
        CHECK(distance(fluid->flow_through(in), -fluid->flow_through(out)) <= kind.rounding());
        fluid->set_opening(out, plbm::outflow{});
      }
    }
  });
}

TEST_CASE("openings/two pressures drive the flow of a body force, whatever the walls do") {
  constexpr int length = 6;
  static constexpr double force = 1e-9;
  for_each_variant({.precision = "double", .collision = "trt"}, [](const variant& kind) {
    for (const double slip : {0.0, 0.7}) {
      const auto open = kind.make({.cells = kind.cells(length + 2, 6, 5), .viscosity = 0.3});
      const auto closed =
          kind.make({.cells = kind.cells(1, 6, 5), .viscosity = 0.3, .body_force = {force, 0, 0}});
      for (tested_fluid* const each : {open.get(), closed.get()}) {
        each->add_wall(end_of(*each, 1, false), plbm::slip{slip});
        if (kind.dimensions == 3) each->add_wall(end_of(*each, 2, false));
      }
      open->add_opening(end_of(*open, 0, false), plbm::fixed_pressure{1 + 3 * force * length});
      open->add_opening(end_of(*open, 0, true), plbm::fixed_pressure{});
      open->step(600);
      closed->step(600);
      const array expected = closed->get(plbm::velocity) / force;
      CHECK(distance(open->get(plbm::velocity, {{1, 0, 0}, {2, 6, open->cells().z}}) / force, expected) < 1e-6);
    }
  });
}

TEST_CASE("openings/what enters by part of a face, against a porous sample, leaves again") {
  warning_trap warnings;
  const auto fluid = exact_trt().make({.cells = {14, 12, 1}, .viscosity = 0.3});
  fluid->add_wall(plbm::complement{plbm::cuboid{{1, 1, 0}, {13, 11, 1}}});
  for (const double x : {1.0, 6.0, 13.0})
    fluid->add_wall(plbm::cylinder{.center = {x, 2 + x / 2, 0}, .radius = 1.4});
  const plbm::opening in = fluid->add_opening(plbm::cuboid{{0, 3, 0}, {1, 7, 1}}, plbm::inflow{});
  const plbm::opening out = fluid->add_opening(plbm::cuboid{{13, 5, 0}, {14, 11, 1}}, plbm::outflow{1.02});
  for (int step = 1; step <= 100; ++step) {
    fluid->set_opening(in, plbm::inflow{{1e-5 * step, 0}});
    fluid->step(1);
  }
  fluid->step(6000);
  fluid->check();
  CHECK(fluid->flow_through(out) > 2e-3);
  CHECK(distance(fluid->flow_through(in) / fluid->flow_through(out), -1) < 1e-8);
  CHECK(distance(fluid->get(plbm::density, plbm::cell{12, 5, 0})[0], 1.02) < 2e-3);
  warnings.check({});
}

TEST_CASE("openings/an outflow lets the flow take its shape, as a fixed pressure does") {
  const auto last_layer = [](const plbm::opening_condition& outlet) {
    const auto fluid = exact_trt().make({.cells = {200, 9, 1}, .viscosity = 0.02});
    fluid->fill(plbm::velocity, array(Eigen::Vector3d(0.02, 0, 0)));
    fluid->add_wall(end_of(*fluid, 1, false));
    fluid->add_opening(end_of(*fluid, 0, false), plbm::inflow{{0.02, 0}});
    fluid->add_opening(end_of(*fluid, 0, true), outlet);
    fluid->step(6000);
    return array(fluid->get(plbm::velocity, {{198, 1, 0}, {199, 9, 1}}) / 0.02);
  };
  CHECK(distance(last_layer(plbm::outflow{}), last_layer(plbm::fixed_pressure{})) < 0.01);
}

TEST_CASE("openings/an inflow with no way out is named at the step") {
  warning_trap warnings;
  const auto make = [] {
    auto fluid = exact_trt().make({.cells = {10, 3, 1}, .viscosity = 0.1});
    fluid->add_opening(end_of(*fluid, 0, false), plbm::inflow{{0.01, 0}});
    fluid->add_opening(end_of(*fluid, 0, true), plbm::fixed_pressure{});
    fluid->step(300);
    fluid->check();
    return fluid;
  };
  const auto covered = make();
  covered->add_wall(end_of(*covered, 0, true));
  warnings.check({});
  covered->step(300);
  warnings.check({"opening 1", "no way out", "fixed_pressure"});
  check_refused<std::runtime_error>([&] { covered->check(); }, {"opening 1", "% of the fluid's mass in"});

  const auto turned = make();
  turned->set_opening({2}, plbm::inflow{{0.01, 0}});
  turned->step(1);
  warnings.check({});
  turned->set_opening({2}, plbm::inflow{});
  turned->step(1);
  warnings.check({"opening 1", "no way out"});
}

TEST_CASE("openings/so is one that walls seal off from the outlet, once it moves") {
  for_each_lattice([](const variant& kind) {
    warning_trap warnings;
    const auto fluid = kind.make({.cells = kind.cells(10, 8, 2), .viscosity = 0.1});
    fluid->add_wall(plbm::cuboid{{0, 2, 0}, {4, 7, 2}});
    const plbm::opening in = fluid->add_opening(end_of(*fluid, 0, false), plbm::inflow{{0.01, 0}});
    fluid->add_opening(end_of(*fluid, 0, true), plbm::outflow{});
    fluid->step(1);
    warnings.check({});

    fluid->set_opening(in, plbm::inflow{});
    fluid->add_wall(plbm::cuboid{{4, 0, 0}, {5, 8, 2}});
    fluid->step(1);
    fluid->set_opening(in, plbm::inflow{{0, 0.01}});
    fluid->step(1);
    warnings.check({});
    fluid->set_opening(
        in, plbm::inflow{[](const Eigen::Vector3d& at) { return Eigen::Vector3d(1e-3 * at.y(), 0, 0); }});
    fluid->step(2);
    warnings.check({"opening 2", "no way out from cell (1, 0, 0)", "layer of fluid"});
  });
}

TEST_CASE("openings/a blind pore is named, but not a chamber that one inflow fills and another drains") {
  warning_trap warnings;
  const auto fluid = exact_trt().make({.cells = {12, 10, 1}, .viscosity = 0.1});
  for (const double y : {0.0, 5.0}) fluid->add_wall(plbm::cuboid{{0, y, 0}, {12, y + 1, 1}});
  const plbm::inflow steady{{0.01, 0}};
  fluid->add_opening(end_of(*fluid, 0, false), steady);
  fluid->add_opening(end_of(*fluid, 0, true), plbm::fixed_pressure{});
  fluid->add_opening(plbm::cuboid{{11, 1, 0}, {12, 5, 1}}, steady);
  fluid->step(1);
  warnings.check({});
  fluid->add_wall(plbm::difference_of{plbm::cuboid{{1, 6, 0}, {4, 9, 1}}, plbm::cuboid{{1, 7, 0}, {3, 8, 1}}});
  fluid->step(1);
  warnings.check({"opening 3", "no way out from cell (1, 7, 0)"});
}

TEST_CASE("openings/a removed one leaves fluid, and bad input changes nothing") {
  const warning_trap silence;
  const variant kind = exact_trt();
  const busy_channel run(kind);
  const busy_channel untouched(kind);
  tested_fluid& fluid = *run.fluid;
  const plbm::sphere ball{{6, 3, 0}, 2};
  check_refused([&] { fluid.add_opening(ball, plbm::inflow{{0.6, 0}}); }, {"speed is 0.6", "sound"});
  check_refused([&] { fluid.set_opening(busy_channel::vent, plbm::inflow{{0.5, -0.5}}); }, {"sound"});
  check_refused([&] { fluid.set_opening(busy_channel::vent, plbm::fixed_pressure{0}); }, {"density is 0"});
  check_refused([&] { fluid.add_opening(ball, plbm::outflow{std::nan("")}); }, {"density is nan"});
  check_refused([&] { fluid.add_opening(ball, plbm::inflow{{std::nan(""), 0}}); }, {"inflow's velocity"});
  check_refused([&] { fluid.add_opening(plbm::smooth{ball}, plbm::outflow{}); }, {"opening cannot be smooth"});
  check_refused([&] { fluid.remove_opening({busy_channel::egg.id}); }, {"opening 3 does not exist"});
  check_refused([&] { fluid.remove_wall({busy_channel::vent.id}); }, {"wall 7 does not exist"});
  check_refused([&] { fluid.set_shear({plbm::axis::y, plbm::axis::x}, plbm::steady_shear{0.01}); }, {"wall"});
  CHECK(run.changed_and_observed() == untouched.changed_and_observed());

  fluid.remove_opening(busy_channel::outlet);
  check_refused([&] { (void)fluid.flow_through(busy_channel::outlet); }, {"opening 6 does not exist"});
  CHECK(fluid.get(plbm::is_wall, plbm::cell{12, 5, 0})[0] == 0);
  fluid.step(2);
  CHECK_NOTHROW(fluid.check());
}

TEST_CASE("openings/both storages, both precisions and both backends agree on all boundaries") {
  const warning_trap silence;
  for_each_variant({.collision = "regularized"}, [](const variant& kind) {
    const variant plain = variants({kind.stencil, "", "regularized", false, "cpu", "populations"}).at(0);
    const std::vector<array> found = busy_channel(kind).changed_and_observed();
    const std::vector<array> expected = busy_channel(plain).changed_and_observed();
    for (std::size_t k = 0; k < found.size(); ++k) {
      INFO("result " << k);
      CHECK(distance(found[k], expected[k]) <= 5 * std::max(kind.rounding(), plain.rounding()));
    }
  });
}

}  // namespace
}  // namespace test
