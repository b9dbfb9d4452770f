#include <support/each_variant.hpp>
#include <support/plain_fluid.hpp>

#include <limits>
#include <numbers>

namespace test {
namespace {

TEST_CASE("shear/each step equals a plain code's, for all axes, with walls and awkward offsets") {
  for_each_variant([](const variant& kind) {
    for (const plbm::shear_axes axes : all_shear_axes(kind)) {
      for (const plbm::extents cells : {plbm::extents{7, 5, 6}, {2, 1, 2}}) {
        const setup options = awkward_setup(kind, cells);
        const auto fluid = random_fluid(kind, options);
        plain_fluid oracle(kind, options, fluid->get(plbm::populations));
        const array lasting = kind.random_vectors(fluid->bounds().volume(), 1e-3, 2);
        fluid->set(plbm::lasting_force, lasting);
        oracle.force += by_cell(lasting, 3);
        if (cells.x > 2) {  // right beside the rows at the plane
          fluid->add_wall(plbm::cuboid{.lower = {1, 1, kind.dimensions - 2}, .upper = {3, 4, kind.dimensions}},
                          kind.vector(0.01, -0.02, 0.01));
        }
        oracle.is_wall = fluid->get(plbm::is_wall);
        oracle.wall_velocity = by_cell(fluid->get(plbm::velocity), 3);
        oracle.plane = axes;
        for (const double offset : {0.3, 1 - 1e-16, -1e-25, -2.75, 7e4 + 0.625, 3.0}) {
          fluid->set_shear(axes, oracle.shear = {offset, 0.05});
          fluid->step(1);
          oracle.step();
          INFO("flow " << static_cast<int>(axes.flow) << ", normal " << static_cast<int>(axes.normal)
                       << ", offset " << offset);
          CHECK(distance(fluid->get(plbm::populations), oracle.populations()) <= kind.rounding());
        }
      }
    }
  });
}

TEST_CASE("shear/protocols give their values, and each step uses those read after it") {
  for_each_lattice([](const variant& kind) {
    const setup options = awkward_setup(kind, {6, 4, 2});
    const auto fluid = random_fluid(kind, options);
    const auto by_hand = random_fluid(kind, options);
    const auto check_steps = [&](int steps, double offset, double velocity) {
      for (int step = 0; step < steps; ++step) {
        fluid->step(1);
        by_hand->set_shear({}, fluid->shear());
        by_hand->step(1);
      }
      CHECK(distance(fluid->shear().offset, offset) <= 1e-15);
      CHECK(distance(fluid->shear().velocity, velocity) <= 1e-15);
      CHECK(distance(fluid->get(plbm::populations), by_hand->get(plbm::populations)) <= kind.rounding());
    };
    check_steps(3, 0, 0);
    fluid->set_shear({}, plbm::steady_shear{.velocity = 0.05, .offset = 1});
    check_steps(0, 1, 0.05);
    check_steps(4, 1.2, 0.05);
    fluid->set_shear({}, plbm::steady_shear{.velocity = -0.1});
    check_steps(3, 0.9, -0.1);
    fluid->set_shear({}, plbm::oscillating_shear{.amplitude = 0.1, .period = 12});
    check_steps(1, 0.95, 0.1 * std::numbers::pi / 6 * std::numbers::sqrt3 / 2);
    check_steps(2, 1, 0);
    fluid->set_shear({}, [](double time) { return plbm::shear_state{0.005 * time * time, 0.01 * time}; });
    check_steps(4, 0.08, 0.04);
    fluid->stop_shear();
    check_steps(2, 0, 0);
  });
}

TEST_CASE("shear/it conserves mass and the momentum across the flow") {
  for_each_thermal_variant([](const variant& kind) {
    for (const plbm::shear_axes axes : all_shear_axes(kind)) {
      const auto fluid = random_fluid(kind, {.cells = kind.cells(5, 6, 7), .viscosity = 0.1, .kT = 1e-5});
      const auto totals = [&] {
        array both(4);
        both << fluid->sum(plbm::momentum_density), fluid->sum(plbm::density);
        both[static_cast<int>(axes.flow)] = 0;
        return both;
      };
      const array before = totals();
      fluid->set_shear(axes, plbm::steady_shear{0.037});
      fluid->step(60);
      CHECK(distance(totals(), before) <= kind.rounding() / 10);
    }
  });
}

TEST_CASE("shear/bad input changes nothing") {
  for_each_lattice([](const variant& kind) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    const auto fluid = random_fluid(kind, awkward_setup(kind, {6, 6, 1}));
    fluid->add_wall(plbm::cuboid{.lower = {-1, 1, 0}, .upper = {1, 5, 1}});
    fluid->set_shear({}, [](double time) { return plbm::shear_state{time < 2 ? time : nan, 0.01}; });
    fluid->step(1);
    const array before = fluid->get(plbm::populations);
    const auto refused = [&](plbm::shear_axes axes, const auto& protocol,
                             std::initializer_list<std::string_view> fragments) {
      check_refused([&] { fluid->set_shear(axes, protocol); }, fragments);
    };
    refused({plbm::axis::y, plbm::axis::x}, plbm::steady_shear{0.01},
            {"wall touches the shear plane at x = 0", "rows 1 to 4"});
    refused({plbm::axis::y, plbm::axis::y}, plbm::steady_shear{0.01}, {"flow axis is y and its normal y"});
    refused({}, plbm::steady_shear{nan}, {"velocity is nan"});
    refused({}, plbm::steady_shear{0, nan}, {"offset is nan"});
    refused({}, plbm::oscillating_shear{.amplitude = 1}, {"period is 0"});
    if (kind.dimensions == 2) refused({plbm::axis::z, plbm::axis::y}, plbm::steady_shear{0.01}, {"2D"});
    check_refused(
        [&] {
          fluid->add_wall(plbm::sphere{.center = {3.5, -6.5, 0.5}, .radius = 0.6});
        },
        {"shear plane at y = 5"});
    check_refused([&] { fluid->step(1); }, {"offset is nan"});
    CHECK(fluid->shear().offset == 1);
    CHECK(distance(fluid->get(plbm::populations), before) == 0);
  });
}

}  // namespace
}  // namespace test
