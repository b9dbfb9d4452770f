// A charged sphere held in salt water under an electric field, in SI units. The water streams past it at minus
// the velocity that a free sphere would have, so the flow gives the electrophoretic mobility. A second, wider
// box takes that to an endless one.
//
// Half-way it sends itself SIGTERM, as a batch system would, and resumes in new solvers. That must equal a run
// that never stopped. You may also kill it at any time: started again, it goes on from charged_sphere.h5.
// Delete that file if you change a parameter, because the old ones are in it.

#include "backend.hpp"

#include <polylbm/checkpoint.hpp>
#include <polylbm/fft.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iostream>
#include <numbers>
#include <stdexcept>

namespace plbm = polylbm;
namespace dim = plbm::dim;
namespace si = plbm::si;
using std::numbers::pi;

constexpr double nm = 1e-9;
constexpr double side = 32 * nm;
constexpr double wider_side = 40 * nm;
constexpr double radius = 6 * nm;
constexpr double charge = -20 * si::elementary_charge;  // ζ stays below kT/e, as Henry assumes
constexpr double field = 1e6;                           // V/m, along x

// 10 mM potassium chloride at 25 °C.
constexpr double kT = 298.15 * si::boltzmann;
constexpr double water = 78.4 * si::vacuum_permittivity;
constexpr double dynamic_viscosity = 0.89e-3;
constexpr double salt = 10 * si::avogadro;
constexpr double diffusion = 2e-9;

// A steady state depends on η alone, so a denser water lets the flow and the ions settle at about the same
// pace.
constexpr double viscosity = 5 * diffusion;
constexpr plbm::units scale = plbm::units::si(1 * nm, 6e-11, dynamic_viscosity / viscosity);
constexpr int last_step = 2500;  // ten times the time in which the flow relaxes
constexpr const char* checkpoint_file = "charged_sphere.h5";

/// Henry's mobility of a lone sphere, with Debye and Hückel's ζ and Ohshima's fit to f(κa).
double henry_mobility() {
  const double ka = radius * si::elementary_charge * std::sqrt(2 * salt / (water * kT));
  const double zeta = charge / (4 * pi * water * radius * (1 + ka));
  const double f = 1 + 0.5 / std::pow(1 + 2.5 / (ka * (1 + 2 * std::exp(-ka))), 3);
  std::printf("kappa a = %.2f, zeta = %.1f mV\n", ka, 1e3 * zeta);
  return 2 * water * zeta * f / (3 * dynamic_viscosity);
}

struct experiment {
  explicit experiment(double length = side) : cells(scale.cells(length, length, length)) {
    const plbm::sphere ball{.center = {cells.x / 2, cells.y / 2, cells.z / 2},
                            .radius = scale.to_lattice(dim::length, radius)};
    const double valency = scale.to_lattice(dim::charge, charge);
    wall = fluid.add_wall(ball);
    surface = ions.add_boundary(ball, plbm::surface_charge{.total = valency});

    // The sphere's counter-ions come on top of the salt. Without them the field would push the box as a whole.
    const double counter_ions = -valency / (volume - fluid.sum(plbm::is_wall));
    const double bulk = scale.to_lattice(dim::number_density, salt);
    const double d = scale.to_lattice(dim::diffusion, diffusion);
    potassium = ions.add_species({.name = "K+", .diffusion = d, .valency = 1, .density = bulk + counter_ions});
    chloride = ions.add_species({.name = "Cl-", .diffusion = d, .valency = -1, .density = bulk});
  }

  /// The mean velocity along the field, in m/s.
  double flow() const { return scale.from_lattice(dim::velocity, fluid.sum(plbm::velocity).x() / volume); }

  /// Nothing pushes a neutral box as a whole, so in a steady state the three forces on the sphere cancel.
  bool forces_cancel() const {
    const Eigen::Vector3d parts = 1e12 * scale.of(dim::force) *
                                  Eigen::Vector3d(ions.force_on(surface).x(),
                                                  ions.osmotic_force_on(surface).x(), fluid.force_on(wall).x());
    std::printf("electric %.4f pN, osmotic %.4f pN, drag %.4f pN, together %.4f pN\n", parts[0], parts[1],
                parts[2], parts.sum());
    return std::abs(parts.sum()) < 1e-3 * std::abs(parts[0]);
  }

