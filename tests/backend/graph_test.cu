#include <support/backend.hpp>
#include <support/catch.hpp>
#include <support/graph.hpp>
#include <support/warnings.hpp>

#include <polylbm/polylbm.hpp>

#include <stdexcept>
#include <string_view>
#include <vector>

namespace test {
namespace {

/// A thermal fluid with a wall, oscillating shear and particles, on a stream of its own.
template <class Collision = plbm::trt, class Storage = plbm::store_populations>
struct coupled_system : recording_stream {
  coupled_system() {
    ball = fluid.add_wall(plbm::sphere{.center = {4, 4, 4}, .radius = 2}, {0.01, 0, 0});
    fluid.set_shear({}, plbm::oscillating_shear{.amplitude = 0.3, .period = 37});
    advance(1);
  }

  void advance(int steps) {
    for (int step = 0; step < steps; ++step) {
      for (int substep = 0; substep < 2; ++substep) {
        plbm::couple(fluid, {positions.span(), still.span(), forces.span(), 0.2}, {.substeps = 2});
      }
      fluid.step();
    }
  }

  void check_equals(const coupled_system& other) const {
    CHECK(fluid.steps() == other.fluid.steps());
    CHECK(fluid.shear().offset == other.fluid.shear().offset);
    CHECK(distance(fluid.get(plbm::populations), other.fluid.get(plbm::populations)) == 0);
    CHECK(distance(fluid.get(plbm::velocity), other.fluid.get(plbm::velocity)) == 0);
    CHECK(distance(fluid.force_on(ball), other.fluid.force_on(other.ball)) == 0);
    CHECK(forces.on_host() == other.forces.on_host());
  }

