#include <support/catch.hpp>
#include <support/electrolytes.hpp>

#include <polylbm/core/units.hpp>
#include <polylbm/ek/checks/assessment.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace test {
namespace {

namespace dim = plbm::dim;
namespace si = plbm::si;

bool near(double actual, double expected, double tolerance = 1e-13) {
  return std::abs(actual / expected - 1) <= tolerance;
}

TEST_CASE("io/units convert each dimension") {
  const plbm::units scale{.cell_size = 2, .time_step = 3, .density = 5, .charge = 7};
  const double mass = 5 * 8;
  const double force = mass * 2 / 9;
  const std::vector<std::pair<plbm::dimension, double>> expected{{dim::none, 1},
                                                                 {dim::length, 2},
                                                                 {dim::time, 3},
                                                                 {dim::mass, mass},
                                                                 {dim::rate, 1 / 3.0},
                                                                 {dim::velocity, 2 / 3.0},
                                                                 {dim::density, 5},
                                                                 {dim::momentum_density, 10 / 3.0},
                                                                 {dim::viscosity, 4 / 3.0},
                                                                 {dim::dynamic_viscosity, 20 / 3.0},
                                                                 {dim::force, force},
                                                                 {dim::force_density, force / 8},
                                                                 {dim::pressure, force / 4},
                                                                 {dim::energy, 2 * force},
                                                                 {dim::friction, mass / 3},
                                                                 {dim::number_density, 1 / 8.0},
                                                                 {dim::flux, 1 / 12.0},
                                                                 {dim::charge, 7},
                                                                 {dim::surface_charge, 7 / 4.0},
                                                                 {dim::charge_density, 7 / 8.0},
                                                                 {dim::current, 7 / 3.0},
                                                                 {dim::potential, 2 * force / 7},
                                                                 {dim::electric_field, force / 7},
                                                                 {dim::permittivity, 49 / (4 * force)},
                                                                 {dim::reaction_rate(2), 8 / 3.0}};
  for (const auto& [what, unit] : expected) {
    CHECK(near(scale.from_lattice(what, 1), unit));
    CHECK(near(scale.to_lattice(what, unit), 1));
  }
  CHECK(scale.of(plbm::pressure_tensor) == scale.of(dim::pressure));
  CHECK(scale.of(plbm::lasting_force) == scale.of(dim::force_density));
  CHECK(scale.of(plbm::flux_of({1})) == scale.of(dim::flux));
  CHECK(scale.of(plbm::density_of({1})) == scale.of(dim::number_density));
  CHECK(scale.to_lattice(dim::length, {2, 4, 6}) == Eigen::Vector3d(1, 2, 3));
  CHECK(scale.from_lattice(dim::length, Eigen::Matrix3d::Identity()) == 2 * Eigen::Matrix3d::Identity());
}

TEST_CASE("io/a length must be a whole number of cells") {
  const plbm::units scale{.cell_size = 0.3};
  CHECK(scale.cells(2.1) == 7);
  CHECK(scale.cells(0.9, 0.3, 300) == plbm::extents{3, 1, 1000});
  check_refused([&] { (void)scale.cells(2.2); }, {"2.2", "7.33", "whole", "2.1"});
  for (const double length : {0.0, -0.3, 1e30, std::numeric_limits<double>::quiet_NaN()})
    check_refused([&] { (void)scale.cells(length); }, {"from 1 to"});
  check_refused([] { (void)plbm::units{.time_step = -1}.of(dim::velocity); }, {"time_step is -1"});
}

/// A system of units, by how many of its own make a metre, a second, a kilogram and a coulomb.
struct system_of_units {
  double metre, second, kilogram, coulomb;
};

/// Salt water in a charged slit, under a field and a pressure gradient: flow, current, drag and potential in
/// SI.
array slit_in(const system_of_units& system) {
  const auto [m, s, kg, coulomb] = system;
  const double joule = kg * m * m / (s * s);
  const double volt = joule / coulomb;
  const plbm::units scale{1e-9 * m, 5e-11 * s, 1e5 * kg / (m * m * m), si::elementary_charge * coulomb};
  const plbm::extents cells = scale.cells(12e-9 * m, 1e-9 * m, 1e-9 * m);
  const ion_variant kind = ion_variants({.poisson = "fft_poisson"}).at(0);
  const auto fluid = kind.solvent().make(
      {.cells = cells,
       .viscosity = scale.to_lattice(dim::viscosity, 1e-8 * m * m / s),
       .body_force = scale.to_lattice(dim::force_density, {0, 1e13 * joule / std::pow(m, 4), 0})});
  const auto ions = kind.make(
      {.cells = cells,
       .kT = scale.to_lattice(dim::energy, 300 * si::boltzmann * joule),
       .permittivity = scale.to_lattice(dim::permittivity, 80 * si::vacuum_permittivity * coulomb / (volt * m)),
       .external_field = scale.to_lattice(dim::electric_field, {0, 1e6 * volt / m, 0})});
  const plbm::wall plate = fluid->add_wall(layer(0, 0, 2));
  ions->add_boundary(layer(0, 0, 2),
                     plbm::surface_charge{scale.to_lattice(dim::surface_charge, -0.005 * coulomb / (m * m))});
  for (const double valency : {1, -1}) {
    ions->add_species(
        {.name = std::to_string(valency),
         .diffusion = scale.to_lattice(dim::diffusion, 2e-9 * m * m / s),
         .valency = valency,
         .density = scale.to_lattice(dim::number_density, (10 + 5 * valency) * si::avogadro / (m * m * m))});
  }
  plbm::step(*fluid, *ions, 100);
  return Eigen::Vector4d{
      scale.from_lattice(plbm::velocity, fluid->get(plbm::velocity, plbm::cell{6, 0, 0}))[1] / (m / s),
      scale.from_lattice(dim::current, ions->current(plbm::axis::y, 0)) / (coulomb / s),
      scale.from_lattice(dim::force, fluid->force_on(plate)).y() / (joule / m),
      scale.from_lattice(plbm::potential, ions->get(plbm::potential))[2] / volt};
}

TEST_CASE("io/one problem in three systems of units has one answer") {
  const array in_si = slit_in({1, 1, 1, 1});
  const double tolerance = 10 * ion_variants({.poisson = "fft_poisson"}).at(0).rounding();
  CHECK(distance(slit_in({100, 1, 1000, 0.1}).cwiseQuotient(in_si), array::Ones(4)) <= tolerance);
  CHECK(distance(slit_in({1e9, 1e12, 1e3 * si::avogadro, 1 / si::elementary_charge}).cwiseQuotient(in_si),
                 array::Ones(4)) <= tolerance);
}

/// 10 mM potassium chloride at 25 °C.
plbm::physical_setup salt_water(double viscosity) {
  const auto ion = [](const char* name, double valency) {
    return plbm::species_options{name, 2e-9, valency, 10 * si::avogadro};
  };
  return {.viscosity = viscosity,
          .speed = 0.1,
          .kT = 298.15 * si::boltzmann,
          .permittivity = 78.4 * si::vacuum_permittivity,
          .species = {ion("K+", 1), ion("Cl-", -1)}};
}

bool mentions(const plbm::assessment& found, const char* words) {
  return std::ranges::any_of(found.unsafe,
                             [&](const std::string& each) { return each.find(words) != std::string::npos; });
}

TEST_CASE("io/a set-up is assessed, with the longest safe step") {
  const plbm::assessment water = plbm::assess(plbm::units::si(1e-9, 5e-11, 1000), salt_water(1e-6));
  CHECK(near(water.mach_number, 0.005 * std::sqrt(3.0)));
  CHECK(near(water.relaxation_time, 150.5));
  CHECK(near(water.debye_length, 3.04, 1e-3));  // 0.304 nm over the root of the molarity
  CHECK((water.unsafe.size() == 2 && mentions(water, "relaxation time is 150.5") && mentions(water, "n·kT")));
  CHECK(near(water.largest_time_step, 1e-12, 1e-9));

  const auto reduced = [](double cell_size, double time_step) {
    return plbm::assess(plbm::units::si(cell_size, time_step, 2e5), salt_water(5e-9));
  };
  const double longest = reduced(1e-9, 5e-11).largest_time_step;
  CHECK(reduced(1e-9, 5e-11).safe());
  CHECK(reduced(1e-9, longest).safe());
  CHECK(mentions(reduced(1e-9, 1.001 * longest), "K+"));
  CHECK(mentions(reduced(1e-9, 1e-13), "at least 0.53"));
  CHECK(mentions(reduced(2e-9, 5e-11), "Debye length is 1.5"));
  CHECK(mentions(plbm::assess({}, {.viscosity = 0.1, .speed = 0.2}), "Mach number"));
  CHECK(mentions(plbm::assess({}, {.viscosity = 0.1, .kT = 0.01, .thermal = true}), "kT"));
  check_refused([] { plbm::assess({}, {}); }, {"viscosity"});
  check_refused([] { plbm::assess({}, {.viscosity = 1, .species = {{"a", 0.1, 1}}}); }, {"kT", "charged"});
}

TEST_CASE("io/the solvers take the step that is proposed, and no longer one") {
  const plbm::physical_setup given = salt_water(1e-9);
  const auto run = [&](double stretch) {
    plbm::units scale = plbm::units::si(1e-9, 1, 300);
    scale.time_step = stretch * plbm::assess(scale, given).largest_time_step;
    const plbm::physical_setup lattice = plbm::detail::in_lattice_units(scale, given);
    const ion_variant kind = ion_variants({.poisson = "fft_poisson"}).at(0);
    const auto fluid = kind.solvent().make({.cells = {4, 4, 4}, .viscosity = lattice.viscosity});
    const auto ions = kind.make({.cells = {4, 4, 4}, .kT = lattice.kT, .permittivity = lattice.permittivity});
    for (const plbm::species_options& each : lattice.species) ions->add_species(each);
    plbm::step(*fluid, *ions, 1);
  };
  CHECK_NOTHROW(run(0.999));
  check_refused([&] { run(1.01); }, {"kT"});
}

}  // namespace
}  // namespace test
