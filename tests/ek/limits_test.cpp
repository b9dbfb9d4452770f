#include <support/each_electrolyte.hpp>

#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// For 13, 9 and 3 links.
double largest_diffusion(const ion_variant& kind) {
  return kind.links == "d3q27" ? 0.3212 : kind.links == "d3q19" ? 0.2642 : 0.1666;
}

void add_salt(tested_ions& ions, double diffusion, double density) {
  for (const double valency : {1, -1}) {
    ions.add_species({.name = valency > 0 ? "+" : "-", .diffusion = diffusion, .valency = valency},
                     random_array(ions.volume(), density, 1e-3 * density, valency > 0 ? 1 : 2));
  }
}

TEST_CASE("ion limits/diffusion keeps densities positive up to its limit, and is refused beyond") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {3, 3, 3}});
    check_refused([&] { ions->add_species({.name = "fast", .diffusion = largest_diffusion(kind) + 1e-4}); },
                  {"species 'fast'", "links allow at most 0.", "shorter time step"});
    const plbm::species gas =
        ions->add_species({.name = "fast", .diffusion = largest_diffusion(kind)}, array::Unit(27, 0));
    ions->step(1);
    CHECK(ions->density(gas)[0] >= 0);
    CHECK(ions->density(gas)[0] < 1e-3);
  });
}

TEST_CASE("ion limits/charge relaxes up to the limit on the Debye length, which is refused beyond") {
  for_each_electrolyte({.poisson = "iterative_poisson"}, [](const ion_variant& kind) {
    const auto salt = [&](double diffusion, double rate) {
      auto ions = kind.make({.cells = {4, 4, 4}, .kT = 0.5, .permittivity = 4 * diffusion / rate});
      add_salt(*ions, diffusion, 1);
      return ions;
    };
    const auto unstable = salt(0.05, 1.01);
    check_refused([&] { unstable->step(1); },
                  {"Debye length is too short", "at most 1.", "raise the permittivity"});
    CHECK(unstable->steps() == 0);
    for (const double diffusion : {0.05, 0.8 * largest_diffusion(kind)}) {
      const double rate = diffusion > 0.05 && kind.links == "d3q7" ? 0.39 : 0.7;
      const auto ions = salt(diffusion, diffusion > 0.05 ? rate : 0.99);
      const double before = ions->get(plbm::charge_density).norm();
      ions->step(100);
      CHECK(ions->get(plbm::charge_density).norm() < before);
    }
    check_refused([&] { salt(largest_diffusion(kind), 0.9)->step(1); }, {"Debye length", "at most 0."});
  });
}

TEST_CASE("ion limits/a fixed density and a low permittivity count for the Debye length") {
  for_each_medium_solver([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {4, 3, 2}, .kT = 1, .permittivity = 1});
    add_salt(*ions, 0.1, 1);
    ions->step(1);
    const auto source = ions->add_boundary(layer(0, 1, 2), plbm::fixed_density{{1}, 20});
    check_refused([&] { ions->step(1); }, {"Debye length", "at cell (1, "});
    ions->set_boundary(source, plbm::no_flux{});
    ions->set(plbm::permittivity, {{1, 0, 0}, {2, 3, 2}}, array::Constant(6, 0.01));
    ions->step(1);
    ions->set(plbm::permittivity, {{3, 2, 1}, {4, 3, 2}}, flat(0.01));
    check_refused([&] { ions->step(1); }, {"Debye length", "at cell (3, 2, 1)"});
  });
}

TEST_CASE("ion limits/a fluid bears an osmotic pressure up to its limit, which is refused beyond") {
  for_each_electrolyte({.poisson = "no_poisson"}, [](const ion_variant& kind) {
    const auto run = [&](double viscosity, double diffusion, double pressure) {
      const auto fluid = kind.solvent().make({.cells = {8, 6, 4}, .viscosity = viscosity, .density = 2});
      const auto ions = kind.make({.cells = {8, 6, 4}, .kT = pressure});
      const plbm::species gas =
          ions->add_species({.name = "gas", .diffusion = diffusion}, random_array(192, 2, 1e-3, 1));
      plbm::step(*fluid, *ions, 1000);
      const array density = ions->density(gas);
      return density.maxCoeff() - density.minCoeff();
    };
    for (const Eigen::Vector2d& limit : {Eigen::Vector2d(0.02, 0.074), {0.2, 0.5}, {2, 1.0 / 6}}) {
      const double viscosity = limit[0];
      const double most = limit[1];
      INFO("viscosity " << viscosity);
      check_refused([&] { run(viscosity, 0.1, 1.01 * most); }, {"n·kT is too large", "Lower kT"});
      for (const double diffusion : {0.1, 0.3}) CHECK(run(viscosity, diffusion, 0.99 * most) < 1e-3);
    }
  });
}

