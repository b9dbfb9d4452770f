#include <support/colloids.hpp>
#include <support/electrolytes.hpp>
#include <support/warnings.hpp>

#include <omp.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

template <class Body>
void for_each_carrier(const Body& body) {
  for_each_lattice(body);
  for_each_noisy_lattice(body);
  for_each_mixed_variant(body);
}

variant spatial_kind() { return variants({"d3q19", "float", "trt"}).at(0); }
variant planar_kind() { return variants({"d2q9", "double", "trt"}).at(0); }

TEST_CASE("bodies/mass and momentum are conserved as cells are covered and freed") {
  const auto check = [](const variant& kind) {
    busy_colloids run(kind);
    const array covered = run.furnish().fluid->get(plbm::is_wall);
    const Eigen::Vector3d momentum = run.momentum();
    const double mass = run.excess_mass();
    run.advance(40);
    CHECK((run.fluid->get(plbm::is_wall) - covered).squaredNorm() > 20);
    CHECK(distance(run.momentum(), momentum) < drift_of(kind));
    CHECK(std::abs(run.excess_mass() - mass) < 5 * drift_of(kind));
  };
  for_each_variant(check);
  for_each_thermal_variant(check);
  for_each_mixed_variant(check);
}

TEST_CASE("bodies/across the shear plane they conserve mass, and momentum off the flow's axis") {
  for_each_noisy_lattice([](const variant& kind) {
    for (const plbm::shear_axes axes : all_shear_axes(kind)) {
      busy_colloids run(kind);
      run.furnish().fluid->set_shear(axes, plbm::steady_shear{0.021, 0});
      const Eigen::Vector3d momentum = run.momentum();
      const double mass = run.excess_mass();
      Eigen::Vector3d change = run.advance(30).momentum() - momentum;
      change[static_cast<int>(axes.flow)] = 0;
      CHECK(change.norm() < drift_of(kind) * momentum.norm());
      CHECK(std::abs(run.excess_mass() - mass) < 5 * drift_of(kind));
    }
  });
}

TEST_CASE("bodies/walls of each kind take the momentum that is lost, and keep the mass") {
  const warning_trap silence;
  for_each_noisy_lattice([](const variant& kind) {
    for (const int which : {0, 1, 2}) {
      INFO("wall " << which);
      const auto fluid = kind.make({.cells = kind.cells(12, 13, 9), .viscosity = 0.1, .kT = 1e-5});
      const plbm::plane floor{{0, 1, 0}, {0, 1, 0}};
      const Eigen::Vector3d sliding = kind.vector(0.02, 0, 0.01);
      const plbm::wall wall = which == 0 ? fluid->add_wall(floor, sliding)
                              : which == 1
                                  ? fluid->add_wall(plbm::smooth{plbm::plane{{0, 0.8, 0}, {0, 1, 0}}}, sliding)
                                  : fluid->add_wall(floor, plbm::slip{2, sliding});
      plbm::suspension bodies(*fluid);
      const plbm::body heavy = bodies.add(
          {.shape = ball(kind, {5.4, 4.1, 4.2}, 3), .density = 5, .velocity = kind.vector(0.05, -0.02, 0)});
      const auto momentum = [&]() -> Eigen::Vector3d {
        return fluid->conserved_momentum() + bodies.mass(heavy) * bodies.get(plbm::velocity, heavy);
      };
      Eigen::Vector3d expected = momentum();
      for (int step = 0; step < 30; ++step) {
        plbm::step(*fluid, bodies);
        expected -= fluid->gauge_force_on(wall);
      }
      CHECK(distance(momentum(), expected) < drift_of(kind));
      CHECK(std::abs(3 * fluid->sum(plbm::pressure)[0]) < drift_of(kind));
    }
  });
}

TEST_CASE("bodies/forces on bodies, on the fluid and from particles all arrive") {
  for_each_lattice([](const variant& kind) {
    const Eigen::Vector3d gravity = kind.vector(1e-4, 2e-4, -3e-4);
    const Eigen::Vector3d pull = kind.vector(0.01, -0.02, 0.03);
    const Eigen::Vector3d driving = kind.vector(2e-5, 0, -1e-5);
    const Eigen::Matrix3Xd points = by_cell(random_array(3 * 200, 0, 30, 7), 3);
    for (const bool balanced : {false, true}) {
      busy_colloids run(kind, {.gravity = gravity, .balance_forces = balanced});
      const std::vector<plbm::body> all = run.furnish().bodies.bodies();
      run.bodies.set(plbm::external_force, all[2], pull);
      run.fluid->set_body_force(driving);
      const double buoyant_mass =
          run.bodies.mass(all[0]) * (1 - 1.3 / 4) + run.bodies.mass(all[1]) * (1 - 1.3 / 0.2);
      Eigen::Vector3d expected = run.momentum();
      for (int step = 0; step < 10; ++step) {
        expected -= run.fluid->friction_on(points, 0 * points, 0.1).rowwise().sum();
        run.advance(1);
        expected += static_cast<double>(run.fluid->bounds().volume()) * driving;
        if (!balanced) expected += pull + buoyant_mass * gravity;
      }
      CHECK(distance(run.momentum(), expected) < drift_of(kind));
    }
  });
}

