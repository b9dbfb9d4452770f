#pragma once

#include <support/catch.hpp>
#include <support/electrolytes.hpp>

#include <memory>
#include <vector>

namespace test {

template <class Body>
void for_each_electrolyte(const wanted_ions& filter, const Body& body) {
  for (const ion_variant& each : ion_variants(filter)) {
    INFO(each.name());
    body(each);
  }
}

template <class Body>
void for_each_electrolyte(const Body& body) {
  for_each_electrolyte({}, body);
}

/// For what does not depend on the links and the scheme.
template <class Body>
void for_each_medium_solver(const Body& body) {
  for_each_electrolyte({.links = "d3q27", .poisson = "iterative_poisson"}, body);
}

template <class Body>
void for_each_solver(const Body& body) {
  for_each_electrolyte({.poisson = "fft_poisson"}, body);
  for_each_medium_solver(body);
}

inline ion_setup awkward_ions(const ion_variant& kind, plbm::extents cells) {
  return {.cells = cells,
          .kT = 0.02,
          .permittivity = 70,
          .external_field = {1e-3, -2e-3, 3e-3},
          .seed = 5,
          .poisson = kind.exact()};
}

/// Five species with random densities: a pair, one that is not carried, one with noise and one left over.
inline std::vector<plbm::species> add_mixture(tested_ions& ions, bool noise = true) {
  std::vector<plbm::species> all;
  for (const plbm::species_options& each :
       std::vector<plbm::species_options>{{.name = "a", .diffusion = 0.08, .valency = 1},
                                          {.name = "b", .diffusion = 0.05, .valency = -2, .friction = false},
                                          {.name = "c", .diffusion = 0.1, .valency = 1, .advection = false},
                                          {.name = "d", .diffusion = 0.002, .valency = -1, .noise = noise},
                                          {.name = "e", .diffusion = 0.03}}) {
    all.push_back(ions.add_species(each, random_array(ions.volume(), 1, 0.3, all.size())));
  }
  return all;
}

/// Large enough for threads and several tiles, with everything that a coupled step can meet.
inline std::vector<array> busy_ion_run(const ion_variant& kind) {
  const plbm::extents cells{67, 35, 5};
  const auto fluid = kind.solvent(true).make({.cells = cells, .viscosity = 0.2, .kT = 1e-5});
  ion_setup options = awkward_ions(kind, cells);
  options.permittivity = 1000;  // keeps φ near kT: the densities inherit its rounding times φ/kT
  const auto ions = kind.make(options);
  const std::vector<plbm::species> all = add_mixture(*ions);
  fluid->add_wall(plbm::cylinder{.center = {3, 9, 0}, .radius = 7.5}, {0.01, 0, 0.02});
  const auto ball = ions->add_boundary(plbm::sphere{{40, 34, 2}, 4}, plbm::surface_charge{.total = 3});
  ions->add_boundary(plbm::cuboid{{20, 20, 0}, {23, 24, 2}}, plbm::fixed_flux{all[0], {1e-3, 0, 2e-3}});
  ions->add_boundary(plbm::cuboid{{30, 2, 1}, {33, 4, 3}}, plbm::fixed_density{all[1], 0.7});
  ions->add_reaction({0.01, {{all[2], -1, 1.5}, {all[4], 1, 1}}});
  ions->place_charges(by_cell(random_array(3 * 200, 0, 70, 7), 3), random_array(200, 0, 0.5, 8), {});
  plbm::step(*fluid, *ions, 5);
  std::vector<array> found{ions->get(plbm::potential), fluid->get(plbm::velocity), ions->force_on(ball),
                           ions->osmotic_force_on(ball), flat(ions->current(plbm::axis::y, 7))};
  for (const plbm::species each : all) found.push_back(ions->density(each));
  return found;
}

}  // namespace test
