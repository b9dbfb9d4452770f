#pragma once

#include <support/colloids.hpp>
#include <support/each_electrolyte.hpp>

#include <memory>
#include <vector>

namespace test {

/// Charged bodies of all kinds among ions, in a thermal fluid.
struct charged_colloids : busy_colloids {
  explicit charged_colloids(const ion_variant& ion_kind) : charged_colloids(ion_kind, ion_kind.solvent(true)) {}

  charged_colloids(const ion_variant& ion_kind, const variant& fluid_kind)
      : busy_colloids(fluid_kind),
        ions(ion_kind.make({.cells = fluid->cells(),
                            .kT = 0.02,
                            .permittivity = 3000,
                            .external_field = kind.vector(1e-3, -2e-3, 3e-3),
                            .seed = 5,
                            .poisson = {.tolerance = ion_kind.single() ? 1e-8 : 1e-13}})) {}

  /// The box is neutral.
  charged_colloids& furnish() {
    fluid->fill(plbm::velocity, kind.vector(0.03, -0.04, 0.02));
    bodies.add({.shape = ball(kind, {17.9, 1.2, 11.5}, 3.1),
                .velocity = kind.vector(0.06, -0.05, 0.04),
                .charge = 30});
    bodies.add({.shape = ball(kind, {4.1, 0.4, 11.6}, 2), .density = 0.5});
    bodies.add({.shape = kind.dimensions == 3 ? plbm::ellipsoid{{5.2, 7.6, 6.4}, {4, 2.5, 2}, {1, 1, 1}}
                                              : ball(kind, {4.7, 5.3, 0}, 2.7),
                .angular_velocity = spin(kind, 0, 0.005, 0.01),
                .charge = -10});
    const auto volume = static_cast<double>(ions->volume());
    ions->add_species({.name = "cation", .diffusion = 0.08, .valency = 1, .density = 1});
    ions->add_species(
        {.name = "anion", .diffusion = 0.004, .valency = -2, .density = 0.5 + 10 / volume, .noise = true});
    ions->add_species({.name = "dye", .diffusion = 0.05, .friction = false},
                      random_array(ions->volume(), 1, 0.5, 3));
    return *this;
  }

  charged_colloids& shear() {
    fluid->set_shear({}, plbm::steady_shear{0.013, -20.4});
    return *this;
  }

  charged_colloids& advance(int steps) {
    plbm::step(*fluid, bodies, *ions, steps);
    return *this;
  }

  [[nodiscard]] std::vector<array> observed() const {
    std::vector<array> all{fluid->get(plbm::velocity),
                           bodies.get(plbm::position).reshaped(),
                           bodies.get(plbm::electrokinetic_force).reshaped(),
                           ions->get(plbm::open_fraction),
                           ions->get(plbm::electric_field),
                           ions->get(plbm::flux_of({2})),
                           flat(ions->current(plbm::axis::y, 0))};
    for (const plbm::species each : ions->all_species()) all.push_back(ions->density(each));
    return all;
  }

  std::unique_ptr<tested_ions> ions;
};

/// A salt and a dye that flow from an inflow to an outlet, past a smooth, charged post.
struct salt_channel {
  explicit salt_channel(const ion_variant& kind)
      : fluid(kind.solvent().make({.cells = {13, 11, 9}, .viscosity = 0.2})),
        ions(kind.make({.cells = fluid->cells(),
                        .kT = 0.02,
                        .permittivity = 1000,
                        .external_field = {1e-3, 0, 0},
                        .poisson = {.tolerance = kind.single() ? 1e-8 : 1e-13}})) {}

  salt_channel& furnish() {
    const plbm::smooth ball{plbm::sphere{{6.2, 0.4, 4.3}, 2.6}};
    fluid->add_wall(ball);
    fluid->add_opening(layer(0, 0, 1), plbm::inflow{{0.03, 0, 0}});
    fluid->add_opening(layer(0, 12, 13), plbm::outflow{});
    fluid->fill(plbm::velocity, Eigen::Vector3d(0.03, 0, 0));
    post = ions->add_boundary(ball, plbm::surface_charge{0.1});
    for (const double valency : {1, -1}) {
      const plbm::species ion =
          ions->add_species({.name = valency > 0 ? "+" : "-", .diffusion = 0.08, .valency = valency},
                            random_array(ions->volume(), 1, 0.3, valency > 0 ? 1 : 2));
      ions->add_boundary(layer(0, 0, 1), plbm::fixed_density{ion, 1});
    }
    ions->add_species({.name = "dye", .diffusion = 0.08, .density = 1});
    return *this;
  }

  salt_channel& advance(int steps) {
    plbm::step(*fluid, *ions, steps);
    return *this;
  }

  [[nodiscard]] std::vector<array> observed() const {
    std::vector<array> all{fluid->get(plbm::velocity),   ions->get(plbm::open_fraction),
                           ions->get(plbm::potential),   ions->force_on(post),
                           ions->osmotic_force_on(post), flat(ions->charge_on(post))};
    for (const plbm::species each : ions->all_species()) all.push_back(ions->density(each));
    return all;
  }

  std::unique_ptr<tested_fluid> fluid;
  std::unique_ptr<tested_ions> ions;
  plbm::boundary post;
};

}  // namespace test