TEST_CASE("bodies/at rest they stay at rest, also where they touch") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = kind.make({.cells = kind.cells(16, 15, 10), .viscosity = 0.1});
    fluid->fill(plbm::density, 1.05);
    fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
    plbm::suspension bodies(*fluid, {.repulsion = 0});
    bodies.add({.shape = ball(kind, {4.3, 4, 5.2}, 3)});
    bodies.add({.shape = ball(kind, {4.3 + 0.8 * 5.5, 4 + 0.6 * 5.5, 5.2}, 2.5), .density = 0.1});
    plbm::step(*fluid, bodies, 50);
    CHECK(bodies.get(plbm::velocity).norm() < kind.rounding());
    CHECK(bodies.get(plbm::angular_velocity).norm() < kind.rounding());
    CHECK(fluid->get(plbm::velocity).lpNorm<Eigen::Infinity>() < kind.rounding());
  });
}

TEST_CASE("bodies/a pressure does not turn one that lies across the shear plane") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = kind.make({.cells = kind.cells(12, 11, 10), .viscosity = 0.1});
    fluid->fill(plbm::density, 1.05);
    fluid->set_shear({}, plbm::shear_state{4.3, 0});
    plbm::suspension bodies(*fluid);
    bodies.add({.shape = ball(kind, {4.3, 1.2, 5.2}, 3)});
    plbm::step(*fluid, bodies, 20);
    CHECK(bodies.get(plbm::velocity).norm() < kind.rounding());
    CHECK(bodies.get(plbm::angular_velocity).norm() < kind.rounding());
  });
}

TEST_CASE("bodies/they follow a uniform flow, also in touch and across the shear plane") {
  const variant kind = spatial_kind();
  const Eigen::Vector3d flow(0.02, 0.03, -0.01);
  const auto fluid = kind.make({.cells = {20, 20, 20}, .viscosity = 0.1});
  fluid->fill(plbm::velocity, flow);
  fluid->set_shear({}, plbm::shear_state{7.3, 0});
  plbm::suspension bodies(*fluid, {.repulsion = 0});
  bodies.add({.shape = plbm::sphere{{4.3, 13, 5.2}, 4}, .velocity = flow});
  bodies.add({.shape = plbm::sphere{{4.3, 13, 13.2}, 4}, .velocity = flow});
  const Eigen::Matrix3Xd start = bodies.get(plbm::position);
  // The number of covered cells varies by a few, and with it the mass that shares the momentum.
  Eigen::Vector3d carried = Eigen::Vector3d::Zero();
  for (int step = 0; step < 400; step += 4) {
    plbm::step(*fluid, bodies, 4);
    carried += 4 * by_cell(fluid->get(plbm::velocity), 3).rowwise().mean();
  }
  CHECK((carried - 400 * flow).norm() < 0.005 * carried.norm());
  CHECK(((bodies.get(plbm::position) - start).colwise() - carried).norm() < 0.002 * carried.norm());
}

TEST_CASE("bodies/the update is stable from a density ratio of 0.1 to 100") {
  for (const variant& kind : {spatial_kind(), planar_kind()}) {
    for (const double density : {0.1, 100.0}) {
      for (const double viscosity : {0.01, 1.0}) {
        INFO(kind.name() << ", density " << density << ", viscosity " << viscosity);
        const auto fluid = kind.make({.cells = kind.cells(9, 9, 9), .viscosity = viscosity});
        plbm::suspension bodies(*fluid);
        const Eigen::Vector3d start = kind.vector(0.03, 0.02, 0.01);
        const plbm::body grain = bodies.add({.shape = ball(kind, {3, 3, 3}, 2),
                                             .density = density,
                                             .velocity = start,
                                             .angular_velocity = spin(kind, 0, 0.01, 0.01)});
        plbm::step(*fluid, bodies, 600);
        fluid->check();
        CHECK(bodies.get(plbm::velocity, grain).norm() < start.norm());
        CHECK(bodies.get(plbm::angular_velocity, grain).norm() < 0.015);
      }
    }
  }
}

