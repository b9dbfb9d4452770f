#include <support/each_variant.hpp>

#include <memory>
#include <utility>

namespace test {
namespace {

/// The storage changes its meaning with each step, so accessors are tried after even and odd numbers of them.
template <class Body>
void for_each_parity(const Body& body) {
  for_each_lattice([&](const variant& kind) {
    for (const int steps : {0, 1, 2, 3}) {
      INFO(steps << " steps");
      const auto fluid = random_fluid(kind, awkward_setup(kind, {5, 4, 3}));
      fluid->step(steps);
      body(kind, *fluid);
    }
  });
}

Eigen::Matrix3Xd velocity_matrix(const variant& kind) {
  Eigen::Matrix3Xd c(3, kind.directions());
  for (int i = 0; i < kind.directions(); ++i)
    c.col(i) << kind.velocities[i].x, kind.velocities[i].y, kind.velocities[i].z;
  return c;
}

TEST_CASE("quantities/moments follow from the populations and the last force") {
  for_each_parity([](const variant& kind, tested_fluid& fluid) {
    const plbm::cell at{4, 0, kind.dimensions - 2};
    const Eigen::Matrix3Xd c = velocity_matrix(kind);
    const array f = fluid.get(plbm::populations, at);
    const array momentum = c * f + kind.vector(2e-4, -1e-4, 3e-4) / 2;
    CHECK(distance(fluid.get(plbm::density, at)[0], f.sum()) <= 1e-14);
    CHECK(distance(fluid.get(plbm::momentum_density, at), momentum) <= 1e-14);
    CHECK(distance(fluid.get(plbm::velocity, at), momentum / f.sum()) <= 1e-14);
    CHECK(distance(fluid.get(plbm::raw_pressure_tensor, at), flat(c * f.asDiagonal() * c.transpose())) <=
          1e-14);
  });
}

TEST_CASE("quantities/a cell, a box and a sum agree") {
  for_each_parity([](const variant& kind, tested_fluid& fluid) {
    const plbm::box part{{1, 2, 0}, {5, 4, kind.dimensions - 1}};
    for (const any_quantity which :
         {any_quantity(plbm::populations), {plbm::density}, {plbm::pressure_tensor}}) {
      const array first = fluid.get(which, part.lower);
      const Eigen::MatrixXd values = by_cell(fluid.get(which, part), static_cast<int>(first.size()));
      plbm::detail::in_flat_order(part, [&](plbm::cell at) {
        const int index = ((at.x - 1) * 2 + at.y - 2) * part.size().z + at.z;
        CHECK(distance(values.col(index), fluid.get(which, at)) <= 1e-15);
      });
      CHECK(distance(fluid.sum(which, part), values.rowwise().sum()) <= 1e-14);
    }
    CHECK(fluid.get(plbm::velocity, plbm::box{{2, 2, 0}, {2, 4, 1}}).size() == 0);
  });
}

TEST_CASE("quantities/what is set or added reads back, and other cells stay") {
  for_each_parity([](const variant& kind, tested_fluid& fluid) {
    const plbm::box part{{0, 1, 0}, {2, 4, 1}};
    const plbm::box rest{{2, 0, 0}, fluid.bounds().upper};
    const auto check = [&](auto which, const array& values) {
      const array others = fluid.get(plbm::populations, rest);
      const array one = values.head(values.size() / part.volume());
      fluid.set(which, part, values);
      CHECK(distance(fluid.get(which, part), values) <= kind.rounding());
      fluid.add(which, part, values / 2);
      CHECK(distance(fluid.get(which, part), 1.5 * values) <= kind.rounding());
      fluid.set(which, plbm::cell{1, 0, 0}, one);
      fluid.add(which, plbm::cell{1, 0, 0}, -one / 4);
      CHECK(distance(fluid.get(which, plbm::cell{1, 0, 0}), 0.75 * one) <= kind.rounding());
      CHECK(distance(fluid.get(plbm::populations, rest), others) == 0);
      fluid.fill(which, one);
      fluid.add(which, one / 8);
      CHECK(distance(fluid.get(which), (1.125 * one).replicate(fluid.bounds().volume(), 1)) <= kind.rounding());
    };
    const array vectors = kind.random_vectors(part.volume(), 0.02, 7);
    fluid.set(plbm::populations, part, kind.random_populations(part.volume(), 0.9, 8));
    check(plbm::populations, kind.keeps_moments() ? fluid.get(plbm::populations, part)  // the regularised ones
                                                  : kind.random_populations(part.volume(), 0.9, 9));
    check(plbm::density, random_array(part.volume(), 1, 0.2, 9));
    check(plbm::velocity, vectors);
    check(plbm::momentum_density, vectors);
    check(plbm::lasting_force, vectors);
    check(plbm::queued_force, vectors);
    check(plbm::applied_force, vectors);
  });
}

TEST_CASE("quantities/no setter leaves another quantity stale") {
  for_each_parity([](const variant& kind, tested_fluid& fluid) {
    const plbm::cell at{3, 1, 0};
    const Eigen::Vector3d u = kind.vector(0.01, 0.02, 0.03);
    const Eigen::Vector3d force = kind.vector(0.02, -0.04, 0.06);
    const double density = fluid.get(plbm::density, at)[0];
    fluid.set(plbm::applied_force, at, force);
    fluid.set(plbm::velocity, at, u);
    CHECK(distance(fluid.get(plbm::momentum_density, at), density * u) <= kind.rounding());

    fluid.set(plbm::density, at, flat(2.0));
    const Eigen::Vector3d after = u - force / (2 * density) + force / 4;
    CHECK(distance(fluid.get(plbm::velocity, at), after) <= kind.rounding());

    fluid.set(plbm::applied_force, at, Eigen::Vector3d::Zero());
    CHECK(distance(fluid.get(plbm::velocity, at), after - force / 4) <= kind.rounding());
  });
}

TEST_CASE("quantities/the pressure of a uniform flow is that of an ideal gas") {
  for_each_variant([](const variant& kind) {
    const auto fluid = kind.make({.cells = {2, 1, 1}, .viscosity = 0.1, .density = 0.8});
    const Eigen::Vector3d u = kind.vector(0.05, -0.04, 0.03);
    fluid->fill(plbm::velocity, u);
    const Eigen::Matrix3d expected =
        0.8 * (Eigen::Matrix3d(kind.vector(1, 1, 1).asDiagonal()) / 3 + u * u.transpose());
    CHECK(distance(fluid->get(plbm::pressure_tensor, plbm::cell{}), flat(expected)) <= kind.rounding());
  });
}

TEST_CASE("quantities/the pressure is the mean of the raw one before and after the collision") {
  for_each_variant([](const variant& kind) {
    const auto fluid = random_fluid(kind, awkward_setup(kind, {1, 1, 1}));  // streaming changes nothing here
    const array pressure = fluid->sum(plbm::pressure_tensor);
    const array before = fluid->sum(plbm::raw_pressure_tensor);
    fluid->step(1);
    CHECK(distance(pressure, (before + fluid->sum(plbm::raw_pressure_tensor)) / 2) <= kind.rounding());
  });
}

TEST_CASE("quantities/a profile is the mean of each plane's fluid") {
  for_each_parity([](const variant& kind, tested_fluid& fluid) {
    const Eigen::Vector3d wall_speed = kind.vector(0.01, 0, 0.02);
    fluid.add_wall(plbm::plane{.point = {0, 1, 0}, .normal = {0, 1, 0}}, wall_speed);
    for (const plbm::axis direction : {plbm::axis::x, plbm::axis::y, plbm::axis::z}) {
      const int a = static_cast<int>(direction);
      const Eigen::MatrixXd means = plbm::profile(fluid, plbm::velocity, direction);
      REQUIRE(means.rows() == fluid.bounds().size()[a]);
      for (int index = 0; index < means.rows(); ++index) {
        plbm::box slice = fluid.bounds();
        slice.upper[a] = (slice.lower[a] = index) + 1;
        const double open = static_cast<double>(slice.volume()) - fluid.sum(plbm::is_wall, slice)[0];
        const array expected = open > 0 ? array(fluid.sum(plbm::velocity, slice) / open) : array(wall_speed);
        CHECK(distance(means.row(index).transpose(), expected) <= 1e-15);
      }
    }
  });
}

}  // namespace
}  // namespace test
