// Stokes flow through a simple cubic array of spheres, in float and in double.
// The drag factor K is the force on a sphere over Stokes's 6πηaU, with U the superficial velocity.

#include "backend.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <numbers>

namespace plbm = polylbm;

constexpr int side = 32;
constexpr int steps = 1500;
constexpr double volume_fraction = 0.125;
constexpr double published = 4.292;  // Zick and Homsy (1982)

template <std::floating_point Real>
bool solve(const char* precision) {
  constexpr double viscosity = 0.5;
  constexpr double force = 1e-6;
  constexpr double volume = side * side * side;
  const double radius = std::cbrt(3 * volume_fraction * volume / (4 * std::numbers::pi));

  plbm::fluid<plbm::d3q19, Real, plbm::trt, example_backend> fluid(
      {.cells = {side, side, side}, .viscosity = viscosity, .body_force = {force, 0, 0}});
  const plbm::wall ball =
      fluid.add_wall(plbm::sphere{.center = {side / 2, side / 2, side / 2}, .radius = radius});

  fluid.step();  // the first step finds the wall's links
  fluid.synchronize();
  const auto start = std::chrono::steady_clock::now();
  fluid.step(steps - 1);
  fluid.synchronize();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  plbm::write_vtk("sphere_array.vti", {{fluid, plbm::velocity}, {fluid, plbm::density}});
  plbm::write_png("sphere_array.png", {fluid, plbm::velocity});

  // The body force stands for a pressure gradient, which would push on the sphere's own volume too.
  const double superficial_velocity = fluid.sum(plbm::momentum_density).x() / volume;
  const double drag = fluid.force_on(ball).x() + force * fluid.sum(plbm::is_wall);
  const double factor = drag / (6 * std::numbers::pi * viscosity * radius * superficial_velocity);
  const double error = factor / published - 1;

  std::printf("%-10s %8.4f %10.3f %+9.2f %% %9.0f\n", precision, factor, published, 100 * error,
              volume * (steps - 1) / elapsed.count() / 1e6);
  return std::abs(error) < 0.01;
}

int main() try {
  std::printf("Drag in a cubic array of spheres: volume fraction %g, %d^3 cells, %d steps, on the %s\n\n",
              volume_fraction, side, steps, example_backend::name.data());
  std::printf("%-10s %8s %10s %11s %9s\n", "precision", "K", "published", "error", "MLUPS");
  const bool single_agrees = solve<float>("float");
  const bool double_agrees = solve<double>("double");
  std::printf("\nThe flow is in sphere_array.png and sphere_array.vti, in %s\n",
              std::filesystem::current_path().c_str());
  return single_agrees && double_agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
