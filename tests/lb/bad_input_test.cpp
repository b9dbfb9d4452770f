#include <support/each_variant.hpp>

#include <limits>
#include <new>
#include <stdexcept>

namespace test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_CASE("bad input/options") {
  for_each_variant([](const variant& kind) {
    const auto refused = [&](const setup& options, std::initializer_list<std::string_view> fragments) {
      check_refused([&] { kind.make(options); }, fragments);
    };
    refused({.viscosity = 1}, {"cells is 0 x 1 x 1", "from 1 to"});
    refused({.cells = {4, -2}, .viscosity = 1}, {"4 x -2 x 1"});
    refused({.cells = {4, 4}}, {"viscosity is 0", "greater than 0"});
    refused({.cells = {4, 4}, .viscosity = -0.1}, {"viscosity is -0.1", "greater than 0"});
    refused({.cells = {4, 4}, .viscosity = not_a_number}, {"viscosity is nan"});
    refused({.cells = {4, 4}, .viscosity = infinity}, {"viscosity is inf", "finite"});
    refused({.cells = {4, 4}, .viscosity = 1, .density = -1}, {"density is -1", "greater than 0"});
    refused({.cells = {4, 4}, .viscosity = 1, .body_force = {0, infinity}},
            {"component 1 of body_force is inf"});
    refused({.cells = {4, 4}, .viscosity = 1, .kT = 1e-5}, {"kT is 1e-05", "thermal"});
    refused({.cells = {4, 4}, .viscosity = 1, .kT = -1}, {"kT is -1", "0 or greater"});
    if (kind.single()) {
      refused({.cells = {4, 4}, .viscosity = 1e-60}, {"viscosity is 1e-60", "precision"});
      refused({.cells = {4, 4}, .viscosity = 1, .density = 1e60}, {"density is 1e+60"});
    }
    if (kind.dimensions == 2) {
      refused({.cells = {4, 4, 2}, .viscosity = 1}, {"4 x 4 x 2", "exactly 1 cell along z"});
      refused({.cells = {4, 4}, .viscosity = 1, .body_force = {0, 0, 1e-6}}, {"(0, 0, 1e-06)", "2D"});
    }
    if (kind.collision == "mrt") {
      refused({.cells = {4, 4}, .viscosity = 1, .collision = {.odd_rate = 2}},
              {"odd_rate is 2", "between 0 and 2"});
    }
  });
  check_refused([] { plbm::trt{.magic = 0}.validate(); }, {"magic number is 0"});
}

TEST_CASE("bad input/sizes that overflow or do not fit") {
  for_each_variant({.stencil = "d3q19", .precision = "float", .collision = "trt"}, [](const variant& kind) {
    const auto make = [&](int side) {
      return [&, side] { kind.make({.cells = {side, side, side}, .viscosity = 1}); };
    };
    check_refused(make(std::numeric_limits<int>::max()), {"2147483647", "from 1 to 268435456"});
    check_refused<std::length_error>(make(1 << 22), {"5.607810198e+21 bytes"});
    check_refused<std::bad_alloc>(make(1 << 14), {"cannot allocate 335557204", "bytes"});
    CHECK_NOTHROW(make(2)());
  });
}

