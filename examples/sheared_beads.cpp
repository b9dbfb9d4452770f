// The viscosity of a suspension of soft beads under Lees-Edwards shear. The stress is the fluid's plus the
// virial of the beads' contacts. Without beads it is the fluid's own.

#include "backend.hpp"

#include <polylbm/png.hpp>
#include <polylbm/polylbm.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <numbers>
#include <random>

namespace plbm = polylbm;

constexpr int side = 16;
constexpr double volume = side * side * side;
constexpr double viscosity = 1.0 / 6;
constexpr double speed = 0.04;
constexpr double diameter = 3;
constexpr double stiffness = 0.1;
constexpr double friction = 2;
constexpr double mass = 5;

/// Adds the repulsion of overlapping beads, and returns its part of the xy momentum flux, summed over the box.
double add_contacts(const Eigen::Matrix3Xd& positions, double offset, Eigen::Matrix3Xd& forces) {
  double virial = 0;
  for (int i = 0; i < positions.cols(); ++i) {
    for (int j = 0; j < i; ++j) {
      Eigen::Vector3d gap = positions.col(i) - positions.col(j);
      gap.x() -= offset * std::rint(gap.y() / side);  // the nearest image, under shear
      gap -= side * (gap / side).array().rint().matrix();
      if (gap.squaredNorm() >= diameter * diameter) continue;
      const Eigen::Vector3d push = stiffness * (diameter / gap.norm() - 1) * gap;
      forces.col(i) += push;
      forces.col(j) -= push;
      virial += push.x() * gap.y();
    }
  }
  return virial;
}

double relative_viscosity(int count) {
  plbm::fluid<plbm::d3q19, float, plbm::trt, example_backend> fluid(
      {.cells = {side, side, side}, .viscosity = viscosity});
  fluid.set_shear({.flow = plbm::axis::x, .normal = plbm::axis::y}, plbm::steady_shear{.velocity = speed});

  std::mt19937 generator(count);
  std::uniform_real_distribution<double> anywhere(0, side);
  Eigen::Matrix3Xd positions = Eigen::Matrix3Xd::NullaryExpr(3, count, [&] { return anywhere(generator); });
  Eigen::Matrix3Xd velocities = Eigen::Matrix3Xd::Zero(3, count);
  Eigen::Matrix3Xd forces(3, count);

  constexpr int samples = 200;
  double flux = 0;
  for (int step = -1000; step < 20 * samples; ++step) {
    forces.setZero();
    const double virial = add_contacts(positions, fluid.shear().offset, forces);
    plbm::couple(fluid,
                 {.positions = positions, .velocities = velocities, .forces = forces, .friction = friction});
    velocities += forces / mass;
    positions += velocities;  // a bead that leaves the box is its own image, so it needs no folding
    fluid.step();
    if (step >= 0 && step % 20 == 0)
      flux += (fluid.sum(plbm::pressure_tensor)(0, 1) + virial) / (volume * samples);
  }
  fluid.check();
  plbm::write_vtk("sheared_beads.vti", {{fluid, plbm::velocity}, {fluid, plbm::pressure_tensor}});
  plbm::write_png("sheared_beads.png", {fluid, plbm::velocity}, {.component = 0});
  return -flux / (viscosity * speed / side);
}

int main() try {
  std::printf("%5s %16s %19s %12s\n", "beads", "volume fraction", "relative viscosity", "expected");
  bool rises = true;
  double previous = 0.999;
  for (const int count : {0, 60, 120}) {
    const double measured = relative_viscosity(count);
    std::printf("%5d %16.2f %19.3f %12s\n", count,
                count * std::numbers::pi / 6 * std::pow(diameter, 3) / volume, measured,
                count == 0 ? "1" : "higher");
    rises = rises && measured > previous && (count > 0 || measured < 1.001);
    previous = measured;
  }
  return rises ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
