#pragma once

#include <support/catch.hpp>
#include <support/fluids.hpp>

#include <memory>
#include <vector>

namespace test {

template <class Body>
void for_each_variant(const wanted& filter, const Body& body) {
  for (const variant& each : variants(filter)) {
    INFO(each.name());
    body(each);
  }
}

template <class Body>
void for_each_variant(const Body& body) {
  for_each_variant({}, body);
}

template <class Body>
void for_each_thermal_variant(const Body& body) {
  for_each_variant({.thermal = true}, body);
}

template <class Body>
void for_each_mixed_variant(const Body& body) {
  for_each_variant({.precision = "mixed", .thermal = true}, body);
}

/// For what does not depend on the collision.
template <class Body>
void for_each_lattice(const Body& body) {
  for_each_variant({.collision = "trt"}, body);
  for_each_variant({.storage = "moments"}, body);
}

template <class Body>
void for_each_noisy_lattice(const Body& body) {
  for_each_variant({.collision = "mrt", .thermal = true}, body);
  for_each_variant({.thermal = true, .storage = "moments"}, body);
}

/// Four different rates, a density other than 1 and an oblique force.
inline setup awkward_setup(const variant& kind, plbm::extents cells) {
  return {.cells = kind.cells(cells.x, cells.y, cells.z),
          .viscosity = 0.07,
          .density = 1.3,
          .body_force = kind.vector(2e-4, -1e-4, 3e-4),
          .collision = {.bulk_rate = 1.1, .odd_rate = 1.5, .even_rate = 0.8}};
}

inline std::unique_ptr<tested_fluid> random_fluid(const variant& kind, const setup& options,
                                                  std::uint64_t seed = 1) {
  auto fluid = kind.make(options);
  fluid->set(plbm::populations, kind.random_populations(fluid->bounds().volume(), options.density, seed));
  return fluid;
}

/// Large enough for threads, with everything that a step and a sum can meet.
inline std::vector<array> busy_run(const variant& kind) {
  setup options = awkward_setup(kind, {37, kind.dimensions == 3 ? 19 : 209, 11});
  options.kT = kind.thermal ? 1e-5 : 0;
  const auto fluid = random_fluid(kind, options);
  fluid->set(plbm::queued_force, kind.random_vectors(fluid->bounds().volume(), 1e-3, 6));
  const plbm::wall rod =
      fluid->add_wall(plbm::cylinder{.center = {3, 9, 0}, .radius = 7.5}, kind.vector(0.01, 0, 0.02));
  fluid->set_shear({}, plbm::oscillating_shear{.amplitude = 0.2, .period = 30});
  const Eigen::Matrix3Xd positions = by_cell(random_array(3 * 400, 0, 30, 7), 3);
  Eigen::Matrix3Xd forces;
  for (int step = 0; step < 7; ++step) {
    forces = fluid->friction_on(positions, 0 * positions, 0.1);
    fluid->step(1);
  }
  return {fluid->get(plbm::populations),
          forces.reshaped(),
          fluid->sum(plbm::momentum_density),
          fluid->sum(plbm::pressure_tensor),
          fluid->force_on(rod),
          flat(plbm::profile(*fluid, plbm::velocity, plbm::axis::x))};
}

}  // namespace test
