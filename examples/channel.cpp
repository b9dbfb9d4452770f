// Flow between two plates, driven by a body force and by the upper plate, beside its closed form.

#include "backend.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>

namespace plbm = polylbm;

int main() try {
  constexpr int width = 16;
  constexpr double viscosity = 1.0 / 6;
  constexpr double force = 5e-5;
  constexpr double plate_speed = 0.01;

  // One row of cells for each plate. The plates' surfaces lie on cell faces, at y = 1 and y = 1 + width.
  plbm::fluid<plbm::d2q9, double, plbm::trt, example_backend> fluid(
      {.cells = {4, width + 2}, .viscosity = viscosity, .body_force = {force, 0}});
  fluid.add_wall(plbm::plane{.point = {0, 1}, .normal = {0, 1}});
  fluid.add_wall(plbm::plane{.point = {0, 1 + width}, .normal = {0, -1}}, {plate_speed, 0});
  plbm::simulate(fluid, {.last_step = 20000,
                         .until = plbm::steady_state{[&] { return fluid.sum(plbm::velocity).x(); }, 1e-12}});
  plbm::write_vtk("channel.vti", {{fluid, plbm::velocity}, {fluid, plbm::pressure_tensor}});
  plbm::write_png("channel.png", {fluid, plbm::velocity}, {.component = 0});

  const Eigen::MatrixX3d rows = plbm::profile(fluid, plbm::velocity, plbm::axis::y);
  double worst = 0;
  std::printf("%5s %12s %12s\n", "y", "u", "exact");
  for (int row = 1; row <= width; ++row) {
    const double y = row - 0.5;
    const double exact = force / (2 * viscosity) * y * (width - y) + plate_speed * y / width;
    worst = std::max(worst, std::abs(rows(row, 0) - exact));
    std::printf("%5.1f %12.8f %12.8f\n", y, rows(row, 0), exact);
  }
  std::printf("largest error: %.1e\n", worst);
  return worst < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
