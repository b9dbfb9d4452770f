// A field along a charged slit pulls on its counter-ions, and they drag the fluid: the flow beside its closed
// form.

#include "backend.hpp"

#include <polylbm/fft.hpp>
#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>

namespace plbm = polylbm;

int main() try {
  constexpr int width = 64;
  constexpr double viscosity = 0.5;
  constexpr double kT = 0.01;
  constexpr double permittivity = 25600;
  constexpr double field = 4e-6;
  constexpr double sigma = -8 * permittivity * kT / width;  // a Gouy-Chapman length of a quarter of the width

  const plbm::extents cells{width + 2, 1, 1};
  plbm::fluid<plbm::d3q19, double, plbm::trt, example_backend> fluid({.cells = cells, .viscosity = viscosity});
  plbm::electrolyte<plbm::d3q27, double, plbm::central, plbm::fft_poisson, example_backend> ions(
      {.cells = cells, .kT = kT, .permittivity = permittivity, .external_field = {0, field, 0}});
  const plbm::complement plates{plbm::cuboid{{1, 0, 0}, {1 + width, 1, 1}}};
  fluid.add_wall(plates);
  ions.add_boundary(plates, plbm::surface_charge{sigma});
  const plbm::species counter_ion =
      ions.add_species({.name = "counter-ion", .diffusion = 0.2, .valency = 1, .density = -2 * sigma / width});
  plbm::simulate(fluid, ions, {.last_step = 12000});
  plbm::write_vtk("electro_osmosis.vti",
                  {{fluid, plbm::velocity}, {ions, plbm::density_of(counter_ion)}, {ions, plbm::potential}});
  plbm::write_png("electro_osmosis.png", {fluid, plbm::velocity}, {.component = 1});

  constexpr double b = 2 * 1.0768739863 / width;  // (bd/2) tan(bd/2) = −σd/(4εkT) = 2
  const auto exact_density = [](double x) { return 2 * permittivity * kT * std::pow(b / std::cos(b * x), 2); };
  const auto exact_velocity = [](double x) {
    return 2 * field * permittivity * kT / viscosity * std::log(std::cos(b * x) / std::cos(b * width / 2));
  };
  double worst = 0;
  std::printf("%6s %10s %10s %12s %12s\n", "x", "density", "exact", "velocity", "exact");
  for (int column = 1; column <= width; column += 7) {
    const double x = column - 0.5 - width / 2.0;
    const double density = ions.get(plbm::density_of(counter_ion), plbm::cell{column, 0, 0});
    const double velocity = fluid.get(plbm::velocity, plbm::cell{column, 0, 0}).y();
    worst = std::max({worst, std::abs(density - exact_density(x)) / exact_density(width / 2.0),
                      std::abs(velocity - exact_velocity(x)) / exact_velocity(0)});
    std::printf("%6.1f %10.5f %10.5f %12.4e %12.4e\n", x, density, exact_density(x), velocity,
                exact_velocity(x));
  }
  std::printf("largest error: %.2f %% of the peak\n", 100 * worst);
  return worst < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
