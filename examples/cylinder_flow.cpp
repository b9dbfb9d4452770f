// Steady flow past a smooth cylinder, between an inflow and an outflow. cylinder_channel.hpp sets it up.

#include "backend.hpp"
#include "cylinder_channel.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <array>
#include <cstdio>
#include <exception>

namespace plbm = polylbm;

int main() try {
  using planar_fluid = plbm::fluid<plbm::d2q9, double, plbm::trt, example_backend>;
  using channel = cylinder_channel<planar_fluid>;
  constexpr int diameter = 20;
  constexpr double peak = 0.05;

  planar_fluid fluid(
      {.cells = channel::cells_for(diameter), .viscosity = channel::viscosity_for(diameter, peak, 20)});
  const channel flow(fluid, diameter, peak);
  fluid.step(10'000);
  fluid.check();
  plbm::write_png("cylinder_flow.png", {fluid, plbm::velocity});

  const Eigen::Array3d measured(flow.coefficients()[0], flow.coefficients()[1], flow.pressure_drop());
  const Eigen::Array3d errors = measured / steady_cylinder_values() - 1;
  std::printf("Schäfer and Turek's case 2D-1, at %d cells a diameter\n\n", diameter);
  std::printf("%-14s %9s %10s %9s\n", "", "measured", "published", "error");
  for (int k = 0; const char* const name : std::array{"drag", "lift", "pressure drop"}) {
    std::printf("%-14s %9.5f %10.5f %+7.2f %%\n", name, measured[k], steady_cylinder_values()[k],
                100 * errors[k]);
    ++k;
  }
  std::printf("\nThe flow is in cylinder_flow.png\n");
  return (errors.abs() < Eigen::Array3d(0.01, 0.05, 0.02)).all() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
