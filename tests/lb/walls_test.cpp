#include <support/each_variant.hpp>
#include <support/plain_fluid.hpp>

#include <Eigen/Geometry>

#include <numbers>
#include <vector>

namespace test {
namespace {

TEST_CASE("walls/a porous medium's forces last through setters, and through a wall's first motion") {
  for_each_lattice([](const variant& kind) {
    // One whose walls have moved bounces its links in a pass, where a GPU's sweep would do so itself.
    const auto run = [&](bool has_moved) {
      const auto fluid = random_fluid(kind, awkward_setup(kind, {13, 11, 9}));
      const plbm::wall rod = fluid->add_wall(plbm::cylinder{.center = {0.3, 5.5, 0}, .radius = 3.7});
      const plbm::wall block =
          fluid->add_wall(plbm::cuboid{{2, 4, -1}, {8, 7, 5}}, {has_moved ? 0.01 : 0, 0, 0});
      fluid->set_wall_velocity(block, {});
      fluid->step(3);
      std::vector<array> found{fluid->get(plbm::populations)};
      fluid->fill(plbm::velocity, {0.01, 0.02, 0});
      fluid->remove_wall(block);
      fluid->set_wall_velocity(rod, kind.vector(0, 0, 0.01));
      found.emplace_back(fluid->force_on(rod));
      fluid->step(2);
      found.insert(found.end(), {fluid->force_on(rod), fluid->get(plbm::populations)});
      return found;
    };
    const std::vector<array> expected = run(true);
    for (std::size_t k = 0; const array& each : run(false)) CHECK(distance(each, expected[k++]) == 0);
  });
}

TEST_CASE("walls/resting walls keep the mass, and take the momentum that the fluid loses") {
  for_each_variant([](const variant& kind) {
    const auto fluid = random_fluid(kind, awkward_setup(kind, {9, 8, 7}));
    const plbm::wall ball = fluid->add_wall(plbm::sphere{.center = {0, 1, 0}, .radius = 2.9});
    const plbm::wall floor = fluid->add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}});
    const array mass = fluid->sum(plbm::density);
    for (int step = 0; step < 3; ++step) {
      const array before = fluid->sum(plbm::momentum_density);
      fluid->step(1);
      const array taken = before + fluid->sum(plbm::applied_force) - fluid->sum(plbm::momentum_density);
      CHECK(distance(fluid->force_on(ball) + fluid->force_on(floor), taken) <= kind.rounding());
    }
    CHECK(distance(fluid->sum(plbm::density), mass) <= kind.rounding() / 100);
  });
}

TEST_CASE("walls/a fluid at rest presses on each side of a slit with a third of its density") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = kind.make({.cells = kind.cells(4, 5, 3), .viscosity = 0.1, .density = 1.3});
    const plbm::wall floor = fluid->add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}});
    const plbm::wall ceiling = fluid->add_wall(plbm::plane{.point = {0, 4, 0}, .normal = {0, -1, 0}});
    fluid->step(1);
    const Eigen::Vector3d outwards(0, 1.3 / 3 * static_cast<double>(fluid->bounds().volume()) / 5, 0);
    CHECK(distance(fluid->force_on(ceiling), outwards) <= kind.rounding());
    CHECK(distance(fluid->force_on(floor), -outwards) <= kind.rounding());
  });
}

TEST_CASE("walls/a wall cell reads its wall's velocity, and is left out of sums") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = kind.make({.cells = {4, 3, 1}, .viscosity = 0.1, .density = 2});
    const Eigen::Vector3d speed = kind.vector(0.01, 0.02, 0.03);
    fluid->add_wall(plbm::cuboid{.lower = {1, 1, 0}, .upper = {3, 2, 1}}, speed);
    const plbm::cell solid{2, 1, 0};
    fluid->set(plbm::density, fluid->get(plbm::density));  // the zeros of the walls are no bad input
    fluid->set(plbm::velocity, solid, -speed);
    CHECK(distance(fluid->get(plbm::velocity, solid), speed) == 0);
    CHECK(fluid->get(plbm::populations, solid).isZero(0));
    CHECK(fluid->get(plbm::pressure_tensor, solid).isZero(0));
    CHECK(fluid->sum(plbm::is_wall)[0] == 2);
    CHECK(fluid->sum(plbm::density)[0] == 20);
    CHECK(fluid->sum(plbm::velocity).isZero(0));
  });
}

