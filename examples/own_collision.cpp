// A shear-thinning fluid between two plates, with the collision in shear_thinning.hpp, in float and in double.

#include "backend.hpp"
#include "shear_thinning.hpp"

#include <polylbm/polylbm.hpp>

#include <concepts>
#include <cstdio>
#include <exception>

namespace plbm = polylbm;

constexpr double peak = 0.02;

/// The speed in each row, over the peak. At the plates the viscosity is halved.
template <std::floating_point Real>
Eigen::ArrayXd measured_flow(int width) {
  const double force = 16 * peak / (3 * width * width);
  const shear_thinning model{.half_stress = static_cast<float>(force * width / 2)};
  plbm::fluid<plbm::d3q19, Real, shear_thinning, example_backend> fluid(
      {.cells = {1, width + 1, 1}, .viscosity = 1, .body_force = {force, 0, 0}, .collision = model});
  fluid.add_wall(plbm::plane{.point = {0, width, 0}, .normal = {0, -1, 0}});  // both plates, in a periodic box
  fluid.step(5 * width * width);
  return plbm::profile(fluid, plbm::velocity, plbm::axis::y).col(0).head(width) / peak;
}

Eigen::ArrayXd exact_flow(int width) {
  const Eigen::ArrayXd s = Eigen::ArrayXd::LinSpaced(width, 1 - width, width - 1) / width;
  return (2 * (1 - s.pow(2)) + (1 - s.pow(4))) / 3;
}

int main() try {
  std::printf("%5s %16s %16s %18s\n", "width", "error in float", "error in double", "float from double");
  bool agrees = true;
  for (const int width : {8, 16, 32, 64}) {
    const Eigen::ArrayXd in_float = measured_flow<float>(width);
    const Eigen::ArrayXd in_double = measured_flow<double>(width);
    const double error = (in_double - exact_flow(width)).abs().maxCoeff();
    const double rounding = (in_float - in_double).abs().maxCoeff();
    std::printf("%5d %16.2e %16.2e %18.1e\n", width, (in_float - exact_flow(width)).abs().maxCoeff(), error,
                rounding);
    agrees = agrees && error < 2.0 / (width * width) && rounding < error / 4;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
