#include <support/charged_colloids.hpp>
#include <support/warnings.hpp>

#include <cmath>
#include <numbers>

namespace test {
namespace {

TEST_CASE("ions/a smooth solid takes its true volume, and the ions of that") {
  for_each_electrolyte({.poisson = "fft_poisson"}, [](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {14, 13, 12}, .kT = 1, .permittivity = 100});
    const plbm::species early = ions->add_species({.name = "early", .diffusion = 0.08, .density = 2});
    const plbm::smooth ball{plbm::sphere{{0.3, 6.1, 11.8}, 4.2}};
    const plbm::boundary solid = ions->add_boundary(ball, plbm::volume_charge{0.5});
    const array open = ions->get(plbm::open_fraction);
    const plbm::species late = ions->add_species({.name = "late", .diffusion = 0.08, .density = 2});
    const double volume = 4 * std::numbers::pi / 3 * std::pow(4.2, 3);
    CHECK(distance((1 - open.array()).sum(), volume) <= 1e-3);
    CHECK(distance(ions->charge_on(solid), 0.5 * volume) <= 1e-3);
    ions->step(5);
    for (const plbm::species each : {early, late})
      CHECK(distance(ions->density(each), 2 * open) <= kind.rounding());

    ions->set_boundary(solid, plbm::surface_charge{.total = 7});
    CHECK(distance(ions->sum(plbm::charge_density)[0], 7) <= kind.rounding());
    CHECK(distance(ions->get(plbm::open_fraction), open) == 0);
    check_refused([&] { ions->set_boundary(solid, plbm::no_flux{early}); }, {"smooth solid", "remove it"});
    ions->remove_boundary(solid);
    CHECK(ions->density(ions->add_species({.name = "last", .density = 2})).minCoeff() == 2);
    CHECK(ions->get(plbm::open_fraction).minCoeff() == 1);
    CHECK(distance(ions->density(early), 2 * open) <= kind.rounding());
  });
}

TEST_CASE("ions/a smooth plate has its charge on the side that is wet, wherever it lies in its cell") {
  const ion_variant kind = ion_variants({.poisson = "fft_poisson"}).at(0);
  for (const double height : {1.0, 1.25, 1.5, 1.875}) {
    const auto ions = kind.make({.cells = {3, 12, 2}, .kT = 1, .permittivity = 100});
    const auto floor =
        ions->add_boundary(plbm::smooth{plbm::plane{{0, height, 0}, {0, 1, 0}}}, plbm::surface_charge{0.5});
    ions->add_boundary(plbm::plane{{0, 11, 0}, {0, -1, 0}}, plbm::no_flux{});
    CHECK(distance(ions->charge_on(floor), 3) <= kind.rounding());
  }
}

TEST_CASE("ions/fitted links do not jump a thin, slanted wall") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {8, 8, 3}, .fitted_walls = true});
    const auto band = [](const Eigen::Vector3d& at) { return static_cast<int>(at.x() + at.y()) % 8; };
    ions->add_boundary([&](const Eigen::Vector3d& at) { return band(at) % 4 == 0; }, plbm::no_flux{});
    const array inside =
        sampled(ions->bounds(), [&](const Eigen::Vector3d& at) { return band(at) < 4 ? 1.0 : 0.0; });
    const plbm::species dye = ions->add_species({.name = "dye", .diffusion = 0.16},
                                                inside.cwiseProduct(random_array(ions->volume(), 1, 1, 1)));
    ions->step(20);
    CHECK(ions->density(dye).dot((1 - inside.array()).matrix()) == 0);
    CHECK(ions->density(dye).minCoeff() >= 0);
  });
}

TEST_CASE("ions/the three forces on a smooth solid balance the field's on the net charge") {
  for_each_electrolyte({.links = "d3q7"}, [](const ion_variant& kind) {
    const plbm::extents cells{12, 11, 10};
    const auto fluid = kind.solvent().make({.cells = cells, .viscosity = 0.2});
    const Eigen::Vector3d field(2e-3, -1e-3, 0);
    const auto ions = kind.make(
        {.cells = cells, .kT = 0.02, .permittivity = 300, .external_field = field, .poisson = kind.exact()});
    const plbm::smooth ball{plbm::sphere{{1.2, 5.3, 4.6}, 3.1}};
    fluid->add_wall(ball);
    const auto surface = ions->add_boundary(ball, plbm::surface_charge{0.2});
    ions->add_species({.name = "ion", .diffusion = 0.08, .valency = -1, .density = 0.03});
    plbm::step(*fluid, *ions, 30);
    const array on_solid = ions->force_on(surface) + ions->osmotic_force_on(surface);
    plbm::step(*fluid, *ions);
    CHECK(distance(on_solid + fluid->sum(plbm::queued_force), ions->sum(plbm::charge_density)[0] * field) <=
          kind.rounding());
  });
}

TEST_CASE("ions/fitted walls and smooth solids have a lower limit on D") {
  const ion_variant kind = ion_variants({.links = "d3q27"}).at(0);
  const auto fitted = kind.make({.cells = {6, 6, 6}, .fitted_walls = true});
  fitted->add_species({.name = "fast", .diffusion = 0.2});
  check_refused([&] { fitted->step(); }, {"'fast'", "fitted walls", "0.1666"});
  const auto cut = kind.make({.cells = {6, 6, 6}});
  cut->add_species({.name = "fast", .diffusion = 0.1});
  cut->add_boundary(plbm::smooth{plbm::sphere{{3, 3, 3}, 2}}, plbm::no_flux{});
  check_refused([&] { cut->step(); }, {"'fast'", "smooth boundaries", "0.0833"});
}

}  // namespace
}  // namespace test
