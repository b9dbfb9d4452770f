#include <physics/cases.hpp>

#include <array>
#include <complex>
#include <numbers>
#include <string>

namespace test {
namespace {

std::vector<variant> thermal_models(depth how) {
  return how == depth::brief ? variants({"d3q19", "", "mrt", true}) : variants({"d3q19", "", "", true});
}

/// The mean of |û(k)|²/V in three bands of wave number, without k = 0, for one component on a cube.
Eigen::Vector3d power_in_bands(const array& values, int side) {
  const Eigen::ArrayXd modes = power_spectrum(values, side);
  Eigen::Array3d power = Eigen::Array3d::Zero();
  Eigen::Array3d count = Eigen::Array3d::Zero();
  for (int index = 1; index < modes.size(); ++index) {
    const plbm::cell k = plbm::detail::cell_at(plbm::box(plbm::extents{side, side, side}), index);
    int square = 0;
    for (int a = 0; a < 3; ++a) square += std::min(k[a], side - k[a]) * std::min(k[a], side - k[a]);
    const int band = static_cast<int>(square > 6) + static_cast<int>(square > 50);
    power[band] += modes[index];
    count[band] += 1;
  }
  return power / count;
}

}  // namespace

Eigen::ArrayXd power_spectrum(const array& values, int side) {
  Eigen::MatrixXcd transform(side, side);
  for (int k = 0; k < side * side; ++k)
    transform(k / side, k % side) =
        std::polar(1 / std::sqrt(side),
                   2 * std::numbers::pi * (k / side) * (k % side) / side);  // NOLINT(bugprone-integer-division)
  Eigen::MatrixXcd modes = values.reshaped(side, side * side).cast<std::complex<double>>();
  for (int a = 0; a < 3; ++a)
    modes = Eigen::MatrixXcd((transform * modes).transpose()).reshaped(side, side * side).eval();
  return modes.reshaped().cwiseAbs2();
}

results equipartition(depth how) {
  constexpr int side = 15;
  constexpr double volume = side * side * side;
  constexpr double kT = 1e-5;
  results found;
  for (const variant& kind : thermal_models(how)) {
    for (const double density : {0.5, 2.0}) {
      const auto fluid =
          kind.make({.cells = {side, side, side}, .viscosity = 1.0 / 6, .density = density, .kT = kT});
      std::array<estimate, 3> along_axis;
      std::array<estimate, 3> in_band;
      estimate compression;
      estimate shear_stress;
      fluid->step(300);
      for (int sample = 0; sample < (how == depth::brief ? 200 : 1000); ++sample) {
        fluid->step(10);
        const Eigen::MatrixXd u = std::sqrt(density / kT) * by_cell(fluid->get(plbm::velocity), 3);
        const Eigen::Vector3d power = power_in_bands(u.row(sample % 3), side);
        for (int a = 0; a < 3; ++a) {
          along_axis[a].add(u.row(a).squaredNorm() / (volume - 1));
          in_band[a].add(power[a]);
        }
        compression.add((fluid->get(plbm::density).array() - density).square().sum() / (volume - 1) /
                        (3 * density * kT));
        shear_stress.add(fluid->sum(plbm::pressure_tensor)[1] / std::sqrt(volume * density * kT));
      }
      const std::string prefix = plbm::detail::text("equipartition, density ", density, ": ");
      for (int a = 0; a < 3; ++a) {
        found.push_back(along_axis[a].beside(1, 0.01, prefix + "velocity along " + "xyz"[a], kind.name()));
        found.push_back(in_band[a].beside(1, 0.06, prefix + std::array{"long", "medium", "short"}[a] + " waves",
                                          kind.name()));
      }
      found.push_back(compression.beside(1, 0.01, prefix + "density", kind.name()));
      found.push_back(shear_stress.beside(0, 0.1, prefix + "mean shear stress", kind.name()));
    }
  }
  return found;
}

results green_kubo(depth how) {
  constexpr double kT = 1e-5;
  constexpr double viscosity = 0.4;
  constexpr int lags = 10;  // the correlation falls by 1 − ω = 0.41 a step
  const int steps = how == depth::brief ? 100000 : 200000;
  results found;
  for (const variant& kind : variants({"d3q19", "", "mrt", true})) {
    const auto fluid = kind.make({.cells = {5, 5, 5}, .viscosity = viscosity, .density = 2, .kT = kT});
    fluid->step(100);
    Eigen::Matrix3Xd stress(3, steps + lags);
    for (auto column : stress.colwise()) {
      fluid->step(1);
      const array total = fluid->sum(plbm::raw_pressure_tensor);
      column << total[1], total[2], total[5];
    }
    estimate ratio;
    for (int step = 0; step < steps; ++step) {
      const Eigen::Vector3d later = stress.middleCols<lags>(step).rowwise().sum() - stress.col(step) / 2;
      ratio.add(stress.col(step).dot(later) / (3 * 125 * kT) / (2 * viscosity));
    }
    found.push_back(ratio.beside(1, 0.05, "Green-Kubo viscosity over the given one", kind.name()));
  }
  return found;
}

results single_precision(depth how) {
  const variant kind = variants({"d3q19", "float", "mrt", true}).at(0);
  const int steps = how == depth::brief ? 100000 : 1000000;
  const auto warm = kind.make({.cells = {5, 5, 5}, .viscosity = 0.1, .density = 2, .kT = 1e-4});
  warm->step(steps);
  const std::string after = plbm::detail::text(" after ", steps, " thermal steps");
  results found{
      {"drift of the mean density" + after, kind.name(), 0, warm->sum(plbm::density)[0] / 125 - 2, 1e-6}};
  for (int a = 0; a < 3; ++a) {
    found.push_back({plbm::detail::text("mean momentum along ", "xyz"[a], after), kind.name(), 0,
                     warm->sum(plbm::momentum_density)[a] / 125, 1e-6});
  }

  const auto felt = [&](double force, double speed) {
    const auto fluid = kind.make({.cells = {5, 5, 5}, .viscosity = 0.1, .body_force = {force, 0, 0}});
    fluid->fill(plbm::velocity, Eigen::Vector3d(speed, 0, 0));
    const double before = fluid->sum(plbm::momentum_density)[0];
    fluid->step(1000);
    return (fluid->sum(plbm::momentum_density)[0] - before) / (125 * 1000 * force);
  };
  found.push_back({"share felt of a force of 1e-9, from rest", kind.name(), 1, felt(1e-9, 0), 1e-3});
  // Each step rounds the momentum by up to 2⁻²⁴ of itself.
  for (const double force : {1e-7, 1e-8, 1e-9}) {
    found.push_back({plbm::detail::text("share felt of a force of ", force, ", at u = 0.01"), kind.name(), 1,
                     felt(force, 0.01), 0x1p-24 * 0.01 / force});
  }
  return found;
}

}  // namespace test
