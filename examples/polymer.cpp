// A bead-spring chain diffuses in a thermal fluid. The flow that each bead makes drags the others along, so the
// chain is faster than Rouse's free-draining one. Kirkwood's formula, here with the periodic box's Oseen
// tensor, says by how much.

#include "backend.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <vector>

namespace plbm = polylbm;

constexpr int side = 15;
constexpr int beads = 8;
constexpr double kT = 1e-4;
constexpr double viscosity = 0.1;
constexpr double friction = 0.5;
constexpr double mass = 2;
constexpr double bond_length = 1.5;  // root mean square
constexpr double stiffness = 3 * kT / (bond_length * bond_length);

/// A third of the trace of the mobility between two points, in the box and as the trilinear kernel sees it.
double flow_mobility(const Eigen::Vector3d& separation) {
  constexpr double unit = 2 * std::numbers::pi / side;
  double sum = 0;
  for (int index = 0; index < side * side * side; ++index) {
    const Eigen::Vector3i mode(index % side, index / side % side, index / (side * side));
    const Eigen::Array3d k = unit * (mode.array() - side / 2).cast<double>();
    if (k.matrix().isZero()) continue;
    const double smoothing = (-k.square().sum() / 6);  // of two kernels, each of variance 1/6
    sum += std::cos(k.matrix().dot(separation)) * std::exp(smoothing) / k.square().sum();
  }
  return 2 * sum / (3 * viscosity * side * side * side);
}

int main() try {
  plbm::fluid<plbm::d3q19, float, plbm::thermal<plbm::trt>, example_backend> fluid(
      {.cells = {side, side, side}, .viscosity = viscosity, .kT = kT, .seed = 1});

  Eigen::Matrix3Xd positions = Eigen::Vector3d::UnitX() * Eigen::RowVectorXd::LinSpaced(beads, 0, beads / 2.0);
  Eigen::Matrix3Xd velocities = Eigen::Matrix3Xd::Zero(3, beads);
  Eigen::Matrix3Xd forces(3, beads);
  const auto advance = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      const Eigen::Matrix3Xd pull =
          stiffness * (positions.rightCols(beads - 1) - positions.leftCols(beads - 1));
      forces.setZero();
      forces.leftCols(beads - 1) += pull;
      forces.rightCols(beads - 1) -= pull;
      plbm::couple(fluid,
                   {.positions = positions, .velocities = velocities, .forces = forces, .friction = friction});
      velocities += forces / mass;
      positions += velocities;  // never folded into the box
      fluid.step();
    }
  };

  // The mean square displacement between two times, both past the fluid's own relaxation, gives D.
  constexpr int interval = 100;
  constexpr int intervals = 600;
  Eigen::Matrix3Xd centres(3, intervals);
  double kirkwood = kT / (friction * beads);
  for (int k = 0; k < intervals; ++k) {
    advance(interval);
    centres.col(k) = positions.rowwise().mean();
    kirkwood += kT * flow_mobility(positions.col(k % beads) - positions.col(k / beads % beads)) / intervals;
  }
  plbm::write_vtk("polymer.vti", {{fluid, plbm::velocity}, {fluid, plbm::applied_force}});
  plbm::write_png("polymer.png", {fluid, plbm::velocity});

  const auto displacement = [&](int lag) {
    return (centres.rightCols(intervals - lag) - centres.leftCols(intervals - lag)).squaredNorm() /
           (intervals - lag);
  };
  const double measured = (displacement(2) - displacement(1)) / (6 * interval);
  const double error = measured * std::sqrt(2.0 / intervals);

  std::printf(
      "diffusion of a chain of %d beads\n  measured  %.2e +- %.0e\n  Kirkwood  %.2e\n  Rouse     %.2e\n", beads,
      measured, error, kirkwood, kT / (friction * beads));
  return std::abs(measured - kirkwood) < 4 * error ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