TEST_CASE("walls/whatever lies inside a wall never reaches the fluid") {
  for_each_lattice([](const variant& kind) {
    const auto solve = [&](double inner_force) {
      const auto fluid = random_fluid(kind, awkward_setup(kind, {8, 7, 3}));
      fluid->set(plbm::lasting_force, plbm::cell{3, 3, 0}, kind.vector(inner_force, 0, 0));
      fluid->add_wall(plbm::cylinder{.center = {3.5, 3.5, 0}, .radius = 2}, kind.vector(0.01, 0, 0));
      fluid->step(30);  // a force of 1e30 overflows within a few steps
      fluid->check();
      CHECK(fluid->sum(plbm::pressure_tensor).allFinite());
      return fluid->get(plbm::populations);
    };
    CHECK(distance(solve(1e30), solve(0)) == 0);
  });
}

TEST_CASE("walls/the later wall owns a cell, and removing it gives the cell back") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = random_fluid(kind, awkward_setup(kind, {10, 2, 1}));
    const auto bar = [&](double from, double to, double speed) {
      return fluid->add_wall(plbm::cuboid{.lower = {from, 0, 0}, .upper = {to, 1, 1}},
                             plbm::vector3{speed, 0, 0});
    };
    const auto speeds = [&] {
      const plbm::box row{{0, 0, 0}, {10, 1, 1}};
      return array(100 * by_cell(fluid->get(plbm::velocity, row), 3)
                             .row(0)
                             .transpose()
                             .cwiseProduct(fluid->get(plbm::is_wall, row)));
    };
    const auto check_owners = [&](std::vector<double> expected) {
      CHECK(distance(speeds(), Eigen::Map<array>(expected.data(), 10)) <= 1e-15);
    };
    const plbm::wall first = bar(-2, 3, 0.01);
    const plbm::wall second = bar(1, 5, 0.02);
    const plbm::wall third = bar(9, 14, 0.03);
    check_owners({3, 3, 3, 3, 2, 0, 0, 0, 1, 3});
    fluid->step(1);
    fluid->remove_wall(third);
    check_owners({1, 2, 2, 2, 2, 0, 0, 0, 1, 1});
    bar(2, 3, 0.04);  // reuses the third's slot, and is still the latest
    fluid->remove_wall(second);
    check_owners({1, 1, 4, 0, 0, 0, 0, 0, 1, 1});
    fluid->remove_wall(first);
    check_owners({0, 0, 4, 0, 0, 0, 0, 0, 0, 0});
  });
}

