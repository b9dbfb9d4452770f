#include <support/each_electrolyte.hpp>

#include <cmath>
#include <vector>

namespace test {
namespace {

/// −∇²φ on seven points.
array negative_laplacian(const array& values, const plbm::box& all) {
  array result = 6 * values;
  plbm::detail::in_flat_order(all, [&](plbm::cell at) {
    plbm::detail::for_each_face([&](int /*axis*/, int /*sign*/, plbm::cell step) {
      result[plbm::detail::flat_index(all, at)] -=
          values[plbm::detail::flat_index(all, plbm::detail::wrapped(all, at + step))];
    });
  });
  return result;
}

TEST_CASE("poisson/a uniform background cancels net charge, in a box of any shape") {
  for_each_solver([](const ion_variant& kind) {
    for (const plbm::extents cells : {plbm::extents{1, 1, 1},
                                      {1, 1, 7},
                                      {2, 1, 1},
                                      {1, 6, 3},
                                      {9, 6, 1},
                                      {5, 1, 4},
                                      {11, 7, 13},
                                      {250, 3, 2}}) {
      INFO(cells);
      const auto ions = kind.make({.cells = cells, .kT = 1, .permittivity = 3, .poisson = kind.exact()});
      const array density = random_array(ions->volume(), 1, 0.5, 1);
      ions->add_species({.name = "ion", .valency = -2}, density);
      const array potential = ions->get(plbm::potential);
      const double tolerance = 10 * kind.rounding() * std::max(1.0, potential.cwiseAbs().maxCoeff());
      CHECK(distance(3 * negative_laplacian(potential, ions->bounds()),
                     2 * (density.mean() - density.array())) <= tolerance);
      CHECK(std::abs(potential.mean()) <= tolerance);
      CHECK(distance(ions->get(plbm::charge_density), -2 * density) <= kind.rounding());
    }
  });
}

/// Layers across axis `a`, with ε = 2 up to 4 and ε = 40 beyond.
std::unique_ptr<tested_ions> two_layers(const ion_variant& kind, int a) {
  const plbm::cell sides = plbm::detail::replaced({3, 2, 1}, a, 11);
  auto ions = kind.make({.cells = {sides.x, sides.y, sides.z}, .permittivity = 40, .poisson = kind.exact()});
  ions->set(plbm::permittivity,
            sampled(ions->bounds(), [&](const Eigen::Vector3d& at) { return at[a] < 4 ? 2 : 40; }));
  return ions;
}

TEST_CASE("poisson/two dielectric layers between electrodes") {
  for_each_medium_solver([](const ion_variant& kind) {
    for (int a = 0; a < 3; ++a) {
      const auto ions = two_layers(kind, a);
      const auto high = ions->add_boundary(layer(a, 0, 1), plbm::electrode{0.5});
      const auto low = ions->add_boundary(layer(a, 9, 11), plbm::electrode{-1});
      ions->set_boundary(high, plbm::electrode{2});
      constexpr double displacement = 3 / (3.0 / 2 + 5.0 / 40);
      const array exact = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
        return 2 - displacement * (std::clamp(at[a] - 1, 0.0, 3.0) / 2 + std::clamp(at[a] - 4, 0.0, 5.0) / 40);
      });
      CHECK(distance(ions->get(plbm::potential), exact) <= kind.rounding());

      // The electrodes also face each other across the periodic face, where they touch and carry nothing.
      const double area = static_cast<double>(ions->volume()) / 11;
      const Eigen::Vector3d pull = area * displacement * displacement / 2 * Eigen::Vector3d::Unit(a);
      const double tolerance = 100 * kind.rounding();  // a difference of potentials, times ε
      CHECK(distance(ions->charge_on(high), area * displacement) <= tolerance);
      CHECK(distance(ions->charge_on(low), -area * displacement) <= tolerance);
      CHECK(distance(ions->force_on(high), pull / 2) <= tolerance);
      CHECK(distance(ions->force_on(low), -pull / 40) <= tolerance);
      const auto weak = ions->add_boundary(layer(a, 1, 4), plbm::no_flux{});
      CHECK(distance(ions->force_on(weak), pull / 40 - pull / 2) <= tolerance);
    }
  });
}

TEST_CASE("poisson/two dielectric layers in an applied field") {
  for_each_medium_solver([](const ion_variant& kind) {
    for (int a = 0; a < 3; ++a) {
      const auto ions = two_layers(kind, a);
      const Eigen::Vector3d applied(0.1, -0.2, 0.3);
      ions->set_external_field(applied);
      const double displacement = 11 * applied[a] / (4.0 / 2 + 7.0 / 40);
      const array exact = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
        return applied[a] * at[a] - displacement * (std::min(at[a], 4.0) / 2 + std::max(at[a] - 4, 0.0) / 40);
      });
      CHECK(distance(ions->get(plbm::potential), exact.array() - exact.mean()) <= kind.rounding());
      Eigen::MatrixXd field = applied.replicate(1, ions->volume());
      field.row(a) = displacement * ions->get(plbm::permittivity).cwiseInverse();
      CHECK(distance(ions->get(plbm::electric_field), field.reshaped()) <= kind.rounding());

      // Both the normal and the tangential field draw the interface towards the weaker dielectric.
      const double tangential = applied.squaredNorm() - applied[a] * applied[a];
      const double stress = (displacement * displacement * (1.0 / 2 - 1.0 / 40) + tangential * (40 - 2)) / 2;
      const auto weak = ions->add_boundary(layer(a, 1, 4), plbm::no_flux{});
      const double area = static_cast<double>(ions->volume()) / 11;
      CHECK(distance(ions->force_on(weak), -area * stress * Eigen::Vector3d::Unit(a)) <= 100 * kind.rounding());
    }
  });
}

