// The current-voltage curve of a charged, conical pore between two electrodes, in SI units. The pore passes
// mostly counter-ions, so salt gathers on one side and thins out on the other, and the two directions differ.
//
// Stop it or kill it at any time: started again, it goes on from nanopore.h5.

#include "backend.hpp"

#include <polylbm/checkpoint.hpp>
#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iostream>
#include <numbers>
#include <vector>

namespace plbm = polylbm;
namespace dim = plbm::dim;
namespace si = plbm::si;

constexpr double nm = 1e-9;
constexpr double length = 26 * nm;
constexpr double side = 12 * nm;
constexpr double tip = 7 * nm;
constexpr double base = 19 * nm;
constexpr double wall_charge = -0.005;
constexpr std::array voltages{-0.2, -0.1, 0.0, 0.1, 0.2};

// 20 mM potassium chloride at 25 °C.
constexpr double kT = 298.15 * si::boltzmann;
constexpr double water = 78.4 * si::vacuum_permittivity;
constexpr double salt = 20 * si::avogadro;
constexpr double diffusion = 2e-9;

// A steady state depends on the dynamic viscosity alone, so a denser water keeps it and reduces the Schmidt
// number.
constexpr double viscosity = diffusion;
constexpr plbm::units scale = plbm::units::si(1 * nm, 6e-11, 0.89e-3 / viscosity);

double radius_at(double x) { return 1.5 * nm + 3.5 * nm * (x - tip) / (base - tip); }

bool membrane(const Eigen::Vector3d& position) {
  const Eigen::Vector3d at = scale.from_lattice(dim::length, position);
  return tip < at.x() && at.x() < base && std::hypot(at.y() - side / 2, at.z() - side / 2) > radius_at(at.x());
}

/// Slices in series, each with Donnan's number of ions, and Hall's access resistance at both mouths.
double estimated_conductance() {
  const double each_ion = si::elementary_charge * si::elementary_charge * diffusion / kT;
  double resistance = (1 / radius_at(tip) + 1 / radius_at(base)) / (4 * 2 * salt * each_ion);
  for (int slice = 0; slice < scale.cells(base - tip); ++slice) {
    const double radius = radius_at(tip + (slice + 0.5) * scale.cell_size);
    const double ions = std::hypot(2 * salt, 2 * wall_charge / (si::elementary_charge * radius));
    resistance += scale.cell_size / (ions * each_ion * std::numbers::pi * radius * radius);
  }
  return 1 / resistance;
}

int main() try {
  std::cout << plbm::assess<plbm::d3q7, plbm::scharfetter_gummel>(
      scale, {.viscosity = viscosity,
              .speed = 0.1,
              .kT = kT,
              .permittivity = water,
              .species = {{"K+", diffusion, 1, salt}, {"Cl-", diffusion, -1, salt}}});

  const plbm::extents cells = scale.cells(length, side, side);
  const double permittivity = scale.to_lattice(dim::permittivity, water);
  const double bulk = scale.to_lattice(dim::number_density, salt);
  plbm::fluid<plbm::d3q19, float, plbm::trt, example_backend> fluid(
      {.cells = cells, .viscosity = scale.to_lattice(dim::viscosity, viscosity)});
  plbm::electrolyte<plbm::d3q7, float, plbm::second_order<plbm::scharfetter_gummel>, plbm::iterative_poisson,
                    example_backend>
      ions({.cells = cells,
            .kT = scale.to_lattice(dim::energy, kT),
            .permittivity = permittivity,
            .poisson = {.tolerance = 1e-4}});
  fluid.add_wall(membrane);
  ions.add_boundary(membrane, plbm::surface_charge{scale.to_lattice(dim::surface_charge, wall_charge)});
  ions.set(plbm::permittivity,
           [&](const Eigen::Vector3d& at) { return permittivity / (membrane(at) ? 20 : 1); });

  // The fluid passes through the electrodes. In front of each, the salt is held at its bulk density.
  const auto sheet = [&](int x) { return plbm::cuboid{{x, 0, 0}, {x + 1, cells.y, cells.z}}; };
  const plbm::boundary driven = ions.add_boundary(sheet(0), plbm::electrode{0});
  ions.add_boundary(sheet(cells.x - 1), plbm::electrode{0});
  const auto add_ion = [&](const char* name, double valency) {
    const plbm::species ion =
        ions.add_species({name, scale.to_lattice(dim::diffusion, diffusion), valency, bulk});
    for (const int x : {1, cells.x - 2}) ions.add_boundary(sheet(x), plbm::fixed_density{ion, bulk});
    return ion;
  };
  const plbm::species potassium = add_ion("K+", 1);
  const plbm::species chloride = add_ion("Cl-", -1);

  constexpr int steps_at_each = 1500;
  std::vector<double> currents;
  const auto next_voltage = [&] {
    if (fluid.steps() > 0)
      currents.push_back(scale.from_lattice(dim::current, ions.current(plbm::axis::x, scale.cells(tip))));
    if (currents.size() == voltages.size()) return;
    ions.set_boundary(driven, plbm::electrode{scale.to_lattice(dim::potential, voltages.at(currents.size()))});
  };
  plbm::checkpoint state("nanopore.h5", fluid, ions);
  state.keep_common("currents", currents);
  plbm::vtk_series series("nanopore.pvd",
                          {{fluid, plbm::velocity},
                           {ions, plbm::potential},
                           {ions, plbm::density_of(potassium)},
                           {ions, plbm::density_of(chloride)}},
                          {.units = scale});
  const plbm::outcome ended =
      plbm::simulate(fluid, ions,
                     {.last_step = steps_at_each * voltages.size(),
                      .tasks = {{500, [&] { series.write(); }}, {steps_at_each, next_voltage}},
                      .checkpoint = state,
                      .save_every = 500,
                      .resume = true});
  if (ended == plbm::outcome::interrupted) return 0;
  plbm::write_png("nanopore.png", {ions, plbm::density_of(potassium)}, {.units = scale});
  std::filesystem::remove("nanopore.h5");  // so that the next start is a new run

  std::printf("%8s %10s %10s\n", "U in mV", "I in pA", "estimate");
  for (std::size_t k = 0; k < voltages.size(); ++k)
    std::printf("%8.0f %10.1f %10.1f\n", 1e3 * voltages.at(k), 1e12 * currents[k],
                1e12 * voltages.at(k) * estimated_conductance());
  std::printf("rectification ratio: %.2f\n", -currents.front() / currents.back());
  const double conductance = (currents.back() - currents.front()) / (voltages.back() - voltages.front());
  return std::abs(conductance / estimated_conductance() - 1) < 0.2 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
