#include <support/colloids.hpp>

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <vector>

namespace test {
namespace {

namespace inner = plbm::detail;

inner::oval random_oval(std::uint64_t seed) {
  const array radii = random_array(3, 5, 3, seed);
  const array turn = random_array(4, 0, 1, seed + 1000).normalized();
  return inner::oval::of({radii[0], radii[1], radii[2]}, {turn[0], turn[1], turn[2], turn[3]});
}

TEST_CASE("contacts/the gap between two ellipsoids is found from their centres") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const inner::oval first = random_oval(2 * seed);
    const inner::oval second = random_oval(2 * seed + 1);
    const plbm::vec<double> normal = inner::normalised(plbm::vector3(random_array(3, 0, 1, seed + 5000)));
    const double gap = random_array(1, 0.3, 0.4, seed)[0];
    const inner::separation found =
        separation_of(first, second, first.tip(normal) + second.tip(normal) + gap * normal);
    CHECK(std::abs(found.gap - gap) < 1e-9);
    CHECK(inner::length_of(found.normal - normal) < 1e-5);
  }
}

/// What lubrication adds to the force on the first body, in the first step.
Eigen::Vector3d added_force(const variant& kind,
                            const std::function<void(tested_fluid&, plbm::suspension&)>& furnish) {
  Eigen::Vector3d forces[2];
  for (const bool lubricated : {false, true}) {
    const auto fluid = kind.make({.cells = kind.cells(24, 24, 24), .viscosity = 0.1});
    plbm::suspension bodies(*fluid, {.lubrication = lubricated});
    furnish(*fluid, bodies);
    plbm::step(*fluid, bodies);
    forces[lubricated ? 1 : 0] = bodies.get(plbm::hydrodynamic_force, plbm::body{1});
  }
  return forces[1] - forces[0];
}

/// For a reduced radius, a gap of 0.1 and a speed of 0.01.
double squeezing(double radius) {
  return 6 * std::numbers::pi * 0.1 * radius * radius * (1 / 0.1 - 1.5) * 0.01;
}

TEST_CASE("contacts/a pair is found once, at any sizes, and through any face") {
  const variant kind = variants({"d3q19", "float", "trt"}).at(0);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const array radii = random_array(2, 4, 2, seed);
    const Eigen::Vector3d centre = random_array(3, 0, 3, seed + 100);
    const Eigen::Vector3d normal = random_array(3, 0, 1, seed + 200).normalized();
    const Eigen::Vector3d force = added_force(kind, [&](tested_fluid& fluid, plbm::suspension& bodies) {
      if (seed % 2 == 0) fluid.set_shear(all_shear_axes(kind)[seed / 2], plbm::shear_state{31.7, 0.02});
      bodies.add({.shape = plbm::sphere{centre, radii[0]}, .velocity = 0.01 * normal, .driven = true});
      bodies.add({.shape = plbm::sphere{centre + (radii.sum() + 0.1) * normal, radii[1]}, .driven = true});
    });
    CHECK(distance(force, -squeezing(radii.prod() / radii.sum()) * normal) < 1e-6);
  }
}

TEST_CASE("contacts/a wall acts by its surface, or else by its cells' faces") {
  const variant kind = variants({"d3q19", "float", "trt"}).at(0);
  const auto force_near = [&](const auto& wall, const Eigen::Vector3d& centre,
                              const Eigen::Vector3d& velocity) {
    return added_force(kind, [&](tested_fluid& fluid, plbm::suspension& bodies) {
      fluid.add_wall(wall);
      bodies.add({.shape = plbm::sphere{centre, 3}, .velocity = velocity, .driven = true});
    });
  };
  const Eigen::Vector3d down(0, 0, -0.01);
  const Eigen::Vector3d up(0, 0, squeezing(3));
  const plbm::plane floor{{0, 0, 1.3}, {0, 0, 1}};
  CHECK(distance(force_near(floor, {7.2, 8.6, 4.4}, down), up) < 1e-6);
  CHECK(distance(force_near(floor, {7.2, 8.6, 20.9}, -down), -up) < 1e-6);
  CHECK(distance(force_near([](const Eigen::Vector3d& at) { return at.z() < 1.3; }, {7, 8.6, 4.1}, down), up) <
        1e-6);

  const Eigen::Vector3d slant = Eigen::Vector3d(1, 0, 1).normalized();
  const Eigen::Vector3d middle(12, 12, 12);
  CHECK(distance(force_near(plbm::plane{middle, slant}, middle + 3.1 * slant, -0.01 * slant),
                 squeezing(3) * slant) < 1e-6);
  CHECK(distance(force_near(plbm::sphere{middle, 2}, middle + 5.1 * slant, -0.01 * slant),
                 squeezing(1.2) * slant) < 1e-6);

  // In a corner one wall acts three times, and slides under the sphere twice along each axis.
  const double sliding = 6 * std::numbers::pi * 0.1 * 3 * 8 / 15 * std::log(0.5 / 0.1) * 0.01;
  CHECK(distance(force_near(plbm::complement{plbm::cuboid{{1, 1, 1}, {23, 23, 23}}}, {4.1, 4.1, 4.1}, down),
                 Eigen::Vector3d(0, 0, squeezing(3) + 2 * sliding)) < 1e-6);
}

TEST_CASE("contacts/bodies that are pressed together or onto a wall stop short of it") {
  for (const variant& kind :
       {variants({"d3q19", "float", "trt"}).at(0), variants({"d2q9", "double", "trt"}).at(0)}) {
    for (const bool lubricated : {false, true}) {
      INFO(kind.name() << ", lubricated " << lubricated);
      const auto fluid = kind.make({.cells = kind.cells(12, 18, 12), .viscosity = 0.05});
      const plbm::wall floor = fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
      plbm::suspension bodies(*fluid, {.lubrication = lubricated});
      const double weight = kind.dimensions == 3 ? 0.3 : 0.05;
      bodies.add({.shape = kind.dimensions == 3 ? plbm::ellipsoid{{6, 3.6, 6}, {4, 2.5, 3}}
                                                : ball(kind, {6, 3.6, 6}, 2.5)});
      bodies.add({.shape = ball(kind, {6, 9.2, 6}, 3), .force = {0, -weight, 0}});
      plbm::step(*fluid, bodies, 800);
      const array heights = bodies.get(plbm::position).row(1);
      for (const double gap : {heights[0] - 3.5, heights[1] - heights[0] - 5.5}) {
        CHECK(gap > 0);
        CHECK((lubricated || gap < 0.008 * 2.5));
      }
      CHECK(std::abs(fluid->gauge_force_on(floor).y() / weight + 1) < 0.05);
    }
  }
}

}  // namespace
}  // namespace test