TEST_CASE("walls/adding, speeding up and removing one between steps") {
  for_each_variant([](const variant& kind) {
    for (const int first_steps : {1, 2}) {
      const setup options = awkward_setup(kind, {6, 5, 4});
      const auto fluid = random_fluid(kind, options);
      plain_fluid oracle(kind, options, fluid->get(plbm::populations));
      const auto step_both = [&](int steps) {
        oracle.is_wall = fluid->get(plbm::is_wall);
        oracle.wall_velocity = by_cell(fluid->get(plbm::velocity), 3);
        fluid->step(steps);
        for (int step = 0; step < steps; ++step) oracle.step();
        CHECK(distance(fluid->get(plbm::populations), oracle.populations()) <= kind.rounding());
      };
      step_both(first_steps);
      fluid->add_wall(plbm::plane{.point = {1, 0, 0}, .normal = {1, 0, 0}});
      const plbm::wall ball = fluid->add_wall(plbm::sphere{.center = {3.5, 0, 0}, .radius = 1.6});
      CHECK(fluid->force_on(ball).isZero(0));
      step_both(1);
      const Eigen::Vector3d speed = kind.vector(0.02, -0.01, 0.03);
      fluid->set_wall_velocity(ball, [](const Eigen::Vector3d& at) { return plbm::vector3{0.01 * at.y(), 0}; });
      step_both(1);
      fluid->set_wall_velocity(ball, speed);
      step_both(1);

      const plbm::cell freed{3, 4, 0};
      fluid->remove_wall(ball);
      CHECK(distance(fluid->get(plbm::density, freed)[0], options.density) <= kind.rounding());
      CHECK(distance(fluid->get(plbm::velocity, freed), speed) <= kind.rounding());
      const array refilled = fluid->get(plbm::populations, freed);
      fluid->set(plbm::velocity, freed, speed);
      CHECK(distance(fluid->get(plbm::populations, freed), refilled) <= kind.rounding());

      const Eigen::MatrixXd now = by_cell(fluid->get(plbm::populations), kind.directions());
      for (int index = 0; index < now.cols(); ++index) {
        if (oracle.is_wall[index] != 0) oracle.f.col(index) = now.col(index);
      }
      step_both(2);
    }
  });
}

TEST_CASE("walls/a wall's force is the last step's, whatever changes afterwards") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = random_fluid(kind, awkward_setup(kind, {12, 6, 4}));
    std::vector<plbm::wall> beads;
    beads.reserve(12);
    for (int k = 0; k < 12; ++k)
      beads.push_back(fluid->add_wall(plbm::sphere{.center = {k + 0.5, k % 3 * 2 + 0.5, 0.5}, .radius = 0.6}));
    fluid->step(3);
    const Eigen::Vector3d force = fluid->force_on(beads.back());
    CHECK(force.norm() > 1e-3);
    fluid->fill(plbm::velocity, kind.vector(0.1, 0, 0));
    fluid->remove_wall(beads.front());
    const plbm::wall fresh = fluid->add_wall(plbm::sphere{.center = {5, 3, 0.5}, .radius = 2});
    CHECK(distance(fluid->force_on(beads.back()), force) == 0);
    CHECK(fluid->force_on(fresh).isZero(0));
  });
}

TEST_CASE("walls/a turning cylinder feels Couette's torque, also across the faces of the box") {
  for_each_variant({.stencil = "d2q9", .collision = "trt"}, [](const variant& kind) {
    constexpr double inner = 10;
    constexpr double outer = 22;
    constexpr double spin = 1e-4;
    constexpr double viscosity = 0.3;
    const auto torques = [&](const Eigen::Vector3d& centre) {
      const auto fluid = kind.make({.cells = {48, 48}, .viscosity = viscosity});
      const plbm::wall rotor =
          fluid->add_wall(plbm::cylinder{.center = centre, .radius = inner}, [&](const Eigen::Vector3d& at) {
            return plbm::vector3(Eigen::Vector3d(0, 0, spin).cross(at - centre));
          });
      const plbm::wall stator =
          fluid->add_wall(plbm::complement{plbm::cylinder{.center = centre, .radius = outer}});
      fluid->step(1500);
      return Eigen::Vector2d(fluid->torque_on(rotor, centre).z(), fluid->torque_on(stator, centre).z());
    };
    const auto exact = [](double narrowing) {
      return 4 * std::numbers::pi * viscosity * spin /
             (std::pow(inner + narrowing, -2) - std::pow(outer - narrowing, -2));
    };
    const Eigen::Vector2d centred = torques({24, 24, 0.5});
    for (const double torque :
         {-centred[0], centred[1]}) {  // a staircase stands for a circle to a fraction of a cell
      CHECK(torque > exact(-0.125));
      CHECK(torque < exact(0.125));
    }
    CHECK(distance(torques({1, -50, 0.5}), centred) <= kind.rounding());
  });
}

}  // namespace
}  // namespace test