TEST_CASE("ion limits/a field that would turn densities negative is refused") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {3, 3, 3}, .kT = 0.1, .permittivity = 1e6});
    const plbm::species ion =
        ions->add_species({.name = "ion", .diffusion = 0.1, .valency = -1}, array::Unit(27, 0));
    ions->set_external_field({0, 0.19, 0});
    ions->step(1);
    CHECK(ions->density(ion).minCoeff() >= 0);
    ions->set_external_field({0, kind.scheme.ends_with("central") ? 0.21 : 2, 0});
    check_refused([&] { ions->step(1); },
                  {"field is too strong for species 'ion'",
                   kind.scheme.ends_with("central") ? "scharfetter_gummel" : "shorter time step"});
  });
}

TEST_CASE("ion limits/a solver that does not converge throws with its residual, and nothing has stepped") {
  for_each_medium_solver([](const ion_variant& kind) {
    const auto fluid = kind.solvent().make({.cells = {9, 8, 7}, .viscosity = 0.1, .body_force = {1e-3, 0, 0}});
    const auto ions =
        kind.make({.cells = {9, 8, 7}, .kT = 0.01, .permittivity = 100, .poisson = {.most_iterations = 1}});
    add_salt(*ions, 0.1, 1);
    const array density = ions->density({1});
    const array populations = fluid->get(plbm::populations);
    check_refused<std::runtime_error>(
        [&] { plbm::step(*fluid, *ions, 1); },
        {"not converged", "after 1 iterations its residual is 0.", "most_iterations"});
    CHECK(ions->density({1}) == density);
    CHECK(fluid->get(plbm::populations) == populations);
  });
}

TEST_CASE("ion limits/check names the species and the cell") {
  for_each_electrolyte({.poisson = "no_poisson"}, [](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {4, 3, 2}});
    const plbm::species calm = ions->add_species({.name = "calm", .density = 1});
    const plbm::species wild = ions->add_species({.name = "wild", .density = 1});
    ions->add_boundary(layer(0, 0, 1), plbm::no_flux{});
    ions->check();
    ions->add_reaction({1, {{wild, 1, 2}}}, plbm::cuboid{{2, 1, 1}, {3, 2, 2}});
    ions->step(12);
    check_refused<std::runtime_error>([&] { ions->check(); },
                                      {"by step 12", "species 'wild'", "at cell (", "reaction"});
    ions->add_reaction({2, {{calm, -1, 0}}});
    ions->step(1);
    check_refused<std::runtime_error>([&] { ions->check(); },
                                      {"species 'calm' has density -1 at cell (1, 0, 0)"});
  });
}

TEST_CASE("bad ions/options and species") {
  for_each_electrolyte({.links = "d3q27"}, [](const ion_variant& kind) {
    const auto refused = [&](const ion_setup& options, const plbm::species_options& given,
                             std::initializer_list<std::string_view> fragments) {
      check_refused([&] { kind.make(options)->add_species(given); }, fragments);
    };
    const ion_setup sound{.cells = {2, 2}, .kT = 1, .permittivity = 1};
    refused({}, {"a"}, {"cells is 0 x 1 x 1"});
    refused({.cells = {2, 2}, .kT = -1}, {"a"}, {"kT is -1", "greater than 0"});
    refused({.cells = {2, 2}, .permittivity = no_number}, {"a"}, {"permittivity is nan"});
    refused({.cells = {2, 2}, .external_field = {0, no_number}}, {"a"}, {"component 1 of external_field"});
    refused({.cells = {2, 2}, .permittivity = 1}, {.name = "a", .valency = 1},
            {"kT is 0", "species 'a' is charged"});
    if (kind.solves())
      refused({.cells = {2, 2}, .kT = 1}, {.name = "a", .valency = 1}, {"permittivity is 0", "Poisson"});
    if (kind.poisson == "iterative_poisson") {
      refused({.cells = {2, 2}, .poisson = {.tolerance = 0}}, {"a"}, {"tolerance is 0"});
      refused({.cells = {2, 2}, .poisson = {.most_iterations = 0}}, {"a"}, {"most_iterations is 0"});
    }
    refused(sound, {}, {"no name"});
    refused(sound, {.name = "a", .diffusion = -0.1}, {"diffusion constant of species 'a' is -0.1"});
    refused(sound, {.name = "a", .density = -1}, {"density of species 'a' is -1", "0 or greater"});
    refused(sound, {.name = "a", .valency = no_number}, {"valency of species 'a' is nan"});
    check_refused<std::length_error>([&] { kind.make({.cells = {2000, 2000, 2000}}); }, {"at most 2147483647"});
  });
}

