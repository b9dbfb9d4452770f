#include <support/each_variant.hpp>

namespace test {
namespace {

double change_in_a_step(tested_fluid& fluid) {
  const array before = fluid.get(plbm::velocity);
  fluid.step(1);
  return distance(fluid.get(plbm::velocity), before);
}

TEST_CASE("flicker/a rough start comes to rest only without it, and keeps its momentum") {
  for_each_variant([](const variant& kind) {
    const auto fluid = kind.make({.cells = kind.cells(4, 6, 4), .viscosity = 0.2});
    fluid->set(plbm::velocity, kind.random_vectors(fluid->bounds().volume(), 0.01, 3));
    const array momentum = fluid->sum(plbm::momentum_density);
    fluid->step(100);
    CHECK(change_in_a_step(*fluid) > 1e-4);
    fluid->remove_flicker();
    fluid->step(200);
    CHECK(change_in_a_step(*fluid) <= kind.rounding());
    CHECK(distance(fluid->sum(plbm::momentum_density), momentum) <= kind.rounding());
  });
}

TEST_CASE("flicker/it goes in a closed box of odd sides with a lid") {
  const auto fluid =
      variants({.precision = "double", .collision = "trt"}).at(0).make({.cells = {9, 7, 1}, .viscosity = 0.2});
  fluid->add_wall(plbm::cuboid{{0, 0, 0}, {2, 7, 1}});
  fluid->add_wall(plbm::plane{{0, 6, 0}, {0, -1, 0}}, {0.02, 0});
  fluid->step(1000);
  CHECK(change_in_a_step(*fluid) > 1e-5);
  fluid->remove_flicker();
  fluid->step(1000);
  CHECK(change_in_a_step(*fluid) < 1e-13);
}

TEST_CASE("flicker/a steady state has one flux through all sections") {
  const auto fluid =
      variants({.stencil = "d3q19", .collision = "trt"}).at(0).make({.cells = {8, 8, 8}, .viscosity = 0.1});
  fluid->add_wall(plbm::sphere{{4.2, 4, 3.7}, 3.6});
  fluid->fill(plbm::lasting_force, plbm::box{{0, 0, 0}, {1, 8, 8}}, {1e-5, 0, 0});
  const auto flux_at = [&](int x) { return fluid->sum(plbm::momentum_density, {{x, 0, 0}, {x + 1, 8, 8}})[0]; };
  CHECK(plbm::simulate(*fluid,
                       {.last_step = 5000, .until = {{[&] { return flux_at(2); }}}, .progress = nullptr}) ==
        plbm::outcome::steady);
  for (int x = 0; x < 8; ++x) CHECK(distance(flux_at(x) / flux_at(2), 1) < 1e-5);
}

}  // namespace
}  // namespace test
