// A collision operator of one's own: Smagorinsky's eddy viscosity keeps an under-resolved double shear layer
// stable, where BGK blows up.

#include "backend.hpp"
#include "smagorinsky.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <stdexcept>

namespace plbm = polylbm;

template <plbm::collision_for<plbm::d2q9, float> Collision>
bool survives(const char* name) {
  constexpr int side = 64;
  plbm::fluid<plbm::d2q9, float, Collision, example_backend> fluid({.cells = {side, side}, .viscosity = 2e-5});
  fluid.set(plbm::velocity, [](const Eigen::Vector3d& position) {
    const double x = position.x() / side;
    const double y = position.y() / side;
    return plbm::vector3{0.1 * std::tanh(80 * (0.25 - std::abs(y - 0.5))),
                         0.005 * std::sin(2 * std::numbers::pi * x)};
  });
  try {
    plbm::simulate(fluid, {.last_step = 2000, .check_every = 50, .progress = nullptr});
  } catch (const std::runtime_error& error) {
    std::printf("%s: %s\n", name, error.what());
    return false;
  }
  std::printf("%s: stable for %d steps\n", name, static_cast<int>(fluid.steps()));
  plbm::write_vtk("own_collision.vti", {{fluid, plbm::velocity}});
  plbm::write_png("own_collision.png", {fluid, plbm::velocity}, {.component = 1});
  return true;
}

int main() try {
  survives<plbm::bgk>("bgk, expected to blow up");
  return survives<smagorinsky>("smagorinsky, expected to last") ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
