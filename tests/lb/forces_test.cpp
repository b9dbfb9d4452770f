#include <support/each_variant.hpp>
#include <support/plain_fluid.hpp>

namespace test {
namespace {

TEST_CASE("forces/a new fluid is at rest, and k steps give k times the force") {
  for_each_variant([](const variant& kind) {
    const setup options = awkward_setup(kind, {3, 2, 2});
    const auto fluid = kind.make(options);
    const array force = plbm::detail::to_result(options.body_force);
    for (int k = 0; k < 4; ++k, fluid->step(1)) {
      CHECK(distance(fluid->get(plbm::momentum_density, plbm::cell{2, 1, 0}), k * force) <=
            1e-3 * kind.rounding());
      CHECK(distance(fluid->get(plbm::density, plbm::cell{2, 1, 0})[0], options.density) <=
            1e-2 * kind.rounding());
    }
  });
}

TEST_CASE("forces/the queued one acts once, the lasting one stays, and the applied one is their sum") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = kind.make(awkward_setup(kind, {19, 3, 2}));
    const std::int64_t volume = fluid->bounds().volume();
    const array body = kind.vector(2e-4, -1e-4, 3e-4).replicate(volume, 1);
    const array lasting = kind.random_vectors(volume, 1e-3, 1);
    const array queued = kind.random_vectors(volume, 1e-3, 2);
    const auto check = [&](any_quantity which, const array& expected) {
      CHECK(distance(fluid->get(which), expected) <= 1e-3 * kind.rounding());
    };
    const auto check_step = [&](const array& force) {
      const array before = fluid->sum(plbm::momentum_density) - fluid->sum(plbm::applied_force) / 2;
      fluid->step(1);
      check(plbm::applied_force, force);
      check(plbm::queued_force, 0 * force);
      CHECK(distance(fluid->sum(plbm::momentum_density), before + 1.5 * by_cell(force, 3).rowwise().sum()) <=
            kind.rounding());
    };

    check(plbm::lasting_force, 0 * body);
    fluid->set(plbm::queued_force, queued);
    check(plbm::applied_force, body);
    check_step(body + queued);
    check_step(body);
    fluid->set(plbm::lasting_force, lasting);
    fluid->set(plbm::queued_force, queued);
    check(plbm::applied_force, body);
    check_step(body + lasting + queued);
    fluid->set(plbm::applied_force, queued);
    check_step(body + lasting);
    check(plbm::lasting_force, lasting);
  });
}

TEST_CASE("forces/viscosity and body force change between steps") {
  for_each_variant([](const variant& kind) {
    setup options = awkward_setup(kind, {4, 3, 2});
    const auto fluid = random_fluid(kind, options);
    fluid->step(1);
    const array velocity = fluid->get(plbm::velocity);
    fluid->set_viscosity(options.viscosity = 0.4);
    fluid->set_body_force(options.body_force = kind.vector(-1e-3, 2e-3, 1e-3));
    CHECK(distance(fluid->get(plbm::velocity), velocity) == 0);

    plain_fluid oracle(kind, options, fluid->get(plbm::populations));
    fluid->step(1);
    oracle.step();
    CHECK(distance(fluid->get(plbm::populations), oracle.populations()) <= kind.rounding());
    CHECK(distance(fluid->get(plbm::applied_force), oracle.force.reshaped()) <= 1e-15);
  });
}

TEST_CASE("forces/a fluid holds only what it uses") {
  for_each_lattice([](const variant& kind) {
    const auto fluid = kind.make(awkward_setup(kind, {64, kind.dimensions == 3 ? 32 : 1024, 32}));
    const auto values_per_cell = [&] {
      return static_cast<double>(fluid->bytes()) / static_cast<double>(fluid->bounds().volume()) /
             (kind.single() ? 4 : 8);
    };
    const int moments = (kind.dimensions + 1) * (kind.dimensions + 2) / 2;
    const int held = kind.keeps_moments() && kind.backend == "gpu" ? 2 * moments : kind.directions();
    fluid->step(1);
    CHECK(fluid->sum(plbm::queued_force).isZero(0));
    CHECK(values_per_cell() < held + 0.1);
    fluid->remove_wall(fluid->add_wall(plbm::sphere{.radius = 3}));
    CHECK(values_per_cell() < held + 0.1);
    fluid->add(plbm::queued_force, kind.vector(1e-5, 0, 0));
    CHECK(values_per_cell() < held + 6.1);
  });
}

}  // namespace
}  // namespace test
