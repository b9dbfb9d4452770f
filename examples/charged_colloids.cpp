// Charged colloids in salt water under shear, where the water, the ions and so the colloids all fluctuate. Each
// colloid drags its cloud of counter-ions through the box and across the shear plane, and no ion is lost.

#include "backend.hpp"
#include "packing.hpp"

#include <polylbm/fft.hpp>
#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>

namespace plbm = polylbm;

constexpr int side = 32;
constexpr int count = 12;
constexpr double radius = 4;
constexpr double charge = -4e5;  // ζ is about −2 kT/e
constexpr double kT = 1e-5;
constexpr double salt = 200;
constexpr double debye_length = 3;
constexpr double rate = 1e-3;

int main() try {
  plbm::fluid<plbm::d3q19, float, plbm::thermal<plbm::trt>, example_backend> fluid(
      {.cells = {side, side, side}, .viscosity = 0.5, .kT = kT});
  fluid.set_shear({.flow = plbm::axis::x, .normal = plbm::axis::y},
                  plbm::steady_shear{.velocity = rate * side});

  plbm::suspension colloids(fluid);
  const packing spheres(3, side, count, radius, 1);
  for (const auto& centre : spheres.centres().colwise())
    colloids.add({.shape = plbm::sphere{.center = centre, .radius = radius}, .charge = charge});

  plbm::electrolyte<plbm::d3q7, float, plbm::second_order<plbm::central>, plbm::fft_poisson, example_backend>
      ions({.cells = fluid.cells(), .kT = kT, .permittivity = 2 * salt * debye_length * debye_length / kT});
  plbm::step(fluid, colloids, ions, 0);  // now the species start outside the colloids
  const double counter_ions = -count * charge / ions.sum(plbm::open_fraction);
  const plbm::species sodium = ions.add_species(
      {.name = "Na+", .diffusion = 0.05, .valency = 1, .density = salt + counter_ions, .noise = true});
  const plbm::species chloride =
      ions.add_species({.name = "Cl-", .diffusion = 0.05, .valency = -1, .density = salt, .noise = true});

  const auto amounts = [&] {
    return Eigen::Array3d(ions.sum(plbm::density_of(sodium)), ions.sum(plbm::density_of(chloride)),
                          ions.sum(plbm::charge_density));
  };
  const Eigen::Array3d before = amounts();
  plbm::simulate(fluid, colloids, ions, {.last_step = 800});
  plbm::write_png("charged_colloids.png", {ions, plbm::density_of(sodium)});
  plbm::write_vtk("charged_colloids.vti",
                  {{fluid, plbm::velocity}, {ions, plbm::density_of(sodium)}, {ions, plbm::potential}});
  plbm::write_vtk("charged_colloids.vtp", colloids);

  const Eigen::Array3d change = (amounts() - before) / before[0];
  std::printf("over the sodium, the sodium has changed by %.1e, the chloride by %.1e and the charge by %.1e\n",
              change[0], change[1], change[2]);
  return change.abs().maxCoeff() < 1e-7 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
