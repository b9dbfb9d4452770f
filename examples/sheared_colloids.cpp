// The viscosity of a sheared suspension of spheres against their volume fraction, beside the fit of Krieger and
// Dougherty (1959).

#include "backend.hpp"
#include "packing.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>

namespace plbm = polylbm;

constexpr int side = 32;
constexpr double radius = 4;
constexpr double viscosity = 0.5;
constexpr double rate = 1e-3;
constexpr double fraction_of_one = 4 * std::numbers::pi / 3 * radius * radius * radius / (side * side * side);

double relative_viscosity(int count) {
  plbm::fluid<plbm::d3q19, float, plbm::trt, example_backend> fluid(
      {.cells = {side, side, side}, .viscosity = viscosity});
  fluid.set_shear({.flow = plbm::axis::x, .normal = plbm::axis::y},
                  plbm::steady_shear{.velocity = rate * side});

  plbm::suspension colloids(fluid);
  const packing spheres(3, side, count, radius, 1);
  for (const auto& centre : spheres.centres().colwise())
    colloids.add({.shape = plbm::sphere{.center = centre, .radius = radius}});
  plbm::step(fluid, colloids, 300);

  constexpr int samples = 50;
  double stress = 0;
  for (int sample = 0; sample < samples; ++sample) {
    plbm::step(fluid, colloids, 10);
    stress += plbm::mean_stress(fluid, colloids)(0, 1) / samples;
  }
  fluid.check();
  plbm::write_png("sheared_colloids.png", {fluid, plbm::velocity}, {.component = 0});
  plbm::write_vtk("sheared_colloids.vti", {{fluid, plbm::velocity}});
  plbm::write_vtk("sheared_colloids.vtp", colloids);
  return stress / (viscosity * rate);
}

int main() try {
  std::printf("%7s %16s %19s %18s\n", "spheres", "volume fraction", "relative viscosity", "Krieger-Dougherty");
  bool agrees = true;
  for (const int count : {6, 18, 30, 42}) {
    const double fraction = count * fraction_of_one;
    const double measured = relative_viscosity(count);
    const double fitted = std::pow(1 - fraction / 0.64, -2.5 * 0.64);
    std::printf("%7d %16.3f %19.3f %18.3f\n", count, fraction, measured, fitted);
    agrees = agrees && std::abs(measured / fitted - 1) < 0.15;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
