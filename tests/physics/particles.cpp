#include <physics/cases.hpp>

#include <cmath>
#include <numbers>
#include <string>

namespace test {
namespace {

/// Particles of mass 10 in lattice units, integrated by the caller in its own units.
struct bead_bath {
  bead_bath(const plbm::particle_options& given, const Eigen::Matrix3Xd& cells)
      : options(given),
        length(given.units.cell_size),
        time(given.units.time_step),
        mass(given.units.density * length * length * length),
        positions(length * cells),
        velocities(0 * cells) {}

  /// One step of the fluid. The friction and the external force are in lattice units.
  void step(tested_fluid& fluid, double friction, const Eigen::Vector3d& external, bool move) {
    const double substep = time / options.substeps;
    for (int k = 0; k < options.substeps; ++k) {
      const Eigen::Matrix3Xd forces = fluid.friction_on(positions, velocities, friction * mass / time, options);
      velocities += substep / (10 * mass) * (forces.colwise() + external * mass * length / (time * time));
      if (move) positions += substep * velocities;
    }
    fluid.step(1);
  }

  [[nodiscard]] Eigen::Matrix3Xd lattice_velocities() const { return velocities * time / length; }
  [[nodiscard]] std::string label() const {
    return options.substeps == 1 ? "" : ", ten substeps, cell size 0.5";
  }

  plbm::particle_options options;
  double length;
  double time;
  double mass;
  Eigen::Matrix3Xd positions;
  Eigen::Matrix3Xd velocities;
};

constexpr plbm::particle_options posings[] = {
    {}, {.units = {.cell_size = 0.5, .time_step = 0.2, .density = 3}, .substeps = 10}};

}  // namespace

results particle_temperature(depth how) {
  constexpr double kT = 1e-5;
  constexpr int side = 15;
  const int count = how == depth::brief ? 40 : 100;
  results found;
  for (const variant& kind : variants({"d3q19", "", "mrt", true})) {
    for (const plbm::particle_options& options : posings) {
      const auto fluid = kind.make({.cells = {side, side, side}, .viscosity = 1.0 / 6, .kT = kT, .seed = 5});
      bead_bath beads(options, by_cell(random_array(3 * count, side / 2.0, side / 2.0, 1), 3));
      estimate temperature;
      for (int step = -400; step < (how == depth::brief ? 6000 : 40000); ++step) {
        beads.step(*fluid, 0.1, Eigen::Vector3d::Zero(), true);
        if (step >= 0) temperature.add(10 * beads.lattice_velocities().squaredNorm() / (3 * count * kT));
      }
      const auto compare = how == depth::brief ? &estimate::beside : &estimate::within;
      found.push_back((temperature.*compare)(1, how == depth::brief ? 0.04 : 0.02,
                                             "particles' temperature" + beads.label(), kind.name()));
    }
  }
  return found;
}

results particle_mobility(depth /*how*/) {
  constexpr double viscosity = 0.5;
  constexpr double force = 1e-3;
  results found;
  for (const variant& kind : variants({"d3q19", "", "trt"})) {
    for (const plbm::particle_options& options : posings) {
      // Its place in the cell is held, since the mobility's constant part depends on it.
      const bead_bath start(options, Eigen::Vector3d(0.3, 0.9, 0.6));
      const auto mobility = [&](int side) {
        const auto fluid = kind.make({.cells = {side, side, side},
                                      .viscosity = viscosity,
                                      .body_force = {-force / (side * side * side), 0, 0}});
        bead_bath bead = start;
        for (int step = 0; step < side * side; ++step) bead.step(*fluid, 1, {force, 0, 0}, false);
        const double mean_flow = fluid->sum(plbm::momentum_density)[0] / (side * side * side);
        return (bead.lattice_velocities()(0) - mean_flow) / force;
      };
      const double slope = (mobility(16) - mobility(32)) / (1.0 / 16 - 1.0 / 32);
      found.push_back({"mobility: 6 pi eta dmu/d(1/L)" + start.label(), kind.name(), -2.837,
                       6 * std::numbers::pi * viscosity * slope, 0.05 * 2.837});
    }
  }
  return found;
}

}  // namespace test
