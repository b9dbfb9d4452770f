#include <support/each_electrolyte.hpp>

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace test {
namespace {

using plbm::detail::flat_index;
using plbm::detail::in_flat_order;
using plbm::detail::wrapped;

/// Σ (j_k(x − d_k) − j_k(x)).
array gain_from(const array& fluxes, const ion_variant& kind, const plbm::box& all) {
  const Eigen::MatrixXd j = by_cell(fluxes, static_cast<int>(kind.steps.size()));
  array gain = -j.colwise().sum();
  in_flat_order(all, [&](plbm::cell at) {
    for (int k = 0; k < j.rows(); ++k)
      gain[flat_index(all, wrapped(all, at + kind.steps[k]))] += j(k, flat_index(all, at));
  });
  return gain;
}

TEST_CASE("ions/a step moves what the link fluxes say, in a box of any shape") {
  for_each_electrolyte([](const ion_variant& kind) {
    for (const plbm::extents cells : {plbm::extents{1, 1, 1},
                                      {2, 1, 5},
                                      {1, 7, 2},
                                      {9, 6, 1},
                                      {66, 3, 3},
                                      {3, 34, 2},
                                      {1, 70, 9},
                                      {1, 1, 67},
                                      {2, 9, 13},
                                      {17, 1, 35}}) {
      INFO(cells);
      const auto ions = kind.make(awkward_ions(kind, cells));
      const std::vector<plbm::species> all = add_mixture(*ions);
      ions->set(plbm::solvent_velocity, random_array(3 * ions->volume(), 0, 0.1, 9));
      if (!kind.solves()) ions->set(plbm::potential, random_array(ions->volume(), 0, 0.01, 10));
      if (cells.y > 5)
        ions->add_boundary(plbm::sphere{.radius = 1.9}, plbm::fixed_flux{all[0], {0.01, 0.02, -0.03}});
      ions->step(1);
      std::vector<array> expected(all.size());
      std::ranges::transform(all, expected.begin(), [&](plbm::species each) -> array {
        const array before = ions->density(each);
        const array gain = gain_from(ions->get(plbm::link_fluxes_of(each)), kind, ions->bounds());
        return (before.array() == 0).select(0, before + gain);
      });
      ions->step(1);
      for (std::size_t s = 0; s < all.size(); ++s)
        CHECK(distance(ions->density(all[s]), expected[s]) <= kind.rounding());
    }
  });
}

void add_obstacles_across_faces(tested_ions& ions, plbm::species first) {
  ions.add_boundary(plbm::sphere{.center = {0, 0.3, 4}, .radius = 1.8}, plbm::no_flux{});
  ions.add_boundary(plbm::cuboid{{5, 2, 1}, {7, 4, 3}}, plbm::no_flux{first});
}

TEST_CASE("ions/each species is conserved, also around obstacles across a periodic face") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto ions = kind.make(awkward_ions(kind, {6, 5, 4}));
    const std::vector<plbm::species> all = add_mixture(*ions);
    add_obstacles_across_faces(*ions, all[0]);
    ions->set(plbm::solvent_velocity, random_array(3 * ions->volume(), 0.01, 0.02, 9));
    std::vector<double> before(all.size());
    std::ranges::transform(all, before.begin(), [&](plbm::species each) { return ions->amount(each); });
    ions->step(50);
    // In float the sums over links round at random. The noisy species has the largest fluxes, and over seeds
    // its amount has a standard deviation of 6e-9; the others' is below 1e-9.
    for (std::size_t s = 0; s < all.size(); ++s) {
      const double in_float = s == 3 ? 5 * 6e-9 : 1e-8;
      CHECK(distance(ions->amount(all[s]), before[s]) <= (kind.single() ? in_float : 2e-15));
    }
  });
}

