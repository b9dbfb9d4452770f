#include <support/each_variant.hpp>

#include <Eigen/Geometry>

#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace test {
namespace {

using points = Eigen::Matrix3Xd;

template <class Body>
void for_each_kernel(const Body& body) {
  for_each_lattice([&](const variant& kind) {
    for (const plbm::interpolation kernel :
         {plbm::interpolation::trilinear, plbm::interpolation::three_point}) {
      INFO("kernel " << static_cast<int>(kernel));
      body(kind, plbm::particle_options{.kernel = kernel});
    }
  });
}

points random_points(int count, double centre, double spread, std::uint64_t seed) {
  return by_cell(random_array(3 * count, centre, spread, seed), 3);
}

TEST_CASE("particles/interpolation is exact for linear fields, and spreading is its adjoint") {
  for_each_kernel([](const variant& kind, const plbm::particle_options& options) {
    const auto fluid = kind.make({.cells = kind.cells(8, 8, 8), .viscosity = 0.1});
    const Eigen::Matrix3d slope =
        kind.vector(1, 1, 1).asDiagonal() * random_points(3, 0, 0.003, 1) * kind.vector(1, 1, 1).asDiagonal();
    points centres(3, fluid->bounds().volume());
    plbm::detail::in_flat_order(fluid->bounds(), [&](plbm::cell at) {
      centres.col(plbm::detail::flat_index(fluid->bounds(), at)) = plbm::detail::position_of(at);
    });
    fluid->set(plbm::density, 1 + (slope * centres).row(0).array());
    fluid->set(plbm::velocity, (slope * centres).reshaped());
    const points inner = random_points(20, 4, 2.4, 2);
    CHECK(distance(fluid->velocity_at(inner, options).reshaped(), (slope * inner).reshaped()) <=
          kind.rounding());
    CHECK(distance(fluid->density_at(inner, options), 1 + (slope * inner).row(0).array()) <= kind.rounding());

    const points anywhere = random_points(6000, 0, 50, 3);
    const points forces = random_points(6000, 0, 0.2, 4);
    const points sampled = fluid->velocity_at(anywhere, options);
    fluid->spread(anywhere, forces, options);
    CHECK(distance(fluid->get(plbm::queued_force).dot(fluid->get(plbm::velocity)),
                   sampled.reshaped().dot(forces.reshaped())) <= kind.rounding());
    CHECK(distance(fluid->sum(plbm::queued_force), kind.vector(1, 1, 1).cwiseProduct(forces.rowwise().sum())) <=
          10 * kind.rounding());
    // One particle reads the populations, and many read a field of velocities.
    CHECK(distance(fluid->velocity_at(anywhere.col(7), options), sampled.col(7)) <= 1e-16);
  });
}

TEST_CASE("particles/the three-point kernel's squared weights sum to 1/8 anywhere") {
  const variant kind = variants({"d3q19", "", "trt"}).at(0);
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const auto fluid = kind.make({.cells = {4, 5, 3}, .viscosity = 0.1});
    fluid->spread(random_points(1, 0, 9, seed), Eigen::Vector3d::UnitY(),
                  {.kernel = plbm::interpolation::three_point});
    CHECK(distance(fluid->get(plbm::queued_force).squaredNorm(), 0.125) <= kind.rounding());
  }
}

TEST_CASE("particles/spreading repeats bit for bit in any order, for tiny, huge and crowded forces") {
  for_each_kernel([](const variant& kind, const plbm::particle_options& options) {
    const points positions = random_points(6000, 1, 0.4, 1);
    for (const double size : {1e-25, 1.0, 1e20}) {
      const points forces =
          size * by_cell(kind.random_vectors(6000, 1, 2) + kind.vector(1, 1, 1).replicate(6000, 1), 3);
      const auto spread = [&](const points& at, const points& pushing) {
        const auto fluid = kind.make({.cells = kind.cells(3, 4, 2), .viscosity = 0.1});
        fluid->spread(at, pushing, options);
        return fluid->get(plbm::queued_force);
      };
      const array field = spread(positions, forces);
      CHECK(distance(field / size, spread(positions.rowwise().reverse(), forces.rowwise().reverse()) / size) ==
            0);
      CHECK(distance(by_cell(field, 3).rowwise().sum() / size, forces.rowwise().sum() / size) <=
            kind.rounding());
    }
  });
}

