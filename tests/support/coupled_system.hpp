#pragma once

#include <support/backend.hpp>
#include <support/catch.hpp>
#include <support/graph.hpp>

#include <polylbm/polylbm.hpp>

#include <vector>

namespace test {

/// A thermal fluid with a wall, oscillating shear and particles, on a stream of its own.
template <class Collision = plbm::trt, class Storage = plbm::store_populations>
struct coupled_system : recording_stream {
  coupled_system() {
    ball = fluid.add_wall(plbm::sphere{.center = {4, 4, 4}, .radius = 2}, {0.01, 0, 0});
    fluid.set_shear({}, plbm::oscillating_shear{.amplitude = 0.3, .period = 37});
    advance(1);
  }

  void advance(int steps) {
    for (int step = 0; step < steps; ++step) {
      for (int substep = 0; substep < 2; ++substep) {
        plbm::couple(fluid, {positions.span(), still.span(), forces.span(), 0.2}, {.substeps = 2});
      }
      fluid.step();
    }
  }

  void check_equals(const coupled_system& other) const {
    CHECK(fluid.steps() == other.fluid.steps());
    CHECK(fluid.shear().offset == other.fluid.shear().offset);
    CHECK(distance(fluid.get(plbm::populations), other.fluid.get(plbm::populations)) == 0);
    CHECK(distance(fluid.get(plbm::velocity), other.fluid.get(plbm::velocity)) == 0);
    CHECK(distance(fluid.force_on(ball), other.fluid.force_on(other.ball)) == 0);
    CHECK(forces.on_host() == other.forces.on_host());
  }

  plbm::fluid<plbm::d3q19, float, plbm::thermal<Collision>, plbm::gpu, Storage> fluid{
      {.cells = {9, 8, 7}, .viscosity = 0.1, .kT = 1e-5}, plbm::gpu{stream}};
  plbm::wall ball;
  caller_array<double> positions{std::vector<double>{4, 6.2, 4, 1, 7.9, 2, -20, 30, 1}};
  caller_array<double> still{9};
  caller_array<double> forces{9};
};

}  // namespace test
