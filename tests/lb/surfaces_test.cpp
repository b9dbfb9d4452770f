// Smooth walls, slip, and loads without the resting pressure.

#include <support/each_variant.hpp>
#include <support/warnings.hpp>

#include <limits>
#include <vector>

namespace test {
namespace {

constexpr double free_slip = std::numeric_limits<double>::infinity();

variant double_trt() { return variants({.precision = "double", .collision = "trt"}).at(0); }

/// The error of the velocity along x, in the rows from `first` up to `end`.
template <class Exact>
double profile_error(const tested_fluid& fluid, int first, int end, const Exact& exact) {
  const plbm::box rows{{0, first, 0}, {1, end, 1}};
  return distance(by_cell(fluid.get(plbm::velocity, rows), 3).row(0).transpose(),
                  sampled(rows, [&](const Eigen::Vector3d& at) { return exact(at.y()); }));
}

TEST_CASE("surfaces/smooth and slipping walls keep the mass, and take the momentum that the fluid loses") {
  const warning_trap silence;
  const auto check = [](const variant& kind) {
    setup options = awkward_setup(kind, {13, 11, 9});
    options.kT = kind.thermal ? 1e-5 : 0;
    options.body_force = {};
    const auto fluid = random_fluid(kind, options);
    const std::vector<plbm::wall> all{
        fluid->add_wall(plbm::smooth{plbm::sphere{{0.3, 5.6, 0.2}, 2.7}},
                        [](const Eigen::Vector3d& at) {
                          return plbm::vector3{0.01 - 0.004 * at.y(), 0.004 * at.x()};
                        }),
        fluid->add_wall(plbm::cuboid{{5, 0, 0}, {9, 3, 4}}, plbm::slip{0.4, {0.01, 0.02}}),
        fluid->add_wall(plbm::cuboid{{5, 5, 0}, {7, 8, 1}}, plbm::slip{2}),
        fluid->add_wall(plbm::cuboid{{7, 5, 0}, {9, 9, 1}}, plbm::slip{free_slip})};
    const array mass = fluid->sum(plbm::density);
    array momentum = fluid->sum(plbm::momentum_density);
    for (int step = 0; step < 12; ++step) {
      fluid->step(1);
      for (const plbm::wall each : all) momentum -= fluid->force_on(each);
    }
    CHECK(distance(fluid->sum(plbm::density), mass) <= kind.rounding());
    CHECK(distance(fluid->sum(plbm::momentum_density), momentum) <= 50 * kind.rounding());
  };
  for_each_variant(check);
  for_each_thermal_variant(check);
  for_each_mixed_variant(check);
}

TEST_CASE("surfaces/Couette flow is exact between smooth walls at any height, and with slip") {
  for_each_lattice([](const variant& kind) {
    const auto sheared = [&](const auto& add_floor, double bottom) {
      const auto fluid = kind.make({.cells = {2, 9, 1}, .viscosity = 0.4});
      add_floor(*fluid);
      // A velocity that varies counts where the surface lies.
      fluid->add_wall(plbm::smooth{plbm::plane{{0, 7.2, 0}, {0, -1, 0}}}, [](const Eigen::Vector3d& at) {
        return plbm::vector3{0.001 * at.y(), 0};
      });
      fluid->step(1500);
      CHECK(profile_error(*fluid, 2, 7, [&](double y) { return 0.0072 * (y - bottom) / (7.2 - bottom); }) <=
            kind.rounding() + 1e-9);
    };
    for (const double height : {0.6, 1.0, 1.3, 1.5})
      sheared(
          [&](tested_fluid& fluid) {
            fluid.add_wall(plbm::smooth{plbm::plane{{0, height, 0}, {0, 1, 0}}});
          },
          height);
    for (const double length : {0.0, 0.5, 3.0})
      sheared(
          [&](tested_fluid& fluid) {
            fluid.add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}}, plbm::slip{length});
          },
          1 - length);
  });
}

TEST_CASE("surfaces/a wall that moves with the fluid does not disturb it") {
  for_each_lattice([](const variant& kind) {
    const array flow = kind.vector(0.02, -0.01, 0.03);
    const auto fluid = kind.make({.cells = kind.cells(12, 8, 7), .viscosity = 0.1, .density = 1.3});
    fluid->fill(plbm::velocity, flow);
    fluid->add_wall(plbm::smooth{plbm::cone{{1, 2, 0.3}, {4, 6, 1}, 2.3}}, flow);
    fluid->add_wall(plbm::cuboid{{7, 2, 0}, {10, 5, 3}}, plbm::slip{1, flow});
    fluid->step(10);
    CHECK(distance(fluid->get(plbm::velocity), flow.replicate(fluid->bounds().volume(), 1)) <= kind.rounding());
  });
}