TEST_CASE("particles/on faces, edges and corners, at a cell's centre, and many boxes away") {
  for_each_kernel([](const variant& kind, const plbm::particle_options& options) {
    const auto fluid = random_fluid(kind, awkward_setup(kind, {5, 4, 3}));
    fluid->step(1);
    const Eigen::Vector3d period(5, 4, kind.dimensions == 3 ? 3 : 1);
    const auto same = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
      return distance(fluid->velocity_at(a, options), fluid->velocity_at(b, options)) <= 1e-15;
    };
    CHECK(same({0, -1e-25, 0}, {0, 0, 0}));
    CHECK(same({0.5 - 1e-16, 0.5, 1 - 1e-16}, {0.5, 0.5, 1}));
    for (const Eigen::Vector3d& boxes : {Eigen::Vector3d(1, 0, 0), {1, 1, 0}, {1, 1, 1}, {1e4, -1e4, 1e4}}) {
      CHECK(same(boxes.cwiseProduct(period), {0, 0, 0}));
      CHECK(same(boxes.cwiseProduct(period) + Eigen::Vector3d(1.25, 0, 0.75), {1.25, 0, 0.75}));
    }
    if (options.kernel == plbm::interpolation::trilinear) {
      CHECK(distance(fluid->velocity_at(Eigen::Vector3d(4.5, 0.5, 0.5), options),
                     fluid->get(plbm::velocity, plbm::cell{4, 0, 0})) <= kind.rounding() / 100);
    }
  });
}

TEST_CASE("particles/beside a moving wall, which takes the force that lands on it") {
  for_each_lattice([](const variant& kind) {
    const Eigen::Vector3d speed = kind.vector(0.02, 0, 0.01);
    const Eigen::Vector3d position(6.3, 1.25, 0.5);  // a quarter of its weight is on the wall
    const Eigen::Vector3d force = kind.vector(4e-3, -8e-3, 2e-3);
    const auto load_with = [&](const Eigen::Vector3d& pushing) {
      const auto fluid = kind.make({.cells = {4, 5, 1}, .viscosity = 0.1});
      const plbm::wall floor = fluid->add_wall(plbm::cuboid{.lower = {4, 0, 0}, .upper = {8, 1, 1}}, speed);
      CHECK(distance(fluid->velocity_at(position, {}), speed / 4) <= kind.rounding());
      fluid->step(1);
      const Eigen::Vector3d earlier = fluid->force_on(floor);
      for (int half = 0; half < 2; ++half) fluid->spread(position, pushing, {.substeps = 2});
      fluid->set_wall_velocity(floor, speed);
      CHECK(fluid->force_on(floor) == earlier);
      CHECK(distance(fluid->sum(plbm::queued_force), 0.75 * pushing) <= kind.rounding());

      fluid->fill(plbm::queued_force, Eigen::Vector3d::Zero());  // leaves only the wall's share
      Eigen::Matrix<double, 3, 4> loads;
      for (const int later : {0, 1, 1}) {
        fluid->step(1);
        loads.middleCols<2>(2 * later) << fluid->force_on(floor), fluid->torque_on(floor, {1, 2, 3});
      }
      return loads;
    };
    Eigen::Matrix<double, 3, 4> expected;
    expected << force / 4, (Eigen::Vector3d(6.3, 0.5, 0.5) - Eigen::Vector3d(1, 2, 3)).cross(force / 4),
        Eigen::Matrix<double, 3, 2>::Zero();
    CHECK(distance(flat(load_with(force) - load_with(0 * force)), flat(expected)) <= 1e-13);
  });
}

TEST_CASE("particles/total momentum is conserved, in the caller's units and with substeps") {
  for_each_thermal_variant([](const variant& kind) {
    for (const plbm::particle_options& options :
         {plbm::particle_options{}, {plbm::interpolation::three_point, {0.5, 0.2, 3}, 10}}) {
      const auto [length, time, density, charge] = options.units;
      const double momentum_unit = density * std::pow(length, 4) / time;
      const auto fluid = kind.make({.cells = kind.cells(5, 6, 4), .viscosity = 0.1, .kT = 1e-5});
      points positions = random_points(9, 0, 9, 1);
      points velocities = by_cell(kind.random_vectors(9, 0.05, 2), 3);
      const double mass = 4;
      const auto total = [&] {
        return array(momentum_unit * fluid->conserved_momentum() + mass * velocities.rowwise().sum());
      };
      const array before = total();
      for (int step = 0; step < 10 * options.substeps; ++step) {
        velocities += time / options.substeps / mass * fluid->friction_on(positions, velocities, 0.7, options);
        positions += time / options.substeps * velocities;
        if ((step + 1) % options.substeps == 0) fluid->step(1);
      }
      CHECK(distance(total(), before) <= kind.rounding());
    }
  });
}