TEST_CASE("bodies/moments carry them as populations do") {
  for_each_variant({.collision = "regularized", .storage = "moments"}, [](const variant& kind) {
    const variant twin =
        variants({kind.stencil, kind.precision, "regularized", false, kind.backend, "populations"}).at(0);
    busy_colloids with_moments(kind);
    busy_colloids with_populations(twin);
    crowd(with_moments);
    crowd(with_populations);
    const std::vector<array> found = with_moments.advance(20).observed();
    const std::vector<array> expected = with_populations.advance(20).observed();
    for (std::size_t k = 1; k < found.size(); ++k) CHECK(distance(found[k], expected[k]) < drift_of(kind));
  });
}

TEST_CASE("bodies/a run repeats bit for bit, on any number of threads, and agrees with the CPU") {
  for_each_carrier([](const variant& kind) {
    const auto run_on = [](const variant& placed, int threads) {
      const int usual = omp_get_max_threads();
      omp_set_num_threads(threads);
      busy_colloids run(placed);
      crowd(run);
      run.bodies.add({.shape = ball(placed, {11.9, 7, 1}, 2.2)});
      std::vector<array> found = run.advance(8).observed();
      omp_set_num_threads(usual);
      return found;
    };
    const std::vector<array> first = run_on(kind, 1);
    const std::vector<array> again = run_on(kind, 3);
    for (std::size_t k = 0; k < first.size(); ++k) CHECK(distance(again[k], first[k]) == 0);
    if (kind.backend == "cpu") return;
    const std::vector<array> on_host = run_on(
        variants({kind.stencil, kind.precision, kind.collision, kind.thermal, "cpu", kind.storage}).at(0), 1);
    for (std::size_t k = 0; k < first.size(); ++k) CHECK(distance(first[k], on_host[k]) < drift_of(kind));
  });
}

TEST_CASE("bodies/a large one has rows of several stretches") {
  const variant kind = planar_kind();
  const auto fluid = kind.make({.cells = {120, 130}, .viscosity = 0.1});
  plbm::suspension bodies(*fluid);
  const plbm::body large = bodies.add({.shape = ball(kind, {3, 3, 0}, 40), .velocity = {0.05, 0.03}});
  bodies.add({.shape = ball(kind, {45.1, 3, 0}, 2)});
  const Eigen::Vector3d start = bodies.mass(large) * bodies.get(plbm::velocity, large);
  plbm::step(*fluid, bodies, 60);
  const Eigen::Vector2d masses(bodies.mass(large), 4 * std::numbers::pi);
  CHECK(distance(fluid->conserved_momentum() + bodies.get(plbm::velocity) * masses, start) < drift_of(kind));
  CHECK(std::abs(fluid->sum(plbm::is_wall)[0] / masses.sum() - 1) < 0.01);
}

TEST_CASE("bodies/they come and go during a run") {
  for_each_lattice([](const variant& kind) {
    busy_colloids run(kind);
    const std::vector<plbm::body> all = run.furnish().advance(3).bodies.bodies();
    const Eigen::Matrix3Xd before = run.bodies.get(plbm::position);
    const double covered = run.fluid->sum(plbm::is_wall)[0];
    const Eigen::Vector3d driven = kind.vector(0.01, 0.02, 0.03);
    const plbm::body added =
        run.bodies.add({.shape = ball(kind, {12.5, 9.5, 0.5}, 2), .velocity = driven, .driven = true});
    CHECK(run.fluid->sum(plbm::is_wall)[0] > covered);
    CHECK(distance(run.fluid->get(plbm::velocity, plbm::cell{12, 9, 0}), driven) < rounding<double>);
    run.bodies.remove(all[0]);
    CHECK(run.fluid->get(plbm::is_wall, plbm::cell{18, 1, kind.dimensions == 3 ? 11 : 0})[0] == 0);
    CHECK(run.bodies.bodies() == std::vector{all[1], all[2], added});
    CHECK(run.bodies.get(plbm::position).leftCols(2) == before.rightCols(2));

    const double mass = run.excess_mass();
    run.advance(10).fluid->check();
    CHECK(std::abs(run.excess_mass() - mass) < 5 * drift_of(kind));
    CHECK(run.bodies.get(plbm::velocity, added) == driven);
    CHECK(distance(run.bodies.get(plbm::position, added), Eigen::Vector3d(12.5, 9.5, 0.5) + 10 * driven) <
          rounding<double>);
    check_refused([&] { run.bodies.remove(all[0]); }, {"body 1 does not exist"});

    for (const plbm::body each : run.bodies.bodies()) run.bodies.remove(each);
    CHECK(run.fluid->sum(plbm::is_wall)[0] == 0);
    run.fluid->step(2);
    run.furnish().advance(2).fluid->check();
  });
}

