#pragma once

#include <support/colloids.hpp>
#include <support/world.hpp>

#include <string_view>

namespace test {

/// Between them, the worlds in the two storages hold all that version 2 adds to a checkpoint.
struct sample_world : world {
  explicit sample_world(std::string_view storage)
      : world(variants({.stencil = "d2q9",
                        .precision = "double",
                        .collision = storage == "moments" ? "ghost_free_mrt" : "mrt",
                        .thermal = true,
                        .storage = storage})
                  .at(0),
              ion_variants({.precision = "float", .scheme = "second_order_central"}).at(0), {23, 19, 1}),
        has_bodies(storage == "moments") {}

  sample_world& furnish() {
    ions->add_species({.name = "Na+", .diffusion = 0.04, .valency = 1, .density = 1, .noise = true});
    ions->add_species({.name = "Cl-", .diffusion = 0.05, .valency = -1, .density = 1});
    const plbm::smooth post{plbm::cylinder{.center = {16.2, 9.4, 0}, .radius = 2.3}};
    fluid->add_wall(post, [](const Eigen::Vector3d& at) {
      return plbm::vector3{-0.002 * (at.y() - 9.4), 0.002 * (at.x() - 16.2)};
    });
    if (has_bodies) {
      add_sheared_bodies();
    } else {
      ions->add_boundary(post, plbm::surface_charge{0.02});
      add_channel();
    }
    for (int step = 0; step < 3; ++step) advance(1).mean_flow.sample();
    return *this;
  }

  bool has_bodies;

 private:
  void add_sheared_bodies() {
    fluid->set_shear({}, plbm::steady_shear{0.02, 2.6});
    bodies.set_options({.gravity = {0, -1e-4, 0}, .balance_forces = true});
    const plbm::body gone = bodies.add({.shape = plbm::cylinder{.center = {16, 15, 0}, .radius = 2}});
    bodies.add({.shape = plbm::cylinder{.center = {5.1, 18.2, 0}, .radius = 2.5}, .density = 3, .charge = 3});
    bodies.add({.shape = plbm::cylinder{.center = {6.3, 8.7, 0}, .radius = 3},
                .swimming = plbm::squirmer{0.01, -0.01, {1, 2, 0}}});
    bodies.remove(gone);
  }

  void add_channel() {
    fluid->add_wall(plbm::plane{{0, 1, 0}, {0, 1, 0}}, plbm::slip{2});
    fluid->add_opening(plbm::cuboid{{0, 1, 0}, {1, 19, 1}}, plbm::inflow{{0.005, 0, 0}});
    fluid->add_opening(plbm::cuboid{{22, 1, 0}, {23, 9, 1}}, plbm::outflow{});
    fluid->add_opening(plbm::cuboid{{22, 9, 0}, {23, 19, 1}}, plbm::fixed_pressure{1.301});
  }
};

}  // namespace test