TEST_CASE("particles/friction is one number or one each, and adds to the force") {
  for_each_kernel([](const variant& kind, plbm::particle_options options) {
    options.units = {.cell_size = 0.5, .time_step = 0.1, .density = 7};
    const auto fluid = random_fluid(kind, awkward_setup(kind, {5, 4, 3}));
    const points positions = random_points(6, 1, 1, 1);
    const points velocities = by_cell(kind.random_vectors(6, 0.3, 2), 3);
    const points flow = fluid->velocity_at(positions, options);
    CHECK(distance(flow.reshaped(), 5 * fluid->velocity_at(2 * positions, {options.kernel}).reshaped()) <=
          1e-15);
    CHECK(distance(fluid->density_at(positions, options),
                   7 * fluid->density_at(2 * positions, {options.kernel})) <= 1e-15);
    CHECK(distance(fluid->friction_on(positions, velocities, 3, options).reshaped(),
                   3 * (flow - velocities).reshaped()) <= 1e-14);
    const array frictions = array::LinSpaced(6, 0, 5);
    points forces = points::Ones(3, 6);
    plbm::couple(*fluid, {positions, velocities, forces, frictions}, options);
    CHECK(distance(forces.reshaped(), 1 + ((flow - velocities) * frictions.asDiagonal()).reshaped().array()) <=
          1e-14);
  });
}

TEST_CASE("particles/noise follows the id, and is fresh in each call") {
  for_each_variant({.collision = "mrt", .thermal = true}, [](const variant& kind) {
    const setup options{.cells = kind.cells(4, 4, 4), .viscosity = 0.1, .kT = 1e-5, .seed = 3};
    const points positions = random_points(5, 2, 2, 1);
    const points reversed = positions.rowwise().reverse();
    const points still = points::Zero(3, 5);
    const auto in_order = kind.make(options);
    const auto reordered = kind.make(options);
    points last = still;
    for (int call = 0; call < 4; ++call) {
      const points forces = in_order->friction_on(positions, still, 0.1);
      points others = still;
      plbm::couple(*reordered, {reversed, still, others, 0.1, std::vector<int>{4, 3, 2, 1, 0}}, {});
      CHECK(forces == others.rowwise().reverse());
      CHECK((forces - last).colwise().norm().minCoeff() > 1e-5);
      last = forces;
      in_order->step(call % 2);
      reordered->step(call % 2);
    }
    CHECK(distance(in_order->get(plbm::populations), reordered->get(plbm::populations)) == 0);
  });
}

TEST_CASE("particles/under shear, one that moves with the flow feels no force at the plane") {
  for_each_kernel([](const variant& kind, const plbm::particle_options& options) {
    for (const plbm::shear_axes axes : all_shear_axes(kind)) {
      const int flow = static_cast<int>(axes.flow);
      const int normal = static_cast<int>(axes.normal);
      const auto fluid = kind.make({.cells = kind.cells(6, 6, 6), .viscosity = 0.5});
      fluid->set_shear(axes, plbm::steady_shear{.velocity = 0.03, .offset = 0.37});
      fluid->step(120);
      points positions = random_points(6, 3, 3, 1);
      positions.row(normal) << 0.2, 5.9, 0, -0.3, 6.4, -17.9;
      points velocities = points::Zero(3, 6);
      velocities.row(flow) = 0.03 * (positions.row(normal).array() / 6 - 0.5);
      CHECK(fluid->friction_on(positions, velocities, 1, options).cwiseAbs().maxCoeff() <=
            kind.rounding() / 10);
    }
  });
}