  plbm::fluid<plbm::d3q19, float, plbm::thermal<Collision>, plbm::gpu, Storage> fluid{
      {.cells = {9, 8, 7}, .viscosity = 0.1, .kT = 1e-5}, plbm::gpu{stream}};
  plbm::wall ball;
  caller_array<double> positions{std::vector<double>{4, 6.2, 4, 1, 7.9, 2, -20, 30, 1}};
  caller_array<double> still{9};
  caller_array<double> forces{9};
};

using system_of_moments = coupled_system<plbm::regularized, plbm::store_moments>;

TEMPLATE_TEST_CASE("gpu/replaying a graph equals plain stepping, bit for bit", "", coupled_system<>,
                   system_of_moments) {
  TestType plain;
  TestType replayed;
  REQUIRE(replayed.capture([&] { replayed.advance(4); }) == cudaSuccess);
  replayed.check_equals(plain);
  replayed.replay(5);
  plain.advance(20);
  replayed.check_equals(plain);

  // A larger call in between must not free what the graph uses.
  std::vector<float> many(3000);
  plbm::interpolate(replayed.fluid, plbm::velocity, std::vector<float>(3000), many);
  replayed.advance(2);
  replayed.replay(1);
  replayed.advance(1);
  plain.advance(7);
  replayed.check_equals(plain);

  replayed.replay(1);
  check_refused<std::runtime_error>([&] { replayed.fluid.synchronize(); }, {"odd number of steps"});
}

TEMPLATE_TEST_CASE("gpu/a graph replays bodies, and their arrays in device memory", "", coupled_system<>,
                   system_of_moments) {
  TestType systems[2];
  caller_array<double> pulls{std::vector<double>{0.01, -0.02, 0, 0, 0.03, 0.01}};
  caller_array<double> places[2] = {caller_array<double>{6}, caller_array<double>{6}};
  std::vector<plbm::suspension> bodies;
  const auto advance = [&](int k, int steps) {
    bodies[k].set(plbm::external_force, pulls.span());
    plbm::step(systems[k].fluid, bodies[k], steps);
    bodies[k].get(plbm::position, places[k].span());
  };
  for (const int k : {0, 1}) {
    bodies.emplace_back(systems[k].fluid).add({.shape = plbm::sphere{{0.2, 0.3, 0.4}, 2}});
    bodies[k].add({.shape = plbm::sphere{{4.4, 0.2, 0.5}, 2}, .velocity = {-0.02, -0.02, 0}});
    advance(k, 1);
  }
  REQUIRE(systems[1].capture([&] { advance(1, 4); }) == cudaSuccess);
  systems[1].replay(10);
  advance(0, 40);
  systems[1].check_equals(systems[0]);
  CHECK(places[1].on_host() == places[0].on_host());
  CHECK(bodies[1].get(plbm::velocity) == bodies[0].get(plbm::velocity));
}

TEMPLATE_TEST_CASE("gpu/a capture of an odd number of steps fails, and leaves the fluid whole", "",
                   coupled_system<>, system_of_moments) {
  TestType plain;
  TestType refused;
  CHECK(refused.capture([&] { refused.advance(3); }) == cudaErrorStreamCaptureUnjoined);
  refused.check_equals(plain);
  REQUIRE(refused.capture([&] { refused.advance(2); }) == cudaSuccess);
  refused.replay(1);
  refused.advance(1);
  plain.advance(3);
  refused.check_equals(plain);
}

TEST_CASE("gpu/what a graph cannot replay is refused at capture") {
  coupled_system<> system;
  auto& fluid = system.fluid;
  const auto refused = [&](const auto& work, std::string_view fragment) {
    CHECK(system.capture([&] { check_refused<std::logic_error>(work, {fragment}); }) == cudaSuccess);
  };
  std::vector<double> on_host(9);
  refused([&] { plbm::couple(fluid, {on_host, on_host, on_host, 1}); }, "host memory");
  refused([&] { (void)fluid.sum(plbm::density); }, "allocates or waits");
  refused([&] { fluid.fill(plbm::density, 1); }, "allocates or waits");
  refused([&] { fluid.set_viscosity(1); }, "change of the fluid's set-up");
  refused([&] { fluid.set_shear({}, plbm::shear_state{}); }, "change of the fluid's set-up");
  refused([&] { fluid.remove_wall(system.ball); }, "change of the fluid's set-up");
  fluid.set_shear({}, [](double time) { return plbm::shear_state{time, 0}; });
  refused([&] { fluid.step(2); }, "shear function");
  fluid.stop_shear();
  fluid.add_wall(plbm::sphere{.radius = 1});
  refused([&] { fluid.step(2); }, "run one before the capture");
  CHECK(fluid.steps() == 1);
}

TEST_CASE("gpu/a graph's moving walls follow a density that is set between replays") {
  warning_trap warnings;
  coupled_system<> plain;
  coupled_system<> replayed;
  REQUIRE(replayed.capture([&] { replayed.advance(2); }) == cudaSuccess);
  for (coupled_system<>* const each : {&plain, &replayed}) each->fluid.fill(plbm::density, 2);
  warnings.check({"synchronize()"});
  replayed.fluid.synchronize();
  replayed.replay(2);
  plain.advance(4);
  replayed.check_equals(plain);
}

TEST_CASE("gpu/a graph replays openings, slip and smooth walls") {
  coupled_system<> plain;
  coupled_system<> replayed;
  for (coupled_system<>* const each : {&plain, &replayed}) {
    each->fluid.add_wall(plbm::smooth{plbm::sphere{{4, 4, 0.3}, 1.4}});
    each->fluid.add_wall(plbm::cuboid{{7, 2, 0}, {8, 6, 3}}, plbm::slip{1});
    each->fluid.add_opening(plbm::cuboid{{0, 2, 0}, {1, 6, 3}}, plbm::inflow{{0.01, 0, 0}});
    each->fluid.add_opening(plbm::cuboid{{0, 2, 4}, {1, 6, 6}}, plbm::outflow{});
    each->advance(1);
  }
  REQUIRE(replayed.capture([&] { replayed.advance(2); }) == cudaSuccess);
  replayed.replay(3);
  plain.advance(6);
  replayed.check_equals(plain);
}

}  // namespace
}  // namespace test
