#include <support/each_electrolyte.hpp>

#include <vector>

namespace test {
namespace {

TEST_CASE("ion boundaries/fixed densities give a linear profile, along any axis") {
  for_each_electrolyte([](const ion_variant& kind) {
    for (int a = 0; a < 3; ++a) {
      const plbm::cell sides = plbm::detail::replaced({2, 1, 3}, a, 8);
      const auto ions = kind.make({.cells = {sides.x, sides.y, sides.z}});
      const plbm::species gas = ions->add_species({.name = "gas", .diffusion = 0.16});
      ions->add_boundary(layer(a, 0, 1), plbm::fixed_density{gas, 1});
      ions->add_boundary(layer(a, 7, 8), plbm::fixed_density{gas, 4.5});
      ions->step(1000);
      const array line = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) { return 0.75 + at[a] / 2; });
      CHECK(distance(ions->density(gas), line) <= kind.rounding());
      const array flux = ions->get(plbm::flux_of(gas), plbm::detail::sheet_of(ions->bounds(), a, 3));
      CHECK(distance(flux.head<3>(), -0.08 * Eigen::Vector3d::Unit(a)) <= kind.rounding());
    }
  });
}

TEST_CASE("ion boundaries/a fixed flux brings its normal part through each face") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {3, 7, 2}});
    const plbm::species fed = ions->add_species({.name = "fed", .diffusion = 0.1, .density = 1});
    const plbm::species other = ions->add_species({.name = "other", .diffusion = 0.1, .density = 1});
    const auto inlet = ions->add_boundary(layer(1, 0, 1), plbm::fixed_flux{fed, {0.02, 0.01, -0.03}});
    ions->add_boundary(layer(1, 6, 7), plbm::no_flux{fed});
    ions->fill(plbm::solvent_velocity, Eigen::Vector3d(0, -0.01, 0));
    ions->step(10);
    CHECK(distance(ions->amount(fed), 30 + 6 * 10 * 0.01) <= kind.rounding());
    ions->set_boundary(inlet, plbm::fixed_flux{fed, {0, -0.004, 0}});
    ions->step(5);
    CHECK(distance(ions->amount(fed), 30 + 6 * (10 * 0.01 - 5 * 0.004)) <= kind.rounding());
    CHECK(distance(ions->density(other), array::Ones(42)) <= kind.rounding());
  });
}

TEST_CASE("ion boundaries/adding or removing one changes no other cell") {
  for_each_medium_solver([](const ion_variant& kind) {
    const plbm::sphere ball{.center = {0, 2, 4}, .radius = 1.7};
    const plbm::species first{1};
    for (const plbm::boundary_condition& condition : std::vector<plbm::boundary_condition>{
             plbm::no_flux{}, plbm::no_flux{first}, plbm::fixed_flux{first, {0.1, 0, 0}},
             plbm::fixed_density{first, 0}, plbm::surface_charge{0.01}, plbm::volume_charge{0.01},
             plbm::electrode{0.01}}) {
      INFO(condition.index());
      const auto ions = kind.make(awkward_ions(kind, {6, 5, 4}));
      const plbm::species second = add_mixture(*ions)[1];
      ions->step(1);
      const array outside = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) {
        const Eigen::Array3d apart = (at - Eigen::Vector3d(0, 2, 4)).array().abs();
        return apart.min(Eigen::Array3d(6, 5, 4) - apart).matrix().norm() < ball.radius ? 0 : 1;
      });
      const bool for_all = condition.index() == 0 ? !std::get<0>(condition).of : condition.index() > 2;
      const array left_first = ions->density(first).cwiseProduct(outside);
      const array left_second = for_all ? ions->density(second).cwiseProduct(outside) : ions->density(second);
      const plbm::boundary added = ions->add_boundary(ball, condition);
      for (int pass = 0; pass < 2; ++pass) {
        CHECK(distance(ions->density(first), left_first) == 0);
        CHECK(distance(ions->density(second), left_second) == 0);
        if (pass == 0) ions->remove_boundary(added);
      }
      ions->step(1);
      CHECK(ions->density(first).minCoeff() > 0);
    }
  });
}

