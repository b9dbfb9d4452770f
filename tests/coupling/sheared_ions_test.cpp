#include <support/charged_colloids.hpp>
#include <support/warnings.hpp>

#include <cmath>
#include <memory>
#include <vector>

namespace test {
namespace {

/// A field's value at a cell one step or none outside the box, whose images across the plane are shifted.
double sheared_value(const array& field, const plbm::box& whole, plbm::shear_axes axes, double offset,
                     plbm::cell at) {
  const int flow = static_cast<int>(axes.flow);
  const int normal = static_cast<int>(axes.normal);
  const double place = at[flow] + (at[normal] < 0 ? offset : at[normal] == whole.upper[normal] ? -offset : 0);
  const auto value = [&](int further) {
    const plbm::cell there = plbm::detail::replaced(at, flow, static_cast<int>(std::floor(place)) + further);
    return field[plbm::detail::flat_index(whole, plbm::detail::wrapped(whole, there))];
  };
  return std::lerp(value(0), value(1), place - std::floor(place));
}

TEST_CASE("ions/both solvers give the potential with the shifted period, across any plane") {
  for_each_solver([](const ion_variant& kind) {
    double offset = -17.25;
    for (const plbm::shear_axes axes : all_shear_axes(kind.solvent())) {
      const auto fluid = kind.solvent().make({.cells = {12, 7, 10}, .viscosity = 0.2});
      fluid->set_shear(axes, plbm::shear_state{.offset = offset += 7.875});
      const auto ions =
          kind.make({.cells = fluid->cells(), .kT = 1, .permittivity = 3, .poisson = kind.exact()});
      const array charge = random_array(ions->volume(), 1, 1, 4);
      ions->add_species({.name = "ion", .valency = 1, .friction = false}, charge);
      plbm::step(*fluid, *ions, 0);
      const array potential = ions->get(plbm::potential);
      std::vector<double> source;
      std::vector<double> field;
      plbm::detail::in_flat_order(ions->bounds(), [&](plbm::cell at) {
        const auto value = [&](int a, int by) {
          return sheared_value(potential, ions->bounds(), axes, offset,
                               plbm::detail::replaced(at, a, at[a] + by));
        };
        source.push_back(charge.mean());
        for (int a = 0; a < 3; ++a) {
          source.back() += 3 * (2 * value(a, 0) - value(a, 1) - value(a, -1));
          field.push_back((value(a, -1) - value(a, 1)) / 2);
        }
      });
      CHECK(distance(Eigen::Map<array>(source.data(), std::ssize(source)), charge) <= 5 * kind.rounding());
      CHECK(distance(Eigen::Map<array>(field.data(), std::ssize(field)), ions->get(plbm::electric_field)) <=
            kind.rounding());
    }
  });
}

TEST_CASE("ions/shear costs the multigrid few iterations") {
  const ion_variant kind = ion_variants({.links = "d3q27", .poisson = "iterative_poisson"}).at(0);
  for (const plbm::extents cells : {plbm::extents{64, 64}, {75, 53}}) {
    const auto iterations = [&](double offset) {
      const auto fluid = kind.planar_solvent().make({.cells = cells, .viscosity = 0.2});
      if (offset != 0) fluid->set_shear({}, plbm::shear_state{.offset = offset});
      const auto ions = kind.make({.cells = cells, .kT = 1, .permittivity = 3});
      ions->add_species({.name = "ion", .valency = 1, .friction = false},
                        random_array(ions->volume(), 1, 1, 4));
      plbm::step(*fluid, *ions);
      return ions->poisson_iterations();
    };
    CHECK(iterations(29.4) <= iterations(0) + 4);
  }
}

TEST_CASE("ions/shear conserves each species, and the fluxes are what a step moves") {
  const warning_trap silence;
  for_each_electrolyte([](const ion_variant& kind) {
    bool fitted = false;
    for (const plbm::shear_axes axes : all_shear_axes(kind.solvent())) {
      const auto fluid = kind.solvent().make({.cells = {7, 6, 9}, .viscosity = 0.2});
      fluid->set(plbm::velocity, random_array(3 * fluid->bounds().volume(), 0, 0.03, 1));
      fluid->set_shear(axes,
                       plbm::oscillating_shear{.amplitude = 0.05, .period = 12, .offset = fitted ? 0 : 11.6});
      ion_setup options = awkward_ions(kind, fluid->cells());
      options.permittivity = 1000;
      options.fitted_walls = fitted = !fitted;
      const auto ions = kind.make(options);
      const std::vector<plbm::species> all = add_mixture(*ions);
      ions->add_boundary(plbm::sphere{{3.5, 3, 4}, 1.6}, plbm::no_flux{});
      const array before =
          array::NullaryExpr(std::ssize(all), [&](Eigen::Index s) { return ions->amount(all[s]); });
      plbm::step(*fluid, *ions, 13);
      for (const plbm::species each : all)
        CHECK(distance(ions->amount(each), before[each.id - 1]) <= kind.rounding());

      const plbm::box lower{{}, plbm::detail::replaced(ions->bounds().upper, static_cast<int>(axes.normal), 2)};
      const double charge = ions->sum(plbm::charge_density, lower)[0];
      const double gained = ions->current(axes.normal, 0) - ions->current(axes.normal, 2);
      ions->step();
      CHECK(std::abs(ions->sum(plbm::charge_density, lower)[0] - charge - gained) <= 10 * kind.rounding());
    }
  });
}

TEST_CASE("ions/a shift by whole periods is no shear, and stop_shear ends one") {
  const warning_trap silence;
  for_each_electrolyte([](const ion_variant& kind) {
    const auto run = [&](int before, double offset) {
      const auto fluid = kind.solvent().make({.cells = {7, 6, 5}, .viscosity = 0.2});
      if (!kind.second_order()) fluid->fill(plbm::velocity, Eigen::Vector3d(0.02, -0.03, 0.01));
      const auto ions = kind.make(awkward_ions(kind, fluid->cells()));
      for (const int valency : {1, -1}) {
        ions->add_species({.name = std::to_string(valency),
                           .diffusion = 0.05,
                           .valency = 1.0 * valency,
                           .advection = !kind.second_order()},
                          random_array(ions->volume(), 1, 0.1, valency + 2));
      }
      if (offset != 0) fluid->set_shear({}, plbm::shear_state{.offset = offset});
      plbm::step(*fluid, *ions, before);
      fluid->stop_shear();
      plbm::step(*fluid, *ions, 4 - before);
      return (array(4 * ions->volume()) << ions->density({1}), fluid->get(plbm::queued_force)).finished();
    };
    CHECK(distance(run(3, -14), run(3, 0)) <= kind.rounding());
    CHECK(distance(run(0, 2.3), run(3, 0)) <= kind.rounding());
  });
}

TEST_CASE("ions/what would mar the shear plane is refused") {
  const ion_variant kind = ion_variants({.links = "d3q27", .poisson = "iterative_poisson"}).at(0);
  const auto fluid = kind.solvent().make({.cells = {6, 6, 6}, .viscosity = 0.2});
  const auto ions = kind.make({.cells = fluid->cells(), .kT = 0.01, .permittivity = 100});
  ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 1, .density = 0.1});
  const plbm::wall former = fluid->add_wall(layer(1, 0, 1));
  plbm::step(*fluid, *ions, 0);
  fluid->remove_wall(former);
  fluid->set_shear({}, plbm::steady_shear{0.01});
  const plbm::boundary block = ions->add_boundary(plbm::cuboid{{1, 4, 1}, {2, 6, 2}}, plbm::no_flux{});
  check_refused([&] { plbm::step(*fluid, *ions); }, {"shear plane at y = 5", "rows 1 to 4"});
  ions->remove_boundary(block);
  plbm::step(*fluid, *ions);
  ions->set(plbm::permittivity, plbm::cell{2, 0, 2}, 50);
  check_refused([&] { plbm::step(*fluid, *ions); }, {"permittivity", "y = 0"});
  CHECK(fluid->steps() == 1);
}

}  // namespace
}  // namespace test
