#pragma once

#include <support/any_fluid.hpp>
#include <support/catch.hpp>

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

/// For what does not depend on the collision.
template <class Body>
void for_each_lattice(const Body& body) {
  for_each_variant({.collision = "trt"}, body);
}

/// Four different rates, a density other than 1 and an oblique force.
inline setup awkward_setup(const variant& kind, plbm::extents cells) {
  return {.cells = kind.cells(cells.x, cells.y, cells.z),
          .viscosity = 0.07,
          .density = 1.3,
          .body_force = kind.vector(2e-4, -1e-4, 3e-4),
          .collision = {.bulk_rate = 1.1, .odd_rate = 1.5, .even_rate = 0.8}};
}

inline std::unique_ptr<any_fluid> random_fluid(const variant& kind, const setup& options,
                                               std::uint64_t seed = 1) {
  auto fluid = kind.make(options);
  fluid->set(plbm::populations, kind.random_populations(fluid->bounds().volume(), options.density, seed));
  return fluid;
}

/// Large enough for threads, with everything that a step and a sum can meet.
inline std::vector<array> busy_run(const variant& kind) {
  const auto fluid = random_fluid(kind, awkward_setup(kind, {37, kind.dimensions == 3 ? 19 : 209, 11}));
  fluid->set(plbm::queued_force, kind.random_vectors(fluid->bounds().volume(), 1e-3, 6));
  const plbm::wall rod =
      fluid->add_wall(plbm::cylinder{.center = {3, 4, 0}, .radius = 7.5}, kind.vector(0.01, 0, 0.02));
  fluid->step(7);
  return {fluid->get(plbm::populations), fluid->sum(plbm::momentum_density), fluid->sum(plbm::pressure_tensor),
          fluid->force_on(rod), flat(fluid->velocity_profile(plbm::axis::x))};
}

}  // namespace test