TEST_CASE("surfaces/a smooth wall damps a rough start at any viscosity, also beside the shear plane") {
  for_each_variant({.collision = "trt"}, [](const variant& kind) {
    for (const double viscosity : {0.004, 0.1, 2.0}) {
      const auto fluid = kind.make({.cells = kind.cells(10, 8, 4), .viscosity = viscosity});
      fluid->set(plbm::velocity, kind.random_vectors(fluid->bounds().volume(), 1e-3, 1));
      fluid->add_wall(plbm::smooth{plbm::sphere{{4.5, 3.5, 0.5}, 3}});
      fluid->set_shear({}, plbm::shear_state{2.3, 0});
      fluid->step(3000);
      CHECK(fluid->get(plbm::velocity).lpNorm<Eigen::Infinity>() < 2e-5);
    }
  });
}

TEST_CASE("surfaces/every description of a sphere gives the same smooth wall") {
  const variant kind = variants({.stencil = "d3q19", .collision = "trt"}).at(0);
  const plbm::sphere ball{{6.2, 5.9, 6.4}, 3.3};
  const auto drag_of = [&](const auto& solid) {
    const auto fluid = kind.make({.cells = {12, 12, 12}, .viscosity = 0.5});
    fluid->fill(plbm::velocity, array(Eigen::Vector3d(0.01, 0, 0)));
    const plbm::wall added = fluid->add_wall(plbm::smooth{solid});
    fluid->step(20);
    return fluid->force_on(added)[0];
  };
  const auto to_surface = [&](const Eigen::Vector3d& at) {
    return (at - plbm::detail::to_result(ball.center)).norm() - ball.radius;
  };
  const plbm::box covered{{1, 1, 1}, {11, 11, 12}};
  const array samples = sampled(covered, to_surface);
  const double expected = drag_of(ball);
  CHECK(distance(drag_of(plbm::signed_distance{to_surface}) / expected, 1) < 1e-5);
  CHECK(distance(drag_of(plbm::ellipsoid{ball.center, {3.3, 3.3, 3.3}, {1, 2, 3}}) / expected, 1) < 1e-5);
  CHECK(distance(drag_of(plbm::difference_of{plbm::union_of{ball, plbm::sphere{{0, 0, 0}, 1}},
                                             plbm::sphere{{12, 12, 12}, 2}}) /
                     expected,
                 1) < 1e-5);
  CHECK(distance(drag_of(plbm::sampled_distance{.values = {samples.data(), samples.data() + samples.size()},
                                                .cells = covered.size(),
                                                .offset = covered.lower}) /
                     expected,
                 1) < 1e-3);
}

TEST_CASE("surfaces/what would be wrong is refused, and noise brings a warning") {
  warning_trap warnings;
  const auto fluid =
      variants({.collision = "mrt", .thermal = true}).at(0).make({.cells = {8, 8, 1}, .viscosity = 0.1});
  const plbm::cylinder rod{.center = {4, 4, 0}, .radius = 2};
  const std::vector<std::uint8_t> voxels(64, 1);
  check_refused([&] { fluid->add_wall(rod, plbm::slip{1}); }, {"cylinder", "cannot slip", "staircase"});
  check_refused([&] { fluid->add_wall(plbm::plane{{2, 2, 0}, {1, 1, 0}}, plbm::slip{1}); }, {"cannot slip"});
  check_refused(
      [&] {
        fluid->add_wall(plbm::smooth{plbm::cuboid{{0, 0, 0}, {1, 1, 1}}}, plbm::slip{1});
      },
      {"cannot be smooth"});
  check_refused([&] { fluid->add_wall(rod, plbm::slip{-1}); }, {"slip length is -1"});
  check_refused([&] { fluid->add_wall(plbm::smooth{plbm::complement{plbm::voxel_mask{voxels}}}); },
                {"voxel mask cannot be smooth"});
  CHECK(fluid->sum(plbm::is_wall)[0] == 0);

  fluid->add_wall([](const Eigen::Vector3d& at) { return at.y() < 1; }, plbm::slip{1});
  fluid->add_wall(plbm::smooth{rod}, {});
  fluid->step(1);
  warnings.check({});
  fluid->set_kT(1e-5);
  fluid->step(2);
  warnings.check({"smooth wall", "kT"});
}

TEST_CASE("surfaces/the gauge force leaves out the resting pressure") {
  const auto fluid = double_trt().make({.cells = {9, 9, 1}, .viscosity = 0.1, .density = 1.5});
  const plbm::wall post = fluid->add_wall(plbm::cylinder{.center = {4, 3, 0}, .radius = 2.4});
  fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}});
  fluid->step(1);
  const array resting = fluid->force_on(post);
  CHECK(resting[1] < -1);
  CHECK(fluid->gauge_force_on(post).norm() == 0);
  CHECK(fluid->gauge_torque_on(post, {0, 0, 0}).norm() == 0);

  fluid->fill(plbm::density, 1.8);
  fluid->step(1);
  CHECK(distance(fluid->get(plbm::pressure, plbm::cell{0, 7, 0})[0], 0.1) < 1e-14);
  CHECK(distance(fluid->gauge_force_on(post), 0.2 * resting) < 1e-14);
  CHECK(distance(6 * fluid->gauge_torque_on(post, {1, 2, 0}), fluid->torque_on(post, {1, 2, 0})) < 1e-13);
}

}  // namespace
}  // namespace test
