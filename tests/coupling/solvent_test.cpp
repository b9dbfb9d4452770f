#include <support/each_electrolyte.hpp>
#include <support/each_variant.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace test {
namespace {

TEST_CASE("ions in a fluid/uniform species push with their charge times the field, in any order") {
  for_each_electrolyte([](const ion_variant& kind) {
    const std::array<plbm::species_options, 4> given{
        {{.name = "a", .diffusion = 0.1, .valency = 1, .density = 0.7},
         {.name = "b", .diffusion = 0, .valency = -2, .density = 0.2},
         {.name = "c", .diffusion = 0.01, .valency = 3, .density = 0.4, .advection = false, .noise = true},
         {.name = "d", .diffusion = 0.1, .valency = 1, .density = 0.9, .friction = false}}};
    const ion_setup options = awkward_ions(kind, {3, 2, 4});
    const Eigen::Vector3d field = plbm::detail::to_result(options.external_field);
    std::array order{0, 1, 2, 3};
    for (bool more = true; more; more = std::ranges::next_permutation(order).found) {
      const auto fluid = kind.solvent().make({.cells = options.cells, .viscosity = 0.1});
      const auto ions = kind.make(options);
      for (const int s : order) ions->add_species(given.at(s));
      plbm::step(*fluid, *ions, 1);
      const array expected = ((0.7 - 0.4 + 1.2) * field).replicate(24, 1);
      CHECK(distance(1e3 * fluid->get(plbm::queued_force), 1e3 * expected) <= kind.rounding());
    }
  });
}

TEST_CASE("ions in a fluid/a dye enters by an inflow and leaves by an outlet") {
  const ion_variant kind = ion_variants({.poisson = "no_poisson"}).at(0);
  const auto fluid = kind.solvent().make({.cells = {12, 2, 2}, .viscosity = 0.1});
  const auto ions = kind.make({.cells = fluid->cells(), .kT = 1e-4});
  const plbm::species dye = ions->add_species({.name = "dye", .diffusion = 0.005, .friction = false});
  const plbm::signed_distance inlet{[](const Eigen::Vector3d& at) { return at.x() - 1; }};
  const plbm::difference_of outlet{plbm::cuboid{{11, 0, 0}, {13, 2, 2}}, inlet};
  fluid->add_opening(inlet, plbm::inflow{{0.05, 0, 0}});
  fluid->add_opening(outlet, plbm::outflow{});
  ions->add_boundary(inlet, plbm::fixed_density{dye, 1});
  ions->add_boundary(outlet, plbm::fixed_density{dye, 0});
  plbm::step(*fluid, *ions, 1500);
  const array inside = ions->get(plbm::density_of(dye), {{1, 0, 0}, {8, 2, 2}});
  CHECK(distance(inside, array::Ones(inside.size())) < 1e-3);
  CHECK(ions->density(dye).maxCoeff() < 1.001);
}

TEST_CASE("ions in a fluid/without a field they add no momentum, even with noise") {
  for_each_solver([](const ion_variant& kind) {
    const auto fluid = kind.solvent(true).make({.cells = {7, 6, 5}, .viscosity = 0.2, .kT = 1e-4});
    const auto ions = kind.make({.cells = {7, 6, 5}, .kT = 1e-4, .permittivity = 1e6});
    ions->add_species({.name = "gas", .diffusion = 0.01, .noise = true}, random_array(210, 100, 30, 1));
    plbm::step(*fluid, *ions, 30);
    CHECK(fluid->get(plbm::queued_force).cwiseAbs().maxCoeff() > 1e-4);
    CHECK(fluid->conserved_momentum().norm() <= kind.rounding());
  });
}

TEST_CASE("ions in a fluid/the forces on it and on a body add up to the field's on all charges") {
  for_each_electrolyte({.scheme = "central"}, [](const ion_variant& kind) {
    const ion_setup options = awkward_ions(kind, {9, 8, 7});
    const auto fluid = kind.solvent().make({.cells = options.cells, .viscosity = 0.2});
    const auto ions = kind.make(options);
    // A fixed charge feels the gradient over the faces, which only three links share.
    double charge = kind.links == "d3q7" ? 3 : 0;
    const auto ball = ions->add_boundary(plbm::sphere{{1, 4, 3}, 2.4}, plbm::surface_charge{.total = charge});
    for (const int valency : {1, -2, 0}) {
      const plbm::species added =
          ions->add_species({.name = std::to_string(valency), .diffusion = 0.05, .valency = 1.0 * valency},
                            random_array(ions->volume(), 0.1, 0.05, 3 + valency));
      charge += valency * ions->density(added).sum();
    }
    const Eigen::Vector3d on_body = ions->force_on(ball) + ions->osmotic_force_on(ball);
    CHECK(ions->osmotic_force_on(ball).norm() > 1e-3);
    plbm::step(*fluid, *ions, 1);
    const Eigen::Vector3d expected = charge * plbm::detail::to_result(options.external_field);
    CHECK(distance(fluid->sum(plbm::queued_force) + on_body, expected) <= kind.rounding());
  });
}

TEST_CASE("ions in a fluid/they move in its velocity, and their force joins what else is queued") {
  for_each_electrolyte({.poisson = "no_poisson"}, [](const ion_variant& kind) {
    for (const variant& solvent : {kind.solvent(), kind.planar_solvent()}) {
      INFO(solvent.name());
      const plbm::extents cells = solvent.cells(19, 5, 3);
      const auto fluid = random_fluid(solvent, awkward_setup(solvent, cells));
      const auto alone = random_fluid(solvent, awkward_setup(solvent, cells));
      const auto ions =
          kind.make({.cells = cells, .kT = 0.02, .external_field = solvent.vector(1e-3, 2e-3, 3e-3)});
      const plbm::species ion =
          ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 1, .advection = false},
                            random_array(ions->volume(), 1, 0.3, 1));
      for (int step = 0; step < 3; ++step) {
        const array kick = solvent.random_vectors(ions->volume(), 1e-3, step);
        const array friction = 0.02 / 0.1 * ions->get(plbm::flux_of(ion));
        fluid->add(plbm::queued_force, fluid->bounds(), kick);
        plbm::step(*fluid, *ions, 1);
        alone->add(plbm::queued_force, alone->bounds(), kick);
        alone->step(1);
        CHECK(distance(ions->get(plbm::solvent_velocity), alone->get(plbm::velocity)) <= kind.rounding());
        alone->add(plbm::queued_force, alone->bounds(),
                   (solvent.vector(1, 1, 1).asDiagonal() * by_cell(friction, 3)).reshaped());
        CHECK(distance(fluid->get(plbm::queued_force), alone->get(plbm::queued_force)) <= kind.rounding());
      }
    }
  });
}