TEST_CASE("ion boundaries/the later condition owns a cell, and one for a species opens a solid") {
  for_each_medium_solver([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {6, 1, 1}, .kT = 1, .permittivity = 10});
    const plbm::species ion = ions->add_species({.name = "ion", .density = 1});
    const auto densities = [](std::initializer_list<double> values) {
      return Eigen::Map<const array>(values.begin(), 6).eval();
    };
    ions->add_boundary(layer(0, 0, 3), plbm::fixed_density{ion, 2});
    const auto cover = ions->add_boundary(layer(0, 2, 4), plbm::no_flux{});
    ions->add_boundary(layer(0, 0, 1), plbm::electrode{1});
    ions->add_boundary(layer(0, 4, 5), plbm::volume_charge{.per_cell = 1, .permeable = true});
    const plbm::species late = ions->add_species({.name = "late", .density = 3});
    ions->step(1);
    CHECK(ions->density(ion) == densities({2, 2, 0, 0, 1, 1}));
    CHECK(ions->density(late) == densities({0, 3, 0, 0, 3, 3}));
    ions->remove_boundary(cover);
    ions->step(1);
    CHECK(ions->density(ion) == densities({2, 2, 2, 0, 1, 1}));
  });
}

TEST_CASE("ion boundaries/a reaction neither changes a fixed density nor fills a solid") {
  for_each_electrolyte({.poisson = "no_poisson"}, [](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {3, 1, 1}});
    const plbm::species made = ions->add_species({.name = "made"});
    ions->add_boundary(layer(0, 0, 1), plbm::fixed_density{made, 2});
    ions->add_boundary(layer(0, 1, 2), plbm::no_flux{});
    ions->add_reaction({0.25, {{made, 1, 0}}});
    ions->step(3);
    CHECK(ions->density(made) == Eigen::Vector3d(2, 0, 0.75));
  });
}

TEST_CASE("ion boundaries/a solid carries its charge on its wetted faces, or in its cells") {
  for_each_solver([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {8, 7, 6}, .permittivity = 3});
    const auto block = ions->add_boundary(plbm::cuboid{{-1, 1, 1}, {2, 5, 4}}, plbm::surface_charge{0.5});
    CHECK(distance(ions->charge_on(block), 0.5 * 66) <= kind.rounding());
    CHECK(ions->get(plbm::charge_density, {{0, 2, 2}, {1, 3, 3}})[0] == 0);
    const auto lid = ions->add_boundary(layer(2, 4, 5),
                                        plbm::volume_charge{[](const Eigen::Vector3d& at) { return at.x(); }});
    CHECK(distance(ions->charge_on(block), 0.5 * 54) <= kind.rounding());
    CHECK(distance(ions->charge_on(lid), 7 * 32) <= kind.rounding());
    ions->set_boundary(block, plbm::surface_charge{.total = -7});
    CHECK(distance(ions->get(plbm::charge_density).sum(), 7 * 32 - 7) <= kind.rounding());
  });
}

TEST_CASE("boundaries/a run of changes ends as if the box were laid out before each") {
  const ion_variant kind = ion_variants({.links = "d3q27", .poisson = "iterative_poisson"}).at(0);
  const auto changed = [&](bool reads) {
    const auto ions = kind.make({.cells = {11, 9, 7}, .kT = 1, .permittivity = 100});
    const plbm::species a =
        ions->add_species({.name = "a", .diffusion = 0.1}, random_array(ions->volume(), 1, 0.5, 1));
    const plbm::species b =
        ions->add_species({.name = "b", .diffusion = 0.1}, random_array(ions->volume(), 1, 0.5, 2));
    const std::vector<plbm::boundary_condition> conditions{plbm::no_flux{},
                                                           plbm::no_flux{a},
                                                           plbm::fixed_density{a, 3},
                                                           plbm::fixed_density{b, 2},
                                                           plbm::fixed_flux{b, {0.01, 0, 0}},
                                                           plbm::volume_charge{0.1},
                                                           plbm::volume_charge{0.1, true}};
    std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
    std::vector<plbm::boundary> handles;
    for (int change = 0; change < 90; ++change) {
      const plbm::boundary_condition& condition = conditions[random() % conditions.size()];
      if (handles.size() < 8 || random() % 3 == 0) {
        handles.push_back(ions->add_boundary(plbm::sphere{random_array(3, 5, 6, random()), 2.2}, condition));
        continue;
      }
      if (reads) static_cast<void>(ions->amount(a));
      std::swap(handles[random() % handles.size()], handles.back());
      if (random() % 2 == 0) {
        ions->set_boundary(handles.back(), condition);
      } else {
        ions->remove_boundary(handles.back());
        handles.pop_back();
      }
    }
    return (array(2 * ions->volume()) << ions->density(a), ions->density(b)).finished();
  };
  CHECK(changed(false) == changed(true));
}

}  // namespace
}  // namespace test