TEST_CASE("bad input/a refused call changes nothing") {
  for_each_lattice([](const variant& kind) {
    const auto make = [&] {
      auto made = random_fluid(kind, awkward_setup(kind, {4, 3, 2}));
      made->add_wall(plbm::sphere{.center = {0.5, 0.5, 0.5}, .radius = 0.5});
      return made;
    };
    const auto fluid = make();
    const plbm::box all = fluid->bounds();
    const array u = kind.vector(0.01, 0, 0);
    array densities = array::Ones(all.volume());
    densities.tail(1)[0] = -0.5;
    array velocities = u.replicate(all.volume(), 1);
    velocities.tail(2)[0] = not_a_number;

    check_refused<std::out_of_range>(
        [&] {
          (void)fluid->get(plbm::density, plbm::cell{4, 0, 0});
        },
        {"(4, 0, 0)", "[(0, 0, 0), (4, 3, "});
    check_refused<std::out_of_range>(
        [&] {
          fluid->set(plbm::velocity, plbm::cell{0, -1, 0}, u);
        },
        {"(0, -1, 0)"});
    check_refused<std::out_of_range>(
        [&] {
          fluid->add(plbm::queued_force, plbm::cell{0, 0, 2}, u);
        },
        {"(0, 0, 2)"});
    check_refused<std::out_of_range>(
        [&] {
          (void)fluid->sum(plbm::density, {{0, 0, 0}, {5, 1, 1}});
        },
        {"(5, 1, 1)"});
    check_refused<std::out_of_range>(
        [&] {
          fluid->set(plbm::density, {{3, 0, 0}, {5, 1, 1}}, array::Ones(2));
        },
        {"outside"});
    check_refused(
        [&] {
          (void)fluid->get(plbm::density, plbm::box{{2, 0, 0}, {1, 1, 1}});
        },
        {"end before it starts"});
    check_refused(
        [&] {
          fluid->set(plbm::velocity, {{0, 0, 0}, {2, 1, 1}}, array::Zero(5));
        },
        {"has 5 values", "needs 6"});
    check_refused([&] { fluid->fill(plbm::velocity, array::Zero(4)); }, {"has 4 values", "must have 3"});
    check_refused([&] { fluid->set(plbm::density, densities); },
                  {"density at cell (3, 2, ", "is -0.5", "greater than 0"});
    check_refused([&] { fluid->add(plbm::density, flat(-5.0)); }, {"density at cell", "greater than 0"});
    check_refused([&] { fluid->set(plbm::velocity, velocities); },
                  {"component 1", "velocity at cell (3, 2, ", "nan"});
    check_refused([&] { fluid->fill(plbm::populations, -kind.weights); }, {"density greater than 0"});
    check_refused([&] { fluid->fill(plbm::lasting_force, Eigen::Vector3d(infinity, 0, 0)); },
                  {"lasting_force", "inf"});
    check_refused([&] { fluid->set_viscosity(0); }, {"viscosity is 0"});
    check_refused([&] { fluid->set_body_force({not_a_number, 0}); }, {"body_force is nan"});
    check_refused([&] { fluid->step(-1); }, {"steps is -1"});
    if (kind.dimensions == 2) {
      check_refused([&] { fluid->fill(plbm::velocity, Eigen::Vector3d(0, 0, 0.1)); },
                    {"(0, 0, 0.1)", "stencil lacks"});
    }

    const auto broken = [](const Eigen::Vector3d& at) { return plbm::vector3{at.x() > 2 ? infinity : 0, 0}; };
    const plbm::sphere ball{.center = {2, 2, 0.5}, .radius = 1};
    check_refused([&] { fluid->add_wall(ball, broken); }, {"wall's velocity is inf"});
    check_refused([&] { fluid->set_wall_velocity(plbm::wall{1}, plbm::vector3{not_a_number, 0}); }, {"nan"});
    check_refused([&] { (void)fluid->torque_on(plbm::wall{1}, {infinity, 0}); }, {"point is inf"});
    check_refused([&] { fluid->remove_wall(plbm::wall{}); }, {"wall 0 does not exist"});

    const auto untouched = make();
    untouched->step(2);
    fluid->step(2);
    CHECK(distance(fluid->get(plbm::populations), untouched->get(plbm::populations)) == 0);

    fluid->remove_wall(plbm::wall{1});
    CHECK(fluid->add_wall(ball) != plbm::wall{1});
    check_refused([&] { (void)fluid->force_on(plbm::wall{1}); }, {"wall 1 does not exist", "removed"});
  });
}

TEST_CASE("bad input/check names the first cell that has blown up, and the likely cause") {
  for_each_lattice([](const variant& kind) {
    const auto blown_up = [](const tested_fluid& fluid, std::initializer_list<std::string_view> fragments) {
      check_refused<std::runtime_error>([&] { fluid.check(); }, fragments);
    };
    auto fluid = kind.make({.cells = {8, 8}, .viscosity = 0.1});
    CHECK_NOTHROW(fluid->check());
    fluid->set(plbm::velocity, plbm::cell{5, 1, 0}, Eigen::Vector3d(3, 0, 0));
    fluid->set(plbm::velocity, plbm::cell{2, 6, 0}, Eigen::Vector3d(0, 2, 0));
    blown_up(*fluid, {"step 0", "cell (2, 6, 0)", "was set is too large"});

    fluid = kind.make({.cells = {8, 8}, .viscosity = 0.1, .body_force = {0.01, 0}});
    fluid->step(100);
    blown_up(*fluid, {"step 100", "cell (0, 0, 0)", "a force of 0.01"});

    fluid = kind.make({.cells = {8, 8}, .viscosity = 0.1});
    fluid->add_wall(plbm::plane{.point = {0, 1}, .normal = {0, 1}}, plbm::vector3{2, 0});
    fluid->step(50);
    blown_up(*fluid, {"cell (0, 1, 0)", "a wall moves at 2"});

    fluid = kind.make({.cells = {16, 16}, .viscosity = 1e-6});
    fluid->set(plbm::velocity, kind.random_vectors(256, 0.15, 1));
    fluid->step(3000);
    blown_up(*fluid, {"viscosity, 1e-06, is too low"});
  });
}

}  // namespace
}  // namespace test