TEST_CASE("ions/no species drifts by 1e-6 in 100000 steps") {
  for_each_electrolyte({.precision = "float", .poisson = "fft_poisson"}, [](const ion_variant& kind) {
    const auto ions = kind.make(awkward_ions(kind, {6, 5, 4}));
    const auto add = [&](const plbm::species_options& options) {
      return ions->add_species(options, random_array(ions->volume(), 1.1, 0.3, 1));
    };
    const std::vector<plbm::species> all{add({.name = "+", .diffusion = 0.1, .valency = 1}),
                                         add({.name = "-", .diffusion = 0.003, .valency = -1})};
    add_obstacles_across_faces(*ions, all[0]);
    ions->set(plbm::solvent_velocity, random_array(3 * ions->volume(), 0.001, 0.002, 9));
    const Eigen::Vector2d before(ions->amount(all[0]), ions->amount(all[1]));
    ions->step(100000);
    for (int s = 0; s < 2; ++s) CHECK(distance(ions->amount(all[s]), before[s]) <= 1e-6);
  });
}

TEST_CASE("ions/a species that does not diffuse is still carried, by the velocity in each step") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {9, 9, 9}});
    const plbm::species carried = ions->add_species({.name = "carried"});
    const plbm::species left = ions->add_species({.name = "left", .advection = false});
    const Eigen::Vector3d u = Eigen::Vector3d(0.2, -0.3, 0.1) * (kind.second_order() ? 0.8 : 1);
    ions->fill(plbm::solvent_velocity, u);
    for (const plbm::species each : {carried, left})
      ions->set(plbm::density_of(each), {{4, 4, 4}, {5, 5, 5}}, flat(1));
    ions->step(3);
    for (int a = 0; a < 3; ++a) {
      const array offset = sampled(ions->bounds(), [&](const Eigen::Vector3d& at) { return at[a] - 4.5; });
      // A limiter is not linear, so it keeps the centre of a single cell only roughly.
      CHECK(distance(ions->density(carried).dot(offset), 3 * u[a]) <=
            (kind.second_order() ? 0.1 : kind.rounding()));
      CHECK(ions->density(left).dot(offset.cwiseAbs()) == 0);
    }
    CHECK(ions->density(carried).minCoeff() >= 0);
  });
}

TEST_CASE("ions/a step commutes with turning, mirroring and shifting the box") {
  for_each_electrolyte([](const ion_variant& kind) {
    const plbm::box all(plbm::extents{5, 4, 3});
    const plbm::box turned(plbm::extents{4, 3, 5});
    const auto turn = [](const Eigen::Vector3d& v) { return Eigen::Vector3d(v.y(), -v.z(), v.x()); };
    const auto moved = [&](const array& values) {
      const Eigen::MatrixXd from = by_cell(values, static_cast<int>(values.size() / all.volume()));
      Eigen::MatrixXd to = from;
      in_flat_order(all, [&](plbm::cell at) {
        const auto own = from.col(flat_index(all, at));
        to.col(flat_index(turned, wrapped(turned, {at.y + 1, -at.z, at.x + 2}))) =
            from.rows() == 3 ? array(turn(own)) : array(own);
      });
      return array(to.reshaped());
    };
    const auto run = [&](plbm::extents cells, const Eigen::Vector3d& field,
                         const std::function<array(array)>& place) {
      const auto ions = kind.make(awkward_ions(kind, cells));
      ions->set_external_field(field);
      const plbm::species ion = ions->add_species({.name = "ion", .diffusion = 0.1, .valency = 2},
                                                  place(random_array(60, 1, 0.5, 1)));
      ions->set(plbm::solvent_velocity, place(random_array(180, 0, 0.1, 2)));
      if (!kind.solves()) ions->set(plbm::potential, place(random_array(60, 0, 0.005, 3)));
      ions->step(3);
      return std::pair{ions->density(ion), ions->get(plbm::flux_of(ion))};
    };
    const Eigen::Vector3d field(1e-3, 2e-3, -4e-3);
    const auto plain = run(all.size(), field, std::identity{});
    const auto other = run(turned.size(), turn(field), moved);
    CHECK(distance(other.first, moved(plain.first)) <= kind.rounding());
    CHECK(distance(other.second, moved(plain.second)) <= kind.rounding());
  });
}

