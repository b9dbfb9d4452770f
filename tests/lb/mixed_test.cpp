#include <support/each_variant.hpp>

#include <cmath>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace test {
namespace {

variant warm(std::string_view precision) {
  return variants({.stencil = "d3q19", .precision = precision, .collision = "mrt", .thermal = true}).at(0);
}

variant in_float(const variant& kind) {
  return variants({kind.stencil, "float", kind.collision, kind.thermal, kind.backend, kind.storage}).at(0);
}

TEST_CASE("mixed/walls, noise, shear and particles agree with float") {
  for_each_mixed_variant([](const variant& kind) {
    const std::vector<array> expected = busy_run(in_float(kind));
    const std::vector<array> found = busy_run(kind);
    for (std::size_t k = 0; k < found.size(); ++k) {
      INFO("result " << k);
      CHECK(distance(found[k], expected[k]) <= kind.rounding());
    }
  });
}

TEST_CASE("mixed/every cell is swept once, whatever the length of a row") {
  for_each_mixed_variant([](const variant& kind) {
    for (const int length : {1, 2, 3, 16, 31, 32, 65, 144}) {
      INFO(length);
      const auto run = [&](const variant& each) {
        const auto fluid = random_fluid(each, awkward_setup(each, {length, 7, 3}));
        fluid->set(plbm::queued_force, each.random_vectors(fluid->bounds().volume(), 1e-2, 6));
        fluid->step(3);
        return fluid->get(plbm::populations);
      };
      CHECK(distance(run(kind), run(in_float(kind))) <= kind.rounding());
    }
  });
}

TEST_CASE("mixed/a force far below the last digit adds up") {
  for_each_mixed_variant([](const variant& kind) {
    constexpr int steps = 400;
    constexpr double speed = 0.01;
    const double force = kind.spacing() * speed / 20;
    const auto fluid = kind.make({.cells = {16, 8, 8}, .viscosity = 0.1, .body_force = {force, 0, 0}});
    fluid->fill(plbm::velocity, Eigen::Vector3d(speed, 0, 0));
    const array mass = fluid->sum(plbm::density);
    const array before = fluid->sum(plbm::momentum_density);
    fluid->step(steps);
    // Each of the ten populations along x is below speed/6, and rounds with a deviation of half a digit at
    // most.
    const double updates = steps * 1024.0;
    const double standard_error = kind.spacing() * speed / 12 * std::sqrt(10 * updates);
    CHECK(std::abs((fluid->sum(plbm::momentum_density) - before)[0] - force * updates) < 5 * standard_error);
    CHECK(5 * standard_error < 0.05 * force * updates);
    CHECK(std::abs((fluid->sum(plbm::density) - mass)[0]) < 5 * standard_error);
    CHECK_NOTHROW(fluid->check());
  });
}

TEST_CASE("mixed/a fluid at rest stays exactly so") {
  for_each_mixed_variant([](const variant& kind) {
    const auto fluid = kind.make({.cells = {5, 4, 3}, .viscosity = 0.1, .density = 1.3});
    fluid->step(20);
    CHECK(fluid->get(plbm::velocity).isZero(0));
  });
}

TEST_CASE("mixed/16 bits refuse what they cannot hold") {
  const variant kind = warm("float16_float");
  const setup fine{.cells = {4, 6, 4}, .viscosity = 0.1};
  const auto refused = [&](const auto& change, const char* name) {
    setup options = fine;
    change(options);
    check_refused([&] { kind.make(options); }, {name, "precision"});
    CHECK_NOTHROW(warm("float").make(options));
  };
  refused([](setup& given) { given.density = 40; }, "density");
  refused([](setup& given) { given.density = 1e-4; }, "density");
  refused([](setup& given) { given.body_force = {0, 1e-11, 0}; }, "body_force");
  refused([](setup& given) { given.kT = 1e-17; }, "kT");
  check_refused<std::length_error>(
      [&] {
        kind.make({.cells = {2000, 2000, 1000}, .viscosity = 0.1});
      },
      {"16-bit"});

  const auto fluid = random_fluid(kind, fine);
  const array before = fluid->get(plbm::populations);
  const plbm::cuboid block{{1, 2, 1}, {2, 3, 2}};
  const auto creeping = [](const Eigen::Vector3d& at) { return plbm::vector3{1e-10 * at.y(), 0}; };
  check_refused([&] { fluid->set_body_force({1e-11, 0, 0}); }, {"body_force", "precision"});
  check_refused([&] { fluid->set_kT(1e-17); }, {"kT", "precision"});
  check_refused([&] { fluid->add_wall(block, plbm::vector3{1e-9, 0, 0}); }, {"wall", "precision"});
  check_refused([&] { fluid->add_wall(block, creeping); }, {"wall", "precision"});
  check_refused([&] { fluid->set_shear({}, plbm::steady_shear{1e-9}); }, {"shear", "precision"});
  check_refused([&] { fluid->set_shear({}, plbm::oscillating_shear{1e-8, 100}); }, {"shear", "precision"});
  check_refused([&] { fluid->fill(plbm::density, flat(30.0)); }, {"density", "precision"});
  check_refused([&] { fluid->set(plbm::velocity, plbm::cell{}, Eigen::Vector3d(20, 0, 0)); },
                {"velocity", "precision"});
  CHECK(fluid->get(plbm::populations) == before);
}

TEST_CASE("mixed/moments in 16 bits have less room, and are heated sooner") {
  for_each_mixed_variant([](const variant& kind) {
    if (kind.precision != "float16_float") return;
    const auto dense = [&] { kind.make({.cells = {4, 4, 4}, .viscosity = 0.1, .density = 9}); };
    const auto cold = [&] {
      const auto fluid = kind.make({.cells = {4, 4, 4}, .viscosity = 0.1, .kT = 1e-10});
      fluid->fill(plbm::velocity, Eigen::Vector3d(0.01, 0, 0));
      fluid->check();
    };
    if (kind.keeps_moments()) {
      check_refused(dense, {"density is 9", "moments"});
      check_refused<std::runtime_error>(cold, {"kT of 1e-10"});
    } else {
      CHECK_NOTHROW((dense(), cold()));
    }
  });
}

TEST_CASE("mixed/a check reports a temperature or a force that the flow's rounding spoils") {
  const auto drifting = [](std::string_view precision, double kT, double force) {
    auto fluid =
        warm(precision).make({.cells = {4, 4, 4}, .viscosity = 0.1, .body_force = {force, 0, 0}, .kT = kT});
    fluid->check();
    fluid->fill(plbm::velocity, Eigen::Vector3d(0.01, 0, 0));
    fluid->check();
  };
  check_refused<std::runtime_error>([&] { drifting("float16_float", 1e-12, 0); }, {"kT of 1e-12", "precision"});
  check_refused<std::runtime_error>([&] { drifting("float", 0, 1e-10); }, {"force of 1e-10", "precision"});
  CHECK_NOTHROW(drifting("float16_float", 1e-10, 0));
  CHECK_NOTHROW(drifting("float", 1e-12, 0));
  CHECK_NOTHROW(drifting("float", 0, 1e-9));
}

TEST_CASE("mixed/a force that passes the check is felt, in either storage") {
  for_each_lattice([](const variant& kind) {
    constexpr int steps = 50;
    constexpr double speed = 0.01;
    const auto gain = [&](double digits) {
      const double force = digits * kind.spacing() * speed;
      const auto fluid =
          kind.make({.cells = kind.cells(4, 4, 4), .viscosity = 0.1, .body_force = {force, 0, 0}});
      fluid->fill(plbm::velocity, Eigen::Vector3d(speed, 0, 0));
      const double before = fluid->get(plbm::momentum_density)[0];
      fluid->step(steps);
      fluid->check();
      return (fluid->get(plbm::momentum_density)[0] - before) / (steps * force);
    };
    const double least = kind.keeps_moments() ? 2 : 0.25;
    check_refused<std::runtime_error>([&] { gain(0.9 * least); }, {"swallows a force"});
    for (const double margin : {1.1, 2.0, 5.0, 50.0}) CHECK(std::abs(gain(margin * least) - 1) < 1 / margin);
  });
}

}  // namespace
}  // namespace test
