#pragma once

#include <support/each_variant.hpp>

#include <memory>
#include <utility>
#include <variant>
#include <vector>

namespace test {

using body_shape = decltype(plbm::body_options::shape);

/// A sphere, or a disc for a planar stencil.
inline body_shape ball(const variant& kind, const Eigen::Vector3d& centre, double radius) {
  if (kind.dimensions == 3) return plbm::sphere{centre, radius};
  return plbm::cylinder{.center = centre, .radius = radius};
}

inline Eigen::Vector3d spin(const variant& kind, double x, double y, double z) {
  return kind.dimensions == 3 ? Eigen::Vector3d(x, y, z) : Eigen::Vector3d(0, 0, z);
}

/// Roundings add up at random over a few thousand cells and a hundred steps.
inline double drift_of(const variant& kind) { return 30 * kind.rounding(); }

/// Bodies of all kinds that collide, and cross the faces of a box whose sides no number of ranks divides.
struct busy_colloids {
  static constexpr plbm::extents cells{19, 17, 13};

  explicit busy_colloids(variant given, const plbm::suspension_options& options = {})
      : kind(std::move(given)),
        fluid(kind.make({.cells = kind.cells(cells.x, cells.y, cells.z),
                         .viscosity = 0.07,
                         .density = 1.3,
                         .kT = kind.thermal ? 1e-5 : 0,
                         .collision = {.bulk_rate = 1.1, .odd_rate = 1.5, .even_rate = 0.8}})),
        bodies(*fluid, options) {}

  busy_colloids& furnish() {
    fluid->fill(plbm::velocity, kind.vector(0.05, -0.06, 0.04));
    bodies.add({.shape = ball(kind, {17.9, 1.2, 11.5}, 3.1),
                .density = 4,
                .velocity = kind.vector(0.08, -0.05, 0.06),
                .angular_velocity = spin(kind, 0.01, 0, -0.01)});
    bodies.add({.shape = ball(kind, {4.1, 0.4, 11.6}, 2),
                .density = 0.2,
                .swimming = plbm::squirmer{0.01, -0.02, kind.vector(1, 2, 3)}});
    bodies.add({.shape = kind.dimensions == 3 ? plbm::ellipsoid{{5.2, 7.6, 6.4}, {4, 2.5, 2}, {1, 1, 1}}
                                              : ball(kind, {4.7, 5.3, 0}, 2.7),
                .velocity = kind.vector(0.03, -0.07, 0),
                .angular_velocity = spin(kind, 0, 0.005, 0.01)});
    return *this;
  }

  /// It stays clear of the shear plane across y.
  void add_post() const {
    fluid->add_wall(plbm::cylinder{.center = {16.1, 12.9, 0}, .radius = 1.9}, kind.vector(0, 0, 0.02));
  }

  busy_colloids& advance(int steps) {
    plbm::step(*fluid, bodies, steps);
    return *this;
  }

  [[nodiscard]] double excess_mass() const { return 3 * fluid->sum(plbm::pressure)[0]; }

  [[nodiscard]] Eigen::Vector3d momentum() const {
    Eigen::Vector3d sum = fluid->conserved_momentum();
    for (const plbm::body each : bodies.bodies()) sum += bodies.mass(each) * bodies.get(plbm::velocity, each);
    return sum;
  }

  [[nodiscard]] std::vector<array> observed() const {
    return {fluid->get(plbm::populations),
            fluid->get(plbm::velocity),
            fluid->get(plbm::is_wall),
            bodies.get(plbm::position).reshaped(),
            bodies.get(plbm::velocity).reshaped(),
            bodies.get(plbm::angular_velocity).reshaped(),
            bodies.get(plbm::heading).reshaped(),
            bodies.get(plbm::hydrodynamic_force).reshaped() / 100,
            flat(plbm::mean_stress(*fluid, bodies))};
  }

  variant kind;
  std::unique_ptr<tested_fluid> fluid;
  plbm::suspension bodies;
};

/// With a wall, shear and gravity as well.
inline void crowd(busy_colloids& run) {
  run.bodies.set_options({.gravity = run.kind.vector(1e-4, -2e-4, 0), .balance_forces = true});
  run.furnish().add_post();
  run.fluid->set_shear({}, plbm::steady_shear{0.013, 0.4});
}

}  // namespace test