TEST_CASE("bad ions/a refused call changes nothing") {
  for_each_electrolyte({.links = "d3q27"}, [](const ion_variant& kind) {
    const auto start = [&] {
      auto made = kind.make(awkward_ions(kind, {4, 3, 2}));
      add_salt(*made, 0.1, 1);
      made->place_charges(Eigen::Vector3d(1, 2, 3), flat(0.1), {});
      made->add_boundary(layer(0, 3, 4), plbm::surface_charge{0.01});
      return made;
    };
    const auto ions = start();
    const plbm::species cation{1};
    const auto refused = [](const auto& action, std::initializer_list<std::string_view> fragments) {
      check_refused<std::logic_error>(action, fragments);
    };
    const auto refused_condition = [&](const plbm::boundary_condition& condition,
                                       std::initializer_list<std::string_view> fragments) {
      refused([&] { ions->add_boundary(layer(0, 0, 1), condition); }, fragments);
      refused([&] { ions->set_boundary({1}, condition); }, fragments);
    };
    refused([&] { ions->add_species({"+"}); }, {"named '+' already"});
    refused([&] { ions->step(-1); }, {"-1"});
    refused([&] { static_cast<void>(ions->density({3})); }, {"species 3 is unknown"});
    refused([&] { ions->set(plbm::density_of(cation), 2 - 3 * array::Unit(24, 7).array()); },
            {"density", "(1, 0, 1)", "0 or greater"});
    refused([&] { ions->fill(plbm::solvent_velocity, Eigen::Vector3d(0.5, 0.6, 0)); },
            {"at most 1 cell a step"});
    refused([&] { ions->set_external_field({no_number, 0, 0}); }, {"external_field"});
    refused([&] { static_cast<void>(ions->current(plbm::axis::y, 3)); }, {"y = 3", "from 0 to 2"});
    refused([&] { ions->remove_boundary({2}); }, {"boundary 2 does not exist"});
    refused_condition(plbm::fixed_density{cation, -1}, {"fixed density is -1"});
    refused_condition(plbm::fixed_density{{}, 1}, {"species 0 is unknown"});
    refused_condition(plbm::fixed_flux{cation, {0, no_number, 0}}, {"fixed flux is nan"});
    refused_condition(plbm::volume_charge{[](const Eigen::Vector3d& at) { return std::sqrt(1 - at.y()); }},
                      {"volume charge is", "nan"});
    refused([&] { ions->add_reaction({1, {{cation, -1, 1}, {{7}, 1, 0}}}); }, {"species 7 is unknown"});
    refused([&] { ions->add_reaction({-1, {{cation, -1, 1}}}); }, {"rate is -1"});
    refused([&] { ions->add_reaction({1, {}}); }, {"0 reactants"});
    refused(
        [&] {
          ions->add_reaction({1, std::vector<plbm::reactant>(17, {cation})});
        },
        {"17 reactants", "to 16"});
    refused([&] { ions->place_charges(Eigen::Vector3d(no_number, 0, 0), flat(1), {}); }, {"particle 0"});
    refused([&] { ions->place_charges(Eigen::Vector3d::Zero(), flat(no_number), {}); },
            {"particle 0", "charge"});
    refused([&] { ions->place_charges(Eigen::Vector3d::Zero(), array::Ones(2), {}); }, {"charges"});
    if (kind.solves()) refused([&] { ions->fill(plbm::potential, flat(1)); }, {"no_poisson"});
    if (kind.poisson == "iterative_poisson") {
      refused([&] { ions->fill(plbm::permittivity, flat(0)); }, {"permittivity", "greater than 0"});
    } else {
      refused([&] { ions->fill(plbm::permittivity, flat(1)); }, {"iterative_poisson"});
      refused_condition(plbm::electrode{1}, {"an electrode", "iterative_poisson"});
    }

    const auto small = kind.solvent().make({.cells = {4, 3, 1}, .viscosity = 0.1});
    refused([&] { plbm::step(*small, *ions, 1); }, {"4 x 3 x 1", "4 x 3 x 2"});
    const auto fluid = kind.solvent().make({.cells = {4, 3, 2}, .viscosity = 0.1});
    const auto cold = kind.make({.cells = {4, 3, 2}});
    cold->add_species({"gas"});
    refused([&] { plbm::step(*fluid, *cold, 1); }, {"kT is 0", "species 'gas'", "friction"});

    const auto untouched = start();
    untouched->step(2);
    ions->step(2);
    CHECK(ions->density(cation) == untouched->density(cation));
  });
}

TEST_CASE("bad ions/a fluid that is refused leaves them their cells") {
  for_each_electrolyte({.poisson = "no_poisson"}, [](const ion_variant& kind) {
    const auto fluid = kind.solvent().make({.cells = {4, 3, 2}, .viscosity = 0.1});
    fluid->add_wall(layer(0, 0, 1));
    const auto ions = kind.make({.cells = {4, 3, 2}, .kT = 1});
    const plbm::species gas = ions->add_species({.name = "gas", .density = 1});
    check_refused([&] { plbm::step(*fluid, *ions, 1); }, {"n·kT is too large"});
    CHECK(ions->amount(gas) == 24);
    ions->set(plbm::density_of(gas), {{1, 0, 0}, {4, 3, 2}}, array::Constant(18, 0.25));
    plbm::step(*fluid, *ions, 1);
    CHECK(distance(ions->amount(gas), 4.5) <= kind.rounding());
  });
}

}  // namespace
}  // namespace test
