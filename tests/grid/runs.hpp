#pragma once

#include <support/ranks.hpp>

#include <vector>

// Runs with all that a step can meet, in boxes whose sides no number of ranks divides.

namespace test {

inline plbm::extents uneven_cells(const variant& kind) { return kind.cells(13, 11, 9); }

inline std::vector<array> walls_and_particles(const variant& kind) {
  setup options = awkward_setup(kind, uneven_cells(kind));
  options.kT = kind.thermal ? 1e-5 : 0;
  const auto fluid = random_fluid(kind, options);
  fluid->set(plbm::lasting_force, kind.random_vectors(fluid->bounds().volume(), 1e-3, 6));
  const plbm::wall rod =
      fluid->add_wall(plbm::cylinder{.center = {0.3, 5.5, 0}, .radius = 2.7}, [](const Eigen::Vector3d& at) {
        return plbm::vector3{-0.004 * (at.y() - 5.5), 0.004 * at.x()};
      });
  const plbm::wall block = fluid->add_wall(plbm::cuboid{{1, 4, -1}, {7, 6, 5}}, kind.vector(0.01, 0, 0.02));
  const particle_share share{kind.among.size() > 1};
  const Eigen::Matrix3Xd positions = share.passed(by_cell(random_array(3 * 90, 0, 30, 7), 3));
  const plbm::particle_options wide{.kernel = plbm::interpolation::three_point};

  std::vector<array> found;
  for (int step = 0; step < 3; ++step) {
    found.push_back(share.kept(fluid->friction_on(positions, 1e-3 * positions, 0.1)));
    fluid->spread(positions, 1e-5 * positions, wide);
    fluid->step(1);
  }
  found.insert(found.end(),
               {fluid->force_on(rod), fluid->torque_on(rod, {0.3, 5.5, 0}), fluid->force_on(block)});
  fluid->remove_wall(block);
  fluid->step(2);
  fluid->check();
  found.insert(found.end(),
               {fluid->get(plbm::populations), fluid->get(plbm::velocity), fluid->sum(plbm::is_wall),
                fluid->sum(plbm::pressure_tensor), flat(plbm::profile(*fluid, plbm::velocity, plbm::axis::y)),
                share.kept(fluid->velocity_at(positions, wide)),
                share.kept(fluid->density_at(positions, {}).transpose())});
  return found;
}

inline std::vector<array> charged_mixture(const ion_variant& kind, plbm::extents cells, int steps = 3) {
  const bool iterates = kind.poisson == "iterative_poisson";
  const auto fluid = kind.solvent(true).make({.cells = cells, .viscosity = 0.2, .kT = 1e-5});
  ion_setup options = awkward_ions(kind, cells);
  options.permittivity = 1000;
  options.poisson.tolerance = kind.single() ? 1e-8 : 1e-13;
  const auto ions = kind.make(options);
  const std::vector<plbm::species> all = add_mixture(*ions);
  fluid->add_wall(plbm::cylinder{.center = {0, 2, 0}, .radius = 1.7}, {0.01, 0, 0.02});
  const auto ball = ions->add_boundary(plbm::sphere{{6.2, 5.1, 4.3}, 2.4}, plbm::surface_charge{.total = 3});
  ions->add_boundary(plbm::cuboid{{3, 8, -1}, {7, 10, 2}}, plbm::fixed_flux{all[0], {1e-3, 0, 2e-3}});
  ions->add_boundary(plbm::cuboid{{9, 2, 3}, {11, 6, 5}}, plbm::fixed_density{all[1], 0.7});
  ions->add_reaction({0.01, {{all[2], -1, 1.5}, {all[4], 1, 1}}});
  ions->add_reaction({0.02, {{all[4], -1, 1}}}, layer(1, 4, 8));
  plbm::boundary plate = ball;
  if (iterates) {
    ions->set(plbm::permittivity, random_array(ions->volume(), 1000, 800, 9));
    plate = ions->add_boundary(plbm::cuboid{{5, -1, 6}, {8, 1, 8}}, plbm::electrode{0.01});
  }
  if (!kind.solves()) ions->set(plbm::potential, random_array(ions->volume(), 0, 0.005, 9));
  const particle_share share{kind.among.size() > 1};
  const Eigen::Matrix3Xd positions = share.passed(by_cell(random_array(3 * 60, 0, 70, 7), 3));
  ions->place_charges(positions, share.passed(random_array(60, 0, 0.5, 8).transpose()).transpose(), {});

  plbm::step(*fluid, *ions, steps);
  ions->check();
  std::vector<array> found{fluid->get(plbm::velocity),
                           ions->get(plbm::potential),
                           ions->get(plbm::electric_field),
                           ions->get(plbm::flux_of(all[3])),
                           ions->force_on(ball),
                           ions->force_on(plate),
                           flat(ions->charge_on(plate)),
                           flat(ions->current(plbm::axis::y, 5)),
                           flat(ions->current(plbm::axis::x, 0)),
                           share.kept(by_cell(ions->at(plbm::electric_field, positions, {}), 3))};
  for (const plbm::species each : all) found.push_back(ions->density(each));
  return found;
}

}  // namespace test