TEST_CASE("bodies/their arrays are read and written, and are never folded") {
  const variant kind = spatial_kind();
  busy_colloids run(kind);
  run.furnish().fluid->set_shear({}, plbm::shear_state{40.25, 0.01});
  Eigen::Matrix3Xd places = run.bodies.get(plbm::position);
  const Eigen::Matrix3Xd velocities = run.bodies.get(plbm::velocity);
  places.col(1) += Eigen::Vector3d(-2 * 40.25 + 19, -2 * 17, 5 * 13);
  run.bodies.set(plbm::position, places);
  CHECK(distance(run.bodies.get(plbm::position).reshaped(), places.reshaped()) < rounding<double>);
  CHECK(distance(run.bodies.get(plbm::velocity).reshaped(), velocities.reshaped()) < rounding<double>);

  const std::vector<float> forces{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0};
  run.bodies.set(plbm::external_torque, {forces.data(), 3, 4 * sizeof(float)});
  CHECK(run.bodies.get(plbm::external_torque, plbm::body{2}) == Eigen::Vector3d(4, 5, 6));

  Eigen::Matrix3Xd spoilt = 0 * velocities;
  spoilt(1, 2) = std::numeric_limits<double>::quiet_NaN();
  check_refused([&] { run.bodies.set(plbm::velocity, spoilt); }, {"body 3", "finite"});
  check_refused([&] { run.bodies.set(plbm::velocity, plbm::body{2}, {0.4, 0, 0}); }, {"body 2", "too fast"});
  check_refused([&] { run.bodies.set(plbm::velocity, Eigen::Matrix3Xd(3, 2)); }, {"2 vectors", "3 bodies"});
  CHECK(distance(run.bodies.get(plbm::velocity).reshaped(), velocities.reshaped()) < rounding<double>);
}

TEST_CASE("bodies/one that lies a rounding below the shear plane keeps its place and its speed") {
  const auto fluid = spatial_kind().make({.cells = {12, 12, 12}, .viscosity = 0.1});
  fluid->set_shear({}, plbm::steady_shear{.velocity = 0.02, .offset = 4.3});
  plbm::suspension bodies(*fluid);
  const Eigen::Vector3d place(3, -1e-17, 3);
  const plbm::body grain =
      bodies.add({.shape = plbm::sphere{{3, 0, 3}, 2.5}, .velocity = {0, -1e-17, 0}, .driven = true});
  const array covered = fluid->get(plbm::is_wall);
  for (int step = 0; step < 2; ++step) {
    plbm::step(*fluid, bodies);
    CHECK(distance(bodies.get(plbm::position, grain), place) < rounding<double>);
    CHECK(bodies.get(plbm::velocity, grain).norm() < rounding<double>);
    CHECK(distance(fluid->get(plbm::is_wall), covered) == 0);
  }
}

TEST_CASE("bodies/forces that cancel to rounding are balanced") {
  busy_colloids run(planar_kind(), {.balance_forces = true});
  run.furnish().bodies.set(plbm::external_force, Eigen::Matrix3d{{0.1, 0.2, -0.3}, {0, 0, 0}, {0, 0, 0}});
  const Eigen::Vector3d momentum = run.momentum();
  CHECK(distance(run.advance(3).momentum(), momentum) < drift_of(run.kind));
}

TEST_CASE("bodies/one that is put elsewhere takes its cells along") {
  for_each_lattice([](const variant& kind) {
    busy_colloids run(kind);
    const Eigen::Vector3d momentum = run.furnish().advance(2).momentum();
    run.bodies.set(plbm::position, plbm::body{2}, {12.5, 9.5, 0.5});
    run.advance(2);
    CHECK(run.fluid->get(plbm::is_wall, plbm::cell{12, 9, 0})[0] == 1);
    CHECK(run.fluid->get(plbm::is_wall, plbm::cell{4, 0, kind.dimensions == 3 ? 11 : 0})[0] == 0);
    CHECK(distance(run.momentum(), momentum) < drift_of(kind));
  });
}