TEST_CASE("ions/noise follows the seed, and differs between species, links and steps") {
  for_each_electrolyte([](const ion_variant& kind) {
    const auto noise = [&](std::uint64_t seed, int species, int step) {
      const auto ions = kind.make({.cells = {12, 12, 12}, .seed = seed});
      for (const char* name : {"a", "b"}) ions->add_species({.name = name, .diffusion = 0.01, .noise = true});
      ions->step(step);
      ions->fill(plbm::density_of({species}), flat(100));
      const Eigen::MatrixXd j =
          by_cell(ions->get(plbm::link_fluxes_of({species})), static_cast<int>(kind.steps.size()));
      return Eigen::MatrixXd(j.rowwise().normalized());
    };
    const Eigen::MatrixXd first = noise(1, 1, 0);
    const double bound = 5 / std::sqrt(first.cols());
    CHECK(noise(1, 1, 0) == first);
    CHECK((first * first.transpose()).isIdentity(bound));
    for (const Eigen::MatrixXd& other : {noise(2, 1, 0), noise(1, 2, 0), noise(1, 1, 1)})
      CHECK((first * other.transpose()).isZero(bound));
  });
}

TEST_CASE("ions/at less than a particle a cell, noise leaves everything finite and conserved") {
  for_each_electrolyte({.poisson = "fft_poisson"}, [](const ion_variant& kind) {
    for (const double density : {0.1, 1.0}) {
      const auto fluid = kind.solvent(true).make({.cells = {7, 5, 5}, .viscosity = 0.2, .kT = 1e-4});
      const auto ions = kind.make({.cells = {7, 5, 5}, .kT = 1e-4, .permittivity = 2e4});
      const auto add = [&](const char* name, double valency) {
        return ions->add_species(
            {.name = name, .diffusion = 0.01, .valency = valency, .density = density, .noise = true});
      };
      const std::vector<plbm::species> salt{add("+", 1), add("-", -1)};
      plbm::step(*fluid, *ions, 2000);
      ions->check();
      fluid->check();
      for (const plbm::species each : salt)
        CHECK(distance(ions->amount(each), density * 175) <= (kind.single() ? 1e-6 : 1e-13));
    }
  });
}

TEST_CASE("ions/results do not depend on the number of threads") {
  const int usual = omp_get_max_threads();
  for_each_electrolyte([](const ion_variant& kind) {
    omp_set_num_threads(1);
    const std::vector<array> alone = busy_ion_run(kind);
    omp_set_num_threads(3);
    const bool same = busy_ion_run(kind) == alone;
    CHECK(same);
  });
  omp_set_num_threads(usual);
}

TEST_CASE("ions/a reaction follows its closed form, and acts only on its shape") {
  for_each_electrolyte({.poisson = "no_poisson"}, [](const ion_variant& kind) {
    const auto ions = kind.make({.cells = {4, 3, 2}});
    const auto add = [&](const char* name, double density, double diffusion) {
      return ions->add_species({.name = name, .diffusion = diffusion, .density = density});
    };
    const plbm::species monomer = add("monomer", 2, 0.1);
    const plbm::species dimer = add("dimer", 0, 0.05);
    const plbm::species decaying = add("decaying", 1, 0);
    constexpr double rate = 1e-4;
    constexpr int steps = 2000;
    ions->add_reaction({rate, {{monomer, -2, 2}, {dimer, 1, 0}}});
    ions->add_reaction({rate, {{decaying, -1, 1}}}, layer(0, 0, 1));
    ions->step(steps);

    // Euler's step is off by at most half the first step's change.
    CHECK(std::abs(ions->amount(monomer) / 24 - 2 / (1 + 4 * rate * steps)) <= 4 * rate);
    CHECK(distance(ions->amount(monomer) + 2 * ions->amount(dimer), 48) <= kind.rounding());
    const array left = sampled(
        ions->bounds(), [](const Eigen::Vector3d& at) { return at.x() < 1 ? std::pow(1 - rate, steps) : 1; });
    CHECK(distance(ions->density(decaying), left) <= kind.rounding());
  });
}

}  // namespace
}  // namespace test