  /// Goes on from the checkpoint, if there is one. Returns whether it came to the end.
  bool run(bool terminate_half_way) {
    plbm::checkpoint state(checkpoint_file, fluid, ions);
    plbm::vtk_series series("charged_sphere.pvd",
                            {{fluid, plbm::velocity},
                             {ions, plbm::potential},
                             {ions, plbm::density_of(potassium)},
                             {ions, plbm::density_of(chloride)}},
                            {.units = scale});
    const auto report = [&] {
      series.write();
      const double time = scale.from_lattice(dim::time, static_cast<double>(fluid.steps()));
      std::printf("%5.0f ns %8.4f mm/s\n", 1e9 * time, 1e3 * flow());
      if (terminate_half_way && fluid.steps() == last_step / 2) std::raise(SIGTERM);
    };
    return plbm::simulate(fluid, ions,
                          {.last_step = last_step,
                           .tasks = {{250, report}},
                           .checkpoint = state,
                           .save_every = 250,
                           .resume = true}) == plbm::outcome::finished;
  }

  bool equals(const experiment& other) const {
    const auto same = [&](plbm::species ion) {
      return ions.get(plbm::density_of(ion)) == other.ions.get(plbm::density_of(ion));
    };
    return fluid.get(plbm::populations) == other.fluid.get(plbm::populations) && same(potassium) &&
           same(chloride);
  }

  plbm::extents cells;
  double volume = cells.x * cells.y * cells.z;
  plbm::fluid<plbm::d3q19, float, plbm::trt, example_backend> fluid{
      {.cells = cells, .viscosity = scale.to_lattice(dim::viscosity, viscosity)}};
  // Three links, because diagonal ones would lose part of the current along the surface.
  plbm::electrolyte<plbm::d3q7, float, plbm::second_order<plbm::central>, plbm::fft_poisson, example_backend>
      ions{{.cells = cells,
            .kT = scale.to_lattice(dim::energy, kT),
            .permittivity = scale.to_lattice(dim::permittivity, water),
            .external_field = {scale.to_lattice(dim::electric_field, field), 0, 0}}};
  plbm::species potassium{}, chloride{};
  plbm::wall wall{};
  plbm::boundary surface{};
};

int main() try {
  std::cout << plbm::assess<plbm::d3q7, plbm::central>(
      scale, {.viscosity = viscosity,
              .speed = 0.02,
              .kT = kT,
              .permittivity = water,
              .external_field = {field, 0, 0},
              .species = {{"K+", diffusion, 1, 2 * salt}, {"Cl-", diffusion, -1, salt}}});

  if (!std::filesystem::exists(checkpoint_file)) {
    experiment first;
    if (first.run(/*terminate_half_way=*/true)) throw std::runtime_error("SIGTERM did not stop the run");
    if (first.fluid.steps() < last_step / 2) return 1;  // the signal came from outside
  }
  experiment resumed;
  if (!resumed.run(/*terminate_half_way=*/false)) return 1;

  experiment uninterrupted;
  plbm::step(uninterrupted.fluid, uninterrupted.ions, last_step);
  const bool same = resumed.equals(uninterrupted);
  std::printf("the resumed run %s the uninterrupted one\n", same ? "equals" : "DIFFERS from");
  std::filesystem::remove(checkpoint_file);  // so that the next start is a new run

  // The wider box starts near its steady flow. The images slow a sphere in proportion to one over the volume.
  experiment wider(wider_side);
  wider.fluid.fill(plbm::velocity, {scale.to_lattice(dim::velocity, resumed.flow()), 0, 0});
  plbm::step(wider.fluid, wider.ions, last_step);
  const double mobility = -(wider.volume * wider.flow() - resumed.volume * resumed.flow()) /
                          ((wider.volume - resumed.volume) * field);
  const double henry = henry_mobility();
  std::printf("mobility %.4e m^2/Vs in this box, %.4e in an endless one; Henry's is %.4e\n",
              -resumed.flow() / field, mobility, henry);
  return same && resumed.forces_cancel() && std::abs(mobility / henry - 1) < 0.05 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