TEST_CASE("bodies/bad ones are refused by name, and change nothing") {
  const variant kind = spatial_kind();
  busy_colloids run(kind);
  run.furnish().add_post();
  const std::vector<array> before = run.observed();
  const auto refuses = [&](const plbm::body_options& given, std::string_view cause) {
    check_refused([&] { run.bodies.add(given); }, {"body 4", cause});
  };
  const plbm::sphere fine{{11.9, 7, 1}, 2.2};
  refuses({.shape = plbm::sphere{{17, 16.5, 1}, 2}}, "overlaps body 1");
  refuses({.shape = plbm::sphere{{13, 12, 5}, 2}}, "overlaps a wall");
  refuses({.shape = plbm::sphere{{16.1, 12.9, 5}, 2}}, "overlaps a wall");
  refuses({.shape = plbm::sphere{{11.9, 7, 1}, 1.9}}, "none below 2");
  refuses({.shape = plbm::ellipsoid{{11.9, 7, 1}, {4.5, 2, 2}}}, "a third of the 13");
  refuses({.shape = plbm::sphere{{11.9, std::nan(""), 1}, 2}}, "center");
  refuses({.shape = plbm::cylinder{.radius = 2}}, "spheres and ellipsoids");
  refuses({.shape = fine, .density = 0}, "density");
  refuses({.shape = fine, .velocity = {0.2, 0, 0}, .angular_velocity = {0.1, 0, 0}}, "too fast");
  refuses({.shape = fine, .swimming = plbm::squirmer{0.01, 0, {0, 0, 0}}}, "direction");
  check_refused([&] { run.bodies.set_options({.repulsion = -1}); }, {"repulsion"});
  for (std::size_t k = 0; const array& each : run.observed()) CHECK(distance(each, before[k++]) == 0);

  const auto flat_fluid = planar_kind().make({.cells = {12, 12}, .viscosity = 0.1});
  plbm::suspension discs(*flat_fluid);
  check_refused([&] { discs.add({.shape = fine}); }, {"body 1", "disc"});
  check_refused(
      [&] {
        discs.add({.shape = plbm::cylinder{.radius = 2}, .torque = {1, 0, 0}});
      },
      {"torque", "plane"});
  check_refused([&] { plbm::step(*flat_fluid, run.bodies); }, {"another fluid"});

  const Eigen::Vector3d on_post = run.advance(1).fluid->force_on({1});
  run.fluid->add_wall(plbm::sphere{{5, 7, 6}, 2});
  check_refused([&] { run.advance(1); }, {"body 3 overlaps a wall"});
  CHECK(run.fluid->steps() == 1);
  CHECK(run.fluid->force_on({1}) == on_post);
}

TEST_CASE("bodies/one that becomes too fast is named") {
  const auto fluid = spatial_kind().make({.cells = {12, 12, 12}, .viscosity = 0.1});
  plbm::suspension bodies(*fluid);
  bodies.add({.shape = plbm::sphere{{3, 3, 3}, 2}});
  bodies.add({.shape = plbm::sphere{{9, 9, 9}, 2}, .force = {1e3, 0, 0}});
  check_refused<std::runtime_error>(
      [&] {
        plbm::step(*fluid, bodies);
        fluid->synchronize();
      },
      {"body 2", "too fast"});
}

TEST_CASE("bodies/a fluid does not step without them, and either may end first") {
  const variant kind = spatial_kind();
  auto fluid = kind.make({.cells = {12, 12, 12}, .viscosity = 0.1});
  std::optional<plbm::suspension> bodies(std::in_place, *fluid);
  bodies->add({.shape = plbm::sphere{{3, 3, 3}, 2}, .velocity = {0.01, 0, 0}});
  check_refused<std::logic_error>([&] { fluid->step(); }, {"step(fluid, suspension"});
  check_refused<std::logic_error>([&] { fluid->remove_flicker(); }, {"free bodies"});
  check_refused<std::logic_error>([&] { const plbm::suspension second(*fluid); }, {"already"});
  const auto ions = ion_variants({.poisson = "no_poisson"}).at(0).make({.cells = fluid->cells(), .kT = 1});
  check_refused([&] { plbm::step(*fluid, *ions); }, {"free bodies", "step(fluid, suspension, ions"});
  plbm::step(*fluid, *bodies, 2);
  bodies.reset();
  CHECK(fluid->sum(plbm::is_wall)[0] == 0);
  fluid->step(2);
  fluid->check();

  bodies.emplace(*fluid).add({.shape = plbm::sphere{{3, 3, 3}, 2}});
  fluid.reset();
  check_refused<std::logic_error>([&] { static_cast<void>(bodies->size()); }, {"outlived its fluid"});
}

}  // namespace
}  // namespace test