/// A membrane with a pore, between electrodes, with random charge.
std::unique_ptr<tested_ions> charged_membrane(const ion_variant& kind, int side) {
  auto ions =
      kind.make({.cells = {side, side, side}, .kT = 1, .permittivity = 80, .poisson = {.tolerance = 1e-6}});
  ions->set(plbm::permittivity, sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
              const Eigen::Vector3d off = at / side - Eigen::Vector3d::Constant(0.5);
              return std::abs(off.z()) < 0.11 && off.head<2>().norm() > 0.2 ? 2 : 80;
            }));
  ions->add_boundary(layer(2, 0, 1), plbm::electrode{0.1});
  ions->add_boundary(layer(2, side - 1, side), plbm::electrode{0});
  ions->add_species({.name = "ion", .diffusion = 0.001, .valency = 1},
                    random_array(ions->volume(), 1e-3, 1e-3, 1));
  return ions;
}

TEST_CASE("poisson/iterations barely grow with the box, and a step starts from the last answer") {
  for_each_medium_solver([](const ion_variant& kind) {
    std::vector<int> counts;
    for (const int side : {12, 47}) {
      const auto ions = charged_membrane(kind, side);
      ions->step(1);
      counts.push_back(ions->poisson_iterations());
      ions->step(1);
      CHECK(ions->poisson_iterations() < counts.back());
    }
    CHECK(counts[0] <= 12);
    CHECK(counts[1] <= counts[0] + 5);  // without a preconditioner they would grow fourfold
  });
}

TEST_CASE("point charges/a lone one feels the external field, and nothing from itself") {
  for_each_solver([](const ion_variant& kind) {
    const auto ions = kind.make(
        {.cells = {7, 8, 5}, .permittivity = 0.5, .external_field = {0.1, -0.2, 0.3}, .poisson = kind.exact()});
    const Eigen::Matrix3Xd positions = by_cell(random_array(3 * 6, 0, 20, 1), 3);
    for (const auto kernel : {plbm::interpolation::trilinear, plbm::interpolation::three_point}) {
      for (const Eigen::Vector3d at : positions.colwise()) {
        ions->place_charges(at, flat(-1.5), {.kernel = kernel});
        CHECK(distance(ions->get(plbm::charge_density).sum(), -1.5) <= kind.rounding());
        CHECK(distance(ions->at(plbm::electric_field, at, {.kernel = kernel}),
                       Eigen::Vector3d(0.1, -0.2, 0.3)) <= kind.rounding());
      }
    }
  });
}

TEST_CASE("point charges/they and a charged solid pull each other equally, by Coulomb's law") {
  for_each_solver([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {32, 32, 32}, .permittivity = 0.01, .poisson = kind.exact()});
    const auto ball = ions->add_boundary(plbm::sphere{.radius = 2.5}, plbm::surface_charge{.total = 2});
    const Eigen::Vector3d at(4, 4, 2);
    ions->place_charges(at, flat(-1), {});
    const Eigen::Vector3d on_point = -ions->at(plbm::electric_field, at, {});
    CHECK(distance(ions->force_on(ball), -on_point) <= 10 * kind.rounding());
    // The background that cancels the ball's charge adds the second term.
    const Eigen::Vector3d coulomb =
        -2 / 0.01 * at * (1 / (4 * std::numbers::pi * 216) - 1.0 / (3 * 32 * 32 * 32));
    CHECK((on_point - coulomb).norm() <= 0.02 * coulomb.norm());

    ions->place_charges(Eigen::Matrix3Xd(3, 0), array(), {});
    ions->set_external_field({0, 0.5, 0});
    CHECK(distance(ions->force_on(ball), Eigen::Vector3d(0, 1, 0)) <= 10 * kind.rounding());
  });
}

TEST_CASE("point charges/they move the ions, and read them in the caller's units") {
  for_each_solver([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {6, 6, 6}, .kT = 0.1, .permittivity = 50, .poisson = kind.exact()});
    const plbm::species anion =
        ions->add_species({.name = "anion", .diffusion = 0.1, .valency = -1, .density = 1});
    const plbm::particle_options own{.units = {.cell_size = 2, .time_step = 0.5, .density = 3}};
    const Eigen::Vector3d centre(5, 7, 3);
    const plbm::box its_cell{{2, 3, 1}, {3, 4, 2}};
    ions->place_charges(centre, flat(1), own);
    ions->step(20);
    const double density = ions->get(plbm::density_of(anion), its_cell)[0];
    CHECK(density == ions->density(anion).maxCoeff());
    CHECK(density > 1.01);
    CHECK(distance(ions->at(plbm::density_of(anion), centre, own), flat(density / 8)) <= 1e-15);
    const double energy = 3 * 8 * (2 / 0.5) * (2 / 0.5);
    CHECK(distance(ions->at(plbm::potential, centre, own), energy * ions->get(plbm::potential, its_cell)) <=
          1e-15);
  });
}

}  // namespace
}  // namespace test