TEST_CASE("ions in a fluid/its walls block them as they come and go, unless a species is let through") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto fluid = kind.solvent().make({.cells = {8, 6, 5}, .viscosity = 0.1, .body_force = {1e-3, 0, 0}});
    const auto ions = kind.make(awkward_ions(kind, {8, 6, 5}));
    const plbm::species ion = ions->add_species({.name = "ion", .diffusion = 0.05, .valency = 1, .density = 1});
    const plbm::species gas =
        ions->add_species({.name = "gas", .diffusion = 0.05, .density = 1, .blocked_by_walls = false});
    const plbm::wall ball = fluid->add_wall(plbm::sphere{.radius = 2.1}, {0, 0.02, 0});
    const array solid = fluid->get(plbm::is_wall);
    plbm::step(*fluid, *ions, 0);
    CHECK(distance(ions->density(ion), 1 - solid.array()) == 0);

    plbm::step(*fluid, *ions, 20);
    CHECK(ions->density(ion).dot(solid) == 0);
    CHECK(distance(ions->amount(ion), 240 - solid.sum()) <= kind.rounding());
    CHECK(distance(ions->amount(gas), 240) <= kind.rounding());
    CHECK(ions->density(gas).minCoeff() > 0.5);
    const auto correction = [&] {
      return distance(ions->get(plbm::solvent_velocity), fluid->get(plbm::velocity));
    };
    CHECK((correction() > kind.rounding()) == kind.second_order());

    fluid->remove_wall(ball);
    plbm::step(*fluid, *ions, 5);
    CHECK(correction() <= kind.rounding());
    CHECK(ions->density(ion).dot(solid) > 1);
    CHECK(distance(ions->amount(ion), 240 - solid.sum()) <= kind.rounding());
  });
}

}  // namespace
}  // namespace test