TEST_CASE("particles/under shear, a dumbbell across the plane is the same folded and unfolded") {
  for_each_kernel([](const variant& kind, const plbm::particle_options& options) {
    const plbm::shear_state shear{.offset = 2.3125, .velocity = 0.03125};
    const auto couple = [&](double first_boxes, double second_boxes) {
      const auto fluid = random_fluid(kind, awkward_setup(kind, {7, 5, 3}));
      fluid->set_shear({}, shear);
      const Eigen::RowVector2d boxes(first_boxes, second_boxes);
      points positions(3, 2);
      positions << 1.25, 1.75, 4.75, 5.375, 0.25, 0.5;
      positions += Eigen::Vector3d(shear.offset, 5, 0) * boxes;
      const points velocities = Eigen::Vector3d(shear.velocity, 0, 0) * boxes;
      array both(6 + 3 * fluid->bounds().volume());
      both.head(6) = fluid->friction_on(positions, velocities, 1, options).reshaped();
      both.tail(both.size() - 6) = fluid->get(plbm::queued_force);
      return both;
    };
    CHECK(distance(couple(0, -1), couple(0, 0)) <= kind.rounding() / 10);
    CHECK(distance(couple(-1e4, 3), couple(0, 0)) <= kind.rounding());
  });
}

TEST_CASE("particles/none is fine, and a bad one is named and changes nothing") {
  for_each_lattice([](const variant& kind) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    const auto fluid = random_fluid(kind, awkward_setup(kind, {4, 4, 4}));
    const std::size_t bytes = fluid->bytes();
    plbm::couple(*fluid, {}, {});
    fluid->spread(points(3, 0), points(3, 0), {});
    CHECK(fluid->velocity_at(points(3, 0), {}).size() == 0);
    CHECK(fluid->bytes() == bytes);

    const points good = random_points(5, 2, 2, 1);
    points forces = points::Zero(3, 5);
    for (const double bad : {nan, -std::numeric_limits<double>::infinity(), 1e300}) {
      points spoilt = good;
      spoilt(1, 3) = spoilt(0, 4) = bad;
      check_refused([&] { (void)fluid->velocity_at(spoilt, {}); }, {"position of particle 3", "finite"});
      check_refused([&] { fluid->spread(spoilt, good, {}); }, {"position of particle 3"});
      check_refused([&] { fluid->spread(good, spoilt, {}); }, {"force on particle 3"});
      check_refused([&] { plbm::couple(*fluid, {spoilt, good, forces, 1.0}, {}); }, {"position of particle 3"});
      check_refused([&] { plbm::couple(*fluid, {good, spoilt, forces, 1.0}, {}); }, {"force on particle 3"});
    }
    check_refused(
        [&] {
          plbm::couple(*fluid, {good, good, forces, std::vector{1.0, 1.0, -1.0, 1.0, 1.0}}, {});
        },
        {"friction of particle 2"});
    check_refused([&] { plbm::couple(*fluid, {good, good, forces, -1.0}, {}); }, {"friction is -1"});
    check_refused(
        [&] {
          plbm::couple(*fluid, {good, points(3, 4), forces, 1.0}, {});
        },
        {"4 velocities", "5 positions"});
    check_refused([&] { fluid->spread(good, good, {.substeps = 0}); }, {"substeps is 0"});
    check_refused([&] { fluid->spread(good, good, {.units = {.cell_size = -1}}); }, {"cell_size is -1"});
    CHECK(forces.isZero(0));
    CHECK(fluid->get(plbm::queued_force).isZero(0));
    fluid->spread(good.col(0), kind.vector(1e-20, 0, 0), {});
    CHECK(distance(1e20 * fluid->sum(plbm::queued_force), kind.vector(1, 0, 0)) <= kind.rounding());
  });
}

TEST_CASE("particles/each of many walls gets its share, from few particles or from many") {
  const variant kind = variants({.stencil = "d3q19", .collision = "trt"}).at(0);
  for (const int count : {2, 40}) {
    const auto fluid = kind.make({.cells = {4, 4, 4}, .viscosity = 0.1});
    std::vector<plbm::wall> walls;
    plbm::detail::in_flat_order(fluid->bounds(), [&](plbm::cell at) {
      walls.push_back(fluid->add_wall(plbm::sphere{plbm::detail::position_of(at), 0.1}));
    });
    const Eigen::Matrix3Xd forces = by_cell(random_array(3 * count, 0, 1, 2), 3);
    for (int step = 0; step < 3; ++step) {
      fluid->spread(by_cell(random_array(3 * count, 2, 2, step), 3), forces, {});
      fluid->step();
      Eigen::Vector3d total = Eigen::Vector3d::Zero();
      for (const plbm::wall each : walls) total += fluid->force_on(each);
      CHECK(distance(total, forces.rowwise().sum()) < 1e-13);
    }
  }
}

}  // namespace
}  // namespace test
