#include <support/charged_colloids.hpp>
#include <support/warnings.hpp>

#include <memory>

namespace test {
namespace {

/// A plug flow along an axis, from an inflow in the first layer of 16 to an outlet in the last.
std::unique_ptr<tested_fluid> plug_flow(const ion_variant& kind, int a, const plbm::opening_condition& outlet) {
  const plbm::cell sides = plbm::detail::replaced({3, 2, 2}, a, 16);
  auto fluid = kind.solvent().make({.cells = {sides.x, sides.y, sides.z}, .viscosity = 0.2});
  const Eigen::Vector3d velocity = 0.05 * Eigen::Vector3d::Unit(a);
  fluid->add_opening(layer(a, 0, 1), plbm::inflow{velocity});
  fluid->add_opening(layer(a, 15, 16), outlet);
  fluid->fill(plbm::velocity, velocity);
  return fluid;
}

TEST_CASE("ions/a species enters at its fixed density or is flushed out, and leaves by any outlet") {
  const warning_trap silence;
  int turn = 0;
  for_each_electrolyte([&](const ion_variant& kind) {
    const int a = ++turn % 3;
    const auto fluid =
        plug_flow(kind, a, turn % 2 == 0 ? plbm::opening_condition(plbm::outflow{}) : plbm::fixed_pressure{});
    const auto ions = kind.make({.cells = fluid->cells()});
    const plbm::species fed = ions->add_species({.name = "fed", .diffusion = 0.02, .friction = false});
    const plbm::species flushed =
        ions->add_species({.name = "flushed", .diffusion = 0.02, .density = 1, .friction = false});
    const plbm::species kept =
        ions->add_species({.name = "kept", .diffusion = 0.02, .density = 1, .friction = false});
    ions->add_boundary(layer(a, 0, 1), plbm::fixed_density{fed, 0.7});
    for (const int end : {0, 15}) ions->add_boundary(layer(a, end, end + 1), plbm::no_flux{kept});
    const double before = ions->amount(kept);
    plbm::step(*fluid, *ions, 1200);
    CHECK(distance(ions->density(fed), array::Constant(ions->volume(), 0.7)) <= 1e-5);
    CHECK(ions->density(flushed).cwiseAbs().maxCoeff() <= 1e-5);
    CHECK(distance(ions->amount(kept), before) <= kind.rounding());
  });
}

TEST_CASE("ions/an inlet does not feel the outlet that lies behind the periodic face") {
  const warning_trap silence;
  int turn = 0;
  for_each_electrolyte([&](const ion_variant& kind) {
    const int a = ++turn % 3;
    const auto first_layer = [&](double at_outlet) {
      const auto fluid = plug_flow(kind, a, plbm::outflow{});
      const auto ions = kind.make({.cells = fluid->cells()});
      const plbm::species dye =
          ions->add_species({.name = "dye", .diffusion = 0.01, .density = 1.1, .friction = false});
      ions->add_boundary(layer(a, 0, 1), plbm::fixed_density{dye, 1});
      ions->add_boundary(layer(a, 15, 16), plbm::fixed_density{dye, at_outlet});
      plbm::step(*fluid, *ions, 5);
      const plbm::cell first = plbm::detail::replaced({}, a, 1);
      return ions->sum(plbm::density_of(dye), plbm::box{first, first + plbm::cell{1, 1, 1}})[0];
    };
    CHECK(first_layer(0) == first_layer(2));
  });
}

TEST_CASE("ions/a current between open ends follows Ohm's law, and adds what the flow carries") {
  const warning_trap silence;
  for_each_medium_solver([&](const ion_variant& kind) {
    for (const bool has_electrodes : {false, true}) {
      constexpr double field = 2e-4;
      const auto fluid = plug_flow(kind, 1, plbm::outflow{});
      const auto ions = kind.make({.cells = fluid->cells(),
                                   .kT = 0.01,
                                   .permittivity = 400,
                                   .external_field = {0, has_electrodes ? 0 : field, 0}});
      for (const double valency : {1, -1}) {
        const plbm::species ion =
            ions->add_species({.name = valency > 0 ? "+" : "-", .diffusion = 0.1, .valency = valency});
        ions->add_boundary(layer(1, 0, 1), plbm::fixed_density{ion, 1});
      }
      if (has_electrodes) {
        const plbm::boundary near = ions->add_boundary(layer(1, 0, 1), plbm::electrode{0});
        const plbm::boundary far = ions->add_boundary(layer(1, 15, 16), plbm::electrode{field});
        plbm::step(*fluid, *ions, 500);
        const array before = ions->density({1});
        ions->set_boundary(far, plbm::electrode{0});
        ions->set_boundary(near, plbm::electrode{15 * field});
        CHECK(ions->density({1}) == before);
      }
      plbm::step(*fluid, *ions, 1500);
      const double ohmic = 6 * 2 * 0.1 * field / 0.01;
      CHECK(distance(ions->current(plbm::axis::y, 8) / ohmic, 1) <= (has_electrodes ? 0.05 : 1e-3));
      for (const int plane : {1, 15})
        CHECK(distance(ions->current(plbm::axis::y, plane) / ions->current(plbm::axis::y, 8), 1) <= 1e-3);
      CHECK(distance(ions->density({1}), array::Ones(ions->volume())) <= 0.02);
    }
  });
}

TEST_CASE("ions/charges between open ends need electrodes, and then rest or carry one streaming current") {
  const ion_variant kind = ion_variants({.links = "d3q27", .poisson = "iterative_poisson"}).at(0);
  for (const bool has_electrodes : {false, true}) {
    warning_trap warnings;
    const auto fluid = kind.solvent().make({.cells = {22, 6, 1}, .viscosity = 0.3});
    // The ends are five Debye lengths away, so the electrodes take under 1 % of the wall's charge.
    const auto ions = kind.make({.cells = fluid->cells(), .kT = 0.01, .permittivity = 5});
    const plbm::cuboid wall{{9, 0, 0}, {13, 2, 1}};
    fluid->add_wall(wall);
    ions->add_boundary(wall, plbm::surface_charge{.total = -0.1});
    const plbm::opening in = fluid->add_opening(layer(0, 0, 1), plbm::fixed_pressure{});
    fluid->add_opening(layer(0, 21, 22), plbm::fixed_pressure{});
    for (const double valency : {1, -1}) {
      const plbm::species ion = ions->add_species(
          {.name = valency > 0 ? "+" : "-", .diffusion = 0.15, .valency = valency, .density = 0.01});
      for (const int end : {0, 21}) ions->add_boundary(layer(0, end, end + 1), plbm::fixed_density{ion, 0.01});
    }
    if (!has_electrodes) {
      plbm::step(*fluid, *ions, 2);
      warnings.check({"open ends", "electrode"});
      continue;
    }
    for (const int end : {0, 21}) ions->add_boundary(layer(0, end, end + 1), plbm::electrode{0});
    plbm::step(*fluid, *ions, 1500);
    const double at_rest = ions->current(plbm::axis::x, 1);
    CHECK(std::abs(ions->sum(plbm::charge_density)[0]) < 0.02 * 0.1);
    fluid->set_opening(in, plbm::fixed_pressure{1.001});
    plbm::step(*fluid, *ions, 1500);
    const double streaming = ions->current(plbm::axis::x, 11);
    CHECK(std::abs(at_rest) < 1e-3 * streaming);
    for (const int plane : {1, 21}) CHECK(distance(ions->current(plbm::axis::x, plane) / streaming, 1) < 1e-3);
    warnings.check({});
  }
}

TEST_CASE("ions/a charged wall that reaches an outlet gets a warning, unless the ends are reservoirs") {
  const ion_variant kind = ion_variants({.links = "d3q27", .poisson = "iterative_poisson"}).at(0);
  for (const int length : {9, 15}) {
    for (const bool has_reservoirs : {false, true}) {
      warning_trap warnings;
      const auto fluid = kind.solvent().make({.cells = {16, 6, 1}, .viscosity = 0.3});
      const auto ions = kind.make({.cells = fluid->cells(), .kT = 0.01, .permittivity = 5});
      const plbm::species ion = ions->add_species({.name = "+", .diffusion = 0.1, .valency = 1});
      for (const int end : {0, 15}) {
        fluid->add_opening(layer(0, end, end + 1), plbm::fixed_pressure{});
        ions->add_boundary(layer(0, end, end + 1), plbm::electrode{0});
        if (has_reservoirs) ions->add_boundary(layer(0, end, end + 1), plbm::fixed_density{ion, 0.01});
      }
      const plbm::cuboid wall{{6, 0, 0}, {1.0 * length, 2, 1}};
      fluid->add_wall(wall);
      ions->add_boundary(wall, plbm::surface_charge{.total = -0.1});
      plbm::step(*fluid, *ions);
      length == 15 && !has_reservoirs ? warnings.check({"outlet", "Debye"}) : warnings.check({});
    }
  }
}

TEST_CASE("ions/between open ends a species changes by what crosses them") {
  const warning_trap silence;
  for_each_electrolyte([](const ion_variant& kind) {
    salt_channel run(kind);
    run.furnish().advance(6);
    const plbm::box inside{{1, 0, 0}, {12, 11, 9}};
    const auto charge = [&] { return run.ions->sum(plbm::charge_density, inside)[0]; };
    const double before = charge();
    const double gained = run.ions->current(plbm::axis::x, 1) - run.ions->current(plbm::axis::x, 12);
    run.ions->step();
    CHECK(std::abs(charge() - before - gained) <= 10 * kind.rounding());
    CHECK(std::abs(gained) > 1e-3);
  });
}

}  // namespace
}  // namespace test
