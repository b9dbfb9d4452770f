// The current-voltage curve of a charged, conical pore in a membrane between two electrodes. The pore passes
// mostly counter-ions, so salt gathers on one side and thins out on the other, and the two directions differ.

#include "backend.hpp"

#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <map>

namespace plbm = polylbm;

constexpr int side = 12;
constexpr int length = 26;
constexpr int tip = 7;
constexpr int base = 19;

bool membrane(const Eigen::Vector3d& at) {
  const double radius = 1.5 + 3.5 * (at.x() - tip) / (base - tip);
  return tip < at.x() && at.x() < base && std::hypot(at.y() - side / 2.0, at.z() - side / 2.0) > radius;
}

plbm::cuboid sheet(int x) { return {{x, 0, 0}, {x + 1, side, side}}; }

int main() try {
  constexpr double kT = 1e-3;
  constexpr double salt = 0.05;
  constexpr double water = 400;  // a Debye length of sqrt(εkT/2n) = 2 cells

  const plbm::extents cells{length, side, side};
  plbm::fluid<plbm::d3q19, float, plbm::trt, example_backend> fluid({.cells = cells, .viscosity = 0.1});
  plbm::electrolyte<plbm::d3q7, float, plbm::scharfetter_gummel, plbm::iterative_poisson, example_backend> ions(
      {.cells = cells, .kT = kT, .permittivity = water, .poisson = {.tolerance = 1e-4}});
  fluid.add_wall(membrane);
  ions.add_boundary(membrane, plbm::surface_charge{-0.1});
  ions.set(plbm::permittivity, [](const Eigen::Vector3d& at) { return membrane(at) ? water / 20 : water; });

  // The fluid passes through the electrodes. In front of each, the salt is held at its bulk density.
  const plbm::boundary driven = ions.add_boundary(sheet(0), plbm::electrode{0});
  ions.add_boundary(sheet(length - 1), plbm::electrode{0});
  for (const double valency : {1, -1}) {
    const plbm::species ion = ions.add_species(
        {.name = valency > 0 ? "K+" : "Cl-", .diffusion = 0.12, .valency = valency, .density = salt});
    for (const int x : {1, length - 2}) ions.add_boundary(sheet(x), plbm::fixed_density{ion, salt});
  }

  std::map<int, double> currents;
  bool steady = true;
  std::printf("%10s %15s %15s %12s\n", "V in kT/e", "current at tip", "at base", "flow");
  for (const int voltage : {-8, -4, 0, 4, 8}) {
    ions.set_boundary(driven, plbm::electrode{voltage * kT});
    plbm::step(fluid, ions, 1500);
    ions.check();
    currents[voltage] = ions.current(plbm::axis::x, tip);
    const double at_base = ions.current(plbm::axis::x, base);
    steady = steady && std::abs(at_base - currents[voltage]) < 1e-3;
    std::printf("%10d %15.4f %15.4f %12.2e\n", voltage, currents[voltage], at_base,
                fluid.sum(plbm::velocity).x() / length);
  }
  std::printf("rectification ratio: %.2f\n", -currents[-8] / currents[8]);
  return steady ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
