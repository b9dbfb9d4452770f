#include <support/charged_colloids.hpp>
#include <support/warnings.hpp>

#include <cmath>
#include <numbers>
#include <vector>

namespace test {
namespace {

array amounts_in(const tested_ions& ions) {
  return array::NullaryExpr(3, [&](Eigen::Index s) { return ions.amount({static_cast<int>(s) + 1}); });
}

TEST_CASE("bodies/they conserve each species and the charge, also under shear and beside a wall") {
  const warning_trap silence;
  for_each_electrolyte([](const ion_variant& kind) {
    for (const variant& fluid_kind : {kind.solvent(true), kind.planar_solvent()}) {
      charged_colloids run(kind, fluid_kind);
      run.furnish().shear().add_post();
      const array before = amounts_in(*run.advance(0).ions);
      const double charge = run.ions->sum(plbm::charge_density)[0];
      run.advance(20).bodies.set(plbm::position, plbm::body{2}, {11, 8, 2});
      run.advance(20).ions->check();
      CHECK(distance(amounts_in(*run.ions), before) <= kind.rounding());
      CHECK(std::abs(run.ions->sum(plbm::charge_density)[0] - charge) <= before[0] * kind.rounding());
      CHECK(distance(charge, before[0] - 2 * before[1] + 20) <= before[0] * kind.rounding());
    }
  });
}

TEST_CASE("bodies/in a neutral box they conserve the momentum with the ions") {
  const warning_trap silence;
  for_each_electrolyte([](const ion_variant& kind) {
    if (kind.scheme == "scharfetter_gummel" || !kind.solves()) return;  // whose force is not zn∇φ to rounding
    charged_colloids run(kind);
    const Eigen::Vector3d before = run.furnish().momentum();
    CHECK(run.advance(30).bodies.get(plbm::electrokinetic_force).col(0).norm() > 1e-3);
    plbm::step(*run.fluid, run.bodies);  // takes up all that is queued
    CHECK(distance(run.momentum(), before) < drift_of(run.kind));
  });
}

TEST_CASE("bodies/they push the ions out of their cells, and leave them their true volume") {
  const warning_trap silence;
  for_each_electrolyte([](const ion_variant& kind) {
    const auto fluid = kind.solvent().make({.cells = {12, 12, 12}, .viscosity = 0.2});
    const auto ions = kind.make({.cells = fluid->cells()});
    plbm::suspension bodies(*fluid);
    const plbm::body ball = bodies.add({.shape = plbm::sphere{{0.5, 6.5, 3.5}, 3.5}});
    const plbm::species dye =
        ions->add_species({.name = "dye", .diffusion = 0.08, .density = 1, .friction = false});
    plbm::step(*fluid, bodies, *ions, 400);
    const array open = ions->get(plbm::open_fraction);
    CHECK(distance((1 - open.array()).sum(), 4 * std::numbers::pi / 3 * std::pow(3.5, 3)) <= 0.02);
    CHECK(distance(ions->density(dye), open / open.mean()) <= 1e-3);

    bodies.remove(ball);
    plbm::step(*fluid, bodies, *ions, 400);
    CHECK(distance(ions->density(dye), array::Ones(ions->volume())) <= 1e-3);
  });
}

TEST_CASE("bodies/without ions a charge feels the external field, and another body's") {
  for_each_solver([](const ion_variant& kind) {
    const auto fluid = kind.solvent().make({.cells = {32, 32, 32}, .viscosity = 0.2});
    const Eigen::Vector3d field(0, 0, 1e-4);
    const auto ions =
        kind.make({.cells = fluid->cells(), .kT = 1, .permittivity = 50, .external_field = field});
    plbm::suspension bodies(*fluid);
    bodies.add({.shape = plbm::sphere{{10.3, 5.2, 0.1}, 2}, .charge = 3});
    bodies.add({.shape = plbm::sphere{{17.3, 5.2, 0.1}, 2.5}, .charge = -2});
    plbm::step(*fluid, bodies, *ions);
    const Eigen::Matrix3Xd forces = bodies.get(plbm::electrokinetic_force);
    // The background that cancels a charge weakens its field by a share 4πr³/(3V).
    const double coulomb =
        6 / (4 * std::numbers::pi * 50 * 49) * (1 - 4 * std::numbers::pi * 343 / (3 * 32768));
    CHECK(distance(forces(0, 0) / coulomb, 1) <= 0.03);
    CHECK(distance(1e4 * forces.rowwise().sum(), 1e4 * field) <= 1e-3);
  });
}

TEST_CASE("bodies/what ions cannot do beside them is refused, and changes nothing") {
  const ion_variant kind = ion_variants({.poisson = "fft_poisson"}).at(0);
  const auto fluid = kind.solvent().make({.cells = {12, 12, 12}, .viscosity = 0.2});
  plbm::suspension bodies(*fluid);
  bodies.add({.shape = plbm::sphere{{3, 3, 3}, 2}, .charge = 1});
  const auto unscreened = kind.make({.cells = fluid->cells(), .kT = 0.01});
  check_refused([&] { plbm::step(*fluid, bodies, *unscreened); }, {"permittivity", "body is charged"});

  const auto ions = kind.make({.cells = fluid->cells(), .kT = 0.01, .permittivity = 100});
  const plbm::boundary post = ions->add_boundary(plbm::smooth{plbm::sphere{{9, 9, 9}, 2}}, plbm::no_flux{});
  check_refused([&] { plbm::step(*fluid, bodies, *ions); }, {"smooth boundary", "plain shape"});
  ions->remove_boundary(post);
  ions->add_species({.name = "fast", .diffusion = 0.1, .density = 1});
  check_refused([&] { plbm::step(*fluid, bodies, *ions); }, {"'fast'", "free bodies", "0.0833"});
  CHECK(fluid->steps() == 0);
  ions->step();
}

TEST_CASE("bodies/a reaction of any order has the same rate in the cells that a surface cuts") {
  for_each_electrolyte({.links = "d3q27", .poisson = "fft_poisson"}, [](const ion_variant& kind) {
    for (const double order : {0.0, 0.5, 1.0, 2.0, 3.0}) {
      for (const bool is_free : {true, false}) {
        const auto fluid = kind.solvent().make({.cells = {10, 10, 10}, .viscosity = 0.2});
        const auto ions = kind.make({.cells = fluid->cells()});
        plbm::suspension bodies(*fluid);
        const plbm::sphere ball{{5.2, 5, 5}, 2.5};
        if (is_free) bodies.add({.shape = ball});
        if (!is_free) ions->add_boundary(plbm::smooth{ball}, plbm::no_flux{});
        plbm::step(*fluid, bodies, *ions, 0);
        const plbm::species fuel = ions->add_species({.name = "fuel", .density = 2, .friction = false});
        ions->add_reaction({0.01, {{fuel, -1, order}}});
        plbm::step(*fluid, bodies, *ions);
        const array expected = ions->get(plbm::open_fraction) * (2 - 0.01 * std::pow(2, order));
        CHECK(distance(ions->density(fuel), expected) <= kind.rounding());
      }
    }
  });
}

TEST_CASE("bodies/a fast reaction stays positive in what a new body crowds together") {
  const ion_variant kind = ion_variants({.poisson = "fft_poisson"}).at(0);
  const auto fluid = kind.solvent().make({.cells = {11, 11, 11}, .viscosity = 0.2});
  const auto ions = kind.make({.cells = fluid->cells()});
  const plbm::species fuel =
      ions->add_species({.name = "fuel", .diffusion = 0.02, .density = 1, .friction = false});
  const plbm::species ash = ions->add_species({.name = "ash", .diffusion = 0.02, .friction = false});
  ions->add_reaction({0.1, {{fuel, -1, 3}, {ash, 1, 0}}});
  plbm::suspension bodies(*fluid);
  bodies.add({.shape = plbm::sphere{{5.2, 5.1, 5}, 3.5}});
  for (int step = 0; step < 20; ++step) {
    plbm::step(*fluid, bodies, *ions);
    CHECK(ions->density(fuel).minCoeff() >= 0);
  }
  CHECK(distance(ions->amount(fuel) + ions->amount(ash), 11.0 * 11 * 11) <= kind.rounding());
}

}  // namespace
}  // namespace test
